"""Calculations from English and from formulas.

``prefilter`` rules out most requests, ``lexemes`` lists the ways to cut up the rest, ``parsing``
finds one that the grammar takes, and ``meaning`` makes a ``Node`` of it. ``answers`` hands that
to ``arithmetic``, ``conversion``, ``measures``, ``calendar``, or one of the modules that use sympy,
whose roots and integrals ``numerical`` checks. No request is evaluated as code.
"""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.maths.limits import MathsError
from lmm_agent.maths.prefilter import may_be_maths

if TYPE_CHECKING:
    from lmm_agent.core.answer import Answer

__all__ = ["answer_maths", "is_maths"]


def is_maths(text: str, *, now: datetime) -> bool:
    """Whether the whole of ``text`` asks for a calculation, even one that will be refused."""
    if not may_be_maths(text := without_courtesy(text)):
        return False
    from lmm_agent.maths.parsing import read

    try:
        return read(text, now) is not None
    except MathsError:
        return True


def answer_maths(text: str, *, now: datetime) -> Answer | None:
    """The result or a refusal, or ``None`` if ``text`` does not ask for a calculation."""
    if not may_be_maths(text := without_courtesy(text)):
        return None
    from lmm_agent.maths.answers import answer

    return answer(text, now)
