"""Decides what a superlative asks for: a figure, the top rows, or the top groups."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.tables.engine.run import run
from lmm_agent.tables.engine.workflow import (
    Aggregate,
    And,
    Compare,
    DatePart,
    Field,
    Measure,
    NumberIn,
    OneOf,
    Or,
    Order,
    Position,
    Select,
    Share,
    Value,
    Workflow,
)
from lmm_agent.tables.english import words as word_lists
from lmm_agent.tables.english.comparing import part_of, sides_of
from lmm_agent.tables.english.filters import condition_of
from lmm_agent.tables.english.meanings import COUNT, Figure, Mention, Ranking, UnclearError
from lmm_agent.tables.english.plan import Plan

_MAX_GROUPS_RANKED = 60
_POINTS = 11  # on a scale from 0 to 10 so many rows tie that only means tell groups apart


def superlatives_as_figures(plan: Plan) -> None:
    """ "What is the highest price" wants the price. "Which has the highest price" does not."""
    found = plan.sketch
    for ranking in list(found.rankings):
        named = ranking.named
        is_plain = not isinstance(ranking.key, Measure | Position | None)
        is_single = ranking.limit is None and not ranking.offset
        wants_rows = ranking.subject is not None or plan.marks & {"who", "when", "where"}
        is_repeated = named is not None and [n.facets for n in found.nouns] == [named.facets]
        if not (named and is_plain and is_single) or wants_rows:
            continue
        if isinstance(ranking.key, NumberIn) and not (found.groupings or found.figures):
            continue  # the cell says more than the number in it
        if is_repeated or (ranking.asked and (not found.nouns or found.groupings or found.figures)):
            function = "max" if ranking.descending else "min"
            measures = tuple(Aggregate(function, facet.scale) for facet in named.facets)  # type: ignore[arg-type]
            found.asks = [*(() if is_repeated else found.asks), Figure(measures, named)]
            found.rankings.remove(ranking)


def apply_rankings(plan: Plan) -> None:
    found = plan.sketch
    rankings = _merged(found.rankings)
    if not rankings:
        return
    if len(rankings) > 1:
        raise UnclearError("The question has two superlatives. Ask about one at a time.")
    ranking = _with_key(plan, _as_choice(plan, rankings[0]))
    assert ranking.key is not None
    if ranking.named is not None and ranking.named.facets and ranking.key != COUNT:
        plan.used.add(
            ranking.named.facets[0] if isinstance(ranking.key, Measure) else ranking.named.facet
        )
    subject = ranking.subject if ranking.subject and ranking.subject.facets else None
    subject = subject or next((noun for noun in found.columns if not noun.is_amount), None)
    key = _summed(plan, ranking, subject) or ranking.key
    if isinstance(key, Measure):
        _rank_groups(plan, ranking, key, subject)
    else:
        _rank_rows(plan, ranking, key)


def _merged(rankings: list[Ranking]) -> list[Ranking]:
    """ "The top 3 with the highest pay" is one superlative, and so is one that is said twice."""
    keyed = [ranking for ranking in rankings if ranking.key is not None]
    keyed = list({(ranking.key, ranking.descending): ranking for ranking in keyed}.values())
    bare = [ranking for ranking in rankings if ranking.key is None]
    if len(keyed) == 1 and len(bare) == 1 and bare[0].descending:
        return [replace(keyed[0], limit=keyed[0].limit or bare[0].limit)]
    return [*keyed, *bare]


def _as_choice(plan: Plan, ranking: Ranking) -> Ranking:
    """ "Who is older, Ann or Bo?" is a superlative among those two."""
    found = plan.sketch
    choice = next((chosen for chosen in found.filters if sides_of(chosen)), None)
    is_of_kinds = [
        noun for noun in found.columns if noun.facets[0].is_text and not noun.facets[0].is_unique
    ]
    if choice is None and ranking.sense == "choice":
        if is_of_kinds and ranking.named and ranking.named.is_amount and not found.filters:
            plan.marks.add("sum" if ranking.named.facet.adds_up else "mean")
            return replace(ranking, sense="amount")  # "which sex is heavier"
        raise UnclearError("A comparison needs something to compare with. Say than what.")
    is_other_asked = found.figures or any(not noun.loose for noun in found.columns)
    if choice is None or (ranking.sense != "choice" and is_other_asked):
        return ranking
    subject = Mention((choice.facet,), choice.text, part_of(choice))
    if not found.figures:
        found.asks = [subject]
    is_amount = ranking.sense == "choice" and ranking.named is not None and ranking.named.is_amount
    sense = "amount" if is_amount or ranking.key is None else ranking.sense
    return replace(ranking, subject=subject, sense=sense)


def _with_key(plan: Plan, ranking: Ranking) -> Ranking:
    """Gives a bare "most", "top" or "first" what the rest of the question ranks by."""
    found = plan.sketch
    nouns = [*found.context, *found.columns, *(m for g in found.groupings for m in g.mentions)]
    if ranking.key == Position():
        times = [noun for noun in nouns if len(noun.facets) == 1 and noun.facet.is_time]
        is_verb = [
            noun for noun in times if not noun.facet.terms <= word_lists.nouns("columns", "time")
        ]
        return replace(ranking, key=is_verb[0].facet.scale) if is_verb else _in_time(plan, ranking)
    if ranking.key is not None:
        return ranking
    if amounts := [noun for noun in nouns if noun.is_amount]:
        return replace(ranking, key=amounts[0].facets[0].scale, named=amounts[0])
    hard = [figure for figure in found.figures if not figure.soft]
    if hard and (found.columns or found.groupings):
        return replace(ranking, key=hard[0].measures[0])
    flags = [chosen for chosen in found.filters if chosen.flag]
    is_rate = ranking.subject is not None and ranking.sense == "amount" and not found.counted
    if flags and is_rate:  # "who churns more", and not "did more men or women churn"
        found.filters.remove(flags[0])
        return replace(ranking, key=Share(condition_of(flags[0])))
    subject = ranking.subject or next(iter(found.columns), None)
    kinds = subject.facets[:1] if subject else ()
    is_repeated = any(not (facet.is_unique or facet.is_time) for facet in kinds)
    if subject and ranking.sense != "amount" and any(f.is_a("graded") for f in subject.facets):
        raise UnclearError(
            f'The table does not say in which order the values of "{subject.facets[0].name}" '
            "stand. Name the one that you mean."
        )
    if ranking.sense == "amount" or (is_repeated and not ranking.sense):
        return replace(ranking, key=COUNT)
    if ranking.sense == "merit" and (ranks := plan.schema.called(["rank", "position", "place"])):
        return replace(ranking, key=ranks[0].scale, descending=not ranking.descending)
    amounts_of_table = [facet.name for facet in plan.schema.facets if facet.is_amount]
    example = f' Say which, as in "by {amounts_of_table[0]}".' if amounts_of_table else ""
    raise UnclearError(f"The question does not say which column to rank by.{example}")


def _in_time(plan: Plan, ranking: Ranking) -> Ranking:
    """ "First" is by date where a long table has one, and otherwise by place in the table."""
    times = plan.schema.times
    if len(times) == 1 and times[0].column.kind.is_temporal and plan.schema.own:
        return replace(ranking, key=times[0].scale)
    return ranking


def _summed(plan: Plan, ranking: Ranking, subject: Mention | None) -> Measure | None:
    """ "Which region has the most sales" adds up the rows of each region first."""
    named = ranking.named
    if named is None or subject is None or isinstance(ranking.key, Measure) or not named.is_amount:
        return None
    if ranking.sense == "row":
        return None
    if said := next((function for function in ("mean", "median") if function in plan.marks), None):
        return Aggregate(said, named.facet.numbers)
    is_size = ranking.sense == "scale" and ranking.descending and named.facet.adds_up
    is_size &= named.facet is plan.schema.money and subject.facets[0].is_a("person")
    is_of_rows = any(not noun.facets and noun.own for noun in plan.sketch.context)
    if _describes_a_group(plan, ranking, subject) and not is_size:
        return Aggregate("sum" if named.facet.adds_up else "mean", named.facet.numbers)
    if ranking.sense == "scale" and not (named.facet.is_a("additive") or is_size):
        return None
    is_additive = named.facet.is_a("additive") and not (is_of_rows and ranking.sense != "amount")
    is_additive |= named.facet.adds_up and (ranking.sense == "amount" or is_size)
    is_repeated = subject.part is not None or not subject.facets[0].is_unique
    is_alone = len([noun for noun in plan.sketch.columns if not noun.is_amount]) <= 1
    is_habit = (
        ranking.sense == "amount" and named.loose and bool(plan.schema.own)
    )  # "pays the most"
    is_habit = is_habit or (
        named.facet.is_a("opinion") and len(named.facet.sorted_numbers) <= _POINTS
    )
    is_habit |= ranking.sense == "merit" and bool(plan.schema.own) and "which" in plan.marks
    is_one_row = subject.facets[0].is_a("name") and not named.facet.is_a("flow")
    if not ((is_additive or is_habit) and is_repeated and is_alone) or is_one_row:
        return None
    plan.sketch.asks = [
        ask for ask in plan.sketch.asks if getattr(ask, "facets", ()) != named.facets
    ]
    return Aggregate("sum" if is_additive else "mean", named.facet.numbers)


def _describes_a_group(plan: Plan, ranking: Ranking, subject: Mention) -> bool:
    """ "Which district is the dearest" is not "which district has the dearest flat"."""
    found, kind = plan.sketch, subject.facets[0]
    if not (ranking.named and plan.schema.own and found.nouns == [subject]) or found.context:
        return False
    if subject.part:  # "the wettest month"
        return ranking.sense == "scale" and subject.part != "day"
    if not kind.is_text or kind.is_unique or kind.is_a("name"):
        return False
    is_plural = ranking.named.text.endswith("s") and ranking.named.facet.name[-1] != "s"
    is_of_all = ranking.sense == "scale" or is_plural  # "the best scores"
    is_of_all = is_of_all and "which" in plan.marks and not kind.is_a("person")
    return is_of_all or ranking.named.facet.is_a("opinion")


def _rank_groups(plan: Plan, ranking: Ranking, key: Measure, subject: Mention | None) -> None:
    found = plan.sketch
    if ranking.named is not None and not ranking.named.facets:
        plan.check_noun(ranking.named)
    if subject is None:
        about = [noun for noun in (*found.columns, *found.context) if noun.facets]
        subject = about[0] if about else Mention(plan.schema.label[:1]) if not plan.groups else None
    if subject is not None and not subject.facets:
        raise UnclearError("Say which column the rows are to be grouped by.")
    is_tally = isinstance(key, Aggregate) and key.function.startswith("count")
    if is_tally and subject is not None and not subject.part and subject.facets[0].is_unique:
        raise UnclearError(
            f'No two rows share their "{subject.facets[0].name}", so none has the most. '
            "Name a column to rank by."
        )
    order = Order(key, ranking.descending)
    others = [f for figure in found.figures for f in figure.measures if f not in (key, COUNT)]
    is_aside = subject is not None and subject not in found.asks and (found.columns or others)
    if subject is not None and is_aside:  # "the phones under the commonest policy"
        field = subject.fields[0]
        top = Select((field,), group_by=(field,), order_by=(order,), limit=ranking.limit or 1)
        plan.conditions.append(plan.among(field, replace(top, offset=ranking.offset, ties=True)))
        return
    if subject is not None:
        if plan.groups and subject.fields[0] not in plan.groups:
            raise UnclearError("The top group within each group takes two steps. Ask for one.")
        plan.group_by(subject)
    plan.order.insert(0, order)
    plan.limit, plan.offset = ranking.limit or 1, ranking.offset
    plan.ranked_measures = [key] if plan.limit > 1 or subject is None else []


def _rank_rows(plan: Plan, ranking: Ranking, key: Field | Position) -> None:
    found = plan.sketch
    order = Order(key, ranking.descending)
    if not isinstance(key, Position) and key in plan.groups:
        plan.groups.remove(key)
    if plan.groups:
        if isinstance(key, Position) or ranking.limit or ranking.offset or found.figures:
            raise UnclearError("Only the single top row of each group can be found.")
        plan.conditions.append(_top_of_each_group(plan, key, ranking))
        plan.extra += (*plan.groups, key)
        plan.groups = []
        return
    if found.figures:
        if isinstance(key, Position) or ranking.offset:
            raise UnclearError("A figure over the first or last rows takes two steps.")
        top = Select((key,), order_by=(order,), limit=ranking.limit or 1)
        is_overall = ranking.sense == "merit" and ranking.named is None  # "in the top 10"
        plan.conditions.append(OneOf(key, Workflow(top)) if is_overall else plan.among(key, top))
        return
    if ranking.asked and ranking.named is not None and not found.columns:
        found.asks.append(ranking.named)
        plan.extra += [facet.name for facet in plan.schema.label if (ranking.limit or 1) > 1]
    elif ranking.asked and ranking.named is not None and ranking.subject is None:
        found.asks.append(ranking.named)
    elif ranking.limit and not isinstance(key, Position) and len(found.asks) == 1:
        plan.extra.append(key)
    if not found.asks:
        found.asks = [Mention()]
    plan.order.insert(0, order)
    plan.limit, plan.offset = ranking.limit or 1, ranking.offset


def _top_of_each_group(plan: Plan, key: Field, ranking: Ranking) -> Or:
    best = Aggregate("max" if ranking.descending else "min", key)
    select = Select((*plan.groups, best), group_by=tuple(plan.groups))
    tops = run(plan.table, Workflow(select, plan.where)).table
    if len(tops) > _MAX_GROUPS_RANKED or any(isinstance(g, DatePart) for g in plan.groups):
        raise UnclearError("There are too many groups to find the top row of each.")
    rows: list[tuple[Value, ...]] = [row for row in tops.rows if None not in row]  # type: ignore[misc]
    return Or(
        tuple(And((*map(_is, plan.groups, row), Compare(key, "eq", row[-1]))) for row in rows)
    )


def _is(field: Field, value: Value) -> OneOf:
    return OneOf(field, (value,))
