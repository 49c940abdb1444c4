from datetime import date
from typing import Literal

from lmm_agent import tool

Account = Literal["checking", "savings"]
CARDS = [
    {"card_id": 4421, "kind": "debit", "status": "active"},
    {"card_id": 9035, "kind": "credit", "status": "frozen"},
    {"card_id": 7710, "kind": "travel", "status": "active"},
]


@tool(read_only=True)
def get_balance(account: Account):
    """Get the balance of an account."""
    return {"balance": {"checking": 240, "savings": 5200}[account], "currency": "USD"}


@tool(read_only=True)
def list_cards():
    """List the customer's cards."""
    return CARDS


@tool(read_only=True)
def get_payment_status(payment_id: int):
    """Get the status of a payment: whether it has cleared, and when."""
    return {"status": {501: "cleared"}.get(payment_id, "pending")}


@tool(read_only=True)
def find_branch(city: str):
    """Find the nearest branch and its opening hours."""
    return f"1 Main Street, {city}"


def transfer_money(amount: float, from_account: Account, to_account: Account):
    """Transfer money between the customer's accounts."""


def freeze_card(card_id: int):
    """Freeze a card so that it cannot be used."""


def unfreeze_card(card_id: int):
    """Unfreeze a card."""


def cancel_payment(payment_id: int):
    """Cancel a scheduled payment."""


def dispute_charge(charge_id: str, reason: str = ""):
    """Dispute a charge on a card."""


def update_phone(phone: str):
    """Update the customer's phone number."""


def change_address(address: str):
    """Change the customer's postal address."""


def book_appointment(day: date, topic: Literal["mortgage", "loan", "pension"]):
    """Book an appointment with an adviser."""


def order_statement(email: str):
    """Send a statement by email."""


@tool(read_only=True)
def get_bill():
    """Get the amount of the latest bill."""
    return {"amount": 62}


def top_up(amount: float):
    """Top up the travel card."""
