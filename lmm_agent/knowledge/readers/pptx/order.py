"""The order in which a person reads the shapes of a slide. A file has them as they were made."""

from __future__ import annotations

from typing import Any, NamedTuple

_OVERLAP = 0.1
"""Boxes are drawn loosely, so this share of each side is not counted."""


class _Box(NamedTuple):
    """A shape's place, which python-pptx would look up in the XML each time."""

    top: int
    left: int
    height: int
    width: int
    shape: Any


def in_reading_order(shapes: list[Any]) -> list[Any]:
    """Bands from the top down. Bands that share their columns are read a column at a time."""
    boxes = [_Box(s.top or 0, s.left or 0, s.height or 0, s.width or 0, s) for s in shapes]
    bands: list[list[_Box]] = []
    above: list[_Box] = []
    for band in _split(boxes, "top", "height"):
        if not _continues_columns(above, band):
            bands.append([])
        bands[-1] += band
        above = band
    return [
        box.shape
        for band in bands
        for column in _split(band, "left", "width")
        for box in sorted(column, key=lambda box: (box.top, box.left))
    ]


def _continues_columns(above: list[_Box], band: list[_Box]) -> bool:
    """Whether each shape of ``band`` is the text under a caption, and not a list's next row."""
    columns = [_split(boxes, "left", "width") for boxes in (above, band, above + band)]
    if not 1 < len(columns[0]) == len(columns[1]) == len(columns[2]):
        return False
    widths = [max(box.width for box in column) for column in columns[2]]
    is_even = min(widths) > 0.8 * max(widths)
    tallest = [max(box.height for box in boxes) for boxes in (above, band)]
    return is_even and (len(widths) > 2 or tallest[0] != tallest[1])


def _split(boxes: list[_Box], start: str, length: str) -> list[list[_Box]]:
    """The groups that gaps along one axis set apart."""

    def extent(box: _Box) -> tuple[float, float]:
        first, size = getattr(box, start), getattr(box, length)
        return first + _OVERLAP * size, first + (1 - _OVERLAP) * size

    groups: list[list[_Box]] = []
    end = 0.0
    for box in sorted(boxes, key=extent):
        first, last = extent(box)
        if not groups or first > end:
            groups.append([])
            end = last
        groups[-1].append(box)
        end = max(end, last)
    return groups
