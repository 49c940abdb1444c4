"""What a word may stand for in a catalogue. A form's ``referent`` is a tuple of these.

Each has a ``score``: 0 for the likeliest, and less for the others. Where it stands in the question
settles which is meant.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from lmm_agent.tables.catalogue import ForeignKey
from lmm_agent.tables.engine.workflow import Part
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.schema import Schema


@dataclass(frozen=True, slots=True, eq=False)
class SchemaSense:
    """A column, or with no ``facet`` a table's rows, or with no ``schema`` the rows at hand.

    It may be a ``part`` of the column's dates, its amounts of one ``sign``, or its product with a
    ``factor``, or quotient if it ``is_divided``. The factor is in the parent of any ``factor_key``.
    ``how`` says whether the word is a column's "whole" name, a "part" of it, a "synonym"
    or a "guess", or the word "name" for the "label" of a table's rows.
    """

    schema: Schema | None
    facet: LinkableColumn | None = None
    score: float = 0.0
    how: Literal["whole", "part", "synonym", "guess", "label"] = "whole"
    part: Part | Literal[""] = ""
    factor: LinkableColumn | None = None
    sign: int = 0
    is_divided: bool = False
    factor_key: ForeignKey | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Holder:
    """The rows that a name picks out: those with one of these cells in each of these columns.

    One that ``is_faint`` holds only where its column is named beside it.
    """

    schema: Schema
    cells: tuple[tuple[LinkableColumn, tuple[str, ...]], ...]
    score: float = 0.0
    is_faint: bool = False
    how: str = "whole"

    @property
    def is_whole(self) -> bool:
        return self.how != "part"

    @property
    def facet(self) -> LinkableColumn:
        return self.cells[0][0]
