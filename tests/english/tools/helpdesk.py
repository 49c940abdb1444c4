from datetime import date
from typing import Literal

from lmm_agent import tool

TICKETS = [
    {"id": "T-101", "title": "printer jam", "status": "open"},
    {"id": "T-102", "title": "VPN drops", "status": "resolved"},
]


@tool(read_only=True)
def list_tickets():
    """List the employee's support tickets."""
    return TICKETS


@tool(read_only=True)
def get_ticket(ticket_id: str):
    """Get the status of a ticket and who is working on it."""
    return next(ticket for ticket in TICKETS if ticket["id"] == ticket_id)


@tool(read_only=True)
def get_leave_balance():
    """Get the days of annual leave that are left."""
    return 12


def create_ticket(description: str):
    """Open a support ticket about a problem."""


def close_ticket(ticket_id: str):
    """Close a ticket."""


def reset_password(system: Literal["email", "vpn", "payroll"]):
    """Reset the employee's password for a system."""


def request_leave(start: date, end: date):
    """Request annual leave."""


def report_sick(day: date):
    """Report a day of sickness."""


def request_equipment(item: Literal["laptop", "monitor", "keyboard", "headset"]):
    """Request a piece of equipment."""


def cancel_booking(booking_id: int):
    """Cancel a room booking."""


def cancel_course(course_id: int):
    """Cancel a place on a course."""


@tool(hand_over=True)
def contact_support(message: str):
    """Pass the conversation to a human agent."""
