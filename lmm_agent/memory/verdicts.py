"""Puts a claim to the fact store that proofs from documents use."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

from lmm_agent.logic.acts import Ask, Tell
from lmm_agent.logic.inference import OutOfWorkError
from lmm_agent.reasoning.facts import FactStore
from lmm_agent.reasoning.roles import UnreadError
from lmm_agent.reasoning.statements import readings_of, statements_of

ANY_DAY = date(2000, 1, 1)
"""Statements are parsed as of one day, so that which ends which never changes."""


def verdict_on(claim: str, premises: Iterable[str]) -> bool | None:
    """Whether a statement or a question holds, if the premises prove or disprove it."""
    store = FactStore(ANY_DAY)
    for statement in (one for premise in premises for one in statements_of(premise)):
        store.tell(statement)
    forms = [act.form for act in readings_of(claim, ANY_DAY) if isinstance(act, Ask | Tell)]
    try:
        value = store.decide(forms[0]).value if forms else None
    except (UnreadError, OutOfWorkError):
        return None
    return value if isinstance(value, bool) else None
