"""Conditions as IKL text, which selects the same rows when it is read back."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from datetime import date
from typing import assert_never

from lmm_agent.tables.engine import workflow as wf

_BARE = re.compile(r'[^\s()"/\\]+')

Values = Callable[[wf.Workflow], tuple[wf.Value, ...]]
"""Gives the values of a workflow that stands inside a condition."""


def write(condition: wf.Condition, values_of: Values) -> str:
    """The IKL of a condition. Workflows inside it are written as the values that they gave."""
    match condition:
        case wf.And(parts) | wf.Or(parts):
            texts = [write(part, values_of) for part in parts]
            return _joined("and" if isinstance(condition, wf.And) else "or", texts)
        case wf.Not(part):
            return _form("not", write(part, values_of))
        case wf.Empty(column):
            return _form("empty", _word(column))
        case wf.At(positions):
            return _form("rows", *map(str, positions))
        case wf.Beside(where, anchor):
            return _form(where, write(anchor, values_of))
    return _test(condition, values_of)


def token(column: str, value: wf.Value) -> str:
    """The ``facet/value`` that stands for exactly this value."""
    return f"{_word(column)}/{_word(_spelling(value))}"


def _test(test: wf.Test, values_of: Values) -> str:
    match test:
        case wf.OneOf(field, source):
            values = values_of(source) if isinstance(source, wf.Workflow) else source
            return _joined("or", (_equality(field, value) for value in values))
        case wf.Compare(field, operator, wf.Cell(other)):
            return _form("num", _field(field), operator, _form("cell", _field(other)))
        case wf.Compare(field, operator, other):
            assert not isinstance(other, wf.Cell)
            value = values_of(other)[0] if isinstance(other, wf.Workflow) else other
            return _equality(field, value) if operator == "eq" else _num(field, operator, value)
        case wf.Between(field, low, high):
            return _form("and", _num(field, "ge", low), _num(field, "le", high))
        case wf.Matches(column, "words", text):
            return _form("words", _word(column), _word(text))
        case wf.Matches(column, how, text):
            before, after = "*" * (how != "starts"), "*" * (how != "ends")
            return f"{_word(column)}/{_quoted(before + _escaped(text.strip()) + after)}"
        case wf.Like(column, pattern):
            pattern = re.sub(r'(\\.)|["\\]', lambda m: m[1] or f"\\{m[0]}", pattern, flags=re.S)
            return f"{_word(column)}/{_quoted(pattern)}"
    assert_never(test)


def _equality(field: wf.Field, value: wf.Value) -> str:
    is_token = isinstance(field, str) and isinstance(value, str | bool)
    return token(str(field), value) if is_token else _num(field, "eq", value)


def _num(field: wf.Field, operator: str, value: wf.Value) -> str:
    text = _escaped(_spelling(value))
    return _form("num", _field(field), operator, f'"{text}"' if isinstance(value, str) else text)


def _field(field: wf.Field) -> str:
    if isinstance(field, str):
        return _word(field)
    return _form(field.part if isinstance(field, wf.DatePart) else "number", _word(field.column))


def _spelling(value: wf.Value) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)


def _joined(operator: str, parts: Iterable[str]) -> str:
    texts = list(parts)
    return texts[0] if len(texts) == 1 else _form(operator, *texts)


def _form(*items: str) -> str:
    return f"({' '.join(items)})"


def _word(text: str) -> str:
    return _quoted(_escaped(text))


def _escaped(text: str) -> str:
    return re.sub(r'["\\*]', r"\\\g<0>", text)


def _quoted(escaped: str) -> str:
    return escaped if _BARE.fullmatch(escaped) else f'"{escaped}"'
