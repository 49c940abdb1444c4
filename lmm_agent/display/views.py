"""How each kind of result looks in a notebook."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Sequence
from functools import singledispatch
from pathlib import Path

from lmm_agent.core.answer import Answer, Evidence, Tabular
from lmm_agent.core.disclosure import describe
from lmm_agent.core.errors import UsageError
from lmm_agent.core.task import Status
from lmm_agent.display.excerpts import CLOSEST, excerpt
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
    is_tabular,
    join,
    link,
    marked,
    note,
    paragraph,
    picture,
    quotation,
    shorten,
)
from lmm_agent.display.plots import asks_for_plot, plot
from lmm_agent.display.source_urls import address
from lmm_agent.equations.presenting import to_sympy
from lmm_agent.equations.regressor import SymbolicRegressor
from lmm_agent.generation.predictor import Prediction
from lmm_agent.generation.trajectory import tone_and_rhythm
from lmm_agent.runtime.report import Outcome, Report
from lmm_agent.tables.engine.profiler import TableProfile
from lmm_agent.tables.table import Table
from lmm_agent.thinking.results import ThinkResult

_DOT = " · "
_MAX_STEPS = 200


@singledispatch
def view(result: object) -> Html | None:
    """The result as HTML, or ``None`` if the notebook should show its ``repr``."""
    return _grid(result) if is_tabular(result) else None


@view.register
def _answer(answer: Answer) -> Html:
    parts = [*_statement(answer), *_quotes(answer.evidence, answer.value), *_closest(answer)]
    if lines := [(str(n), step.text, step.reason) for n, step in enumerate(answer.proof, 1)]:
        parts.append(grid(("", "proof", "reason"), lines, len(lines), most=_MAX_STEPS))
    if asks_for_plot(answer):
        parts.insert(0, _picture(answer))
    if sql := answer.sql:
        parts.append(folded("SQL", paragraph(element("code", shorten(sql, MAX_TEXT_CHARS)))))
    if answer.artifacts:
        parts.append(note("Files: ", ", ".join(file.name for file in answer.artifacts)))
    facts = [answer.kind, f"confidence {answer.confidence:.2f}", *filter(None, [answer.model])]
    if answer.answered:
        parts.append(note(_DOT.join(facts)))
    if steps := [(step.kind, step.summary) for step in answer.trace]:
        title = f"Trace: {count(len(steps), 'step')}"
        parts.append(folded(title, grid(("step", "summary"), steps, len(steps), most=_MAX_STEPS)))
    return block(*parts)


def _picture(answer: Answer) -> Html:
    try:
        plot(answer).savefig(image := io.BytesIO(), format="png")
    except UsageError as error:
        return note(str(error))
    return picture(image.getvalue())


def _statement(answer: Answer) -> Iterator[Html]:
    """The answer's formula, text and table, without showing any of them twice."""
    table, lines = answer.table, answer.text.splitlines()
    laid_out = _lines_of_table(lines, table) if isinstance(table, Table) else 0
    if table is not None and laid_out:
        yield _grid(table)
    text = shorten("\n".join(lines[laid_out:]), MAX_TEXT_CHARS)
    if not answer.answered:
        yield paragraph(badge("No answer", "bad"), " ", text)
    elif not answer.evidence or _words(answer.evidence) != answer.text.split():
        yield from _formulas(answer)
        yield paragraph(text)
    if table is not None and not laid_out and (len(table.rows), len(table.header)) != (1, 1):
        yield folded(f"Table: {count(len(table.rows), 'row')}", _grid(table))


def _lines_of_table(lines: Sequence[str], table: Table) -> int:
    """How many of the first lines only lay the table out for a terminal."""
    if not lines or len(table) < 2 or len(table.columns) < 2:
        return 0
    header, *rows = str(table).splitlines()
    return 1 + len(rows) if set(header.split()) <= set(lines[0].split()) else 0


def _formulas(answer: Answer) -> Iterator[Html]:
    """The value, or each of a list of solutions, unless the text shows it just as well."""
    values = answer.value[:MAX_ROWS] if isinstance(answer.value, list) else [answer.value]
    if any(is_expression(value) and not value.is_Atom for value in values):
        fits = [step.data for step in answer.trace if step.kind == "regression"]
        target = fits[-1]["target"] if fits and answer.kind == "equation" else ""
        for value in values:
            yield block(formula(value, target=target) if is_expression(value) else str(value))


def _quotes(evidence: Sequence[Evidence], value: object = None) -> Iterator[Html]:
    for quote in evidence[:MAX_ROWS]:
        yield quotation(marked(quote.quote, _span(quote.quote, value)), _citation(quote))
    if len(evidence) > MAX_ROWS:
        yield note(f"The first {MAX_ROWS} of {count(len(evidence), 'quote')}.")


def _words(evidence: Sequence[Evidence]) -> list[str]:
    return [word for quote in evidence for word in quote.quote.split()]


def _closest(answer: Answer) -> Iterator[Html]:
    """The passages of a refusal, each cut short with the whole of it folded underneath."""
    if answer.related and not answer.answered:
        yield paragraph(element("b", CLOSEST))
        for passage in answer.related[:MAX_ROWS]:
            start = excerpt(passage.quote)
            is_cut = start.split() != passage.quote.split()
            whole = folded("The whole passage", paragraph(marked(passage.quote, None)))
            yield quotation(start, join(_citation(passage), whole if is_cut else ""))


def _citation(quote: Evidence) -> Html:
    """The place and its heading. Jupyter serves only the files near a notebook, by their path."""
    url = address(quote, within=Path())
    place = link(quote.location, url) if url else join(quote.location)
    return join(place, _DOT, quote.section) if quote.section else place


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
    remarks = map(note, [*table.notes, *problems])
    return block(note(element("b", table.name), _DOT, size), _grid(table), *remarks)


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
        folded(
            "The best formula of each size",
            grid(("size", "error", "formula", ""), front, len(front), most=len(front)),
        ),
        note(dropped) if model.dropped_rows_ else "",
    )
