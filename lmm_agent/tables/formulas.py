"""The formula that gives one column of a table from others, or the rates at which they change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.errors import UsageError
from lmm_agent.equations.dynamics import DynamicsRegressor
from lmm_agent.equations.estimation import Constant
from lmm_agent.equations.formula import Array
from lmm_agent.equations.regressor import SymbolicRegressor
from lmm_agent.equations.series import persistence, series_order
from lmm_agent.language import wordlists
from lmm_agent.tables.column import Column, Kind
from lmm_agent.tables.table import Table

FEWEST_ROWS = 4
"""Through fewer points than this, some short formula always passes."""

_WEAK_FIT = 0.5
_SHOWN_DIGITS = 6
_EXACT = 1e-6


def find_formula(
    table: Table, target: str, inputs: Sequence[str] = (), *, budget: int | None = None
) -> Answer:
    """``value`` is the best formula in sympy, and ``table`` the most accurate of each size.

    ``inputs`` are by default all the other numeric columns. Raises ``UsageError`` if a column is
    unknown, ambiguous or not numeric, or if too few rows are complete.
    """
    matrix, wanted = _complete_rows(table, target, inputs, "target")
    names, rows = list(matrix), len(wanted)
    model = SymbolicRegressor() if budget is None else SymbolicRegressor(budget=budget)
    model.fit(matrix, wanted)
    if independent := _independent_rows(table, model, matrix, wanted):
        model = _warranted(model, independent)

    expression = model.expression_
    r_squared = model.score(matrix, wanted)
    error = float(np.hypot.reduce(model.predict(matrix) - wanted) / np.sqrt(rows))
    facts = {"table": table.name, "target": target, "rows": rows, "r_squared": r_squared}
    lines = _describe(expression, names, {**facts, "error": error})
    if independent:
        lines.append(_say("drift", rows=rows, independent=round(independent)))
    elif expression.free_symbols:
        lines += _errors({target: model.form_}, model.constants_)
    lines += _notes(table, rows, [target, *names])
    sample = asdict(replace(model.sample_, target=target))
    size = next((e.size for e in model.front_ if e.expression == model.expression_), None)
    front = [
        Column.of("size", Kind.INTEGER, [entry.size for entry in model.front_]),
        Column.of("error", Kind.NUMBER, [entry.error for entry in model.front_]),
        Column.of("formula", Kind.TEXT, [formula_text(e.expression) for e in model.front_]),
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


def find_dynamics(
    table: Table, time: str, states: Sequence[str] = (), *, budget: int | None = None
) -> Answer:
    """``value`` lists the rate of each state in sympy, and ``table`` has a row for each.

    ``states`` are by default all the other numeric columns. Raises as ``find_formula`` does.
    """
    columns, times = _complete_rows(table, time, states, "time")
    model = DynamicsRegressor() if budget is None else DynamicsRegressor(budget=budget)
    model.fit(columns, times)
    rates = [_say("rate", state=_bracketed(name), time=_bracketed(time)) for name in columns]
    texts = [*map(formula_text, model.expressions_)]
    lines = [
        _say("formula", target=rate, expression=text)
        for rate, text in zip(rates, texts, strict=True)
    ]
    weakest = min(model.scores_)
    lines.append(_say("rates_fit", table=table.name, r_squared=weakest))
    lines += (
        _say("weak", target=rate)
        for rate, score in zip(rates, model.scores_, strict=True)
        if score < _WEAK_FIT
    )
    lines += _errors(dict(zip(rates, model.forms_, strict=True)), model.constants_)
    found = [
        Column.of("state", Kind.TEXT, list(columns)),
        Column.of("r_squared", Kind.NUMBER, list(model.scores_)),
        Column.of("rate", Kind.TEXT, texts),
    ]
    return Answer(
        answered=True,
        text="\n".join(lines + _notes(table, len(times), [time, *columns])),
        value=list(model.expressions_),
        table=Table.from_columns(found, name="rates"),
        kind="equation",
        confidence=max(weakest, 0.0),
    )


def _complete_rows(
    table: Table, target: str, inputs: Sequence[str], role: str
) -> tuple[dict[str, Array], Array]:
    """The inputs by name and the target, in the rows where all of them have a number."""
    y = _numbers(table, target)
    xs = [_numbers(table, name) for name in dict.fromkeys(inputs)] or _others(table, target)
    names = [x.name for x in xs]
    if target in names:
        raise UsageError(f'"{target}" cannot be both the {role} and an input.')
    complete = np.logical_and.reduce([column.present for column in (y, *xs)])
    if (rows := int(complete.sum())) < FEWEST_ROWS:
        raise UsageError(
            f"A formula needs at least {FEWEST_ROWS} rows with a number in each of "
            f"{', '.join([target, *names])}, and {table.name} has {rows}."
        )
    columns = {x.name: x.values[complete].astype(np.float64) for x in xs}
    return columns, y.values[complete].astype(np.float64)


def _independent_rows(
    table: Table, model: SymbolicRegressor, inputs: dict[str, Array], target: Array
) -> float | None:
    """How many independent rows a dated record is worth, if its errors follow one another.

    The search allows for that itself only where its one input is the time.
    """
    is_dated = any(c.kind.is_temporal or c.name.lower() == "year" for c in table.columns)
    if not is_dated or series_order(np.column_stack([*inputs.values()])) is not None:
        return None
    misses = target - model.predict(inputs)
    if np.std(misses) <= np.std(target) * _EXACT:
        return None
    echo = persistence(misses, len(model.constants_))
    return max(len(target) * (1 - echo) / (1 + echo), FEWEST_ROWS) if echo else None


def _warranted(model: SymbolicRegressor, rows: float) -> SymbolicRegressor:
    """The formula of the front, up to the winner, that so few rows pay for (Schwarz, by size)."""
    last = [entry.expression for entry in model.front_].index(model.expression_)
    costs = [rows * np.log(e.error) + e.size * np.log(rows) / 2 for e in model.front_[: last + 1]]
    return model.select(int(np.argmin(costs)))


def _errors(forms: dict[str, Any], constants: Sequence[Constant]) -> list[str]:
    """The constants with their standard errors, unless they are known to all the digits shown."""
    if all(c.error <= abs(c.value) * 10.0**-_SHOWN_DIGITS for c in constants):
        return []
    stated = (
        _say("formula", target=left, expression=formula_text(form)) for left, form in forms.items()
    )
    return [_say("errors", forms=", ".join(stated), constants=", ".join(map(str, constants)))]


def _notes(table: Table, rows: int, names: list[str]) -> list[str]:
    gaps = [_say("left_out", count=len(table) - rows, total=len(table))] * (rows < len(table))
    return gaps + [_say("view", column=n) for n in names if table.column(n).view is not None]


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
        return [
            _say("none", inputs=", ".join(inputs), expression=formula_text(expression), **facts)
        ]
    lines = [_say("formula", expression=formula_text(expression), **facts), _say("fit", **facts)]
    if facts["r_squared"] < _WEAK_FIT:
        lines.append(_say("weak", **facts))
    if unused := [name for name in inputs if name not in used]:
        lines.append(_say("unused", columns=", ".join(unused)))
    return lines


def formula_text(expression: Any) -> str:
    """With short numbers, and brackets round a name such as "mass (kg)" that would run on."""
    import sympy

    short = {n: sympy.Float(n, _SHOWN_DIGITS) for n in expression.atoms(sympy.Float)}
    names = {s: sympy.Symbol(_bracketed(s.name)) for s in expression.free_symbols}
    with sympy.evaluate(False):  # or a*(year - 1958) would be multiplied out, and lose digits
        shown = expression.xreplace(short | names)
    return str(sympy.sstr(shown, full_prec=False))


def _bracketed(name: str) -> str:
    return name if name.isidentifier() else f"[{name}]"


def _say(key: str, **facts: Any) -> str:
    return str(wordlists.grammar("formulas")["answers"][key].format(**facts))
