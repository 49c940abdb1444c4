"""From the paths on a command line to an agent that has read them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from lmm_agent.cli.progress import ProgressBar
from lmm_agent.cli.terminal import warn
from lmm_agent.core.errors import StorageError, UsageError

if TYPE_CHECKING:
    from lmm_agent.agents.agent import LmmAgent


@contextmanager
def agent_over(
    sources: Sequence[str], *, home: str | None, encoding: str | None
) -> Iterator[LmmAgent]:
    """An agent that has read the sources. Those it skipped are named on standard error."""
    from lmm_agent.agents.agent import LmmAgent

    if not sources and (home is None or not Path(home).expanduser().is_dir()):
        raise UsageError("Name a file, folder or URL to answer from, or a --home that exists.")
    identities = [_identity(source) for source in sources]
    with ExitStack() as stack:
        try:
            agent = stack.enter_context(LmmAgent(home=_cache(identities) if home is None else home))
            _read(agent, sources, encoding)
        except StorageError as error:
            if home is not None:
                raise
            warn(f"{error}\nGoing on without the cache.")  # it only ever saves time
            agent = stack.enter_context(LmmAgent())
            _read(agent, sources, encoding)
        yield agent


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
    """A home for just this set of sources, so that no other folder leaks into its answers."""
    from platformdirs import user_cache_path

    root = os.environ.get("LMM_AGENT_CACHE") or user_cache_path("lmm-agent", appauthor=False)
    digest = hashlib.sha256(os.fsencode("\0".join(sorted(set(identities)))))
    return Path(root, digest.hexdigest()[:20])


def _read(agent: LmmAgent, sources: Sequence[str], encoding: str | None) -> None:
    if not sources:
        return
    with ProgressBar("Reading") as progress:
        report = agent.ingest(*sources, encoding=encoding, progress=progress)
    if report.skipped:
        warn(str(report))
    if not report.added and not report.unchanged:
        raise UsageError(f"Found nothing to read in {', '.join(sources)}.")
