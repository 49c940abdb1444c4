"""The cells of an XLSX sheet whose formula has no value. Calamine gives them as empty."""

from __future__ import annotations

import html
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

_SHEET = re.compile(r"<sheet\s[^>]*>")
_RELATIONSHIP = re.compile(r"<Relationship\s[^>]*>")
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_CELL = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,9})"([^>/]*)>(<f\b[^>]*(?:/>|>[^<]*</f>))?(?:<v>([^<]+))?'
)


def without_value(path: Path, sheet: str) -> Iterator[tuple[int, int, str]]:
    """Each such cell's row and column, from 0, and its error, or "" if it was never calculated."""
    xml = _xml_of(path, sheet)
    if b' t="e"' not in xml and b"<f" not in xml:
        return
    for cell in _CELL.finditer(xml):
        letters, row, attributes, formula, value = cell.groups()
        is_error = b' t="e"' in attributes and value
        if is_error or (formula and not value and b' t="str"' not in attributes):
            yield int(row) - 1, column_number(letters) - 1, (value or b"").decode(errors="replace")


def column_number(letters: bytes) -> int:
    """1 for A, and 27 for AA."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _xml_of(path: Path, sheet: str) -> bytes:
    """Nothing for a workbook of another format."""
    try:
        with zipfile.ZipFile(path) as archive:
            sheets = _elements(_SHEET, archive.read("xl/workbook.xml"))
            links = _elements(_RELATIONSHIP, archive.read("xl/_rels/workbook.xml.rels"))
            link = {element["name"]: element["id"] for element in sheets}[sheet]
            target = {element["Id"]: element["Target"] for element in links}[link]
            return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    except (KeyError, zipfile.BadZipFile):
        return b""


def _elements(tag: re.Pattern[str], xml: bytes) -> list[dict[str, str]]:
    return [
        {name: html.unescape(value) for name, value in _ATTRIBUTE.findall(element)}
        for element in tag.findall(xml.decode(errors="replace"))
    ]
