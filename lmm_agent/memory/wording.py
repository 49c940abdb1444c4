"""Matches text against the forms in ``grammars/memory.toml``."""

from __future__ import annotations

import re
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.language.forms import forms as forms_in
from lmm_agent.language.forms import match_form


def match(section: str, name: str, text: str) -> re.Match[str] | None:
    """The first of the named forms that ``text`` has. Offsets are those of ``text``."""
    return match_form("memory", section, name, text)


def request_part(name: str, text: str, part: str) -> str | None:
    """That part of a request as it was written, or ``None`` if it has none of the named forms."""
    text = " ".join(without_courtesy(text).split())
    if (found := match("requests", name, text)) is None:
        return None
    return text[slice(*found.span(part))] if part in found.re.groupindex else ""


def forms(section: str, name: str) -> tuple[re.Pattern[str], ...]:
    """The named forms, with their parts filled in."""
    return forms_in("memory", section, name)


@cache
def words(name: str) -> frozenset[str]:
    """One list of ``vocab/memory.toml``."""
    return frozenset(wordlists.table("memory")[name].split())
