"""The stated limits. Input past one of them is refused before any real work is done."""

MEBIBYTE = 1 << 20

MAX_FILE_BYTES = 50 * MEBIBYTE
"""The largest file or download that is read."""

MAX_UNPACKED_BYTES = 200 * MEBIBYTE
"""The most that a compressed format, such as DOCX, may unpack to."""

MAX_PACKING_RATIO = 200
"""The most times its own size that an archive or a gzipped table may unpack to, beyond 10 MiB."""

MAX_ARCHIVE_FILES = 10_000
"""The most entries in a ZIP archive, with those of the archives inside it."""

MAX_ARCHIVE_DEPTH = 3
"""The most ZIP archives that a file may lie inside."""

MAX_QUERY_SECONDS = 30.0
"""The longest that one query may run in a database."""

MAX_REGRESSION_CELLS = 20_000_000
"""Rows times coefficients, in the regression behind an effect or a ranking of drivers."""

MAX_QUERY_ROWS = 100_000
"""The most rows that one query may bring back from a database."""

MAX_SAMPLE_ROWS = 4_000
"""The most rows of a database's table, and texts of one of its columns, that are kept."""

MAX_LOOKED_UP = 1_000
"""The most texts of a column that are fetched for the names in one question."""
MAX_FRONT_MATTER_CHARS = 4_000
"""The most front matter from which a document's facets are read."""

MAX_RETRIES = 5
"""How often hooks may have a model answer one request again."""

MAX_OUTPUT_RETRIES = 2
"""How often a model is asked again for a value that is not of the type asked for."""

MAX_QUESTION_CHARS = 2_000
"""The longest request without a language model."""

MAX_PROMPT_CHARS = 10_000_000
"""The longest request to a language model. Its context is the nearer limit."""

MAX_ROUNDS = 20
"""The most rounds of tool calls in one run, unless the agent says otherwise."""

MAX_CONVERSATION_MESSAGES = 1_000
"""The most messages that a conversation keeps."""

MAX_KEPT_MESSAGES = 100
"""The most of them that are stored in a home."""

MAX_OPEN_CONVERSATIONS = 1_000
"""The most named conversations that an agent holds in memory. The longest idle go first."""

MAX_KEPT_CONVERSATIONS = 100_000
"""The same for those that a home stores."""

MAX_WAITING_APPROVALS = 100
"""The most calls of one caller that wait for approval."""

MAX_CALLER_JOBS = 50
"""The most jobs that one caller, other than the local user, has scheduled at a time."""

MAX_LESSONS = 50_000
"""The most lessons that the local user teaches one persona."""

MAX_CALLER_LESSONS = 200
"""The same for any other caller."""

READ_CUT_NOTICE = "[Cut at "
"""How the last line begins when a tool has read only part of what was asked."""
