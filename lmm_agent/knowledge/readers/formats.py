"""The formats that are read, and how each is recognised."""

from __future__ import annotations

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath

from lmm_agent.core.decoding import NotTextError, decode
from lmm_agent.knowledge.readers.content import Content, UnreadableError


@dataclass(frozen=True, slots=True)
class Format:
    """``module`` has a ``read`` that takes the bytes if ``binary``, and else the decoded text."""

    module: str
    suffixes: tuple[str, ...]
    media_types: tuple[str, ...]
    binary: bool = False

    def read(self, data: bytes, encoding: str | None, declared: str | None = None) -> Content:
        reader = import_module(f"{__package__}.{self.module}")
        if self is HTML:
            declared = declared or reader.declared_encoding(data)
        try:
            given = data if self.binary else decode(data, encoding, declared)
        except NotTextError as error:
            raise UnreadableError(str(error)) from None
        content: Content = reader.read(given)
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
    Format(
        "pptx",
        (".pptx",),
        ("application/vnd.openxmlformats-officedocument.presentationml.presentation",),
        binary=True,
    ),
    Format("epub", (".epub",), ("application/epub+zip",), binary=True),
    Format("notebook", (".ipynb",), ("application/x-ipynb+json",)),
)
BY_SUFFIX = {suffix: format_ for format_ in FORMATS for suffix in format_.suffixes}
BY_MEDIA_TYPE = {media: format_ for format_ in FORMATS for media in format_.media_types}

SUFFIXES = frozenset(BY_SUFFIX)
"""The lower-case suffixes that a walk through a folder should pick up."""

_SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "save it as DOCX or PDF"),
    **dict.fromkeys((".ppt", ".odp", ".key"), "save it as PPTX or PDF"),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), "it is a workbook, not a document"),
    **dict.fromkeys((".zip", ".tar", ".gz", ".tgz", ".7z"), "unpack it first"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff"), "run OCR on it first"),
}
_HTML_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html[\s>])", re.IGNORECASE)
_MAN_SECTION = re.compile(r"\.(?!7z|3gp|3ds|3mf)[1-9][a-z]{0,8}")
_NUMBERED_FILES = frozenset({".so", ".log"})  # libz.so.1 and error.log.2 are not manual pages.


def is_document_name(name: str) -> bool:
    """Whether a walk through a folder should pick up a file of this name as a document."""
    file = PurePath(name.lower())
    if file.suffix == ".gz":
        file = PurePath(file.stem)
        if not file.suffix:
            return True
    if _MAN_SECTION.fullmatch(file.suffix):
        return _NUMBERED_FILES.isdisjoint(file.suffixes)
    return file.suffix in SUFFIXES


def choose_format(data: bytes, suffix: str, media_type: str = "") -> Format:
    """Go by a PDF's signature, then the server's word, then the suffix. All else may be text."""
    if data.startswith(b"%PDF-"):
        return PDF
    # Servers call whatever they do not know "text/plain", so the suffix says more.
    if (served := BY_MEDIA_TYPE.get(media_type, PLAIN)) is not PLAIN:
        return served
    if suffix in BY_SUFFIX:
        return BY_SUFFIX[suffix]
    if _HTML_OPENING.match(data):
        return HTML
    if suffix in _SAVE_AS:
        raise UnreadableError(f"{suffix} is an unsupported format; {_SAVE_AS[suffix]}")
    return PLAIN
