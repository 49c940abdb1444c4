"""The ``lmm-agent`` command. Each subcommand is a module here, listed in ``app``."""

import atexit
import gc
import sys

from lmm_agent.cli.terminal import ExitStatus, warn
from lmm_agent.core.errors import LmmError


def main() -> None:
    """Run the command line and exit. Whatever goes wrong is one message, never a traceback."""
    if sys.argv[1:2] == ["ask"]:  # too brief to need collecting, which took a quarter of its time
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    try:
        from lmm_agent.cli.app import dispatch  # here, so that Ctrl-C in start-up is quiet too

        sys.exit(dispatch())
    except KeyboardInterrupt:
        sys.exit(ExitStatus.INTERRUPTED)
    except (LmmError, OSError) as error:
        warn(f"Error: {error}")
        sys.exit(ExitStatus.ERROR)
    except Exception as error:  # Python's own status for this is 1, which would read as a refusal
        warn(f"Error: a fault in lmm-agent itself. {type(error).__name__}: {error}")
        sys.exit(ExitStatus.ERROR)
