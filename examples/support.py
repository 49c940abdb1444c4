"""One support agent for the customers of a made-up shop. Each sees and changes only their own.

Usage: python examples/support.py ["CUSTOMER: REQUEST" ...]

To serve it, give the agent a ``home`` and mount ``http_app(agent, caller=...)`` in your app.
"""

import sys
from pathlib import Path

from lmm_agent import Answer, Context, Defer, LmmAgent, ToolCall, tool

STATUS = {("ann", 1041): "shipped", ("ann", 1042): "being packed", ("bob", 2001): "shipped"}
REQUESTS = (
    "ann: How long is the warranty on a tent?",
    "ann: What's my address?",
    "bob: How many orders do I have?",
    "ann: Cancel my order",
    "bob: Cancel order 1042",
    "ann: 1042",
    "bob: Where has parcel 2001 got to?",
    "bob: Please refund order 2001",
)


@tool(read_only=True, examples=["where has parcel {order} got to", "has {order} been sent yet"])
def track_order(order: int, context: Context) -> Answer | str:
    """Track an order."""
    if (status := STATUS.get((context.caller, order))) is None:
        return Answer.refusal(f"You have no order {order}.")
    return f"Order {order} is {status}."


def cancel_order(order: int, context: Context) -> Answer | str:
    """Cancel an order."""
    return change(context.caller, order, "being packed", "cancelled")


@tool(confirm=True)
def refund_order(order: int, context: Context) -> Answer | str:
    """Refund an order."""
    return change(context.caller, order, "shipped", "refunded")


def change(customer: str, order: int, before: str, after: str) -> Answer | str:
    """A tool has to check for itself that the order is the caller's."""
    if (status := STATUS.get((customer, order))) is None:
        return Answer.refusal(f"You have no order {order}.")
    if status != before:
        return Answer.refusal(f"It is too late or too soon for that: order {order} is {status}.")
    STATUS[customer, order] = after
    return f"Order {order} is {after}."


def leave_to_staff(call: ToolCall) -> Defer:
    return Defer("A colleague will look at that.")


def main(*requests: str) -> None:
    tools = [track_order, cancel_order, refund_order]
    agent = LmmAgent("Support", "Help customers.", tools=tools, approve=leave_to_staff)
    agent.ingest(Path(__file__).with_name("shop"), Path(__file__).with_name("accounts"))
    agent.knowledge.set_owner("orders", "customer")
    agent.knowledge.set_owner("customers", "customer")
    for line in requests or REQUESTS:
        name, colon, request = line.partition(": ")
        customer, request = (name, request) if colon else ("ann", line)
        answer = agent.ask_sync(request, conversation=agent.conversation("web", caller=customer))
        print(f"{customer}> {request}\n{answer}\n")
    for waiting in agent.approvals():
        print(f'staff> Approve {waiting.call}, as {waiting.caller} said "{waiting.words[-1]}"')
        print(agent.decide_approval_sync(waiting.id, True, by="staff"))


if __name__ == "__main__":
    main(*sys.argv[1:])
