"""The formula that gives one column of a table from others, by symbolic regression."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.errors import UsageError
from lmm_agent.equations.regressor import SymbolicRegressor
from lmm_agent.language import wordlists
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.table import Table

FEWEST_ROWS = 4
"""Through fewer points than this, some short formula always passes."""

_WEAK_FIT = 0.5
_SHOWN_DIGITS = 6


def find_formula(
    table: Table, target: str, inputs: Sequence[str] = (), *, budget: int | None = None
) -> Answer:
    """``value`` is the best formula in sympy, and ``table`` the most accurate of each size.

    ``inputs`` are by default all the other numeric columns. Raises ``UsageError`` if a column is
    unknown, ambiguous or not numeric, or if too few rows are complete.
    """
    import sympy

    y = _numbers(table, target)
    xs = [_numbers(table, name) for name in dict.fromkeys(inputs)] or _others(table, target)
    names = [x.name for x in xs]
    if target in names:
        raise UsageError(f'"{target}" cannot be both the target and an input.')
    complete = np.logical_and.reduce([column.present for column in (y, *xs)])
    if (rows := int(complete.sum())) < FEWEST_ROWS:
        raise UsageError(
            f"A formula needs at least {FEWEST_ROWS} rows with a number in each of "
            f"{', '.join([target, *names])}, and {table.name} has {rows}."
        )
    matrix = np.column_stack([x.values[complete] for x in xs]).astype(np.float64)
    wanted = y.values[complete].astype(np.float64)
    model = SymbolicRegressor() if budget is None else SymbolicRegressor(budget=budget)
    model.fit(matrix, wanted)

    symbols = {sympy.Symbol(f"x{i}"): sympy.Symbol(name) for i, name in enumerate(names)}
    expression = model.expression_.xreplace(symbols)
    r_squared = model.score(matrix, wanted)
    error = float(np.hypot.reduce(model.predict(matrix) - wanted) / np.sqrt(rows))
    facts = {"table": table.name, "target": target, "rows": rows, "r_squared": r_squared}
    lines = _describe(expression, names, {**facts, "error": error})
    if rows < len(table):
        lines.append(_say("left_out", count=len(table) - rows, total=len(table)))
    lines += (_say("view", column=n) for n in (target, *names) if table.column(n).view is not None)
    used = {symbols[sympy.Symbol(x)].name: cells for x, cells in model.sample_.inputs.items()}
    sample = asdict(replace(model.sample_, target=target, inputs=used))
    size = next((e.size for e in model.front_ if e.expression == model.expression_), None)
    front = [
        Column.of("size", Kind.INTEGER, [entry.size for entry in model.front_]),
        Column.of("error", Kind.NUMBER, [entry.error for entry in model.front_]),
        Column.of(
            "formula", Kind.TEXT, [_text(e.expression.xreplace(symbols)) for e in model.front_]
        ),
    ]
    return Answer(
        answered=True,
        text="\n".join(lines),
        value=expression,
        table=Table.from_columns(front, name="formulas"),
        kind="equation",
        confidence=r_squared if r_squared > 0 else 0.0,
        trace=(
            Step(
                "regression", lines[0], {**facts, "inputs": names, "size": size, "sample": sample}
            ),
        ),
    )


def _numbers(table: Table, name: str) -> Column:
    column = table.column(name)
    if column.problem:
        raise UsageError(column.problem)
    numbers = column if column.view is None else column.view
    if not numbers.kind.is_numeric:
        raise UsageError(f'A formula needs numbers, and "{name}" is a {column.kind} column.')
    return numbers


def _others(table: Table, target: str) -> list[Column]:
    others = [
        c for c in table.columns if c.kind.is_numeric and c.name != target and c.present.any()
    ]
    if not others:
        raise UsageError(f'{table.name} has no other column of numbers to explain "{target}" by.')
    return others


def _describe(expression: Any, inputs: list[str], facts: dict[str, Any]) -> list[str]:
    used = {symbol.name for symbol in expression.free_symbols}
    if not used:
        return [_say("none", inputs=", ".join(inputs), expression=_text(expression), **facts)]
    lines = [_say("formula", expression=_text(expression), **facts), _say("fit", **facts)]
    if facts["r_squared"] < _WEAK_FIT:
        lines.append(_say("weak", **facts))
    if unused := [name for name in inputs if name not in used]:
        lines.append(_say("unused", columns=", ".join(unused)))
    return lines


def _text(expression: Any) -> str:
    """With short numbers, and brackets round a name such as "mass (kg)" that would run on."""
    import sympy

    short = {n: sympy.Float(n, _SHOWN_DIGITS) for n in expression.atoms(sympy.Float)}
    odd = {s: sympy.Symbol(f"[{s}]") for s in expression.free_symbols if not s.name.isidentifier()}
    return str(sympy.sstr(expression.xreplace(short | odd), full_prec=False))


def _say(key: str, **facts: Any) -> str:
    return str(wordlists.grammar("formulas")["answers"][key].format(**facts))
