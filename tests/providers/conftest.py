from datetime import UTC, datetime
from functools import wraps

import pytest

from lmm_agent import LmmAgent

NOW = datetime(2026, 3, 6, 10, tzinfo=UTC)  # a Friday


@pytest.fixture
def calls():
    return []


@pytest.fixture
def recorded(calls):
    """Makes a function note its name and its arguments in ``calls``."""

    def wrap(function):
        @wraps(function)
        async def record(**arguments):  # in threads, calls side by side would come in any order
            calls.append((function.__name__, arguments))
            return function(**arguments)

        return record

    return wrap


@pytest.fixture
def agent_with():
    return lambda *tools, **options: LmmAgent(tools=tools, clock=lambda: NOW, **options)
