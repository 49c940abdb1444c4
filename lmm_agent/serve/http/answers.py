"""An ``Answer`` as data from which the same answer can be made again.

This is ``Answer.to_dict()``, except that in the value and the table's cells a date, a tuple and
the like are marked with their type. Nothing is ever evaluated or unpickled.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from lmm_agent.core.answer import Answer, Evidence, ProofStep, Step, Usage
from lmm_agent.core.call import ToolCall
from lmm_agent.core.displaying import Displayed
from lmm_agent.core.extras import require_extra
from lmm_agent.core.plain import plain_data
from lmm_agent.core.resource import Resource
from lmm_agent.serve.http.wire import WireError

_TYPE = "$type"


@dataclass(frozen=True, slots=True)
class Rows(Displayed):
    """The table of an answer that came over the network."""

    header: Sequence[str]
    rows: Sequence[tuple[Any, ...]]

    def to_pandas(self) -> Any:
        """A copy as a data frame, whose types pandas infers."""
        require_extra("pandas", "pandas", needed_by="to_pandas")
        import pandas as pd

        return pd.DataFrame(list(self.rows), columns=list(self.header))


def answer_to_data(answer: Answer) -> dict[str, Any]:
    data = replace(answer, value=None, table=None).to_dict() | {"value": _marked(answer.value)}
    if (table := answer.table) is not None:
        rows = [_each(_marked, row) for row in table.rows]
        data["table"] = {"header": plain_data(table.header), "rows": rows}
    return data


def answer_from_data(data: Any) -> Answer:
    """The reverse of ``answer_to_data``, or ``WireError``. Fields of later releases are ignored."""
    try:
        table = data["table"]
        _check(data, answered=bool, text=str, kind=str, confidence=int | float)
        return Answer(
            answered=data["answered"],
            text=data["text"],
            value=_unmarked(data["value"]),
            table=None if table is None else _rows(table),
            kind=data["kind"],
            confidence=data["confidence"],
            evidence=tuple(map(_evidence, data["evidence"])),
            proposal=ToolCall(call["name"], call["arguments"])
            if (call := data.get("proposal"))
            else None,
            related=tuple(map(_evidence, data.get("related", ()))),
            proof=tuple(map(_proof_step, data.get("proof", ()))),
            artifacts=tuple(map(Resource.from_dict, data["artifacts"])),
            trace=tuple(map(_step, data["trace"])),
        )
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise WireError(f"The reply is not an answer ({type(error).__name__}: {error}).") from None


def _check(data: Mapping[str, Any], /, **types: Any) -> None:
    for name, kind in types.items():
        if not isinstance(data[name], kind):
            raise TypeError(f"{name} has the wrong type")


def _rows(data: Mapping[str, Any]) -> Rows:
    return Rows(tuple(data["header"]), list(map(tuple, _unmarked(data["rows"]))))


def _step(data: Mapping[str, Any]) -> Step:
    _check(data, kind=str, summary=str, data=dict)
    if data["kind"] == "model":  # Answer.usage adds these up
        counts = data["data"].keys() & Usage.__dataclass_fields__
        _check(data["data"], **dict.fromkeys(counts, int))
    return Step(data["kind"], data["summary"], data["data"])


def _proof_step(data: Mapping[str, Any]) -> ProofStep:
    _check(data, text=str, kind=str)
    quote = data["evidence"] and _evidence(data["evidence"])
    return ProofStep(data["text"], data["kind"], tuple(map(int, data["uses"])), quote)


def _evidence(data: Mapping[str, Any]) -> Evidence:
    data = {"anchor": "", **data}
    _check(data, source=str, quote=str, start=int, end=int, section=str, anchor=str)
    return Evidence(**{name: data[name] for name in Evidence.__dataclass_fields__})


def _each(convert: Callable[[Any], Any], items: Any) -> list[Any]:
    return list(map(convert, items))


def _marked_expression(expression: Any) -> Any:
    from lmm_agent.maths.trees import to_tree

    try:
        return {_TYPE: "sympy", "value": to_tree(expression)}
    except LookupError:
        return str(expression)


def _expression(tree: Any) -> Any:
    from lmm_agent.maths.trees import from_tree

    return from_tree(tree)


# datetime comes before date, of which it is a subclass.
_TYPES: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    datetime: (datetime.isoformat, datetime.fromisoformat),
    date: (date.isoformat, date.fromisoformat),
    time: (time.isoformat, time.fromisoformat),
    timedelta: (lambda t: [t.days, t.seconds, t.microseconds], lambda parts: timedelta(*parts)),
    Decimal: (str, Decimal),
    Fraction: (lambda f: list(f.as_integer_ratio()), lambda ratio: Fraction(ratio[0], ratio[1])),
    tuple: (lambda t: _each(_marked, t), lambda items: tuple(_each(_unmarked, items))),
    set: (lambda s: _each(_marked, s), lambda items: set(_each(_unmarked, items))),
    dict: (
        lambda d: [_each(_marked, pair) for pair in d.items()],
        lambda pairs: dict(_each(_unmarked, pairs)),
    ),
}
_READERS = {kind.__name__: read for kind, (_, read) in _TYPES.items()} | {"sympy": _expression}


def _marked(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float | bytes):
        return value
    if isinstance(value, list):
        return _each(_marked, value)
    for kind, (write, _) in _TYPES.items():
        if isinstance(value, kind):
            return {_TYPE: kind.__name__, "value": write(value)}
    # A library that was never imported has made no value.
    if (sympy := sys.modules.get("sympy")) and isinstance(value, sympy.Basic):
        return _marked_expression(value)
    if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.ndarray | numpy.generic):
        listed = value.tolist()
        return str(value) if isinstance(listed, numpy.generic) else _marked(listed)
    plain = plain_data(value)
    return _marked(plain) if isinstance(plain, dict | list) else plain


def _unmarked(data: Any) -> Any:
    if isinstance(data, list):
        return _each(_unmarked, data)
    return _READERS[data[_TYPE]](data["value"]) if isinstance(data, dict) else data
