"""How each kind of result looks in a notebook."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import singledispatch

from lmm_agent.agents.oversight import describe
from lmm_agent.core.answer import Answer, Evidence, Tabular
from lmm_agent.core.task import Status
from lmm_agent.display.latex import formula, is_expression
from lmm_agent.display.markup import (
    MAX_CELL_CHARS,
    MAX_ROWS,
    MAX_TEXT_CHARS,
    Html,
    badge,
    block,
    count,
    element,
    folded,
    grid,
    join,
    marked,
    note,
    paragraph,
    quotation,
    shorten,
)
from lmm_agent.equations.presenting import to_sympy
from lmm_agent.equations.regressor import SymbolicRegressor
from lmm_agent.generation.predictor import Prediction
from lmm_agent.generation.trajectory import tone_and_rhythm
from lmm_agent.runtime.report import Outcome, Report
from lmm_agent.serve.http.answers import Rows
from lmm_agent.tables.engine.profiler import TableProfile
from lmm_agent.tables.table import Table
from lmm_agent.thinking.results import ThinkResult

_DOT = " · "


@singledispatch
def view(result: object) -> Html | None:
    """The result as HTML, or ``None`` if the notebook should show its ``repr``."""
    return None


@view.register
def _answer(answer: Answer) -> Html:
    parts = list(_statement(answer))
    if answer.table is not None:
        parts.append(_result_table(answer.table, answer))
    if answer.artifacts:
        parts.append(note("Files: ", ", ".join(file.name for file in answer.artifacts)))
    facts = [answer.kind, f"confidence {answer.confidence:.2f}", *filter(None, [answer.model])]
    if answer.answered:
        parts.append(note(_DOT.join(facts)))
    if steps := [(step.kind, step.summary) for step in answer.trace]:
        title = f"Trace: {count(len(steps), 'step')}"
        parts.append(folded(title, grid(("step", "summary"), steps, len(steps))))
    return block(*parts)


def _statement(answer: Answer) -> Iterator[Html]:
    """The answer's text and its quotes, saying nothing twice."""
    text = shorten(_without_table(answer), MAX_TEXT_CHARS)
    if not answer.answered:
        yield paragraph(badge("No answer", "bad"), " ", text)
    elif [quote.quote.split() for quote in answer.evidence] != [answer.text.split()]:
        if is_expression(answer.value) and not answer.value.is_Atom:
            yield block(formula(answer.value, target=_target(answer)))
        yield paragraph(text)
    yield from _quotes(answer.evidence, answer.value)


def _without_table(answer: Answer) -> str:
    """The text, less the lines that only lay out the table for a terminal."""
    return answer.text.replace(str(answer.table), "").strip() if answer.table else answer.text


def _target(answer: Answer) -> str:
    fits = (step.data for step in reversed(answer.trace) if step.kind == "regression")
    return str(next(fits, {}).get("target", "")) if answer.kind == "equation" else ""


def _result_table(table: Tabular, answer: Answer) -> Html:
    if len(table.rows) == len(table.header) == 1 and table.rows[0][0] == answer.value:
        return join()  # the text has the one cell
    if answer.kind == "equation":
        return folded("The best formula of each size", _grid(table))
    return _grid(table)


def _quotes(evidence: Sequence[Evidence], value: object = None) -> Iterator[Html]:
    for quote in evidence[:MAX_ROWS]:
        source = _DOT.join(filter(None, (quote.location, quote.section)))
        yield quotation(marked(quote.quote, _span(quote.quote, value)), source)
    if len(evidence) > MAX_ROWS:
        yield note(f"The first {MAX_ROWS} of {count(len(evidence), 'quote')}.")


def _span(quote: str, value: object) -> tuple[int, int] | None:
    """Where the short answer stands in the quote, as whole words, however the lines are broken."""
    if not isinstance(value, str) or not value.strip() or len(value) > MAX_TEXT_CHARS:
        return None
    words = r"\s+".join(map(re.escape, value.split()))
    found = re.search(rf"(?<!\w)(?<!\d[.,]){words}(?!\w|[.,]\d)", quote)
    return found.span() if found else None


@view.register
def _thought(result: ThinkResult) -> Html:
    steps = [
        (number, step.source, round(step.error, 2), round(step.control, 2), step.query)
        for number, step in enumerate(result.signals, 1)
    ]
    state = badge("Converged", "good") if result.converged else badge(f"Stopped: {result.stop}")
    return block(
        paragraph(state, " ", element("b", result.goal)),
        grid(("step", "source", "error", "control", "query"), steps, len(steps)) if steps else "",
        *_quotes(result.evidence),
    )


@view.register
def _table(table: Table) -> Html:
    size = f"{count(len(table), 'row')}, {count(len(table.columns), 'column')}"
    problems = [column.problem for column in table.columns if column.problem]
    remarks = map(note, [*table.notes, *problems][:MAX_ROWS])
    return block(note(element("b", table.name), _DOT, size), _grid(table), *remarks)


@view.register(Rows)
def _grid(table: Tabular) -> Html:
    header = list(table.header)
    if isinstance(table, Table):
        header = [f"{c.name} ({c.unit})" if c.unit else c.name for c in table.columns]
    return grid(header, table.rows[:MAX_ROWS], len(table.rows))


@view.register
def _profile(profile: TableProfile) -> Html:
    header = ("column", "kind", "filled", "distinct", "score", "summary")
    facets = [
        (f.column, f.kind, f.filled, f.distinct, round(f.score, 2), f.summary)
        for f in profile.facets
    ]
    return block(
        *map(paragraph, (profile.opening, *profile.contrasts)),
        grid(header, facets, len(facets)),
        *map(paragraph, profile.patterns),
    )


@view.register
def _report(report: Report) -> Html:
    total = len(report.outcomes)
    failed = [outcome for outcome in report.outcomes if outcome.status is not Status.COMPLETED]
    title = f"{total - len(failed):,} of {count(total, 'task')} completed"
    header = ("agent", "task", "status", "tries", "result")
    parts = [
        block(badge(title, "good" if report.ok else "bad")),
        grid(header, map(_outcome, report.outcomes), total),
    ]
    if failed and total > MAX_ROWS:  # the cut must not hide a failure
        parts += [paragraph("Not completed:"), grid(header, map(_outcome, failed), len(failed))]
    return block(*parts)


def _outcome(outcome: Outcome) -> tuple[object, ...]:
    status = badge(str(outcome.status), "good" if outcome.status is Status.COMPLETED else "bad")
    value = "" if outcome.value is None else str(outcome.value)
    result = shorten(value if outcome.error is None else describe(outcome.error), MAX_CELL_CHARS)
    doubt = note("May have run: ", ", ".join(outcome.uncertain)) if outcome.uncertain else ""
    return outcome.persona, outcome.task.description, status, outcome.tries, join(result, doubt)


@view.register
def _prediction(prediction: Prediction) -> Html:
    tone, rhythm = (to_sympy(curve.formula, ["x"]) for curve in tone_and_rhythm(prediction.seed))
    return block(
        paragraph(shorten(prediction.continuation, MAX_TEXT_CHARS)),
        block(formula(tone, target="tone")),
        block(formula(rhythm, target="rhythm")),
        note("Made-up text, which states no facts. x is a word's position."),
    )


@view.register
def _regressor(model: SymbolicRegressor) -> Html:
    if not model.__sklearn_is_fitted__():
        return block(element("code", repr(model)), " ", badge("Not fitted"))
    front = [
        (
            entry.size,
            float(f"{entry.error:.3g}"),
            formula(entry.expression),
            badge("chosen", "good") if entry.expression == model.expression_ else "",
        )
        for entry in model.front_
    ]
    dropped = f"Left out for missing values: {count(len(model.dropped_rows_), 'row')}."
    return block(
        block(formula(model.expression_, target=model.sample_.target)),
        grid(("size", "error", "formula", ""), front, len(front)),
        note(dropped) if model.dropped_rows_ else "",
    )
