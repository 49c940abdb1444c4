"""The list of commands. A command imports what it needs when it runs, so start-up stays quick."""

from typing import Annotated

import typer

from lmm_agent.cli.ask import ask
from lmm_agent.cli.terminal import show
from lmm_agent.cli.think import think

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (ask, think):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        show(f"lmm-agent {version('lmm-agent')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Answer questions from your own files, with evidence and without a language model.

    Exit status: 0 answered, 1 refused, 2 error.
    """
