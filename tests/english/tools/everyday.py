"""Ordinary functions with one-line docstrings, as a user would hand them to an agent."""

from datetime import date, datetime, time
from pathlib import Path
from typing import Literal


def book_room(room: str, people: int, start: datetime):
    """Book a meeting room."""


def cancel_booking(booking_id: str):
    """Cancel a room booking."""


def send_email(to: str, subject: str, body: str = ""):
    """Send an e-mail."""


def send_text(recipient: str, message: str):
    """Send a text message to a contact."""


def set_timer(minutes: int, label: str = ""):
    """Start a countdown timer."""


def set_alarm(at: time):
    """Set an alarm."""


def add_reminder(text: str, when: datetime):
    """Remind the user of something later."""


def order_status(order_id: int):
    """Look up the status of an order."""


def cancel_order(order_id: int, reason: str = ""):
    """Cancel an order."""


def order_pizza(topping: str, size: Literal["small", "medium", "large"], quantity: int = 1):
    """Order a pizza for delivery."""


def get_weather(city: str, unit: Literal["celsius", "fahrenheit"] = "celsius"):
    """Get the current weather in a city."""


def get_forecast(city: str, days: int = 3):
    """Get the weather forecast for the next few days."""


def delete_file(path: Path):
    """Delete a file."""


def copy_file(source: str, destination: str):
    """Copy a file."""


def list_files(folder: str = "."):
    """List the files in a folder."""


def switch_light(room: str, on: bool):
    """Turn the lights in a room on or off."""


def set_thermostat(degrees: float):
    """Set the target temperature."""


def transfer_money(amount: float, recipient: str):
    """Send money to someone."""


def refund_payment(payment_id: str, amount: float | None = None):
    """Refund a payment."""


def convert_currency(amount: float, from_currency: str, to_currency: str):
    """Convert an amount between currencies."""


def play_song(title: str, artist: str = ""):
    """Play a song."""


def add_to_shopping_list(items: list[str]):
    """Add items to the shopping list."""


def search_flights(origin: str, destination: str, day: date):
    """Search for flights."""


def translate(text: str, language: str):
    """Translate text into another language."""


def create_ticket(title: str, priority: Literal["low", "normal", "high"] = "normal"):
    """Open a support ticket."""
