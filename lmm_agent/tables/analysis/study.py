"""An analysis whose words are grounded: a method, and the terms that it works on."""

from __future__ import annotations

from dataclasses import dataclass

from lmm_agent.tables import query as q
from lmm_agent.tables.grounding.layout import Plan


@dataclass(frozen=True, slots=True)
class Timeline:
    """The fields that put a row in a period, for each length of period, the longest first.

    ``grain`` is the length that was asked for if it ``is_stated``, and else the one that suits.
    """

    keys: tuple[tuple[str, tuple[q.Field, ...]], ...]
    grain: str
    is_stated: bool = False
    dates: q.Field | None = None


@dataclass(frozen=True, slots=True)
class Study(Plan):
    """The first output of ``query`` is what is studied, and any others are the ``inputs``.

    It is worked out for each of the ``groups``. ``cues`` are the roles that the question's words
    named, and ``sizes`` its percentiles or its window. ``during`` says which periods are wanted.
    ``given`` has a value for each input of a prediction, and ``causes`` the arrows of a graph.
    """

    method: str = ""
    inputs: tuple[q.Term, ...] = ()
    groups: tuple[q.Field, ...] = ()
    cues: frozenset[str] = frozenset()
    sizes: tuple[float, ...] = ()
    timeline: Timeline | None = None
    during: tuple[q.Condition, ...] = ()
    sides: tuple[q.Condition, ...] = ()
    labels: tuple[q.Term, ...] = ()
    given: tuple[float, ...] = ()
    causes: tuple[tuple[q.Term, q.Term], ...] = ()

    @property
    def subject(self) -> q.Term:
        return self.query.outputs[0]
