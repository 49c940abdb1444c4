"""A document, and how one is made from a path, from bytes or from a URL."""

from __future__ import annotations

import os
import re
import stat
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PurePosixPath
from urllib.parse import unquote, urlsplit

from lmm_agent.core.errors import ReadError, UsageError
from lmm_agent.core.limits import MAX_FILE_BYTES, MEBIBYTE
from lmm_agent.knowledge.layout import BlockKind, Layout
from lmm_agent.knowledge.markup import visible_text
from lmm_agent.knowledge.readers.archives import gunzip, is_gzip
from lmm_agent.knowledge.readers.content import Content, UnreadableError, printable
from lmm_agent.knowledge.readers.formats import SUFFIXES, choose_format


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
        return read_file(path, encoding=encoding)


def read_file(path: str | os.PathLike[str], *, encoding: str | None = None) -> Document:
    """Read a file, or raise ``ReadError``. The document's id is the path as given."""
    source, file = os.fspath(path), Path(path)
    try:
        return _document(source, file, _file_bytes(file), encoding)
    except UnreadableError as error:
        raise ReadError(source, str(error)) from error.__cause__


def read_bytes(
    source: str, name: PurePath, data: bytes, *, encoding: str | None = None
) -> Document:
    """Read the bytes of a file called ``name``, or raise ``ReadError``. The id is ``source``."""
    try:
        return _document(source, name, data, encoding)
    except UnreadableError as error:
        raise ReadError(source, str(error)) from error.__cause__


def read_url(url: str, *, encoding: str | None = None) -> Document:
    """Fetch and read a page, or raise ``ReadError``. The id is the URL without credentials.

    The URL may be on this machine or its intranet, so pass only what the user asked for.
    """
    from lmm_agent.net import FetchError, HttpClient, redact_url

    source = redact_url(url)
    try:
        response = HttpClient(allow_private=True).get(url)
        if response.status >= 300:
            raise UnreadableError(f"the server answered with status {response.status}")
        place = urlsplit(response.url)
        name = PurePosixPath(unquote(place.path).strip("/") or place.netloc)
        return _document(
            source, name, response.content, encoding, response.media_type, response.charset
        )
    except FetchError as error:
        raise ReadError(source, error.reason) from None
    except UnreadableError as error:
        raise ReadError(source, str(error)) from error.__cause__


def _file_bytes(file: Path) -> bytes:
    try:
        status = file.stat()
        if stat.S_ISDIR(status.st_mode):
            raise UnreadableError("it is a folder, not a file")
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("it is not a regular file; save its content to one first")
        if status.st_size > MAX_FILE_BYTES:
            limit = MAX_FILE_BYTES // MEBIBYTE
            raise UnreadableError(f"it is too large: the limit is {limit} MiB; split it")
        return file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise UnreadableError("there is no such file") from None
    except PermissionError:
        raise UnreadableError("permission to read it is denied") from None
    except (OSError, ValueError) as error:
        raise UnreadableError(f"it cannot be opened ({error})") from error


def _document(
    source: str,
    name: PurePath,
    data: bytes,
    encoding: str | None,
    media_type: str = "",
    charset: str | None = None,
) -> Document:
    if is_gzip(data):
        data, media_type = gunzip(data), ""
    if name.suffix.lower() == ".gz":
        name = PurePath(name.stem)
    if not data:
        raise UnreadableError("it is empty")
    content = choose_format(data, name.suffix.lower(), media_type).read(data, encoding, charset)
    if not content.layout.blocks:
        raise UnreadableError("it is empty: there is no text in it")
    stem = name.stem if name.suffix.lower() in SUFFIXES else name.name
    title = content.title or _top_heading(content) or re.sub(r"[-_]+", " ", stem)
    return Document(
        id=source,
        title=printable(title),
        text=content.text,
        layout=content.layout,
        notes=content.notes,
    )


def _top_heading(content: Content) -> str:
    """The heading that opens the text, or else the first at the top level."""
    for index, block in enumerate(content.layout.blocks):
        if block.kind is BlockKind.HEADING and (index == 0 or block.level == 1):
            return visible_text(content.text[block.start : block.end], content.layout.syntax)
    return ""
