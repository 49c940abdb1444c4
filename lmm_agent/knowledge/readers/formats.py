"""The formats that are read, and how each is recognised."""

from __future__ import annotations

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath

from lmm_agent.knowledge.readers.content import Content, UnreadableError
from lmm_agent.knowledge.readers.questions import with_questions
from lmm_agent.storage.decoding import NotTextError, decode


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
        return with_questions(content)


PLAIN = Format("plain", (".txt", ".text"), ("text/plain",))
HTML = Format("html", (".html", ".htm", ".xhtml"), ("text/html", "application/xhtml+xml"))
PDF = Format("pdf", (".pdf",), ("application/pdf",), binary=True)
MAN = Format("man", (".man", ".mdoc"), ("text/troff", "application/x-troff-man"))
FORMATTED_MAN = Format("man.formatted", (), ())
FORMATS = (
    PLAIN,
    Format("markdown", (".md", ".markdown", ".mdx"), ("text/markdown", "text/x-markdown")),
    Format("rst", (".rst",), ("text/x-rst",)),
    HTML,
    PDF,
    MAN,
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
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z"), "unpack it first"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff"), "run OCR on it first"),
}
_HTML_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html[\s>])", re.IGNORECASE)
_ROFF_OPENING = re.compile(rb"""(?:\xef\xbb\xbf)?\s*(?:[.']\s*\\"|\\"|\.[ \w\r\n])""")
_MAN_MACRO = re.compile(rb"(?:^|\r|\xbf)\.(?:TH|SH|Dd|Sh|so)\b", re.MULTILINE)
_MAN_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\S+\(\d\w{0,7}\)) .* \1\s*[\r\n]")
_MAN_EMPHASIS = re.compile(rb".\x08|\x1b\[[\d;]*m")
_OPENING_BYTES = 4096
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
    """Go by a PDF's signature, the server's word, the suffix and the opening. All else is text."""
    if data.startswith(b"%PDF-"):
        return PDF
    # Servers call whatever they do not know "text/plain", so the suffix says more.
    if (served := BY_MEDIA_TYPE.get(media_type, PLAIN)) is not PLAIN:
        return served
    named = BY_SUFFIX.get(suffix)
    if named in (None, PLAIN, MAN) and (manual := _manual_format(data)):
        return manual
    if named:
        return named
    if _HTML_OPENING.match(data):
        return HTML
    if suffix in _SAVE_AS:
        raise UnreadableError(f"{suffix} is an unsupported format; {_SAVE_AS[suffix]}")
    return PLAIN


def _manual_format(data: bytes) -> Format | None:
    """A manual page has no suffix of its own, and what ``man`` prints is saved under any."""
    if _ROFF_OPENING.match(data) and _MAN_MACRO.search(data):
        return MAN
    opening = _MAN_EMPHASIS.sub(b"", data[:_OPENING_BYTES])
    return FORMATTED_MAN if _MAN_HEADER.match(opening) else None
