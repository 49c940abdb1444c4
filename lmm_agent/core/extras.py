"""Libraries that only some users need, and install as an extra."""

from __future__ import annotations

from importlib.util import find_spec

from lmm_agent.core.errors import UsageError


def require_extra(extra: str, *modules: str, needed_by: str) -> None:
    """Raise an error that says what to install, unless the top-level ``modules`` are there."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise UsageError(
            f'{needed_by} needs {", ".join(missing)}. Run: pip install "lmm-agent[{extra}]"'
        )
