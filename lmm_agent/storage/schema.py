"""The database's format, as the ordered migrations that build it.

A database of format N has had the first N migrations. Users' data depends on every released one,
so a migration is never edited: a change is a new one at the end, with a fixture in the tests.
"""

APPLICATION_ID = int.from_bytes(b"LMMA")
"""Stored in SQLite's header, to tell our database from any other."""

Migration = tuple[str, ...]

_SOURCES: Migration = (
    # The text comes last, so that SQLite reads the other columns without paging through it.
    """CREATE TABLE documents (
    id     TEXT PRIMARY KEY NOT NULL,
    digest BLOB NOT NULL,  -- SHA-256 over title, layout and text
    title  TEXT NOT NULL,
    layout TEXT,           -- JSON, with offsets in code points; NULL for plain text
    text   TEXT NOT NULL
)""",
    """CREATE TABLE table_sets (
    id     TEXT PRIMARY KEY NOT NULL,  -- one source, which may hold several tables
    digest BLOB NOT NULL               -- SHA-256 over its parts
)""",
    """CREATE TABLE table_parts (
    id       TEXT NOT NULL REFERENCES table_sets (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    data     BLOB NOT NULL,  -- JSON or an array, as tables/packing.py lays them out
    PRIMARY KEY (id, position)
)""",
    # Paths are the file system's own bytes, since a name need not be valid text.
    """CREATE TABLE files (
    path     BLOB PRIMARY KEY NOT NULL,  -- absolute, with links resolved
    route    BLOB NOT NULL,              -- absolute, as it was reached
    recipe   TEXT NOT NULL,              -- reader version and options
    stamp    TEXT,                       -- size and times; NULL if too recent to trust
    checksum BLOB,                       -- SHA-256 of the file
    document TEXT UNIQUE REFERENCES documents (id) ON DELETE CASCADE,
    tables   TEXT UNIQUE REFERENCES table_sets (id) ON DELETE CASCADE,
    reason   TEXT,                       -- why the file gave neither
    CHECK ((document IS NOT NULL) + (tables IS NOT NULL) + (reason IS NOT NULL) = 1)
)""",
    """CREATE TABLE memories (
    number  INTEGER PRIMARY KEY AUTOINCREMENT,  -- the order of saving; never used twice
    persona TEXT NOT NULL,
    caller  TEXT NOT NULL,  -- '' for the local user
    id      TEXT NOT NULL,
    kind    TEXT NOT NULL CHECK (kind IN ('message', 'fact', 'reference')),
    record  TEXT NOT NULL,  -- JSON
    UNIQUE (persona, caller, id)
)""",
    "CREATE INDEX memories_in_order ON memories (persona, caller, number)",
    "CREATE INDEX memories_by_kind ON memories (persona, caller, kind, number)",
    """CREATE TABLE memory_segments (
    persona TEXT NOT NULL,
    caller  TEXT NOT NULL,
    after   INTEGER NOT NULL,  -- it indexes the memories numbered above this,
    last    INTEGER NOT NULL,  -- up to this
    data    BLOB NOT NULL,     -- derived, and safe to delete
    PRIMARY KEY (persona, caller, after)
)""",
    """CREATE TABLE journal (
    work   TEXT NOT NULL,  -- a digest of who is to do which tasks
    run    TEXT NOT NULL,  -- one go at that work; its rows are deleted when it finishes
    entry  TEXT NOT NULL,  -- a task's position, or the path of a tool call within a task
    record BLOB NOT NULL,  -- how it ended, or that it has begun, as runtime/ending.py packs it
    PRIMARY KEY (work, run, entry)
)""",
    """CREATE TABLE jobs (
    persona  TEXT NOT NULL,
    id       TEXT NOT NULL,
    task     TEXT NOT NULL,  -- JSON
    wording  TEXT,           -- the times as they were asked for; NULL once cancelled
    timing   TEXT NOT NULL,  -- JSON
    due      TEXT,           -- the next occurrence, in UTC; NULL if there is none
    runs     INTEGER NOT NULL DEFAULT 0,
    missed   INTEGER NOT NULL DEFAULT 0,
    runner   TEXT,           -- names the lock of the run in hand
    last_run TEXT,           -- JSON
    PRIMARY KEY (persona, id)
)""",
    "CREATE INDEX jobs_by_time ON jobs (persona, due)",
    """CREATE TABLE tool_store (
    namespace TEXT NOT NULL,  -- JSON: the persona and the tool
    key       BLOB NOT NULL,  -- UTF-8
    version   TEXT NOT NULL,  -- random, and new with every write
    value     BLOB NOT NULL,  -- bytes as a blob, anything else as JSON text
    PRIMARY KEY (namespace, key)
)""",
    """CREATE TABLE revisions (
    topic TEXT PRIMARY KEY NOT NULL,
    token TEXT NOT NULL  -- random, and new with every change, so that derived data can be checked
)""",
)

# From this format on, a journal's records are JSON. Older ones stay until their run has ended.
_RESUMING: Migration = (
    # JSON: the task of a run that is journalled and has not ended, and how often it has crashed.
    "ALTER TABLE jobs ADD COLUMN unfinished TEXT",
)

_ARCHIVES: Migration = (
    "ALTER TABLE documents ADD COLUMN notes TEXT",  # JSON: what its reader could not read
    "ALTER TABLE files RENAME TO old_files",
    """CREATE TABLE files (
    path       BLOB PRIMARY KEY NOT NULL,  -- absolute, with links resolved
    route      BLOB NOT NULL,              -- absolute, as it was reached
    root       BLOB,                       -- the route that the caller named, if it is known
    archive    BLOB,                       -- the path of the ZIP file that it is a member of
    recipe     TEXT NOT NULL,              -- reader version and options
    stamp      TEXT,                       -- size and times; NULL if too recent to trust
    checksum   BLOB,                       -- of the file's bytes
    document   TEXT UNIQUE REFERENCES documents (id) ON DELETE CASCADE,
    tables     TEXT UNIQUE REFERENCES table_sets (id) ON DELETE CASCADE,
    reason     TEXT,                       -- why it gave neither; an archive has none of the three
    is_missing INTEGER NOT NULL DEFAULT 0, -- if so, what it gave is kept but not answered from
    CHECK ((document IS NOT NULL) + (tables IS NOT NULL) + (reason IS NOT NULL) <= 1)
)""",
    "INSERT INTO files (path, route, recipe, stamp, checksum, document, tables, reason)"
    " SELECT path, route, recipe, stamp, checksum, document, tables, reason FROM old_files",
    "DROP TABLE old_files",
)

_DATABASES: Migration = (
    # JSON, as tables/sources/survey.py lays it out. If it is set, the parts are only samples.
    "ALTER TABLE table_sets ADD COLUMN survey TEXT",
    """CREATE TABLE stated_keys (
    child  TEXT PRIMARY KEY NOT NULL,  -- JSON: a table's name, then those of its columns
    parent TEXT                        -- likewise; NULL if the columns are no key
)""",
)

_CALLERS: Migration = (
    """CREATE TABLE lessons (
    persona TEXT NOT NULL,
    caller  TEXT NOT NULL,  -- '' for the local user, whose lessons hold for everybody
    key     TEXT NOT NULL,  -- the words of its text
    record  TEXT NOT NULL,  -- JSON, as in an export
    PRIMARY KEY (persona, caller, key)
)""",
    """CREATE TABLE conversations (
    persona TEXT NOT NULL,
    key     BLOB NOT NULL,  -- SHA-256 over its caller and its name
    version TEXT NOT NULL,  -- random, and new with every write
    state   TEXT NOT NULL,  -- JSON; empty while a request is being answered
    history TEXT NOT NULL,  -- JSON: the latest messages and the last answer
    PRIMARY KEY (persona, key)
)""",
    """CREATE TABLE approvals (
    persona TEXT NOT NULL,
    caller  TEXT NOT NULL,
    id      TEXT NOT NULL,
    status  TEXT NOT NULL CHECK (status IN ('waiting', 'approved', 'rejected')),
    digest  BLOB NOT NULL,  -- SHA-256 over the call
    record  TEXT NOT NULL,  -- JSON
    PRIMARY KEY (persona, id)
)""",
    """CREATE TABLE stated_owners (
    name  TEXT PRIMARY KEY NOT NULL,  -- a table's, case-folded
    owner TEXT                        -- the name of its owner column; NULL if it is public
)""",
    "CREATE INDEX approvals_by_status ON approvals (persona, status, caller)",
)

MIGRATIONS: tuple[Migration, ...] = (_SOURCES, _RESUMING + _ARCHIVES + _DATABASES + _CALLERS)
