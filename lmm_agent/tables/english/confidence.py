"""How sure a reading is. Each sign of a misreading adds its weight to the log odds of one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import exp

from lmm_agent.logic import forms as f
from lmm_agent.tables import query as q
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.english.search import Grounded
from lmm_agent.tables.linking.senses import Holder

LEAST_CONFIDENCE = 0.6
"""Below this, a reading is wrong too often, and is refused."""

_NO_SIGN, _NOTES = -3.0, 0.4
_MANY_TABLES, _MANY_COLUMNS, _CELLS_COMPARED = 4, 5, 2_000


def confidence(attempt: Grounded, query: q.Query, *, has_notes: bool) -> float:
    """From 0 to 1: about the share of such readings that are right."""
    signs = sum(weight * sign(attempt, query) for sign, weight in _SIGNS)
    return round(1 / (1 + exp(_NO_SIGN + signs + _NOTES * has_notes)), 2)


def _in_pieces(attempt: Grounded, query: q.Query) -> float:
    """The grammar did not read it whole. The conditions of a look-up may stand in any order."""
    if isinstance(attempt.plan, Study) or _is_look_up(query):
        return 0
    joins = (part for part in f.walk(attempt.form) if isinstance(part, f.Join))
    return min(attempt.reading.parts - 1, 2) + any(j.relation == f.Relation() for j in joins)


def _strained(attempt: Grounded, _: q.Query) -> float:
    return min(attempt.grounding.strained, 0.6)


def _remote(attempt: Grounded, _: q.Query) -> float:
    """It took many keys, or the lesser senses of its words."""
    g = attempt.grounding
    return min(-g.score - g.strained - g.spare, 1)


def _across_tables(attempt: Grounded, _: q.Query) -> float:
    """Each key that the question does not name may be the wrong way between two tables."""
    placed = attempt.grounding.placed
    is_twice = len({node.table for node in placed}) < len(placed)
    return (len(placed) > 1) + (len(placed) >= _MANY_TABLES) + is_twice


def _loose_column(attempt: Grounded, _: q.Query) -> float:
    """A column is named by a part of its name, or named and not used."""
    things = attempt.grounding.mentioned
    is_part = any(thing.sense and thing.sense.how == "part" for thing in things)
    return is_part + any(thing.facet and not thing.is_used for thing in things)


def _bare_what(attempt: Grounded, query: q.Query) -> float:
    """No noun says what is asked for."""
    is_figure = any(isinstance(part, q.Aggregate) for part in q.parts_of(query, deep=True))
    return f.Wh("thing") in f.walk(attempt.form) and not is_figure


def _part_of_a_cell(attempt: Grounded, _: q.Query) -> float:
    """A name that is only some words of a cell, and more so of several or of a long one."""
    names = (part.referent[0] for part in f.walk(attempt.form) if isinstance(part, f.Entity))
    cells = [cell for name in names if not name.is_whole for cell in name.cells[0][1]]
    is_loose = len(cells) > 1 or any(cell.count(" ") > 5 for cell in cells)
    return bool(cells) + (is_loose and _is_nameless(attempt))


def _also_in_others(attempt: Grounded, query: q.Query) -> float:
    """A count for "Miami" leaves out "Miami Beach", which may be meant too."""
    if not any(map(q.is_figure, query.outputs)):
        return 0
    names = (part.referent[0] for part in f.walk(attempt.form) if isinstance(part, f.Entity))
    kinds = (name for name in names if name.is_whole and not _is_a_row(name))
    for facet, cells in (name.cells[0] for name in kinds):
        others = (cell for cell in facet.column.labels[:_CELLS_COMPARED] if cell not in cells)
        if any(f" {cells[0]} " in f" {cell.replace(',', ' ')} " for cell in others):
            return 1
    return 0


def _is_a_row(name: Holder) -> bool:
    """Whether it is what one row of a named table is called, as "Rock" is among genres."""
    return bool(name.schema.own) and name.facet in name.schema.label and name.facet.is_unique


def _alternatives(attempt: Grounded, query: q.Query) -> float:
    """A value may be in any of some columns, or an "and" was read as "or"."""
    choices = (part for part in q.parts_of(query.where, deep=True) if isinstance(part, q.Or))
    is_open = any(len({(x.node, x.column) for x in q.fields_of(c)}) > 1 for c in choices)
    is_added = all(getattr(output, "function", "") == "sum" for output in query.outputs)
    return is_open + bool(attempt.grounding.contrasts and _is_nameless(attempt) and not is_added)


def _number_in_text(_: Grounded, query: q.Query) -> float:
    """The first number of a text need not be the one that is meant."""
    is_read = any(field.part == "number" for field in q.fields_of(query, deep=True))
    return is_read and not _is_look_up(query)


def _inner_ranking(_: Grounded, query: q.Query) -> float:
    return any(isinstance(part, q.Order) for part in q.parts_of(query.where, deep=True))


def _unasked_groups(attempt: Grounded, query: q.Query) -> float:
    """Cells beside a figure made more groups than the question names."""
    g, columns = attempt.grounding, {field.column for field in query.group_by}
    return len(g.placed) == 1 and len(columns) > len(g.groups) + 1


def _whole_rows(attempt: Grounded, query: q.Query) -> float:
    """Every column is shown because none was asked for."""
    is_asked = f.Wh("everything") in f.walk(attempt.form)
    is_asked |= isinstance(attempt.plan, Study)
    return len(query.outputs) >= _MANY_COLUMNS and not is_asked and _is_nameless(attempt)


def _echo(_: Grounded, query: q.Query) -> float:
    """All that is shown is a value that the question gives."""
    tests = query.where.parts if isinstance(query.where, q.And) else (query.where,)
    named = (test for test in tests if isinstance(test, q.OneOf) and not test.is_negated)
    given = [t.field for t in named if isinstance(t.values, tuple) and len(t.values) == 1]
    return not query.limit and all(output in given for output in query.outputs)


def _unknown_rows(attempt: Grounded, query: q.Query) -> float:
    """A table with no name does not say what a row is, which matters once rows are counted."""
    return _is_nameless(attempt) and not _is_look_up(query)


def _is_look_up(query: q.Query) -> bool:
    """Whether it shows one column of the rows whose own cells meet some conditions."""
    parts = q.parts_of([query.outputs, query.where])
    is_plain = not any(isinstance(part, q.Aggregate | q.Query | q.Beside) for part in parts)
    return is_plain and len(query.outputs) == 1 and query.where != q.And() and not query.limit


def _is_nameless(attempt: Grounded) -> bool:
    g = attempt.grounding
    return not any(g.schema(node).own for node in g.placed)


# The weights are those of a logistic regression on labelled questions, rounded.
_SIGNS: Sequence[tuple[Callable[[Grounded, q.Query], float], float]] = (
    (_in_pieces, 0.35),
    (_strained, 1.3),
    (_remote, 1.5),
    (_across_tables, 0.8),
    (_loose_column, 0.55),
    (_bare_what, 1.0),
    (_part_of_a_cell, 0.9),
    (_also_in_others, 1.5),
    (_alternatives, 1.4),
    (_number_in_text, 0.6),
    (_inner_ranking, 1.6),
    (_unasked_groups, 2.2),
    (_whole_rows, 1.5),
    (_echo, 3.2),
    (_unknown_rows, 1.25),
)
