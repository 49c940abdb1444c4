"""What tables there are and how they are related, as a tool."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer
from lmm_agent.core.confidence import UNDERSTOOD
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Bid, Tool
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_courtesy

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.tables.catalogue import TableSchema


_MOST_SHOWN = 40
_MOST_COLUMNS = 20
_PARAMETERS = {"type": "object", "properties": {}, "additionalProperties": False}


def catalogue_tool(knowledge: Knowledge) -> Tool:
    """A tool that lists every table with its columns, and every key. It asks no database."""

    def bid(request: Request) -> Bid | None:
        words = re.findall(r"\w+", without_courtesy(request.text).lower())
        if not _asking().fullmatch(" ".join(words)):
            return None
        asked = {word.removesuffix("s") for word in words}
        names = (table.name.lower().removesuffix("s") for table in knowledge.catalogue().tables)
        return (
            Bid({}, UNDERSTOOD, reason="it asks for the tables")
            if asked.isdisjoint(names)
            else None
        )

    def list_tables() -> Answer:
        from lmm_agent.tables.column import Column, Kind
        from lmm_agent.tables.table import Table

        catalogue = knowledge.catalogue()
        tables, keys = catalogue.tables, [str(key) for key in catalogue.keys]
        lines = [f"{len(tables):,} table{'s' * (len(tables) != 1)}:", *_cut([*map(_line, tables)])]
        lines += ["Keys:", *_cut(keys)] if keys else []
        cells = {
            "table": [table.name for table in tables],
            "columns": [", ".join(table.sample.header) for table in tables],
            "keys": ["; ".join(str(k) for k in catalogue.keys if k.child is t) for t in tables],
        }
        listed = Table.from_columns(Column.of(name, Kind.TEXT, c) for name, c in cells.items())
        return Answer(
            answered=True, text="\n".join(lines), table=listed, kind="table", confidence=1
        )

    description = "List the tables, those of databases too, with their columns and keys."
    declared = "list_tables", description, _PARAMETERS
    return Tool(*declared, list_tables, read_only=True, bidder=bid, highest_bid=UNDERSTOOD)


def _line(table: TableSchema) -> str:
    header, rows = table.sample.header, len(table.sample)
    size = f"{'' if table.is_complete else 'over '}{rows:,} row{'s' * (rows != 1)}"
    more = f" and {len(header) - _MOST_COLUMNS:,} more" * (len(header) > _MOST_COLUMNS)
    columns = ", ".join(header[:_MOST_COLUMNS])
    return f"{table.name} ({'a view, ' * table.is_view}{size}): {columns}{more}"


def _cut(lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - _MOST_SHOWN:,} more"] * (len(lines) > _MOST_SHOWN)
    return [f"  {' '.join(line.split())}" for line in lines[:_MOST_SHOWN] + more]


@cache
def _asking() -> re.Pattern[str]:
    asking = wordlists.grammar("catalogue")
    parts = {name: f"(?:{'|'.join(wordlists.phrases(p))})" for name, p in asking["parts"].items()}
    return re.compile("|".join(f"(?:{form.format(**parts)})" for form in asking["requests"]))
