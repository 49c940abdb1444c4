"""Writing an answer's rows or its chart to a file, for ``ask`` and for the chat."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lmm_agent.cli.terminal import warn
from lmm_agent.core.errors import UsageError

if TYPE_CHECKING:
    from lmm_agent.core.answer import Answer


def save_rows(answer: Answer, file: str) -> None:
    """As CSV or XLSX."""
    from lmm_agent.display.exporting import export

    with _new(file) as path:
        export(answer, path)


def save_plot(answer: Answer, file: str = "") -> None:
    """As PNG or SVG. With no name, it goes in the folder for temporary files."""
    from lmm_agent.display.plots import plot

    if file and Path(file).suffix.lower() not in (".png", ".svg"):
        raise UsageError(f"Cannot plot to {file}: end its name with .png or .svg.")
    figure = plot(answer)
    with _new(file or str(Path(tempfile.mkdtemp(prefix="lmm-agent-"), "plot.png"))) as path:
        figure.savefig(path)


@contextmanager
def _new(file: str) -> Iterator[Path]:
    """The file may be the very table that was asked about, so none is ever replaced."""
    if os.path.lexists(path := Path(file).expanduser()):
        raise UsageError(f"{file} exists already. Remove it, or give another name.")
    try:
        yield path
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}.") from error
    warn(f"Wrote {path}")
