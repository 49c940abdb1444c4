"""Lines of text with their places and type."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple


class Box(NamedTuple):
    """A rectangle on a page, in points from its lower left corner."""

    left: float
    bottom: float
    right: float
    top: float


class WordGroup(NamedTuple):
    """Words with no wide gap among them."""

    text: str
    left: float
    right: float


@dataclass(frozen=True, slots=True)
class PrintedLine:
    """Measures are in points, and ``baseline`` counts up from the foot of the page.

    ``lead`` counts the opening words in bold or fixed-width type. If there are any, ``starts`` has
    the left edges of the first few words.
    """

    cells: tuple[WordGroup, ...]
    page: int
    baseline: float
    size: float
    bold: bool
    fixed_width: bool
    is_filled_in: bool = False
    lead: int = 0
    opens_bold: bool = False
    starts: tuple[float, ...] = ()
    is_term: bool = False
    text: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", " ".join(cell.text for cell in self.cells))

    @property
    def left(self) -> float:
        return self.cells[0].left

    @property
    def right(self) -> float:
        return self.cells[-1].right
