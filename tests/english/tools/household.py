"""A third set of ordinary functions, with the terse names and docstrings of a quick script."""

from datetime import date
from typing import Literal


def weather(location: str, day: str = "today"):
    """Weather forecast for a place."""


def lights(room: str, state: Literal["on", "off"]):
    """Switch the lights."""


def set_light_color(room: str, color: str):
    """Change the colour of the lights."""


def set_temperature(room: str, celsius: float):
    """Set a room's thermostat."""


def start_timer(seconds: int):
    """Start a timer."""


def send_message(to: str, text: str):
    """Message someone."""


def send_mail(recipient: str, subject: str, body: str):
    """Send an email."""


def call_contact(name: str):
    """Phone a contact."""


def place_order(item: str, quantity: int):
    """Order an item from the shop."""


def track_package(tracking_number: str):
    """Find out where a parcel is."""


def issue_refund(order_id: str, amount: float):
    """Give a customer their money back."""


def create_invoice(customer: str, amount: float, currency: str = "USD"):
    """Bill a customer."""


def move_file(src: str, dst: str):
    """Move a file."""


def resize_image(path: str, width: int, height: int):
    """Resize a picture."""


def book_hotel(city: str, check_in: date, nights: int):
    """Reserve a hotel room."""


def get_directions(origin: str, destination: str, mode: Literal["car", "walk", "bike"] = "car"):
    """Route between two places."""


def define(word: str):
    """Look up the meaning of a word."""


def log_expense(amount: float, category: str):
    """Record an expense."""


def water_plants(zone: int, minutes: int = 10):
    """Run the sprinklers."""


def list_orders(status: Literal["open", "shipped", "cancelled"] = "open", limit: int = 10):
    """List recent orders."""


def reset_password(user: str):
    """Reset a user's password."""


def celsius_to_fahrenheit(celsius: float):
    """Convert Celsius to Fahrenheit."""


def pause_music():
    """Pause playback."""


def get_news(topic: str):
    """Latest headlines on a topic."""


def cancel_subscription(email: str):
    """Cancel a customer's subscription."""
