"""From the paths on a command line to an agent that has read them, or to a table."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from lmm_agent.cli.cache import cache_folder, cached
from lmm_agent.cli.citation import short_name
from lmm_agent.cli.table_options import TableOptions
from lmm_agent.cli.terminal import warn
from lmm_agent.core.errors import UsageError
from lmm_agent.runtime.progress import ProgressBar

if TYPE_CHECKING:
    from lmm_agent.agents.agent import LmmAgent
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.knowledge.report import IngestReport
    from lmm_agent.tables.table import Table


class IngestOptions(TableOptions, total=False):
    """What ``options.walking`` passes to a command, with the options for tables if it has them."""

    exclude: tuple[str, ...]
    show_skipped: bool
    keys: tuple[str, ...]


@contextmanager
def agent_over(
    sources: Sequence[str],
    *,
    home: str | None,
    encoding: str | None,
    is_lasting: bool = False,
    settings: Mapping[str, Any] | None = None,
    **reading: Unpack[IngestOptions],
) -> Iterator[LmmAgent]:
    """An agent that has read the sources, for a command that is of no use without any."""
    if not sources and (home is None or not Path(home).expanduser().is_dir()):
        raise UsageError("Name a file, folder or URL to answer from, or a --home that exists.")
    with open_agent(
        sources,
        home=home,
        encoding=encoding,
        settings=settings or {},
        is_lasting=is_lasting,
        **reading,
    ) as agent:
        yield agent


@contextmanager
def open_agent(
    sources: Sequence[str],
    *,
    home: str | None,
    encoding: str | None,
    settings: Mapping[str, Any],
    is_lasting: bool = False,
    **reading: Unpack[IngestOptions],
) -> Iterator[LmmAgent]:
    """An agent made with ``settings`` that has read the sources, if there are any.

    Skips and notes go to standard error. The cache gets only the documents, and is never the
    agent's home: it must stay safe to delete, so it holds nothing that cannot be read again.
    A command that answers more than once ``is_lasting``.
    """
    from lmm_agent.agents.agent import LmmAgent
    from lmm_agent.knowledge.sources import DatabaseAddress, classify

    identities = [_identity(source) for source in sources]
    options = {"encoding": encoding, **reading}
    show_skipped = bool(options.pop("show_skipped", False))
    read = partial(_read, sources, options, show_skipped=show_skipped, is_home=home is not None)
    # A server is surveyed each time, so a cache would only leave a sample of its rows behind.
    has_server = any(isinstance(classify(source), DatabaseAddress) for source in sources)
    is_new = home is not None and not Path(home).expanduser().exists()
    if is_new and not sources:
        warn(f"The home {home} is new, and holds nothing yet.")  # its name may be mistyped
    with ExitStack() as stack:
        if sources and home is None and not has_server:
            knowledge = cached(cache_folder(identities, options), read, is_lasting=is_lasting)
            stack.callback(knowledge.close)
            agent = stack.enter_context(LmmAgent(knowledge=knowledge, **settings))
        else:
            agent = stack.enter_context(LmmAgent(home=home, **settings))
            if sources or (home is not None and not is_new):
                read(agent.knowledge)
        yield agent


def read_into(
    knowledge: Knowledge,
    sources: Sequence[str],
    *,
    encoding: str | None,
    **reading: Unpack[IngestOptions],
) -> None:
    """Read the sources as ``open_agent`` does, and leave nothing in the cache."""
    for source in sources:
        _identity(source)
    options = {"encoding": encoding, **reading}
    show_skipped = bool(options.pop("show_skipped", False))
    _read(sources, options, knowledge, show_skipped=show_skipped, is_home=False)


def table_from(
    file: str, *, sheet: str | None, encoding: str | None, **reading: Unpack[TableOptions]
) -> Table:
    """The table in a file. Its notes go to standard error."""
    from lmm_agent.tables.table import Table

    table = Table.read(file, sheet=sheet, encoding=encoding, **reading)
    for note in table.notes:
        warn(note)
    return table


def _identity(source: str) -> str:
    """One name for a source, however it was spelt."""
    from lmm_agent.knowledge.sources import PathSource, classify

    place = classify(source)
    if not isinstance(place, PathSource):
        return source
    # Not merely skipped: the words of a question without quotes would be taken for paths.
    if not os.path.lexists(place.route):
        raise UsageError(
            f'There is no file or folder "{source}". If it is part of the question, '
            "put the whole question in quotes."
        )
    return str(place.path)


def _read(
    sources: Sequence[str],
    options: Mapping[str, Any],
    knowledge: Knowledge,
    *,
    show_skipped: bool,
    is_home: bool,
) -> None:
    """With no sources, this only looks for the home's files that have gone missing."""
    from lmm_agent.knowledge.report import keys_line, skipped_line

    with ProgressBar("Reading") as progress:
        others = {name: value for name, value in options.items() if name != "keys"}
        report = knowledge.ingest(*sources, progress=progress, **others)
    is_fruitless = bool(sources) and not report.added and not report.unchanged
    lines = list(map(str, report.skipped)) if show_skipped else []
    if not show_skipped and (is_fruitless or not report.is_repeat):
        lines.append(skipped_line(report.skipped))
    lines += _losses(report, is_unnamed=not sources) if is_home else ()
    # A note on a table bears on each figure from it. One on a document is news only once.
    lines += (str(note) for note in report.notes if note.table or note.source in report.added)
    if report.added and not options.get("keys"):
        lines.append(keys_line([key for key in report.keys if key.endswith("(inferred)")]))
    if text := "\n".join(filter(None, lines)):
        warn(text)
    if is_fruitless:
        named = ", ".join(f'"{_shown(source)}"' for source in sources)
        raise UsageError(f"Found nothing to read in {named}.")
    for key in options.get("keys", ()):
        column, equals, parent = key.partition("=")
        if not equals:
            raise UsageError(f"Write a key as --key orders.buyer=customers.id, not {key}.")
        knowledge.set_key(column.split(" + "), parent.split(" + ") if parent else None)


def _shown(source: str) -> str:
    """A database's URL without its password, and any other source as it was written."""
    from lmm_agent.knowledge.sources import DatabaseAddress, classify

    return found.id if isinstance(found := classify(source), DatabaseAddress) else source


def _losses(report: IngestReport, *, is_unnamed: bool) -> Iterator[str]:
    """What a home no longer answers from. Whoever names no path is told of all that is missing."""
    from lmm_agent.knowledge.report import missing_line, some_of

    missing = report.missing if is_unnamed else report.newly_missing
    yield missing_line(list(map(short_name, missing)))
    if dropped := sorted(set(report.removed).difference(report.missing)):
        yield f"Removed from the home: {some_of(map(short_name, dropped))}"
