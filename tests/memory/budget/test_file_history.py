import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent import FileHistory, Message, ToolCall, Workspace
from lmm_agent.core.content import ToolOutput
from lmm_agent.memory.budget.transcripts import exchanges

READ, WRITE, EDIT = ("read", {}), ("write", {}), ("edit", {})


def lines(offset, limit):
    return "read", {"offset": offset, "limit": limit}


def transcript(*turns, output="text"):
    messages = [Message("user", "Fix the file.")]
    for number, turn in enumerate(turns):
        steps = turn if isinstance(turn, list) else [turn]
        calls = [
            ToolCall(name, {"path": "a.py", **arguments}, id=f"{number}.{n}")
            for n, (name, arguments) in enumerate(steps)
        ]
        messages.append(Message("assistant", calls))
        messages += (
            Message(
                "tool", [ToolOutput(c.name, output, call_id=c.id, is_error="no" in c.arguments)]
            )
            for c in calls
        )
    return messages


def verdicts(messages):
    return " ".join(verdict for _, verdict in FileHistory().classify(messages))


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([READ, READ], "drop move_to_end"),
        ([READ, WRITE], "drop move_to_end"),
        ([WRITE, WRITE], "keep move_to_end"),
        ([WRITE, READ], "keep move_to_end"),
        ([READ, EDIT], "keep keep"),
        ([READ, EDIT, READ], "drop drop move_to_end"),
        ([EDIT, EDIT, EDIT, EDIT], "drop keep keep keep"),
        ([READ, lines(0, 5)], "move_to_end keep"),
        ([lines(2, 3), lines(0, 5), lines(4, 9)], "drop keep keep"),
        ([READ, ("read", {"path": "./a.py"})], "drop move_to_end"),
        ([READ, ("read", {"path": "b.py"})], "move_to_end move_to_end"),
        ([READ, ("write", {"no": "it failed"})], "move_to_end"),
        ([[READ, EDIT]], "keep keep"),
    ],
)
def test_verdicts(turns, expected):
    assert verdicts(transcript(*turns)) == expected


def test_a_read_that_the_tool_cut_short_is_not_the_whole_file(tmp_path):
    (tmp_path / "a.py").write_text("line\n" * 30_000)
    (read,) = Workspace(tmp_path).tools("read")
    messages = transcript(EDIT, READ, output=read.function(path="a.py"))
    assert verdicts(messages) == "keep keep"
    assert FileHistory().files_needing_read(messages) == ["a.py"]


def test_a_file_needs_a_read_after_a_change():
    needing = FileHistory().files_needing_read
    assert needing(transcript(READ, EDIT, lines(0, 5))) == ["a.py"]
    assert needing(transcript(EDIT, READ)) == []


def test_the_current_copy_moves_up_to_the_last_turn():
    fitted = FileHistory().fit(transcript(READ, READ, ("grep", {}), ("shell", {})))
    assert [exchange.call.id for exchange in exchanges(fitted)] == ["2.0", "1.0", "3.0"]


def test_the_model_is_told_when_edits_that_it_cannot_see_are_left_out():
    assert FileHistory().fit(transcript(READ, EDIT, EDIT, EDIT, EDIT))[0].text.endswith("a.py")
    assert FileHistory().fit(transcript(EDIT, EDIT, EDIT, EDIT, READ))[0].role == "user"


steps = st.sampled_from([READ, WRITE, EDIT, lines(1, 2), ("read", {"path": "b"}), ("grep", {})])


@given(st.lists(st.lists(steps, min_size=1, max_size=3), max_size=10))
def test_nothing_is_orphaned_and_the_last_turn_stays_last(turns):
    messages = transcript(*turns)
    fitted = FileHistory().fit(messages)
    parts = [p for m in fitted for p in m.parts if isinstance(p, ToolCall | ToolOutput)]
    assert len(parts) == 2 * len(list(exchanges(fitted)))
    assert fitted[-1] == messages[-1]
