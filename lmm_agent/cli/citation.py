"""Saying where a quote is from."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from lmm_agent.core.answer import Answer, Evidence


def with_source(answer: Answer) -> str:
    """The answer's text, then the place of its best quote. A remembered fact has no place."""
    if not answer.answered or not answer.evidence or answer.kind == "memory":
        return answer.text
    return f"{answer.text}\nSource: {cite(answer.evidence[0])}"


def cite(evidence: Evidence) -> str:
    """The quote's place and heading. A file under the working folder goes by its short name."""
    location = evidence.location
    with suppress(FileNotFoundError):  # the working folder has been deleted
        location = location.removeprefix(f"{Path.cwd()}{os.sep}")
    return f"{location} ({evidence.section})" if evidence.section else location
