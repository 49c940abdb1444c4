"""The patterns of ``grammars/mentions.toml``."""

from __future__ import annotations

import re
from functools import cache

from lmm_agent.language import wordlists

_LIST = re.compile(r"(?<!\?P)<(\w+)>")


@cache
def pattern(name: str) -> re.Pattern[str]:
    """One pattern, with its word lists filled in."""
    grammar = wordlists.grammar("mentions")
    body = _LIST.sub(
        lambda slot: f"(?:{'|'.join(grammar['words'][slot[1]].split())})", grammar["patterns"][name]
    )
    return re.compile(body.replace("\n", "").replace(" ", r"(?:\s+)"), re.IGNORECASE)


@cache
def words(name: str) -> frozenset[str]:
    """One word list."""
    return frozenset(wordlists.grammar("mentions")["words"][name].split())
