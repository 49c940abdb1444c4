"""What a passage is about, as keys that can be looked up whole."""

from __future__ import annotations

from lmm_agent.knowledge.passages import Passage
from lmm_agent.language.terms import terms


def subject_keys(passage: Passage) -> list[str]:
    """The keys under which the passage is filed. A key holds no white space."""
    return ["_".join(terms(passage.title))] if passage.title else []
