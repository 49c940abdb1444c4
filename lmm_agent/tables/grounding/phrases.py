"""What nouns, names, pronouns, lists and "of" stand for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from lmm_agent.language.terms import term_of
from lmm_agent.logic import forms as f
from lmm_agent.logic.english import english
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.semantics.keywords import keywords
from lmm_agent.semantics.noun_phrases import BE, HAVE, is_literal, narrowed
from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.attributes import state
from lmm_agent.tables.grounding.placing import anchor, column, node_of, place, thing_of
from lmm_agent.tables.grounding.question_words import answers
from lmm_agent.tables.grounding.scope import Grounding, Ranking, Role, Thing, denote, restrict
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.schema import Schema
from lmm_agent.tables.linking.senses import SchemaSense
from lmm_agent.tables.linking.words import nouns, terms_of

_SLIGHTLY, _CLEARLY = 0.12, 0.35
_BORROWED = 0.6
_NEAR_ENOUGH = -0.4  # a sense that scores more than this competes with the best


@denote.register
def _noun(form: f.Noun, g: Grounding, near: Thing | None, role: Role) -> list[Thing]:
    senses: Sequence[SchemaSense] = form.referent
    options = [(s.score + _prior(g, s, senses, role), s.schema, s) for s in senses if s.schema]
    g.wants_distinct = False
    if senses[0].schema is None and (not options or role != "asked"):
        if senses[0].how == "guess":
            g.doubts.append((role, form.text))
        return [Thing(anchor(g, near), text=form.text, sense=senses[0])]
    node, sense = place(g, options, near, form.text)
    if sense.how == "label":
        found = [column(g, node, facet, form.text) for facet in g.schema(node).label]
    else:
        found = [thing_of(g, node, each, form.text) for each in _twins(g, sense, senses, role)]
    if sense.facet is None and any(term in _nouns_for_money() for term in terms_of(form.text)):
        own = (s.facet for s in senses if s.schema is sense.schema and s.score > _NEAR_ENOUGH)
        found[0].amount = next((c for c in own if c and c.is_money and c.adds_up), None)
    g.mentioned += found
    return found


def _nouns_for_money() -> frozenset[str]:
    """ "The most sales" may be their amount, where "the most orders" is their number."""
    return nouns("columns", "proceeds") | nouns("columns", "takings") | nouns("columns", "outlay")


def _twins(
    g: Grounding, sense: SchemaSense, senses: Sequence[SchemaSense], role: Role
) -> list[SchemaSense]:
    """ "The average length" is that of each column that is called so."""
    twins = [s for s in senses if (s.schema, s.score) == (sense.schema, sense.score) and s.facet]
    is_listed = role in ("asked", "operand") and twins[:1] == [sense] and not sense.part
    if not is_listed or any(twin.facet and twin.facet.is_key for twin in twins):
        return [sense]
    g.take(len(twins))
    return twins


def _prior(g: Grounding, sense: SchemaSense, senses: Sequence[SchemaSense], role: Role) -> float:
    """Between a table and a column of the same name."""
    schema, facet = sense.schema, sense.facet
    if schema is None or sense.how == "label":
        return 0.0
    if facet is None:
        kinds = (s.facet for s in senses if s.schema is schema and s.score > _NEAR_ENOUGH)
        if g.wants_distinct and any(c and not c.is_unique and not c.is_amount for c in kinds):
            return -_CLEARLY  # rows always differ
        is_nameless = role == "asked" and not schema.label
        is_unfit = is_nameless and (g.graph.is_joined or sense.how != "whole")
        is_one_each = role == "group" and not g.graph.is_joined
        is_one_each &= not (schema.people and sense.how == "synonym")  # "by person"
        return -_CLEARLY * (is_unfit or is_one_each)
    near = (s for s in senses if s.facet is None and s.how == "whole" and s.score > _NEAR_ENOUGH)
    tables = [s.schema for s in near]
    if key := g.graph.key_of(schema, facet):  # "artist" is their table sooner than the key to it
        return -_SLIGHTLY * (g.graph.schemas[key.parent] in tables)
    if facet.is_key and sense.how == "part" and role == "asked" and schema not in tables:
        is_named = any(s.facet in schema.label and s.score == sense.score for s in senses)
        return -_SLIGHTLY * is_named  # a "country" is its "Country name", not its "Country code"
    return _against_table(schema, facet, sense, role) if schema in tables else 0.0


def _against_table(schema: Schema, facet: LinkableColumn, sense: SchemaSense, role: Role) -> float:
    if facet.flag and sense.how != "synonym":
        return _CLEARLY
    if sense.how != "whole":
        return -_SLIGHTLY * (sense.how == "part")
    if facet.is_place:  # "flights" are the rows, although a column has their numbers
        return -_CLEARLY
    is_handle = facet is schema.facets[0] and facet.is_text and facet.is_unique
    if is_handle and schema.is_named and facet not in schema.label:
        return -_SLIGHTLY  # "customers" are shown by name, although a column has their handles
    is_kind = role == "asked" or not (facet.is_unique or facet in schema.label)
    return _SLIGHTLY * (facet.is_amount or (facet.is_text and is_kind))


@denote.register
def _named(form: f.Entity | f.Or, g: Grounding, near: Thing | None, role: Role) -> list[Thing]:
    if is_literal(form):
        return [_picked(form, g, near)]
    if isinstance(form, f.Or) and role == "asked":
        return denote(f.Several(form.parts), g, near, role)
    raise UnclearError('It is not clear what "or" joins. Ask about each in turn.')


def _picked(literal: f.Form, g: Grounding, near: Thing | None) -> Thing:
    """The rows that a name picks out."""
    thing = Thing(near.place if near else None, text=getattr(literal, "text", ""))
    restrict(literal, g, thing)
    if not g.scope.conditions or not (field := q.fields_of(g.scope.conditions[-1])[0]).column:
        raise UnclearError("It is not clear which rows are meant. Name them.")
    thing.node, thing.named_by = field.node, g.facet(field)
    return thing


@denote.register
def _pronoun(form: f.Pronoun, g: Grounding, near: Thing | None, role: Role) -> list[Thing]:
    subject = near or g.subject or next(iter(g.mentioned), None)
    return [Thing(subject.place if subject else None, text=form.text, is_used=True)]


@denote.register
def _unknown(form: f.Wh, g: Grounding, near: Thing | None, role: Role) -> list[Thing]:
    node = near.place if near else None
    return [Thing(node, text=form.scale.text if form.scale else "", unknown=form)]


@denote.register
def _several(form: f.Several, g: Grounding, near: Thing | None, role: Role) -> list[Thing]:
    if is_literal(form):
        return [_picked(form, g, near)]
    found: dict[int, list[Thing]] = {}
    # "The name, and the age of singers": the phrase with an owner says where the others are.
    for at, part in sorted(enumerate(form.parts), key=lambda pair: isinstance(pair[1], f.Noun)):
        found[at] = denote(part, g, near, role)
        first = found[at][0]
        near = near or first.owner or (first if first.is_rows else Thing(first.node))
    return [thing for at in sorted(found) for thing in found[at]]


@denote.register
def _narrowed(form: f.And, g: Grounding, near: Thing | None, role: Role) -> list[Thing]:
    head, *modifiers = form.parts
    if _is_guess(head) and (equated := _equated(modifiers)):  # "what team was the opponent"
        g.doubts.append(("object", english(head)))
        return denote(equated, g, near, role)
    if isinstance(head, f.Aggregate) and head.function == "count" and head.of and role == "asked":
        inner = [modifier for modifier in modifiers if not isinstance(modifier, f.Order | f.Adverb)]
        counted = f.head_of(head)
        facet = counted.referent[0].facet if isinstance(counted, f.Noun) else None
        if inner and not (facet and facet.is_amount):  # "how many people are under 40"
            outer = (modifier for modifier in modifiers if modifier not in inner)
            return denote(f.conjoin(narrowed(head, f.conjoin(*inner)), *outer), g, near, role)
    if isinstance(head, f.Wh) and head.scale and (mean := _on_average(head, modifiers)):
        return denote(mean, g, near, role)
    if isinstance(head, f.Wh) and (equated := _equated(modifiers)):
        return [_as(g, head, thing) for thing in denote(equated, g, near, role)]
    things, said = denote(head, g, near, role), len(g.scope.conditions)
    for modifier in modifiers:
        if is_literal(modifier):
            restrict(modifier, g, things[-1])
            continue
        subject, owner = things[0], things[0].owner
        if owner and owner.sense and (owner.is_rows or owner.target) and not subject.is_figure:
            subject = owner  # "the names of teams that won" is about the teams
        with g.under(g.subject, None):
            restrict(modifier, g, subject)
    things[0].is_described = len(g.scope.conditions) > said
    return things


def _is_guess(form: f.Form) -> bool:
    """Whether it is a noun that nothing in the tables has."""
    return isinstance(form, f.Noun) and (form.referent[0].schema, form.referent[0].how) == (
        None,
        "guess",
    )


def _is_cell_word(form: f.Form, owner: f.Form, thing: Thing) -> bool:
    """Whether it adds nothing to a column's name: "the price entry", "the away game"."""
    if not isinstance(form, f.Noun) or form.text.endswith("s") or thing.facet is None:
        return False
    sense = form.referent[0]
    if sense.schema is None:
        return True
    is_loose = sense.how == "synonym" and not (sense.factor or sense.sign or thing.target)
    if sense.facet is None:
        return is_loose and isinstance(owner, f.Noun) and not sense.schema.own
    is_stray = term_of(form.text) in sense.facet.terms - {sense.facet.head}  # "the snatch weight"
    is_stray &= isinstance(owner, f.Noun) and thing.is_measure and (form.text,) not in keywords()
    return thing.facet.numbers is not None and (is_stray or (is_loose and form.text == "value"))


def _equated(modifiers: list[f.Form]) -> f.Form | None:
    """In "who is the oldest nurse", the phrase that the question word stands for."""
    for modifier in modifiers:
        if isinstance(modifier, f.Join) and modifier.relation.verb == "be" and modifier.object:
            rest = (other for other in modifiers if other is not modifier)
            is_noun = isinstance(f.head_of(modifier.object), f.Noun)
            is_noun &= not any(map(_is_likeness, f.conjuncts(modifier.object)))
            return f.conjoin(modifier.object, *rest) if is_noun else None
    return None


def _is_likeness(modifier: f.Form) -> bool:
    """Whoever "is the same age as Ann" is no age."""
    is_same = isinstance(modifier, f.Compare) and modifier.operator == "eq"
    return is_same and any(isinstance(part, f.Entity) for part in f.walk(modifier))


def _on_average(measure: f.Wh, modifiers: list[f.Form]) -> f.Form | None:
    """ "How long is the average visit" asks for the average of how long visits are."""
    first, *rest = modifiers
    mean = first.object if isinstance(first, f.Join) and first.relation.verb == "be" else None
    if not (isinstance(mean, f.Aggregate) and mean.function in ("mean", "median") and mean.of):
        return None
    return replace(mean, of=f.conjoin(measure, f.Join(BE, mean.of), *rest))


def _as(g: Grounding, unknown: f.Wh, thing: Thing) -> Thing:
    """The thing itself if it is of the kind that is asked for, and else its place, time or size."""
    is_place = unknown.kind != "place" or bool(thing.facet and thing.facet.is_a("place"))
    if not thing.is_pinned and answers(unknown, thing) and is_place:
        return thing
    if unknown.kind == "thing" or (unknown.kind == "person" and thing.is_rows):
        return thing
    if isinstance(thing.value, q.Aggregate) and thing.value.function in ("min", "max"):
        form = f.Superlative(thing.value.function == "max")  # "when was the highest score"
        g.scope.rankings.append(Ranking(Thing(thing.node), thing.value.of, form.is_greatest, form))
    elif isinstance(thing.value, q.Aggregate) and thing.value.function in ("mean", "median"):
        raise UnclearError(f'It is not clear what "{english(unknown)}" asks of an average.')
    thing.is_used = True
    return Thing(thing.target or thing.node, unknown=unknown, owner=thing)


@denote.register
def _of(form: f.Of, g: Grounding, near: Thing | None, role: Role) -> list[Thing]:
    attribute, owner = form.attribute, form.owner
    if _is_quantity(owner):  # "the country of the most players"
        return denote(f.conjoin(attribute, f.Join(HAVE, owner)), g, near, role)
    if isinstance(owner, f.Pronoun):
        return denote(attribute, g, near, role)
    if is_literal(owner):
        things = denote(attribute, g, near, role)
        _of_literal(g, things[-1], owner, role)
        return things
    owners = denote(owner, g, near, "owner")
    if _is_guess(attribute) and owners[0].facet and not owners[0].is_pinned:  # "party affiliation"
        g.doubts.append(("object", english(attribute)))
        return owners
    if _is_cell_word(attribute, owner, owners[0]) and not owners[0].is_pinned:
        return owners
    if any(each.is_figure for each in owners):
        raise UnclearError(f'It is not clear whose "{english(attribute)}" is wanted.')
    with g.under(g.subject, None):
        things = denote(attribute, g, replace(owners[0], is_owner=True), role)
    is_lost = len(things) < len(owners) and any(owner.facet for owner in owners)
    g.strain(_BORROWED * (is_lost and role == "asked"))  # "the names of pilots and models of jets"
    for each in owners:
        things = [_owned(g, thing, each) for thing in things]
    return things


def _is_quantity(form: f.Form) -> bool:
    if isinstance(form, f.Quantified):
        is_ranked = any(isinstance(part, f.Superlative) for part in f.walk(form.of))
        return not (isinstance(form.quantity, str) or is_ranked)
    return isinstance(form, f.Superlative) and form.sense == "amount" and form.count == 1


def _of_literal(g: Grounding, thing: Thing, literal: f.Form, role: Role) -> None:
    """ "With a manager of Ann" gives the cell, where "the manager of Ann" asks for it."""
    is_apposed = role == "object" or thing.is_rows
    about = thing if is_apposed else replace(thing, target=None, is_used=True)
    with g.under(g.subject, g.relation if is_apposed else f.Relation(preposition="of")):
        restrict(literal, g, about)
    thing.is_pinned = about.is_pinned
    if not about.is_pinned:
        thing.owner = Thing(about.node, named_by=about.named_by)


def _owned(g: Grounding, thing: Thing, owner: Thing) -> Thing:
    """The attribute, now that its owner is known."""
    node, facet = node_of(g, owner), owner.facet
    if facet and isinstance(owner.value, q.Field) and not (owner.target or owner.is_pinned):
        if thing.facet is facet or _only_names(thing, facet):  # "the name of the city"
            thing.is_used = True
            return owner
        if thing.sense and thing.sense.part and facet.is_date:  # "the year of birth"
            thing.become(replace(owner, value=replace(owner.value, part=thing.sense.part)))
            thing.is_used = owner.is_used = True
            return thing
        if (facet.flag or facet.is_milestone) and not owner.is_used:  # "senior customers"
            state(g, owner)
    if (far := owner.target or node) != thing.node and (owner.is_rows or owner.target):
        g.add(q.Filled(q.Field(far)))
        g.strain(_BORROWED * _is_borrowed(g, thing, owner, far))
    owner.is_used |= thing.sense is not None and facet is not None and thing.sense.factor is facet
    owner.is_used |= not owner.is_measure and (thing.is_rows or _is_entity(g, owner))
    owner.attribute = owner.attribute or (None if thing.is_rows or thing.is_measure else thing)
    thing.owner, thing.is_distinct = thing.owner or owner, thing.is_distinct or owner.is_distinct
    return thing


def _is_borrowed(g: Grounding, thing: Thing, owner: Thing, own: q.JoinedTable) -> bool:
    """Whether "the name of the team" was taken for the name of something else."""
    terms, is_named = {*terms_of(thing.text)}, owner.sense and owner.sense.schema
    if not (is_named and thing.facet and terms <= nouns("columns", "name") | {"id"}):
        return False
    if own.determines(node_of(g, thing)) and not g.schema(own).is_named:
        return False  # a pilot's name may be kept in the table of people
    return thing.target != own and thing.facet.terms.isdisjoint(g.schema(own).own)


def _is_entity(g: Grounding, thing: Thing) -> bool:
    """Whether it names things that have attributes, as "player" does and "engine" may not."""
    facet = thing.facet
    subjects = [test.subject for test in g.scope.tests] + [r.subject for r in g.scope.rankings]
    if facet is None or thing.target or thing in subjects:
        return True
    return facet.is_key or facet.is_unique or facet.is_a("person")


def _only_names(thing: Thing, facet: LinkableColumn) -> bool:
    """Whether the attribute is a word for a name or an id, and its owner's column holds those."""
    terms = {*terms_of(thing.text)}
    if thing.is_pinned or facet.flag:
        return False
    is_name = facet.is_text and terms <= nouns("columns", "name")
    return is_name or (facet.is_key and terms <= nouns("columns", "key"))
