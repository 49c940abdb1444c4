"""One folder, and the tools that an agent may be given to work in it."""

from __future__ import annotations

import codecs
import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

from lmm_agent.core.askable import Askable
from lmm_agent.core.errors import UsageError
from lmm_agent.core.tool import DEFAULT_TIMEOUT, Tool
from lmm_agent.declaring.functions import as_tool
from lmm_agent.net import HttpClient
from lmm_agent.toolkit.workspace.delegating import Delegator
from lmm_agent.toolkit.workspace.fetching import Fetcher
from lmm_agent.toolkit.workspace.files import Files
from lmm_agent.toolkit.workspace.limits import FETCH_SECONDS
from lmm_agent.toolkit.workspace.root import Root
from lmm_agent.toolkit.workspace.searching import Search
from lmm_agent.toolkit.workspace.shell import Shell
from lmm_agent.toolkit.workspace.shell_syntax import plain_words
from lmm_agent.toolkit.workspace.todos import Todos

_EXCLUDED = (
    *(".git", ".hg", ".svn", ".venv", "venv", "node_modules", "__pycache__"),
    *(".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache"),
)


class Workspace:
    """The source of tools that work under ``root``. An agent has only those that it is given.

    With ``commands``, the shell runs commands that start with one of them, unasked, and no others.
    Without, each command needs the agent's ``approve``. ``timeout`` is a command's seconds.
    ``allow_private`` lets fetch reach this machine and its intranet. ``delegate`` is the agent
    that takes sub-tasks. Searches skip folders with a name in ``exclude``. ``encoding`` is for
    files that are not UTF-8, UTF-16 or Windows-1252.
    """

    def __init__(
        self,
        root: str | os.PathLike[str],
        *,
        commands: Sequence[str] | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        allow_private: bool = False,
        delegate: Askable | None = None,
        exclude: Collection[str] = _EXCLUDED,
        encoding: str | None = None,
    ) -> None:
        self._root = Root(Path(os.path.realpath(Path(root).expanduser())))
        if not self.root.is_dir():
            raise UsageError(f'A workspace needs a folder that exists, and "{root}" is not one.')
        if not (isinstance(timeout, int | float) and timeout > 0):
            raise UsageError(f"timeout must be seconds above 0, not {timeout!r}.")
        if not isinstance(allow_private, bool):
            raise UsageError(f"allow_private must be True or False, not {allow_private!r}.")
        if not (delegate is None or isinstance(delegate, Askable)):
            raise UsageError(f"delegate must be an agent, not {type(delegate).__name__}.")
        self._files = Files(self._root, _known(encoding))
        self._search = Search(self._root, encoding, frozenset(_strings("exclude", exclude)))
        self._shell = Shell(self._root, None if commands is None else _starts(commands), timeout)
        self._fetcher = Fetcher(
            HttpClient(allow_private=allow_private, total_timeout=FETCH_SECONDS)
        )
        self._delegate = delegate
        self._todos = Todos()

    @property
    def root(self) -> Path:
        """The folder, with its links resolved."""
        return self._root.folder

    def tools(self, *names: str) -> list[Tool]:
        """The named tools, to pass as an agent's ``tools``.

        The names are read, write, edit, glob, grep, shell, fetch, sub_task, todo_read and
        todo_write.
        """
        makers: dict[str, Callable[[], Tool]] = {
            "read": lambda: as_tool(self._files.read),
            "write": lambda: as_tool(self._files.write),
            "edit": lambda: as_tool(self._files.edit),
            "glob": lambda: as_tool(self._search.glob),
            "grep": lambda: as_tool(self._search.grep),
            "shell": self._shell_tool,
            "fetch": lambda: as_tool(self._fetcher.fetch),
            "sub_task": self._sub_task_tool,
            "todo_read": lambda: as_tool(self._todos.todo_read),
            "todo_write": lambda: as_tool(self._todos.todo_write),
        }
        unknown = [name for name in names if not isinstance(name, str) or name not in makers]
        if unknown or not names:
            fault = f"There is no tool {unknown[0]!r}" if unknown else "No tool was named"
            raise UsageError(f"{fault}. Name each one that is wanted: {', '.join(makers)}.")
        return [makers[name]() for name in dict.fromkeys(names)]

    def __repr__(self) -> str:
        return f"Workspace({str(self.root)!r})"

    def _shell_tool(self) -> Tool:
        if os.name != "posix":
            raise UsageError("The shell tool needs a POSIX system, such as Linux, macOS or WSL.")
        shell = self._shell.guarded_tool()
        if self._shell.allowed is None:
            return shell
        listed = ", ".join(" ".join(start) for start in self._shell.allowed)
        rule = f"It must be one plain command that starts with: {listed}."
        return replace(shell, confirm=False, description=f"{shell.description}\n\n{rule}")

    def _sub_task_tool(self) -> Tool:
        if self._delegate is None:
            raise UsageError("sub_task needs an agent to do the work: Workspace(..., delegate=).")
        return as_tool(Delegator(self._delegate).sub_task)


def _strings(name: str, given: Collection[str]) -> Collection[str]:
    if isinstance(given, str) or not all(isinstance(item, str) for item in given):
        raise UsageError(f"{name} must be a list of strings, not {given!r}.")
    return given


def _starts(commands: Sequence[str]) -> list[list[str]]:
    starts = [plain_words(command) or [] for command in _strings("commands", commands)]
    if not starts or not all(starts):
        raise UsageError(
            f'commands must list plain commands, such as ["ls", "git status"], not {commands!r}.'
        )
    return starts


def _known(encoding: str | None) -> str | None:
    try:
        return encoding if encoding is None else codecs.lookup(encoding).name
    except LookupError:
        raise UsageError(
            f'There is no encoding "{encoding}". Use a name such as cp1251 or shift_jis.'
        ) from None
