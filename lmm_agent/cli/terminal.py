"""All that the command line writes goes through here, so a document's text stays text."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Mapping
from enum import IntEnum
from typing import TextIO

# Control characters other than tab and newline, and the marks that reorder a line.
_ACTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class ExitStatus(IntEnum):
    ANSWERED = 0
    REFUSED = 1
    ERROR = 2
    INTERRUPTED = 130


def inert(text: str) -> str:
    """The text with every character that a terminal would obey written as a visible escape."""
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def show(text: str, links: Mapping[str, str] | None = None, *, end: str = "\n") -> None:
    """Write a result to standard output. A terminal makes each key of ``links`` open its URL."""
    _write(text, sys.stdout, end, links)


def show_json(data: object) -> None:
    """Write JSON to standard output. It is all ASCII, so it is valid in any terminal's encoding."""
    show(json.dumps(data, indent=2))


def warn(text: str, *, end: str = "\n") -> None:
    """Write something that is not the result to standard error."""
    _write(text, sys.stderr, end)


def _linked(text: str, links: Mapping[str, str]) -> str:
    """Inert text with OSC 8 hyperlinks, which a terminal that lacks them passes over."""
    urls = {inert(label): inert(url) for label, url in links.items()}
    labels = "|".join(map(re.escape, urls))
    return re.sub(
        rf"(?<!\S)(?:{labels})(?!\S)",
        lambda label: f"\x1b]8;;{urls[label[0]]}\x1b\\{label[0]}\x1b]8;;\x1b\\",
        text,
    )


def _takes_links(stream: TextIO) -> bool:
    """Windows Terminal sets no TERM, and the consoles before it would print the codes."""
    term = os.environ.get("TERM") or os.environ.get("WT_SESSION", "dumb")
    return stream.isatty() and term not in ("dumb", "linux")


def _write(
    text: str, stream: TextIO | None, end: str = "\n", links: Mapping[str, str] | None = None
) -> None:
    if stream is None:  # the caller closed it
        return
    encoding = stream.encoding or "utf-8"
    text = _linked(inert(text), links) if links and _takes_links(stream) else inert(text)
    printable = text.encode(encoding, "backslashreplace").decode(encoding)
    try:
        print(printable, end=end, file=stream, flush=True)
    except OSError as error:
        # Python flushes again on exit, and would complain a second time.
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), stream.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader that has seen enough, such as head
            raise
