"""Settles what is added up, where a count of rows or a plain total would mislead."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from lmm_agent.language.terms import term_of
from lmm_agent.tables.engine.workflow import (
    Aggregate,
    And,
    Compare,
    Condition,
    Function,
    Or,
    Order,
    Position,
)
from lmm_agent.tables.english.bounds import MIRRORED
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.filters import condition_of
from lmm_agent.tables.english.meanings import COUNT, Figure, Mention, UnclearError
from lmm_agent.tables.english.plan import Plan
from lmm_agent.tables.english.words import nouns

_MIRRORED: dict[Function, Function] = {"min": "max", "max": "min"}


def goods(plan: Plan) -> None:
    """ "How many laptops" and "the most laptops" are units, where a row may hold several."""
    found = plan.sketch
    pieces = tuple(facet for facet in plan.schema.facets if facet.counts_pieces)
    if found.counted is None or not pieces or not found.counted.facet.is_goods:
        return
    if any(noun.is_amount and not noun.loose for noun in (*found.context, *found.columns)):
        return
    named = [noun for noun in found.context if noun.facets and {*noun.facets} <= {*pieces}]
    quantity = named[0] if named else Mention(pieces, found.counted.text)
    total = Aggregate("sum", quantity.facet.numbers)
    found.context = [noun for noun in found.context if noun not in named]
    if "gap" in plan.marks and not found.figures:
        found.asks.append(Figure((COUNT,)))
    found.asks = [
        Figure((total,), quantity) if isinstance(ask, Figure) and ask.measures == (COUNT,) else ask
        for ask in found.asks
    ]
    found.rankings = [
        replace(ranking, key=total) if ranking.key is None else ranking
        for ranking in found.rankings
    ]


def price(plan: Plan) -> None:
    """ "How much is a hammer" asks for its price, and "how much is unpaid" for the only money."""
    found, schema = plan.sketch, plan.schema
    is_named = any(noun.facets or not noun.own for noun in (*found.nouns, *found.context))
    is_open = "amount" in plan.marks or ("sum" in plan.marks and not found.nouns)
    is_ranked = any(r.key is None or r.asked for r in found.rankings)
    if not is_open or is_named or found.figures or is_ranked:
        return
    is_of_goods = any(chosen.facet.is_goods for chosen in found.filters)
    is_of_goods &= "sum" not in plan.marks
    if is_of_goods and (prices := schema.called(["price", "cost"])):
        found.asks = [Mention(prices, "how much")]
    elif schema.money and (found.filters or found.rankings or "sum" in plan.marks):
        found.asks = [Mention((schema.money,), "how much")]
    plan.by_row = is_of_goods


def things_traded(plan: Plan) -> None:
    """ "What did Ann sell" asks for the goods. "How much did she sell" asks for the money."""
    found, traded = plan.sketch, nouns("columns", "trading")
    amounts = [n for n in (*found.nouns, *found.context) if n.is_amount and n.loose]
    verbs = [noun for noun in amounts if term_of(noun.text) in traded]
    is_other_asked = found.figures or any(noun not in verbs for noun in found.nouns)
    if not verbs or is_other_asked or found.groupings or plan.marks - {"which"} != {"ask"}:
        return
    goods = [facet for facet in plan.free_facets() if facet.is_goods and facet.is_text]
    goods.sort(key=lambda facet: facet.terms <= nouns("columns", "name"))
    found.asks = [Mention(tuple(goods[:1]), "what")]
    found.context = [noun for noun in found.context if noun not in verbs]
    found.context += verbs if found.rankings else []


def latest_balance(plan: Plan) -> None:
    """A running balance is the one after the last movement, whichever way the rows run."""
    found, balance, times = plan.sketch, plan.schema.balance, plan.schema.times
    named = [noun.facets for noun in (*found.nouns, *found.context)]
    if balance is None or named != [(balance,)] or len(times) != 1 or not times[0].is_date:
        return
    is_latest = all(
        r.key == times[0].scale and r.descending and not r.limit for r in found.rankings
    )
    dates = times[0].column.view or times[0].column
    days = dates.values[dates.present]
    is_rising = bool(np.all(days[1:] >= days[:-1]))
    is_plain = not (found.figures or found.groupings or found.orderings or "which" in plan.marks)
    is_dated = all(chosen.facet is times[0] for chosen in found.filters)
    if is_latest and is_plain and is_dated and (is_rising or np.all(days[1:] <= days[:-1])):
        found.asks, found.context, found.rankings = [Mention((balance,), balance.name)], [], []
        plan.order, plan.limit = [Order(Position(), descending=is_rising)], 1


def flags_are_no_counts(plan: Plan) -> None:
    """ "Has kids" does not say how many kids someone has."""
    found = plan.sketch
    counted = {figure.mention.text for figure in found.figures}
    is_of_one = any(f.pinned and f.facet.is_text and f.facet.is_unique for f in found.filters)
    for chosen in found.filters:
        if is_of_one and chosen.flag and chosen.text in counted and chosen.facet.is_a("having"):
            raise UnclearError(f'"{chosen.facet.name}" says whether, not how many.')


def numbered_things(plan: Plan) -> None:
    """A column called "floor" says which floor, so "how many floors" is not its total."""
    found = plan.sketch
    for at, ask in enumerate(found.asks):
        if not (isinstance(ask, Figure) and ask.soft and len(ask.mention.facets) == 1):
            continue
        facet = ask.mention.facet
        is_plural = ask.mention.text.lower() in (f"{facet.name.lower()}{s}" for s in ("s", "es"))
        is_review = ask.mention.loose and facet.is_a("opinion") and bool(plan.schema.own)
        if (is_review or is_plural) and not facet.is_a("additive") and plan.count() > 1:
            is_each = facet.is_money or facet.is_a("opinion")
            function: Function = "count" if is_each else "count_distinct"
            found.asks[at] = Figure((Aggregate(function, facet.name),), ask.mention)


def spending(plan: Plan) -> None:
    """Where most amounts are below zero, as on a bank statement, those are what was spent."""
    found = plan.sketch
    signed = {facet for facet in plan.schema.facets if _is_signed(facet)}
    if not signed:
        return
    mentions = [*found.nouns, *found.context, *(figure.mention for figure in found.figures)]
    mentions += [ranking.named for ranking in found.rankings if ranking.named]
    bounds = [chosen for chosen in found.filters if chosen.facet in signed]
    mentions += [Mention((f.facet,), f.text, loose=True) for f in bounds if _is_way(f.text)]
    loose = [noun for noun in mentions if noun.loose and signed & {*noun.facets}]
    facet = loose[0].facet if loose else min(signed, key=plan.schema.facets.index)
    if any(noun.is_intake for noun in loose):
        plan.conditions.append(Compare(facet.name, "gt", 0))
        return
    if not any(noun.is_outlay for noun in mentions if noun in loose or not noun.facets):
        if loose:
            raise UnclearError(
                f'"{facet.name}" has money in and money out. Ask for what was spent or received.'
            )
        return
    plan.conditions.append(Compare(facet.name, "lt", 0))
    found.filters = [
        replace(f, options=((facet, _below_zero(condition_of(f))),)) if f.facet is facet else f
        for f in found.filters
    ]
    found.asks = [_mirrored(ask) if isinstance(ask, Figure) else ask for ask in found.asks]
    found.rankings = [
        replace(ranking, descending=not ranking.descending)
        if ranking.key is None or (ranking.named and facet in ranking.named.facets)
        else ranking
        for ranking in found.rankings
    ]


def _is_way(text: str) -> bool:
    return Mention(text=text).is_outlay or Mention(text=text).is_intake


def _below_zero(test: Condition) -> Condition:
    """To spend more than 25 is an amount of less than -25."""
    if isinstance(test, And | Or):
        return replace(test, parts=tuple(map(_below_zero, test.parts)))
    if not (isinstance(test, Compare) and isinstance(test.other, int | float)):
        raise UnclearError("What was spent is below zero. Compare it with a number.")
    if test.other <= 0:
        return test
    return Compare(test.field, MIRRORED.get(test.operator, test.operator), -test.other)


def _is_signed(facet: Facet) -> bool:
    column = facet.column
    if not (column.kind.is_numeric and facet.is_a("additive")):
        return False
    if not len(facet.sorted_numbers) or facet.sorted_numbers[0] >= 0:
        return False
    return bool(np.mean(column.values[column.present] < 0) > 0.5)


def _mirrored(figure: Figure) -> Figure:
    measures = (
        replace(m, function=_MIRRORED.get(m.function, m.function))
        if isinstance(m, Aggregate)
        else m
        for m in figure.measures
    )
    return replace(figure, measures=tuple(measures))
