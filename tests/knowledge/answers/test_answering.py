import pytest

from lmm_agent import Document, LmmAgent


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("When was the observatory founded?", "1894"),
        ("Who founded the observatory?", "Harriet Quill"),
        ("Where does the observatory stand?", "Garnet Hill"),
        ("Why was the dome closed?", "the motor had been requisitioned"),
        ("How much does the largest telescope weigh?", "14 tonnes"),
        ("How often do passwords expire?", "every 90 days"),
        ("What is a transit circle?", "an instrument that times stars as they cross the meridian"),
        ("What is the limit for a hotel?", "£120"),
        ("Who is the approver for a flight?", "Director"),
        ("Who does not get sick pay?", "Contractors"),
        ("What is the deadline for a claim?", "within 45 days"),
        ("First, who founded the observatory? Thanks!", "Harriet Quill"),
        ("door code", "4471"),
        ("whats the wifi password", "heron-blue"),
        ("WHEN WAS THE OBSERVATORY FOUNDED", "1894"),
        ("wehn was the obervatory founded", "1894"),
        ("who established the observatory", "Harriet Quill"),
        ("how many vacation days do i get", "28 days"),
        ("when does cafe muller deliver", "Tuesdays"),
    ],
)
def test_the_short_answer(ask, question, value):
    answer = ask(question)
    assert (answer.answered, answer.value) == (True, value), answer.text


def test_a_sentence_that_opens_with_it_brings_the_one_before(ask):
    quote = ask("How much does the largest telescope weigh?").evidence[0].quote
    assert quote == "The largest telescope is a reflector. It weighs 14 tonnes."


def test_how_do_i_gets_the_steps_without_markup_and_the_evidence_with_it(ask):
    answer = ask("how do i reset my password")
    assert answer.value.splitlines() == [
        "1. Open the portal.",
        "2. Choose Forgotten password.",
        "3. Follow the link in the message.",
    ]
    assert "**portal**" in answer.evidence[0].quote
    assert answer.evidence[0].section == "Passwords"


def test_how_do_i_gets_the_code_that_follows(ask):
    assert ask("How do I start a backup?").value == "snap create --all"


def test_steps_are_followed_past_the_end_of_a_passage():
    steps = [
        f"{n}. Turn screw {n} a quarter turn, then wait for it to settle." for n in range(1, 41)
    ]
    text = "To level the mirror:\n\n" + "\n".join(steps) + "\n\nThe mirror is heavy."
    agent = LmmAgent()
    agent.ingest(Document(id="manual", text=text))
    answer = agent.ask_sync("How do I level the mirror?")
    assert answer.value.splitlines() == steps
    assert all(text[e.start : e.end] == e.quote for e in answer.evidence)


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("can i bring my dog", "Only on Fridays"),
        ("can i wear sandals", "Sandals are not allowed"),
        ("dry run", "leave the disk alone"),
        ("are archived logs mutable", "Archived logs are immutable."),
        ("图书馆几点开门", "图书馆每天九点开门。"),
        ("What is the limit for a hotel?", "| Item | Limit | Approver |\n| Hotel | £120 |"),
        ("who founded the obervatory", '(Took "obervatory" to mean "observatory".)'),
    ],
)
def test_what_is_said(ask, question, said):
    assert said in ask(question).text


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("What is the capital of Peru?", '"Peru"'),
        ("When was the Lisbon observatory founded?", '"Lisbon"'),
        ("when was the lisbon observatory founded", '"lisbon"'),
        ("Why was the dome closed in 1952?", '"1952"'),
        ("Who did not found the observatory?", "what is not so"),
        ("What is the smallest telescope?", 'says "largest" where the question says "smallest"'),
        ("How many transit circles time stars?", "gives no number"),
        ("How many lenses does the largest telescope have?", '"lenses"'),
        ("Who polished the largest telescope reflector?", '"polished"'),
        ("Who founded the observatory and when was it sold?", 'No answer to "when was observatory'),
        ("and for contractors?", "in full"),
        ("What is it?", "nothing to look for"),
        ("???", "nothing to look for"),
    ],
)
def test_a_refusal_says_what_was_not_found(ask, question, reason):
    answer = ask(question)
    assert not answer.answered, answer.text
    assert reason in answer.text
    assert (answer.value, answer.evidence) == (None, ())


@pytest.mark.parametrize("question", ["What does Iran export?", "what does iran export"])
def test_a_name_is_not_taken_for_a_typo_of_another(question):
    agent = LmmAgent()
    agent.ingest(Document(id="trade", text="Iraq exports dates."))
    assert not agent.ask_sync(question).answered


def test_the_trace_names_the_rules_that_fired(ask):
    steps = {step.kind: step for step in ask("When was the observatory founded?").trace}
    assert steps["question"].summary == "expects: date"
    assert steps["rank"].data["has_expected_type"] > 0
    assert steps["support"].data["match_is_telling"] > 0
