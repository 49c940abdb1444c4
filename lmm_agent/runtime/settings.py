"""The settings of a pool, checked when it is made."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING

from lmm_agent.core.askable import Askable
from lmm_agent.core.errors import UsageError
from lmm_agent.runtime.members import checked_agent
from lmm_agent.runtime.report import Outcome
from lmm_agent.storage.home import Home

if TYPE_CHECKING:
    from distributed import Client

Progress = Callable[[int, int, str], object]
OnJob = Callable[[Outcome], object]


@dataclass(eq=False)
class PoolSettings:
    """The fields of ``AutoAgent``, which describes them."""

    agents: Iterable[Askable] = field(repr=False)
    _: KW_ONLY
    max_tries: int = 1
    concurrency: int = 100
    timeout: float | None = None
    backoff: float = 0.1
    fail_fast: bool = False
    progress: bool | Progress = False
    on_job: OnJob | None = None
    home: str | os.PathLike[str] | None = None
    resume: bool = True
    cluster: Client | str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.agents, Iterable):
            raise UsageError("AutoAgent takes a list of agents: AutoAgent([agent]).")
        self.agents = tuple(map(checked_agent, self.agents))
        if not self.agents:
            raise UsageError("AutoAgent needs at least one agent.")
        self._check_options()
        if self.home is not None:
            self.home = Home.at(self.home).folder

    def _check_options(self) -> None:
        for name in ("max_tries", "concurrency"):
            if not isinstance(count := getattr(self, name), int) or count < 1:
                raise UsageError(f"{name} must be a whole number, 1 or more, not {count!r}.")
        if not (
            self.timeout is None or (isinstance(self.timeout, int | float) and self.timeout > 0)
        ):
            raise UsageError(f"timeout must be a positive number of seconds, not {self.timeout!r}.")
        if not (isinstance(self.backoff, int | float) and 0 <= self.backoff < math.inf):
            raise UsageError(f"backoff must be seconds, 0 or more, not {self.backoff!r}.")
        for name in ("fail_fast", "resume"):
            if not isinstance(flag := getattr(self, name), bool):
                raise UsageError(f"{name} must be True or False, not {flag!r}.")
        if not (isinstance(self.progress, bool) or callable(self.progress)):
            raise UsageError(f"progress must be True, False or a function, not {self.progress!r}.")
        if not (self.on_job is None or callable(self.on_job)):
            raise UsageError(f"on_job must be a function, not {self.on_job!r}.")
        if self.cluster is not None:
            from lmm_agent.runtime.cluster import check_cluster

            check_cluster(self.cluster)
