"""The limits on a calculation. They count size and work, never seconds."""

from lmm_agent.core.errors import LmmError

MAX_SYMBOLS = 300
"""The most numbers, signs and phrases in a request."""

MAX_NESTING = 30
"""The most brackets that may be open at once."""

MAX_PARSER_STEPS = 5_000
"""The most symbols that the parser tries, over all readings of a request."""

MAX_READINGS = 30
"""The most grammatical readings of a request that are checked for sense."""

MAX_DIGITS = 4_000
"""The most digits in a number. Python itself will not print many more."""

MAX_COEFFICIENT_DIGITS = 100
"""The most digits in a number that stands beside a variable, or has its root taken exactly."""

MAX_FACTORED_DIGITS = 18
"""The most digits in a number that is split into primes or tested for being one."""

MAX_DEGREE = 1_000
"""The highest power of an unknown, and the highest order of a derivative."""

MAX_SERIES_ORDER = 30
"""The highest power in a series."""

MAX_TERMS = 500
"""The most terms that a formula may have when it is multiplied out."""

MAX_WORK = 2_000_000
"""The most steps that sympy may take: function calls, and lines of its polynomial loops."""


class MathsError(LmmError):
    """A calculation has no result, or is past a limit. The message is the refusal's text."""


def too_large() -> MathsError:
    """The refusal for a number past ``MAX_DIGITS``."""
    return MathsError(f"That needs a number of more than {MAX_DIGITS:,} digits, the limit.")
