"""A caller learns the kind of an exception, and the log learns the rest."""

import json

import httpx
import pytest

from lmm_agent import Context, Goal, LmmAgent, LmmError, Planner, RemoteAgent, Workspace, auto, tool

SECRET = "postgresql://app:swordfish@db/shop"


def fail(*_):
    raise OSError(f"cannot open {SECRET}")


def count_parcels():
    """Count the parcels."""
    fail()


def declared(function, **options):
    return tool(function, name="count_parcels", description="Count the parcels.", **options)


async def nested(context: Context):
    return await context.call_tool("inner")


def wrapped():
    raise LmmError(SECRET)


class Hook:
    def pre_tool_call(self, call, context):
        fail()


AGENTS = {
    "tool": lambda: LmmAgent(tools=[count_parcels]),
    "our own class": lambda: LmmAgent(tools=[declared(wrapped)]),
    "nested call": lambda: LmmAgent(tools=[declared(nested), tool(lambda: fail(), name="inner")]),
    "hook": lambda: LmmAgent(tools=[count_parcels], hooks=[Hook()]),
    "approve": lambda: LmmAgent(tools=[declared(count_parcels, confirm=True)], approve=fail),
    "bidder": lambda: LmmAgent(tools=[declared(count_parcels, bidder=fail)]),
}


@pytest.mark.parametrize("where", AGENTS)
def test_an_exceptions_text_goes_to_the_log_and_the_local_user_only(served, caplog, where):
    agent, question = AGENTS[where](), "count the parcels"
    url = served(agent)
    over_json = httpx.post(f"{url}/ask", json={"question": question}, trust_env=False).text
    over_cbor = json.dumps(RemoteAgent(url).ask_sync(question).to_dict())
    for reply in (over_json, over_cbor):
        assert "swordfish" not in reply
        assert "OSError" in reply or "LmmError" in reply
    assert SECRET in caplog.text
    assert SECRET in json.dumps(agent.ask_sync(question).to_dict())


@pytest.mark.parametrize("part", ["reflection", "condition"])
def test_a_plan_keeps_an_exceptions_text_too(served, part):
    @auto
    class Planned(LmmAgent):
        async def execute(self, task):
            return await super().execute(task)

    first = Goal("What is 2 + 2?")
    planner = Planner([Goal("What is 3 + 3?", after=first, when=fail)])
    options = {"planner": planner} if part == "condition" else {"reflection": fail}
    reply = str(RemoteAgent(served(Planned(**options))).ask_sync("What is 1 + 1?").to_dict())
    assert ("OSError" in reply, "swordfish" in reply) == (True, False)


def test_a_message_that_is_meant_for_the_caller_arrives(served, tmp_path):
    remote = RemoteAgent(served(LmmAgent(tools=Workspace(tmp_path).tools("read"))))
    assert "leads outside the workspace" in remote.ask_sync("read ../notes.txt").text
