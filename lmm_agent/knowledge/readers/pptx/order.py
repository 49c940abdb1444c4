"""The order in which a person reads the shapes of a slide. A file has them as they were made."""

from __future__ import annotations

from typing import Any

_OVERLAP = 0.1
"""Boxes are drawn loosely, so this share of each side is not counted."""


def in_reading_order(shapes: list[Any]) -> list[Any]:
    """Bands from the top down. Bands that share their columns are read a column at a time."""
    bands: list[list[Any]] = []
    for band in _split(shapes, "top", "height"):
        if bands and _continues_columns(bands[-1], band):
            bands[-1] += band
        else:
            bands.append(band)
    return [
        shape
        for band in bands
        for column in _split(band, "left", "width")
        for shape in sorted(column, key=lambda shape: (shape.top or 0, shape.left or 0))
    ]


def _continues_columns(above: list[Any], band: list[Any]) -> bool:
    """Whether each shape of ``band`` is the text under a caption, and not a list's next row."""
    columns = [_split(shapes, "left", "width") for shapes in (above, band, above + band)]
    if not 1 < len(columns[0]) == len(columns[1]) == len(columns[2]):
        return False
    widths = [max(shape.width or 0 for shape in column) for column in columns[2]]
    is_even = min(widths) > 0.8 * max(widths)
    tallest = [max(shape.height or 0 for shape in shapes) for shapes in (above, band)]
    return is_even and (len(widths) > 2 or tallest[0] != tallest[1])


def _split(shapes: list[Any], start: str, length: str) -> list[list[Any]]:
    """The groups that gaps along one axis set apart."""

    def extent(shape: Any) -> tuple[float, float]:
        first, size = getattr(shape, start) or 0, getattr(shape, length) or 0
        return first + _OVERLAP * size, first + (1 - _OVERLAP) * size

    groups: list[list[Any]] = []
    end = 0.0
    for shape in sorted(shapes, key=extent):
        first, last = extent(shape)
        if not groups or first > end:
            groups.append([])
            end = last
        groups[-1].append(shape)
        end = max(end, last)
    return groups
