"""The everyday kinds of ``vocab/kinds.toml``, such as languages and colours."""

from __future__ import annotations

from lmm_agent.language import wordlists
from lmm_agent.language.terms import term_of


def everyday_kinds() -> dict[str, list[str]]:
    """By the term of each kind, its members as they are written."""
    kinds = wordlists.table("kinds").items()
    return {term_of(kind): [member.strip() for member in text.split(",")] for kind, text in kinds}
