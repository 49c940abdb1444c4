import asyncio
from pathlib import Path

import pytest

from lmm_agent import Knowledge, LmmAgent

HANDBOOK = Path(__file__).parents[2] / "examples" / "handbook"


@pytest.fixture(scope="session")
def handbook():
    knowledge = Knowledge()
    knowledge.ingest(HANDBOOK)
    return knowledge


@pytest.fixture
def deeds():
    return []


@pytest.fixture
def tools(deeds):
    def send_message(recipient: str, message: str) -> str:
        """Send a message to a person."""
        deeds.append(("send", recipient, message))
        return "sent"

    def delete_file(path: str) -> None:
        """Delete a file."""
        deeds.append(("delete", path))

    return [send_message, delete_file]


@pytest.fixture
def execute(handbook):
    def execute(task="Work.", **options):
        return asyncio.run(LmmAgent(**{"knowledge": handbook, **options}).execute(task))

    return execute
