from datetime import UTC, datetime, timedelta

import pytest

from lmm_agent import LmmAgent, Scheduler


class Clock:
    """A clock that moves only when it is told to, or slept on."""

    def __init__(self, now):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, **length):
        self.now += timedelta(**length)

    async def sleep(self, seconds):
        self.advance(seconds=seconds)


class Recorder(LmmAgent):
    """Notes each task with the time at which it came, then does ``work``."""

    def __post_init__(self):
        super().__post_init__()
        self.fired = []
        self.work = None

    async def execute(self, task):
        self.fired.append((task.description, self.clock()))
        return "done" if self.work is None else await self.work(task)


@pytest.fixture
def clock():
    return Clock(datetime(2030, 1, 7, 8, tzinfo=UTC))  # a Monday


@pytest.fixture
def make(clock):
    """Makes agents on the clock. With ``sleeps``, waiting moves the clock."""
    agents = []

    def make(persona="Keeper", *, sleeps=False, **options):
        scheduler = Scheduler(sleep=clock.sleep) if sleeps else None
        agents.append(Recorder(persona, clock=clock, scheduler=scheduler, **options))
        return agents[-1]

    yield make
    for agent in agents:
        agent.close()
