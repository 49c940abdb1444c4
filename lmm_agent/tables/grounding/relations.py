"""What a verb or a preposition says of a thing. A verb may name a column or a table."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.language.terms import term_of
from lmm_agent.logic import forms as f
from lmm_agent.semantics.noun_phrases import is_literal
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.attributes import state
from lmm_agent.tables.grounding.comparisons import values_of
from lmm_agent.tables.grounding.objects import is_degree, take_object
from lmm_agent.tables.grounding.placing import UnjoinedError, find_column, node_of, settle
from lmm_agent.tables.grounding.question_words import answers
from lmm_agent.tables.grounding.rankings import rank
from lmm_agent.tables.grounding.scope import Doubt, Grounding, Thing, restrict
from lmm_agent.tables.linking import bounds
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.words import gap_words, nouns

_IDLE_VERB = 0.45
_UPWARD = ("to", "for", "under")  # one reports to a manager, who manages one


@restrict.register
def _join(join: f.Join, g: Grounding, thing: Thing) -> None:
    relation, other = join.relation, join.object
    if thing.is_figure and other and relation.verb == "be" and is_literal(other):
        return restrict(other, g, thing)
    g.verbs.add(term_of(relation.verb))
    via = find_column(g, thing, relation.verb, relation.referent or ())
    if via is None and relation.referent:
        raise UnjoinedError(f'No key joins "{relation.verb}" to {node_of(g, thing).table.name}.')
    if via is None:
        _doubt(join, g)
    else:
        thing.node = thing.node or via.node
        if via.facet:
            return _by_column(join, g, thing, via, via.facet)
        if via.node != thing.node:  # "rated", where there is a table of ratings
            g.add(q.Filled(q.Field(node_of(g, via))))
    with g.under(thing, relation):
        return take_object(other, g, thing, via or thing)


def _doubt(join: f.Join, g: Grounding) -> None:
    """A verb that names nothing only joins its object to its subject. With none, it is lost."""
    relation, other = join.relation, join.object
    if relation.preposition == "between" and not g.is_contrasting:
        g.doubts.append(("relation", "between"))
    if relation.verb in ("", "be", "have"):
        return
    is_movement = relation.preposition in ("from", "to", "at") and other is not None
    is_light = relation.referent is not None or (is_movement and term_of(relation.verb) == "leav")
    is_own = relation.is_inverse and g.graph.is_joined  # "the events that they reported"
    is_bare = other is None or is_degree(other) or (isinstance(other, f.Pronoun) and not is_own)
    kinds: tuple[tuple[Doubt, Doubt], ...] = ("verb", "bare verb"), ("light", "bare light")
    g.doubts.append((kinds[is_light][is_bare], relation.verb))


def _by_column(join: f.Join, g: Grounding, thing: Thing, via: Thing, facet: LinkableColumn) -> None:
    """A verb that names a column: "earns over 50k", "manages Ann", "churned"."""
    relation, other = join.relation, join.object
    is_cell = relation.is_inverse != (relation.preposition in _UPWARD)  # by the verb's voice
    node, target = node_of(g, via), via.target
    if target and target.table is node.table and (key := target.key or node.key):
        far = Thing(target if is_cell else node.step(key, to_parent=False))
        settle(g, node_of(g, far))
        with g.under(None, None):
            return (
                take_object(other, g, far, far)
                if other
                else g.add(q.Filled(q.Field(node_of(g, far))))
            )
    if other is not None and (number := _tally(relation, via, facet, other)):
        join, other = replace(join, object=number), number
    holds = other is not None and _may_hold(via, facet, other)
    if _is_asked_for(join, thing, via) and not (holds and (is_cell or facet.scale)):
        thing.become(via)  # "who directed Up"
        with g.under(None, f.Relation(preposition="of")):
            return take_object(other, g, replace(via, target=None), via)
    with g.under(thing, relation):
        if holds and isinstance(other, f.Superlative):
            return rank(other, g, thing, via, via)
        if other is not None and (holds or target):
            via.is_used = True
            return take_object(other, g, via if holds else thing, via)
        _without_value(join, g, thing, via, facet)
        return take_object(other, g, thing, thing)


def _tally(relation: f.Relation, via: Thing, facet: LinkableColumn, other: f.Form) -> f.Form | None:
    """With a column "Won", to have "won 6 matches" is to have won 6."""
    noun = other.of if isinstance(other, f.Quantified | f.Superlative) else None
    if not (isinstance(noun, f.Noun) and via.is_measure and len(facet.words) == 1):
        return None
    if facet.head != term_of(relation.verb) or term_of(noun.text) not in nouns("rows", "contests"):
        return None
    if isinstance(other, f.Superlative):
        return replace(other, of=None, sense="amount")
    quantity = getattr(other, "quantity", "")
    return None if isinstance(quantity, str) else quantity


def _is_asked_for(join: f.Join, thing: Thing, via: Thing) -> bool:
    if thing.unknown is None or _asks_for_goods(join, thing):
        return False
    return answers(thing.unknown, via) and not (
        thing.unknown.kind == "person" and is_degree(join.object)
    )


def _asks_for_goods(join: f.Join, thing: Thing) -> bool:
    """ "What did Ann sell?" is not how much."""
    is_trade = term_of(join.relation.verb) in nouns("columns", "trading")
    return is_trade and thing.unknown == f.Wh("thing")


def _without_value(
    join: f.Join, g: Grounding, thing: Thing, via: Thing, facet: LinkableColumn
) -> None:
    """The verb's column has no value here. It may be a state, or what the subject means."""
    own, is_loose = thing.facet, thing.sense is not None and thing.sense.how == "synonym"
    if own and own.is_amount and via.is_measure and facet.words[1:] and not is_loose:
        if own.words[0].term in facet.terms:
            thing.become(via)  # "the goals that they conceded"
        return
    is_same = own is facet or (thing.attribute is not None and thing.attribute.facet is facet)
    is_state = join.object is None or facet.flag or facet.is_milestone
    if is_same or _asks_for_goods(join, thing) or (is_state and state(g, via)) or thing.is_measure:
        return
    if term_of(join.relation.verb) in gap_words("verbs"):
        g.strain(_IDLE_VERB)
    else:
        g.mentioned.append(via)


def _may_hold(via: Thing, facet: LinkableColumn, other: f.Form) -> bool:
    """Whether an object is a value, a bound or an extreme of the verb's column."""
    if isinstance(other, f.Superlative):
        is_money = getattr(f.head_of(other), "text", "") in ("money", "amount")
        return facet.scale is not None and (is_degree(other) or is_money)
    if not is_literal(other) or via.sense is None:
        return False
    first = next(
        p for p in f.walk(other) if not isinstance(p, f.And | f.Or | f.Several | f.Not | f.Join)
    )
    if isinstance(first, f.Entity):
        return any(holder.facet is facet for holder in first.referent)
    if not isinstance(first, f.Value | f.Compare) or not bounds.applies(via.sense, first):
        return False
    if isinstance(first, f.Value) and first.text.isdigit() and len(first.text) == 4:
        return facet.is_time or facet.has(first.value)  # "paid in 2024" is when
    if isinstance(first, f.Compare) and first.operator == "between" and via.sense.schema:
        return facet.is_time or not all(
            via.sense.schema.has_year(v.value) for v in values_of(first)
        )
    return facet.is_time or getattr(first, "sense", "") != "time"
