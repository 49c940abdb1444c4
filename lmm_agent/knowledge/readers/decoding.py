"""Bytes to text."""

from __future__ import annotations

import re

from lmm_agent.knowledge.readers.content import UnreadableError

_CONTROL = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f]")
_SAMPLE_CHARS = 8192
_MAX_CONTROL_SHARE = 0.02


def decode(data: bytes, encoding: str | None, declared: str | None = None) -> str:
    """The text of ``data``, with no byte-order mark and with ``\\n`` ending its lines.

    ``encoding`` is the caller's word and is final. ``declared`` is what a page or its server says
    of itself, which counts when the bytes are not UTF-8.
    """
    if encoding is None:
        from bs4 import UnicodeDammit

        encodings = ["utf-8", *([declared] if declared else []), "windows-1252"]
        text = UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""
    else:
        text = _decode_as(data, encoding)
    sample = text[:_SAMPLE_CHARS]
    if len(_CONTROL.findall(sample)) > max(1, _MAX_CONTROL_SHARE * len(sample)):
        raise UnreadableError(
            "it is binary, not text; if it is UTF-16 without a byte-order mark, give the encoding"
        )
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _decode_as(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except LookupError:
        raise UnreadableError(
            f'unknown encoding "{encoding}"; use a name such as utf-8, cp1251 or shift_jis'
        ) from None
    except UnicodeError:
        raise UnreadableError(
            f"it is not {encoding} text; give the encoding that it was saved in, or none"
        ) from None
