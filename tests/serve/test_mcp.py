"""The official SDK is the client, and the agent is served by a real process."""

import json
import subprocess
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

HANDBOOK = Path(__file__).parents[2] / "examples" / "handbook"

BANK = '''
import os
from lmm_agent import Block, LmmAgent, serve_mcp, tool

@tool(confirm=True)
def pay(cents: int) -> dict:
    """Pay some cents."""
    print("printed")
    os.write(1, b"written")
    return {"paid": cents}

def hidden():
    return "found"

def ask():
    return "the user's own"

class Rules:
    def filter_tools(self, tools, context):
        return [tool for tool in tools if tool.name != "hidden"]

    def pre_tool_call(self, call, context):
        return Block("Too much.") if call.arguments.get("cents", 0) > 100 else None

def approve(call):
    return call.arguments["cents"] != 13

serve_mcp(LmmAgent(tools=[pay, hidden, ask], hooks=[Rules()], approve=approve))
'''

NOISY = """
import os
from lmm_agent import LmmAgent, auto

print("printed")
os.write(1, b"written")

@auto
class Teller(LmmAgent):
    def execute(self, task):
        return {"paid": int(task.description)}

    def close(self):
        print("closing")
"""


def talk(arguments, calls, **options):
    async def session():
        server = StdioServerParameters(command=sys.executable, args=arguments, **options)
        async with Client(server) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            return tools, [await client.call_tool(*call) for call in calls]

    return anyio.run(session)


def test_the_command_serves_documents(tmp_path):
    question = {"question": "How many books can a member borrow?"}
    tools, (asked, searched, refused, malformed) = talk(
        ["-m", "lmm_agent", "serve", "--mcp", str(HANDBOOK)],
        [
            *[("ask", question), ("search_documents", question)],
            *[("ask", {"question": "Who painted the Mona Lisa?"}), ("ask", {})],
        ],
        env={"LMM_AGENT_CACHE": str(tmp_path)},
    )
    assert tools["search_documents"].annotations.read_only_hint
    assert not tools["ask"].annotations.read_only_hint  # it can remember and forget
    (evidence,) = asked.structured_content["evidence"]
    assert evidence["quote"] in (HANDBOOK / "borrowing.md").read_text()
    assert "Source: " in asked.content[0].text
    assert searched.structured_content["evidence"] == [evidence]
    assert refused.is_error
    assert "question is missing" in malformed.content[0].text


def test_the_closest_passages_are_shown_as_such_and_not_as_an_answer():
    script = """
from lmm_agent import Evidence, LmmAgent, NotMine, serve_mcp
def look():
    close = Evidence("guide.html", "Loans are free.", 0, 15, section="Loans", anchor="loans")
    return NotMine("Nothing says so.", related=(close,))
serve_mcp(LmmAgent(tools=[look]))
"""
    _, (looked,) = talk(["-c", script], [("look", {})])
    reason, label, passage = looked.content[0].text.split("\n\n")
    assert (reason, passage) == ("Nothing says so.", "1. guide.html#loans (Loans)\nLoans are free.")
    assert label.startswith("Closest passages")
    assert (looked.is_error, looked.structured_content["answered"]) == (True, False)
    assert looked.structured_content["related"][0]["anchor"] == "loans"


def test_calls_pass_through_validation_hooks_and_approval():
    faults = {"many": "invalid arguments", "500": "Too much.", 13: "not approved"}
    tools, (paid, own, asked, hidden, *refused) = talk(
        ["-c", BANK],
        [
            *[("pay", {"cents": "5"}), ("ask", {}), ("built_in_ask", {"question": "pay 7 cents"})],
            *[("hidden", {}), *[("pay", {"cents": cents}) for cents in faults]],
        ],
    )
    assert "hidden" not in tools
    assert tools["pay"].annotations.destructive_hint
    assert not tools["built_in_ask"].annotations.read_only_hint
    assert paid.structured_content == {"result": {"paid": 5}}
    assert json.loads(asked.content[0].text) == {"paid": 7}
    assert own.content[0].text == "the user's own"
    for result, cause in zip([hidden, *refused], ["no such tool", *faults.values()], strict=True):
        assert result.is_error
        assert cause in result.content[0].text


@pytest.mark.parametrize(
    ("arguments", "call"),
    [
        (["-c", BANK], {"name": "pay", "arguments": {"cents": 1}}),
        (
            ["-m", "lmm_agent", "serve", "--mcp", "noisy.py"],
            {"name": "ask", "arguments": {"question": "1"}},
        ),
    ],
    ids=["function", "command"],
)
def test_standard_output_holds_nothing_but_protocol(tmp_path, arguments, call):
    (tmp_path / "noisy.py").write_text(NOISY)
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, *arguments], cwd=tmp_path, text=True, **pipes
    ) as process:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline()) if "id" in message else None

        send(id=1, method="initialize", params=hello)
        send(method="notifications/initialized")
        reply = send(id=2, method="tools/call", params=call)
        rest, errors = process.communicate(timeout=30)
    assert {"paid": 1} in reply["result"]["structuredContent"].values()
    assert (rest, process.returncode) == ("", 0)
    assert "printed" in errors
    assert "written" in errors
