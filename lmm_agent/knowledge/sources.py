"""What a caller hands to ``ingest``: sorted into kinds, with folders walked for their files.

Nothing here opens a file or knows a format, so one walk can serve any kind of reader.
"""

from __future__ import annotations

import hashlib
import os
import re
import stat
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from lmm_agent.core.errors import UsageError
from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.report import Skipped
from lmm_agent.knowledge.table_store import GIVEN, TableSet

if TYPE_CHECKING:
    from lmm_agent.tables.table import Table


class HasColumns(Protocol):
    """A ``Table``, or a data frame of pandas or polars."""

    @property
    def columns(self) -> Any: ...


Source = str | os.PathLike[str] | Document | HasColumns

_COLLECTIONS = (list, tuple, set, frozenset, Iterator)
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_IGNORED_PREFIXES = (".", "~$")  # hidden, which covers macOS's ._ files; Office's lock files
_IGNORED_NAMES = frozenset({"node_modules", "__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini"})
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})


@dataclass(frozen=True, slots=True)
class Url:
    """An http or https address."""

    address: str


@dataclass(frozen=True, slots=True)
class Place:
    """A file or folder, by three names.

    ``spelled`` is as the caller wrote it, ``route`` is that made absolute, and ``path`` has its
    links resolved too, so it is the same however the place was reached. ``named`` says that the
    caller gave this very place, and not a folder above it.
    """

    spelled: str
    route: Path
    path: Path
    named: bool = False

    @classmethod
    def of(cls, name: str) -> Place:
        spelled = os.path.expanduser(name)  # noqa: PTH111 (pathlib's raises on "~$draft.docx")
        path = Path(os.path.realpath(spelled))
        route = Path(os.path.abspath(spelled))  # noqa: PTH100 (links must stay unresolved)
        # Dropping ".." after a link would name another place.
        return cls(spelled, route if leads_to(route, path) else path, path, named=True)

    def child(self, name: str) -> Place:
        return Place(str(Path(self.spelled, name)), self.route / name, self.path / name)


def classify(source: object) -> Document | TableSet | Url | Place:
    """Say which kind of source this is, or raise ``UsageError``."""
    if isinstance(source, Document):
        if printable(source.id) != source.id:
            raise UsageError(f"The document id {source.id!r} is not valid Unicode text.")
        return source
    if (table := _as_table(source)) is not None:
        return TableSet.of(_table_id(table), [table])
    if not isinstance(source, str | os.PathLike):
        hint = " Unpack it: ingest(*sources)." if isinstance(source, _COLLECTIONS) else ""
        raise UsageError(
            f"Cannot ingest a value of type {type(source).__name__}: a source is a path, "
            f"an http(s) URL, a Document, a Table or a data frame.{hint}"
        )
    name = os.fsdecode(source)
    if isinstance(source, str) and (scheme := _SCHEME.match(name)):
        if scheme[1].lower() not in {"http", "https"}:
            raise UsageError(f"Cannot ingest a {scheme[0]} URL: only http and https are read.")
        return Url(name)
    if not name or "\0" in name:
        raise UsageError(f"Cannot ingest {name!r}: it is not a path.")
    return Place.of(name)


def _as_table(source: object) -> Table | None:
    """Imports nothing for other sources: if its module is not loaded, a class has no instances."""
    classes = (
        ("lmm_agent.tables.table", "Table"),
        ("pandas", "DataFrame"),
        ("polars", "DataFrame"),
    )
    if not any(isinstance(source, getattr(sys.modules.get(m), name, ())) for m, name in classes):
        return None
    from lmm_agent.tables.table import Table

    return source if isinstance(source, Table) else Table.from_frame(source)


def _table_id(table: Table) -> str:
    """A table replaces the one of its name and file or, if it has no name, of its header."""
    from lmm_agent.tables.table import UNNAMED

    if table.source:
        return printable(f"{GIVEN}{table.name} in {os.path.realpath(table.source)}")
    if table.name != UNNAMED:
        return printable(GIVEN + table.name)
    return GIVEN + hashlib.sha256(ascii(table.header).encode()).hexdigest()[:8]


def find_files(
    roots: Iterable[Place], exclude: Callable[[Path], bool]
) -> tuple[list[Place], list[Skipped]]:
    """Every file at or under the roots, once each and sorted, and what could not be looked at.

    ``exclude`` is asked about the resolved path of all that is found in a folder.
    """
    files: dict[Path, Place] = {}
    skipped: list[Skipped] = []
    seen: set[Path] = set()
    # Links wait until the rest is done, so that a file goes by its own name where it has one.
    pending = deque(roots)
    links: deque[Place] = deque()
    while pending or links:
        place = (pending or links).popleft()
        if place.path in seen:
            continue
        seen.add(place.path)
        try:
            mode = place.path.stat().st_mode
            if stat.S_ISDIR(mode):
                for child, is_link in _children(place):
                    if not exclude(child.path):
                        (links if is_link else pending).append(child)
            elif stat.S_ISREG(mode):
                files[place.path] = place
            else:
                skipped.append(Skipped(printable(place.spelled), "it is not a regular file"))
        except OSError as error:
            skipped.append(Skipped(printable(place.spelled), reason_for(error)))
    return sorted(files.values(), key=lambda file: file.spelled), skipped


def _children(folder: Place) -> Iterator[tuple[Place, bool]]:
    """What is worth a look in a folder, each with whether it is a link."""
    with os.scandir(folder.path) as entries:
        is_link = {entry.name: entry.is_symlink() for entry in entries}
    if not folder.named and not _ENVIRONMENT_MARKS.isdisjoint(is_link):
        return
    for name in sorted(is_link):
        if name.startswith(_IGNORED_PREFIXES) or name in _IGNORED_NAMES:
            continue
        child = folder.child(name)
        if is_link[name]:
            child = replace(child, path=Path(os.path.realpath(child.path)))
            if folder.path.is_relative_to(child.path):
                continue  # a link upwards would bring in all that lies around the folder
        yield child, is_link[name]


def leads_to(name: str | Path, path: str | Path) -> bool:
    """Whether opening ``name`` from here reaches the resolved ``path``."""
    return os.path.realpath(name) == os.fspath(path)


def printable(name: str) -> str:
    """A name that can be stored and shown: bytes that are not text become escapes."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


def reason_for(error: OSError) -> str:
    """The system's own words for a failure, such as "permission denied"."""
    return (error.strerror or str(error)).lower()
