"""Bytes to text, for documents, tables and every other file."""

from __future__ import annotations

import codecs
import re

_CONTROL = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f]")
_SAMPLE_CHARS = 8192
_MAX_CONTROL_SHARE = 0.02
_STRAY_BYTES = "lmm-agent-windows-1252"


class NotTextError(Exception):
    """The bytes give no text. The message is the reason, and the caller adds the source."""


def decode(data: bytes, encoding: str | None = None, declared: str | None = None) -> str:
    """The text of ``data``, with no byte-order mark and with ``\\n`` ending its lines.

    ``encoding`` is the caller's word and is final. Otherwise a byte-order mark decides, then the
    charset label that a page or its server ``declared``, then UTF-8. A byte that does not fit is
    read as Windows-1252, and leaves the rest as it is.
    """
    from bs4.dammit import EncodingDetector

    try:
        if encoding is None:
            data, marked = EncodingDetector.strip_byte_order_mark(data)
            text = data.decode(marked or _codec(declared, data), _STRAY_BYTES)
        else:
            text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise NotTextError(
            f'unknown encoding "{encoding}"; use a name such as utf-8, cp1251 or shift_jis'
        ) from None
    except UnicodeError:
        raise NotTextError(
            f"it is not {encoding} text; give the encoding that it was saved in, or none"
        ) from None
    sample = text[:_SAMPLE_CHARS]
    if len(_CONTROL.findall(sample)) > max(1, _MAX_CONTROL_SHARE * len(sample)):
        raise NotTextError(
            "it is binary, not text; if it is UTF-16 without a byte-order mark, give the encoding"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _codec(label: str | None, data: bytes) -> str:
    """What the web means by the label. A page saved again as UTF-8 often keeps its old one."""
    import webencodings

    found = webencodings.lookup(label) if label else None
    if found is None or found.name in ("replacement", "x-user-defined"):  # Python lacks these
        return "utf-8"
    if not data.isascii() and data.decode(errors="ignore").encode() == data:
        return "utf-8"
    return "gb18030" if found.name == "gbk" else str(found.codec_info.name)  # as browsers decode it


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_windows_1252)
