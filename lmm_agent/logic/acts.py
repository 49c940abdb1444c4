"""Speech acts: what a speaker does with a form."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from lmm_agent.logic.forms import Form


@dataclass(frozen=True, slots=True)
class Ask:
    """Asks for the things in a set or, if the form is a claim, whether it holds."""

    form: Form


@dataclass(frozen=True, slots=True)
class Do:
    """An order. Each of its ``roles`` follows a preposition, or "" for the direct object."""

    verb: str
    roles: tuple[tuple[str, Form], ...] = ()
    is_forbidden: bool = False


@dataclass(frozen=True, slots=True)
class Tell:
    """States a claim: a fact or a rule."""

    form: Form


@dataclass(frozen=True, slots=True)
class Define:
    """Says what a phrase means."""

    phrase: str
    form: Form


@dataclass(frozen=True, slots=True)
class If:
    """An order or a question that stands only if a claim holds."""

    condition: Form
    act: Act


@dataclass(frozen=True, slots=True)
class Social:
    """A greeting, thanks or a farewell, which asks for nothing."""

    text: str


Act: TypeAlias = Ask | Do | Tell | Define | If | Social
