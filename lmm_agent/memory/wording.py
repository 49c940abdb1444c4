"""Matches text against the forms in ``grammars/memory.toml``."""

from __future__ import annotations

import re
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_courtesy

_PART = re.compile(r"(?<!\?P)<(\w+)>")


def match(section: str, name: str, text: str) -> re.Match[str] | None:
    """The first of the named forms that ``text`` has. Offsets are those of ``text``."""
    text = text.replace("’", "'")
    for form in forms(section, name):
        if found := form.fullmatch(text):
            return found
    return None


def request_part(name: str, text: str, part: str) -> str | None:
    """That part of a request as it was written, or ``None`` if it has none of the named forms."""
    text = " ".join(without_courtesy(text).split())
    if (found := match("requests", name, text)) is None:
        return None
    return text[slice(*found.span(part))] if part in found.re.groupindex else ""


@cache
def forms(section: str, name: str) -> tuple[re.Pattern[str], ...]:
    """The named forms, with their parts filled in."""
    grammar = wordlists.grammar("memory")
    filled = (_PART.sub(lambda m: grammar["parts"][m[1]], form) for form in grammar[section][name])
    return tuple(re.compile(form, re.IGNORECASE) for form in filled)


@cache
def words(name: str) -> frozenset[str]:
    """One list of ``vocab/memory.toml``."""
    return frozenset(wordlists.table("memory")[name].split())
