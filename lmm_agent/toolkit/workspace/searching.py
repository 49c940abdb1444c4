"""The tools that find files by name and by content."""

from __future__ import annotations

import math
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from lmm_agent.core.call import NotMine
from lmm_agent.declaring.functions import tool
from lmm_agent.toolkit.workspace import limits, storage
from lmm_agent.toolkit.workspace.root import Root, WorkspaceError, explained
from lmm_agent.toolkit.workspace.walking import matching_files

if TYPE_CHECKING:
    from regex import Pattern

_Pattern = Annotated[str, Field(min_length=1, max_length=limits.MAX_PATTERN_CHARS)]
_COUNT = re.compile(r"([)}\s]?)\{\s*(\d+)")


@dataclass(frozen=True, slots=True)
class Search:
    root: Root
    encoding: str | None
    exclude: frozenset[str]

    @tool(
        read_only=True,
        examples=[
            "list the files in {path}",
            "list the files matching {pattern}",
            "find files named {pattern}",
            "list all {pattern} files",
            "list all {pattern} files in {path}",
            "find all {pattern} files in {path}",
            "find {pattern} files in {path}",
            "list the files",
            "show the files",
        ],
    )
    def glob(self, pattern: _Pattern = "*", path: str = ".") -> str | NotMine:
        """List the files whose names match a glob pattern, one a line.

        Args:
            pattern: A glob, such as *.py, which matches at any depth, or src/**/test_*.py.
            path: The folder to look in.
        """
        folder = self.root.resolve(path)
        if not folder.is_dir():
            return NotMine(f'There is no folder "{path}" in the workspace.')
        deadline = time.monotonic() + limits.SEARCH_SECONDS
        files = matching_files(self.root, folder, pattern, self.exclude, deadline)
        listed = _listing(map(self.root.name, files), limits.MAX_PATHS)
        return listed or f'No file matches "{pattern}".'

    @tool(
        read_only=True,
        examples=[
            "find {pattern} in {path}",
            "search for {pattern} in {path}",
            "search {path} for {pattern}",
            "grep for {pattern} in {path}",
            "which files contain {pattern}",
        ],
    )
    def grep(
        self,
        pattern: _Pattern,
        path: str = ".",
        include: _Pattern = "*",
        regex: bool = False,
        ignore_case: bool = False,
    ) -> str | NotMine:
        """Search files for the lines that contain some text, as path:line:text.

        Args:
            pattern: The text to search for.
            path: The file or folder to search in.
            include: Only files matching this glob, such as *.py.
            regex: Take the pattern as a regular expression.
            ignore_case: Match capital and small letters alike.
        """
        start = self.root.resolve(path)
        if not start.exists():
            return NotMine(f'There is no file or folder "{path}" in the workspace.')
        compiled = _compiled(pattern, is_regex=regex, ignore_case=ignore_case)
        with explained("search", path):
            lines = self._matches(compiled, start, include)
            return _listing(lines, limits.MAX_MATCHES) or f'No line matches "{pattern}".'

    def _matches(self, pattern: Pattern[str], start: Path, include: str) -> Iterator[str]:
        deadline = time.monotonic() + limits.SEARCH_SECONDS
        for file, text in self._texts(start, include, deadline):
            for number, line in enumerate(text.removesuffix("\n").split("\n") if text else (), 1):
                if (left := deadline - time.monotonic()) <= 0:
                    raise TimeoutError
                if match := pattern.search(line, timeout=left):
                    yield f"{self.root.name(file)}:{number}:{_excerpt(line, match.start())}"

    def _texts(self, start: Path, include: str, deadline: float) -> Iterator[tuple[Path, str]]:
        if not start.is_dir():
            yield start, storage.load(start, self.encoding)
            return
        for file in matching_files(self.root, start, include, self.exclude, deadline):
            try:
                text = storage.load(file, self.encoding)
            except OSError:  # binary, too large or not ours to read
                continue
            yield file, text


def _compiled(pattern: str, *, is_regex: bool, ignore_case: bool) -> Pattern[str]:
    import regex  # unlike re, it can give up on a match that takes too long

    if is_regex and _unrolled(pattern) > limits.MAX_REPEATS:
        raise WorkspaceError(f"The pattern repeats more than {limits.MAX_REPEATS:,} times.")
    source = pattern if is_regex else regex.escape(pattern)
    try:
        return regex.compile(source, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, RecursionError) as error:
        raise WorkspaceError(f'"{pattern}" is not a regular expression: {error}.') from None


def _unrolled(pattern: str) -> int:
    """A bound on the copies that compiling makes, which no timeout covers."""
    counts = [(bool(group), int(count) or 1) for group, count in _COUNT.findall(pattern)]
    innermost = max((count for group, count in counts if not group), default=1)
    return innermost * math.prod(count for group, count in counts if group)


def _excerpt(line: str, at: int) -> str:
    start = max(0, min(at - limits.MAX_LINE_CHARS // 2, len(line) - limits.MAX_LINE_CHARS))
    end = start + limits.MAX_LINE_CHARS
    return f"{'…' * (start > 0)}{line[start:end]}{'…' * (end < len(line))}"


def _listing(lines: Iterator[str], most: int) -> str:
    """The lines, and a last one that says so if they are not all there are."""
    kept: list[str] = []
    size = 0
    try:
        for line in lines:
            size += len(line) + 1
            if len(kept) == most or size > limits.MAX_OUTPUT_CHARS:
                kept.append(f"[Cut at {len(kept):,} results. Narrow the search.]")
                break
            kept.append(line)
    except TimeoutError:
        late = f"{limits.SEARCH_SECONDS:g} s. Simplify the pattern or narrow the search."
        if not kept:
            raise WorkspaceError(f"The search was stopped after {late}") from None
        kept.append(f"[Cut at {late}]")
    return "\n".join(kept)
