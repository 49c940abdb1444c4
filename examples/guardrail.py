"""A hook keeps card numbers out of requests and results, and large refunds from running.

Usage: python examples/guardrail.py
"""

import re
from dataclasses import replace

from lmm_agent import Block, LmmAgent

CARD = re.compile(r"\b(?:\d[ -]?){9,15}(\d{4})\b")
LARGEST_REFUND = 100

refunded: list[int] = []


def refund(amount: int) -> str:
    """Refund an amount to the customer's card."""
    refunded.append(amount)
    return f"Refunded {amount} to card 4242 4242 4242 4242."


class Guardrail:
    """Each method returns None to let its value pass, a replacement, or a Block."""

    def pre_completion(self, request, context):
        if CARD.search(request.text):
            return Block("Please do not send card numbers.")
        return None

    def pre_tool_call(self, call, context):
        if call.name == "refund" and not 0 < call.arguments["amount"] <= LARGEST_REFUND:
            return Block(f"A refund must be from 1 to {LARGEST_REFUND}; ask a manager.")
        return None

    def post_tool_call(self, result, context):
        # Here, and not in post_completion, so that the trace never holds the number either.
        if isinstance(result.value, str):
            return replace(result, value=CARD.sub(r"**** \1", result.value))
        return None


def main() -> None:
    agent = LmmAgent("Cashier", "Handle refunds.", tools=[refund], hooks=[Guardrail()])
    for request in ("Refund 40", "Refund 400", "Refund 40 to 5555 5555 5555 4444"):
        print(f"> {request}\n{agent.ask_sync(request)}\n")
    print("Refunds made:", refunded)


if __name__ == "__main__":
    main()
