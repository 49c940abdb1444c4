"""How much a workspace tool may take in and give back."""

MAX_OUTPUT_CHARS = 100_000
"""The most text that one read, search or fetch returns."""

MAX_PATHS = 1_000
MAX_MATCHES = 500
MAX_LINE_CHARS = 400
"""The most that is shown of a matching line."""

MAX_PATTERN_CHARS = 1_000
MAX_REPEATS = 100_000
"""The most that the counts of a regular expression, such as ``{8}``, may multiply to."""

SEARCH_SECONDS = 20.0
FETCH_SECONDS = 30.0

MAX_COMMAND_CHARS = 10_000
MAX_STREAM_BYTES = 10 * 1024
"""The most that is kept of a command's standard output, and of its standard error."""

MAX_SUB_TASK_DEPTH = 5
MAX_TODOS = 100
MAX_TODO_CHARS = 300
