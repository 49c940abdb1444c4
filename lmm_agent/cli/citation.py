"""Saying where a quote is from."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from lmm_agent.core.answer import Evidence


def cite(evidence: Evidence) -> str:
    """The quote's place and heading. A file under the working folder goes by its short name."""
    location = evidence.location
    with suppress(FileNotFoundError):  # the working folder has been deleted
        location = location.removeprefix(f"{Path.cwd()}{os.sep}")
    return f"{location} ({evidence.section})" if evidence.section else location
