"""Finds the spans of a question that name a column, in whole or in part."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise, takewhile
from os.path import commonprefix
from typing import NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import term_of
from lmm_agent.language.units import (
    unit_words,
)
from lmm_agent.lexicon import CORE_SOURCE, Entry
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.naming import Naming
from lmm_agent.tables.linking.words import Word, is_function_word, nouns, split_name, terms_of

# How well a word of the question stands for a word of a header.
SAME, SAME_STEM, SHORTENED, RELATED, SYNONYM, INITIAL = 1.0, 0.96, 0.92, 0.78, 0.75, 0.7
TABLE_SOURCE = "table"
_MINOR_WEIGHT, _LEAST_SHARE = 0.25, 0.3
_ALTERNATIVE = 0.6  # "College" is as good as a name for "College/Club"
_PARTIAL, _WHOLE = 0.6, 0.65
_LONGEST_ALIAS = 4
_INNER_WORDS = frozenset({"of", "the", "s", "in", "a", "for", "per", ".", "&", "+", "all"})


class Named(NamedTuple):
    """``words[start:end]`` names the facet. A ``loose`` name rests on synonyms alone."""

    start: int
    end: int
    facet: LinkableColumn
    score: float
    loose: bool
    partial: bool
    places: frozenset[int]


class _Match(NamedTuple):
    """Some words of the question, which stand for the header's words at these ``places``."""

    length: int
    facet: LinkableColumn
    places: frozenset[int]
    quality: float


class Headers:
    """The names of one table's columns."""

    def __init__(
        self,
        facets: Sequence[LinkableColumn],
        own: frozenset[str],
        naming: Naming,
        whole: Sequence[Entry],
    ) -> None:
        """``whole`` are the entries that name a column by its whole header."""
        self._own, self._naming = own, naming
        has_max = any(facet.is_a("maxima") for facet in facets)
        self._weights = {facet: _weights(facet, own, has_max=has_max) for facet in facets}
        self._by_terms: dict[tuple[str, ...], list[_Match]] = defaultdict(list)
        self._by_initial: dict[str, list[tuple[LinkableColumn, int]]] = defaultdict(list)
        for facet in facets:
            for terms, places, quality in _names(facet, whole):
                self._by_terms[terms].append(_Match(len(terms), facet, frozenset(places), quality))
            for place, word in enumerate(facet.words):
                self._by_initial[word.word[:1]].append((facet, place))
        for asked, names in naming.fallbacks.items():
            if asked not in self._by_terms:
                others = (m for term in names for m in self._single(term))
                others = (m for m in others if 1 not in self._weights[m.facet][: min(m.places)])
                self._by_terms[asked] = [m._replace(quality=SYNONYM) for m in others]
        self.words = sorted({word.word for facet in facets for word in facet.words})
        self.terms = frozenset(
            term for terms, found in self._by_terms.items() if found for term in terms
        )

    def find(self, words: Sequence[Word]) -> Iterator[Named]:
        matches = [self._matches(words, at) for at in range(len(words))]
        for start, here in enumerate(matches):
            is_total = words[start].word == "total"
            for facet in (c for c in here if not (is_total and _is_preempted(matches, start, c))):
                said = (m.places for others in matches for m in others.get(facet, ()))
                if not facet.qualifiers or any(places & facet.qualifiers for places in said):
                    yield from self._grow(words, matches, start, facet)

    def _matches(self, words: Sequence[Word], at: int) -> dict[LinkableColumn, list[_Match]]:
        word = words[at]
        found = list(self._by_spelling(word))
        for end in range(at + 1, min(at + _LONGEST_ALIAS, len(words)) + 1):
            found += self._by_terms.get(tuple(w.term for w in words[at:end]), ())
        found += self._run_together(words[at : at + _LONGEST_ALIAS])
        for term in self._naming.abbreviations.get(word.word, ()) if word.word != "no" else ():
            found += (m._replace(quality=m.quality * SHORTENED) for m in self._single(term))
        # "Paid" alone is neither "Paid in" nor "Paid out".
        found = [m for m in found if not m.facet.other_names or len(m.places) == len(m.facet.words)]
        by_facet = defaultdict(list)
        for match in sorted(found, key=lambda m: (m.quality <= RELATED, -m.length, -m.quality)):
            by_facet[match.facet].append(match)
        return by_facet

    def _single(self, term: str) -> list[_Match]:
        return self._by_terms.get((term,), [])

    def _by_spelling(self, word: Word) -> Iterator[_Match]:
        for facet, place in self._by_initial.get(word.word[:1], ()):
            is_initial = len(facet.words[place].word) == 1 and place == 0 and word.term in self._own
            quality = _likeness(word, facet, facet.words[place], self._naming)
            if quality := quality or is_initial * INITIAL:
                yield _Match(1, facet, frozenset({place}), quality)

    def _run_together(self, words: Sequence[Word]) -> Iterator[_Match]:
        """Words that a header writes as one: "men's" as "Mens", and "Hong Kong" as "HK"."""
        for facet, place in self._by_initial.get(words[0].word[:1], ()):
            header = facet.words[place]
            named = words[: len(header.word)]
            initials = "".join(word.text[0] for word in named if word.text.istitle())
            if [word.word for word in words[:2]] == [header.word[:-1], "s"]:
                yield _Match(2, facet, frozenset({place}), SAME)
            elif len(initials) > 1 and initials == header.text:
                yield _Match(len(named), facet, frozenset({place}), SHORTENED)

    def _grow(
        self,
        words: Sequence[Word],
        matches: Sequence[dict[LinkableColumn, list[_Match]]],
        start: int,
        facet: LinkableColumn,
    ) -> Iterator[Named]:
        """Ever longer spans from ``start``, while each word says another word of the header."""
        weights = self._weights[facet]
        used: frozenset[int] = frozenset()
        at, total, best, skipped, has_content = start, 0.0, 0.0, 0, False
        while at < len(words) and skipped <= 2:
            match = next((m for m in matches[at].get(facet, ()) if m.places.isdisjoint(used)), None)
            if match is None:
                if words[at].word not in _INNER_WORDS:
                    return
                at, skipped, total = at + 1, skipped + 1, total + 0.3
                continue
            is_word = not (is_function_word(words[at]) or words[at].is_digits)
            has_content |= (is_word or match.length > 1) and match.quality > INITIAL
            used, best = used | match.places, max(best, match.quality)
            at, skipped, total = at + match.length, 0, total + match.quality * match.length
            share = max(sum(weights[place] for place in used) / sum(weights), _LEAST_SHARE)
            share = max(share, _ALTERNATIVE) if "/" in facet.name and has_content else share
            share = _ALTERNATIVE if best <= RELATED and len(used) == 1 < len(weights) else share
            is_whole = len(used) == len(weights) and best > INITIAL
            is_ragged = "of" in (words[start].word, words[at - 1].word)
            if is_whole or (has_content and not is_ragged):
                is_bare = not has_content and at - start == 1 and not words[start].is_digits
                score = total * (_PARTIAL + _WHOLE * share) * (0.55 if is_bare else 1)
                is_partial = (
                    len(weights) - 1 not in used
                    and weights[-1] < 1
                    and not (facet.unit or facet.is_place)
                )
                yield Named(start, at, facet, round(score, 3), best <= RELATED, is_partial, used)


def _is_preempted(
    matches: Sequence[dict[LinkableColumn, list[_Match]]], start: int, facet: LinkableColumn
) -> bool:
    """ "Total" is no synonym for "amount" in "the total claim amount", which has that word too."""
    first = matches[start][facet][0]
    following = takewhile(bool, (later.get(facet) for later in matches[start + first.length :]))
    exact = (m for found in following for m in found or () if m.quality > RELATED)
    return first.quality <= RELATED and any(first.places <= match.places for match in exact)


def _names(
    facet: LinkableColumn, whole: Iterable[Entry]
) -> Iterator[tuple[tuple[str, ...], Iterable[int], float]]:
    related = facet.naming.columns
    for entry in (entry for entry in whole if _is_header(entry, facet)):
        terms = terms_of(entry.phrase)
        if entry.source != CORE_SOURCE:
            yield terms, range(len(facet.words)), SAME
        else:  # "wins" is a guess at what "W" stands for
            yield from ((t, [0], SYNONYM) for t in (terms, *related.get(" ".join(terms), ())))
    yield from ((terms, range(len(facet.words)), SHORTENED) for terms in _initials(facet))
    typed = terms_of(facet.name.partition("(")[0])
    if facet.other_names or len(typed) < len(split_name(facet.name.partition("(")[0])):
        yield typed, range(len(facet.words)), SAME  # "Paid out" or "gdpPerCapita", as it stands
    for name in facet.other_names:
        yield terms_of(name), range(len(facet.words)), SYNONYM
    if facet.terms & nouns("columns", "unnamed") and facet.is_year:
        yield terms_of("year"), range(len(facet.words)), SAME
    for place, word in enumerate(facet.words):
        spelt_out = facet.naming.abbreviations.get(word.word, ())
        is_periodic = word.word.endswith("ly") and word.term != word.word  # "hours", "Hourly rate"
        yield (word.term,), [place], INITIAL if is_periodic else SAME_STEM
        yield from [(("per", word.term), [place], SAME)] * is_periodic
        yield from (((term,), [place], SHORTENED) for term in spelt_out)
        for term in () if facet.is_a("money") and facet.flag else (word.term, *spelt_out):
            yield from ((phrase, [place], SYNONYM) for phrase in related.get(term, ()))
        if ordinal := _ordinals().get(word.word):
            yield ordinal, [place], SYNONYM
    for place, (one, other) in enumerate(pairwise(facet.words)):
        spelt = (name for name, short in _ordinals().items() if short == (one.word, other.word))
        yield from ((terms_of(name), [place, place + 1], SAME) for name in spelt)
        yield (term_of(one.word + other.word),), [place, place + 1], SAME


def _initials(facet: LinkableColumn) -> list[tuple[str, ...]]:
    """ "Mpg" for "Miles per gallon", and what else that is called."""
    initials = "".join(word.word[0] for word in facet.words)
    is_name = len(initials) in (3, 4) and not is_ordinary(initials)
    return [(initials,), *facet.naming.columns.get(initials, ())] if is_name else []


def _is_header(entry: Entry, facet: LinkableColumn) -> bool:
    """Case counts in a table's own entries, since it may have both "r" and "R"."""
    if entry.source == TABLE_SOURCE:
        return entry.meaning == facet.name
    return entry.meaning.lower() == facet.name.lower()


def _likeness(asked: Word, facet: LinkableColumn, header: Word, naming: Naming) -> float:
    """By spelling: "pop" and "population", "attendees" and "attendance"."""
    if asked.word == header.word:
        return SAME
    if is_function_word(asked) or not (asked.word + header.word).isalpha():
        return 0
    short, long = sorted((asked, header), key=lambda word: len(word.word))
    is_short = not is_ordinary(short.term) or (short is header and f"{header.text}." in facet.name)
    if len(short.word) >= 3 and long.word.startswith(short.word) and is_short:
        return 0 if is_function_word(short) or short.word in naming.abbreviations else SHORTENED
    is_doer = asked.word.removesuffix("s").endswith(("er", "or"))
    if is_doer and header.word.endswith("ed") and facet.numbers:  # a "player" is no "Played"
        return 0
    stem = commonprefix([asked.word, header.word])  # noqa: RUF071
    endings = nouns("columns", "endings") | {""}
    rests = (word.word[len(stem) :].removesuffix("s") for word in (asked, header))
    is_derived = len(stem) >= 4 and all(r in endings or f"e{r}" in endings for r in rests)
    return RELATED if is_derived else 0


def _weights(facet: LinkableColumn, own: frozenset[str], *, has_max: bool) -> list[float]:
    """How much of the name each word is. Units, notes in brackets and "id" are little of it."""
    minor = nouns("columns", "minor") | own
    aside = {word.term for word in split_name(facet.name.partition("(")[2])}
    weights = [
        _MINOR_WEIGHT
        if word.term in minor
        or word.term in aside
        or word.word in unit_words()
        or len(word.word) == 1
        else 1.0
        for word in facet.words
    ] or [1.0]
    for place, word in enumerate(facet.words if weights[1:] else ()):
        if len(facet.naming.abbreviations.get(word.word, ())) > 1 and (has_max or not place):
            weights[place] = 1.0  # "min" is no unit in "Min Temp", nor beside "temp_max"
    return weights


@cache
def _ordinals() -> dict[str, tuple[str, ...]]:
    """From "second" to the words of "2nd"."""
    ordinals = wordlists.table("numbers")["ordinals"].items()
    endings = {1: "st", 2: "nd", 3: "rd"}
    return {name: (str(n), endings.get(n, "th")) for name, n in ordinals if n <= 20}
