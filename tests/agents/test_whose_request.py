"""Requests whose words are in the documents, the tables and the tools at once."""

from decimal import Decimal

import pytest

from lmm_agent import Answer, Document, LmmAgent, Table, tool
from lmm_agent.core.request import Request
from lmm_agent.planning.passing import GoalRequest

RULES = """Members can renew a loan if it is undamaged and it was borrowed within 20 days.

Drills have a guarantee of two years. Loans over 50 dollars ship free."""
LOANS = [
    [11, "ida", "drill", "shipped"],
    [12, "ida", "saw", "open"],
    [13, "max", "saw", "cancelled"],
]
TERMS = [
    ["blade", "The part of a saw that cuts, which should keep its edge for as long as it is dry."],
    ["hammer drill", "A machine that strikes as it turns, and whose bits keep cool in their case."],
    ["chuck", "The clamp."],
]


def cancel_loan(loan_id: int):
    """Cancel a loan."""
    return loan_id


@tool(confirm=True)
def refund_loan(loan_id: int):
    """Refund a loan."""
    return loan_id


@pytest.fixture
def agent():
    with LmmAgent(tools=[cancel_loan, refund_loan]) as agent:
        agent.ingest(
            Document(id="rules", text=RULES),
            Table(["loan_id", "member", "product", "status"], LOANS, name="loans"),
            Table(["product", "price"], [["drill", 80], ["saw", 30]], name="products"),
        )
        yield agent


def replies(agent, *requests):
    chat = agent.conversation()
    return [agent.ask_sync(request, conversation=chat) for request in requests]


@pytest.mark.parametrize("question", ["how much is a drill?", "how much does a drill cost?"])
def test_the_price_of_a_named_row_comes_before_any_number_in_a_document(agent, question):
    assert agent.ask_sync(question).value == 80


@pytest.mark.parametrize(
    "request_",
    [
        "which loans ship free?",
        "which loans shipped late?",
        "don't cancel loan 12",
        "never cancel loan 12",
        "tell me more",
        "how many loans are open and cancel loan 12",
        "which loans can be cancelled?",
    ],
)
def test_a_table_does_not_answer_what_only_shares_its_words(agent, request_):
    assert agent.ask_sync(request_).kind in ("document", "refusal")


def test_a_caller_who_asks_what_is_allowed_does_not_get_their_rows(agent):
    agent.knowledge.set_owner("loans", "member")
    assert agent.ask_sync("can I return my drill?", caller="ida").kind != "table"
    assert agent.ask_sync("can I see my loans?", caller="ida").kind == "table"


@pytest.mark.parametrize(
    "question",
    ["do bits keep their edge?", "what is a chuck?", "how many items does a hammer have?"],
)
def test_a_glossary_beside_the_documents_gives_no_chance_answers(question):
    agent = LmmAgent()
    agent.ingest(
        Document(id="care", text="Oil the hammer. Store the bits and other items in a box."),
        Table(["title", "body"], TERMS, name="glossary"),
    )
    assert agent.ask_sync(question).kind != "table"


@pytest.mark.parametrize("when", ["every day at 9", "tomorrow at 9"])
def test_a_cell_that_is_like_the_verb_does_not_stop_a_job(agent, when):
    assert agent.ask_sync(f"{when}, cancel loan 12").kind == "schedule"


def test_yes_is_for_the_latest_question(agent):
    case = "can I renew a loan I borrowed 10 days ago?"
    answers = replies(agent, "refund loan 11", case, "yes", "yes")
    assert [answer.kind for answer in answers] == ["question", "question", "proof", "refusal"]


def test_ok_after_a_word_on_the_schedule_does_not_accept_a_proposal(agent):
    *_, again, done = replies(agent, "refund loan 11", "what is scheduled?", "ok", "yes")
    assert (again.kind, done.value) == ("question", 11)


@pytest.mark.parametrize("given", [{"exact": (Decimal("1.10"),)}, {"objects": ([1],)}])
def test_a_goal_that_brings_values_can_be_asked_for_again(given):
    reasons = []

    class Model:
        def begin(self, request, tools):
            return self

        async def decide(self, results):
            return Answer.refusal("no")

        def revise(self, reason):
            reasons.append(reason)
            return True

    provider = GoalRequest("pay it", **given).decided_by(Model())
    assert provider.begin(Request("pay it", persona="", behavior=""), {}).revise("too long")
    assert reasons == ["too long"]


@pytest.mark.parametrize("reply", ["loans over 12", "those above 12", "remember that my pin is 12"])
def test_a_number_in_another_request_is_not_the_missing_identifier(agent, reply):
    answer = replies(agent, "cancel a loan", reply)[-1]
    assert answer.kind != "tool"
    assert answer.proposal is None


@pytest.mark.parametrize("which", ["over 12", "under 12", "above 12", "that are over 12"])
def test_the_end_of_a_range_is_no_identifier(agent, which):
    answer = agent.ask_sync(f"cancel loans {which}")
    assert not answer.answered
    assert answer.proposal is None


@pytest.mark.parametrize(
    ("reply", "loan"),
    [("it cost 80", 11), ("the price was over 50", 11), ("no, 12", 12), ("loan 12", 12)],
)
def test_only_a_correction_changes_which_record_is_proposed(agent, reply, loan):
    assert replies(agent, "refund loan 11", reply)[-1].proposal.arguments == {"loan_id": loan}


def test_a_lone_record_gives_way_to_a_document():
    with LmmAgent() as agent:
        text = "There are three types of streams: readable, writable and duplex."
        agent.ingest(Document(id="api", text=text), Table(["type"], [["module"]], name="stream"))
        assert agent.ask_sync("what types of streams are there").text == text
