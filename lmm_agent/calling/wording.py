"""The words of a request: which carry meaning, what each may stand for, and where clauses open.

A set of words is an ``int`` with one bit for each position, since matching compares many such sets.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from lmm_agent.calling.english import (
    SYNONYM,
    filler_terms,
    idioms,
    listed,
    listed_phrases,
    phrase_end,
    senses,
    verb_classes,
)
from lmm_agent.language import wordlists
from lmm_agent.language.annotator import Kind, annotate
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.spelling import correction, is_ordinary
from lmm_agent.language.terms import Token, parts, split_words, term_of, uncached_terms
from lmm_agent.lexicon import CORE, Lexicon

_SENTENCE_END = re.compile(r"[.!?;]\S*\s|\n")
_START, _END, _WORD = attrgetter("start"), attrgetter("end"), attrgetter("word")
_SHORTEST_SLIP, _LONGEST_SLIP = 3, 12
_LONGEST_OBJECT = 6  # words between a verb and its particle
_MOST_CORRECTIONS = 8  # each tries hundreds of spellings


class Head(NamedTuple):
    """A clause that starts at ``start``, and ``at`` its first word after any courtesies."""

    start: int
    at: int
    is_asked: bool  # with "could you", "I want" or the like
    opens_sentence: bool


@dataclass(frozen=True, slots=True)
class Wording:
    """A request, word by word. ``gaps[i]`` is the text before word ``i``, and the last is the rest.

    ``terms`` are corrected for slips, and ``senses`` say what else each may stand for. The
    ``polite`` words are those of courtesies, such as "could you" and "if possible".
    """

    text: str
    tokens: list[Token]
    words: tuple[str, ...]
    terms: list[str]
    senses: list[Mapping[str, float]]
    gaps: list[str]
    quotes: list[tuple[int, int]]
    heads: list[Head]
    content: int
    quoted: int
    polite: int

    def positions(self, start: int, end: int) -> tuple[int, int]:
        """The first and the past-the-last word that touch ``text[start:end]``."""
        return _positions(self.tokens, start, end)

    def written(self, first: int, last: int) -> str:
        """The text of these words as it was typed."""
        return self.text[self.tokens[first].start : self.tokens[last - 1].end]

    def quote(self, mask: int) -> str:
        """A set of words for a message: each run of them in quotation marks."""
        return ", ".join(f'"{self.written(first, last)}"' for first, last in runs(mask))

    def sentence(self, at: int) -> tuple[int, int]:
        """The first and the past-the-last word of the sentence around a word."""
        starts = [head.start for head in self.heads if head.opens_sentence]
        index = bisect_right(starts, at)
        return starts[index - 1], starts[index] if index < len(starts) else len(self.words)

    def is_joined(self, at: int) -> bool:
        """Whether a word follows the one before it with no punctuation but a hyphen."""
        return 0 < at < len(self.words) and self.gaps[at] in (" ", "-")

    def is_verb(self, at: int) -> bool:
        """Whether the word at the head of a clause can be a command."""
        if at >= len(self.words) or is_verb_form(self.words[at], past=True):
            return self.words[at:][:1] in (("set",), ("put",), ("read",))
        if self.words[at] in wordlists.word_set("verbs"):
            return True
        is_noun = at == len(self.words) - 1 and self.words[at].endswith(("ing", "s"))  # "savings"
        return not is_noun and bool(verb_classes(self.terms[at]))


def span(first: int, last: int) -> int:
    """The set of the words from ``first`` up to ``last``."""
    return (1 << last) - (1 << first) if last > first else 0


def members(mask: int) -> Iterator[int]:
    """The positions in a set, in order."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def runs(mask: int) -> Iterator[tuple[int, int]]:
    """The first and past-the-last position of each unbroken run in a set."""
    return zip(members(mask & ~(mask << 1)), members(mask << 1 & ~mask), strict=True)


def read_wording(text: str, known: Container[str], lexicon: Lexicon = CORE) -> Wording:
    """Analyse a request. A slip of the keyboard is read as the ``known`` term that it is near."""
    tokens = split_words(text)
    words = tuple(map(_WORD, tokens))
    edges = zip((0, *map(_END, tokens)), (*map(_START, tokens), len(text)), strict=True)
    gaps = [text[start:end] for start, end in edges]
    quotes = [(quote.start, quote.end) for quote in annotate(text, kinds={Kind.QUOTATION})]
    quoted = 0
    for start, end in quotes:
        quoted |= span(*_positions(tokens, start, end))
    terms = _corrected(tokens, known, lexicon)
    heads = list(_heads(words, gaps, quoted))
    content, polite = _content_and_idioms(words, terms)
    for head in heads:
        polite |= span(head.start, head.at)
    content &= ~polite
    meanings = _senses(tokens, terms, gaps, lexicon)
    for head in heads:
        if idiom := _idiom(words, head.at, known, quoted, lexicon):
            mask, meaning = idiom
            for at in members(mask):
                meanings[at] = {**senses(meaning, lexicon), **meanings[at]}
            content &= ~mask | 1 << head.at
            if terms[head.at]:
                terms[head.at] = meaning
    return Wording(
        text, tokens, words, terms, meanings, gaps, quotes, heads, content, quoted, polite
    )


def _idiom(
    words: tuple[str, ...], at: int, known: Container[str], quoted: int, lexicon: Lexicon
) -> tuple[int, str] | None:
    """The words that open a clause as one term: "how much is", "roll back", "take it off"."""
    if at + 1 >= len(words):
        return None
    if (
        words[at + 1] in listed("links", "particles")
        and (joined := term_of(words[at] + words[at + 1])) in known
    ):
        return span(at, at + 2), joined
    for rest, meaning in idioms(lexicon).get(words[at], ()):
        is_separable = len(rest) == 1 and rest[0] in listed("links", "particles")
        for start in range(at + 1, at + 2 + _LONGEST_OBJECT * is_separable):
            if (
                words[start : start + len(rest)] == rest
                and meaning in known
                and not quoted >> start & 1
            ):
                return 1 << at | span(start, start + len(rest)), meaning
    return None


def _positions(tokens: list[Token], start: int, end: int) -> tuple[int, int]:
    return bisect_right(tokens, start, key=_END), bisect_left(tokens, end, key=_START)


def _corrected(tokens: list[Token], known: Container[str], lexicon: Lexicon) -> list[str]:
    terms = [token.term for token in tokens]
    strange = [
        at
        for at, token in enumerate(tokens)
        if token.term.isalpha()
        and token.term not in known
        and (token.text.islower() or not at)
        and not (is_ordinary(token.term) or lexicon.synonyms((token.term,)))
    ]
    for at in strange[:_MOST_CORRECTIONS]:
        word = tokens[at].word
        # Among the few words of some tools, a dropped vowel is a safe guess even in a short word.
        cuts = range(1, len(word)) if _SHORTEST_SLIP <= len(word) <= _LONGEST_SLIP else ()
        restored = uncached_terms([word[:cut] + v + word[cut:] for cut in cuts for v in "aeiou"])
        meant = term_of(correction(tokens[at], known.__contains__))
        terms[at] = meant or next((term for term in restored if term in known), terms[at])
    return terms


def _senses(
    tokens: list[Token], terms: list[str], gaps: list[str], lexicon: Lexicon
) -> list[Mapping[str, float]]:
    found: list[Mapping[str, float]] = [senses(term, lexicon) if term else {} for term in terms]
    for at, token in enumerate(tokens):
        if not (token.text.islower() or token.text.isdigit()) and (pieces := parts(token.text)):
            found[at] = {**dict.fromkeys(pieces, SYNONYM), **found[at]}
        if not at or not (terms[at - 1] or gaps[at] == "-"):
            continue
        # Two words may mean one: "call off", "e-mail", "one way".
        pair = terms[at - 1], terms[at] or token.word
        others = [p[0] for p in lexicon.synonyms(pair) if len(p) == 1]
        both = dict.fromkeys(others, SYNONYM)
        if gaps[at] == "-":
            both.update(senses(term_of(tokens[at - 1].word + token.word), lexicon))
        if both:
            found[at - 1], found[at] = {**both, **found[at - 1]}, {**both, **found[at]}
    return found


def _content_and_idioms(words: tuple[str, ...], terms: list[str]) -> tuple[int, int]:
    light, fillers = _light_words(), filler_terms()
    phrases = listed_phrases("filler", "phrases", "thanks", "closings")
    content = idle = 0
    for at, word in enumerate(words):
        if terms[at] and word not in light and terms[at] not in fillers:
            content |= 1 << at
        if word in phrases:
            idle |= span(at, phrase_end(words, at, phrases))
    return content, idle


@cache
def _light_words() -> frozenset[str]:
    return wordlists.function_words(group="light")


def _heads(words: tuple[str, ...], gaps: list[str], quoted: int) -> Iterator[Head]:
    courtesies = listed_phrases("opening", "phrases", "greetings", "softeners")
    asking = listed_phrases("opening", "asking", "requests")
    joints = listed("links", "lists")
    done = 0
    for start, word in enumerate(words):
        if start < done or (start and quoted >> start & quoted >> (start - 1) & 1):
            continue
        opens = not start or (gaps[start] != " " and _ends_sentence(words[start - 1], gaps[start]))
        if not (opens or word in joints or "," in gaps[start] or ":" in gaps[start]):
            continue
        at, is_asked = start, False
        while True:
            polite, asked = phrase_end(words, at, courtesies), phrase_end(words, at, asking)
            if max(polite, asked) == at:
                break
            at, is_asked = max(polite, asked), is_asked or asked > polite
        yield Head(start, at, is_asked, opens)
        done = at + 1


def _ends_sentence(word: str, gap: str) -> bool:
    is_short = gap == ". " and word in wordlists.word_set("abbreviations")
    return not is_short and _SENTENCE_END.search(gap) is not None
