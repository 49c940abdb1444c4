"""What runs on a Dask worker: its copies of a pool's agents, and single tries at tasks."""

from __future__ import annotations

import hashlib
import pickle
import threading
import traceback
from collections.abc import Sequence

from cachetools import LRUCache
from distributed import WorkerPlugin, get_client, get_worker

from lmm_agent.concurrency.bridge import run_sync
from lmm_agent.core.askable import Askable
from lmm_agent.core.disclosure import describe
from lmm_agent.runtime.attempt import attempt
from lmm_agent.runtime.cluster.packing import pack
from lmm_agent.runtime.cluster.relay import RelayedCallLog
from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.errors import ClusterError

MAX_KEPT_POOLS = 4
"""A worker keeps the agents of this many pools, set up, for their next runs."""

_kept: LRUCache[bytes, Sequence[Askable]] = LRUCache(MAX_KEPT_POOLS)
_keeping = threading.Lock()


class AgentsPlugin(WorkerPlugin):
    """A pool's pickled agents. For one run, Dask gives it to each worker, even one that joins late.

    It is unpickled by the first task, and not on the worker's own event loop.
    """

    def __init__(self, identity: str, pickled: bytes) -> None:
        self._key = identity.encode() + hashlib.sha256(pickled).digest()
        self._pickled = pickled
        self._agents: Sequence[Askable] = ()

    def agent(self, position: int) -> Askable:
        with _keeping:
            if not self._agents:
                self._agents = _kept.get(self._key, ()) or pickle.loads(self._pickled)
                _kept[self._key] = self._agents
        return self._agents[position]


def try_on_worker(run: str, position: int, task: bytes, path: str, timeout: float | None) -> bytes:
    """One try, as a packed ``Ending``. ``run`` names the plugin and the line to the journal."""
    worker = get_worker()
    try:
        plugin = worker.plugins[run]
        assert isinstance(plugin, AgentsPlugin)
        agent, given = plugin.agent(position), pickle.loads(task)
    except Exception as error:
        fault = ClusterError(
            f"The worker {worker.address} cannot load the agent or its task: {describe(error)}. "
            "Install the same packages and modules there as here."
        )
        return pack(Ending(error=fault))
    ending = run_sync(attempt(agent, given, RelayedCallLog(get_client(), run), path, timeout))
    if ending.error is not None:  # a pickle leaves the traceback behind
        frames = "".join(traceback.format_tb(ending.error.__traceback__))
        ending.error.add_note(f"On the worker {worker.address}:\n{frames}")
    return pack(ending)
