"""The base of results that a notebook shows as HTML."""

from __future__ import annotations

from collections.abc import Callable

Renderer = Callable[[object], str | None]
"""Gives a result as HTML, or ``None`` if the notebook should show its ``repr``."""

renderers: list[Renderer] = []
"""The first that gives HTML is used. The package's ``__init__`` adds that of ``display``."""


class Displayed:
    """Adds no state. How each result looks is up to the ``renderers``."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        return next(filter(None, (render(self) for render in renderers)), None)
