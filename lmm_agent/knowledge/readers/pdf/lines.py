"""Lines of text with their places and type."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lmm_agent.knowledge.superscripts import lowered, raised

SCRIPT_SCALE = 0.85
"""A superscript or subscript is at most this large, beside the type of its line."""

CELL_GAP = 0.9
"""A gap of this many times the type size is more than a space between words."""


class Box(NamedTuple):
    """A rectangle on a page, in points from its lower left corner."""

    left: float
    bottom: float
    right: float
    top: float


class Cell(NamedTuple):
    """Words with no wide gap among them."""

    text: str
    left: float
    right: float


@dataclass(frozen=True, slots=True)
class Line:
    """Measures are in points, and ``baseline`` counts up from the foot of the page."""

    cells: tuple[Cell, ...]
    page: int
    baseline: float
    size: float
    bold: bool
    fixed_width: bool
    is_filled_in: bool = False
    text: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", " ".join(cell.text for cell in self.cells))

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right


def rejoined(fragments: Iterable[Line]) -> list[Line]:
    """PDFium breaks a line at a raised character, as in "km2" or a footnote's mark."""
    lines: list[Line] = []
    for line in fragments:
        above = lines[-1] if lines else None
        if (
            above is None
            or abs(above.baseline - line.baseline) > 0.5 * above.size
            or line.left < above.right - above.size
        ):
            lines.append(line)
            continue
        cells, gap = above.cells + line.cells, line.left - above.right
        if gap <= CELL_GAP * above.size:
            end, start = above.cells[-1], line.cells[0]
            space = " " if gap > 0.15 * above.size else ""
            before = at_level(end.text, _level_beside(above, line))
            text = before + space + at_level(start.text, _level_beside(line, above))
            cells = (*above.cells[:-1], Cell(text, end.left, start.right), *line.cells[1:])
        parts = [p for p, q in ((above, line), (line, above)) if not _level_beside(p, q)]
        lines[-1] = replace(max(parts, key=lambda part: len(part.text)), cells=cells)
    return lines


def script_level(size: float, baseline: float, usual_size: float, usual_baseline: float) -> int:
    """1 for a superscript, -1 for a subscript and 0 for all else."""
    if size > SCRIPT_SCALE * usual_size:
        return 0
    rise = (baseline - usual_baseline) / usual_size
    return 1 if rise > 0.2 else -1 if rise < -0.05 else 0


def at_level(text: str, level: int) -> str:
    return raised(text) if level > 0 else lowered(text) if level < 0 else text


def _level_beside(line: Line, other: Line) -> int:
    return script_level(line.size, line.baseline, other.size, other.baseline)
