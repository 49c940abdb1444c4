"""Runs a reading, and reports the result with all that is needed to check it."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.core.answer import Answer
from lmm_agent.tables import query as q
from lmm_agent.tables.analysis.study import Study
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.english.reading import QuestionReading
from lmm_agent.tables.grounding.layout import Plan
from lmm_agent.tables.running import QueryResult, execute, profile

_MOST_RIVALS = 3
_SURE_OF_NONE = 0.8  # a misreading often asks for what no row has, and so counts 0
_NONE = "No row fits the likeliest reading, which is {}. If that is not meant, put it more plainly."


def answer(reading: QuestionReading) -> Answer:
    """The computed answer. A reading without a plan is refused, and so is an empty result."""
    if reading.plan is None:
        return Answer.refusal(reading.refusal)
    try:
        outcome = _settled(reading.plan, reading.rivals[:_MOST_RIVALS])
    except QueryError as error:
        return Answer.refusal(reading.doubt or str(error))
    if reading.doubt and not _is_of_one_row(reading.plan.query, outcome):
        return Answer.refusal(reading.doubt)
    if outcome.matched == 0 and not outcome.is_empty and reading.confidence < _SURE_OF_NONE:
        return Answer.refusal(_NONE.format(outcome.reading), trace=outcome.trace)
    text = " ".join((outcome.text, *reading.notes))
    if outcome.is_empty:
        return Answer.refusal(text, trace=outcome.trace)
    return Answer(
        answered=True,
        text=text,
        value=outcome.value,
        table=outcome.table,
        kind="table",
        confidence=reading.confidence,
        trace=outcome.trace,
    )


def _settled(plan: Plan, rivals: tuple[Plan, ...]) -> QueryResult:
    """The result on which equally likely readings agree. One that no row meets was not meant."""
    outcomes = [_run(plan)]
    for rival in rivals:
        try:
            outcomes.append(_run(rival))
        except QueryError:
            continue
    best, *others = [outcome for outcome in outcomes if not outcome.is_empty] or outcomes[:1]
    for other in others:
        if _cells(other) != _cells(best):
            choices = f"{_named(best, other)}, or {_named(other, best)}"
            raise QueryError(
                f"That can be read in two ways, with different results. Do you mean {choices}?"
            )
    return best


def _named(outcome: QueryResult, other: QueryResult) -> str:
    name = outcome.table.name
    return outcome.reading + (f" in {name}" if name != other.table.name else "")


def _run(plan: Plan) -> QueryResult:
    if isinstance(plan, Study):
        from lmm_agent.tables.analysis.running import analyse

        return analyse(plan)
    if plan.is_profile:
        return profile(plan.query)
    outcome = execute(plan.query)
    if plan.context and len(outcome.table) > 1:
        return execute(replace(plan.query, outputs=(*plan.query.outputs, *plan.context)))
    return outcome


def _cells(outcome: QueryResult) -> set[frozenset[object]]:
    rows = outcome.table.rows
    return {frozenset(f"{c:.9g}" if isinstance(c, float | int) else c for c in row) for row in rows}


def _is_of_one_row(query: q.Query, outcome: QueryResult) -> bool:
    """Whether cells of a single row are shown. No further condition could then change them."""
    is_counted = any(isinstance(t, q.Aggregate) and "count" in t.function for t in query.outputs)
    if is_counted or query.where == q.And():
        return False
    if outcome.matched is None:
        return len(outcome.table) == 1 and not (query.limit or any(map(q.is_figure, query.outputs)))
    return outcome.matched == 1
