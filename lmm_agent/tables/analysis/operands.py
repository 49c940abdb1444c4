"""Grounds the phrases of an analysis, and sorts the things that they stand for by their roles."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.tables import query as q
from lmm_agent.tables.analysis.linking import ANYTHING
from lmm_agent.tables.grounding.checks import UnsoundError
from lmm_agent.tables.grounding.placing import column, measure_of, node_of
from lmm_agent.tables.grounding.question_words import resolve
from lmm_agent.tables.grounding.scope import Grounding, Thing, denote, restrict

_GRAPH = ("assuming", "causes", "cause")


@dataclass(slots=True)
class Operands:
    """The ``columns`` and figures in each role, and the ``rows`` that the question names.

    ``given`` is what follows "if". ``graph`` has the phrases around each "causes", in order, and
    ``cells`` what the names stand for.
    """

    columns: dict[str, list[Thing]] = field(default_factory=lambda: defaultdict(list))
    rows: list[Thing] = field(default_factory=list)
    cues: set[str] = field(default_factory=set)
    sizes: list[float] = field(default_factory=list)
    given: list[q.Condition] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    graph: list[tuple[str, list[Thing]]] = field(default_factory=list)

    @property
    def first(self) -> Thing | None:
        return next(iter([*self.columns["of"], *self.columns["on"], *self.rows]), None)


def ground_operands(form: f.Form, g: Grounding) -> Operands:
    """What is said with no noun of its own is grounded last, as said of the first thing."""
    found = Operands()
    later: list[tuple[str, Sequence[f.Form]]] = []
    names = (part.referent[0] for part in f.walk(form) if isinstance(part, f.Entity))
    found.cells = [cell for name in names for cell in name.cells[0][1]]
    for role, phrase in _roles(form):
        if phrase is None:
            _note_cue(found, role)
            continue
        head, *modifiers = f.conjuncts(phrase)
        if role == "if":
            supposed = modifiers if head == ANYTHING else [f.Join(f.Relation(), phrase)]
            later.append((role, _settings(phrase) or supposed))
        elif head == ANYTHING:
            later.append((role, modifiers))
        else:
            near = found.first and Thing(found.first.node)
            for thing in denote(phrase, g, near, "owner"):
                _file(found, g, role, thing)
    if found.first is None:
        raise UnclearError("It is not clear what is to be analysed. Name a column.")
    for role, said in later:
        with g.nested() as scope:
            for modifier in said:
                _say_of(modifier, g, Thing(node_of(g, found.first)))
        if role == "if":
            found.given += scope.conditions
            scope.conditions = []
        g.scope.absorb(scope)
    return found


def _say_of(modifier: f.Form, g: Grounding, thing: Thing) -> None:
    if isinstance(modifier, f.Holds) and isinstance(value := modifier.predicate, f.Value):
        setting = denote(modifier.subject, g, thing, "object")[0]
        g.add(q.Compare(measure_of(setting), "eq", value.value))
        g.spent.add(value)
    else:
        restrict(modifier, g, thing)


def _settings(phrase: f.Form) -> list[f.Form]:
    """ "If the distance were 2000" sets that column, though no row has it and a year might."""
    parts = [p for p in f.walk(phrase) if not isinstance(p, f.And | f.Several) and p != ANYTHING]
    links = (f.Relation(), f.Relation("be"))
    said = [p for p in parts if not (isinstance(p, f.Join) and p.relation in links)]
    settings: list[f.Form] = [
        f.Holds(noun, value)
        for noun, value in zip(said[::2], said[1::2], strict=False)
        if isinstance(noun, f.Noun) and noun.referent[0].facet and noun.referent[0].facet.is_amount
        if isinstance(value, f.Value)
        and (value.kind, value.unit, value.high) == ("number", "", None)
    ]
    return settings if 2 * len(settings) == len(said) else []


def _roles(form: f.Form) -> list[tuple[str, f.Form | None]]:
    """A follow-up may have added modifiers, beside the method or beside its operands."""
    method, *outer = f.conjuncts(form)
    operands, *inner = f.conjuncts(getattr(method, "of", None) or ANYTHING)
    parts = operands.parts if isinstance(operands, f.Several) else (operands,)
    roles = [(part.function, part.of) for part in parts if isinstance(part, f.Apply)]
    if len(roles) < len(parts):
        raise UnclearError("It is not clear how that bears on the analysis. Ask for it in full.")
    return [*roles, *(("of", f.conjoin(ANYTHING, modifier)) for modifier in (*inner, *outer))]


def _note_cue(found: Operands, cue: str) -> None:
    name, _, size = cue.partition("=")
    found.cues.add(name)
    found.sizes += [float(size)] if size else []
    if name in _GRAPH:
        found.graph.append((name, []))


def _file(found: Operands, g: Grounding, role: str, thing: Thing) -> None:
    if thing.unknown and thing.unknown.scale:
        thing.node = thing.node or (found.first.node if found.first else None)
        thing = resolve(g, thing)
    elif thing.unknown:
        raise UnclearError("It is not clear what is to be analysed. Name a column.")
    if thing.amount:  # "sales", in a table of sales
        thing = column(g, node_of(g, thing), thing.amount)
    if any(thing is group for group, _ in g.groups):
        return
    if thing.is_rows or thing.is_pinned:
        found.rows.append(thing)
    elif role in _GRAPH:
        found.graph[-1][1].append(thing)
    else:
        found.columns[role].append(thing)


def arrows(graph: list[tuple[str, list[Thing]]]) -> list[tuple[Thing, Thing]]:
    """In "A causes B and C causes D", the last thing before a "causes" is its subject."""
    found: list[tuple[Thing, Thing]] = []
    subjects: list[Thing] = []
    for at, (word, things) in enumerate(graph):
        following = graph[at + 1][0] if at + 1 < len(graph) else "assuming"
        if word == "assuming":
            subjects = things
            continue
        objects = things if following == "assuming" else things[:-1]
        if following == "cause" or not (subjects and objects):
            raise UnsoundError('State each cause by itself: "assuming A causes B and B causes C".')
        found += ((cause, effect) for cause in subjects for effect in objects)
        subjects = things[-1:]
    if graph and not found:
        raise UnsoundError('State each cause by itself: "assuming A causes B and B causes C".')
    return found
