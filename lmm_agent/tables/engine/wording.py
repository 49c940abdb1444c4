"""Values, conditions and workflows in words, from the templates in ``table_answers.toml``."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from math import isfinite
from typing import assert_never

from lmm_agent.language.wordlists import grammar
from lmm_agent.tables.column import Cell
from lmm_agent.tables.engine import workflow as wf
from lmm_agent.tables.engine.fields import part_name

_LISTED = 10
_DECIMALS = 4
_SIGNS_IN_FRONT = "$£€¥₹"


def say(template: str, /, count: float | None = None, **slots: object) -> str:
    """Fill the template called "section.name". ``count`` also picks singular or plural."""
    section, name = template.split(".")
    text: str | list[str] = grammar("table_answers")[section][name]
    chosen = text if isinstance(text, str) else text[count != 1]
    return chosen.format(count=f"{count or 0:,}", **slots)


def listing(items: Iterable[str], conjunction: str = "and", *, most: int | None = None) -> str:
    """ "a, b and c", with no more than ``most`` of them named."""
    texts = list(items)
    if most is not None and len(texts) > most + 1:
        texts[most:] = [say("word.more", len(texts) - most)]
    if len(texts) < 2:
        return "".join(texts)
    return say(f"word.{conjunction}", rest=", ".join(texts[:-1]), last=texts[-1])


def spell(cell: Cell, unit: str = "", *, computed: bool = False) -> str:
    """A cell for people. Only a ``computed`` figure is rounded and has its thousands marked."""
    if cell is None or isinstance(cell, bool):
        return say("word.empty" if cell is None else f"word.{str(cell).lower()}")
    if not isinstance(cell, int | float):
        return " ".join(str(cell).split())
    size, marks = abs(cell), "," if computed and abs(cell) >= 10_000 else ""
    if isinstance(size, int):
        digits = f"{size:{marks}}"
    elif computed and isfinite(size) and 1 <= size < 1e15:
        digits = f"{size:{marks}.{_DECIMALS}f}".rstrip("0").rstrip(".")
    else:
        digits = f"{size:.{_DECIMALS if computed and size < 1 else 15}g}"
    sign = "-" if cell < 0 else ""
    if unit and unit[-1] in _SIGNS_IN_FRONT:
        return f"{sign}{unit}{digits}"
    return f"{sign}{digits}{' ' if unit[:1].isalpha() else ''}{unit}"


def heading(term: wf.Field | wf.Measure | wf.Position) -> str:
    """The name of a field or a measure, as it heads a column of a result."""
    match term:
        case str():
            return term
        case wf.DatePart(column, part):
            return say(f"field.{part}", column=column)
        case wf.NumberIn(column):
            return say("field.number", column=column)
        case wf.Position():
            return say("field.position")
        case wf.Aggregate(function, source):
            if source is None:
                return say("measure.rows")
            return say(f"measure.{function}", field=heading(source))
        case wf.Share(meeting, of):
            whole = say("measure.whole") if of is None else heading(wf.Aggregate("sum", of))
            if meeting is None:
                return say("measure.share", whole=whole)
            return say("measure.share_meeting", whole=whole, condition=describe(meeting))
    assert_never(term)


def describe(
    query: wf.Workflow | wf.Condition,
    inner: Mapping[wf.Workflow, tuple[wf.Value, ...]] | None = None,
) -> str:
    """A workflow as a noun phrase, or a condition as a clause.

    ``inner`` has the values of the workflows within it, if they have been run.
    """
    words = _Wording(inner or {})
    return words.workflow(query) if isinstance(query, wf.Workflow) else words.condition(query)


@dataclass(frozen=True, slots=True)
class _Wording:
    inner: Mapping[wf.Workflow, tuple[wf.Value, ...]] = field(default_factory=dict)

    def workflow(self, workflow: wf.Workflow) -> str:
        program = workflow.program
        text = self._program(program)
        if workflow.where != wf.EVERY_ROW:
            text = say("program.where", program=text, condition=self.condition(workflow.where))
        if isinstance(program, wf.Select):
            return self._ordered(self._grouped(text, program), program)
        return text

    def condition(self, condition: wf.Condition, *, nested: bool = False) -> str:
        match condition:
            case wf.And(parts) | wf.Or(parts):
                both = isinstance(condition, wf.And)
                if not parts:
                    return say("condition.always" if both else "condition.never")
                clauses = [self.condition(p, nested=nested or len(parts) > 1) for p in parts]
                text = listing(clauses, "and" if both else "or")
                return f"({text})" if nested and len(parts) > 1 else text
            case wf.Not(part):
                return self._denial(part)
            case wf.Empty(column):
                return say("condition.empty", field=column)
            case wf.At(positions):
                numbers = listing((str(place + 1) for place in positions), "or", most=_LISTED)
                return say("condition.at", value=numbers)
            case wf.Beside(where, anchor):
                return say(f"condition.{where}", condition=self.condition(anchor, nested=True))
        return self._test(condition)

    def _denial(self, part: wf.Condition) -> str:
        match part:
            case wf.Empty(column):
                return say("condition.filled", field=column)
            case wf.OneOf(source, other) | wf.Compare(source, "eq", other):
                value = self._operand(source, other)
                return say("condition.none_of", field=heading(source), value=value)
        return say("condition.not", condition=self.condition(part))

    def _test(self, test: wf.Test) -> str:
        match test:
            case wf.OneOf(source, values):
                return self._comparison(source, "eq", values) if values else say("condition.never")
            case wf.Compare(source, operator, other):
                return self._comparison(source, operator, other)
            case wf.Between(source, low, high):
                ends = {"low": self._operand(source, low), "high": self._operand(source, high)}
                return say("condition.between", None, field=heading(source), **ends)
            case wf.Matches(column, how, text):
                return say(f"condition.{how}", field=column, text=text)
            case wf.Like(column, pattern):
                return say("condition.like", field=column, text=pattern)
        assert_never(test)

    def _comparison(self, term: wf.Field | wf.Measure, operator: str, other: _Operand) -> str:
        dated = isinstance(other, date) and operator not in ("eq", "ne")
        template = f"{'date_operator' if dated else 'operator'}.{operator}"
        return say(template, field=heading(term), value=self._operand(term, other))

    def _operand(self, term: wf.Field | wf.Measure, other: _Operand) -> str:
        if isinstance(other, wf.Cell):
            return heading(other.field)
        if isinstance(other, wf.Workflow):
            text = self.workflow(other)
            if not self.inner.get(other):
                return f"({text})"
            values = (spell(value, computed=True) for value in self.inner[other])
            return say("condition.inner", value=listing(values, "or", most=_LISTED), workflow=text)
        if isinstance(other, tuple):
            return listing((self._operand(term, value) for value in other), "or", most=_LISTED)
        if isinstance(term, wf.DatePart) and isinstance(other, int):
            return part_name(term.part, other)
        return spell(other)

    def _program(self, program: wf.Program) -> str:
        match program:
            case wf.Select(outputs):
                names = listing(map(heading, outputs))
                template = "distinct" if program.distinct else "select"
                return say(f"program.{template if outputs else 'whole_rows'}", outputs=names)
            case wf.Combine(operation, left, right):
                sides = self._operand("", left), self._operand("", right)
                return say(f"program.{operation}", left=sides[0], right=sides[1])
            case wf.Breakdown(source):
                return say("program.breakdown", field=heading(source))
            case wf.Crosstab(down, across):
                return say("program.crosstab", down=heading(down), across=heading(across))
            case wf.Rank(column):
                return say("program.rank", field=column)
            case wf.SClusters(s):
                return say("program.s_clusters", rows=say("word.rows", s))
        return say("program.profile")

    def _grouped(self, text: str, program: wf.Select) -> str:
        if program.group_by:
            fields = listing(map(heading, program.group_by))
            text = say("program.group_by", program=text, fields=fields)
        if program.having:
            tests = (self._comparison(h.measure, h.operator, h.other) for h in program.having)
            text = say("program.having", program=text, conditions=listing(tests))
        return text

    def _ordered(self, text: str, program: wf.Select) -> str:
        orders, limit = program.order_by, program.limit
        places = "" if limit == 1 else f"{limit} "
        if limit is not None and len(orders) == 1:
            key, descending = orders[0].key, orders[0].descending
            ends = ("first", "last") if isinstance(key, wf.Position) else ("lowest", "highest")
            text = say(f"program.{ends[descending]}", program=text, places=places, key=heading(key))
        else:
            keys = [
                say(f"program.{'descending' if o.descending else 'ascending'}", key=heading(o.key))
                for o in orders
            ]
            if keys:
                text = say("program.order_by", program=text, keys=listing(keys))
            if limit is not None:
                text = say("program.first", program=text, places=places)
        text = text.rstrip()
        return say("program.offset", program.offset, program=text) if program.offset else text


_Operand = wf.Value | tuple[wf.Value, ...] | wf.Cell | wf.Workflow
