"""Seeded synthetic prose, with the word statistics that decide how hard a search index works.

Content words are invented and follow the Zipf-Mandelbrot law. Real stop words and endings stand
between them, so that tokenisers and stemmers have their usual work to do.
"""

from __future__ import annotations

import random
from itertools import accumulate

VOCABULARY = 100_000
PASSAGE_CHARS = 480  # a passage ends with the sentence that reaches this length

PROSE_SHIFT = 5
"""Added to each word's rank, since stop words hold the first ranks. A question's terms then have
0.35 postings for each passage, where those of SQuAD, HotpotQA and 2Wiki have 0.23 to 0.39."""

_ONSETS = ("b", "br", "c", "cl", "d", "f", "g", "gr", "h", "l", "m", "n", "p", "r", "s", "st", "t")
_VOWELS = ("a", "e", "i", "o", "u", "ai", "ou")
_CODAS = ("", "", "l", "m", "n", "nd", "r", "t")
_SENTENCES = (
    "The {} of the {} {}s a {} in the {} {}.",
    "A {} {} is {}ed by the {} when the {} has no {}.",
    "In {year}, the {} {}ed its {}s to the {} of {}.",
    "Each {} {}s {number} {}s for the {} and the {} {}.",
    "The {} was {}ed because the {} {}s were {}ing with a {}.",
    "If the {} is not {}, then {} {}s are {}ed from this {}.",
)
_QUESTIONS = (
    "What is the {} of the {} {} in the {} {} of {}?",
    "When was the {} {} {} by the {} of the {} {}?",
    "How many {} does the {} {} have for a {} {} in {}?",
    "Why is the {} {} with the {} {} {} to the {}?",
)
_SLOTS = 6


def generate(
    passages: int, questions: int, *, shift: int = PROSE_SHIFT, seed: int = 0
) -> tuple[list[str], dict[str, int]]:
    """Passages, and questions that each map to the number of the passage they were drawn from.

    A question keeps the six content words of one sentence, be they common or rare.
    """
    rng = random.Random(seed)
    words = _vocabulary(rng)
    weights = list(accumulate(1 / (rank + shift) for rank in range(1, len(words) + 1)))
    asked_about = set(rng.sample(range(passages), min(questions, passages)))
    texts, asked = [], {}
    for number in range(passages):
        text, drawn = "", []
        while len(text) < PASSAGE_CHARS:
            drawn.append(rng.choices(words, cum_weights=weights, k=_SLOTS))
            figures = {"year": rng.randrange(1800, 2020), "number": rng.randrange(2, 500)}
            text += rng.choice(_SENTENCES).format(*drawn[-1], **figures) + " "
        texts.append(text.rstrip())
        if number in asked_about:
            asked[rng.choice(_QUESTIONS).format(*rng.choice(drawn))] = number
    return texts, asked


def _vocabulary(rng: random.Random) -> list[str]:
    words: dict[str, None] = {}
    while len(words) < VOCABULARY:
        parts = (_ONSETS, _VOWELS, _CODAS) * rng.choice((2, 2, 3))
        words["".join(map(rng.choice, parts))] = None
    return list(words)
