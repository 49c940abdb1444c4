"""Runs a reading, and reports the result with all that is needed to check it."""

from __future__ import annotations

from lmm_agent.core.answer import Answer, Step
from lmm_agent.tables.engine.caveats import objection
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.phrasing import describe, phrase
from lmm_agent.tables.engine.result import Result
from lmm_agent.tables.engine.run import run
from lmm_agent.tables.english.reading import Reading

ROWS_IN_TRACE = 10

_CLEAN, _WITH_NOTES = 0.95, 0.7


def answer(reading: Reading) -> Answer:
    """The computed answer. A reading without a workflow is refused, and so is an empty result."""
    if reading.workflow is None:
        return Answer.refusal(reading.refusal)
    try:
        result = run(reading.table, reading.workflow)
    except QueryError as error:
        return Answer.refusal(str(error))
    if reason := objection(result):
        return Answer.refusal(reason, trace=_trace(result))
    text, trace = " ".join((phrase(result), *reading.notes)), _trace(result)
    if not any(column.present.any() for column in result.table.columns):
        return Answer.refusal(text, trace=trace)
    return Answer(
        answered=True,
        text=text,
        value=result.value,
        table=result.table,
        kind="table",
        confidence=_WITH_NOTES if reading.notes else _CLEAN,
        trace=trace,
    )


def _trace(result: Result) -> tuple[Step, ...]:
    source, reading = result.source, describe(result.workflow, result.inner)
    query = {"table": source.name, "source": source.source, "ikl": result.ikl, "reading": reading}
    rows = {
        "count": len(result.rows),
        "header": source.header,
        "rows": list(result.behind(ROWS_IN_TRACE).rows),
    }
    return (
        Step("query", f"{source.name}: {result.ikl}", query),
        Step("rows", f"{len(result.rows):,} of {len(source):,} rows", rows),
    )
