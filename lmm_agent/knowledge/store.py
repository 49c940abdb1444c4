"""Documents and tables as rows of the database, with a record of the files they came from."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from lmm_agent.knowledge.document import Document
from lmm_agent.knowledge.layout import Anchor, Block, BlockKind, Layout, Link, Syntax
from lmm_agent.knowledge.table_store import TableSet, TableStore
from lmm_agent.storage.database import Database

_IDS_PER_QUERY = 200
_SURROGATE = re.compile("[\ud800-\udfff]")


class DocumentRow(NamedTuple):
    """A document as it is stored."""

    id: str
    digest: bytes
    title: str
    layout: str | None
    text: str

    @classmethod
    def of(cls, document: Document) -> DocumentRow:
        layout = None if document.layout is None else _layout_to_json(document.layout)
        title, text = _valid_text(document.title), _valid_text(document.text)
        digest = hashlib.sha256("\0".join((title, layout or "", text)).encode()).digest()
        return cls(document.id, digest, title, layout, text)


@dataclass(frozen=True, slots=True, kw_only=True)
class FileRecord:
    """How a file stood when it was last read, and the ``id`` of what it gave or ``reason`` why not.

    ``path`` has its links resolved and identifies the file; ``route`` is how it was reached.
    """

    path: str
    route: str
    recipe: str
    stamp: str | None
    checksum: bytes | None
    id: str | None = None
    is_tabular: bool = False
    reason: str | None = None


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

    The search index is derived from it.
    """

    def __init__(self, database: Database, tables: TableStore | None = None) -> None:
        self._database = database
        self.tables = tables or TableStore(database, is_home=False)

    def revision(self) -> str:
        """A token that is new after every change to the documents."""
        rows = self._database.query("SELECT token FROM revisions WHERE topic = 'documents'")
        return str(rows[0][0]) if rows else ""

    def has_documents(self) -> bool:
        """Whether there is at least one."""
        return bool(self._database.query("SELECT 1 FROM documents LIMIT 1"))

    def ids(self) -> list[str]:
        """The id of every document, sorted."""
        return [id_ for (id_,) in self._database.query("SELECT id FROM documents ORDER BY id")]

    def digests(self, ids: Iterable[str]) -> dict[str, bytes]:
        """The digest of each of these documents and table sets that is stored."""
        wanted = list(ids)
        return dict(self._select("id, digest FROM documents", wanted)) | dict(
            self._select("id, digest FROM table_sets", wanted)
        )

    def documents(self, ids: Iterable[str]) -> Iterator[Document]:
        """These documents, a few in memory at a time."""
        for id_, title, layout, text in self._select("id, title, layout, text FROM documents", ids):
            try:
                yield Document(id=id_, title=title, text=text, layout=_layout_from_json(layout))
            except (ValueError, KeyError, TypeError) as error:
                raise self._database.failure() from error

    def files(self) -> dict[str, FileRecord]:
        """The record of every file, by its resolved path."""
        rows = self._database.query(
            "SELECT path, route, recipe, stamp, checksum, document, tables, reason FROM files"
        )
        records = (
            FileRecord(
                path=os.fsdecode(path),
                route=os.fsdecode(route),
                recipe=recipe,
                stamp=stamp,
                checksum=checksum,
                id=document or tables,
                is_tabular=tables is not None,
                reason=reason,
            )
            for path, route, recipe, stamp, checksum, document, tables, reason in rows
        )
        return {record.path: record for record in records}

    def write(self, changes: Changes) -> None:
        """Commit all the changes or none. With no changes, the database is not touched."""
        if changes == Changes():
            return
        files = [
            (
                *map(os.fsencode, (f.path, f.route)),
                f.recipe,
                f.stamp,
                f.checksum,
                *((None, f.id) if f.is_tabular else (f.id, None)),
                f.reason,
            )
            for f in changes.files
        ]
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
                "REPLACE INTO documents (id, digest, title, layout, text) VALUES (?, ?, ?, ?, ?)",
                changes.documents,
            )
            self.tables.write(connection, no_tables, changes.tables)
            connection.executemany(
                "REPLACE INTO files (path, route, recipe, stamp, checksum, document, tables,"
                " reason) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                files,
            )
            if changes.documents or gone.rowcount > 0:
                connection.execute(
                    "REPLACE INTO revisions (topic, token)"
                    " VALUES ('documents', hex(randomblob(16)))"
                )
        self.tables.follow(no_tables, changes.tables)

    def _select(self, what: str, ids: Iterable[str]) -> Iterator[Any]:
        remaining = iter(ids)
        while batch := list(islice(remaining, _IDS_PER_QUERY)):
            marks = ", ".join("?" * len(batch))
            yield from self._database.query(
                f"SELECT {what} WHERE id IN ({marks}) ORDER BY id", batch
            )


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
