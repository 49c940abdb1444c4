"""An agent's character."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from lmm_agent.core.resource import strings


@dataclass(frozen=True, slots=True)
class Profile:
    """The ``name`` of an agent's role, and ``traits`` such as "brief" that a model is told."""

    name: str
    traits: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "traits", strings(self.traits, "traits"))


def instructions(behavior: str, profile: object) -> str:
    """The behavior with the traits. A subclass may have a ``profile`` of another kind."""
    if isinstance(profile, Profile) and profile.traits:
        return f"{behavior} Your traits: {', '.join(profile.traits)}."
    return behavior
