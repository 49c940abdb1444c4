"""What a lexicon says about the names of columns and values, keyed as tables look it up."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import TypeVar

from lmm_agent.lexicon import CORE_SOURCE, Entry, Kind, Lexicon
from lmm_agent.tables.linking.words import keys_of, terms_of

Terms = tuple[str, ...]
K = TypeVar("K")
V = TypeVar("V")


@lru_cache(maxsize=16)
def naming_of(lexicon: Lexicon) -> Naming:
    """The one ``Naming`` of a lexicon, which all of an agent's tables share."""
    return Naming(lexicon)


class Naming:
    """Each index is made when it is first needed."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    @cached_property
    def abbreviations(self) -> dict[str, Terms]:
        """From a short form to the terms that it may stand for."""
        entries = self._entries("abbreviation", "column_abbreviation")
        return _grouped((e.phrase.lower(), term) for e in entries for term in terms_of(e.meaning))

    @cached_property
    def columns(self) -> dict[str, tuple[Terms, ...]]:
        """From the term of a header's word to the phrases that a question may use for it."""
        entries = (*self._entries("column"), *self.own_synonyms)
        return _grouped((" ".join(terms_of(e.meaning)), terms_of(e.phrase)) for e in entries)

    @cached_property
    def values(self) -> dict[str, tuple[str, ...]]:
        """From the key of a value to those of its other names."""
        entries = (*self._entries("value"), *self.own_synonyms)
        phrases, meanings = keys_of(e.phrase for e in entries), keys_of(e.meaning for e in entries)
        return _grouped(zip(phrases, meanings, strict=True))

    @cached_property
    def ledgers(self) -> dict[str, tuple[str, ...]]:
        """From the whole header of an amount that adds up to what else questions call it."""
        return _grouped((entry.meaning, entry.phrase) for entry in self._entries("ledger"))

    @cached_property
    def fallbacks(self) -> dict[Terms, Terms]:
        """From a word to the terms of the headers that it names if no other column has a claim."""
        entries = self._entries("fallback")
        return _grouped((terms_of(e.phrase), term) for e in entries for term in terms_of(e.meaning))

    @cached_property
    def own_synonyms(self) -> tuple[Entry, ...]:
        """The agent's own. The core ones are too loose for a header: "book" is no "reserve"."""
        layers = self.lexicon.layers[:-1]
        entries = (entry for layer in layers for entry in layer.entries("synonym"))
        return tuple(entry for entry in entries if entry.source != CORE_SOURCE)

    def _entries(self, *kinds: Kind) -> Iterator[Entry]:
        return (entry for kind in kinds for entry in self.lexicon.entries(kind))


def _grouped(pairs: Iterable[tuple[K, V]]) -> dict[K, tuple[V, ...]]:
    groups: dict[K, dict[V, None]] = {}
    for key, value in pairs:
        groups.setdefault(key, {})[value] = None
    return {key: tuple(values) for key, values in groups.items()}
