"""Suggests known names for one that is not known."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from lmm_agent.language.terms import fold

_LONGEST_COMPARED = 100  # difflib takes quadratic time


def nearest(name: str, options: Iterable[str], limit: int = 3) -> list[str]:
    """The options that are spelt most like ``name``, best first, whatever their case or accents."""
    by_key: dict[str, list[str]] = {}
    for option in sorted(set(options)):
        by_key.setdefault(_key(option), []).append(option)
    keys = difflib.get_close_matches(_key(name), by_key, limit)
    return [option for key in keys for option in by_key[key]][:limit]


def did_you_mean(name: str, options: Iterable[str]) -> str:
    """A sentence such as 'Did you mean "a" or "b"?', or "" if no option is near."""
    quoted = [f'"{option}"' for option in nearest(name, options)]
    if not quoted:
        return ""
    return f"Did you mean {' or '.join(filter(None, [', '.join(quoted[:-1]), quoted[-1]]))}?"


def _key(name: str) -> str:
    return fold(name[:_LONGEST_COMPARED]).replace("_", " ")
