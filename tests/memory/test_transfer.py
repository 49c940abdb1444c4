"""Export and import as JSON Lines."""

import json

import pytest

from lmm_agent import LmmAgent, Message
from lmm_agent.core.errors import ReadError, StorageError
from lmm_agent.core.message import Text

LINE = '{"role": "user", "content": "Café at noon."}'


@pytest.fixture
def file(tmp_path):
    return tmp_path / "memory.jsonl"


def test_an_export_restores_messages_and_facts(file):
    agent, copy = LmmAgent(), LmmAgent("Other")
    agent.save_ltm(Message("user", "Zoë\nsaid\u2028 \ud800 so", name="Zoë"))
    agent.save_ltm(Message("assistant", [Text("In parts.")]))
    agent.ask_sync("remember that my desk is B12")
    assert (agent.export_ltm(file), copy.import_ltm(file), copy.import_ltm(file)) == (3, 3, 0)
    assert copy.get_ltm() == agent.get_ltm()
    assert copy.ask_sync("where is my desk?").value == "B12"
    assert file.stat().st_mode & 0o077 == 0


def test_callers_stay_apart_through_a_file(file):
    file.write_text(json.dumps({"role": "user", "content": "Mine.", "caller": "guest"}))
    agent = LmmAgent()
    assert (agent.import_ltm(file), agent.get_ltm(), agent.export_ltm(file)) == (1, [], 1)
    assert json.loads(file.read_text())["caller"] == "guest"


def test_an_old_fact_that_is_imported_does_not_replace_a_newer_one(file):
    old = {"role": "user", "content": "my desk is A1", "time": "2001-01-01", "fact": True}
    file.write_text(json.dumps(old))
    agent = LmmAgent()
    agent.ask_sync("remember that my desk is B12")
    agent.import_ltm(file)
    assert agent.ask_sync("where is my desk?").value == "B12"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_save_it_imports_once(file, encoding):
    file.write_bytes(f"\r\n{LINE}\r\n  \r\n{LINE} ".encode(encoding))
    agent = LmmAgent()
    assert (agent.import_ltm(file), agent.import_ltm(file)) == (2, 0)
    assert [message.text for message in agent.get_ltm()] == ["Café at noon."] * 2


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (LINE[:-5], "not JSON"),
        ("[", "opens a JSON array"),
        ("[1]", "must be an object"),
        ('{"role": "user"}', 'no "content"'),
        ('{"role": "user", "content": 5}', '"content" must be text'),
        ('{"role": "user", "content": "x", "time": "01/02/2024"}', "01/02/2024"),
        ('{"role": "user", "content": "y", "id": "a"}', "on line 1"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(file, bad, cause):
    file.write_text(f'{{"role": "user", "content": "x", "id": "a"}}\n{bad}\n')
    agent = LmmAgent()
    with pytest.raises(ReadError, match=f"line 2 .*{cause}"):
        agent.import_ltm(file)
    assert agent.get_ltm() == []


def test_a_path_that_cannot_be_used_is_named(tmp_path, file):
    with pytest.raises(ReadError, match="no such file"):
        LmmAgent().import_ltm(file)
    for path in (tmp_path, file / "deeper.jsonl"):
        with pytest.raises(StorageError, match="Cannot export"):
            LmmAgent().export_ltm(path)
