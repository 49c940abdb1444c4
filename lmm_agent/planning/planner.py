"""Puts goals in the order in which they are worked on."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from lmm_agent.core.errors import UsageError
from lmm_agent.language.nearest import nearest
from lmm_agent.planning.goal import Goal


class Planner:
    """Goals in working order: of those whose ``after`` are done, the highest priority comes first.

    Ties go to the goal that was listed first. A goal that is only named in an ``after`` is added.
    Each gets up to ``max_tries`` answers judged. A planner keeps no progress, so it can serve any
    number of runs and agents at once.
    """

    __slots__ = ("_needs", "goals", "max_tries")

    def __init__(self, goals: Iterable[Goal | str] = (), *, max_tries: int = 3) -> None:
        if isinstance(goals, str) or not isinstance(goals, Iterable):
            raise UsageError('Planner takes a list of goals: Planner([Goal("...")]).')
        if not isinstance(max_tries, int) or max_tries < 1:
            raise UsageError(f"max_tries must be a whole number, 1 or more, not {max_tries!r}.")
        self._needs = _needs(_gathered(goals))
        self.goals = tuple(_in_order(self._needs))
        self.max_tries = max_tries

    def needs(self, goal: Goal) -> tuple[Goal, ...]:
        """The goal's ``after``, with each description looked up."""
        return self._needs[goal]

    def __repr__(self) -> str:
        return f"Planner({list(self.goals)!r}, max_tries={self.max_tries})"


def _gathered(given: Iterable[Goal | str]) -> list[Goal]:
    goals = list(dict.fromkeys(goal if isinstance(goal, Goal) else Goal(goal) for goal in given))
    seen = set(goals)
    for goal in goals:  # which grows on the way
        for earlier in goal.after:
            if isinstance(earlier, Goal) and earlier not in seen:
                seen.add(earlier)
                goals.append(earlier)
    return goals


def _needs(goals: list[Goal]) -> dict[Goal, tuple[Goal, ...]]:
    described = defaultdict(list)
    for goal in goals:
        described[goal.description].append(goal)

    def find(name: str, asker: Goal) -> Goal:

        if len(found := described.get(name, [])) == 1:
            return found[0]
        if found:
            cause = f"which describes {len(found)} goals. Give the Goal itself."
        else:
            hints = (f' Did you mean "{near}"?' for near in nearest(name, described, 1))
            cause = f"which is not in the plan.{next(hints, '')}"
        raise UsageError(f'{asker} comes after "{name}", {cause}')

    return {g: tuple(e if isinstance(e, Goal) else find(e, g) for e in g.after) for g in goals}


def _in_order(needs: Mapping[Goal, tuple[Goal, ...]]) -> Iterator[Goal]:
    sorter = TopologicalSorter(needs)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = " after ".join(map(str, reversed(error.args[1])))
        raise UsageError(f"The goals form a cycle: {cycle}. Remove one of these links.") from None
    places = {goal: place for place, goal in enumerate(needs)}
    ready: list[tuple[float, int, Goal]] = []
    while sorter.is_active():
        for goal in sorter.get_ready():
            heapq.heappush(ready, (-goal.priority, places[goal], goal))
        goal = heapq.heappop(ready)[-1]
        sorter.done(goal)
        yield goal
