"""A text as the features by which it is compared: words, pairs of words and runs of letters."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from lmm_agent.language.terms import Token
from lmm_agent.lexicon import Lexicon
from lmm_agent.teaching.examples import MarkedValue

FUNCTION_WORD, PAIR, KINDRED = 0.7, 0.4, 0.5
"""What these count for beside a content word. Its runs of letters together count as it does."""

IN_VALUE = 0.3
"""The words of a value say little about the tool: any song may follow "play"."""

_RUNS = (3, 4)  # so that "recieved" is like "received", and "mattres" like "mattress"
_NUMBER, _START, _VALUE = "0", "^", "{}"


def features(
    tokens: Sequence[Token], places: Sequence[MarkedValue], lexicon: Lexicon
) -> dict[str, float]:
    """The weight of each feature. All numbers are one word, and nothing counts twice."""
    found: dict[str, float] = {}
    before = _START
    for token in tokens:
        is_value = any(place.holds(token) for place in places)
        word, term = (_NUMBER, _NUMBER) if token.word[:1].isdigit() else (token.word, token.term)
        for feature, weight in _of_word(word, term, lexicon):
            weight = weight * IN_VALUE if is_value else weight
            if weight > found.get(feature, 0):
                found[feature] = weight
        symbol = _VALUE if is_value else term or word
        if _VALUE not in (before, symbol):
            found[f"{before} {symbol}"] = PAIR
        before = symbol
    return found


@lru_cache(maxsize=1 << 14)
def _of_word(word: str, term: str, lexicon: Lexicon) -> tuple[tuple[str, float], ...]:
    if not term:
        return ((word, FUNCTION_WORD),)
    padded = f"<{word}>"
    runs = [f"#{padded[at : at + n]}" for n in _RUNS for at in range(len(padded) - n + 1)]
    kindred = lexicon.terms(term, "synonym", "request", "related", "definition")
    return (
        (term, 1.0),
        *((run, len(runs) ** -0.5) for run in runs),
        *((other, KINDRED * len(kindred) ** -0.5) for other in kindred),
    )
