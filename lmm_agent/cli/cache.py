"""The cache that spares a command from reading the same files again. It only ever saves time."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from lmm_agent.cli.terminal import warn
from lmm_agent.core.errors import StorageError

if TYPE_CHECKING:
    from lmm_agent.knowledge.base import Knowledge


def cache_folder(identities: Iterable[str], options: Mapping[str, object]) -> Path:
    """A folder for just these sources, read in just this way, so no other command's get in."""
    from platformdirs import user_cache_path

    root = os.environ.get("LMM_AGENT_CACHE") or user_cache_path("lmm-agent", appauthor=False)
    given = [f"{name}={value!a}" for name, value in options.items() if value not in (None, ())]
    digest = hashlib.sha256(os.fsencode("\0".join(sorted(set(identities)) + sorted(given))))
    return Path(root, digest.hexdigest()[:20])


def cached(folder: Path, read: Callable[[Knowledge], object], *, is_lasting: bool) -> Knowledge:
    """What ``read`` puts in the cache. A damaged cache starts again, and memory is the last resort.

    A command that ``is_lasting`` gets a copy, which nothing that befalls the cache can change.
    """
    from lmm_agent.knowledge.base import Knowledge
    from lmm_agent.storage.database import DamagedError

    def fill() -> Knowledge:
        with ExitStack() as unless_kept:
            cache = Knowledge(folder)
            unless_kept.callback(cache.close)
            read(cache)
            if is_lasting:
                return cache.in_memory()
            unless_kept.pop_all()
            return cache

    try:
        try:
            return fill()
        except DamagedError:
            shutil.rmtree(folder, ignore_errors=True)
            return fill()
    except StorageError as error:
        warn(f"{error}\nGoing on without the cache.")
        knowledge = Knowledge()
        read(knowledge)
        return knowledge
