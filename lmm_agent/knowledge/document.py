"""A text and where it came from."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from lmm_agent.core.errors import UsageError
from lmm_agent.knowledge.layout import Layout


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """A text to answer from. Evidence names it by ``id`` and gives offsets into ``text``.

    Readers fill in ``layout``. Without one, the text is laid out as plain text. ``notes`` are
    sentences that tell the user what could not be read, such as pages without text.
    """

    id: str
    title: str = ""
    text: str = field(repr=False)
    layout: Layout | None = field(default=None, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False, compare=False)

    def __post_init__(self) -> None:
        for name in ("id", "title", "text"):
            if not isinstance(value := getattr(self, name), str):
                raise UsageError(f"A document's {name} must be a str, not {type(value).__name__}.")
        if not self.id:
            raise UsageError("A document needs an id, so that evidence can name it.")

    @classmethod
    def read(cls, path: str | os.PathLike[str], *, encoding: str | None = None) -> Document:
        """Read a file, or raise ``ReadError`` with the reason why it cannot be read."""
        from lmm_agent.knowledge.readers import read_file

        return read_file(path, encoding=encoding)
