"""The figure for each kind of result. Importing this module imports matplotlib."""

from __future__ import annotations

import io
from collections.abc import Sequence
from datetime import date
from functools import singledispatch
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lmm_agent.core.answer import Answer, Tabular
from lmm_agent.core.errors import UsageError
from lmm_agent.display.markup import cell_text, count, is_number, is_tabular, printable, shorten
from lmm_agent.equations.presenting import Sample
from lmm_agent.equations.regressor import NotFittedError, SymbolicRegressor
from lmm_agent.generation.predictor import Prediction
from lmm_agent.generation.trajectory import tone_and_rhythm, tone_of
from lmm_agent.thinking.results import ThinkResult

MAX_BARS = 30
MAX_PANELS = 4
MAX_LINES = 10

_LABEL_CHARS = 32
_TITLE_CHARS = 70
_LABELLED_WORDS = 40
_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
"""For every label that holds a user's text: "$5 or $6" is not a formula."""


class NotebookFigure(Figure):
    """Shows itself in a notebook, which a plain figure does only after pyplot has drawn one."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", bbox_inches="tight", pad_inches=0.15)
        return image.getvalue()


@singledispatch
def chart(result: object) -> Figure:
    if is_tabular(result):
        return _rows(result)
    raise UsageError(
        f"There is no plot of a {type(result).__name__}. Give a ThinkResult, a fitted "
        "SymbolicRegressor, a prediction, a table, or an answer that has a table."
    )


@chart.register
def _answer(answer: Answer) -> Figure:
    if answer.table is None:
        raise UsageError(f"This answer has no table to plot. It says: {_label(answer.text, 200)}")
    fits = [step.data for step in answer.trace if step.kind == "regression"]
    if answer.kind == "equation" and fits:
        front = [row[:2] for row in answer.table.rows]
        return _law(front, fits[-1]["size"], Sample(**fits[-1]["sample"]))
    return _rows(answer.table)


@chart.register
def _controller(result: ThinkResult) -> Figure:
    if not result.signals:
        raise UsageError("The loop took no step, since no passage matches the goal.")
    figure, (axes,) = _panels(1, size=(7, 3.6))
    steps = range(1, len(result.signals) + 1)
    axes.plot(steps, [signal.error for signal in result.signals], "o-", label="error")
    axes.plot(steps, [signal.control for signal in result.signals], "s--", label="control")
    # The end of a path tells more than its start.
    sources = [_label(signal.source[::-1], 20)[::-1] for signal in result.signals]
    axes.set_xticks(steps, [f"{n}\n{s}" for n, s in zip(steps, sources, strict=True)], **_LITERAL)
    axes.set(xlabel="step, and the source that it added", ylim=(-0.05, 1.05))
    axes.set_xlim(0.5, len(steps) + 0.5)
    axes.set_title(_label(result.goal, _TITLE_CHARS), **_LITERAL)
    axes.legend()
    return figure


@chart.register
def _regressor(model: SymbolicRegressor) -> Figure:
    sample = _sample_of(model)
    chosen = next((e.size for e in model.front_ if e.expression == model.expression_), None)
    return _law([(entry.size, entry.error) for entry in model.front_], chosen, sample)


def residual_chart(result: object) -> Figure:
    """The residuals of a formula along its input or its value, and their histogram."""
    sample = _sample_of(result)
    figure, (left, right) = _panels(2, size=(9, 3.6), sharey=True)
    across, x = _across(sample)
    misses = np.subtract(sample.observed, sample.fitted)
    left.plot(x, misses, "o", markersize=4, alpha=0.6, label="residuals")
    left.axhline(0, color="grey", linewidth=1)
    left.set_xlabel(_label(across, _TITLE_CHARS), **_LITERAL)
    left.set_ylabel(f"{_label(sample.target)}, less the formula", **_LITERAL)
    left.set_title("Residuals")
    right.hist(misses[np.isfinite(misses)], bins="sturges", orientation="horizontal")
    right.set(title="Their distribution", xlabel="rows")
    return figure


def _sample_of(result: object) -> Sample:
    if isinstance(result, SymbolicRegressor):
        if not result.__sklearn_is_fitted__():
            raise NotFittedError("This SymbolicRegressor is not fitted yet; call fit(X, y) first.")
        return result.sample_
    steps = result.trace if isinstance(result, Answer) else ()
    if not (fits := [step.data for step in steps if step.kind == "regression"]):
        raise UsageError("Only a SymbolicRegressor, or an answer with a formula, has residuals.")
    return Sample(**fits[-1]["sample"])


def _across(sample: Sample) -> tuple[str, Sequence[float]]:
    """The formula's one input or, if it has none or several, its own value."""
    if len(sample.inputs) == 1:
        return next(iter(sample.inputs.items()))
    return f"{sample.target} by the formula", sample.fitted


def _law(front: Sequence[tuple[Any, ...]], chosen: int | None, sample: Sample) -> Figure:
    figure, (left, right) = _panels(2, size=(9, 3.6))
    _front(left, dict(front), chosen)
    _fit(right, sample)
    return figure


def _front(axes: Axes, errors: dict[int, float], chosen: int | None) -> None:
    axes.plot(list(errors), list(errors.values()), "o-", drawstyle="steps-post")
    if chosen is not None:
        axes.plot(chosen, errors[chosen], "o", markersize=13, fillstyle="none", label="chosen")
        axes.legend(loc="lower left")
    least, most = min(errors.values()), max(errors.values())
    if 1e-6 * most < least < 0.1 * most:  # an exact fit would flatten the rest of a log scale
        axes.set_yscale("log")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(title="Pareto front", xlabel="size of the formula", ylabel="root mean square error")


def _fit(axes: Axes, sample: Sample) -> None:
    across, values = _across(sample)
    x, fitted = np.array(values, dtype=float), np.array(sample.fitted, dtype=float)
    order = x.argsort()
    axes.plot(x, sample.observed, "o", markersize=4, alpha=0.6, label="data")
    axes.plot(x[order], fitted[order], label="formula")
    axes.set_xlabel(_label(across, _TITLE_CHARS), **_LITERAL)
    axes.set_ylabel(_label(sample.target), **_LITERAL)
    axes.set_title("Fit")
    axes.legend()


@chart.register
def _tone_and_rhythm(prediction: Prediction) -> Figure:
    if not (seed := prediction.seed):
        raise UsageError("The prompt has no words, so there is no tone or rhythm to plot.")
    figure = NotebookFigure(figsize=(8, 5.2), layout="constrained")
    panels = figure.subplots(2, sharex=True)
    measures = (("tone", "mean byte value", tone_of), ("rhythm", "letters", len))
    x = np.linspace(0, len(seed) - 1, 400)
    for axes, curve, (name, unit, measure) in zip(
        panels, tone_and_rhythm(seed), measures, strict=True
    ):
        axes.plot([measure(word) for word in seed], "o", label="words")
        axes.plot(x, curve.formula.evaluate(x), label="equation")
        axes.set(title=f"{name} = {curve}", ylabel=unit)
    if len(seed) <= _LABELLED_WORDS:
        words = [_label(word, 16) for word in seed]
        slant: dict[str, Any] = {"rotation": 45, "rotation_mode": "anchor", "ha": "right"}
        panels[-1].set_xticks(range(len(seed)), words, **slant, **_LITERAL)
    panels[-1].set_xlabel("x, the word's position")
    panels[0].legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _rows(table: Tabular) -> Figure:
    """Lines along time, a histogram of one column of numbers, points for two, or else bars."""
    columns = [
        [cell for cell in column if cell is not None] for column in zip(*table.rows, strict=True)
    ]
    numeric = [bool(cells) and all(map(is_number, cells)) for cells in columns]
    if len(table.rows) > 1 and numeric == [True]:
        figure, (axes,) = _panels(1, size=(6, 3.6))
        values = np.array(columns[0], dtype=float)
        axes.hist(values[np.isfinite(values)], bins="sturges")
        return _named(figure, axes, table.header[0], "rows")
    if len(numeric) > 1 and numeric[-1] and _is_time(table.header[0], columns[0]):
        return _series(table, numeric)
    is_measured = numeric == [True, True] and not all(isinstance(c, int) for c in columns[0])
    if is_measured or (
        numeric == [True, True] and not len(set(columns[0])) == len(columns[0]) <= MAX_BARS
    ):
        figure, (axes,) = _panels(1, size=(6, 4))
        axes.plot(*np.array(table.rows, dtype=float).T, "o", markersize=4, alpha=0.6)
        return _named(figure, axes, *table.header)
    return _breakdown(table)


def _is_time(name: str, cells: Sequence[object]) -> bool:
    is_year = name.lower().startswith("year") and all(isinstance(cell, int) for cell in cells)
    return len(set(cells)) > 2 and (is_year or all(isinstance(cell, date) for cell in cells))


def _series(table: Tabular, numeric: Sequence[bool]) -> Figure:
    """A line for each column of numbers and each value of the other columns."""
    measures = [at for at, is_measure in enumerate(numeric) if at and is_measure]
    lines: dict[str, list[tuple[Any, float]]] = {}
    for row in table.rows:
        group = [cell_text(cell) for at, cell in enumerate(row) if at and at not in measures]
        for at in (at for at in measures if row[0] is not None and row[at] is not None):
            name = [*group, table.header[at]] if len(measures) > 1 else group
            lines.setdefault(", ".join(name), []).append((row[0], float(row[at])))
    figure, (axes,) = _panels(1, size=(7.5, 3.8))
    shown = list(lines)[:MAX_LINES]
    drawn = [axes.plot(*zip(*sorted(lines[n]), strict=True), marker=".")[0] for n in shown]
    if len(lines) > 1:
        for text in axes.legend(drawn, map(_label, shown)).get_texts():
            text.update(_LITERAL)
    if len(lines) > MAX_LINES:
        figure.suptitle(f"The first {MAX_LINES} of {len(lines):,} lines", fontsize="medium")
    if numeric[0]:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        axes.xaxis.set_major_formatter(ConciseDateFormatter(AutoDateLocator()))  # type: ignore[no-untyped-call]
    return _named(figure, axes, table.header[0], ", ".join(table.header[at] for at in measures))


def _named(figure: Figure, axes: Axes, across: str, up: str) -> Figure:
    axes.set_xlabel(_label(across), **_LITERAL)
    axes.set_ylabel(_label(up), **_LITERAL)
    return figure


def _breakdown(table: Tabular) -> Figure:
    """A bar for each row, and a panel for each column of numbers."""
    header, rows = table.header, table.rows[:MAX_BARS]
    keys, measures = _keys_and_measures(rows, len(header))
    figure, panels = _panels(
        len(shown := measures[:MAX_PANELS]),
        size=(4 + 2.5 * len(shown), 1.2 + 0.32 * len(rows)),
        sharey=True,
    )
    for axes, column in zip(panels, shown, strict=True):
        cells = [row[column] for row in rows]
        lengths = np.array([0 if cell is None else cell for cell in cells], dtype=float)
        bars = axes.barh(range(len(rows)), np.where(np.isfinite(lengths), lengths, 0))
        axes.bar_label(bars, [_figure(cell) for cell in cells], padding=3)
        axes.margins(x=0.18)
        axes.set_xlabel(_label(header[column]), **_LITERAL)
    names = [", ".join(cell_text(cell) or "(empty)" for cell in row[:keys]) for row in rows]
    panels[0].set_yticks(range(len(rows)), map(_label, names), **_LITERAL)
    panels[0].set_ylabel(_label(", ".join(header[:keys])), **_LITERAL)
    panels[0].set_ylim(len(rows) - 0.4, -0.6)
    sizes = ((len(rows), len(table.rows), "row"), (len(shown), len(measures), "numeric column"))
    if cuts := [f"{part} of {count(whole, noun)}" for part, whole, noun in sizes if part < whole]:
        figure.suptitle(f"The first {' and '.join(cuts)}", fontsize="medium")
    return figure


def _keys_and_measures(rows: Sequence[tuple[Any, ...]], width: int) -> tuple[int, list[int]]:
    """How many leading columns it takes to name a row, and the columns of numbers after them.

    So a year is a name in "sales by region and year", although it is a number.
    """
    numeric = [i for i in range(1, width) if any(is_number(row[i]) for row in rows)]
    if not numeric:
        raise UsageError(
            "A plot needs rows with a name and then a number. "
            'Ask for a breakdown, such as "total sales by region".'
        )
    naming = (i for i in numeric if len({row[:i] for row in rows}) == len(rows))
    keys = next(naming, numeric[0])
    return keys, [i for i in numeric if i >= keys]


def _panels(
    number: int, *, size: tuple[float, float], sharey: bool = False
) -> tuple[Figure, list[Axes]]:
    figure = NotebookFigure(figsize=size, layout="constrained")
    return figure, list(figure.subplots(1, number, sharey=sharey, squeeze=False).flat)


def _figure(cell: Any) -> str:
    if cell is None:
        return ""
    return f"{float(cell):,.0f}" if 1000 <= abs(cell) < 1e15 else f"{float(cell):.4g}"


def _label(text: str, most: int = _LABEL_CHARS) -> str:
    return shorten(printable(" ".join(text.split())), most)
