"""The tools that read, write and edit one file."""

from __future__ import annotations

import io
import re
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from lmm_agent.core.limits import READ_CUT_NOTICE
from lmm_agent.declaring.functions import tool
from lmm_agent.toolkit.workspace import storage
from lmm_agent.toolkit.workspace.limits import MAX_OUTPUT_CHARS
from lmm_agent.toolkit.workspace.root import Root, WorkspaceError, explained

_LINE_END = re.compile(r"\r\n|\r(?!\n)|(?<!\r)\n")
_changing = threading.Lock()  # calls run side by side, and one edit must not undo another


@dataclass(frozen=True, slots=True)
class Files:
    root: Root
    encoding: str | None

    @tool(
        read_only=True,
        examples=[
            "read notes.txt",
            "show the file notes.txt",
            "open notes.txt",
            "read the first {limit} lines of {path}",
        ],
    )
    def read(
        self,
        path: str,
        offset: Annotated[int, Field(ge=0)] = 0,
        limit: Annotated[int, Field(ge=1)] | None = None,
    ) -> str:
        """Read a text file.

        Args:
            path: The file's path.
            offset: How many lines to skip.
            limit: How many lines to read, from the first.
        """
        with explained("read", path):
            text = storage.load(self.root.resolve(path), self.encoding)
        lines = io.StringIO(text).readlines()  # splitlines would also break at a form feed
        if offset and offset >= len(lines):
            raise WorkspaceError(f'"{path}" has {len(lines):,} lines. Give a smaller offset.')
        return _capped("".join(lines[offset:][:limit]), offset)

    @tool(
        examples=[
            'write "{content}" to {path}',
            'save "{content}" as {path}',
            'create a file {path} containing "{content}"',
        ]
    )
    def write(self, path: str, content: str) -> str:
        """Write a text file, creating it or replacing all that it holds.

        Args:
            path: The file's path.
            content: The text to write.
        """
        with _changing, explained("write", path):
            file = self._changeable(path)
            storage.replace(file, _encoded(content, self.encoding or "utf-8"))
        return f"Wrote {_count(len(content), 'character')} to {self.root.name(file)}."

    @tool(
        examples=[
            "replace all {old} with {new} in {path}",
            "replace {old} with {new} everywhere in {path}",
            "replace {old} with {new} in {path}",
            "change {old} to {new} in {path}",
            "in {path}, replace {old} with {new}",
        ]
    )
    def edit(
        self, path: str, old: Annotated[str, Field(min_length=1)], new: str, every: bool = False
    ) -> str:
        """Edit a file by replacing an exact piece of its text.

        Args:
            path: The file's path.
            old: The text to replace. It must occur once, unless every is true.
            new: The text to put in its place.
            every: Replace all occurrences.
        """
        with _changing, explained("edit", path):
            file = self._changeable(path)
            text, encoding = storage.load_exact(file, self.encoding)
            text, count = _replaced(text, old, new, every=every)
            storage.replace(file, _encoded(text, encoding))
        return f"Replaced {_count(count, 'occurrence')} in {self.root.name(file)}."

    def _changeable(self, path: str) -> Path:
        file = self.root.resolve(path)
        if ".git" in self.root.name(file).lower().split("/"):
            raise OSError("git runs what is in .git, so it is left alone")
        return file


def _capped(text: str, offset: int) -> str:
    if len(text) <= MAX_OUTPUT_CHARS:
        return text
    shown = text[: text.rfind("\n", 0, MAX_OUTPUT_CHARS) + 1]
    shown = shown or f"{text[:MAX_OUTPUT_CHARS]}…\n"
    last = offset + shown.count("\n")
    return f"{shown}{READ_CUT_NOTICE}{MAX_OUTPUT_CHARS:,} characters. Read on with offset={last}.]"


def _replaced(text: str, old: str, new: str, *, every: bool) -> tuple[str, int]:
    """A line ending in ``old`` matches any kind. Those in ``new`` become the file's own kind."""
    pattern = re.compile(f"(?:{_LINE_END.pattern})".join(map(re.escape, _LINE_END.split(old))))
    if (first := pattern.search(text)) is None:
        raise OSError("the text to replace is not in it; read the file and copy the text exactly")
    if not every and pattern.search(text, first.start() + 1):
        raise OSError(
            "the text to replace occurs more than once; include more of what is around it, "
            "or replace every occurrence"
        )
    ending = _LINE_END.search(text, first.start()) or _LINE_END.search(text)
    fitted = ending[0].join(_LINE_END.split(new)) if ending else new
    return pattern.subn(lambda _: fitted, text)


def _encoded(text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        raise OSError(f"its encoding, {encoding}, has no {text[error.start]!r}") from None


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
