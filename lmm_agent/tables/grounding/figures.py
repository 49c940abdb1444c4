"""What counts, totals, averages and quantifiers stand for."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lmm_agent.language.terms import term_of
from lmm_agent.logic import forms as f
from lmm_agent.logic.english import english
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.semantics.keywords import keywords
from lmm_agent.tables import query as q
from lmm_agent.tables.column import Kind
from lmm_agent.tables.grounding.attributes import state
from lmm_agent.tables.grounding.checks import UnsoundError, check_figure
from lmm_agent.tables.grounding.closing import close
from lmm_agent.tables.grounding.placing import (
    column,
    find_column,
    identity,
    measure_of,
    node_of,
    within_reach,
)
from lmm_agent.tables.grounding.question_words import resolve
from lmm_agent.tables.grounding.scope import Grounding, Role, Thing, denote, restrict
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.senses import SchemaSense
from lmm_agent.tables.linking.words import gap_words, nouns


@denote.register
def _quantified(form: f.Quantified, g: Grounding, near: Thing | None, role: Role) -> list[Thing]:
    quantity, ranked = form.quantity, len(g.scope.rankings)
    if quantity == "no":
        raise UnclearError(f'It is not clear what has "{english(form)}".')
    g.wants_distinct = quantity == "distinct"
    things = denote(form.of, g, near, "group" if quantity == "each" and role != "asked" else role)
    g.wants_both |= quantity == "both"
    for thing in things:
        thing.is_distinct |= quantity == "distinct"
        if quantity == "each" and not isinstance(form.of, f.Pronoun):
            g.groups.append((thing, g.relation.preposition if g.relation else ""))
            thing.is_used = True
    if isinstance(quantity, f.Value) and g.scope.rankings[ranked:] and not things[0].is_measure:
        ranking = g.scope.rankings[ranked]  # "the 3 countries with the most"
        ranking.form = replace(ranking.form, count=int(quantity.value))
        g.spent.add(quantity)
    elif not isinstance(quantity, str):
        restrict(quantity, g, things[0])
    return things


@denote.register
def _aggregate(form: f.Aggregate, g: Grounding, near: Thing | None, role: Role) -> list[Thing]:
    if form == f.Aggregate("count") and (counts := _counts(g)):  # "... and give the count too"
        return [Thing(q.fields_of(counts[0])[0].node, counts[0], text="count")]
    said, grouped = len(g.scope.conditions), len(g.groups)
    things = denote(form.of or f.Wh("thing"), g, near, "operand")
    if form.function == "count":
        found = [_how_many(g, thing, role, said) for thing in things]
    else:
        found = [_figure(form, g, thing, grouped) for thing in things]
    g.mentioned += found
    return found


def _of(thing: Thing, figure: q.Term) -> Thing:
    thing.is_used, node = True, q.fields_of(figure, deep=True)[0].node
    return Thing(node, figure, text=thing.text, owner=thing.owner if thing.is_measure else thing)


def _how_many(g: Grounding, thing: Thing, role: Role, said: int) -> Thing:
    """``said`` is how many conditions the scope had before the thing's own."""
    own = g.scope.conditions[said:]
    if thing.unknown:
        if own and _counts(g) and not g.groups:
            raise UnsoundError("That is two questions about different rows. Ask one at a time.")
        thing.unknown, thing = None, idle_amount(g) or thing
        if goods := _taken(g, thing, own):
            return _of(thing, over(g, "sum", goods))
    is_plain = not (g.scope.tests or g.scope.rankings or any(isinstance(c, q.Not) for c in own))
    is_traded = is_plain and not g.verbs.isdisjoint(nouns("columns", "taking"))
    if is_traded and (sold := _pieces_sold(g, thing)) and sold.of not in q.fields_of(own):
        return _of(thing, sold)
    if not thing.is_measure or g.schema(node_of(g, thing)).year_of(thing.facet):
        given = (c for c in own if isinstance(c, q.OneOf) and c in g.exact and not c.is_negated)
        thing.is_pinned |= any(c.field == thing.value and not thing.is_distinct for c in given)
        is_period = role == "asked" and thing.facet and not (thing.is_pinned or g.groups)
        if is_period and (keys := _occurrence(g, thing)) != [thing.value]:
            rows = q.Aggregate("count", q.Field(node_of(g, thing)))
            return _of(thing, _over_groups("count", g, thing, rows, keys))
        return _of(thing, count_of(g, thing))
    return _how_many_of_column(g, thing, role, said)


def _how_many_of_column(g: Grounding, thing: Thing, role: Role, said: int) -> Thing:
    own = g.scope.conditions[said:]
    if role != "asked" and not thing.is_used:
        thing.is_tallied = True  # "the highest number of goals" is the most goals
        return thing
    if _is_fitted(g, thing, own):
        thing.is_distinct = True
        return thing
    sides = [c.anchor if isinstance(c, q.Beside) else c for c in own]
    if len(sides) == 2 and sides != own and len({*q.fields_of(sides)}) == 1:
        del g.scope.conditions[said:]  # "how many points behind Leeds are Hull" is a gap
        left, right = (q.Query((measure_of(thing),), side) for side in sides)
        return _of(thing, q.Arithmetic("gap", left, right))
    tested = {replace(field, part="") for field in q.fields_of(own)}
    if thing.value in tested and not (thing.sense and thing.sense.sign):  # "how many wins over 3"
        return _of(thing, q.Aggregate("count", q.Field(node_of(g, thing))))
    return _of(thing, count_of(g, thing))


def _is_fitted(g: Grounding, thing: Thing, own: list[q.Condition]) -> bool:
    """ "How many doors does the Golf have" asks what each has, however many Golfs are listed."""
    named = (x for x in q.fields_of([c for c in own if c in g.exact]) if x.column)
    is_named = any(g.facet(x) in g.schema(x.node).label or g.facet(x).is_a("goods") for x in named)
    is_total = "sum" in g.adverbs or bool(g.groups)
    return is_named and not is_total and thing.facet is not None and thing.facet.is_a("fitted")


def _taken(g: Grounding, thing: Thing, own: list[q.Condition]) -> Thing | None:
    """ "How many tents did we sell" is neither their stock nor their one row in a list of goods."""
    verbs = {term_of(text) for kind, text in g.doubts if kind in ("light", "bare light")}
    named = (x for x in q.fields_of(own) if x.column and g.facet(x) in g.schema(x.node).label)
    field = next(named, None)
    if field is None or thing.facet or verbs.isdisjoint(nouns("columns", "taking")):
        return None
    lines = [SchemaSense(s, s.pieces) for s in g.graph.children(field.node.table) if s.pieces]
    return find_column(g, Thing(field.node), thing.text, lines)


def count_of_object(g: Grounding, thing: Thing) -> q.Term:
    """How many of a verb's object there are. To sell "the most books" is to sell most copies."""
    is_taken = g.relation is not None and term_of(g.relation.verb) in nouns("columns", "taking")
    return (_pieces_sold(g, thing) if is_taken else None) or count_of(g, thing)


def _pieces_sold(g: Grounding, goods: Thing) -> q.Aggregate | None:
    """The total quantity of these goods, in a table of sales that the question has reached."""
    if goods.is_distinct or goods.sense is None or not (goods.is_rows or goods.target):
        return None
    for node in g.placed:
        key, pieces = g.graph.goods_of(g.schema(node)), g.schema(node).pieces
        if key and pieces and node.step(key, to_parent=True) == goods.place:
            goods.is_used = True
            return over(g, "sum", column(g, node, pieces))
    return None


def count_of(g: Grounding, thing: Thing) -> q.Term:
    """How many there are. Of an amount, or of goods that have a quantity, that is a total."""
    node, facet, thing.is_used = node_of(g, thing), thing.facet, True
    if thing.value is None or thing.is_pinned:
        return _count_rows(g, thing, node)
    if facet is None or not isinstance(thing.value, q.Field):
        return thing.value if thing.is_figure else over(g, "sum", thing)
    if facet.flag and not (thing.is_distinct or thing.is_measure):
        if facet.is_a("having") and g.exact:
            raise UnsoundError(f'"{facet.name}" says whether, not how many.')
        state(g, thing)
        return _count_rows(g, thing, node)
    if thing.is_measure and not thing.is_distinct:
        return _count_amounts(g, thing, facet, thing.value)
    rows, different = (
        q.Aggregate("count", q.Field(node)),
        q.Aggregate("count_distinct", thing.value),
    )
    if facet.is_unique and node.table.is_complete and not (facet.has_empties or thing.value.part):
        return rows
    if thing.is_distinct or g.schema(node).own:
        return different
    # A table with no name does not say whether each row is one of these.
    return g.choose([(0.0, different), (0.0, q.Aggregate("count", thing.value))])


def _count_rows(g: Grounding, thing: Thing, node: q.JoinedTable) -> q.Aggregate:
    if thing.text in gap_words("occasions"):  # "the times it was ordered" are the orders
        node = max([node, *g.placed], key=lambda each: sum(map(each.determines, g.placed)))
    schema = g.schema(node)
    is_goods = thing.named_by and thing.named_by.is_goods and thing.sense is None
    if is_goods and schema.pieces and schema.own:
        return q.Aggregate("sum", q.Field(node, schema.pieces.name))
    if schema.people and term_of(thing.text) in nouns("rows", "people") | schema.people.terms:
        return q.Aggregate("count_distinct", q.Field(node, schema.people.name))
    plurals = {term_of(word) for word in thing.text.split() if word.endswith("s")}
    for facet in (c for c in schema.facets if c.head == "id" and len(schema.own) > 1):
        if facet.terms - {"id"} == plurals and not facet.is_unique:  # "students enrolled"
            return q.Aggregate("count_distinct", q.Field(node, facet.name))
    return q.Aggregate("count", q.Field(node))


def _count_amounts(
    g: Grounding, thing: Thing, facet: LinkableColumn, field: q.Field
) -> q.Aggregate:
    """ "How many goals" is their total. "Gifts" and "floors" are things that have a number."""
    if facet.measures_events:
        return q.Aggregate("count", field)
    is_pluralised = thing.text.endswith("s") and not facet.name.lower().endswith("s")
    if is_pluralised and not (facet.counts_pieces or facet is g.schema(field.node).all_prizes):
        is_named = facet.head == term_of(thing.text.split()[-1])
        if facet.is_money or (facet.is_a("opinion") and not is_named):
            return q.Aggregate("count", field)
        if is_named and not facet.adds_up and g.schema(field.node).own:
            return q.Aggregate("count_distinct", field)
    return over(g, "sum", thing)


def _counts(g: Grounding) -> list[q.Term]:
    """The counts that the question has spoken of so far."""
    said = [*(r.key for r in g.scope.rankings), *(t.tests[0].left for t in g.scope.tests)]
    said += (thing.value for thing in g.mentioned)
    return [term for term in said if isinstance(term, q.Aggregate) and "count" in term.function]


def _figure(form: f.Aggregate, g: Grounding, thing: Thing, grouped: int) -> Thing:
    """``grouped`` is how many groups the question had before the thing's own."""
    is_of_totals = any(_totals_first(g, thing, *group) for group in g.groups[grouped:])
    if form.function in ("sum", "amount") and thing.is_figure:
        return thing
    if form.function == "amount":
        return _how_much(g, thing)
    if form.function != "sum" and (thing.is_figure or is_of_totals):
        return _of(thing, _of_groups(form.function, g, thing, grouped))
    if amount := amount_of(g, thing):
        return _of(thing, over(g, form.function, amount))
    if form.function == "sum" and (
        thing.text.endswith("s") or thing.named_by or not thing.is_rows
    ):  # "total customers"
        return _of(thing, count_of(g, thing))
    raise UnclearError(f"It is not clear of which column the {form.function} is wanted. Name it.")


def over(g: Grounding, function: Any, thing: Thing) -> q.Aggregate:
    """A function of a column's numbers, if that is sound."""
    check_figure(g, function, thing)
    operand: Any = measure_of(thing)
    return q.Aggregate(function, operand)


def total_of(g: Grounding, thing: Thing, function: str = "") -> Thing:
    """The figure for several rows' amounts, if the question names none: a total or a mean."""
    facet = thing.facet
    function = function or named_figure(thing)
    is_counted = facet and facet.name.endswith("s") and facet.column.kind is Kind.INTEGER
    is_added = facet is None or facet.adds_up or (is_counted and not facet.is_gauge)
    is_added = is_added and not thing.is_quotient
    return _of(thing, over(g, function or ("sum" if is_added or thing.is_flow else "mean"), thing))


def named_figure(thing: Thing) -> str:
    """The function that a column's name opens with, as it was said: "max" for "the max speed"."""
    first, *rest = thing.text.split() or [""]
    meanings = keywords().get((first,), {}) if rest and not thing.text.endswith("s") else {}
    if first in gap_words("extremes"):
        return ("max" if meanings["SUPERLATIVE"].is_greatest else "min") if meanings else ""
    return "mean" if meanings.get("AGGREGATE") == f.Aggregate("mean") else ""


def amount_of(g: Grounding, thing: Thing) -> Thing | None:
    """The thing if it is a number, and else the one amount that its rows are for."""
    if thing.unknown and thing.unknown.scale:
        return resolve(g, thing)
    if thing.amount:
        return column(g, node_of(g, thing), thing.amount)
    if thing.is_measure:
        return thing
    if thing.facet and not (thing.is_pinned or thing.target):
        return thing if thing.facet.scale else None
    schemas = within_reach(g, thing)[: 1 if thing.node else None]
    return find_column(g, thing, thing.text, [SchemaSense(s, s.money) for s in schemas if s.money])


def idle_amount(g: Grounding) -> Thing | None:
    """An amount that the question has named and not yet put to use."""
    return next((t for t in g.mentioned if t.is_measure and not (t.is_used or t.is_figure)), None)


def _how_much(g: Grounding, thing: Thing) -> Thing:
    """A total of what adds up, and otherwise each row's own."""
    if thing.unknown == f.Wh("thing"):
        thing.unknown = f.Wh("amount")
        resolve(g, thing)
    if (amount := amount_of(g, thing)) is None:
        raise UnclearError(f'No column says how much of "{thing.text}" there is.')
    facet = amount.facet
    is_own = facet and (facet.is_gauge or facet.is_a("running") or not facet.is_amount)
    is_spent = term_of("spend") in g.verbs or (term_of("pay") in g.verbs and g.groups)
    sold = (g.graph.goods_of(g.schema(node)) for node in g.placed)
    if is_spent and any(k and g.graph.schemas[k.parent].price is facet for k in sold):
        raise UnsoundError("The sales say neither what was paid nor a quantity. Ask for prices.")
    return amount if is_own and not amount.is_flow else _of(amount, over(g, "sum", amount))


def _totals_first(g: Grounding, thing: Thing, group: Thing, word: str) -> bool:
    """ "The average spend per customer" is that of their totals. So it is "per month"."""
    if word != "per" or not thing.is_measure or thing.is_figure:
        return word == "every"
    schema = g.schema(node_of(g, group))
    is_by_period = group.sense is not None and bool(group.sense.part)
    is_by_period |= group.facet in schema.calendar.values()
    is_each = group.is_rows or group.facet is schema.people
    is_each |= group.facet is not None and group.facet.is_key
    return thing.is_said_as_flow and (is_by_period or is_each)


def as_group(g: Grounding, thing: Thing) -> Thing:
    """ "Per person" is by the column that says whose each row is."""
    node = node_of(g, thing)
    people = g.schema(node).people
    if thing.is_rows and people and term_of(thing.text) in nouns("rows", "people"):
        thing.become(column(g, node, people))
    return thing


def extreme_of(function: Any, g: Grounding, thing: Thing, grouped: int) -> q.Term:
    """ "The highest monthly sales" are those of the best month."""
    if any(word == "every" for _, word in g.groups[grouped:]):
        return _of_groups(function, g, thing, grouped)
    return over(g, function, thing)


def _of_groups(function: Any, g: Grounding, thing: Thing, grouped: int) -> q.Term:
    """A figure of figures: "the average number of tracks per album", "mean monthly rain"."""
    groups = [group for group, _ in g.groups[grouped:]]
    del g.groups[grouped:]
    if not groups and g.subject is None and thing.owner and thing.owner.owner:
        groups = [thing.owner.owner]  # "the average number of tracks of albums"
    if not groups:
        raise UnclearError(f"It is not clear over what the {function} of {thing.text} is taken.")
    if thing.facet and thing.facet.is_gauge and not thing.is_flow:
        raise UnclearError(
            f'That takes two steps, and "{thing.text}" does not add up. Say "by" for each period.'
        )
    inner = measure_of(thing) if thing.is_figure else over(g, "sum", thing)
    keys = [field for group in groups for field in _occurrence(g, as_group(g, group))]
    return _over_groups(function, g, thing, inner, keys)


def _over_groups(
    function: Any, g: Grounding, thing: Thing, inner: q.Term, keys: list[q.Field]
) -> q.Term:
    where = q.all_of(close(g, g.scope, thing))
    g.scope.conditions, g.scope.tests, g.scope.rankings = [], [], []
    return q.Aggregate(function, q.Query((inner,), where, group_by=tuple(dict.fromkeys(keys))))


def _occurrence(g: Grounding, thing: Thing) -> list[q.Field]:
    """What tells one of these from another, where March of one year is not March of the next."""
    *keys, key = identity(g, thing)
    if key.part == "month":
        return [replace(key, part="year_month")]
    if key.part == "quarter":
        return [replace(key, part="year"), key]
    year = g.schema(key.node).year_of(thing.facet)
    return [q.Field(key.node, year.name), *keys, key] if year else [*keys, key]
