"""Ordinary functions for running errands, each with a one-line docstring."""

import datetime
import typing


def order_taxi(pickup: str, destination: str, passengers: int = 1):
    """Order a taxi."""


def pay_bill(payee: str, amount: float):
    """Pay a bill."""


def freeze_card(card_id: str):
    """Freeze a bank card."""


def renew_book(title: str, weeks: int = 2):
    """Renew a library book."""


def log_run(distance_km: float, minutes: int):
    """Log a run."""


def rate_film(title: str, stars: int):
    """Rate a film from 1 to 5 stars."""


def invite_user(email: str, role: typing.Literal["viewer", "editor", "admin"] = "viewer"):
    """Invite a user to the team."""


def rename_playlist(old_name: str, new_name: str):
    """Rename a playlist."""


def water_plants(zone: str, minutes: int = 10):
    """Water the plants in a zone."""


def train_times(origin: str, destination: str, day: datetime.date | None = None):
    """Look up train times."""


def define_word(word: str):
    """Get the definition of a word."""


def split_bill(total: float, people: int, tip_percent: float = 0):
    """Split a bill between people."""


def mute_channel(channel: str, hours: int = 1):
    """Mute a chat channel."""


def refund_order(order_id: int, amount: float | None = None):
    """Refund an order."""


def print_document(path: str, copies: int = 1, double_sided: bool = False):
    """Print a document."""


def set_volume(level: int):
    """Set the speaker volume."""


def add_contact(name: str, phone: str):
    """Add a contact."""


def request_leave(start: datetime.date, end: datetime.date):
    """Request time off."""
