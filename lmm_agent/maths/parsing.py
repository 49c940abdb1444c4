"""Finds the first way of cutting up a request that the grammar takes and that makes sense."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from functools import cache
from importlib.resources import files
from itertools import accumulate, islice
from typing import TYPE_CHECKING, Any

from lmm_agent.language import wordlists
from lmm_agent.maths.lexemes import IGNORED, Lexeme, lattice
from lmm_agent.maths.limits import (
    MAX_NESTING,
    MAX_PARSER_STEPS,
    MAX_READINGS,
    MAX_SYMBOLS,
    MathsError,
)
from lmm_agent.maths.meaning import meaning_of
from lmm_agent.maths.node import Node

if TYPE_CHECKING:
    from lark import Token, Tree

_Path = tuple[tuple[int, Lexeme], ...]
"""Lexemes, each with the offset at which it starts."""


def read(text: str, now: datetime) -> Node | None:
    """What the whole of ``text`` asks for, or ``None``. Raises ``MathsError`` past a limit."""
    text = text.strip().strip("`").replace("’", "'")
    for lexemes in _passes(lattice(text, now)):
        for path in islice(_sentences(lexemes, len(text)), MAX_READINGS):
            _check_size(path)
            if request := meaning_of(_tree(text, path)):
                return request
    return None


def _passes(lexemes: dict[int, list[Lexeme]]) -> Iterator[dict[int, list[Lexeme]]]:
    """The "5 m" of a formula is five times m if that makes sense, and only otherwise a length."""
    if 0 not in lexemes:
        return
    yield {at: [x for x in each if x.terminal != "QUANTITY"] for at, each in lexemes.items()}
    if any(x.terminal == "QUANTITY" for each in lexemes.values() for x in each):
        yield {
            at: sorted(each, key=lambda x: x.terminal != "QUANTITY") for at, each in lexemes.items()
        }


def _sentences(lexemes: dict[int, list[Lexeme]], end: int) -> Iterator[_Path]:
    """The paths through the lattice that the grammar takes, the likeliest first."""
    from lark import Token, UnexpectedToken

    nothing: _Path = ()
    waiting = [(_grammar().parse_interactive(""), nothing, 0, iter(lexemes[0]))]
    for _ in range(MAX_PARSER_STEPS):
        while waiting and (lexeme := next(waiting[-1][3], None)) is None:
            waiting.pop()
        if not waiting or lexeme is None:
            return
        parser, path, start, _ = waiting[-1]
        parser = parser.copy(deepcopy_values=False)
        try:
            if lexeme.terminal != IGNORED:
                parser.feed_token(Token(lexeme.terminal, ""))
                path = (*path, (start, lexeme))
            if lexeme.end == end:
                parser.feed_eof()
        except UnexpectedToken:
            continue
        if lexeme.end == end:
            yield path
        else:
            waiting.append((parser, path, lexeme.end, iter(lexemes[lexeme.end])))


def _check_size(path: _Path) -> None:
    steps = ((lexeme.terminal == "_OPEN") - (lexeme.terminal == "_CLOSE") for _, lexeme in path)
    if max(accumulate(steps)) > MAX_NESTING:
        raise MathsError(f"The brackets are nested more than {MAX_NESTING} deep, the limit.")
    if len(path) > MAX_SYMBOLS:
        raise MathsError(f"That has more than {MAX_SYMBOLS} symbols. Work it out in parts.")


def _tree(text: str, path: _Path) -> Node:
    # Parsed afresh, because the copies that searched the lattice share their half-built trees.
    from lark import Token

    parser = _grammar().parse_interactive("")
    for index, (_, lexeme) in enumerate(path):
        parser.feed_token(Token(lexeme.terminal, str(index)))

    def node(tree: Tree[Token] | Token) -> Node:
        if not isinstance(tree, Token):
            return Node(str(tree.data), tuple(map(node, tree.children)))
        start, lexeme = path[int(tree)]
        return Node(lexeme.terminal, (), lexeme.value, text[start : lexeme.end].rstrip())

    return node(parser.feed_eof())


@cache
def _grammar() -> Any:  # lark leaves its interactive parser untyped
    from lark import Lark

    rules = files("lmm_agent.grammars").joinpath("maths.lark").read_text(encoding="utf-8")
    words = " ".join(wordlists.table("maths")["terminals"])
    return Lark(f"{rules}\n%declare {words}\n", parser="lalr", lexer="basic")
