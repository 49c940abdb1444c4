"""Bodies as JSON and as anda's CBOR envelope. Whatever is read comes out as plain data."""

from __future__ import annotations

import json
from collections.abc import Mapping
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NoReturn

from lmm_agent.core.errors import UsageError

if TYPE_CHECKING:
    from starlette.responses import Response

JSON, CBOR = "application/json", "application/cbor"
EVENTS = "text/event-stream"
CALLER_KEY = "x-caller-key"

MAX_DEPTH = 32
MAX_REPLY_BYTES = 16 << 20
SHORTEST_CALLER_KEY = 16

# The library would decode these into cycles, compiled patterns or numbers of any size. Of its
# tags only 2 and 3, the long integers, are left.
_REFUSED_TAGS = (0, 1, 4, 5, 25, 28, 29, 30, 35, 36, 37, 52, 54, 100, 256, 258, 260, 261, 1004)


class WireError(UsageError):
    """A body is not what the protocol says."""


def check_token(token: object) -> None:
    """Raise unless it is ``None`` or can go into a header. The error does not quote it."""
    text = token.strip() if isinstance(token, str) else ""
    if token is not None and not (text and text.isascii() and text.isprintable()):
        raise UsageError("A token is printable ASCII, and not empty.")


def caller_of(key: str) -> str:
    """The name under which a caller's facts are stored. The key cannot be had back from it."""
    if len(key) < SHORTEST_CALLER_KEY:
        raise UsageError(f"A caller key is a secret of {SHORTEST_CALLER_KEY} characters or more.")
    return f"http:{sha256(key.encode()).hexdigest()}"


def read_json(body: bytes) -> Any:
    try:
        return _checked(json.loads(body, parse_constant=_refuse), MAX_DEPTH)
    except (ValueError, RecursionError) as error:
        raise WireError(f"The body is not valid JSON: {error}") from None


def write_json(data: object) -> bytes:
    return json.dumps(data).encode()


def reply(body: object, status: int = 200, media_type: str = JSON) -> Response:
    """A response of bytes as they are, or of data as JSON."""
    from starlette.responses import Response

    return Response(body if isinstance(body, bytes) else write_json(body), status, None, media_type)


def read_cbor(body: bytes, *, depth: int = MAX_DEPTH) -> Any:
    import cbor2

    tags = dict.fromkeys(_REFUSED_TAGS, _refuse)
    try:
        return _checked(cbor2.loads(body, semantic_decoders=tags, max_depth=depth), depth)
    except (ValueError, cbor2.CBORError) as error:
        raise WireError(f"The body is not valid CBOR: {error}") from None


def write_cbor(data: object) -> bytes:
    import cbor2

    try:
        return cbor2.dumps(data, canonical=True)
    except (UnicodeError, cbor2.CBORError) as error:
        raise WireError(f"It cannot be sent as CBOR: {error}") from None


def write_call(method: str, *arguments: object) -> bytes:
    """The envelope of a call: its ``params`` are bytes that hold the arguments as CBOR."""
    return write_cbor({"method": method, "params": write_cbor(arguments)})


def read_call(body: bytes) -> tuple[str, list[Any]]:
    """The method and the arguments."""
    match read_cbor(body):
        case {"method": str(method), "params": bytes(params)}:
            arguments = read_cbor(params)
            if arguments is None or isinstance(arguments, list):  # Rust writes () as null
                return method, arguments or []
    raise WireError('A call is a map of "method" and "params", bytes that hold a CBOR array.')


def _checked(data: Any, room: int) -> Any:
    if room < 0:
        raise ValueError("it is nested too deeply")
    if isinstance(data, Mapping):
        if not all(isinstance(key, str) for key in data):
            raise ValueError("a key is not text")
        return {key: _checked(value, room - 1) for key, value in data.items()}
    if isinstance(data, list):
        return [_checked(item, room - 1) for item in data]
    if data is None or isinstance(data, str | bytes | int | float):
        return data
    raise ValueError(f"it holds a {type(data).__name__}")


def _refuse(*_: object) -> NoReturn:
    raise ValueError("it holds a value that is not plain data")
