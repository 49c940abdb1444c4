"""What a caller hands to ``ingest``, sorted into kinds. Nothing here opens a file."""

from __future__ import annotations

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from lmm_agent.core.errors import UsageError
from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.file_kinds import DATABASE_SUFFIXES
from lmm_agent.knowledge.table_store import GIVEN, TableSet
from lmm_agent.tables.sources.addresses import Address

if TYPE_CHECKING:
    from lmm_agent.tables.table import Table


class HasColumns(Protocol):
    """A ``Table``, or a data frame of pandas or polars."""

    @property
    def columns(self) -> Any: ...


class SqlAlchemyEngine(Protocol):
    """An engine of SQLAlchemy."""

    def raw_connection(self) -> Any: ...


Source = str | os.PathLike[str] | Document | HasColumns | SqlAlchemyEngine

_COLLECTIONS = (list, tuple, set, frozenset, Iterator)
_SCHEME = re.compile(r"([a-z][a-z0-9+._-]+)://", re.IGNORECASE)
_WITH_PASSWORD = re.compile(r"\b(?:password|pwd)\s*=|\w:/+[^/:]*:[^@]*@", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Url:
    """An http or https address."""

    address: str


@dataclass(frozen=True, slots=True)
class DatabaseAddress:
    """A database, by its URL or an engine. Only ``way_in`` has the credentials."""

    address: Address
    way_in: object = field(repr=False)

    @property
    def id(self) -> str:
        return printable(self.address.public)

    @property
    def location(self) -> str:
        """What opens it again. An engine or an option may set a role, which must not be lost."""
        if self.address.file:
            return str(self.address.file)
        return self.address.public if self.address.is_whole and isinstance(self.way_in, str) else ""


@dataclass(frozen=True, slots=True)
class PathSource:
    """A file or folder, by three names.

    ``spelled`` is as the caller wrote it, ``route`` is that made absolute, and ``path`` has its
    links resolved too, so it is the same however the place was reached. ``origin`` is the place
    that the caller named, if this one was found under it. ``is_link`` marks a link that was found
    so, and ``parts`` are the files of a folder that is one table.
    """

    spelled: str
    route: Path
    path: Path
    origin: PathSource | None = field(default=None, compare=False)
    is_link: bool = field(default=False, compare=False)
    parts: tuple[PathSource, ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, name: str) -> PathSource:
        spelled = os.path.expanduser(name)  # noqa: PTH111 (pathlib's raises on "~$draft.docx")
        path = Path(os.path.realpath(spelled))
        route = Path(os.path.abspath(spelled))  # noqa: PTH100 (links must stay unresolved)
        # Dropping ".." after a link would name another place.
        return cls(spelled, route if leads_to(route, path) else path, path)

    @property
    def named(self) -> bool:
        """Whether the caller gave this very place, and not a folder above it."""
        return self.origin is None

    @property
    def root(self) -> PathSource:
        """The place that the caller gave."""
        return self.origin or self

    @property
    def parent(self) -> PathSource:
        route = self.route.parent
        if route == self.root.route:
            return self.root
        path = Path(os.path.realpath(route)) if self.is_link else self.path.parent
        return PathSource(str(Path(self.spelled).parent), route, path, self.origin)

    def child(self, name: str) -> PathSource:
        return PathSource(
            str(Path(self.spelled, name)), self.route / name, self.path / name, self.root
        )


def classify(source: object) -> Document | TableSet | Url | DatabaseAddress | PathSource:
    """Say which kind of source this is, or raise ``UsageError``."""
    if isinstance(source, Document):
        if printable(source.id) != source.id:
            raise UsageError(f"The document id {source.id!r} is not valid Unicode text.")
        return source
    if (table := _as_table(source)) is not None:
        return TableSet.of(_table_id(table), [table])
    if _is_instance(source, "sqlalchemy", "URL"):
        source = source.render_as_string(hide_password=False)  # type: ignore[attr-defined]
    if _is_instance(source, "sqlalchemy", "Engine"):
        return _connection(source.url.render_as_string(hide_password=False), source)  # type: ignore[attr-defined]
    if not isinstance(source, str | os.PathLike):
        hint = " Unpack it: ingest(*sources)." if isinstance(source, _COLLECTIONS) else ""
        raise UsageError(
            f"Cannot ingest a value of type {type(source).__name__}: a source is a path, "
            f"a URL, a Document, a Table, a data frame or an engine of SQLAlchemy.{hint}"
        )
    name = os.fsdecode(source)
    if isinstance(source, str) and (scheme := _SCHEME.match(name)):
        return Url(name) if scheme[1].lower() in {"http", "https"} else _connection(name, name)
    if _WITH_PASSWORD.search(name) and not os.path.lexists(name):  # a skip would repeat it
        raise UsageError("Give a database as a URL: postgresql://user:password@host/name.")
    if not name or "\0" in name:
        raise UsageError(f"Cannot ingest {name!r}: it is not a path.")
    return PathSource.of(name)


def _connection(url: str, way_in: object) -> DatabaseAddress | PathSource:
    address = Address.of(url)
    if address.file and address.file.suffix.lower() in DATABASE_SUFFIXES:
        return PathSource.of(str(address.file))
    return DatabaseAddress(address, way_in)


def _is_instance(source: object, module: str, name: str) -> bool:
    """Imports nothing: if its module is not loaded, a class has no instances."""
    return isinstance(source, getattr(sys.modules.get(module), name, ()))


def _as_table(source: object) -> Table | None:
    classes = (
        ("lmm_agent.tables.table", "Table"),
        ("pandas", "DataFrame"),
        ("polars", "DataFrame"),
    )
    if not any(_is_instance(source, module, name) for module, name in classes):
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


def leads_to(name: str | Path, path: str | Path) -> bool:
    """Whether opening ``name`` from here reaches the resolved ``path``."""
    return os.path.realpath(name) == os.fspath(path)


def printable(name: str) -> str:
    """A name that can be stored and shown: bytes that are not text become escapes."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


def reason_for(error: OSError) -> str:
    """The system's own words for a failure, such as "permission denied"."""
    return (error.strerror or str(error)).lower()
