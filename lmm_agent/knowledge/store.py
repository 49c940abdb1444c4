"""Documents and tables as rows of the database, with a record of the files they came from."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.layout import Anchor, Block, BlockKind, Layout, Link, Syntax
from lmm_agent.knowledge.table_store import IN_USE, TableSet, TableStore
from lmm_agent.storage.database import Database

_IDS_PER_QUERY = 200
_FILE_COLUMNS = (
    "path, route, root, archive, recipe, stamp, checksum, document, tables, reason, is_missing"
)
_REVISE = "REPLACE INTO revisions (topic, token) VALUES (?, hex(randomblob(16)))"
_SURROGATE = re.compile("[\ud800-\udfff]")


class DocumentRow(NamedTuple):
    """A document as it is stored."""

    id: str
    digest: bytes
    title: str
    layout: str | None
    text: str
    notes: str | None

    @classmethod
    def of(cls, document: Document) -> DocumentRow:
        layout = None if document.layout is None else _layout_to_json(document.layout)
        title, text = _valid_text(document.title), _valid_text(document.text)
        notes = json.dumps(document.notes) if document.notes else None
        content = (title, layout or "", text, *filter(None, [notes]))
        digest = hashlib.sha256("\0".join(content).encode()).digest()
        return cls(document.id, digest, title, layout, text, notes)


@dataclass(frozen=True, slots=True, kw_only=True)
class FileRecord:
    """How a file stood when it was last read, and the ``id`` of what it gave or ``reason`` why not.

    ``path`` has its links resolved and identifies the file; ``route`` is how it was reached, from
    the ``root`` that the caller named. An archive has neither id nor reason, and each member of it
    has a record that names it as its ``archive``. What a file gave is kept but not used while the
    file ``is_missing``.
    """

    path: str
    route: str
    recipe: str
    root: str | None = None
    archive: str | None = None
    stamp: str | None = None
    checksum: bytes | None = None
    id: str | None = None
    is_tabular: bool = False
    reason: str | None = None
    is_missing: bool = False


@dataclass(slots=True)
class Changes:
    """What one transaction writes. Removals come first, so an id can pass to another file."""

    removed_ids: list[str] = field(default_factory=list)
    removed_files: list[str] = field(default_factory=list)
    documents: list[DocumentRow] = field(default_factory=list)
    tables: list[TableSet] = field(default_factory=list)
    files: list[FileRecord] = field(default_factory=list)


class DocumentStore:
    """The truth about which documents and ``tables`` there are. One id names one or the other.

    The search index is derived from it. What a missing file gave counts as not being there.
    """

    def __init__(self, database: Database, tables: TableStore | None = None) -> None:
        self._database = database
        self.tables = tables or TableStore(database, is_home=False)
        self._digests: dict[str, tuple[object, str]] = {}

    def revision(self) -> str:
        """A token that is new after every change to the documents."""
        rows = self._database.query("SELECT token FROM revisions WHERE topic = 'documents'")
        return str(rows[0][0]) if rows else ""

    def digest(self, topic: str) -> str:
        """A digest of all the "documents", or all the "tables", that are in use."""
        revision = self._database.query("SELECT token FROM revisions WHERE topic = ?", (topic,))
        if (known := self._digests.get(topic)) is None or known[0] != revision:
            table = "table_sets" if topic == "tables" else "documents"
            rows = self._database.query(f"SELECT digest FROM {table} WHERE {IN_USE} ORDER BY 1")
            whole = hashlib.sha256(b"".join(digest for (digest,) in rows))
            known = self._digests[topic] = revision, whole.hexdigest()[:32]
        return known[1]

    def has_documents(self) -> bool:
        """Whether there is at least one."""
        return bool(self._database.query(f"SELECT 1 FROM documents WHERE {IN_USE} LIMIT 1"))

    def ids(self) -> list[str]:
        """The id of every document, sorted."""
        rows = self._database.query(f"SELECT id FROM documents WHERE {IN_USE} ORDER BY id")
        return [id_ for (id_,) in rows]

    def heads(self, chars: int) -> list[tuple[str, str, str]]:
        """The id, the title and the first characters of every document, by id."""
        sql = f"SELECT id, title, substr(text, 1, ?) FROM documents WHERE {IN_USE} ORDER BY id"
        return self._database.query(sql, (chars,))

    def digests(self, ids: Iterable[str]) -> dict[str, bytes]:
        """The digest of each of these documents and table sets that is stored."""
        wanted = list(ids)
        return dict(self._select("id, digest FROM documents", wanted)) | dict(
            self._select("id, digest FROM table_sets", wanted)
        )

    def documents(self, ids: Iterable[str]) -> Iterator[Document]:
        """These documents, a few in memory at a time."""
        rows = self._select("id, title, layout, text, notes FROM documents", ids)
        for id_, title, stored, text, notes in rows:
            with self._parsing():
                layout, said = _layout_from_json(stored), tuple(json.loads(notes or "[]"))
            yield Document(id=id_, title=title, text=text, layout=layout, notes=said)

    def notes(self, ids: Iterable[str]) -> list[tuple[str, list[str]]]:
        """The notes of each of these documents that has some."""
        rows = self._select("id, notes FROM documents", ids, "notes IS NOT NULL")
        with self._parsing():
            return [(id_, json.loads(notes)) for id_, notes in rows]

    def files(self) -> dict[str, FileRecord]:
        """The record of every file, by its resolved path."""
        records = map(_file_from_row, self._database.query(f"SELECT {_FILE_COLUMNS} FROM files"))
        return {record.path: record for record in records}

    def set_missing(self, records: Sequence[FileRecord]) -> None:
        """Store whether each of these files of a home is missing."""
        if not records:
            return
        with self._database.transaction() as connection:
            connection.executemany(
                "UPDATE files SET is_missing = ? WHERE path = ?",
                [(record.is_missing, os.fsencode(record.path)) for record in records],
            )
            for topic in {"tables" if r.is_tabular else "documents" for r in records if r.id}:
                connection.execute(_REVISE, (topic,))

    def drop_kept_copies(self) -> None:
        """Drop what only a home keeps: the content of missing files, and the packed tables."""
        with self._database.transaction() as connection:
            for table in ("documents", "table_sets"):
                connection.execute(f"DELETE FROM {table} WHERE NOT {IN_USE}")
            connection.execute("DELETE FROM files WHERE is_missing")
            connection.execute("DELETE FROM table_parts")
        self._database.query("VACUUM")

    def note_skips(self, roots: Iterable[object], skips: Sequence[object]) -> bool:
        """Whether the last ingest of these roots had the same skips. Only digests are kept."""
        topic, token = f"skips {_fingerprint(sorted(set(map(str, roots))))}", _fingerprint(skips)
        rows = self._database.query("SELECT token FROM revisions WHERE topic = ?", (topic,))
        if rows == ([(token,)] if skips else []):
            return bool(skips)
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM revisions WHERE topic = ?", (topic,))
            if skips:
                connection.execute("INSERT INTO revisions VALUES (?, ?)", (topic, token))
        return False

    def write(self, changes: Changes) -> None:
        """Commit all the changes or none. With no changes, the database is not touched."""
        if changes == Changes():
            return
        # An id that passes from a document to tables, or back, leaves where it was.
        no_documents = changes.removed_ids + [tables.id for tables in changes.tables]
        no_tables = changes.removed_ids + [row.id for row in changes.documents]
        with self._database.transaction() as connection:
            connection.executemany(
                "DELETE FROM files WHERE path = ?",
                [(os.fsencode(path),) for path in changes.removed_files],
            )
            gone = connection.executemany(
                "DELETE FROM documents WHERE id = ?", [(id_,) for id_ in no_documents]
            )
            connection.executemany(
                "REPLACE INTO documents (id, digest, title, layout, text, notes)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                changes.documents,
            )
            self.tables.write(connection, no_tables, changes.tables)
            connection.executemany(
                f"REPLACE INTO files ({_FILE_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                map(_file_to_row, changes.files),
            )
            if changes.documents or gone.rowcount > 0:
                connection.execute(_REVISE, ("documents",))
        self.tables.follow(no_tables, changes.tables)

    def _select(self, what: str, ids: Iterable[str], test: str = "TRUE") -> Iterator[Any]:
        remaining = iter(ids)
        while batch := list(islice(remaining, _IDS_PER_QUERY)):
            marks = ", ".join("?" * len(batch))
            yield from self._database.query(
                f"SELECT {what} WHERE id IN ({marks}) AND {test} AND {IN_USE} ORDER BY id", batch
            )

    @contextmanager
    def _parsing(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError) as error:
            raise self._database.failure() from error


def _file_to_row(file: FileRecord) -> tuple[object, ...]:
    paths = (
        path and os.fsencode(path) for path in (file.path, file.route, file.root, file.archive)
    )
    ids = (None, file.id) if file.is_tabular else (file.id, None)
    return *paths, file.recipe, file.stamp, file.checksum, *ids, file.reason, file.is_missing


def _file_from_row(row: Sequence[Any]) -> FileRecord:
    path, route, root, archive, recipe, stamp, checksum, document, tables, reason, is_missing = row
    return FileRecord(
        path=os.fsdecode(path),
        route=os.fsdecode(route),
        root=root and os.fsdecode(root),
        archive=archive and os.fsdecode(archive),
        recipe=recipe,
        stamp=stamp,
        checksum=checksum,
        id=document or tables,
        is_tabular=tables is not None,
        reason=reason,
        is_missing=bool(is_missing),
    )


def _fingerprint(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def _valid_text(text: str) -> str:
    """Put U+FFFD for each lone surrogate, which UTF-8 cannot hold. Offsets stay as they were."""
    if not text.isascii():
        return _SURROGATE.sub("\ufffd", text)
    return text


def _layout_to_json(layout: Layout) -> str:
    data = {"syntax": layout.syntax, "pages": layout.pages, "blocks": layout.blocks}
    data |= {"anchors": layout.anchors, "links": layout.links}
    return json.dumps(data, separators=(",", ":"))


def _layout_from_json(stored: str | None) -> Layout | None:
    if stored is None:
        return None
    data = json.loads(stored)
    blocks = tuple(Block(BlockKind(kind), *numbers) for kind, *numbers in data["blocks"])
    anchors = tuple(Anchor(*anchor) for anchor in data.get("anchors", ()))
    links = tuple(Link(*link) for link in data.get("links", ()))
    return Layout(blocks, Syntax(data["syntax"]), tuple(data["pages"]), anchors, links)
