"""Lessons in files: JSON Lines for all of them, and a glossary for words."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable

from lmm_agent.core.errors import ReadError
from lmm_agent.storage.text_files import read_text, write_text
from lmm_agent.teaching.lessons import Lesson, from_json, key_of, lesson, to_json

_ENTRY = re.compile(
    r"(?:[-*•]\s+)?(?P<word>.+?)\s*(?::|=|\t|\smeans\s|\s[-–—]\s)\s*(?P<meaning>.+)"
)
_MARKS = "\"'“”‘’*` "


def write_lessons(path: str | os.PathLike[str], lessons: Iterable[Lesson]) -> None:
    """One lesson to a line, in a file that only its owner can read."""
    write_text(path, (f"{to_json(lesson)}\n" for lesson in lessons))


def read_lessons(path: str | os.PathLike[str]) -> list[Lesson]:
    """The lessons of an export or a glossary, or a ``ReadError`` that names the first bad line."""
    lines = [(number, line.strip()) for number, line in enumerate(read_text(path).split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")]
    is_export = bool(lines) and lines[0][1].startswith("{")
    read: Callable[[str], Lesson] = from_json if is_export else _definition
    found: dict[tuple[str, str], tuple[int, Lesson]] = {}
    for number, line in lines:
        try:
            new = read(line)
            first, old = found.setdefault((new.caller, key_of(new.text)), (number, new))
            if old.meaning != new.meaning:
                raise ValueError(f'"{new.text}" has another meaning on line {first}')
        except (ValueError, RecursionError) as error:
            raise ReadError(os.fspath(path), f"line {number}: {error}") from None
    return [lesson for _, lesson in found.values()]


def _definition(line: str) -> Lesson:
    if not (entry := _ENTRY.fullmatch(line[:10_000])):
        raise ValueError('it is no definition. Write one as "late: arrival delay over 0"')
    return lesson(entry["word"].strip(_MARKS), entry["meaning"].rstrip(".").strip(_MARKS))
