"""A workflow in the making, which the steps of ``composing`` fill in one after another."""

from __future__ import annotations

from dataclasses import dataclass, field

from lmm_agent.tables.engine.run import run
from lmm_agent.tables.engine.workflow import (
    Aggregate,
    Condition,
    DatePart,
    Field,
    Having,
    Measure,
    OneOf,
    Order,
    Select,
    Workflow,
)
from lmm_agent.tables.english.bounds import all_of
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.filters import condition_of
from lmm_agent.tables.english.meanings import COUNT, Mention, UnclearError, ambiguous
from lmm_agent.tables.english.schema import Schema
from lmm_agent.tables.english.sketch import Sketch
from lmm_agent.tables.table import Table

_FEW_YEARS = 10


@dataclass(slots=True)
class Plan:
    """``conditions`` hold besides the sketch's filters, and ``extra`` is shown besides its asks.

    ``used`` has the columns that some step has put to use. ``by_row`` says that the question
    wants each row for itself, not a figure over them, and ``is_grouped`` that some group has
    several rows.
    """

    sketch: Sketch
    table: Table
    schema: Schema
    conditions: list[Condition] = field(default_factory=list)
    groups: list[Field] = field(default_factory=list)
    having: list[Having] = field(default_factory=list)
    order: list[Order] = field(default_factory=list)
    extra: list[Field] = field(default_factory=list)
    ranked_measures: list[Measure] = field(default_factory=list)
    used: set[Facet] = field(default_factory=set)
    limit: int | None = None
    offset: int = 0
    by_row: bool = False
    is_grouped: bool = False

    @property
    def marks(self) -> set[str]:
        return self.sketch.marks

    @property
    def where(self) -> Condition:
        return all_of([*map(condition_of, self.sketch.filters), *self.conditions])

    def count(self, *others: Condition) -> int:
        """How many rows meet the conditions so far, and these."""
        where = all_of([self.where, *others])
        return len(run(self.table, Workflow(Select((COUNT,)), where)).rows)

    def is_of_one_row(self) -> bool:
        """Whether the question asks for named cells of a row that its filters single out."""
        found = self.sketch
        is_cell = found.columns or any(figure.mention.is_amount for figure in found.figures)
        return bool(is_cell) and self.count() == 1

    def among(self, key: Field, select: Select) -> Condition:
        """That the field has one of the values that ``select`` gives on the rows so far."""
        return OneOf(key, Workflow(select, self.where))

    def group_by(self, noun: Mention) -> None:
        if any(known in self.groups for known in noun.fields) or (
            noun.part and self._calendar(noun)[-1] in self.groups
        ):
            return
        if len(noun.facets) > 1 and noun.part:
            raise ambiguous(noun.text, noun.facets)
        self.groups += self._calendar(noun) if noun.part in ("month", "quarter") else noun.fields
        self.is_grouped |= bool(noun.part) or not all(facet.is_unique for facet in noun.facets)
        self.used.update(noun.facets)

    def _calendar(self, noun: Mention) -> tuple[Field, ...]:
        """Over a few years, March of one is not March of another. Over many, it is the season."""
        year = DatePart(noun.facet.name, "year")
        select = Select((Aggregate("count_distinct", year),))
        if not 1 < run(self.table, Workflow(select, self.where)).table.rows[0][0] <= _FEW_YEARS:  # type: ignore[operator]
            return noun.fields
        if noun.part == "month":
            return (DatePart(noun.facet.name, "year_month"),)
        return (year, *noun.fields)

    def free_facets(self) -> list[Facet]:
        """The columns whose value the question does not give."""
        given = {chosen.facet for chosen in self.sketch.filters if chosen.pinned}
        return [facet for facet in self.schema.facets if facet not in given]

    def asked_fields(self) -> list[Field]:
        """The columns to show. A noun for the rows stands for those that tell rows apart."""
        nouns = self.sketch.nouns
        fields: list[Field] = []
        if "everything" in self.marks:
            return []
        for at, noun in enumerate(nouns):
            if noun.facets:
                fields += noun.fields
            elif not self.sketch.columns or (at == 0 and "listed" in self.marks):
                fields += [f.name for f in self.schema.label if f in self.free_facets()]
        return fields

    def check_noun(self, noun: Mention) -> None:
        """Refuse a noun that is taken for the rows although nothing says that they are such."""
        if noun.foreign and not (self.schema.label and not self.schema.own and self.sketch.filters):
            columns = ", ".join(facet.name for facet in self.schema.facets[:12])
            raise UnclearError(
                f'Nothing in {self.schema.name} says which rows or column "{noun.text}" means. '
                f"Its columns are {columns}."
            )
