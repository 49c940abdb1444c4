"""A request as what the asker states, and the forms of the question that follows."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Ask
from lmm_agent.logic.forms import Form
from lmm_agent.reasoning.requests import is_first_person, parts_of
from lmm_agent.reasoning.statements import Statement, readings_of, statements_of


@dataclass(frozen=True, slots=True)
class Problem:
    """``readings`` are the likely forms of the ``question``, the best first."""

    premises: tuple[Statement, ...]
    question: str
    readings: tuple[Form, ...]

    @property
    def is_personal(self) -> bool:
        """Whether the asker speaks in the first person."""
        return any(map(is_first_person, (self.question, *(p.text for p in self.premises))))

    @property
    def is_yes_or_no(self) -> bool:
        return not any(isinstance(part, f.Wh) for part in f.walk(self.readings[0]))


def problem_of(request: str, today: date) -> Problem | None:
    """None unless it ends in a question that is read whole."""
    stated, question = parts_of(request)
    acts = readings_of(question, today) if question else ()
    readings = tuple(act.form for act in acts if isinstance(act, Ask))
    return Problem(tuple(statements_of(" ".join(stated))), question, readings) if readings else None
