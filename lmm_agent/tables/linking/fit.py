"""How well a modifier suits a head, by the types and cells of the columns they may stand for."""

from __future__ import annotations

from collections.abc import Iterator

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.semantics.noun_phrases import is_literal
from lmm_agent.tables.linking.bounds import applies, is_had
from lmm_agent.tables.linking.graph import Graph
from lmm_agent.tables.linking.senses import Holder, SchemaSense

# A value that the head's column holds, one of its type, and a name of the head's own rows.
_HELD, _TYPED, _NAMED = 0.5, 0.3, 0.25
_ASTRAY, _PER_KEY, _APART = -0.5, -0.02, -0.5


def fit(graph: Graph, head: Form, modifier: Form) -> float | None:
    if head is modifier:
        return _own_fit(graph, modifier)
    if isinstance(head, f.Aggregate):
        return _on_figure_fit(head, modifier)
    if (
        isinstance(head, f.Entity)
        and isinstance(modifier, f.Or | f.Several)
        and head is modifier.parts[-1]
    ):  # "Ann or Bo"
        columns = [
            {h.facet for h in part.referent}
            for part in f.walk(modifier)
            if isinstance(part, f.Entity)
        ]
        return 0.1 if set.intersection(*columns) else -0.3
    if isinstance(head, f.Several) and isinstance(modifier, f.Aggregate | f.Superlative | f.Apply):
        is_numeric = (
            isinstance(p, f.Noun) and any(s.facet and s.facet.is_amount for s in p.referent[:2])
            for p in head.parts
        )
        is_listed = isinstance(modifier, f.Aggregate) and modifier.function == "count"
        return 0.05 if all(is_numeric) and not is_listed else -0.3
    if isinstance(head, f.Several):
        return fit(graph, head_of(head.parts[-1]), modifier) if not is_literal(modifier) else -0.1
    if isinstance(modifier, f.Aggregate | f.Superlative | f.Apply) and modifier.of is not None:
        return _figure_fit(head, modifier)
    if isinstance(modifier, f.Of):
        return _owner_fit(graph, head, modifier.owner)
    if isinstance(modifier, f.Quantified):
        return _count_fit(graph, head, modifier)
    if is_literal(modifier):
        return _literal_fit(graph, head, modifier)
    return _apart(graph, head, modifier) - _is_feeble(head)


def senses_of(form: Form | f.Relation) -> tuple[SchemaSense, ...]:
    return (form.referent or ()) if isinstance(form, f.Noun | f.Relation) else ()


def _on_figure_fit(figure: f.Aggregate, modifier: Form) -> float | None:
    if figure == f.Aggregate("amount") and isinstance(modifier, f.Compare):
        return None  # "how much more than Ann" is a difference, and no bound on the amount
    return _TYPED + 0.05 if figure.function != "count" or figure.of is None else _TYPED - 0.05


def _own_fit(graph: Graph, form: Form) -> float | None:
    """A verb may name the column of its object: "born in 1990", "earns over 50k"."""
    if not isinstance(form, f.Join) or form.object is None or not is_literal(form.object):
        return 0.0
    noun = f.Noun("", senses_of(form.relation))
    if form.relation.verb == "be":
        return 0.0
    return min(_literal_fit(graph, noun, form.object) or 0.0, _TYPED)


def _is_feeble(head: Form) -> float:
    """Names, pronouns and amounts take modifiers less readily than nouns for things do."""
    if isinstance(head, f.Pronoun):
        return 0.1
    senses = senses_of(head)
    is_amount = senses and senses[0].facet and senses[0].facet.is_amount
    return 0.04 if is_amount or is_literal(head) else 0.0


def _leaves(form: Form) -> Iterator[Form]:
    if isinstance(form, f.And | f.Or | f.Several):
        for part in form.parts:
            yield from _leaves(part)
    elif isinstance(form, f.Not | f.Join):
        inner = form.part if isinstance(form, f.Not) else form.object
        yield from _leaves(inner) if inner else ()
    else:
        yield form


def _literal_fit(graph: Graph, head: Form, literal: Form) -> float | None:
    senses = senses_of(head)
    return min(_leaf_fit(graph, head, senses, leaf) for leaf in _leaves(literal))


def _leaf_fit(graph: Graph, head: Form, senses: tuple[SchemaSense, ...], leaf: Form) -> float:
    if isinstance(leaf, f.Entity):
        pairs = (_name_fit(s, h) + (s.score + h.score) for s in senses for h in leaf.referent)
        astray = _ASTRAY if all(holder.is_faint for holder in leaf.referent) else 0.0
        return max(astray + _apart(graph, head, leaf) - _is_feeble(head), *pairs, -1)
    if not isinstance(leaf, f.Value | f.Compare):
        return 0.0
    fits = [sense.score + _bound_fit(sense, leaf) for sense in senses if applies(sense, leaf)]
    return max([*fits, 0.0 if _finds_its_column(leaf) else _ASTRAY + 0.1 * (not senses)])


def _name_fit(sense: SchemaSense, holder: Holder) -> float:
    if sense.facet is holder.facet:
        return _HELD
    if sense.facet is None and sense.schema is holder.schema:
        return _NAMED if holder.facet in holder.schema.label or holder.facet.is_key else -1
    return -1


def _bound_fit(sense: SchemaSense, bound: f.Value | f.Compare) -> float:
    if isinstance(bound, f.Compare):
        return _TYPED + 0.1 * is_literal(bound.standard) if sense.facet else -0.2
    if (
        sense.facet
        and sense.schema
        and not sense.facet.is_time
        and sense.schema.has_year(bound.value)
    ):
        return 0.0
    return (_HELD if is_had(sense, bound) else 0.1) - (0 if sense.facet else 0.4)


def _finds_its_column(bound: f.Value | f.Compare) -> bool:
    """Whether a bound says what it is about: "older than 30", "before 2009", "over 5 kg"."""
    if isinstance(bound, f.Compare) and (bound.scale or bound.sense == "time"):
        return True
    values = [part for part in f.walk(bound) if isinstance(part, f.Value)]
    return all(
        v.kind not in ("number", "text") or v.unit or v.value in range(1500, 2200) for v in values
    )


def _owner_fit(graph: Graph, head: Form, owner: Form) -> float | None:
    if is_literal(owner):
        return _literal_fit(graph, head, owner)
    own, others = senses_of(head), senses_of(head_of(owner))
    if any(s.facet and s.facet is o.facet for s in own[:2] for o in others[:2]):
        return -0.1  # the header as a whole is a better link than its words are
    if isinstance(head, f.Noun) and is_verb_form(head.text.split()[0], past=True) and others:
        return _apart(graph, head, owner) - 0.3  # "players eliminated" is likelier a clause
    is_amount = bool(others) and all(o.facet and o.facet.is_amount for o in others)
    return _apart(graph, head, owner) - 0.15 * is_amount


def _count_fit(graph: Graph, head: Form, counted: f.Quantified) -> float | None:
    """ "5 laps" is a cell, and "5 flights" a count."""
    if isinstance(counted.quantity, str):
        return 0.0
    senses = senses_of(head)
    if not senses or isinstance(counted.of, f.Aggregate):
        return _TYPED if isinstance(counted.of, f.Aggregate) else -0.2
    is_year = any(getattr(v, "value", 0) in range(1500, 2200) for v in f.walk(counted.quantity))
    columns = tuple(sense for sense in senses if sense.facet)
    cell = _literal_fit(graph, f.Noun("", columns), counted.quantity) or 0.0
    return max(cell, 0.0 if is_year else _NAMED - 0.1 * bool(senses[0].facet))


def _figure_fit(head: Form, figure: f.Aggregate | f.Superlative | f.Apply) -> float | None:
    if isinstance(head, f.Entity | f.Pronoun):
        return -0.1
    if isinstance(figure, f.Aggregate) and figure.function not in ("count", "amount"):
        senses = senses_of(head)
        is_countable = figure.function == "sum" or isinstance(figure.of, f.Aggregate)
        if senses and not any(s.facet and s.facet.numbers for s in senses):
            return -0.2 if is_countable else -0.6
    return 0.0


def _apart(graph: Graph, head: Form, modifier: Form) -> float:
    """A modifier likelier belongs to the noun whose table is nearer to its own."""
    if len(graph.tables) == 1:
        return 0.0
    inner = next((p for p in f.walk(modifier) if isinstance(p, f.Noun | f.Entity)), None)
    ours, theirs = (getattr(form, "referent", None) or () for form in (head, inner))
    pairs = [(a, b) for a in ours[:6] for b in theirs[:6] if a.schema and b.schema]
    distances = ((graph.distance(a.schema, b.schema), a.score + b.score) for a, b in pairs)
    costs = [_APART if d is None else _PER_KEY * d + 0.1 * score for d, score in distances]
    return max(costs, default=0.0)
