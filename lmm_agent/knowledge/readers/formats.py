"""The formats that are read, and how each is recognised."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module

from lmm_agent.knowledge.readers.content import Content
from lmm_agent.knowledge.readers.decoding import decode


@dataclass(frozen=True, slots=True)
class Format:
    """``module`` has a ``read`` that takes the bytes if ``binary``, and else the decoded text."""

    module: str
    suffixes: tuple[str, ...]
    media_types: tuple[str, ...]
    binary: bool = False

    def read(self, data: bytes, encoding: str | None, declared: str | None = None) -> Content:
        reader = import_module(f"{__package__}.{self.module}")
        content: Content = reader.read(data if self.binary else decode(data, encoding, declared))
        return content


PLAIN = Format("plain", (".txt", ".text"), ("text/plain",))
HTML = Format("html", (".html", ".htm", ".xhtml"), ("text/html", "application/xhtml+xml"))
PDF = Format("pdf", (".pdf",), ("application/pdf",), binary=True)
FORMATS = (
    PLAIN,
    Format("markdown", (".md", ".markdown", ".mdx"), ("text/markdown", "text/x-markdown")),
    Format("rst", (".rst",), ("text/x-rst",)),
    HTML,
    PDF,
    Format(
        "docx",
        (".docx",),
        ("application/vnd.openxmlformats-officedocument.wordprocessingml.document",),
        binary=True,
    ),
    Format("notebook", (".ipynb",), ("application/x-ipynb+json",)),
)
BY_SUFFIX = {suffix: format_ for format_ in FORMATS for suffix in format_.suffixes}
BY_MEDIA_TYPE = {media: format_ for format_ in FORMATS for media in format_.media_types}

SUFFIXES = frozenset(BY_SUFFIX)
"""The lower-case suffixes that a walk through a folder should pick up."""
