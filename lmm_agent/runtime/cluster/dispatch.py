"""The pool's side of a cluster: connecting, sending the agents, and handing out tries."""

from __future__ import annotations

import sys
import uuid
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import CancelledError
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
import cloudpickle
from distributed import Client

from lmm_agent.concurrency.threads import in_thread
from lmm_agent.core.askable import Askable
from lmm_agent.core.disclosure import describe
from lmm_agent.core.errors import UsageError
from lmm_agent.core.task import Task
from lmm_agent.runtime.calls import CallLog
from lmm_agent.runtime.cluster.packing import unpack
from lmm_agent.runtime.cluster.relay import Relay
from lmm_agent.runtime.cluster.worker import AgentsPlugin, try_on_worker
from lmm_agent.runtime.ending import Ending
from lmm_agent.runtime.errors import ClusterError
from lmm_agent.runtime.members import SCRIPT_MODULE

_CLOSING_SECONDS = 5.0


class Dispatcher:
    """Makes each try of one run on a worker. Making one blocks, and so does ``close``."""

    def __init__(
        self, cluster: Client | str, identity: str, agents: Iterable[Askable], call_log: CallLog
    ) -> None:
        members = list(agents)
        self._positions = {id(agent): position for position, agent in enumerate(members)}
        self._run = f"lmm-agent-{uuid.uuid4().hex}"
        if script := sys.modules.get(SCRIPT_MODULE):  # no worker can import it
            cloudpickle.register_pickle_by_value(script)
        plugin = AgentsPlugin(
            identity, _pickled(members, "The agents", "Open live handles in setup().")
        )
        with ExitStack() as stack:
            try:
                self._client = _connected(cluster, stack)
                self._client.register_plugin(plugin, name=self._run)
                stack.callback(_quietly, self._client.unregister_worker_plugin, self._run)
                self.relay = Relay(self._client, self._run, call_log)
                stack.callback(_quietly, self.relay.close)
            except Exception as error:
                raise ClusterError(
                    f"Cannot use the cluster {cluster}: {describe(error)}. Check that its "
                    "scheduler is up, and that lmm-agent is installed there and on each worker."
                ) from error
            self.close = stack.pop_all().close

    async def __call__(
        self, agent: Askable, task: Task, call_log: CallLog, path: str, timeout: float | None
    ) -> Ending:
        try:
            pickled = _pickled(task, "The task", "Put only plain values in its data.")
        except UsageError as error:
            return Ending(error=error)
        arguments = (self._run, self._positions[id(agent)], pickled, path, timeout)
        try:
            future = self._client.submit(try_on_worker, *arguments, pure=False)
            try:
                return await in_thread(lambda: unpack(future.result()))
            finally:
                future.release()  # a try that has not begun is dropped
        except (Exception, CancelledError) as error:
            fault = ClusterError(f"The cluster lost the task: {describe(error)}")
            fault.__cause__ = error
            return Ending(error=fault)


@asynccontextmanager
async def dispatching(
    cluster: Client | str, identity: str, agents: Iterable[Askable], call_log: CallLog
) -> AsyncIterator[Dispatcher]:
    """A dispatcher for the block, while the workers' tool calls are written to ``call_log``."""
    dispatcher = await in_thread(Dispatcher, cluster, identity, agents, call_log)
    try:
        async with anyio.create_task_group() as group:
            group.start_soon(dispatcher.relay.serve)
            yield dispatcher
            group.cancel_scope.cancel()
    finally:
        with anyio.move_on_after(_CLOSING_SECONDS, shield=True):
            await in_thread(dispatcher.close)


def _connected(cluster: Client | str, stack: ExitStack) -> Client:
    """The caller's own client, which is left open, or one that ``stack`` closes."""
    if isinstance(cluster, Client):
        return cluster
    client = Client(cluster, set_as_default=False)
    stack.callback(client.close)
    return client


def _pickled(value: object, name: str, remedy: str) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise UsageError(
            f"{name} cannot be sent to a worker: {describe(error)}. {remedy}"
        ) from error


def _quietly(undo: Callable[..., Any], *arguments: object) -> None:
    with suppress(Exception):  # the scheduler is gone, and with it what there was to undo
        undo(*arguments)
