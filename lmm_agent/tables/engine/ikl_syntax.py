"""IKL text as nested lists of words."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, TypeAlias

from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.matching import literal_runs

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

MAX_IKL_CHARS = 100_000
MAX_IKL_DEPTH = 50


@dataclass(frozen=True, slots=True)
class Atom:
    """An atom without its quotes. ``pattern`` still has its escapes, and so its wildcards."""

    pattern: str
    quoted: bool = False

    @property
    def text(self) -> str:
        return "*".join(literal_runs(self.pattern))

    @property
    def is_wild(self) -> bool:
        return len(literal_runs(self.pattern)) > 1


@dataclass(frozen=True, slots=True)
class FacetValue:
    """``facet/value``."""

    facet: Atom
    value: Atom


Expression: TypeAlias = "Atom | FacetValue | tuple[Expression, ...]"


def read(text: str) -> tuple[Expression, ...]:
    """The expressions in a text, or a ``QueryError`` that says where it is malformed."""
    from lark import UnexpectedCharacters, UnexpectedToken

    if len(text) > MAX_IKL_CHARS:
        raise QueryError(f"The query is longer than {MAX_IKL_CHARS:,} characters.")
    try:
        tree = _parser().parse(text)
    except UnexpectedCharacters as error:
        place = error.pos_in_stream or 0
        raise QueryError(f"The quote at character {place + 1} is never closed.") from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise QueryError('The query ends too soon: a ")" is missing.') from None
        place = error.pos_in_stream or 0
        raise QueryError(f'Unexpected "{error.token}" at character {place + 1}.') from None
    return _items(tree, 0)


@cache
def _parser() -> Lark:
    from lark import Lark

    source = files("lmm_agent.grammars").joinpath("ikl.lark").read_text(encoding="utf-8")
    return Lark(source, parser="lalr")


def _items(tree: Tree[Token], depth: int) -> tuple[Expression, ...]:
    if depth > MAX_IKL_DEPTH:
        raise QueryError(f"The query is nested more than {MAX_IKL_DEPTH} deep.")
    items: list[Expression] = []
    for child in tree.children:
        if isinstance(child, str):
            items.append(_word(child))
        elif child.data == "token":
            facet, value = map(str, child.children)
            items.append(FacetValue(_word(facet.removesuffix("/")), _word(value)))
        else:
            items.append(_items(child, depth + 1))
    return tuple(items)


def _word(source: str) -> Atom:
    return Atom(source[1:-1], quoted=True) if source.startswith('"') else Atom(str(source))
