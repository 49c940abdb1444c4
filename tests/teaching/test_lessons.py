"""Words, lessons in a conversation, and how lessons are kept."""

import pickle

import pytest

from lmm_agent import Document, Lesson, LmmAgent, LmmError, Table, ToolCall, tool
from lmm_agent.providers.dictated import Dictated

ROWS = [
    ["BA1", "Oslo", 12, 100],
    ["BA2", "Oslo", -3, 150],
    ["LH7", "Rome", 40, 80],
    ["LH9", "Rome", 95, 120],
    ["SK4", "Oslo", 0, 60],
]


@tool(read_only=True)
def track_bag(bag: int):
    """Track a bag."""
    return f"Bag {bag} is in Rome."


def airline(**options):
    agent = LmmAgent(tools=[track_bag], **options)
    agent.ingest(Table(["flight", "city", "arrival delay", "seats"], ROWS, name="flights"))
    agent.ingest(Document(id="terms", text="The excess baggage charge is $40."))
    return agent


def say(agent, *turns, caller=""):
    conversation = agent.conversation(caller=caller)
    return [agent.ask_sync(turn, conversation=conversation) for turn in turns][-1]


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("How many flights were tardy?", 3),
        ("how many tardy flights are there", 3),
        ("How many flights were not tardy?", 2),
        ("How many tardy flights in Oslo?", 1),
        ("total seats of tardy flights", 300),
        ("How many flights were hopeless?", 1),
        ("total pax", 510),
        ("How many flights in HQ?", 3),
    ],
)
def test_a_word_is_defined_for_tables(question, value):
    agent = airline()
    assert not agent.ask_sync(question).answered
    agent.teach("tardy", "arrival delay over 0")
    agent.teach("hopeless", "tardy and seats over 100")
    agent.teach("pax", "seats")
    agent.teach("HQ", "Oslo")
    answer = agent.ask_sync(question)
    assert answer.value == value, answer.text
    assert any(step.kind == "lesson" for step in answer.trace)


def test_a_meaning_that_is_not_understood_or_is_circular_gives_no_answer():
    agent = airline()
    agent.teach("tardy", "wobble over 0")
    agent.teach("ping", "pong")
    agent.teach("pong", "ping")
    for word in ("tardy", "ping"):
        assert not agent.ask_sync(f"How many flights were {word}?").answered


def test_a_word_is_defined_for_documents():
    agent = airline()
    assert not agent.ask_sync("How much is the XBC?").answered
    agent.teach("XBC", "excess baggage charge")
    answer = agent.ask_sync("How much is the XBC?")
    assert "$40" in answer.text
    assert '"XBC" means "excess baggage charge"' in [step.summary for step in answer.trace]


TARDY = Lesson("tardy", "arrival delay over 0")
WHERE = Lesson("any news on 12?", ToolCall("track_bag", {"bag": 12}))
ASKED = "How many flights were tardy?"


@pytest.mark.parametrize(
    ("turns", "learnt"),
    [
        (['"tardy" means arrival delay over 0'], [TARDY]),
        (["Please define tardy as arrival delay over 0."], [TARDY]),
        (["when I say tardy, I mean arrival delay over 0"], [TARDY]),
        (["tardy means arrival delay over 0", "yes"], [TARDY]),
        (["tardy means arrival delay over 0"], []),
        (["tardy means arrival delay over 0", "no", "yes"], []),
        (["that means a lot", "yes"], []),
        (['"tardy" means arrival delay over 0', "forget what tardy means"], []),
        ([ASKED, "no, I meant arrival delay over 0", "yes"], [TARDY]),
        ([ASKED, "I meant how many flights had an arrival delay over 0?", "ok"], [TARDY]),
        ([ASKED, "no, I meant arrival delay over 0", "what is 2 + 2?", "yes"], []),
        (["How many flights in Oslo?", "no, I meant how many flights in Rome?", "yes"], []),
        (["total seats", "no, I meant total arrival delay", "no"], []),
        (["zorp 12", "no, I meant track bag 12", "yes"], [Lesson("zorp 12", WHERE.meaning)]),
        (["zorp", "I meant track a bag", "12", "yes"], [Lesson("zorp", ToolCall("track_bag"))]),
        (["track bag 12", "no, I meant 13", "yes"], []),
    ],
)
def test_a_conversation_teaches_only_what_is_said_or_confirmed(turns, learnt):
    agent = airline()
    say(agent, *turns)
    assert agent.lessons() == learnt


def test_what_a_caller_teaches_reaches_no_other():
    agent = airline()
    agent.teach("tardy", "arrival delay over 0")
    say(agent, '"tardy" means arrival delay over 60', '"XBC" means secret', caller="ann")
    assert [agent.ask_sync(ASKED, caller=c).value for c in ("ann", "bob", "")] == [1, 3, 3]
    assert say(agent, "what have I taught you?", caller="ann").value == ["tardy", "XBC"]
    assert say(agent, "what have I taught you?", caller="bob").value == []
    assert "secret" not in say(agent, "what does XBC mean?", caller="bob").text
    assert not say(agent, "forget what tardy means", caller="bob").answered
    assert agent.lessons() == [TARDY]


def test_lessons_are_kept_exported_and_seen_by_other_processes(tmp_path):
    with airline(home=tmp_path / "home") as one, airline(home=tmp_path / "home") as other:
        assert not other.ask_sync(ASKED).answered
        for lesson in (TARDY, WHERE, Lesson("knock knock", None)):
            one.teach(lesson.text, lesson.meaning)
        one.teach("pax", "seats", caller="ann")
        assert other.ask_sync(ASKED).value == 3
        assert other.export_lessons(tmp_path / "lessons.jsonl") == 4
        one.forget_lessons("tardy")
        assert not other.ask_sync(ASKED).answered
    fresh = airline()
    assert fresh.import_lessons(tmp_path / "lessons.jsonl") == 4
    copy = pickle.loads(pickle.dumps(fresh))
    assert copy.lessons() == [TARDY, WHERE, Lesson("knock knock", None)]
    assert copy.lessons(caller="ann") == [Lesson("pax", "seats", "ann")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "line",
    [
        "tardy: arrival delay over 0",
        "  tardy = arrival delay over 0  ",
        "tardy\tarrival delay over 0",
        "- **tardy** – arrival delay over 0.",
        "“tardy” means arrival delay over 0",
    ],
)
def test_a_glossary_as_people_save_it(tmp_path, line, encoding):
    (tmp_path / "words.txt").write_bytes(f"# Words\r\n\r\n{line}\r\n".encode(encoding))
    agent = LmmAgent()
    assert agent.import_lessons(tmp_path / "words.txt") == 1
    assert agent.lessons() == [TARDY]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pax: seats\njust words\n", "line 2: it is no definition"),
        ("pax: seats\nPAX: people\n", "another meaning on line 1"),
        ('{"text": "a", "meaning": "b"}\n{"text": 1, "meaning": "b"}', "line 2"),
        ('{"text": "a", "meaning": "b"}\n{"text": "c", "meaning": {"tool": "x"}}', 'called "x"'),
    ],
)
def test_a_faulty_file_teaches_nothing(tmp_path, text, cause):
    (tmp_path / "words.txt").write_text(text)
    agent = LmmAgent()
    with pytest.raises(LmmError, match=cause):
        agent.import_lessons(tmp_path / "words.txt")
    assert agent.lessons() == []


@pytest.mark.parametrize(
    ("text", "meaning", "cause"),
    [
        ("?!", "seats", "no word"),
        ("pax", 3, "ToolCall, a phrase or None"),
        ("pax", "PAX", "itself"),
        ("find 3", ToolCall("track_bags"), 'Did you mean "track_bag"'),
        ("find 3", ToolCall("track_bag", {"bags": 3}), 'Did you mean "bag"'),
    ],
)
def test_a_faulty_lesson_is_an_error(text, meaning, cause):
    with pytest.raises(LmmError, match=cause):
        LmmAgent(tools=[track_bag]).teach(text, meaning)


def test_a_caller_can_teach_only_so_much(monkeypatch):
    monkeypatch.setattr("lmm_agent.teaching.store.MAX_CALLER_LESSONS", 1)
    agent = LmmAgent()
    assert "limit" in say(agent, '"a1" means one', '"b2" means two', caller="ann").text
    assert len(agent.lessons(caller="ann")) == 1


def test_a_fallback_model_cannot_teach():
    agent = LmmAgent(fallback=Dictated(ToolCall("learn_lesson", {"text": "pax", "phrase": "bags"})))
    assert not agent.ask_sync("who are you really?").answered
    assert agent.lessons() == []
