"""Entries, the layers that hold them, and the core layer in ``vocab/lexicon/``."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple, get_args

from lmm_agent.core.errors import UsageError
from lmm_agent.language import wordlists
from lmm_agent.language.terms import Token, fold, term_of, tokenize

Phrase = tuple[str, ...]
"""The terms of a word or short phrase, in order. A function word stands for itself."""

Kind = Literal[
    "synonym",
    "related",
    "antonym",
    "alternative",
    "abbreviation",
    "column",
    "column_abbreviation",
    "header",
    "ledger",
    "fallback",
    "contrary",
    "value",
    "request",
    "idiom",
    "hint",
    "fact",
    "definition",
]
"""The class of an entry: how its meaning relates to its phrase, and where that holds.

The core entries of each are in ``vocab/lexicon/KIND.txt``, whose first lines describe it.
"""

CORE_SOURCE = "core"


class Entry(NamedTuple):
    """``phrase`` has ``meaning`` in the way that ``kind`` says. Both are as people write them."""

    phrase: str
    kind: Kind
    meaning: str
    source: str = ""


Index = Mapping[Phrase, Mapping[Phrase, Entry]]
"""Entries of one kind, by their phrase and then by their meaning."""


class Layer:
    """Entries that are added to a lexicon together. It never changes, and is indexed on use."""

    __slots__ = ("_entries", "_indexes")

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._entries = tuple(map(_checked, entries))
        self._indexes: dict[Kind, Index] = {}

    def entries(self, kind: Kind) -> Iterator[Entry]:
        """Its entries of one kind, in order."""
        return (entry for entry in self._entries if entry.kind == kind)

    def index(self, kind: Kind) -> Index:
        if (index := self._indexes.get(kind)) is None:
            index = self._indexes[kind] = _indexed(self.entries(kind))
        return index

    def __reduce__(self) -> tuple[object, ...]:
        return Layer, (self._entries,)


class _CoreLayer(Layer):
    __slots__ = ()

    def entries(self, kind: Kind) -> Iterator[Entry]:
        for line in wordlists.lines(f"lexicon/{kind}"):
            yield from read_line(line, kind, CORE_SOURCE)

    def __reduce__(self) -> tuple[object, ...]:
        return core_layer, ()


@cache
def core_layer() -> Layer:
    """The entries that every agent has. Each kind is read when it is first looked up."""
    return _CoreLayer()


def read_line(line: str, kind: Kind, source: str = "") -> Iterator[Entry]:
    """The entries of one line of a lexicon file.

    In "a, b" each phrase means the other. In "a, b: x, y" each phrase before the colon means each
    one after it, and not the other way round. "a, b:: x, y" adds that x and y mean each other.
    """
    before, colon, after = line.partition(":")
    phrases, meanings = _listed(before), _listed(after.removeprefix(":") if colon else before)
    phrases += meanings if after.startswith(":") else ()
    return (Entry(p, kind, m, source) for p in phrases for m in meanings if m != p)


def phrase_of(words: str | Sequence[Token]) -> Phrase:
    """The key under which a text, or a run of tokens, is looked up."""
    if isinstance(words, str):
        return _phrase_of_text(words)
    return tuple([token.term or token.word for token in words])


@lru_cache(maxsize=1 << 14)
def _phrase_of_text(text: str) -> Phrase:
    if text.isascii() and text.isalpha():
        return (term_of(text) or fold(text),)
    return phrase_of(tokenize(text)) or tuple(text.split())  # a sign such as "%"


def _checked(entry: Entry) -> Entry:
    if not isinstance(entry, Entry) or not all(isinstance(field, str) for field in entry):
        raise UsageError(f'Write an entry as Entry("PTO", "synonym", "leave"), not {entry!r}.')
    if entry.kind not in get_args(Kind):
        raise UsageError(f'No kind of entry is "{entry.kind}". Use {", ".join(get_args(Kind))}.')
    if not (entry.phrase.strip() and entry.meaning.strip()):
        raise UsageError(f"An entry needs a phrase and a meaning: {entry!r}.")
    return entry


def _listed(phrases: str) -> list[str]:
    return [phrase for phrase in map(str.strip, phrases.split(",")) if phrase]


def _indexed(entries: Iterable[Entry]) -> Index:
    index: dict[Phrase, dict[Phrase, Entry]] = {}
    for entry in entries:
        phrase, meaning = _phrase_of_text(entry.phrase), _phrase_of_text(entry.meaning)
        if phrase and meaning and phrase != meaning:
            index.setdefault(phrase, {}).setdefault(meaning, entry)
    return index
