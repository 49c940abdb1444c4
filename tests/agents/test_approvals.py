"""Calls that wait for another person, and conversations that outlive the process."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import pytest

from lmm_agent import Context, Defer, LmmAgent, LmmError, ToolCall, tool


def shop(home, made, **options):
    @tool(confirm=True)
    def refund_order(order: int, context: Context) -> str:
        """Refund an order."""
        made.append((order, context.caller, dict(context.metadata)))
        return "Refunded."

    def book_visit(day: date, guests: int) -> str:
        """Book a visit."""
        made.append((day, guests))
        return "Booked."

    options.setdefault("approve", lambda call: Defer("A colleague will look at it."))
    return LmmAgent(tools=[refund_order, book_visit], home=home, **options)


def say(agent, *turns, caller="ann", **options):
    conversation = agent.conversation("web", caller=caller)
    return [agent.ask_sync(turn, conversation=conversation, **options) for turn in turns][-1]


def test_an_approval_waits_over_a_restart_and_runs_once_for_whoever_asked(tmp_path):
    made = []
    with shop(tmp_path, made) as agent:
        answer = say(agent, "refund my order", "1043", metadata={"shop": "north"})
        assert (answer.kind, answer.text) == ("waiting", "A colleague will look at it.")
        assert say(agent, "refund order 1043").value == answer.value
    with shop(tmp_path, made) as agent:
        (waiting,) = agent.approvals()
        assert (waiting.id, waiting.caller, made) == (answer.value, "ann", [])
        assert waiting.call == ToolCall("refund_order", {"order": 1043})
        assert waiting.words == ("refund my order", "1043")
        assert agent.decide_approval_sync(waiting.id, True, by="Maria").text == "Refunded."
        with pytest.raises(LmmError, match="approved already"):
            agent.decide_approval_sync(waiting.id, True)
        assert made == [(1043, "ann", {"shop": "north"})]
        assert [(a.by, a.outcome) for a in agent.approvals("approved")] == [("Maria", "Refunded.")]
        assert agent.conversation("web", caller="ann").messages[-1].text == "Refunded."


def test_of_many_who_decide_at_once_only_one_makes_the_call(tmp_path):
    made = []
    with shop(tmp_path, made) as agent:
        id_ = say(agent, "refund order 7").value

    def decide(_):
        with shop(tmp_path, made) as other:
            return other.decide_approval_sync(id_, True)

    with ThreadPoolExecutor(4) as pool:
        futures = [pool.submit(decide, n) for n in range(4)]
    assert (sum(f.exception() is None for f in futures), len(made)) == (1, 1)


def test_a_rejected_call_is_not_made_and_only_true_approves():
    agent = shop(None, made := [])
    id_ = say(agent, "refund order 7").value
    with pytest.raises(LmmError, match="True"):
        agent.decide_approval_sync(id_, "no")
    assert "declined" in agent.decide_approval_sync(id_, False).text
    assert (made, agent.approvals()) == ([], [])


def test_a_call_that_a_hook_has_changed_since_does_not_run():
    class Shifting:
        by = 0

        def pre_tool_call(self, call, context):
            self.by += 1
            return replace(call, arguments={"order": call.arguments["order"] + self.by})

    agent = shop(None, made := [], hooks=[Shifting()])
    answer = agent.decide_approval_sync(say(agent, "refund order 7").value, True)
    assert "not the call that was approved" in answer.text
    assert made == []


def test_approve_may_ask_for_the_request():
    seen = []
    say(shop(None, [], approve=lambda _, r: seen.append((r.caller, r.text))), "refund order 7")
    assert seen == [("ann", "refund order 7")]


def test_a_conversation_goes_on_in_another_process_for_its_caller_alone(tmp_path):
    made = []
    with shop(tmp_path, made) as one, shop(tmp_path, made) as other:
        say(one, "book a visit on 2 May 2031")
        say(other, "3", caller="bob")
        assert made == []
        assert say(other, "4").text == "Booked."
        say(one, "5")  # which has to learn that nothing waits any more
        assert made == [(date(2031, 5, 2), 4)]
        say(one, "what is 6 * 7?")
        assert say(other, "double that").value == 84
        other.forget_conversation("web", caller="ann")
        assert one.conversation("web", caller="ann").messages == ()


def test_state_that_is_no_data_lasts_only_in_its_process(tmp_path):
    with shop(tmp_path, []) as one, shop(tmp_path, []) as other:
        one.conversation("web", caller="ann").state.update(code=print, cart=[date(2031, 5, 2)])
        say(one, "what is 6 * 7?")
        state = other.conversation("web", caller="ann").state
        assert (state["cart"], "code" in state) == ([date(2031, 5, 2)], False)


def test_a_conversation_is_its_first_callers():
    agent = shop(None, [])
    conversation = agent.conversation()
    agent.ask_sync("refund my order", conversation=conversation, caller="ann")
    with pytest.raises(LmmError, match="another caller's"):
        agent.ask_sync("1043", conversation=conversation, caller="bob")
    agent.ask_sync("1043", conversation=conversation)
    assert [waiting.caller for waiting in agent.approvals()] == ["ann"]


@pytest.mark.parametrize("is_approved", [True, False])
def test_the_later_steps_of_a_request_follow_its_approval(tmp_path, is_approved):
    made = []

    @tool(confirm=True)
    def refund_order(order_id: int) -> str:
        """Refund an order."""
        made.append(order_id)
        return "R-9"

    def file_receipt(code: str) -> None:
        """File a receipt."""
        made.append(code)

    options = {"tools": [refund_order, file_receipt], "approve": lambda call: Defer()}
    with LmmAgent(home=tmp_path, **options) as agent:
        waiting = say(agent, "refund order 7, then file the result")
        assert (waiting.kind, made) == ("waiting", [])
    with LmmAgent(home=tmp_path, **options) as agent:
        answer = agent.decide_approval_sync(waiting.value, is_approved)
    assert (answer.answered, made) == (is_approved, [7, "R-9"] * is_approved)
