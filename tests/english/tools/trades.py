"""Ordinary functions from several trades, each with a one-line docstring."""

import datetime
import typing


def add_item(name: str, quantity: int = 1):
    """Add an item to the shopping list."""


def remove_item(name: str):
    """Remove an item from the shopping list."""


def checkout():
    """Pay for the shopping."""


def get_price(item: str):
    """Look up the price of an item."""


def restock(product: str, quantity: int):
    """Order more units of a product."""


def brew_coffee(cups: int = 1):
    """Brew coffee."""


def book_appointment(patient: str, day: datetime.date):
    """Book an appointment for a patient."""


def reserve_table(people: int, time: datetime.time):
    """Reserve a table."""


def refill_prescription(patient: str, drug: str):
    """Refill a patient's prescription."""


def calculate_bmi(weight_kg: float, height_m: float):
    """Calculate body mass index."""


def deploy(service: str, version: str):
    """Deploy a version of a service."""


def rollback(service: str):
    """Roll a service back to its previous version."""


def get_ticket(ticket_id: int):
    """Get a ticket's details."""


def assign_ticket(ticket_id: int, assignee: str):
    """Assign a ticket to someone."""


def grant_access(user: str, repo: str):
    """Give a user access to a repository."""


def archive_project(project: str):
    """Archive a project."""


def delete_branch(name: str):
    """Delete a git branch."""


def transfer(amount: float, from_account: str, to_account: str):
    """Transfer money between accounts."""


def pay_bill(payee: str, amount: float):
    """Pay a bill."""


def buy_stock(symbol: str, shares: int):
    """Buy shares of a stock."""


def add_expense(amount: float, category: str):
    """Record an expense."""


def update_address(customer_id: int, address: str):
    """Update a customer's address."""


def set_volume(level: int):
    """Set the volume."""


def set_temperature(degrees: float):
    """Set the thermostat."""


def turn_off_light(room: str):
    """Turn off the lights in a room."""


def toggle_wifi(enabled: bool):
    """Turn Wi-Fi on or off."""


def play_song(title: str):
    """Play a song."""


def send_sms(contact: str, message: str):
    """Send a text message."""


def get_weather(city: str):
    """Get the weather in a city."""


def check_out_room(room: int):
    """Check out of a room."""


def return_book(title: str):
    """Return a borrowed book."""


def subtract(a: float, b: float):
    """Subtract two numbers."""


def set_mode(mode: typing.Literal["heat", "cool"]):
    """Set the AC mode."""


def list_parcels(status: typing.Literal["pending", "shipped"] | None = None):
    """List parcels."""


def increase_limit(account_id: int, amount: float):
    """Increase an account's credit limit."""


def log_medication(name: str, dose_mg: int):
    """Log a dose of medication."""


def cancel_order(order_id: int):
    """Cancel an order."""


def order_feed(brand: str, bags: int = 1):
    """Order bags of animal feed."""
