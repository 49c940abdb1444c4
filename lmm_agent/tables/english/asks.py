"""Settles what a question asks for, where its words leave that open."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.tables.engine.workflow import (
    Aggregate,
)
from lmm_agent.tables.english import comparing
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.filters import filled
from lmm_agent.tables.english.meanings import COUNT, Figure, Mention, UnclearError
from lmm_agent.tables.english.plan import Plan
from lmm_agent.tables.english.sketch import Sketch
from lmm_agent.tables.english.words import terms_of


def yes_or_no(plan: Plan) -> None:
    found = plan.sketch
    if plan.marks & {"whether", "there"} and not found.figures and not found.rankings:
        if not found.filters:
            raise UnclearError("Ask for a column or a figure. This is a yes-or-no question.")
        _ask_whether(plan)


def _ask_whether(plan: Plan) -> None:
    """Answers "is Ann in Sales?" with her department, and "did A or B win?" with a name."""
    found = plan.sketch
    choice = next((f for f in found.filters if comparing.sides_of(f)), None)
    if found.columns and not choice and not any(chosen.flag for chosen in found.filters):
        return
    if choice is None and len(found.filters) < 2:
        found.counted = found.filters[0]  # a row of goods may hold none of them
        found.asks = [Figure((COUNT,))]
        return
    asked = choice or next((f for f in found.filters if f.flag), found.filters[-1])
    if not choice:
        found.filters.remove(asked)
    if not choice and plan.count() != 1:
        found.filters.append(asked)
        found.asks = [Figure((COUNT,))]
    else:
        found.asks = [Mention((asked.facet,), asked.text)]


def parted_names(plan: Plan) -> None:
    """ "How many goals did we concede" names "Goals against" by two words that stand apart."""
    found = plan.sketch
    for rest in [noun for noun in found.context if noun.is_amount and not noun.facets[1:]]:
        for at, ask in enumerate(found.asks):
            noun = ask.mention if isinstance(ask, Figure) else ask
            is_other = noun.is_amount and noun.facets != rest.facets and rest in found.context
            if is_other and rest.facet.terms.issuperset(terms_of(noun.text)):
                named = replace(noun, facets=rest.facets)
                found.asks[at] = ask.of(named) if isinstance(ask, Figure) else named
                found.context.remove(rest)


def drop_constrained_nouns(plan: Plan) -> None:
    """A column whose value the question gives is not what it asks for, if anything else can be."""
    found = plan.sketch
    pinned = {facet for chosen in found.filters if chosen.pinned for facet, _ in chosen.options}
    implied = {chosen.facet for chosen in found.filters if not (chosen.named or chosen.pinned)}
    filtered = {facet for chosen in found.filters for facet, _ in chosen.options}

    def is_given(noun: Mention, among: set[Facet]) -> bool:
        return bool(noun.facets) and not noun.part and among.issuperset(noun.facets)

    found.context = [noun for noun in found.context if not is_given(noun, filtered)]
    if plan.schema.own and len(found.asks) == len(found.columns) == 1:
        asked = found.columns[0]
        if asked.partial and asked.facets[0].is_date and is_given(asked, implied):
            found.asks = [Mention()]  # "what is due in May"
    for at, ask in enumerate(found.asks):  # "how many irregular types" counts rows, not one type
        if not isinstance(ask, Figure) or not (ask.soft or _is_tally(ask)):
            continue
        is_past = is_verb_form(ask.mention.text.lower(), past=True)
        is_verb = (ask.mention.loose or is_past) and not filtered.isdisjoint(
            ask.mention.facets
        )  # "how many earn over 50"
        is_verb |= ask.soft and ask.mention.text[-1:] != "s" and implied >= {*ask.mention.facets}
        if is_verb or (
            _is_tally(ask) and not ask.mention.part and not pinned.isdisjoint(ask.mention.facets)
        ):
            found.asks[at] = Figure((COUNT,))
    free = [a for a in found.asks if not (isinstance(a, Mention) and is_given(a, pinned))]
    has_other = any(isinstance(a, Figure) or a.facets for a in (*free, *found.context))
    if (len(found.columns) < 2 or found.figures) and (has_other or plan.marks & _BY_KIND.keys()):
        found.asks = free


def _is_tally(figure: Figure) -> bool:
    return getattr(figure.measures[0], "function", "") == "count_distinct"


def implicit_asks(plan: Plan) -> None:
    """Finds what is asked for when no column stands in the usual place."""
    found = plan.sketch
    for ask in found.figures:
        if ask.measures == (COUNT,) and (amount := _counted_amount(ask, found)):
            found.context.remove(amount)
            total = Aggregate("sum", amount.facet.numbers)
            found.asks[found.asks.index(ask)] = Figure((total,), amount, soft=True)
    if found.figures or found.columns:
        return
    offered = [noun for noun in found.context if noun.facets]
    wanted = next((kind for kind in _BY_KIND if kind in plan.marks), None)
    is_bare = wanted in ("who", "when") and not (found.filters or found.rankings)
    if is_bare and len(offered) == 1 and offered[0].is_amount:  # "who did overtime"
        found.filters += filter(None, [filled(plan.schema, Mention(offered[0].facets))])
    if wanted and not (found.filters or found.rankings or found.tests or found.nouns):
        raise UnclearError(f'"{wanted.title()}" of which rows? The question gives no condition.')
    if wanted and (column := _BY_KIND[wanted](plan, offered)):
        found.asks = [column]
    elif wanted == "who" and all(noun.facets[0].is_date for noun in offered):
        return  # a date never says who
    elif found.nouns and found.rankings and all(noun.facets[0].is_milestone for noun in offered):
        return  # "the last book that I read"
    elif offered and not any(noun.own or noun.limit for noun in found.nouns):
        column = next((noun for noun in offered if not noun.loose), offered[0])
        found.asks = [column]
    else:
        return
    found.context = [noun for noun in found.context if noun != column]


def _counted_amount(figure: Figure, found: Sketch) -> Mention | None:
    """ "How many people attended" asks for the attendance, not for a number of rows."""
    amounts = [noun for noun in found.context if noun.is_amount and len(noun.facets) == 1]
    if figure.mention.text and not figure.mention.foreign:  # "matches played" may still be a column
        amounts = [noun for noun in amounts if noun.text.endswith("ed") and not noun.loose]
    return None if figure.mention.own else next(iter(amounts), None)


def _who(plan: Plan, offered: list[Mention]) -> Mention | None:
    if named := [noun for noun in offered if noun.facets[0].scale is None]:
        return named[0]
    free = [f for f in plan.free_facets() if f.scale is None and f.flag is None]
    label = [facet for facet in plan.schema.label if facet in free]
    people = [facet for facet in free if facet.is_a("person")]
    chosen = (
        label
        if label and (label[0] in people or not people)
        else people[: 1 if plan.sketch.rankings else 2]
    )
    return Mention(tuple(chosen), "who") if chosen else None


def _when(plan: Plan, offered: list[Mention]) -> Mention | None:
    if named := [noun for noun in offered if noun.facets[0].is_time]:
        return named[0]
    free = plan.free_facets()
    times = [facet for facet in plan.schema.times if facet in free]
    times = times or [facet for facet in free if facet.is_a("time")][:1]
    if not times and offered:
        return None
    if not times:
        raise UnclearError(f"{plan.schema.name} has no column of dates to say when.")
    return Mention(tuple(times), "when")


def _where(plan: Plan, offered: list[Mention]) -> Mention | None:
    if named := [
        noun for noun in offered if noun.facets[0].is_a("place") or noun.facets[0].is_a("rank")
    ]:
        return named[0]
    places = [f for f in plan.free_facets() if f.is_a("place") and f.scale is None]
    if not places and all(noun.facets[0].is_time for noun in offered):
        raise UnclearError(f"{plan.schema.name} has no column of places to say where.")
    return Mention(tuple(places[:2]), "where") if places else None


_BY_KIND = {"when": _when, "where": _where, "who": _who}
