"""The base of results that a notebook shows as HTML."""

from __future__ import annotations

from importlib import import_module


class Displayed:
    """Adds no state. How each result looks is up to ``lmm_agent.display``."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        # Loaded by name: that package is above all that it shows, and only a notebook needs it.
        html: str | None = import_module("lmm_agent.display.views").view(self)
        return html
