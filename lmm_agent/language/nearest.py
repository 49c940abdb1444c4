"""Suggests known names for one that is not known."""

from __future__ import annotations

from collections.abc import Iterable

from lmm_agent.language.terms import fold

_LONGEST_COMPARED = 100


def nearest(name: str, options: Iterable[str], limit: int = 3, *, least: float = 0.6) -> list[str]:
    """The options that are spelt most like ``name``, best first, whatever their case or accents.

    ``least`` is the share of their letters that the two must have in common, in order.
    """
    from rapidfuzz import fuzz, process  # slower to import than most answers are to find

    found = process.extract(
        name,
        sorted(set(options)),
        scorer=fuzz.ratio,
        processor=_key,
        limit=limit,
        score_cutoff=100 * least,
    )
    return [option for option, _, _ in found]


def did_you_mean(name: str, options: Iterable[str]) -> str:
    """A sentence such as 'Did you mean "a" or "b"?', or "" if no option is near."""
    quoted = [f'"{option}"' for option in nearest(name, options)]
    if not quoted:
        return ""
    return f"Did you mean {' or '.join(filter(None, [', '.join(quoted[:-1]), quoted[-1]]))}?"


def _key(name: str) -> str:
    return fold(name[:_LONGEST_COMPARED]).replace("_", " ")
