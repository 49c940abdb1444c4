import pytest

from lmm_agent import LmmAgent, ToolCall, Workspace
from lmm_agent.concurrency.bridge import run_sync
from lmm_agent.serve.direct import call_tool


@pytest.fixture
def root(tmp_path):
    """A small project. Beside it, with a name that starts like its own, is a private folder."""
    root = tmp_path / "project"
    (root / "src").mkdir(parents=True)
    (root / "notes.txt").write_text("one cat\ntwo dogs\nthree birds\n")
    (root / "src" / "app.py").write_text("import os\n# TODO: tidy\n")
    (tmp_path / "project-private").mkdir()
    (tmp_path / "project-private" / "diary.txt").write_text("TODO: a secret\n")
    return root


@pytest.fixture
def use(root):
    """Call one tool through an agent. ``options`` are the workspace's."""

    def use(name, /, options=None, approve=None, **arguments):
        agent = LmmAgent(tools=Workspace(root, **options or {}).tools(name), approve=approve)
        return run_sync(call_tool(agent, ToolCall(name, arguments)))

    return use
