"""A support agent for a made-up shop, with documents, a table and tools in one conversation.

Usage: python examples/support.py [REQUEST ...]
"""

import sys
from pathlib import Path

from lmm_agent import LmmAgent, ToolCall, tool

ORDERS = {1041: "shipped", 1042: "being packed"}
REQUESTS = (
    "How long is the warranty on a tent?",
    "Which tent is the cheapest?",
    "Track order 1041",
    "Cancel my order",
    "1042",
    "Do you offer gift wrapping?",
)


@tool(read_only=True)
def track_order(order: int) -> str:
    """Track an order, and tell where it is."""
    return f"Order {order} is {ORDERS.get(order, 'not known')}."


@tool(confirm=True)
def cancel_order(order: int) -> str:
    """Cancel an order."""
    ORDERS[order] = "cancelled"
    return f"Order {order} is cancelled."


def still_in_the_shop(call: ToolCall) -> bool:
    return ORDERS.get(call.arguments["order"]) == "being packed"


def main(*requests: str) -> None:
    agent = LmmAgent(
        "Support", "Help customers.", tools=[track_order, cancel_order], approve=still_in_the_shop
    )
    agent.ingest(Path(__file__).with_name("shop"))
    conversation = agent.conversation()
    for request in requests or REQUESTS:
        answer = agent.ask_sync(request, conversation=conversation)
        print(f"> {request}\n{answer}")
        for evidence in answer.evidence:
            print(f"Source: {Path(evidence.source).name}, {evidence.section}")
        print()


if __name__ == "__main__":
    main(*sys.argv[1:])
