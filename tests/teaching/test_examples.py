"""What examples teach, through ``ask``."""

from datetime import date, datetime

import pytest

from lmm_agent import Document, LmmAgent, ToolCall, tool

EXAMPLES = {
    "opening_hours": [
        "when do you open",
        "what time do you close tonight",
        "are you open on Sundays",
        "until when can I come by",
        "what are your hours",
        "is the gym open early",
    ],
    "lost_property": [
        "I left my towel in the changing room",
        "has anyone handed in a watch",
        "I lost my keys there",
        "did you find a blue bottle",
        "I forgot my bag in a locker",
        "my headphones went missing",
    ],
    "freeze_membership": [
        "put my plan on hold",
        "I need a break from training for a month",
        "pause my subscription",
        "stop charging me while I am away",
        "suspend my account for now",
        "I want to take some time off",
    ],
}


def gym(**options):
    made = []

    def declared(name, **more):
        return tool(lambda: made.append(name), name=name, examples=EXAMPLES[name], **more)

    def cancel_class(number: int):
        """Cancel a class."""
        made.append(number)

    looks = [declared(name, read_only=True) for name in ("opening_hours", "lost_property")]
    return LmmAgent(tools=[*looks, declared("freeze_membership"), cancel_class], **options), made


def outcome(agent, made, text, **options):
    proposal = agent.ask_sync(text, **options).proposal
    return made.pop() if made else proposal and f"{proposal.name}?"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("what time do you open on Sunday?", ["opening_hours"]),
        ("hi, when do you clsoe tonight", ["opening_hours", "opening_hours?"]),
        ("I left my keys in the changing room", ["lost_property"]),
        ("has someone handed in my towel?", ["lost_property", "lost_property?"]),
        ("Please pause my subscription, thanks", ["freeze_membership"]),
        ("put my subscription on hold", ["freeze_membership?"]),
        ("I need a break for a while", ["freeze_membership?"]),
        ("I want to cancel class 12", [12]),
        ("don't pause my subscription", [None]),
        ("thanks for pausing my subscription", [None]),
        ("I paused my subscription last year", [None]),
        ("what does it cost to pause my subscription?", [None]),
        ("who won the match in Lisbon?", [None]),
        ("translate good evening into Welsh", [None]),
    ],
)
def test_examples_generalise_and_only_a_sure_action_runs(text, meant):
    assert outcome(*gym(), text) in meant


def test_a_proposal_runs_on_yes_and_the_trace_shows_the_example():
    agent, made = gym()
    conversation = agent.conversation()
    answer = agent.ask_sync("put my subscription on hold", conversation=conversation)
    assert [s.data["text"] for s in answer.trace if s.kind == "lesson"] == ["put my plan on hold"]
    agent.ask_sync("yes", conversation=conversation)
    assert made == ["freeze_membership"]


def test_documents_answer_before_a_likeness():
    agent, made = gym()
    agent.ingest(Document(id="pool", text="The pool opens at 6 am on Sundays."))
    assert "6 am" in agent.ask_sync("When does the pool open on Sundays?").text
    assert made == []


def test_none_takes_requests_away_and_forgetting_gives_them_back():
    agent, made = gym()
    assert outcome(agent, made, "I lost my password there")
    agent.teach("I lost my password", None)
    assert outcome(agent, made, "I lost my password there") is None
    assert outcome(agent, made, "I lost my keys there") == "lost_property"
    assert agent.forget_lessons("i LOST my password!") == 1
    assert outcome(agent, made, "I lost my password there")


def test_the_very_words_of_a_lesson_overrule_a_name():
    agent, made = gym()
    agent.teach("cancel class for now", ToolCall("freeze_membership"))
    assert outcome(agent, made, "cancel class for now") == "freeze_membership"
    assert outcome(agent, made, "cancel class 4") == 4


def test_values_are_found_by_the_words_around_them():
    @tool(read_only=True)
    def find_recipe(dish: str = "", cook: str = "", serves: int = 0):
        return dish, cook, serves

    agent = LmmAgent(tools=[find_recipe])
    for text, arguments in {
        "how do I make lentil soup": {"dish": "lentil soup"},
        "show me pancakes by Ada Moss": {"dish": "pancakes", "cook": "Ada Moss"},
        "how do I make fish pie for 4": {"dish": "fish pie", "serves": 4},
        "anything by Tom Reed": {"cook": "Tom Reed"},
        "I fancy apple crumble for two": {"dish": "apple crumble", "serves": 2},
        "show me risotto": {"dish": "risotto"},
        "I fancy dumplings by Li Wen": {"dish": "dumplings", "cook": "Li Wen"},
    }.items():
        agent.teach(text, ToolCall("find_recipe", arguments))
    answer = agent.ask_sync("how do I make onion tart by Rosa Quint for 6")
    assert answer.value == ("onion tart", "Rosa Quint", 6)


def test_an_argument_outside_the_text_needs_the_same_words_and_a_date_is_read_afresh():
    def set_lamps(percent: int, day: date | None = None):
        """Set the lamps."""
        return percent, day

    agent = LmmAgent(tools=[set_lamps], clock=lambda: datetime(2031, 5, 2))
    agent.teach("movie night", ToolCall("set_lamps", {"percent": 10}))
    agent.teach("go to 5 tomorrow", ToolCall("set_lamps", {"percent": 5, "day": date(2020, 1, 1)}))
    assert agent.ask_sync("Movie night!").value == (10, None)
    assert not agent.ask_sync("a night at the movie theatre").answered
    assert agent.ask_sync("go to 7 tomorrow").value == (7, date(2031, 5, 3))


def test_a_callers_example_reaches_no_other():
    agent, made = gym()
    agent.teach("hibernate", ToolCall("freeze_membership"), caller="ann")
    agent.teach("doors", ToolCall("opening_hours"))
    said = {c: outcome(agent, made, "hibernate", caller=c) for c in ("ann", "bob", "")}
    assert said == {"ann": "freeze_membership", "bob": None, "": None}
    assert outcome(agent, made, "doors", caller="ann") == "opening_hours"
