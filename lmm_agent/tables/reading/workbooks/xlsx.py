"""What calamine does not give of an XLSX file: its size, number formats and errors."""

from __future__ import annotations

import html
import re
from functools import cache
from zipfile import ZipFile

from lmm_agent.tables.reading.options import MAX_CELLS, MAX_COLUMNS, check_shape
from lmm_agent.tables.reading.workbooks.formatting import Formatting, Place, unit_by_number

_ATTRIBUTE = re.compile(r"""(\w+)=(["'])(.*?)\2""")
_DIMENSION = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
_CELL = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,9})"([^>/]*)>(<f\b[^>]*(?:/>|>[^<]*</f>))?(?:<v>([^<]+))?'
)
_ROW_OR_CELL = re.compile(rb"<(?:\w+:)?(row|c)(?=[\s/>])([^>]*)>")
_REFERENCE = re.compile(rb"""\br=["']([A-Z]{0,3})(\d{1,9})""")
_STYLE = re.compile(rb"""\bs=["'](\d{1,9})""")
_CELL_STYLES = re.compile(rb"<(?:\w+:)?cellXfs\b.*?cellXfs>", re.DOTALL)


def check_size(archive: ZipFile) -> None:
    """Before calamine does, which makes room for every cell up to the farthest that is filled."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as member:
                stated = _DIMENSION.search(member.read(4096))
            width = _column_number(stated[1]) if stated else 0
            if stated and width <= MAX_COLUMNS and int(stated[2]) * width <= MAX_CELLS:
                continue
            rows = columns = 0  # the stated size counts cells that only have a format
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                if columns > MAX_COLUMNS and int(cell[2]) > rows:
                    break
                rows, columns = max(rows, int(cell[2])), max(columns, _column_number(cell[1]))
            check_shape(rows, columns)


def formatting(archive: ZipFile, sheet: str) -> Formatting:
    book = archive.read("xl/workbook.xml")
    link = {element["name"]: element["id"] for element in _elements("sheet", book)}[sheet]
    xml = archive.read(linked_part(archive, "workbook.xml", link))
    dates = [element.get("date1904") for element in _elements("workbookPr", book)]
    return Formatting(
        units=_units(xml, _units_by_style(archive)),
        errors=_errors(xml),
        counts_from_1904=dates in (["1"], ["true"]),
    )


def _units_by_style(archive: ZipFile) -> dict[int, str]:
    xml = archive.read("xl/styles.xml") if "xl/styles.xml" in archive.namelist() else b""
    formats = _elements("numFmt", xml.partition(b"dxfs")[0])  # the rest are conditional
    codes = {int(element["numFmtId"]): element["formatCode"] for element in formats}
    styles = _elements("xf", b"".join(_CELL_STYLES.findall(xml)))
    units = (unit_by_number(int(style.get("numFmtId", 0)), codes) for style in styles)
    return {number: unit for number, unit in enumerate(units) if unit}


def _units(xml: bytes, by_style: dict[int, str]) -> dict[Place, str]:
    """A row or a cell that does not say where it is follows the one before it."""
    units, row, column = {}, 0, 0
    for found in _ROW_OR_CELL.finditer(xml if by_style else b""):
        tag, attributes = found.groups()
        place = _REFERENCE.search(attributes)
        if tag == b"row":
            row, column = int(place[2]) if place else row + 1, 0
            continue
        column = _column_number(place[1]) if place else column + 1
        style = _STYLE.search(attributes)
        if unit := by_style.get(int(style[1]) if style else 0):
            units[row - 1, column - 1] = unit
    return units


def _errors(xml: bytes) -> dict[Place, str]:
    """Calamine gives a formula with no value as an empty cell."""
    errors: dict[Place, str] = {}
    if b' t="e"' not in xml and b"<f" not in xml:
        return errors
    for cell in _CELL.finditer(xml):
        letters, row, attributes, formula, value = cell.groups()
        is_error = b' t="e"' in attributes and value
        if is_error or (formula and not value and b' t="str"' not in attributes):
            place = int(row) - 1, _column_number(letters) - 1
            errors[place] = (value or b"").decode(errors="replace")
    return errors


@cache
def _column_number(letters: bytes) -> int:
    """1 for A, and 27 for AA."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def linked_part(archive: ZipFile, source: str, link: str) -> str:
    """The name of the member that a relationship of the workbook leads to."""
    links = _elements("Relationship", archive.read(f"xl/_rels/{source}.rels"))
    target = {element["Id"]: element["Target"] for element in links}[link]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _elements(tag: str, xml: bytes) -> list[dict[str, str]]:
    pattern = rf"""<(?:\w+:)?{tag}(?=[\s/>])(?:"[^"]*"|'[^']*'|[^>"'])*+>"""
    return [
        {name: html.unescape(value) for name, _, value in _ATTRIBUTE.findall(element)}
        for element in re.findall(pattern, xml.decode(errors="replace"))
    ]
