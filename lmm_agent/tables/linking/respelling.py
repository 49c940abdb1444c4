"""Puts right the slips of the keyboard in a question, toward the words that its tables have."""

from __future__ import annotations

from collections.abc import Sequence

from lmm_agent.language.spelling import correction, is_ordinary
from lmm_agent.language.terms import Token
from lmm_agent.lexicon import CORE
from lmm_agent.tables.linking.schema import Schema
from lmm_agent.tables.linking.words import (
    Word,
    is_function_word,
    is_one_slip,
    is_vocabulary,
    vocabulary,
)

_MAX_RESPELT = 4
_SHORT_WORD, _LONG_WORD = 4, 9


def respelt(words: Sequence[Word], schemas: Sequence[Schema], in_cells: set[int]) -> list[Word]:
    """The words as they were meant. Those at the places ``in_cells`` are right as they are."""

    def is_written(term: str) -> bool:
        """To mend "Venus" into "venues", a synonym of a header, would pile guess on guess."""
        return term in vocabulary() or any(schema.has_written(term) for schema in schemas)

    mended, budget = list(words), _MAX_RESPELT
    for at, word in enumerate(words):
        if not budget or at in in_cells or is_function_word(word) or _is_known(word, schemas):
            continue
        budget -= not is_ordinary(word.term)
        is_english = bool(CORE.senses(word.word))
        if meant := _header_word(word, schemas) or (
            not is_english and correction(Token(*word), is_written)
        ):
            mended[at] = word.respelt(meant)
    return mended


def _is_known(word: Word, schemas: Sequence[Schema]) -> bool:
    if is_vocabulary(word) and CORE.senses(word.word):
        return True
    return any(schema.knows(word.term) or word.word in schema.naming.values for schema in schemas)


def _header_word(word: Word, schemas: Sequence[Schema]) -> str:
    """The word of a header that is one slip away. So few allow a bolder guess than cells do."""
    shortest = _LONG_WORD if is_ordinary(word.term) else _SHORT_WORD
    near = (w for schema in schemas for w in schema.headers.words if is_one_slip(word.word, w))
    return next(near, "") if word.word.isalpha() and len(word.word) >= shortest else ""
