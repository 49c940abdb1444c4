"""Stored conversations that several processes and threads use at once."""

import asyncio
import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from lmm_agent import LmmAgent, LmmError, tool
from lmm_agent.agents import conversations


def shop(home, meanwhile=lambda: None):
    @tool(confirm=True)
    def refund_order(order: int) -> str:
        """Refund an order."""
        with (home / "refunds").open("a") as refunds:
            refunds.write(f"{order}\n")
        meanwhile()
        return "Refunded."

    @tool(read_only=True)
    def check_stock(item: int) -> str:
        """Check the stock of an item."""
        meanwhile()
        return "Plenty."

    return LmmAgent(tools=[refund_order, check_stock], home=home)


def say(agent, text, name="web"):
    return agent.ask_sync(text, conversation=agent.conversation(name))


def refunds(home):
    return (home / "refunds").read_text().split()


def asked(home, name="web"):
    with shop(home) as agent:
        return [m.text for m in agent.conversation(name).messages if m.role == "user"]


def agree_and_crash(home):
    say(shop(home, lambda: os._exit(3)), "yes")


def test_a_yes_that_is_sent_again_after_a_crash_does_not_act_again(tmp_path):
    with shop(tmp_path) as agent:
        agent.conversation("web").state["cart"] = [1, 2]
        assert say(agent, "refund order 7").kind == "question"
        child = multiprocessing.get_context("spawn").Process(
            target=agree_and_crash, args=(tmp_path,)
        )
        child.start()
        child.join()
        assert (child.exitcode, refunds(tmp_path)) == (3, ["7"])
        say(agent, "yes")
        assert (refunds(tmp_path), agent.conversation("web").state["cart"]) == (["7"], [1, 2])


def test_of_many_yeses_at_once_one_acts_and_all_are_kept(tmp_path):
    with shop(tmp_path) as one, shop(tmp_path) as other, ThreadPoolExecutor(6) as pool:
        for order in range(1, 16):
            say(one, f"refund order {order}", name := f"chat {order}")
            list(pool.map(say, [one, other] * 3, ["yes"] * 6, [name] * 6))
            say(other, "yes", name)
            assert refunds(tmp_path) == [str(n) for n in range(1, order + 1)]
            assert asked(tmp_path, name) == [f"refund order {order}", *["yes"] * 7]


def test_turns_that_overlap_in_two_processes_are_both_kept(tmp_path):
    with shop(tmp_path) as other, shop(tmp_path, lambda: say(other, "what is 2 + 2?")) as one:
        say(one, "what is 1 + 1?")
        say(one, "check the stock of item 4")
        say(one, "what is 3 + 3?")
    said = ["what is 1 + 1?", "what is 2 + 2?", "check the stock of item 4", "what is 3 + 3?"]
    assert asked(tmp_path) == said


def test_a_turn_does_not_bring_back_what_was_erased_meanwhile(tmp_path):
    with shop(tmp_path) as other, shop(tmp_path, lambda: other.forget_conversation("web")) as one:
        say(one, "what is 1 + 1?")
        say(one, "check the stock of item 4")
    assert asked(tmp_path) == ["check the stock of item 4"]


def test_every_conversation_is_stored_by_the_time_it_is_answered(tmp_path):
    def is_stored(number):
        say(one, f"what is {number} + 1?", str(number))
        return len(other.conversation(str(number)).messages) == 2

    with shop(tmp_path) as one, shop(tmp_path) as other, ThreadPoolExecutor(8) as pool:
        assert all(pool.map(is_stored, range(80)))


def test_more_conversations_than_one_commit_takes_are_all_stored(tmp_path):
    async def ask_all(agent):
        chats = [agent.conversation(str(number)) for number in range(250)]
        await asyncio.gather(*(agent.ask("what is 1 + 1?", conversation=c) for c in chats))

    with shop(tmp_path) as one, shop(tmp_path) as other:
        asyncio.run(ask_all(one))
        assert {len(other.conversation(str(number)).messages) for number in range(250)} == {2}


def test_a_turn_that_could_not_be_stored_goes_with_the_next_and_acts_once(tmp_path, monkeypatch):
    with shop(tmp_path) as one, shop(tmp_path) as other:
        say(one, "refund order 7")
        with monkeypatch.context() as patch:
            patch.setattr(conversations, "_REPLACE", "INSERT INTO nowhere VALUES {}")
            with pytest.raises(LmmError, match="Cannot use the database"):
                say(one, "yes")
        say(one, "yes")
        say(other, "yes")
    assert (refunds(tmp_path), asked(tmp_path)) == (["7"], ["refund order 7", *["yes"] * 3])
