"""Reads a phrase such as "the 2024 contracts by Ann" as a choice of documents.

Every word must name something that these documents have, or the phrase is not about them.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache, cached_property, reduce
from operator import and_

from lmm_agent.knowledge.facets.columns import Facets, FacetTable, Index, Period, name_terms
from lmm_agent.language import wordlists
from lmm_agent.language.annotator import SpanKind, annotate
from lmm_agent.language.moments import DAY, calendar_name
from lmm_agent.language.set_phrases import forms, match_form
from lmm_agent.language.terms import term_of

MAX_WORDS = 20

_MAX_NAMES = 6  # words

_Terms = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Choice:
    """The ids that fit, and those whose date is too vague to tell.

    It ``is_definite`` if the phrase can hardly be meant as anything but a choice of documents, and
    ``is_narrowed`` if it is more than "the documents".
    """

    ids: frozenset[str]
    undated: frozenset[str] = frozenset()
    is_definite: bool = False
    is_narrowed: bool = True

    def __and__(self, other: Choice) -> Choice:
        both = self.ids & other.ids
        return Choice(
            both,
            ((self.ids | self.undated) & (other.ids | other.undated)) - both,
            self.is_definite or other.is_definite,
            self.is_narrowed or other.is_narrowed,
        )


@dataclass(frozen=True)
class Chooser:
    load: Callable[[], FacetTable]
    now: datetime

    def read(self, phrase: str) -> Choice | None:
        """Names that end in a noun, and then any conditions."""
        words = (found["rest"] if (found := _form("determined", phrase)) else phrase).split()
        for end in range(self._most_names(words), 0, -1):
            rest = self._conditions(words[end:])
            if rest and (names := self._names(words[:end], is_alone=end == len(words))):
                return names & rest
        return None

    def _most_names(self, words: list[str]) -> int:
        """How many of the words may be names. Most questions end here, without the documents."""
        if not (0 < len(words) <= MAX_WORDS and term_of(words[0].lower())):
            return 0
        lead = words[:_MAX_NAMES]
        known = self._table.vocabulary
        is_name = [
            all(t.isdigit() or t in known or t in _own_terms() for t in name_terms(word))
            for word in lead
        ]
        return is_name.index(False) if False in is_name else len(lead)

    @cached_property
    def _table(self) -> FacetTable:
        return self.load()

    @property
    def documents(self) -> Sequence[Facets]:
        return self._table.rows

    @property
    def _all(self) -> Choice:
        return Choice(self._table.ids, is_narrowed=False)

    def _names(self, words: list[str], *, is_alone: bool) -> Choice | None:
        """The last word is the noun. ``is_alone`` if no condition follows it."""
        if len(words) > 1 and name_terms(words[-1]) in _listed("folder"):
            return self._in_folder(" ".join(words[:-1]))
        named: list[Choice] = []
        while words:
            ends = range(len(words), 0, -1)
            found = ((end, c) for end in ends if (c := self._name(" ".join(words[:end]))))
            end, choice = next(found, (1, None))
            # "The index types" are no documents, though a file may be called that.
            may_be_file = len(words) > 1 or not is_alone or any(c.is_definite for c in named)
            if choice is None and may_be_file:
                choice = _among(self._table.by_word, words[0])
            if choice is None:
                return None
            noun, words = words[end - 1], words[end:]
            named.append(choice)
        if is_alone and noun[-1].isdigit():
            return None  # "in 1905" says when a thing happened, and names no documents
        whole = reduce(and_, named)
        is_definite = whole.is_definite or sum(choice.is_narrowed for choice in named) > 1
        if is_alone and not (is_definite or noun.lower().endswith("s")):
            return None  # "the library" is a place, too
        return replace(whole, is_definite=is_definite)

    def _name(self, name: str) -> Choice | None:
        if (terms := name_terms(name)) in _listed("documents"):
            return self._all
        if name[-1].isdigit() and (dated := self._when(name, lambda each: each.dated)):
            return dated
        suffixes = _types().get(terms)
        return (
            _among(self._table.by_class, name)
            or (self._where(lambda each: each.type in suffixes) if suffixes else None)
            or _among(self._table.by_label, name)
        )

    def _conditions(self, words: list[str]) -> Choice | None:
        if not words:
            return self._all
        for end in range(len(words), 0, -1):
            if first := self._condition(" ".join(words[:end])):
                rest = words[end:]
                if others := self._conditions(
                    rest[1:] if rest[:1] == ["and"] and rest[1:] else rest
                ):
                    return replace(first & others, is_definite=True)
        return None

    def _condition(self, text: str) -> Choice | None:
        readings: dict[str, Callable[[str], Choice | None]] = {
            "changed": lambda when: self._when(when, lambda each: each.changed),
            "dated": lambda when: self._when(when, lambda each: each.dated),
            "folder": self._in_folder,
            "field": self._with_field,
            "predicate": lambda names: self._names(names.split(), is_alone=False),
            **{meaning: self._having(meaning) for meaning in ("author", "owner", "tag")},
        }
        for name, read in readings.items():
            for form in forms("facets", "forms", name):
                if (found := form.fullmatch(text)) and (choice := read(found[1])):
                    return choice
        return None

    def _in_folder(self, name: str) -> Choice | None:
        found = self._where(lambda each: _has(each.folders, name_terms(name)))
        return found and replace(found, is_definite=True)

    def _having(self, meaning: str) -> Callable[[str], Choice | None]:
        """A person may be given by a part of the name."""

        def read(value: str) -> Choice | None:
            terms = name_terms(value)
            is_whole = meaning == "tag"
            return self._where(
                lambda each: (
                    bool(terms)
                    and any(
                        terms == own if is_whole else set(terms) <= set(own)
                        for own in map(name_terms, each.said(meaning))
                    )
                )
            )

        return read

    def _with_field(self, text: str) -> Choice | None:
        """As in "status draft" and "status is draft"."""
        said = name_terms(re.sub(r"\b(?:is|of)\b", " ", text))

        def has_it(each: Facets) -> bool:
            pairs = ((key, value) for key, values in each.fields.items() for value in values)
            return any(name_terms(key) + name_terms(value) == said for key, value in pairs)

        return self._where(has_it)

    def _when(self, text: str, column: Callable[[Facets], Period | None]) -> Choice | None:
        dated = {each.id: own for each in self.documents if (own := column(each))}
        if not dated or (period := _period(text, self.now)) is None:
            return None
        first, last = period
        inside = {id_ for id_, own in dated.items() if first <= own[0] and own[1] <= last}
        outside = {id_ for id_, own in dated.items() if own[1] < first or last < own[0]}
        return Choice(frozenset(inside), self._all.ids - inside - outside, is_definite=True)

    def _where(self, holds: Callable[[Facets], bool]) -> Choice | None:
        ids = frozenset(each.id for each in self.documents if holds(each))
        return Choice(ids) if ids else None


def _period(text: str, now: datetime) -> Period | None:
    found = _form("period", text)
    assert found is not None
    if (one := _days(found["one"], now)) is None:
        return None
    match found["relation"].lower():
        case "between":
            other = _days(found["other"], now)
            return _days(text.partition(" ")[2].replace(" and ", " to "), now) or (
                (one[0], other[1]) if other and one[0] <= other[1] else None
            )
        case "since":
            return one[0], date.max
        case "after":
            return one[1] + DAY, date.max
        case "before":
            return date.min, one[0] - DAY
        case "until":
            return date.min, one[1]
    return one


def _days(text: str, now: datetime) -> Period | None:
    """If all of the text is a date or a range of them."""
    text = f"in {text}"  # so that a year or a month stands as one
    for span in annotate(text, kinds={SpanKind.DATE}, now=now, prefer="past"):
        if span.end == len(text) and text[: span.start].lower().strip() in ("", "in", "in the"):
            moments = [end.value for end in span.ends or [span]]
            if all(m and m.first and not (m.problem or m.ambiguous) for m in moments):
                return moments[0].first, moments[-1].last
    return None


def _form(name: str, text: str) -> re.Match[str] | None:
    return match_form("facets", "forms", name, text)


def _among(index: Index, name: str) -> Choice | None:
    return Choice(ids) if (ids := index.get(name_terms(name))) else None


def _has(values: Iterable[str], terms: _Terms) -> bool:
    return terms in map(name_terms, values)


@cache
def _own_terms() -> frozenset[str]:
    months = (name_terms(calendar_name("months", n)) for n in range(12))
    phrases = (*_listed("documents"), *_listed("folder"), *_types(), *months)
    return frozenset(term for terms in phrases for term in terms)


@cache
def _listed(name: str) -> list[_Terms]:
    return list(map(name_terms, wordlists.grammar("facets")["words"][name].split()))


@cache
def _types() -> dict[_Terms, list[str]]:
    return {name_terms(name): kinds for name, kinds in wordlists.grammar("facets")["types"].items()}
