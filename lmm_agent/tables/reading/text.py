"""Bytes to text."""

from __future__ import annotations

from lmm_agent.tables.reading.options import NotATableError


def decode(data: bytes, encoding: str | None) -> str:
    """UTF-8, UTF-16 or Windows-1252, unless ``encoding`` says otherwise."""
    if encoding is None:
        from bs4 import UnicodeDammit

        text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
        return text.removeprefix("\ufeff")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise NotATableError(
            f'unknown encoding "{encoding}"; use a name such as utf-8, cp1251 or shift_jis'
        ) from None
    except UnicodeError:
        raise NotATableError(
            f"it is not {encoding} text; give the encoding that it was saved in, or none"
        ) from None
