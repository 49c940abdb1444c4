"""The parts that a message is made of, and their form as JSON data.

The form is anda's: an object for each part, tagged by ``type``, with fields in camelCase and bytes
in URL-safe base64.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from lmm_agent.core.call import ToolCall
from lmm_agent.core.errors import UsageError
from lmm_agent.core.plain import bytes_from_data, bytes_to_data, plain_data


@dataclass(frozen=True, slots=True)
class Text:
    """The part of a message that people read."""

    text: str


@dataclass(frozen=True, slots=True)
class Reasoning:
    """A model's thinking. Its provider may want it back, with the ``signature`` that it gave."""

    text: str
    _: KW_ONLY
    signature: str | None = None


@dataclass(frozen=True, slots=True)
class FileData:
    """A file that is elsewhere. Nothing fetches it unasked."""

    uri: str
    _: KW_ONLY
    mime_type: str | None = None


@dataclass(frozen=True, slots=True)
class InlineData:
    """A file that is in the message."""

    mime_type: str
    data: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class ToolOutput:
    """What came of the ``ToolCall`` whose id is ``call_id``. ``remote_id`` says where it ran."""

    name: str
    output: Any
    _: KW_ONLY
    call_id: str | None = None
    is_error: bool = False
    remote_id: str | None = None


@dataclass(frozen=True, slots=True)
class Action:
    """Something that ``recipients`` are asked to do. Whoever acts on it checks ``signature``."""

    name: str
    payload: Any
    _: KW_ONLY
    recipients: tuple[str, ...] | None = None
    signature: bytes | None = None


@dataclass(frozen=True, slots=True)
class Unknown:
    """JSON that is none of the other parts, kept whole."""

    data: Any


ContentPart = Text | Reasoning | FileData | InlineData | ToolCall | ToolOutput | Action | Unknown


def parts_to_data(content: str | Sequence[ContentPart]) -> str | list[Any]:
    """A message's content as data that JSON and CBOR accept. A string stays a string.

    Nothing is lost, provided that arguments, outputs and payloads are JSON values. Any other value
    in one of them is turned into a JSON value, as in ``Answer.to_dict``.
    """
    return content if isinstance(content, str) else [_write(part) for part in content]


def parts_from_data(data: object) -> str | tuple[ContentPart, ...]:
    """The reverse of ``parts_to_data``. What has a strange tag or field becomes ``Unknown``."""
    if isinstance(data, str):
        return data
    if not isinstance(data, list | tuple):
        raise UsageError(f"Content is a string or a list of parts, not {type(data).__name__}.")
    return tuple(map(_read, data))


def _of_type(kind: type) -> Callable[[Any], Any]:
    def read(value: object) -> Any:
        if not isinstance(value, kind):
            raise ValueError(f"expected {kind.__name__}, not {type(value).__name__}")
        return value

    return read


_text, _anything = _of_type(str), _of_type(object)


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(_text, _of_type(list)(value)))


class _Field(NamedTuple):
    key: str
    attribute: str
    read: Callable[[Any], Any] = _text
    required: bool = True


def _optional(key: str, attribute: str, read: Callable[[Any], Any] = _text) -> _Field:
    return _Field(key, attribute, read, required=False)


_NAME, _TEXT = _Field("name", "name"), _Field("text", "text")
_FORMS: dict[type[ContentPart], tuple[_Field, ...]] = {
    Text: (_TEXT,),
    Reasoning: (_TEXT, _optional("signature", "signature")),
    FileData: (_Field("fileUri", "uri"), _optional("mimeType", "mime_type")),
    InlineData: (_Field("mimeType", "mime_type"), _Field("data", "data", bytes_from_data)),
    ToolCall: (_NAME, _Field("args", "arguments", _of_type(Mapping)), _optional("callId", "id")),
    ToolOutput: (
        _NAME,
        _Field("output", "output", _anything),
        _optional("isError", "is_error", _of_type(bool)),
        _optional("callId", "call_id"),
        _optional("remoteId", "remote_id"),
    ),
    Action: (
        _NAME,
        _Field("payload", "payload", _anything),
        _optional("recipients", "recipients", _texts),
        _optional("signature", "signature", bytes_from_data),
    ),
}
_KINDS = {kind.__name__: kind for kind in _FORMS}


def _write(part: ContentPart) -> Any:
    if isinstance(part, Unknown):
        return plain_data(part.data)
    kind = next((kind for kind in _FORMS if isinstance(part, kind)), None)
    if kind is None:
        raise UsageError(f"A message holds a str or content parts, not {type(part).__name__}.")
    data: dict[str, Any] = {"type": kind.__name__}
    for key, attribute, read, required in _FORMS[kind]:
        value = getattr(part, attribute)
        if required or not (value is None or value is False):
            data[key] = bytes_to_data(value) if read is bytes_from_data else plain_data(value)
    return data


def _read(data: Any) -> ContentPart:
    tag = data.get("type") if isinstance(data, Mapping) else None
    kind = _KINDS.get(tag) if isinstance(tag, str) else None
    if kind is None or data.keys() - {"type", *(f.key for f in _FORMS[kind])}:
        return Unknown(data)
    given = (f for f in _FORMS[kind] if f.required or data.get(f.key) is not None)
    try:
        return kind(**{f.attribute: f.read(data[f.key]) for f in given})
    except (KeyError, ValueError):
        return Unknown(data)
