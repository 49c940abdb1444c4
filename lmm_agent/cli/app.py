"""The list of commands. A command imports what it needs when it runs, so start-up stays quick."""

import click

from lmm_agent.cli.ask import ask
from lmm_agent.cli.chat import chat
from lmm_agent.cli.discover import discover
from lmm_agent.cli.generate import generate
from lmm_agent.cli.profile import profile
from lmm_agent.cli.run import run
from lmm_agent.cli.serve import serve
from lmm_agent.cli.terminal import ExitStatus
from lmm_agent.cli.test import test
from lmm_agent.cli.think import think

_COMMANDS = [ask, chat, think, generate, profile, discover, run, serve, test]


@click.group(commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lmm-agent", message="%(prog)s %(version)s")
def app() -> None:
    """Answer questions from your own files, with evidence and without a language model.

    Exit status: 0 answered, 1 refused, 2 error.
    """


def dispatch() -> int:
    """Run the command named on the command line. Each one returns its exit status."""
    try:
        return int(app.main(prog_name="lmm-agent", standalone_mode=False))
    except click.Abort:  # click's own status for Ctrl-C is 1, which would read as a refusal
        return ExitStatus.INTERRUPTED
    except click.UsageError as error:
        error.show()
        return ExitStatus.ERROR
