"""The one best way to give values to parameters, no word being spent twice.

Values overlap ("New York" and "New York, NY"), so this is no plain assignment problem. A search
with bounds solves it, exactly unless it runs out of its budget, when the best so far stands.
"""

from __future__ import annotations

from itertools import accumulate

from lmm_agent.calling.options import Option, Options

REQUIRED = 0.8
"""What filling a required parameter is worth, beyond the score of its value."""

CROSSING = 0.12
"""The cost of two like values that come in the opposite order to their parameters."""

_LATER = 0.001  # for each word: of equal values, the earlier is taken
_MOST_OPTIONS = 8
_MOST_STEPS = 4_000


def best_filling(options: Options) -> list[Option]:
    """At most one option for each slot, with the highest total, in the order of the slots."""
    rows = [[(_worth(o), o) for o in found[:_MOST_OPTIONS]] for found in options.values() if found]
    ceilings = [*accumulate((max(w for w, _ in row) for row in reversed(rows)), initial=0.0)][::-1]
    best: tuple[Option, ...] = ()
    best_total, steps = -1.0, 0
    stack: list[tuple[int, int, float, tuple[Option, ...]]] = [(0, 0, 0.0, ())]
    while stack and steps < _MOST_STEPS + len(rows):
        depth, spent, total, chosen = stack.pop()
        if total + ceilings[depth] <= best_total + 1e-9:
            continue
        steps += 1
        if depth == len(rows):
            best, best_total = chosen, total
            continue
        stack.append((depth + 1, spent, total, chosen))
        for worth, option in reversed(rows[depth]):
            if not (mask := option.candidate.mask) & spent:
                gain = worth - CROSSING * _crossings(option, chosen)
                stack.append((depth + 1, spent | mask, total + gain, (*chosen, option)))
    return list(best)


def _worth(option: Option) -> float:
    return option.score + REQUIRED * option.slot.required - _LATER * option.candidate.first


def _crossings(option: Option, earlier: tuple[Option, ...]) -> int:
    if not earlier:
        return 0
    kind, first = option.candidate.kind, option.candidate.first
    later = (o.candidate.kind for o in earlier if o.candidate.first > first)
    return sum(other == kind or {kind, other} == {"reference", "number"} for other in later)
