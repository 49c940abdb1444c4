"""What names and states say of a thing: "in Paris", "inactive", "with a bonus"."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.placing import HINTED, find_column, is_hinted, place
from lmm_agent.tables.grounding.scope import Grounding, Thing, restrict
from lmm_agent.tables.linking.bounds import scaled
from lmm_agent.tables.linking.senses import Holder

# What speaks for a column: it is named beside the value, or it has the names of its table's rows.
_APPOSED, _LABEL = 0.7, 0.3
# And against: it names the subject itself, has the value only faintly, or as another's code.
_ITSELF, _FAINT, _CODE = 0.6, 0.7, 0.3


@restrict.register
def _name(name: f.Entity, g: Grounding, thing: Thing) -> None:
    scores = {holder: _likelihood(g, thing, holder) for holder in name.referent}
    best = max(scores.values())
    g.score += min(best, 0)
    node, holder = place(g, ((s - best, h.schema, h) for h, s in scores.items()), thing, name.text)
    # A value in several columns alike is sought in all, as a team is under "Home" and "Away".
    alike = [h for h, s in scores.items() if (h.schema, s) == (holder.schema, scores[holder])]
    alike = alike if holder is alike[0] else [holder]
    g.take(len(alike))
    tests = ([q.OneOf(q.Field(node, c.name), cells) for c, cells in h.cells] for h in alike)
    g.add(q.any_of([q.all_of([*test]) for test in tests]), is_exact=True)
    g.spent.add(name)
    is_label = holder.facet in holder.schema.label
    is_itself = is_label and node == thing.node and thing.facet in (None, holder.facet)
    if is_itself and thing.sense and (verb := _unknown_verb(g, thing)):
        g.doubts.append(("relation", verb))  # those who "report to Ann" are not Ann
    thing.named_by, thing.node = holder.facet, thing.node or node
    if holder.facet is thing.facet or (node == thing.target and is_label):
        thing.is_pinned = thing.is_used = True


def _unknown_verb(g: Grounding, thing: Thing) -> str:
    relation = g.relation if thing is g.subject else None
    is_unknown = relation and relation.referent is None and relation.verb not in ("be", "have")
    return relation.verb if relation and is_unknown else ""


def _likelihood(g: Grounding, thing: Thing, holder: Holder) -> float:
    """How likely a name is to stand in this column, by what it is said of."""
    relation, facet, schema = g.relation, holder.facet, holder.schema
    is_apposed = relation is None or relation.verb == "be" or thing is not g.subject
    score = holder.score + HINTED * is_hinted(g, schema, facet)
    if facet is thing.facet:
        is_owner = relation == f.Relation(preposition="of")  # "the manager of Ann" is not Ann
        return score + (-0.1 if is_owner else _APPOSED * is_apposed)
    if holder.how == "variant" and g.graph.is_joined and facet.column.labels[0].isupper():
        score -= _CODE * (facet.is_unique or g.graph.key_of(schema, facet) is not None)
    if facet in schema.label and holder.is_whole:
        is_own = thing.is_rows and thing.sense and thing.node and g.schema(thing.node) is schema
        # The albums that Ann has, and jazz albums, are not the albums of those names.
        is_other = is_own and g.graph.is_joined and (not is_apposed or thing.text.endswith("s"))
        score += _LABEL - _ITSELF * bool(is_other)
    return round(score - _FAINT * holder.is_faint + 0.02 * (facet in schema.label), 6)


@restrict.register
def _property(form: f.Property, g: Grounding, thing: Thing) -> None:
    if not isinstance(form.referent, str):  # "inactive"
        flag = find_column(g, thing, form.text, form.referent)
        if flag and state(g, flag, is_set=False):
            return
    elif isinstance(thing.value, q.Field):  # "missing"
        g.add(q.Filled(replace(thing.value, part=""), is_negated=form.referent == "empty"))
        thing.is_used = thing.is_pinned = True
        return
    raise UnclearError(f'The table does not say which rows are "{form.text}". Name a column.')


def state(g: Grounding, thing: Thing, *, is_set: bool = True) -> bool:
    """That a flag is set, or that there is something in a column. False if all rows have that."""
    facet, field = thing.facet, thing.value
    if facet is None or not isinstance(field, q.Field):
        return False
    test: q.Condition
    if facet.flag and facet.flag[1]:
        test, is_set = q.OneOf(field, facet.flag[not is_set]), True
    elif facet.is_amount and facet.has_gaps:
        test = q.Compare(scaled(field, facet), "ne", 0)
    elif facet.has_empties or not field.node.table.is_complete:
        test = q.Filled(replace(field, part=""))
    else:
        return False
    g.add(test if is_set else q.Not(test))
    thing.is_used = True
    return True
