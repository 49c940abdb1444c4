"""Cuts questions, headers and cells into words in one way, so that they can be compared."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import courtesies
from lmm_agent.language.spelling import is_one_edit
from lmm_agent.language.terms import fold, split_pieces, term_of
from lmm_agent.lexicon import CORE
from lmm_agent.semantics.keywords import keywords

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_BETWEEN_DIGITS = re.compile(r"[^\w\n](?<=\d.)[^\w\n]*(?=\d)")
_BY_TERM = ("wishing", "asking_verbs", "verbs", "changes", "measuring", "turnout", "dwelling")
_PUNCTUATION = re.compile(r"[^\w\n]+")


class Word(NamedTuple):
    """``text[start:end]`` as written, folded (``word``), and without its inflection (``term``)."""

    start: int
    end: int
    text: str
    word: str
    term: str

    @property
    def is_mark(self) -> bool:
        return not self.word[:1].isalnum()

    @property
    def is_digits(self) -> bool:
        return self.text[:1].isdecimal()  # as written, since "½" and "²" fold to digits

    def respelt(self, word: str) -> Word:
        return self._replace(word=word, term=term_of(word) or word)


def split(text: str) -> list[Word]:
    """The words of ``text``, with the punctuation that can mean something."""
    return [Word(*piece) for piece in split_pieces(text)]


def split_name(name: str) -> list[Word]:
    """The words of a header such as "body_mass_g", "lifeExp" or "Pick #"."""
    return [w for w in split(_CAMEL.sub(" ", name)) if not w.is_mark or w.word in "#%"]


@lru_cache(maxsize=1 << 12)
def terms_of(text: str) -> tuple[str, ...]:
    return tuple(word.term for word in split(text))


def keys_of(cells: Iterable[str]) -> list[str]:
    """For each cell, what is left without case, accents, spaces and punctuation.

    Digits stay apart, so that "4-2" is not "42". The cells are treated as one text, which is
    several times quicker than one by one.
    """
    text = "\0".join(cells).replace("\n", " ").replace("_", " ").replace("\0", "\n")
    text = _BETWEEN_DIGITS.sub("_", _THOUSANDS.sub("", fold(text)))
    return _PUNCTUATION.sub("", text).split("\n")


def is_one_slip(typed: str, meant: str) -> bool:
    """Whether a letter was added, dropped or changed, or two were swapped, after the first."""
    if typed[:1] != meant[:1] or not is_one_edit(typed, meant):
        return False
    return len(typed) > 4 or len(typed) != len(meant) or sorted(typed) == sorted(meant)


def quoted(question: str, words: Sequence[Word]) -> str:
    """These words as the question has them."""
    return question[words[0].start : words[-1].end]


@cache
def gap_words(kind: str) -> frozenset[str]:
    """The "glue" or "filler" words, or the terms of the light "verbs"."""
    listed = wordlists.table("table_words")["gaps"][kind].split()
    listed += courtesies("softeners") if kind == "filler" else ()
    return frozenset((term_of(w) or w for w in listed) if kind in _BY_TERM else listed)


@cache
def nouns(section: str, kind: str) -> frozenset[str]:
    """The terms of one list in ``vocab/table_nouns.toml``."""
    return frozenset(terms_of(wordlists.table("table_nouns")[section][kind]))


def is_function_word(word: Word) -> bool:
    return word.is_mark or word.word in gap_words("glue") or word.word in wordlists.function_words()


def is_vocabulary(word: Word) -> bool:
    """Whether the word is one of those that any question about a table may have."""
    return is_function_word(word) or word.term in vocabulary()


@cache
def vocabulary() -> frozenset[str]:
    listed = {word for phrase in keywords() for word in phrase} | gap_words("filler")
    return frozenset(term_of(word) or word for word in listed) | broad_nouns() | gap_words("verbs")


@cache
def broad_nouns() -> frozenset[str]:
    families = wordlists.table("table_nouns")["families"]
    return nouns("rows", "generic").union(*(terms_of(family["nouns"]) for family in families))


@lru_cache(maxsize=1 << 12)
def is_for_people(word: str) -> bool:
    """Whether a noun mostly stands for people."""
    return (
        term_of(word) in nouns("rows", "people") or CORE.noun_classes(word).get("person", 0) > 0.5
    )


def places_of(phrases: str, words: Sequence[Word]) -> list[tuple[int, int]]:
    """Where any of these phrases, which are separated by commas, starts and ends."""
    spelt = [word.word for word in words]
    return [
        (at, at + len(phrase))
        for phrase in map(str.split, wordlists.phrases(phrases))
        for at in range(len(spelt))
        if spelt[at] == phrase[0] and spelt[at : at + len(phrase)] == phrase
    ]
