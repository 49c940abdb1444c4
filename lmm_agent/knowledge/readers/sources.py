"""From a path or a URL to a document."""

from __future__ import annotations

import os
import re
import stat
from pathlib import Path

from lmm_agent.core.errors import ReadError
from lmm_agent.core.limits import MAX_FILE_BYTES, MEBIBYTE
from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.markup import visible_text
from lmm_agent.knowledge.readers.content import Content, UnreadableError
from lmm_agent.knowledge.readers.formats import BY_SUFFIX, PLAIN


def read_file(path: str | os.PathLike[str], *, encoding: str | None = None) -> Document:
    """Read a file, or raise ``ReadError``. The document's id is the path as given."""
    source, file = os.fspath(path), Path(path)
    try:
        data = _file_bytes(file)
        content = BY_SUFFIX.get(file.suffix.lower(), PLAIN).read(data, encoding)
        return _document(source, content, file.stem)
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


def _document(source: str, content: Content, stem: str) -> Document:
    if not content.layout.blocks:
        raise UnreadableError("it is empty: there is no text in it")
    title = content.title or _top_heading(content) or re.sub(r"[-_]+", " ", stem)
    return Document(
        id=source, title=" ".join(title.split()), text=content.text, layout=content.layout
    )


def _top_heading(content: Content) -> str:
    """The heading that opens the text, or else the first at the top level."""
    for index, block in enumerate(content.layout.blocks):
        if block.kind is BlockKind.HEADING and (index == 0 or block.level == 1):
            return visible_text(content.text[block.start : block.end], content.layout.syntax)
    return ""
