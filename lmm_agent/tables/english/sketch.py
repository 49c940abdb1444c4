"""Sorts the phrases of a question by their role: what is asked for, and what narrows it."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, field, fields, replace

from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.tables.engine.workflow import Aggregate
from lmm_agent.tables.english.chart import Edge
from lmm_agent.tables.english.meanings import (
    COUNT,
    Figure,
    Filter,
    Grouping,
    GroupTest,
    Mark,
    Mention,
    Ordering,
    Ranking,
    UnclearError,
)
from lmm_agent.tables.english.parsing import Parse
from lmm_agent.tables.english.settling import join_alternatives, settled
from lmm_agent.tables.english.words import gap_words

_JOINERS = frozenset({"and", ",", "&", "well", "along"})
_BREAKS = frozenset({"?", ".", ";"})


@dataclass(slots=True)
class Sketch:
    """A question by roles. ``context`` has the nouns that are neither asked for nor constrained.

    ``subjects`` is how many of the ``filters`` stand before the main verb, and ``shown`` has the
    nouns of the context that may be what is asked for, as in "the name of the country".
    ``counted`` is the value in "how many laptops" or "the most laptops".
    """

    asks: list[Mention | Figure] = field(default_factory=list)
    context: list[Mention] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    tests: list[GroupTest] = field(default_factory=list)
    groupings: list[Grouping] = field(default_factory=list)
    rankings: list[Ranking] = field(default_factory=list)
    orderings: list[Ordering] = field(default_factory=list)
    shown: list[Mention] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)
    subjects: int | None = None
    counted: Filter | None = None

    @property
    def figures(self) -> list[Figure]:
        return [ask for ask in self.asks if isinstance(ask, Figure)]

    @property
    def nouns(self) -> list[Mention]:
        return [ask for ask in self.asks if isinstance(ask, Mention)]

    @property
    def columns(self) -> list[Mention]:
        return [noun for noun in self.nouns if noun.facets]

    def copy(self) -> Sketch:
        """A sketch whose lists can be changed without changing this one's."""
        return Sketch(*(copy(getattr(self, part.name)) for part in fields(self)))


def sketch(parse: Parse) -> Sketch:
    """The roles of the phrases, with each filter settled on its column."""
    sorter = _Sorter(parse)
    for phrase in parse.phrases:
        sorter.take(phrase)
    found = sorter.sketch
    if parse.words[0].word in gap_words("auxiliaries") and not found.marks & {"ask", "who"}:
        found.marks.add(
            "there" if parse.words[1:] and parse.words[1].word == "there" else "whether"
        )
    found.filters = [settled(chosen, found, parse.schema) for chosen in found.filters]
    decided = {chosen.facet for chosen in found.filters if not chosen.flag}
    # "Has not paid their subs" names one column twice.
    found.filters = [f for f in found.filters if not (f.flag and f.facet in decided)]
    found.marks |= {"never"} & {word.word for word in parse.words}
    if not found.marks & {"gap", "change", "ratio", "share"}:
        join_alternatives(found, parse)
    return found


class _Sorter:
    """Walks the phrases from left to right, knowing whether a noun here would be asked for."""

    def __init__(self, parse: Parse) -> None:
        self.sketch = Sketch()
        self._words = [word.word for word in parse.words]
        self._is_open = self._words[0] not in gap_words("fronting")
        self._is_listing = False
        self._last: Edge | None = None
        self._before: list[str] = []

    def take(self, phrase: Edge) -> None:
        self._before = self._words[self._last.end if self._last else 0 : phrase.start]
        found, meaning = self.sketch, phrase.meaning
        is_after_verb = self._last and gap_words("auxiliaries").intersection(self._before)
        if found.subjects is None and is_after_verb and (found.filters or found.nouns):
            found.subjects = len(found.filters)
        found.filters += getattr(meaning, "filters", ())
        match meaning:
            case Mark():
                self._mark(meaning, phrase)
            case Mention():
                found.marks |= {"amount"} if self._is_how_much(meaning, phrase) else set()
                self._noun(meaning)
            case Figure():
                self._figure(meaning, phrase)
            case Ranking():
                self._ranking(meaning)
            case Filter():
                found.filters.append(meaning)
                found.counted = meaning if self._is_counted(meaning) else found.counted
                self._is_listing = False
            case GroupTest():
                found.tests.append(meaning)
            case Grouping():
                self._grouping(meaning)
            case Ordering():
                found.orderings.append(meaning)
        self._last = phrase

    @property
    def _previous(self) -> object:
        """The meaning of the last phrase, if no word has come since."""
        return self._last.meaning if self._last and not self._before else None

    @property
    def _is_joined(self) -> bool:
        """Whether "and" or a comma continues a list of things that are asked for."""
        return self._is_listing and not _JOINERS.isdisjoint(self._before)

    def _is_how_much(self, noun: Mention, phrase: Edge) -> bool:
        """ "How far did I run" asks for a total, as "how much did I spend" does."""
        words = self._words[phrase.start : phrase.end + 1]
        return words[0] == "how" and "did" in words and any(f.adds_up for f in noun.facets)

    def _is_counted(self, chosen: Filter) -> bool:
        last = self._previous
        is_most = isinstance(last, Ranking) and last.key is None
        is_most = is_most and getattr(last, "sense", "") in ("amount", "choice")
        return not chosen.named and (is_most or last in (Figure((COUNT,)), Mark("gap")))

    def _figure(self, figure: Figure, phrase: Edge) -> None:
        if self._words[phrase.start] == "how":
            self._demote_nouns()
        noun = figure.mention
        is_how_much = not {"much", "amount"}.isdisjoint(self._words[phrase.start : phrase.end])
        if (
            figure.soft
            and noun.loose
            and noun.is_outlay
            and noun.text.endswith("s")
            and not is_how_much
        ):
            figure = Figure((Aggregate("count", noun.fields[0]),), noun)  # "how many expenses"
        verb = self._words[phrase.start + 2 : phrase.start + 3]
        self._ask(noun if figure.soft and is_how_much and _is_of_each(noun, verb) else figure)

    def _grouping(self, grouping: Grouping) -> None:
        is_by_row = all(
            m.facets and m.facets[0].is_unique and not m.part for m in grouping.mentions
        )
        if self._previous == Mark("mean") and not is_by_row:  # "average monthly sales"
            raise UnclearError("An average of totals takes two steps. Ask for the totals.")
        self.sketch.groupings.append(grouping)

    def _ask(self, asked: Mention | Figure) -> None:
        self.sketch.asks.append(asked)
        self._is_open, self._is_listing = False, True

    def _mark(self, mark: Mark, phrase: Edge) -> None:
        found, kind = self.sketch, mark.kind
        found.context += [mark.about] if mark.about else []
        if kind not in ("ask", "who", "when", "where"):
            found.marks.add(kind)
            return
        if kind in ("when", "where") and not self._is_inverted(phrase):
            self._is_open &= self._last is not None
            return
        is_relative = self._words[phrase.start] in gap_words("relatives")
        has_begun = bool(found.asks or found.rankings or found.marks & {"ask", "who"})
        fresh_after = _BREAKS if kind == "ask" else _BREAKS | _JOINERS
        if is_relative and has_begun and fresh_after.isdisjoint(self._before):
            return  # "the team which", "the player who"
        if not is_relative or not has_begun:
            self._demote_nouns()
        after = self._words[phrase.end : phrase.end + 1]
        is_bare = gap_words("glue").isdisjoint(after) or gap_words("having").intersection(after)
        if is_relative and kind == "ask" and is_bare:
            found.marks.add("which")
        found.marks.add(kind)
        self._is_open = kind in ("ask", "who")

    def _demote_nouns(self) -> None:
        """In "the winner came from what country?", the first noun is not asked for."""
        found = self.sketch
        if not (found.marks & {"ask", "who"} or (_JOINERS | _BREAKS).intersection(self._before)):
            found.context += found.nouns
            found.asks = [*found.figures]

    def _is_inverted(self, phrase: Edge) -> bool:
        """ "When did" asks, and "when the score is" does not."""
        after = self._words[phrase.end : phrase.end + 1]
        return all(word in gap_words("auxiliaries") or word in ("?", "s") for word in after)

    def _noun(self, noun: Mention) -> None:
        found, last = self.sketch, self._last.meaning if self._last else None
        is_possessed = self._before == ["s"] and isinstance(last, Mention | Filter)
        is_compound = self._previous in found.nouns[-1:]
        is_ranked = isinstance(self._previous, Ranking)
        if (is_possessed or is_compound) and found.nouns and not found.nouns[-1].facets:
            found.asks.remove(found.nouns[-1])  # "the singer's age" asks for no singer
        if self._is_joined and found.nouns and not found.nouns[0].facets:
            found.marks.add("listed")
        if self._before[:1] == ["of"] and getattr(last, "text", "").lower() == "name":
            found.shown.append(noun)
        if is_ranked and found.rankings[-1].subject is None:
            last_ranking = found.rankings[-1]  # "the most populous country" is no figure
            is_asked = last_ranking.asked and not noun.own
            found.rankings[-1] = replace(last_ranking, subject=noun, asked=is_asked)

        is_attached = is_possessed or (is_compound and noun.facets)
        is_first = not found.asks and (is_ranked or is_compound)
        is_first &= not ("when" in found.marks and noun.is_amount)  # "when did I last pay"
        if "who" in found.marks and noun.loose and noun.facets[1:] and not found.asks:
            return  # "who pays" says nothing of which payment
        if self._is_joined:
            self._ask(_extended(found.asks[-1:], noun) or noun)
        elif is_attached or is_first or (self._is_open and not self._is_verb(noun)):
            self._ask(noun)
        else:
            found.context.append(noun)

    def _is_verb(self, noun: Mention) -> bool:
        """ "Who ranked" and "who was drafted" do not ask for a number."""
        if "who" not in self.sketch.marks or not noun.facets or noun.facets[0].scale is None:
            return False
        return not self.sketch.asks or not gap_words("auxiliaries").isdisjoint(self._before)

    def _ranking(self, ranking: Ranking) -> None:
        found, named = self.sketch, ranking.named
        is_named = named is not None and ranking.sense not in ("scale", "choice")
        is_participle = named and _describes_rows(named)
        is_in_place = (self._is_open and not found.asks) or (self._is_joined and found.figures)
        wants_rows = is_participle or ranking.subject or found.marks & {"which", "who"}
        is_figure = bool(is_in_place and not wants_rows)  # unlike "the highest paid"
        found.rankings.append(replace(ranking, asked=is_figure and is_named))
        if ranking.subject is not None and not found.asks:
            self._ask(ranking.subject)
        self._is_open &= not is_named
        self._is_listing = is_figure


def _describes_rows(noun: Mention) -> bool:
    """ "The highest paid" and "the top scorer" are someone, where "the top score" is a number."""
    text = noun.text.lower()
    is_header = any(text.endswith(word.word) for facet in noun.facets for word in facet.words)
    is_doer = text.removesuffix("s") in wordlists.table("table_nouns")["rows"]["doers"].split()
    is_earning = text.endswith("ing") and any(facet.is_money for facet in noun.facets)  # "grossing"
    is_named_so = is_header and not noun.loose
    return (is_doer or is_earning or is_verb_form(text, past=True)) and not is_named_so


def _is_of_each(noun: Mention, verb: list[str]) -> bool:
    """ "How much does Rex weigh" and "how much does a desk cost" ask for no total."""
    facet = noun.facets[0]
    if facet.is_a("money") and not facet.is_a("level"):
        return verb == ["does"] or (facet.is_gauge and verb != ["did"])
    return facet.is_gauge


def _extended(last: list[Mention | Figure], noun: Mention) -> Figure | None:
    """ "The average mass and length" is the average of both."""
    for figure in last:
        if isinstance(figure, Figure) and figure.mention.is_amount and noun.is_amount:
            functions = [m.function for m in figure.measures if isinstance(m, Aggregate)]
            measures = (Aggregate(f, facet.scale) for facet in noun.facets for f in functions)
            return Figure(tuple(dict.fromkeys(measures)), noun, soft=figure.soft)
    return None
