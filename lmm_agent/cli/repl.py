"""The chat itself: a line is a request to the agent, or a command such as ``/trace``."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from textwrap import indent
from typing import TYPE_CHECKING, cast

from lmm_agent.agents.streaming import RETRACT, Item
from lmm_agent.cli.citation import cite, links, with_source
from lmm_agent.cli.keyboard import Keyboard
from lmm_agent.cli.memory_guard import REMEMBER_TOOL, UNTIL_THE_CHAT_ENDS
from lmm_agent.cli.saving import save_plot, save_rows
from lmm_agent.cli.terminal import show, warn
from lmm_agent.concurrency.bridge import run_sync
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.errors import LmmError
from lmm_agent.declaring.functions import as_tool
from lmm_agent.display.excerpts import CLOSEST
from lmm_agent.display.plots import asks_for_plot
from lmm_agent.language.nearest import did_you_mean

if TYPE_CHECKING:
    from lmm_agent.agents.agent import LmmAgent

_COMMANDS = {
    "/trace": "How the last answer was reached, step by step",
    "/sources": "All the quotes behind the last answer, or its closest passages in full",
    "/sql": "The SQL behind the last answer from a table",
    "/export": "Write all the rows of the last answer: /export FILE.csv or FILE.xlsx",
    "/plot": "Draw the last answer: /plot, or /plot FILE.png or FILE.svg",
    "/tools": "The functions from --tools",
    "/new": "Start again: what follows is not read as a follow-up",
    "/help": "This list",
    "/quit": "End the chat, as Ctrl-D does. Ctrl-C stops only the request",
}
_COMMAND = re.compile(r"/\w*")  # the whole line, so that "/etc/hosts" is not one
_SAVERS = {"/export": save_rows, "/plot": save_plot}
_ASKS_FOR_SQL = re.compile(r"(?:show (?:me )?)?(?:the )?sql[.?]?")
_ALIASES = {"/exit": "/quit", "exit": "/quit", "quit": "/quit", "help": "/help", "?": "/help"}
_NO_ANSWER = Answer.refusal("Nothing has been asked yet.")


class Repl:
    """One conversation. Answers go to standard output, and all else to standard error."""

    def __init__(self, agent: LmmAgent, keyboard: Keyboard, *, as_json: bool) -> None:
        self._agent = agent
        self._keyboard = keyboard
        self._as_json = as_json
        self._conversation = agent.conversation()
        self._last = _NO_ANSWER
        self._owes_memory_note = agent.home is None

    def run(self) -> None:
        """Take lines until ``/quit`` or the end of the input."""
        if self._keyboard.is_terminal:
            warn("Ask in plain English. /help lists the commands, and Ctrl-D ends the chat.")
        while (line := self._keyboard.line()) is not None:
            command = self._command_in(line)
            if command == "/quit":
                return
            try:
                if (first := line.partition(" ")[0].lower()) in _SAVERS:
                    self._save(first, line[len(first) :].strip(" \"'"))
                elif command:
                    self._obey(command)
                elif line:
                    self._ask(line)
            except KeyboardInterrupt as interrupt:
                if not self._keyboard.is_terminal:  # the lines to come may rest on this one
                    raise
                self._stopped(getattr(interrupt, "trace", ()))

    def _command_in(self, line: str) -> str | None:
        word = line.lower()
        if _COMMAND.fullmatch(word):
            return _ALIASES.get(word, word)
        if self._last.sql and _ASKS_FOR_SQL.fullmatch(word):
            return "/sql"
        # A bare "help" may be the value that a tool has just asked for.
        return None if self._last.kind == "question" else _ALIASES.get(word)

    def _ask(self, request: str) -> None:
        shown = ""
        try:
            if self._as_json or not sys.stdout.isatty():  # a pipe cannot take words back
                answer = self._agent.ask_sync(request, conversation=self._conversation)
            else:
                answer = run_sync(
                    _live(self._agent.stream(request, conversation=self._conversation))
                )
                shown = answer.text
        except LmmError as error:
            answer = Answer(answered=False, text=str(error), kind="error")
        self._last = answer
        if self._as_json:
            show(json.dumps(answer.to_dict()))
        else:
            show(with_source(answer).removeprefix(shown), links(answer.evidence + answer.related))
        if asks_for_plot(answer):
            self._save("/plot", "")
        if self._owes_memory_note and REMEMBER_TOOL in _tools_called(answer.trace):
            self._owes_memory_note = False
            warn(UNTIL_THE_CHAT_ENDS)

    def _save(self, command: str, file: str) -> None:
        try:
            _SAVERS[command](self._last, file)
        except LmmError as error:
            warn(str(error))

    def _stopped(self, steps: Sequence[Step]) -> None:
        self._last = Answer.refusal("Stopped.", trace=tuple(steps))
        acting = {tool.name for tool in map(as_tool, self._agent.tools) if not tool.read_only}
        begun = ", ".join(sorted(acting & _tools_called(steps)))
        warn(f"\nStopped. {begun} had begun, and may still take effect." if begun else "\nStopped.")

    def _obey(self, command: str) -> None:
        match command:
            case "/trace":
                steps = [(step.kind, step.summary) for step in self._last.trace]
                self._tell(_columns(steps) or self._last.text)
            case "/sources":
                self._tell(_quotes(self._last) or "The last answer quotes nothing.")
            case "/sql":
                self._tell(self._last.sql or "The last answer has no SQL.")
            case "/tools":
                tools = map(as_tool, self._agent.tools)
                listed = [(tool.name, tool.description.partition("\n")[0]) for tool in tools]
                self._tell(_columns(listed) or "There are none. Start with --tools FILE.py.")
            case "/new":
                self._conversation = self._agent.conversation()
                self._last = _NO_ANSWER
                warn("This is a new conversation. Remembered facts stay.")
            case "/help":
                self._tell(_columns(list(_COMMANDS.items())))
            case _:
                advice = did_you_mean(command, _COMMANDS) or "/help lists them."
                warn(f"There is no command {command}. {advice}")

    def _tell(self, text: str) -> None:
        """What a command shows is a result too, unless the results are to be JSON."""
        (warn if self._as_json else show)(text)


async def _live(items: AsyncGenerator[Item, None]) -> Answer:
    """Write the answer's text as it comes, with no line break after it."""
    async with aclosing(items):
        async for item in items:
            if isinstance(item, str):
                show(item, end="")
            elif item is RETRACT:
                warn(" (not the answer)")
    return cast("Answer", item)


def _quotes(answer: Answer) -> str:
    related = () if answer.answered else answer.related
    quotes = [f"{cite(e)}\n{indent(e.quote, '  ')}" for e in related or answer.evidence]
    return "\n".join([f"{CLOSEST}:", *quotes] if related else quotes)


def _tools_called(steps: Sequence[Step]) -> set[str]:
    return {step.data["tool"] for step in steps if step.kind == "call"}


def _columns(rows: Sequence[tuple[str, str]]) -> str:
    width = max((len(label) for label, _ in rows), default=0) + 2
    return "\n".join(
        label.ljust(width) + text.replace("\n", "\n" + " " * width) for label, text in rows
    )
