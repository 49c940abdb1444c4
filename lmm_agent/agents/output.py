"""``output=``: an answer's value as the type that the caller asked for."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from datetime import date, time, timedelta
from functools import lru_cache
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, PydanticUserError, TypeAdapter, ValidationError

from lmm_agent.core.answer import Answer, Tabular
from lmm_agent.core.errors import UsageError
from lmm_agent.language.annotator import AMOUNTS, MOMENTS, Span, SpanKind, annotate, outermost

_FENCED = re.compile(r"```(?:json)?(.*?)```", re.DOTALL)
_WORD = re.compile(r"[^\W_]+")
_AGGREGATE = re.compile(r"(total|sum|average|mean|median|count|min\w*|max\w*|lowest|highest) (.+)")
_MAX_FAULTS_SHOWN = 3


class Output:
    """A type that pydantic can validate, or any class, of which a value must be an instance."""

    def __init__(self, kind: Any) -> None:
        if not (isinstance(kind, type) or get_origin(kind)):
            raise UsageError(f"output must be a type, such as int or list[Row], not {kind!r}.")
        try:
            hash(kind)
        except TypeError:
            self._adapter = _adapter.__wrapped__(kind)
        else:
            self._adapter = _adapter(kind, repr(kind))
        self._kind = _bare(kind)
        self._name = kind.__name__ if isinstance(kind, type) else repr(kind)

    def schema(self) -> Mapping[str, Any] | None:
        """What a model is to write, or ``None`` for plain words."""
        with suppress(PydanticUserError):  # a class that has no JSON form
            return None if self._kind is str else self._adapter.json_schema()
        return None

    def fit(self, answer: Answer) -> Answer | str:
        """The answer with a valid value, or else why it has none."""
        try:
            return replace(answer, value=self._value(answer))
        except ValidationError as error:
            faults = "; ".join(map(_described, error.errors()[:_MAX_FAULTS_SHOWN]))
        except _MisfitError as error:
            faults = str(error)
        if answer.table is not None and answer.kind != "model":
            faults += f". The columns are: {', '.join(answer.table.header)}"
        return f"The answer is not a valid {self._name}: {faults}."

    def _value(self, answer: Answer) -> Any:
        value, table = answer.value, answer.table
        if answer.kind == "model" and isinstance(value, str) and self._kind is not str:
            text = fenced[1] if (fenced := _FENCED.search(value)) else value
            return self._adapter.validate_json(text.strip())
        if table is not None and (value is None or _is_compound(self._kind)):
            if self._kind is not str:
                return self._adapter.validate_python(_rows_as(self._kind, table))
            value = None
        if answer.kind != "tool":
            if self._kind is str:
                value = value if isinstance(value, str) else answer.text
            elif isinstance(value, str):
                with suppress(ValidationError, _MisfitError):
                    return self._scalar(value)
                value = _only_quantity(value, self._kind)
        return self._scalar(value)

    def _scalar(self, value: Any) -> Any:
        """Pydantic would take 1 for true, true for 1, and a year for seconds since 1970."""
        valid = self._adapter.validate_python(value, from_attributes=True)
        is_number = isinstance(value, int | float) or (
            isinstance(value, str) and value.strip().replace(".", "", 1).isdigit()
        )
        if is_number and (
            isinstance(valid, date | time | timedelta)
            or isinstance(valid, bool) != isinstance(value, bool)
        ):
            raise _MisfitError("it is yes or no" if isinstance(value, bool) else "it is a number")
        return valid


class _MisfitError(Exception):
    """A value that pydantic would accept, or could not be asked about."""


@lru_cache(maxsize=256)
def _adapter(kind: Any, spelling: str = "") -> TypeAdapter[Any]:
    """``spelling`` parts ``int | float`` from ``float | int``, which are equal."""
    try:
        return TypeAdapter(kind)
    except PydanticUserError:
        config = ConfigDict(arbitrary_types_allowed=True)
        return TypeAdapter(Annotated[kind, None], config=config)


def _described(error: Any) -> str:
    """Without the input, which may be long or private."""
    place = ".".join(map(str, error["loc"]))
    return f"{place}: {error['msg']}" if place else str(error["msg"])


def _bare(kind: Any) -> Any:
    """The type without its constraints, and without ``| None``."""
    origin, given = get_origin(kind), [arg for arg in get_args(kind) if arg is not type(None)]
    if origin is Annotated or (origin in (Union, UnionType) and len(given) == 1):
        return _bare(given[0])
    return kind


def _is_a(kind: Any, base: Any) -> bool:
    origin = get_origin(kind) or kind
    return isinstance(origin, type) and issubclass(origin, base)


def _is_compound(kind: Any) -> bool:
    return bool(_field_names(kind)) or (_is_a(kind, Collection) and not _is_a(kind, str))


def _field_names(kind: Any) -> list[str]:
    """Those of a model, a dataclass, a ``TypedDict`` or a ``NamedTuple``."""
    if _is_a(kind, BaseModel):
        return [field.alias or name for name, field in kind.model_fields.items()]
    if is_dataclass(kind):
        return [field.name for field in fields(kind)]
    return list(getattr(kind, "__annotations__", ())) if _is_a(kind, dict | tuple) else []


def _rows_as(kind: Any, table: Tabular) -> Any:
    given = get_args(kind)
    is_one = _field_names(kind) or _is_a(kind, Mapping) or (_is_a(kind, tuple) and ... not in given)
    if _is_compound(kind) and not is_one:
        return list(_records(_bare(given[0]) if given else Any, table))
    if len(table.rows) != 1:
        raise _MisfitError(f"it has {len(table.rows):,} rows")
    return next(_records(kind, table))


def _records(kind: Any, table: Tabular) -> Iterator[Any]:
    if names := _field_names(kind):
        places = {n: at for n in names if (at := _column(n, table.header)) is not None}
        if not places:
            raise _MisfitError("none of its fields is a column")
        return ({name: row[at] for name, at in places.items()} for row in table.rows)
    if _is_a(kind, Mapping):
        return (dict(zip(table.header, row, strict=True)) for row in table.rows)
    if len(table.header) == 1 and not _is_compound(kind):
        return (row[0] for row in table.rows)
    return iter(table.rows)


def _column(name: str, header: Sequence[str]) -> int | None:
    """The one column of that name or, failing that, "total pay" for ``pay`` or ``total``."""
    if name in header:
        return header.index(name)
    wanted = "".join(_WORD.findall(name.casefold()))
    titles = [" ".join(_WORD.findall(title.casefold())) for title in header]
    whole = [[title] for title in titles]
    parts = [found.groups() if (found := _AGGREGATE.match(title)) else () for title in titles]
    for names in (whole, parts):
        if at := [i for i, own in enumerate(names) if wanted in (n.replace(" ", "") for n in own)]:
            return at[0] if len(at) == 1 else None
    return None


def _only_quantity(text: str, kind: Any) -> Any:
    """The one number, date, time or duration in a text. A number is in the unit that it has."""
    if _is_compound(kind):
        return text
    wanted = AMOUNTS | {SpanKind.ORDINAL}
    if _is_a(kind, date | time):
        wanted = MOMENTS
    elif _is_a(kind, timedelta):
        wanted = frozenset({SpanKind.DURATION})
    spans = outermost([span for span in annotate(text, kinds=wanted) if not span.is_doubtful])
    if len(spans) > 1 or any(span.ends for span in spans):
        raise _MisfitError("it holds more than one value")
    return _value_of(spans[0], text, kind) if spans else text


def _value_of(span: Span, text: str, kind: Any) -> Any:
    value = span.value
    if span.kind is SpanKind.DURATION and not _is_a(kind, timedelta):
        amounts = annotate(text, kinds={SpanKind.NUMBER, SpanKind.QUANTITY})
        whole = [a for a in amounts if span.start <= a.start < a.end <= span.end]
        value = whole[0].value if len(outermost(whole)) == 1 else None
    elif span.kind is SpanKind.DURATION and value is not None:
        value = None if value.months else value.value
    elif span.kind in MOMENTS and value is not None:
        is_exact = value.first == value.last and not (value.ambiguous or value.problem)
        in_another_year = annotate(text, kinds=MOMENTS, now=date(1996, 1, 1))
        has_year = any(
            other.value and other.value.first == value.first for other in in_another_year
        )
        value = value.value if is_exact and has_year else None
    if value is None:
        raise _MisfitError("what it holds is not exact")
    return value
