"""A second set of ordinary functions, with other verbs, other names and other kinds of value."""

from datetime import date, datetime
from typing import Literal


def add(a: int, b: int):
    """Add two integers."""


def multiply(a: float, b: float):
    """Multiply two numbers."""


def lock_door(door: str):
    """Lock a door."""


def unlock_door(door: str):
    """Unlock a door."""


def turn_on(device: str):
    """Turn a device on."""


def turn_off(device: str):
    """Turn a device off."""


def set_volume(level: int):
    """Set the speaker volume."""


def set_brightness(room: str, percent: int):
    """Dim or brighten the lights."""


def restart_service(name: str):
    """Restart a system service."""


def deploy(app: str, environment: Literal["staging", "production"]):
    """Deploy an application."""


def create_user(name: str, email: str, admin: bool = False):
    """Create a user account."""


def delete_user(username: str):
    """Delete a user account."""


def add_task(title: str, due: date | None = None):
    """Add a task to the to-do list."""


def complete_task(task_id: int):
    """Mark a task as done."""


def schedule_meeting(title: str, start: datetime, minutes: int = 30):
    """Put a meeting in the calendar."""


def stock_price(symbol: str):
    """Current price of a share."""


def get_balance(account: str):
    """Return the balance of an account."""


def transfer(amount: float, from_account: str, to_account: str):
    """Move money between accounts."""


def web_search(query: str):
    """Search the web."""


def rename_file(old: str, new: str):
    """Rename a file."""


def book_table(restaurant: str, guests: int, time: str):
    """Reserve a table at a restaurant."""


def order_coffee(drink: Literal["latte", "espresso", "flat white"], sugar: bool = False):
    """Order a coffee."""


def tip(bill: float, percent: float = 15):
    """Work out the tip on a bill."""


def get_time(city: str):
    """Tell the local time in a city."""


def roll_dice(sides: int = 6, count: int = 1):
    """Roll some dice."""


def assign_issue(number: int, assignee: str):
    """Assign an issue to someone."""


def save_note(text: str):
    """Save a note."""
