"""Sorts the phrases of a question by their role: what is asked for, and what narrows it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from lmm_agent.language.word_classes import is_verb_form
from lmm_agent.tables.engine.workflow import (
    Aggregate,
    Compare,
    Condition,
    DatePart,
    Matches,
    OneOf,
    Or,
)
from lmm_agent.tables.english.chart import Edge
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.filters import condition_of, either
from lmm_agent.tables.english.meanings import (
    Figure,
    Filter,
    Grouping,
    GroupTest,
    Mark,
    Mention,
    Ordering,
    Ranking,
    UnclearError,
    ambiguous,
)
from lmm_agent.tables.english.parsing import Parse
from lmm_agent.tables.english.words import gap_words

_JOINERS = frozenset({"and", ",", "&", "well", "along"})
_BREAKS = frozenset({"?", ".", ";"})


@dataclass(slots=True)
class Sketch:
    """A question by roles. ``context`` has the nouns that are neither asked for nor constrained.

    ``subjects`` is how many of the ``filters`` stand before the main verb.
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
        lists = ("asks", "context", "filters", "tests", "groupings", "rankings", "orderings")
        return replace(self, marks=set(self.marks), **{n: list(getattr(self, n)) for n in lists})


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
    found.filters = [_settled(chosen, found) for chosen in found.filters]
    if not found.marks & {"gap", "change", "ratio", "share"}:
        _join_alternatives(found, parse)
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
        if found.subjects is None and self._last and gap_words("auxiliaries") & {*self._before}:
            found.subjects = len(found.filters) if found.filters or found.nouns else None
        found.filters += getattr(meaning, "filters", ())
        match meaning:
            case Mark():
                found.context += [meaning.about] if meaning.about else []
                self._mark(meaning.kind, phrase)
            case Mention():
                self._noun(meaning)
            case Figure():
                if self._words[phrase.start] == "how":
                    self._demote_nouns()
                self._ask(meaning)
            case Ranking():
                self._ranking(meaning)
            case Filter():
                found.filters.append(meaning)
                self._is_listing = False
            case GroupTest():
                found.tests.append(meaning)
            case Grouping():
                if self._last and self._last.meaning == Mark("mean") and not self._before:
                    raise UnclearError("An average of totals takes two steps. Ask for the totals.")
                found.groupings.append(meaning)
            case Ordering():
                found.orderings.append(meaning)
        self._last = phrase

    def _ask(self, asked: Mention | Figure) -> None:
        self.sketch.asks.append(asked)
        self._is_open, self._is_listing = False, True

    def _mark(self, kind: str, phrase: Edge) -> None:
        found = self.sketch
        if kind not in ("ask", "who", "when", "where"):
            found.marks.add(kind)
            return
        is_fresh = bool((_JOINERS | _BREAKS).intersection(self._before))
        is_relative = self._words[phrase.start] in gap_words("relatives")
        has_begun = bool(found.asks or found.rankings or found.marks & {"ask", "who"})
        is_clause = kind in ("when", "where") and not self._is_inverted(phrase)
        if is_clause:
            self._is_open &= self._last is not None
        if is_clause or (is_relative and has_begun and not (is_fresh and kind != "ask")):
            if not (kind == "ask" and _BREAKS.intersection(self._before)):
                return
        if not is_relative or not has_begun:
            self._demote_nouns()
        after = self._words[phrase.end : phrase.end + 1]
        is_bare = gap_words("glue").isdisjoint(after) or gap_words("having").intersection(after)
        if is_relative and kind == "ask" and is_bare:
            found.marks.add("which")
        found.marks.add(kind)
        self._is_open = kind in ("ask", "who")

    def _demote_nouns(self) -> None:
        """In "the winner came from what country?", the noun before the question word is not asked."""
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
        is_joined = self._is_listing and bool(_JOINERS.intersection(self._before))
        is_possessive = self._before == ["s"] and isinstance(last, Mention | Filter)
        is_compound = not self._before and isinstance(last, Mention) and last in found.asks[-1:]
        is_adjective = isinstance(last, Ranking) and not self._before and not found.asks
        is_verb = bool(
            gap_words("auxiliaries").intersection(self._before)
            and "who" in found.marks
            and noun.is_amount
        ) or ("who" in found.marks and not found.asks and any(f.scale for f in noun.facets[:1]))
        if (is_possessive or is_compound) and found.nouns and not found.nouns[-1].facets:
            found.asks.remove(found.nouns[-1])
        if is_joined and found.nouns and not found.nouns[0].facets:
            found.marks.add("listed")
        is_named_of = (
            self._before[:1] == ["of"] and isinstance(last, Mention) and last in found.asks
        )
        if (
            is_named_of
            and noun.facets
            and isinstance(last, Mention)
            and last.text.lower() == "name"
        ):
            found.shown.append(noun)  # "the name of the country" may mean either column
        if isinstance(last, Ranking) and not self._before and last.subject is None:
            found.rankings[-1] = replace(last, subject=noun)
        if is_joined and noun.is_amount and (figure := _extended(found.asks[-1:], noun)):
            self._ask(figure)
        elif (self._is_open and not is_verb) or is_joined or is_possessive or is_adjective:
            self._ask(noun)
        elif is_compound and (noun.facets or not found.asks):
            self._ask(noun)
        else:
            found.context.append(noun)

    def _ranking(self, ranking: Ranking) -> None:
        found = self.sketch
        is_joined = self._is_listing and _JOINERS.intersection(self._before) and found.figures
        is_figure = (self._is_open and not found.asks and "who" not in found.marks) or is_joined
        is_named = ranking.named is not None and ranking.sense not in ("scale", "choice")
        is_participle = ranking.named is not None and is_verb_form(
            ranking.named.text.lower(), past=True
        )
        is_figure = is_figure and "which" not in found.marks
        is_figure = is_figure and not (
            is_participle and ranking.named and ranking.named.loose
        )  # "highest paid"
        found.rankings.append(replace(ranking, asked=bool(is_figure and is_named)))
        if ranking.subject is not None and not found.asks:
            self._ask(ranking.subject)
        self._is_open &= not is_named
        self._is_listing = bool(is_figure)


def _extended(last: list[Mention | Figure], noun: Mention) -> Figure | None:
    """ "The average mass and length" is the average of both."""
    for figure in last:
        if isinstance(figure, Figure) and figure.mention.is_amount:
            functions = [m.function for m in figure.measures if isinstance(m, Aggregate)]
            measures = (Aggregate(f, facet.scale) for facet in noun.facets for f in functions)
            return Figure(tuple(dict.fromkeys(measures)), noun, soft=figure.soft)
    return None


def _settled(chosen: Filter, found: Sketch) -> Filter:
    """Of the columns that a filter may be about, those that the rest of the question points to."""
    if len(chosen.options) == 1:
        return chosen
    context = {facet for noun in found.context for facet in noun.facets}
    asked = {facet for noun in found.columns for facet in noun.facets}
    taken = {other.facet for other in found.filters if other.named and other is not chosen}
    measured = {f for item in found.figures for f in item.mention.facets}
    options = chosen.options
    preferences: list[set[Facet]] = [context, {f for f, _ in options} - taken]
    is_piece = isinstance(options[0][1], Matches)
    is_value = (chosen.facet.scale is None or chosen.pinned) and not is_piece
    preferences += [{f for f, _ in options} - asked - measured] if is_value else [measured | asked]
    for preferred in preferences:
        options = tuple(option for option in options if option[0] in preferred) or options
    options = options[:1] if is_piece else options
    facets = tuple(facet for facet, _ in options)
    if len(options) > 1 and not all(_is_value(condition) for _, condition in options):
        raise ambiguous(chosen.text, facets)
    return replace(chosen, options=options)


def _is_value(condition: Condition) -> bool:
    """Whether the condition only says which value or values a cell has."""
    if isinstance(condition, Or):
        return all(map(_is_value, condition.parts))
    if isinstance(condition, Compare):
        return condition.operator == "eq" and not isinstance(condition.field, DatePart)
    return isinstance(condition, OneOf) and isinstance(condition.values, tuple)


def _join_alternatives(found: Sketch, parse: Parse) -> None:
    """No cell has two values, so "in Asia and in Europe" means the rows of either."""
    joined: list[Filter] = []
    for chosen in found.filters:
        rivals = (at for at, other in enumerate(joined) if _are_rivals(other, chosen))
        if (at := next(rivals, None)) is None:
            joined.append(chosen)
        elif _cells(joined[at]) & _cells(chosen):  # two words of one cell
            joined.append(chosen)
        elif "both" in found.marks or {"and", "or", ","} & {word.word for word in parse.words}:
            joined[at] = replace(either(parse.schema, joined[at], chosen).meaning, listed=True)
        else:
            raise UnclearError(
                f'"{joined[at].text}" and "{chosen.text}" are both values of '
                f'"{chosen.facet.name}", and no row has both. Put "or" or "vs" between them.'
            )
    found.filters = joined


def _are_rivals(one: Filter, other: Filter) -> bool:
    is_same = len(one.options) == len(other.options) == 1 and one.facet is other.facet
    return is_same and _is_value(condition_of(one)) and _is_value(condition_of(other))


def _cells(chosen: Filter) -> set[object]:
    condition = condition_of(chosen)
    if isinstance(condition, OneOf) and isinstance(condition.values, tuple):
        return set(condition.values)
    return {condition}
