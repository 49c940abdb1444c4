"""The database's format, as the ordered migrations that build it.

A database of format N has had the first N migrations. Users' data depends on every released one,
so a migration is never edited: a change is a new one at the end, with a fixture in the tests.
"""

APPLICATION_ID = int.from_bytes(b"LMMA")
"""Stored in SQLite's header, to tell our database from any other."""

Migration = tuple[str, ...]

_DOCUMENTS: Migration = (
    # The text comes last, so that SQLite reads the other columns without paging through it.
    """CREATE TABLE documents (
    id     TEXT PRIMARY KEY NOT NULL,
    digest BLOB NOT NULL,  -- SHA-256 over title, layout and text
    title  TEXT NOT NULL,
    layout TEXT,           -- JSON, with offsets in code points; NULL for plain text
    text   TEXT NOT NULL
)""",
    # Paths are the file system's own bytes, since a name need not be valid text.
    """CREATE TABLE document_files (
    path     BLOB PRIMARY KEY NOT NULL,  -- absolute, with links resolved
    route    BLOB NOT NULL,              -- absolute, as it was reached
    recipe   TEXT NOT NULL,              -- reader version and encoding
    stamp    TEXT,                       -- size and times; NULL if too recent to trust
    checksum BLOB,                       -- SHA-256 of the file
    document TEXT UNIQUE REFERENCES documents (id) ON DELETE CASCADE,
    reason   TEXT,                       -- why the file gave no document
    CHECK ((document IS NULL) <> (reason IS NULL))
)""",
    """CREATE TABLE revisions (
    topic TEXT PRIMARY KEY NOT NULL,
    token TEXT NOT NULL  -- random, and new with every change, so that derived data can be checked
)""",
)

MIGRATIONS: tuple[Migration, ...] = (_DOCUMENTS,)
