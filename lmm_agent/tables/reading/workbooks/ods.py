"""The currencies, durations and merged cells of an OpenDocument spreadsheet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import timedelta
from io import BytesIO
from itertools import product
from locale import windows_locale
from typing import Any
from zipfile import ZipFile

from lxml import etree

from lmm_agent.tables.reading.options import MAX_COLUMNS, NotATableError, check_shape
from lmm_agent.tables.reading.workbooks.formatting import Formatting, Place, unit_of

_TABLE, _OFFICE, _STYLE, _NUMBER = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "office", "style", "datastyle")
)
_LENGTH = re.compile(r"(-?)P(?:(\d{1,7})D)?T(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:([\d.]{1,20})S)?")
_MARKS = (b'"currency"', b"rows-spanned", b"time-value", b"<number:text")
_ELAPSED = "[h]"
_LOCALES = {name: number for number, name in windows_locale.items()}
_FIGURE = re.compile(r"[-−(]?\d(?:[\d.,'\s]*\d)?\)?")


def check_size(archive: ZipFile) -> None:
    """By the first rows, before calamine reads them all."""
    with archive.open("content.xml") as member:
        start = member.read(1 << 22)
    rows = start.split(b"<table:table-row")[1:]
    if rows and (widest := max(row.count(b"office:value-type") for row in rows)) > MAX_COLUMNS:
        raise NotATableError(f"it has {widest:,} columns or more, and the limit is {MAX_COLUMNS:,}")


def formatting(archive: ZipFile, sheet: str) -> Formatting:
    found, xml = Formatting(), archive.read("content.xml")
    styles = archive.read("styles.xml") if "styles.xml" in archive.namelist() else b""
    if not any(mark in xml or mark in styles for mark in _MARKS):
        return found
    try:
        codes = _codes([part for part in (styles, xml) if part])
        for rows, columns, cell, style in _cells(xml, sheet):
            code = codes.get(style, "")
            if unit := _unit(cell, code):
                found.units.update(dict.fromkeys(_places(rows, columns), unit))
            elif (length := _duration(cell, code)) is not None:
                found.durations.update(dict.fromkeys(_places(rows, columns), length))
            if (height := _count(cell, "rows-spanned")) > 1:
                corner = rows[0] + height - 1, columns[0] + _count(cell, "columns-spanned") - 1
                found.merged.append(((rows[0], columns[0]), corner))
    except etree.XMLSyntaxError as error:
        raise ValueError(str(error)) from error
    return found


def _unit(cell: Any, code: str) -> str:
    kind = cell.get(f"{_OFFICE}value-type")
    if kind != "currency":
        return unit_of(code) if kind == "float" else ""
    shown = _FIGURE.sub("", "".join(cell.itertext())).strip(" -−()\xa0\n")
    return unit_of(code) or cell.get(f"{_OFFICE}currency") or shown


def _duration(cell: Any, code: str) -> timedelta | None:
    """A time is a duration if its format counts on past 24 hours, or no clock could show it."""
    if not (found := _LENGTH.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
        return None
    days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
    length = timedelta(days, seconds, minutes=minutes, hours=hours) * (-1 if found[1] else 1)
    return length if length.days or code == _ELAPSED else None


def _codes(parts: list[bytes]) -> dict[str, str]:
    """For each style of cell, its number format, as far as ``unit_of`` needs it."""
    codes: dict[str, str] = {}
    inherited: dict[str, str | None] = {}
    kinds = [f"{_NUMBER}{kind}-style" for kind in ("number", "currency", "time")]
    for part in parts:
        wanted = [*kinds, f"{_STYLE}style", f"{_TABLE}table-row"]
        for _, element in etree.iterparse(BytesIO(part), tag=wanted, resolve_entities=False):
            if element.tag == f"{_TABLE}table-row":  # the styles come first
                break
            name = element.get(f"{_STYLE}name")
            if element.tag in kinds:
                codes[name] = _code(element)
            else:
                parent = inherited.get(element.get(f"{_STYLE}parent-style-name"))
                inherited[name] = element.get(f"{_STYLE}data-style-name", parent)
    return {style: codes[name] for style, name in inherited.items() if name in codes}


def _code(style: Any) -> str:
    if style.get(f"{_NUMBER}truncate-on-overflow") == "false":
        return _ELAPSED
    pieces = []
    for part in style:
        if part.tag == f"{_NUMBER}number":
            pieces.append("0," if part.get(f"{_NUMBER}display-factor") else "0")
        elif part.tag == f"{_NUMBER}currency-symbol" and part.text:
            country = part.get(f"{_NUMBER}country")
            locale = _LOCALES.get(f"{part.get(f'{_NUMBER}language')}_{country}", 0)
            pieces.append(f"[${part.text}-{locale:X}]")
        elif part.tag == f"{_NUMBER}text":
            pieces.append(f'"{part.text or ""}"')
    has_sections = style.find(f"{_STYLE}map") is not None  # this one is then for negatives
    return "".join(pieces) + ";" * has_sections


def _cells(xml: bytes, sheet: str) -> Iterator[tuple[range, range, Any, str]]:
    """Each cell, with the rows and the columns over which it repeats, and its style."""
    rows, defaults = range(0), list[str]()
    tags = f"{_TABLE}table-row", f"{_TABLE}table-column"
    for _, line in etree.iterparse(BytesIO(xml), tag=tags, resolve_entities=False):
        if any(t.get(f"{_TABLE}name") == sheet for t in line.iterancestors(f"{_TABLE}table")):
            default = line.get(f"{_TABLE}default-cell-style-name", "")
            if line.tag == tags[1]:
                defaults += [default] * min(_count(line, "columns-repeated"), MAX_COLUMNS)
                del defaults[MAX_COLUMNS:]
                continue
            rows, columns = range(rows.stop, rows.stop + _count(line, "rows-repeated")), range(0)
            for cell in line.iterchildren(f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
                columns = range(columns.stop, columns.stop + _count(cell, "columns-repeated"))
                if style := cell.get(f"{_TABLE}style-name", default):
                    yield rows, columns, cell, style
                else:  # a run of equal cells takes the style of each column that it crosses
                    yield from _by_column(rows, columns, cell, defaults)
        line.clear()


def _by_column(
    rows: range, columns: range, cell: Any, defaults: list[str]
) -> Iterator[tuple[range, range, Any, str]]:
    is_filled = cell.get(f"{_OFFICE}value-type") is not None
    for column in columns[: MAX_COLUMNS if is_filled else 1]:
        yield rows, range(column, column + 1), cell, "".join(defaults[column : column + 1])


def _places(rows: range, columns: range) -> Iterator[Place]:
    check_shape(rows.stop, columns.stop)
    return product(rows, columns)


def _count(element: Any, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
