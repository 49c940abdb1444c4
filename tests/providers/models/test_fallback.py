"""The rules first and a model for the rest; typed output, retries and hooks on model calls."""

import re
from dataclasses import replace

import pytest
from pydantic import BaseModel

from lmm_agent import (
    Answer,
    Block,
    Context,
    Document,
    LmmAgent,
    LmmError,
    Message,
    Retry,
    Table,
    ValidationHook,
    tool,
)
from lmm_agent.declaring.functions import as_tool

TEXT = (
    "# Bicycles\n\nBicycles go in the shed.\nThe shed is locked at dusk, and costs 2.50 a week.\n"
)
VAGUE = "Is the shed a wise spot for a tandem overnight?"


class City(BaseModel):
    name: str
    rivers: int


def frugal(server, **settings):
    agent = LmmAgent(fallback=server.provider(), **settings)
    agent.ingest(Document(id="rules.md", title="Rules", text=TEXT))
    return agent


def test_what_the_rules_answer_reaches_no_model(server):
    answer = frugal(server).ask_sync("What is 15% of 80?")
    assert (answer.value, answer.model, server.requests) == (12, None, [])


def test_a_refusal_goes_to_the_model_with_its_passages_and_a_true_quote_is_evidence(server):
    answer = frugal(server.says('Yes: "the shed is  locked at dusk."')).ask_sync(VAGUE)
    assert "locked at dusk" in server.heard()
    assert (answer.answered, answer.model, answer.confidence) == (True, "openai:tiny", 0.5)
    (cited,) = answer.evidence
    assert cited.quote == TEXT[cited.start : cited.end] == "The shed is locked at dusk"


@pytest.mark.parametrize(
    "reply",
    [
        'No: "The shed is not locked at dusk".',
        "It “costs 2.5 a week”.",
        '"Bicycles go in the shed ... and tandems stay out"',
        "> Tandems are most welcome.",
        "NO ANSWER",
        "No answer.",
    ],
)
def test_the_refusal_stands_if_the_model_misquotes_or_gives_up(server, reply):
    alone = frugal(server)
    alone.fallback = None
    refusal, answer = alone.ask_sync(VAGUE), frugal(server.says(reply)).ask_sync(VAGUE)
    assert (answer.answered, answer.text, answer.evidence) == (False, refusal.text, ())
    assert answer.related == refusal.related != ()


def test_a_model_in_charge_has_its_misquote_pointed_out(server):
    server.calls("search_documents", question=VAGUE).says('It says "tandems are welcome".')
    answer = frugal(server, provider=server.provider()).ask_sync(VAGUE)
    assert answer.text.endswith('(Not found in any source: "tandems are welcome".)')
    assert answer.confidence == 0.2


@tool(read_only=True)
def salary(name: str) -> int:
    """Look up the salary of a name."""
    return 50


@tool(read_only=True)
async def payslip(name: str, context: Context):
    """Look up the payslip of a name."""
    try:
        return await context.call("salary", name=name)
    except LmmError:
        return Answer.refusal("It is not to be had.")


@pytest.mark.parametrize("point", ["pre_tool_call", "post_tool_call"])
@pytest.mark.parametrize("what", ["salary", "payslip"])
def test_a_call_that_a_hook_blocked_never_reaches_the_model(server, point, what):
    def guard(self, value, context):
        return Block("Private.") if getattr(value, "call", value).name == "salary" else None

    agent = frugal(server, tools=[salary, payslip], hooks=[type("Guard", (), {point: guard})()])
    assert not agent.ask_sync(f"look up the {what} of Ann").answered
    assert not server.requests


@pytest.mark.parametrize("point", ["pre_completion", "post_completion"])
def test_nor_does_a_request_or_an_answer(server, point):
    hook = type("Guard", (), {point: lambda self, value, context: Block("No.")})()
    assert frugal(server, hooks=[hook]).ask_sync("What is 6 * 7?").kind == "blocked"
    assert not server.requests


def test_nor_what_an_approver_denied_nor_a_question_to_the_caller(server):
    guarded = replace(as_tool(salary), confirm=True)
    agent = frugal(server, tools=[guarded], approve=lambda call: False)
    assert not agent.ask_sync("look up the salary of Ann").answered
    asked = agent.ask_sync("look up the salary", conversation=agent.conversation())
    assert (asked.kind, server.requests) == ("question", [])


def test_a_fallback_must_be_a_provider():
    with pytest.raises(LmmError, match="fallback must be a Provider"):
        LmmAgent(fallback=3)


def test_a_models_value_is_asked_for_again_until_it_validates(server):
    server.says("Lyon has two.").says('{"name": "Lyon"}')
    server.says('```json\n{"name": "Lyon", "rivers": 2}\n```')
    answer = server.agent().ask_sync("Name a city with 2 rivers", output=City)
    assert answer.value == City(name="Lyon", rivers=2)
    assert "rivers" in server.requests[0]["messages"][0]["content"]
    assert "rivers: Field required" in server.heard()


def test_it_is_refused_in_the_end(server):
    server.says("One.").says("Two.").says("Three.")
    answer = server.agent().ask_sync("Name a city", output=City)
    assert (answer.answered, answer.value, len(server.requests)) == (False, None, 3)


def test_the_fallback_gets_what_the_rules_gave_in_another_type(server):
    assert frugal(server.says("[6, 7]")).ask_sync("6 * 7", output=list[int]).value == [6, 7]


def test_validation_can_have_the_model_answer_again(server):
    server.says("No.").says("No, since it is shut.")
    agent = server.agent(hooks=[ValidationHook(min_length=10, retries=1)])
    assert agent.ask_sync("Is it open?").text == "No, since it is shut."
    assert "needs 10" in server.heard()
    server.says("No.").says("No!")
    assert agent.ask_sync("Is it open?").kind == "blocked"
    alone = LmmAgent(hooks=agent.hooks).ask_sync("1 + 1")
    assert (alone.kind, alone.trace[-1].kind) == ("blocked", "blocked")


def test_answering_again_repeats_no_effect(server):
    sent = []

    def send(text: str):
        """Send a text."""
        sent.append(text)

    server.calls("send", text="hi").says("Ok").calls("send", text="hi!")
    agent = server.agent("openai", send, hooks=[ValidationHook(min_length=10, retries=1)])
    assert "Already done: send" in agent.ask_sync("Send hi").text
    assert sent == ["hi"]


def test_hooks_see_and_change_each_model_call(server, add):
    seen = []

    class Editor:
        def pre_model_call(self, messages, context):
            seen.append(messages[-1].role)
            return [Message("system", "Be brief."), *messages]

        def post_model_call(self, reply, context):
            if "maybe" in reply.text:
                return Retry("it hedges")
            return replace(reply, content=reply.text.upper()) if reply.text else None

    server.calls("add", a=2, b=3).says("It is maybe 5.").says("It is 5.")
    assert server.agent("openai", add, hooks=[Editor()]).ask_sync("Add 2 and 3").text == "IT IS 5."
    assert seen == ["user", "tool", "user"]
    assert "Be brief." in server.heard(0)
    assert "because it hedges" in server.heard()


def test_a_hook_can_keep_a_prompt_from_being_sent(server):
    class Private:
        def pre_model_call(self, messages, context):
            return Block("It stays here.")

    answer = frugal(server, hooks=[Private()]).ask_sync(VAGUE)
    assert (answer.kind, answer.text, server.requests) == ("blocked", "It stays here.", [])


ODD = "Zap 1043 out of existence"


@pytest.fixture
def shop(server):
    def open_shop(confirm=False, **settings):
        @tool(confirm=confirm)
        def refund(order: int) -> str:
            """Give the money back."""
            open_shop.refunded.append(order)
            return f"Refunded {order}."

        return frugal(server, tools=[refund], **settings)

    open_shop.refunded = []
    return open_shop


@pytest.mark.parametrize("confirm", [False, True])
@pytest.mark.parametrize(("reply", "refunded"), [("yes", [1043]), ("no", []), ("1 + 1", [])])
def test_a_models_action_is_put_to_the_caller(server, shop, confirm, reply, refunded):
    agent = shop(confirm=confirm)
    talk = agent.conversation()
    server.calls("refund", order=1043)
    assert str(agent.ask_sync(ODD, conversation=talk).proposal) == "refund(order=1043)"
    agent.ask_sync(reply, conversation=talk)
    assert (shop.refunded, len(server.requests), agent.lessons()) == (refunded, 1, [])


def test_so_are_its_actions_side_by_side(server, shop):
    agent = shop()
    talk = agent.conversation()
    server.says(None, ("refund", {"order": 1}), ("refund", {"order": 2}))
    asked = agent.ask_sync(ODD, conversation=talk)
    assert (asked.text, shop.refunded) == ("Shall I run refund(order=1) and refund(order=2)?", [])
    assert agent.ask_sync("yes", conversation=talk).text == "Refunded 1.\nRefunded 2."


@pytest.mark.parametrize(
    ("message", "refunded"),
    [
        (ODD, [1043]),
        ("cheers for zapping 1043 last night", []),
        ("I already zapped 1043", []),
        ("I might zap 1043", []),
        ("who zapped 1043?", []),
    ],
)
def test_outside_a_conversation_a_model_acts_only_on_a_request(server, shop, message, refunded):
    server.calls("refund", order=1043).says("Done.")
    shop().ask_sync(message)
    assert shop.refunded == refunded


def test_a_no_to_the_rules_goes_to_no_model(server, shop):
    agent = shop(confirm=True)
    talk = agent.conversation()
    assert agent.ask_sync("refund order 7", conversation=talk).proposal
    assert not agent.ask_sync("no", conversation=talk).answered
    assert not server.requests


def test_a_confirmed_call_is_taught_to_its_caller(server, shop):
    agent = shop(teach_confirmed=True)
    talk = agent.conversation(caller="ann")
    server.calls("refund", order=1043)
    assert agent.ask_sync(ODD, conversation=talk).proposal
    assert agent.ask_sync("yes", conversation=talk).trace[-1].kind == "taught"
    assert ([lesson.text for lesson in agent.lessons(caller="ann")], agent.lessons()) == ([ODD], [])
    again = agent.ask_sync(ODD.replace("1043", "77"), conversation=talk)
    assert (again.model, shop.refunded) == (None, [1043, 77])


@pytest.mark.parametrize(
    ("order", "confirm", "verdict", "lessons"),
    [(1043, True, True, 1), (1043, True, False, 0), (1043, False, True, 0), (9, True, True, 0)],
)
def test_only_an_approved_call_with_the_requests_own_values_is_taught(
    server, shop, order, confirm, verdict, lessons
):
    agent = shop(confirm, teach_confirmed=True, approve=lambda call: verdict)
    server.calls("refund", order=order).says("That is all.")
    agent.ask_sync(ODD)
    assert len(agent.lessons()) == lessons


def test_the_model_is_not_given_the_schedule_or_the_lessons(server):
    frugal(server.says("Yes.")).ask_sync(VAGUE)
    frugal(server.says("Yes."), provider=server.provider()).ask_sync(VAGUE)
    assert server.requests[0]["tools"] == server.requests[1]["tools"]


def test_the_model_is_shown_no_row_of_another_caller(server):
    agent = frugal(server)
    rows = [["ann", "kettle", 31], ["bo", "trombone", 977]]
    agent.ingest(Table(["customer", "item", "price"], rows, name="orders"))
    agent.knowledge.set_owner("orders", "customer")
    server.calls("ask_tables", question="list the item and price").says("NO ANSWER")
    assert not agent.ask_sync("Reckon what my neighbour splurged on", caller="ann").answered
    assert "kettle" in server.heard()
    assert not {"trombone", "977"} & set(re.findall(r"\w+", str(server.requests)))


def test_a_proposal_outlasts_a_side_question_that_the_model_answers(server):
    def cancel_order(order_id: int):
        """Cancel an order."""

    agent = frugal(server.says('Yes: "the shed is locked at dusk."'), tools=[cancel_order])
    chat = agent.conversation()
    turns = "I no longer need order 7", VAGUE, "yes"
    first, aside, again = (agent.ask_sync(turn, conversation=chat) for turn in turns)
    assert aside.is_fallback
    assert again.proposal == first.proposal is not None
