"""How sure a reading is. Each sign of a misreading has a weight, which it takes off."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Ask
from lmm_agent.tables import query as q
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.grounding.search import Attempt

LEAST_CONFIDENCE = 0.67
"""Below this, a reading is about as often wrong as right, and is refused."""

_SUREST, _NOTES, _RIVALS = 0.96, 0.08, 0.1
_LONG_FORM, _MANY_TABLES, _MANY_COLUMNS = 16, 4, 5
_REMOTE = (-0.375, -0.625)  # scores of groundings that took many keys or lesser senses


def confidence(attempt: Attempt, query: q.Query, *, has_notes: bool, has_rivals: bool) -> float:
    """From 0 to 1. Of two readings, the one with more is right more often."""
    signs = sum(weight * sign(attempt, query) for sign, weight in _SIGNS)
    return round(max(_SUREST - max(signs, 0) - _NOTES * has_notes - _RIVALS * has_rivals, 0), 2)


def _in_pieces(attempt: Attempt, _: q.Query) -> float:
    """The grammar did not read it whole, or a phrase has no word that ties it in."""
    joins = (part for part in f.walk(_said(attempt)) if isinstance(part, f.Join))
    parts = 1 if isinstance(attempt.plan, Study) else attempt.reading.parts  # a method ties them
    return min(parts - 1, 2) + any(join.relation == f.Relation() for join in joins)


def _strained(attempt: Attempt, _: q.Query) -> float:
    return min(attempt.grounding.strained, 0.6)


def _long(attempt: Attempt, _: q.Query) -> float:
    size = sum(1 for _ in f.walk(_said(attempt))) * (not isinstance(attempt.plan, Study))
    return (size >= _LONG_FORM) + (size >= _LONG_FORM + 4)


def _guessed_verb(attempt: Attempt, _: q.Query) -> float:
    return any(kind in ("verb", "bare light") for kind, _ in attempt.grounding.doubts)


def _many_tables(attempt: Attempt, query: q.Query) -> float:
    """Each key that the question does not name may be the wrong way between two tables."""
    return len(attempt.grounding.placed) >= _MANY_TABLES


def _across_tables(attempt: Attempt, query: q.Query) -> float:
    """What is plain in one table leaves open, among several, which of them it is about."""
    g, parts = attempt.grounding, list(f.walk(_said(attempt)))
    if len(g.placed) < 2:
        return 0
    has_choice = any(isinstance(part, f.Or) for part in parts)
    openness = (f.Unknown("thing") in parts) + (f.Unknown("person") in parts) / 2
    openness *= not any(isinstance(part, f.Aggregate) for part in parts)  # "how many" has no noun
    inner = [part for part in q.parts_of(query.where, deep=True) if isinstance(part, q.Query)]
    is_nested = any(not each.per and _has_figure(each) for each in inner)
    has_pronoun = any(isinstance(part, f.Pronoun) for part in parts)
    remoteness = sum(g.score + g.strained < least for least in _REMOTE)
    return has_choice + openness + is_nested + (has_pronoun + remoteness) / 2


def _part_of_a_cell(attempt: Attempt, _: q.Query) -> float:
    """A name that is only some words of a cell, and more so of several or of a long one."""
    names = (part.referent[0] for part in f.walk(attempt.form) if isinstance(part, f.Entity))
    cells = [cell for name in names if not name.is_whole for cell in name.cells[0][1]]
    is_loose = len(cells) > 1 or any(cell.count(" ") > 5 for cell in cells)
    return bool(cells) + (is_loose and _is_nameless(attempt))


def _in_any_column(attempt: Attempt, query: q.Query) -> float:
    choices = (part for part in q.parts_of(query.where, deep=True) if isinstance(part, q.Or))
    return any(len({(x.node, x.column) for x in q.fields_of(choice)}) > 1 for choice in choices)


def _inner_ranking(_: Attempt, query: q.Query) -> float:
    return any(isinstance(part, q.Order) for part in q.parts_of(query.where, deep=True))


def _whole_rows(attempt: Attempt, query: q.Query) -> float:
    """Every column is shown because none was asked for."""
    is_asked = f.Unknown("everything") in f.walk(attempt.form)
    is_asked |= isinstance(attempt.plan, Study)
    return len(query.outputs) >= _MANY_COLUMNS and not is_asked and _is_nameless(attempt)


def _echo(_: Attempt, query: q.Query) -> float:
    """All that is shown is a value that the question gives."""
    tests = query.where.parts if isinstance(query.where, q.And) else (query.where,)
    named = (test for test in tests if isinstance(test, q.OneOf) and not test.is_negated)
    given = [t.field for t in named if isinstance(t.values, tuple) and len(t.values) == 1]
    return not query.limit and all(output in given for output in query.outputs)


def _unknown_rows(attempt: Attempt, query: q.Query) -> float:
    """A table with no name does not say what a row is, which matters most in groups."""
    is_nested = any(isinstance(part, q.Query) for part in q.parts_of(query.where))
    is_ranked = bool(query.group_by and query.limit)
    return _is_nameless(attempt) * (1 + 2 * is_nested + 3 * is_ranked)


def _has_figure(query: q.Query) -> bool:
    return any(isinstance(part, q.Aggregate) for part in q.parts_of(query, deep=True))


def _said(attempt: Attempt) -> f.Form:
    """The form of the question itself, without any earlier one that it amends."""
    act = attempt.reading.act
    return act.form if isinstance(act, Ask) else attempt.form


def _is_nameless(attempt: Attempt) -> bool:
    g = attempt.grounding
    return not any(g.schema(node).own for node in g.placed)


_SIGNS: Sequence[tuple[Callable[[Attempt, q.Query], float], float]] = (
    (_in_pieces, 0.08),
    (_strained, 0.4),
    (_long, 0.09),
    (_guessed_verb, 0.06),
    (_many_tables, 0.14),
    (_across_tables, 0.19),
    (_part_of_a_cell, 0.13),
    (_in_any_column, 0.14),
    (_inner_ranking, 0.2),
    (_whole_rows, 0.3),
    (_echo, 0.3),
    (_unknown_rows, 0.06),
)
