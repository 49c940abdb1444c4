"""No other user can read a home, or change what it holds."""

import os
import stat

import pytest

from lmm_agent import Document, LmmAgent, Message
from lmm_agent.core.errors import StorageError
from lmm_agent.storage.home import Home

pytestmark = pytest.mark.skipif(os.name != "posix", reason="permission bits are POSIX's")


@pytest.fixture
def folder(tmp_path):
    """A folder that all can read, under a mask that hides nothing."""
    before = os.umask(0)
    (tmp_path / "shared").mkdir(mode=0o755)
    yield tmp_path / "shared"
    os.umask(before)


def open_to_others(folder):
    return [path.name for path in folder.iterdir() if path.stat().st_mode & 0o077]


def fill(agent):
    agent.ingest(Document(id="pay", text="The bonus is 400 euros."))
    agent.save_ltm(Message("user", "My locker is 12."))


def test_what_is_ours_is_private_and_the_rest_is_left_alone(folder):
    (folder / "theirs.txt").write_text("Not ours.")
    with LmmAgent(home=folder) as agent:
        fill(agent)
        assert open_to_others(folder) == ["theirs.txt"]
    assert stat.S_IMODE(folder.stat().st_mode) == 0o755


def test_files_that_others_could_read_are_made_private_on_opening(folder):
    with LmmAgent(home=folder) as agent:
        fill(agent)
    Home.at(folder).database.chmod(0o644)
    Home.at(folder).index.chmod(0o755)
    with LmmAgent(home=folder) as agent:
        assert agent.ask_sync("What is the bonus?").answered
        assert open_to_others(folder) == []


@pytest.mark.parametrize("mode", [0o777, 0o1777, 0o703])
def test_a_folder_that_anyone_can_write_to_is_refused(folder, mode):
    folder.chmod(mode)
    with pytest.raises(StorageError, match="chmod o-w"), LmmAgent(home=folder) as agent:
        fill(agent)
    assert list(folder.iterdir()) == []
    with LmmAgent(home=folder / "inner") as agent:
        fill(agent)


def test_a_stored_token_cannot_name_a_file_outside_the_home(folder):
    assert Home.at(folder).run_lock("x/../../notes.txt").parent == folder
