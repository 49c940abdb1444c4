"""What a fresh interpreter sees."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import lmm_agent

HANDBOOK = Path(__file__).parent.parent / "examples" / "handbook"


def python(code, **options):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, check=True, **options)


def test_every_export_exists_and_nothing_else_does():
    assert all(getattr(lmm_agent, name).__name__ == name for name in lmm_agent.__all__)
    with pytest.raises(AttributeError, match="LlmAgent"):
        _ = lmm_agent.LlmAgent


def test_making_an_agent_imports_nothing_heavy():
    loaded = python("from lmm_agent import LmmAgent; LmmAgent(); import sys; print(*sys.modules)")
    assert not {"tantivy", "httpx", "rich", "numpy", "click", "bs4"} & set(loaded.stdout.split())


OFFLINE = f"""
import os, sys

def guard(event, arguments):
    if event.startswith("socket.") and event != "socket.__new__":  # an event loop has a socket pair
        os._exit(3)

sys.addaudithook(guard)
from lmm_agent import AutoAgent, LmmAgent

agent = LmmAgent()
agent.ingest({str(HANDBOOK)!r})
assert AutoAgent([agent]).run_sync("How many books can a member borrow?").ok
assert not agent.ask_sync("What is in the news today?").answered
assert agent.think_sync("sea charts").evidence
"""


def test_the_main_job_uses_no_network_logs_nothing_and_writes_no_file(tmp_path):
    done = python(OFFLINE, cwd=tmp_path)
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == ("", "", [])


def test_the_reference_lists_every_export():
    reference = (Path(__file__).parent.parent / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in lmm_agent.__all__ if not re.search(rf"`{name}\b", reference)] == []
