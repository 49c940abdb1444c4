"""Set forms of words, which a file in ``grammars/`` gives as regular expressions over its parts."""

from __future__ import annotations

import re
from functools import cache

from lmm_agent.language import wordlists

_PART = re.compile(r"(?<!\?P)<(\w+)>")


def match_form(grammar: str, section: str, name: str, text: str) -> re.Match[str] | None:
    """The first of the named forms that all of ``text`` has. Offsets are those of ``text``."""
    text = text.replace("’", "'")
    for form in forms(grammar, section, name):
        if found := form.fullmatch(text):
            return found
    return None


@cache
def forms(grammar: str, section: str, name: str) -> tuple[re.Pattern[str], ...]:
    """The named forms, with their parts filled in."""
    listed = wordlists.grammar(grammar)

    def filled(form: str) -> str:
        return _PART.sub(lambda found: filled(listed["parts"][found[1]]), form)

    return tuple(re.compile(filled(form), re.IGNORECASE) for form in listed[section][name])
