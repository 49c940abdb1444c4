"""Lines from a person at a terminal, with editing and history, or from a pipe."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable

from lmm_agent.cli.terminal import warn

_YES, _NO = ("y", "yes"), ("n", "no", "")


class Keyboard:
    """Standard input. History is never written to a file, where "forget" could not reach it."""

    def __init__(self) -> None:
        self._stream = sys.stdin or io.StringIO()  # None if the caller closed it
        self._unread: str | None = None
        self.is_terminal = self._stream.isatty()
        self._can_edit = self.is_terminal and sys.stdout is not None and sys.stdout.isatty()
        if isinstance(self._stream, io.TextIOWrapper):
            self._stream.reconfigure(errors="replace")
        self._add_to_history = _start_editing() if self._can_edit else None

    def line(self) -> str | None:
        """The next line, or ``None`` at the end. At a terminal, Ctrl-C drops what was typed."""
        if self._unread is not None:
            line, self._unread = self._unread, None
            return line
        while True:
            try:
                request = self._read("> ")
            except KeyboardInterrupt:
                if not self.is_terminal:
                    raise
                warn("\nCtrl-D or /quit ends the chat.")
            else:
                if request and self._add_to_history:
                    self._add_to_history(request)
                return request

    def confirm(self, question: str) -> bool:
        """Whether the reply is yes. Piped text that is no reply is kept for ``line``."""
        warn(question)
        while self._unread is None and (reply := self._read("[y/N] ")) is not None:
            if reply.lower() in (*_YES, *_NO):
                return reply.lower() in _YES
            if not self.is_terminal:
                self._unread = reply
        return False

    def _read(self, prompt: str) -> str | None:
        if self._can_edit:
            try:
                return input(prompt).strip()
            except EOFError:
                warn("")  # Ctrl-D leaves the cursor beside the prompt
                return None
        if self.is_terminal:
            warn(prompt, end="")
        line = self._stream.readline()
        return line.removeprefix("\ufeff").strip() if line else None


def _start_editing() -> Callable[[str], None] | None:
    """Load readline, which ``input`` then uses. Returns the way to add a line to its history."""
    try:
        import readline
    except ImportError:  # Windows has none, and its console edits lines itself
        return None
    readline.set_auto_history(False)  # or the up arrow would bring back a "y"
    return readline.add_history
