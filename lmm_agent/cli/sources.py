"""From the paths on a command line to an agent that has read them, or to a table."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from lmm_agent.cli.table_options import Reading
from lmm_agent.cli.terminal import warn
from lmm_agent.core.errors import StorageError, UsageError
from lmm_agent.runtime.progress import ProgressBar

if TYPE_CHECKING:
    from lmm_agent.agents.agent import LmmAgent
    from lmm_agent.tables.table import Table


@contextmanager
def agent_over(
    sources: Sequence[str], *, home: str | None, encoding: str | None, **reading: Unpack[Reading]
) -> Iterator[LmmAgent]:
    """An agent that has read the sources, for a command that is of no use without any."""
    if not sources and (home is None or not Path(home).expanduser().is_dir()):
        raise UsageError("Name a file, folder or URL to answer from, or a --home that exists.")
    with open_agent(sources, home=home, encoding=encoding, settings={}, **reading) as agent:
        yield agent


@contextmanager
def open_agent(
    sources: Sequence[str],
    *,
    home: str | None,
    encoding: str | None,
    settings: Mapping[str, Any],
    **reading: Unpack[Reading],
) -> Iterator[LmmAgent]:
    """An agent made with ``settings`` that has read the sources, if there are any.

    Skips and notes go to standard error. The cache gets only the documents, and is never the
    agent's home: it must stay safe to delete, so it holds nothing that cannot be read again.
    """
    from lmm_agent.agents.agent import LmmAgent
    from lmm_agent.knowledge.base import Knowledge

    identities = [_identity(source) for source in sources]
    if not sources and home is not None and not Path(home).expanduser().exists():
        warn(f"The home {home} is new, and holds nothing yet.")  # its name may be mistyped
    is_cached = bool(sources) and home is None
    with ExitStack() as stack:
        try:
            if is_cached:
                cache = stack.enter_context(closing(Knowledge(_cache(identities))))
                agent = stack.enter_context(LmmAgent(knowledge=cache, **settings))
            else:
                agent = stack.enter_context(LmmAgent(home=home, **settings))
            _read(agent, sources, encoding, reading)
        except StorageError as error:
            if not is_cached:
                raise
            warn(f"{error}\nGoing on without the cache.")  # it only ever saves time
            agent = stack.enter_context(LmmAgent(**settings))
            _read(agent, sources, encoding, reading)
        yield agent


def table_from(
    file: str, *, sheet: str | None, encoding: str | None, **reading: Unpack[Reading]
) -> Table:
    """The table in a file. Its notes go to standard error."""
    from lmm_agent.tables.table import Table

    table = Table.read(file, sheet=sheet, encoding=encoding, **reading)
    for note in table.notes:
        warn(note)
    return table


def _identity(source: str) -> str:
    """One name for a source, however it was spelt."""
    from lmm_agent.knowledge.sources import Place, classify

    place = classify(source)
    if not isinstance(place, Place):
        return source
    # Not merely skipped: the words of a question without quotes would be taken for paths.
    if not os.path.lexists(place.route):
        raise UsageError(
            f'There is no file or folder "{source}". If it is part of the question, '
            "put the whole question in quotes."
        )
    return str(place.path)


def _cache(identities: Sequence[str]) -> Path:
    """A folder for just this set of sources, so that no other folder leaks into its answers."""
    from platformdirs import user_cache_path

    root = os.environ.get("LMM_AGENT_CACHE") or user_cache_path("lmm-agent", appauthor=False)
    digest = hashlib.sha256(os.fsencode("\0".join(sorted(set(identities)))))
    return Path(root, digest.hexdigest()[:20])


def _read(agent: LmmAgent, sources: Sequence[str], encoding: str | None, reading: Reading) -> None:
    if not sources:
        return
    with ProgressBar("Reading") as progress:
        report = agent.ingest(*sources, encoding=encoding, progress=progress, **reading)
    if report.skipped:
        warn(str(report))
    elif report.notes:
        warn("\n".join(map(str, report.notes)))
    if not report.added and not report.unchanged:
        named = ", ".join(f'"{source}"' for source in sources)
        raise UsageError(f"Found nothing to read in {named}.")
