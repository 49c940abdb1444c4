"""What superlatives stand for: an extreme value, or the things that have one."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.language.terms import term_of
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.attributes import state
from lmm_agent.tables.grounding.closing import close
from lmm_agent.tables.grounding.figures import (
    amount_of,
    count_of,
    count_of_object,
    extreme_of,
    idle_amount,
)
from lmm_agent.tables.grounding.placing import column, find_column, measure_of, node_of, on_scale
from lmm_agent.tables.grounding.scope import Grounding, Ranking, Role, Thing, denote, restrict
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.senses import SchemaSense
from lmm_agent.tables.linking.words import nouns

_UNSAID = 0.05  # "the most" likelier has its noun after it
_SIZE = f.Scale("largest", ("size", "area", "capacity", "population", "amount", "total", "@money"))


@denote.register
def _superlative(form: f.Superlative, g: Grounding, near: Thing | None, role: Role) -> list[Thing]:
    grouped = len(g.groups)
    things = denote(form.of or f.Wh("thing"), g, near, "operand" if role == "asked" else role)
    if not _direction(g, form, things[0]):
        _rank_entity(form, g, things[0])
        return things
    return [_extreme(form, g, t, role, grouped) if _direction(g, form, t) else t for t in things]


def _extreme(form: f.Superlative, g: Grounding, thing: Thing, role: Role, grouped: int) -> Thing:
    """ "The highest salary" is a figure where it is asked for, and elsewhere picks out a row."""
    is_greatest = form.is_greatest == (_direction(g, form, thing) > 0)
    if term_of(thing.text) in nouns("rows", "doers"):  # "the top earner"
        doer = Thing(thing.node, unknown=f.Wh("person"))
        _rank_by(form, g, doer, thing)
        return doer
    is_cell = thing.is_figure or (thing.facet is not None and thing.facet.is_text)
    if role in ("asked", "operand") and (form.count, form.offset) == (1, 0) and not is_cell:
        figure = extreme_of("max" if is_greatest else "min", g, thing, grouped)
        return Thing(thing.node, figure, text=thing.text, owner=thing.owner)
    if thing.facet and thing.facet.is_a("rank") and _is_height(form) and role != "asked":
        is_greatest = not form.is_greatest
    subject = thing.owner if thing.is_figure and thing.owner else Thing(thing.node)
    g.scope.rankings.append(Ranking(subject, measure_of(thing), is_greatest, form))
    return subject if role == "owner" else thing


def rank(form: f.Superlative, g: Grounding, subject: Thing, near: Thing, via: Thing | None) -> None:
    """A superlative that is said of a subject: it "has the most wins", or "earns the least".

    ``via`` is the column that the verb names.
    """
    if via is not None:
        said = f.conjuncts(form.of) if form.of else ()
        for modifier in said[isinstance(f.head_of(form), f.Noun) :]:  # "the most money in May"
            restrict(modifier, g, subject)
        return _rank_by(form, g, subject, via)
    if form.of is None:
        g.strain(_UNSAID * (form.sense == "amount"))
        is_deed = near.is_rows and near.node != subject.node and subject.node is not None
        if is_deed and form.sense == "amount" and form.by is None:  # "which city orders the most"
            count = count_of(g, near)
            return g.scope.rankings.append(Ranking(subject, count, form.is_greatest, form))
        return _rank_entity(form, g, subject)
    with g.nested() as scope:
        other = denote(form.of, g, near, "object")[0]
        subject.node = subject.node or other.node
        is_own = _rank_subject(form, g, subject, other)
    if is_own or node_of(g, other).determines(node_of(g, subject)):
        return g.scope.absorb(scope)
    return g.scope.conditions.extend(close(g, scope, other))  # "students in the largest dorm"


def _rank_subject(form: f.Superlative, g: Grounding, subject: Thing, other: Thing) -> bool:
    """Rank the subject by its object. False if that has an order of its own: "the oldest dog"."""
    if other.amount and form.by is None and form.sense != "scale":
        other = column(g, node_of(g, other), other.amount)
    if _direction(g, form, other) or (other.facet and other.facet.flag and not form.sense):
        is_same = other.facet is not None and other.facet is subject.facet
        _rank_by(form, g, Thing(other.node) if is_same else subject, other)
    elif form.sense in ("amount", "comparative") and form.by is None:
        count = count_of_object(g, other)
        g.scope.rankings.append(Ranking(subject, count, form.is_greatest, form))
    else:
        _rank_entity(form, g, other)
        other.is_used = True
        return False
    return True


def _direction(g: Grounding, form: f.Superlative, thing: Thing) -> int:
    """1 if the superlative is of the thing's own value, -1 if of its opposite, and else 0."""
    if form.by or form.sense == "frequency" or thing.is_pinned or thing.target or thing.is_rows:
        return 0
    is_part = getattr(thing.value, "part", "") in ("month", "quarter", "day")
    if form.sense == "order" and (is_part or g.schema(node_of(g, thing)).year_of(thing.facet)):
        return 0  # the first month of a record need not be January
    facet = thing.facet
    if facet and not _has_order(form, thing, facet):
        return 0
    sign = -1 if thing.sense and thing.sense.sign < 0 else 1
    if form.sense == "merit":
        facets = (g.facet(field) for field in q.fields_of(thing.value) if field.column)
        is_judged = form.scale is None or form.scale.text not in ("top", "bottom")  # "top costs"
        is_less = (
            c.is_a("rank") or c.is_clock or (is_judged and c.is_a("unwanted")) for c in facets
        )
        return -1 if any(is_less) else sign
    if facet and form.sense == "scale" and form.scale:
        return facet.direction_on(form.scale) or int(facet.is_place and "@time" in form.scale.more)
    if form.sense in ("order", "time"):
        return int(facet is not None and (facet.is_time or facet.is_a("label")))
    return sign


def _has_order(form: f.Superlative, thing: Thing, facet: LinkableColumn) -> bool:
    """Whether a column's numbers are meant, and not the things that they name: "the most years"."""
    is_for_rows = thing.sense is not None and thing.sense.how == "part" and facet.head == "id"
    if facet.scale and form.sense == "amount" and not (is_for_rows or thing.text.endswith("s")):
        return True  # one year cannot be counted
    if facet.scale is None or (facet.is_key and (is_for_rows or form.sense not in ("", "order"))):
        return False
    return form.sense != "amount" or facet.is_amount or facet.is_text


def _rank_entity(form: f.Superlative, g: Grounding, thing: Thing) -> None:
    """ "The oldest player", "the commonest colour", "the top 5 shops by sales"."""
    if form.by is not None:
        key = denote(form.by, g, thing, "object")[0]
        key = Thing(key.node, count_of(g, key)) if key.is_rows else key
        _rank_by(replace(form, by=None), g, thing, key)
    elif form.sense == "frequency" or (form.sense == "amount" and form.of is None):
        _by_count(form, g, thing)
    elif form.sense == "order" or (form.sense == "merit" and not g.schema(node_of(g, thing)).own):
        _by_place(form, g, thing)
    elif form.of is None and form.count > 1 and thing.is_measure:
        _by_scale(form, g, thing)  # "revenue by book, only the top 2"
    elif form.of is None and not thing.is_measure and (amount := idle_amount(g)):
        _rank_by(form, g, thing, amount)  # "in which month was the pay lowest"
    elif form.of is None and _direction(g, form, thing) and not thing.is_figure:
        _rank_by(form, g, Thing(thing.node), thing)  # "when the pay was lowest"
    elif form.of is None and (amount := idle_amount(g)):
        _rank_by(form, g, thing, amount)
    else:
        _by_scale(form, g, thing)


def _by_scale(form: f.Superlative, g: Grounding, thing: Thing) -> None:
    scale = form.scale or (_SIZE if form.sense in ("", "comparative") else None)
    key = on_scale(g, thing, scale, form.is_greatest) if scale else None
    if key is None and form.sense in ("", "merit") and form.of is not None:
        key = amount_of(g, Thing(thing.node))
    if key is not None:
        _rank_by(form, g, thing, key, is_implied=True)
    elif form.sense == "scale" and scale and "@time" in scale.more:
        _by_place(form, g, thing)
    elif form.sense != "scale" and (form.of is None or form.count > 1):
        g.scope.rankings.append(Ranking(thing, None, form.is_greatest, form))  # by what is shown
    elif thing.facet and thing.facet.is_a("graded"):
        raise UnclearError(f'The table does not say in which order "{thing.facet.name}" runs.')
    else:
        word, table = form.scale.text if form.scale else "top", node_of(g, thing).table.name
        raise UnclearError(f'No column of {table} says what is "{word}". Name one.')


def _by_count(form: f.Superlative, g: Grounding, thing: Thing) -> None:
    """By how many rows each has. A table's own rows are as common as those that name them."""
    node = node_of(g, thing)
    if thing.is_rows and g.graph.is_joined:
        below = next((Thing(other) for other in g.placed if not node.determines(other)), None)
        children = [SchemaSense(schema) for schema in g.graph.children(node.table)]
        node = node_of(g, below or find_column(g, thing, thing.text, children) or thing)
    elif thing.owner and thing.owner.is_rows:
        node, thing.owner = node_of(g, thing.owner), None
    figure = q.Aggregate("count", q.Field(node))
    g.scope.rankings.append(Ranking(thing, figure, form.is_greatest, form))


def _by_place(form: f.Superlative, g: Grounding, thing: Thing) -> None:
    """ "First" is the earliest in a table with dates, and otherwise the first that is listed."""
    node = node_of(g, thing)
    schema = g.schema(node)
    if isinstance(thing.value, q.Field) and thing.value.part and form.sense == "order":
        key: q.Term = replace(thing.value, part="")
        thing.value = key if thing.value.part == "day" else thing.value
    elif form.sense != "merit" and schema.times and (schema.own or form.sense != "order"):
        key = measure_of(column(g, node, schema.times[0]))
    elif node.table.is_held:
        key = q.Field(node)
    else:
        raise UnclearError(f"{schema.name} has no dates, so none of its rows is first or last.")
    g.scope.rankings.append(Ranking(thing, key, form.is_greatest != (form.sense == "merit"), form))


def _rank_by(
    form: f.Superlative, g: Grounding, subject: Thing, key: Thing, *, is_implied: bool = False
) -> None:
    """``is_implied`` if an adjective chose the key, which the question does not name."""
    facet, direction = key.facet, _direction(g, form, key)
    if facet and is_implied and form.scale and form.sense != "merit":
        direction = facet.direction_on(form.scale)
    elif facet and facet.is_a("rank") and _is_height(form):  # the highest rank is the first
        direction = -1
    if not direction and not (facet and (facet.scale or facet.flag)):
        raise UnclearError(f'The table does not say in which order "{key.text}" runs.')
    term = _of_flag(form, g, key, facet) if facet and facet.flag else measure_of(key)
    in_groups = _in_groups(form, subject, key, is_implied)
    is_greatest = form.is_greatest == (direction >= 0)
    g.scope.rankings.append(Ranking(subject, term, is_greatest, form, in_groups))


def _is_height(form: f.Superlative) -> bool:
    return form.scale is not None and form.scale.text in ("highest", "lowest")


def _of_flag(form: f.Superlative, g: Grounding, key: Thing, facet: LinkableColumn) -> q.Term:
    """ "The most survived" counts, and "the highest churn" is a rate."""
    rows = q.Aggregate("count", q.Field(node_of(g, key)))
    if form.sense in ("amount", "comparative"):
        state(g, key)
        return rows
    with g.nested() as flagged:
        state(g, key)
    return q.Share(rows, q.all_of(flagged.conditions))


def _in_groups(form: f.Superlative, subject: Thing, key: Thing, is_implied: bool) -> str:
    """What stands for a subject's several amounts: their "sum", their "mean", or "" for each."""
    facet = key.facet
    if key.is_quotient:
        return "mean"
    if facet is None or key.is_flow or facet.is_a("additive"):
        return "sum"
    is_total = facet.adds_up and (is_implied or form.count > 1)
    if (
        facet.is_amount
        and not facet.is_gauge
        and (form.sense == "amount" or key.is_tallied or is_total)
    ):
        return "sum"
    is_of_kind = subject.facet is not None and (is_implied or form.sense == "merit")
    return "mean" if facet.is_amount and (is_of_kind or (is_implied and form.of is None)) else ""
