"""Arguments and options that several commands share."""

from collections.abc import Callable
from typing import TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., object])

paths = click.argument("paths", nargs=-1, metavar="[PATH]...")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the whole result as JSON.")
encoding = click.option(
    "--encoding", metavar="NAME", help="For text that is not UTF-8, UTF-16 or Windows-1252."
)
home = click.option(
    "--home",
    metavar="FOLDER",
    help="Keep documents and remembered facts here, and answer from all that it holds.",
)
tools = click.option(
    "--tools",
    "scripts",
    multiple=True,
    metavar="FILE.py",
    help="Run this Python file, and offer its functions as tools. Repeat for more.",
)
lessons = click.option(
    "--glossary",
    "--lessons",
    "lessons",
    multiple=True,
    metavar="FILE",
    help='Teach the lines of "word: meaning" in this file, or exported lessons. Repeat for more.',
)
_exclude = click.option(
    "--exclude",
    multiple=True,
    metavar="PATTERN",
    help="Leave out what matches, as a line of .gitignore does. Repeat for more.",
)
_show_skipped = click.option(
    "--show-skipped", is_flag=True, help="List every file that was not read, with the reason."
)


def walking(command: _Command) -> _Command:
    """The options of a command that reads folders."""
    return _exclude(_show_skipped(command))
