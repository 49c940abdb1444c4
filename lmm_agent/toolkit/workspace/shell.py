"""The tool that runs a command. It is no sandbox: a command can do all that its user can."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Annotated, Any

import anyio
from anyio.abc import ByteReceiveStream
from pydantic import AfterValidator, Field

from lmm_agent.core.answer import Answer
from lmm_agent.core.arguments import ArgumentError
from lmm_agent.core.tool import Tool
from lmm_agent.declaring.functions import FunctionTool, as_tool, tool
from lmm_agent.toolkit.workspace.dictation import Dictation
from lmm_agent.toolkit.workspace.hazards import hazard
from lmm_agent.toolkit.workspace.limits import MAX_COMMAND_CHARS, MAX_STREAM_BYTES
from lmm_agent.toolkit.workspace.root import Root, WorkspaceError, explained
from lmm_agent.toolkit.workspace.shell_syntax import plain_words

_POLL_SECONDS = 0.02
_DRAIN_SECONDS = 1.0  # a process that left the group may hold the pipes open for ever


def _not_blank(command: str) -> str:
    if "\0" in command or not command.strip():
        raise ValueError("it is empty or holds a null character")
    return command


def _dictated(text: str, quoted: bool) -> str | None:
    """Without quotes it must start with a program, unlike "run a marathon", and be one step."""
    if quoted:
        return text
    program, *rest = text.split()
    is_command = program.startswith("./") or shutil.which(program)
    return text if is_command and "then" not in rest else None


_CommandLine = Annotated[str, Field(max_length=MAX_COMMAND_CHARS), AfterValidator(_not_blank)]


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class _GuardedTool(FunctionTool):
    """The guard is part of validation, so that nobody is asked to approve what would be refused."""

    root: Root

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        checked = FunctionTool.check(self, arguments)
        if harm := hazard(checked["command"], self.root.folder):
            raise ArgumentError(f"command: it {harm}, so it is never run")
        return checked


@dataclass(frozen=True, slots=True)
class Shell:
    """``allowed`` holds the words that a command may start with; ``None`` admits any line."""

    root: Root
    allowed: Sequence[Sequence[str]] | None
    seconds: float

    def guarded_tool(self) -> Tool:
        """``shell`` as a tool that refuses destructive lines."""
        plain = as_tool(self.shell)
        declared = {field.name: getattr(plain, field.name) for field in fields(plain)}
        return _GuardedTool(**declared, root=self.root)

    @tool(
        confirm=True,
        timeout=None,
        examples=["run ls -l", "run the command `git status`"],
        bidder=Dictation(("run", "run the command", "execute"), "command", _dictated),
    )
    async def shell(self, command: _CommandLine) -> str | Answer:
        """Run a shell command in the workspace, and return what it prints.

        Args:
            command: The command line.
        """
        words = self._words(command)
        with explained("run", words[0]):
            status, printed = await self._run(words)
        if status == 0:
            return printed or "The command printed nothing."
        ending = f"ended with status {status}"
        if status is None:
            ending = f"was killed after {self.seconds:g} s"
        return Answer(
            answered=False, text=f"The command {ending}.\n{printed}".strip(), kind="error"
        )

    def _words(self, command: str) -> list[str]:
        if self.allowed is None:
            return ["/bin/sh", "-c", command]
        # No shell ever sees these words, so syntax that was missed here would stay mere text.
        if (words := plain_words(command)) is None:
            raise WorkspaceError(
                "Only one plain command is allowed: no ;, &, |, redirection, substitution or "
                "open quote."
            )
        if not any(words[: len(start)] == list(start) for start in self.allowed):
            listed = ", ".join(" ".join(start) for start in self.allowed)
            raise WorkspaceError(f"That command is not allowed. It must start with: {listed}.")
        return words

    async def _run(self, words: list[str]) -> tuple[int | None, str]:
        """The exit status, or ``None`` if time ran out, and the output. Nothing stays running."""
        output, errors = _Capture(), _Capture()
        with anyio.CancelScope(shield=True):  # or a process could start that nobody holds
            process = await anyio.open_process(
                words, stdin=subprocess.DEVNULL, cwd=self.root.folder, start_new_session=True
            )
        try:
            async with anyio.create_task_group() as readers:
                readers.start_soon(output.drain, process.stdout)
                readers.start_soon(errors.drain, process.stderr)
                with anyio.move_on_after(self.seconds):
                    # Not wait(), which may also wait for a background job to close the pipes.
                    while process.returncode is None:
                        await anyio.sleep(_POLL_SECONDS)
                status = process.returncode
                _kill_group(process.pid)
                readers.cancel_scope.deadline = anyio.current_time() + _DRAIN_SECONDS
        except BaseException:
            _kill_group(process.pid)
            raise
        finally:
            with anyio.move_on_after(_DRAIN_SECONDS, shield=True):
                await process.aclose()
        parts = [str(output), f"Standard error:\n{errors}" if str(errors) else ""]
        return status, "\n".join(filter(None, parts))


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # the latter from macOS, for zombies
        os.killpg(leader, signal.SIGKILL)


class _Capture:
    """The start and the end of a stream, where a command says what it does and how it went."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0

    async def drain(self, stream: ByteReceiveStream | None) -> None:
        assert stream is not None
        async for chunk in stream:
            self._kept += chunk
            if (excess := len(self._kept) - MAX_STREAM_BYTES) > 0:
                del self._kept[MAX_STREAM_BYTES // 2 : MAX_STREAM_BYTES // 2 + excess]
                self._dropped += excess

    def __str__(self) -> str:
        gap = f"\n[Cut: {self._dropped:,} bytes.]\n".encode() if self._dropped else b""
        half = MAX_STREAM_BYTES // 2
        return (self._kept[:half] + gap + self._kept[half:]).decode(errors="replace").rstrip("\n")
