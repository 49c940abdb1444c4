"""Questions that share most of their words with a sentence that does not answer them."""

import pytest

from lmm_agent import Document, LmmAgent

PAGES = {
    "staff": """\
Employees receive 25 days of annual leave each year.

Your line manager approves claims up to £500. Anything larger goes to the Finance Director.

The firm was founded by Ada Byrne in 2009, while she was working in Leeds.
""",
    "router": """\
The router supports HTTP/1.1 and HTTP/2, and it needs Python 3.11 and 3 cables.

The Basic plan includes 10 GB of storage and costs $5 a month. The Pro plan costs $12 a month.

The default port is 8080.

Passwords are stored hashed.
""",
    "kettle": "The Aqua holds 1.2 litres and weighs 900g. It costs £25.",
    "gym": """\
The pool is 25 metres long and 1.8 metres deep. The sauna is heated to 80°C.

Yoga takes place on Tuesdays at 6 pm. Spinning lasts 45 minutes and is taught by Marco Diaz.

Towels can be hired at reception. A joining fee of £15 applies. Parking is free.
""",
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for name, text in PAGES.items():
        sections = (f"# {n}\n\n{part}" for n, part in enumerate(text.split("\n\n"), start=100))
        (folder / f"{name}.md").write_text("\n\n".join(sections), encoding="utf-8")
    with LmmAgent() as agent:
        agent.ingest(folder)
        yield agent.ask_sync


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("How many days of leave do contractors get?", 'about "Employees", not "contractors"'),
        ("How much maternity leave do employees get?", 'about "annual leave"'),
        ("Does the router support HTTP/3?", 'about "HTTP/1.1", not "HTTP/3"'),
        ("Does the router need Python 2?", 'about "Python 3.11", not "Python 2"'),
        ("How much storage does the Pro plan include?", "closest passage"),
        ("What is the cancellation fee?", 'about "joining fee"'),
        ("Where was Ada Byrne born?", '"born"'),
        ("How old is Ada Byrne?", "does not say how old"),
        ("What colour is the Aqua?", '"colour"'),
        ("What is the default password?", "does not mention"),
        ("How wide is the pool?", "does not say how wide"),
        ("How much does the sauna cost?", "closest passage"),
        ("Who teaches yoga?", 'the person for "yoga"'),
    ],
)
def test_a_sentence_on_a_neighbouring_topic_is_refused(ask, question, reason):
    answer = ask(question)
    assert not answer.answered, answer.text
    assert reason in answer.text


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("Who approves claims over £500?", "Finance Director"),
        ("Who approves claims under £500?", "line manager"),
        ("How heavy is the Aqua?", "900g"),
        ("How much is the Aqua?", "£25"),
        ("What is the capacity of the Aqua?", "1.2 litres"),
        ("How much is the Pro plan?", "$12"),
        ("How deep is the pool?", "1.8 metres"),
        ("How hot is the sauna?", "80°C"),
        ("When is yoga?", "Tuesdays at 6 pm"),
        ("What is the joining fee?", "£15"),
        ("How much does parking cost?", "free"),
        ("Who started the firm?", "Ada Byrne"),
    ],
)
def test_the_value_is_the_one_asked_for(ask, question, value):
    answer = ask(question)
    assert answer.value == value, answer.text


def test_a_reason_is_not_made_out_of_a_sentence_that_marks_none():
    agent = LmmAgent()
    agent.ingest(Document(id="firm", text="The firm was founded by Ada Byrne."))
    answer = agent.ask_sync("Why was the firm founded?")
    assert not answer.answered
    assert answer.related[0].quote == "The firm was founded by Ada Byrne."


def test_a_question_in_everyday_words():
    agent = LmmAgent()
    text = "A member can borrow 12 books. A loan lasts three weeks. A late book is 20 cents a day."
    agent.ingest(Document(id="loans", text=text))
    assert agent.ask_sync("how long can i keep a book").value == "three weeks"
    assert agent.ask_sync("how many books can i take out").value == "12"
