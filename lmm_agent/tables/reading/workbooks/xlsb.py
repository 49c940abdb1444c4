"""The number formats and merged cells of an XLSB file, from the records of [MS-XLSB]."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from zipfile import ZipFile

from lmm_agent.tables.reading.workbooks.formatting import Formatting, Place, unit_by_number
from lmm_agent.tables.reading.workbooks.xlsx import linked_part

_ROW, _FORMAT, _STYLE, _PROPERTIES, _SHEET, _MERGED, _CELL_STYLES = 0, 44, 47, 153, 156, 176, 617
_NUMBER_CELLS = (2, 5, 9)  # packed, a double, and a formula's


def formatting(archive: ZipFile, sheet: str) -> Formatting:
    links, counts_from_1904 = {}, False
    for kind, body in _records(archive.read("xl/workbook.bin")):
        if kind == _SHEET:
            link = _text(body, 8)
            links[_text(body, 12 + 2 * len(link))] = link
        elif kind == _PROPERTIES:
            counts_from_1904 = bool(body[0] & 1)
    by_style, row = _units_by_style(archive), 0
    units: dict[Place, str] = {}
    merged = []
    for kind, body in _records(archive.read(linked_part(archive, "workbook.bin", links[sheet]))):
        if kind == _ROW:
            (row,) = struct.unpack_from("<I", body)
        elif kind in _NUMBER_CELLS:
            column, style = struct.unpack_from("<II", body)
            if unit := by_style.get(style & 0xFFFFFF):
                units[row, column] = unit
        elif kind == _MERGED:
            top, bottom, left, right = struct.unpack_from("<IIII", body)
            merged.append(((top, left), (bottom, right)))
    return Formatting(units, merged, counts_from_1904=counts_from_1904)


def _units_by_style(archive: ZipFile) -> dict[int, str]:
    codes: dict[int, str] = {}
    numbers: list[int] = []
    has_styles = "xl/styles.bin" in archive.namelist()
    for kind, body in _records(archive.read("xl/styles.bin") if has_styles else b""):
        if kind == _FORMAT:
            codes[struct.unpack_from("<H", body)[0]] = _text(body, 2)
        elif kind == _CELL_STYLES:  # those before it are named styles
            numbers.clear()
        elif kind == _STYLE:
            numbers.append(struct.unpack_from("<H", body, 2)[0])
    return {style: unit_by_number(number, codes) for style, number in enumerate(numbers)}


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        kind, at = _varint(data, at)
        size, at = _varint(data, at)
        yield kind, data[at : at + size]
        at += size


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in (0, 7, 14, 21):
        value, at = value | (data[at] & 0x7F) << shift, at + 1
        if data[at - 1] < 0x80:
            break
    return value, at


def _text(body: bytes, at: int) -> str:
    (length,) = struct.unpack_from("<i", body, at)
    return body[at + 4 : at + 4 + 2 * max(length, 0)].decode("utf-16-le", "replace")
