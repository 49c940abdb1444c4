import json

from lmm_agent import Bid, Document, LmmAgent, Tool
from lmm_agent.core.confidence import POSSIBLE

TEXT = "The ferry leaves at 7 am. Tickets cost 12 euros."


def agent_with(*tools):
    agent = LmmAgent(tools=tools)
    agent.ingest(Document(id="ferry", text=TEXT))
    return agent


def other_tool(confidence):
    return Tool(
        "other", "", {}, lambda: "mine", read_only=True, bidder=lambda _: Bid({}, confidence)
    )


def test_an_answer_quotes_the_document():
    answer = agent_with().ask_sync("When does the ferry leave?")
    quote = answer.evidence[0]
    assert TEXT[quote.start : quote.end] == quote.quote == "The ferry leaves at 7 am."
    assert len(set(map(repr, answer.trace))) == len(answer.trace)
    assert json.loads(json.dumps(answer.to_dict()))["evidence"][0]["source"] == "ferry"


def test_the_users_tool_wins_a_tie():
    answer = agent_with(other_tool(POSSIBLE)).ask_sync("When does the ferry leave?")
    assert answer.value == "mine"


def test_a_lower_bid_gets_only_what_the_documents_lack():
    agent = agent_with(other_tool(POSSIBLE - 0.1))
    assert agent.ask_sync("When does the ferry leave?").evidence
    assert agent.ask_sync("Who painted Guernica?").value == "mine"


def test_with_no_documents_the_refusal_says_so():
    assert "no documents" in LmmAgent().ask_sync("When does the ferry leave?").text
