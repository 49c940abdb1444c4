"""Symbolic regression on a table's columns as a tool: "How does P depend on a?"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from lmm_agent.core.answer import Answer
from lmm_agent.core.call import NotMine
from lmm_agent.core.confidence import EXACT, LIKELY, UNLIKELY
from lmm_agent.core.errors import UsageError
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Bid, Tool
from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.lexicon import Lexicon, lexicon_of

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.tables.table import Table


_DESCRIPTION = "Find the short formula that gives a numeric column of a table from other columns."
_PARAMETERS = {
    "type": "object",
    "properties": {
        "target": {"type": "string", "description": "The column to explain."},
        "inputs": {
            "type": "array",
            "items": {"type": "string"},
            "description": "The columns to explain it by. By default, all other numeric ones.",
        },
        "table": {"type": "string", "description": "Needed if several tables have these columns."},
    },
    "required": ["target"],
    "additionalProperties": False,
}
_LONGEST_REQUEST = 300


def equation_tool(knowledge: Knowledge) -> Tool:
    """A tool that bids when a request asks how some columns of a table determine another."""

    # Not async: a search takes seconds.
    def find_formula(target: str, inputs: Sequence[str] = (), table: str = "") -> Answer | NotMine:
        if not (tables := knowledge.tables()):
            return NotMine("There are no tables to find a formula in.")
        from lmm_agent.tables import formulas

        try:
            return formulas.find_formula(_choose(tables, table, [target, *inputs]), target, inputs)
        except UsageError as error:
            return Answer.refusal(str(error))

    def bid(request: Request) -> Bid | None:
        tables = knowledge.tables()
        if not tables or len(request.text) > _LONGEST_REQUEST:
            return None
        best = max(_bids(request, tables), key=lambda bid: bid.confidence, default=None)
        if best is not None and best.confidence < EXACT and knowledge.has_documents():
            return replace(best, confidence=UNLIKELY)
        return best

    declared = "find_formula", _DESCRIPTION, _PARAMETERS
    return Tool(*declared, find_formula, read_only=True, bidder=bid, highest_bid=EXACT)


def _choose(tables: Sequence[Table], name: str, columns: Sequence[str]) -> Table:
    """The table that has the most of these columns. It must be the only one that has them all."""
    named = [table for table in tables if name in ("", table.name, table.source)]
    if not named:
        raise UsageError(f'There is no table "{name}", only {", ".join(t.name for t in tables)}.')
    if len(fitting := [table for table in named if set(columns) <= set(table.header)]) > 1:
        raise UsageError(
            f"Several tables have these columns: {', '.join(t.source or t.name for t in fitting)}. "
            f'Add which to use, as in "in {fitting[0].name}".'
        )
    return max(named, key=lambda table: len(set(columns).intersection(table.header)))


def _bids(request: Request, tables: Sequence[Table]) -> Iterator[Bid]:
    """One for each reading of the request against each table."""
    text, lexicon = without_courtesy(request.text), lexicon_of(request)
    text = " ".join(text.replace("’", "'").split()).rstrip("?.! ")
    for table in tables:
        place = rf" (?:in|from) (?:the )?{re.escape(table.name)}(?: table| data|\.\w+)?$"
        rest, is_named = re.subn(place, "", text, flags=re.IGNORECASE)
        for match in filter(None, (pattern.fullmatch(rest) for pattern in _requests())):
            phrases = [
                match["target"],
                *_listed(table, match.groupdict().get("inputs", ""), lexicon),
            ]
            linked = [_link(table, phrase, lexicon) for phrase in phrases]
            columns = [table.column(name) for name in linked if name]
            # How a figure depends on a category is a breakdown, and no formula.
            if columns and all(c.problem or (c.view or c).kind.is_numeric for c in columns):
                target, *inputs = (n or phrase for n, phrase in zip(linked, phrases, strict=True))
                arguments = {"target": target, "inputs": inputs}
                yield Bid(
                    arguments | {"table": table.name} if is_named else arguments,
                    EXACT if all(linked) else LIKELY,
                    reason="it asks how columns of numbers are related",
                )


def _listed(table: Table, phrase: str, lexicon: Lexicon) -> list[str]:
    """The names in "a, b and c", unless the whole is one name."""
    if not phrase or _link(table, phrase, lexicon):
        return [phrase] if phrase else []
    conjunction = "|".join(wordlists.grammar("formulas")["grammar"]["conjunctions"])
    return re.split(rf",? (?:{conjunction}) |, ?", phrase)


def _link(table: Table, phrase: str, lexicon: Lexicon) -> str | None:
    """The one column that the whole phrase names. Case tells "r" from "R" before all else."""
    from lmm_agent.tables.linking.schema import schema_of
    from lmm_agent.tables.linking.words import split

    bare = re.sub(f"^{_determiner()}", "", phrase, flags=re.IGNORECASE).strip("\"'`“”")
    if exact := [name for name in (phrase, bare) if name in table.header]:
        return exact[0]
    if alike := [name for name in table.header if name.casefold() == bare.casefold()]:
        return alike[0] if len(alike) == 1 else None
    words = split(bare)
    whole = [
        n for n in schema_of(table, lexicon).headers.find(words) if n.end - n.start == len(words)
    ]
    top = max((named.score for named in whole), default=0)
    best = {named.facet.name for named in whole if named.score == top}
    return best.pop() if len(best) == 1 else None


@cache
def _requests() -> list[re.Pattern[str]]:
    templates = wordlists.grammar("formulas")["requests"]
    patterns = ("".join(map(_piece, template.split())) for template in templates)
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]


def _piece(part: str) -> str:
    """The pattern for one part of a template, with the space that ends it."""
    name, optional = part.strip("{}?"), "?" if part.endswith("?") else ""
    if name in ("target", "inputs"):
        return f"(?P<{name}>.+?)(?: |$)"
    if not part.startswith("{"):
        return f"(?:(?:{name.replace('/', '|')})(?: |$)){optional}"
    choices = "|".join(map(re.escape, wordlists.grammar("formulas")["words"][name]))
    return f"(?:(?:{_determiner()})?(?:{choices}) ){optional}"


def _determiner() -> str:
    return f"(?:{'|'.join(wordlists.grammar('formulas')['grammar']['determiners'])}) "
