"""Sizes, pairs, numbered things and changes, where a value could land in the wrong place."""

import pytest


def resize_image(height: int, width: int):
    """Resize the image."""


def rotate_image(degrees: int):
    """Rotate the image clockwise."""


def rename_file(path: str, new_name: str):
    """Rename a file."""


def set_temperature(celsius: float):
    """Set the target temperature."""


def get_moisture(zone: int):
    """Get the moisture of a zone."""
    return "31%"


def water_zone(zone: int, minutes: int):
    """Water a zone."""


def drain_tank(tank: int):
    """Drain a water tank."""


def clean_room(room: int):
    """Clean a room."""


def extend_stay(room: int, nights: int):
    """Extend a stay."""


def charge_room(room: int, amount: float):
    """Add a charge to a room's bill."""


def get_invoice(invoice_id: int):
    """Look up an invoice."""


def pay_invoice(invoice_id: int):
    """Pay an invoice with the card on file."""


def set_limit(card_id: int, limit: float):
    """Set the spending limit of a card."""


@pytest.fixture
def agent(agent_with, recorded):
    images = resize_image, rotate_image, rename_file
    garden = set_temperature, get_moisture, water_zone, drain_tank
    hotel = clean_room, extend_stay, charge_room, get_invoice, pay_invoice, set_limit
    return agent_with(*map(recorded, (*images, *garden, *hotel)))


@pytest.mark.parametrize(
    "size",
    [
        "800x600",
        "800 x 600",
        "800 × 600",
        "800 by 600",
        "800px x 600px",
        "800x600px",
        "height 600 and width 800",
    ],
)
def test_a_size_gives_the_width_first(agent, calls, size):
    agent.ask_sync(f"resize the image to {size}")
    assert calls == [("resize_image", {"width": 800, "height": 600})]


def test_each_pair_is_one_call(agent, calls):
    agent.ask_sync("rename a.txt to b.txt and c.txt to d.txt")
    pairs = sorted((made["path"], made["new_name"]) for _, made in calls)
    assert pairs == [("a.txt", "b.txt"), ("c.txt", "d.txt")]


@pytest.mark.parametrize("amount", ["68 F", "20 C"])
def test_a_letter_may_be_the_scale_of_a_temperature(agent, calls, amount):
    agent.ask_sync(f"set the temperature to {amount}")
    assert calls == [("set_temperature", {"celsius": 20})]


def test_a_numbered_thing_can_be_referred_to(agent, calls):
    chat = agent.conversation()
    agent.ask_sync("get the moisture of zone 4", conversation=chat)
    agent.ask_sync("water it for 10 minutes", conversation=chat)
    assert calls[1:] == [("water_zone", {"zone": 4, "minutes": 10})]


def test_a_correction_changes_the_value_and_not_the_thing(agent):
    chat = agent.conversation()
    agent.ask_sync("set the limit of card 12 to 300", conversation=chat)
    proposal = agent.ask_sync("make that 350", conversation=chat).proposal
    assert proposal.arguments == {"card_id": 12, "limit": 350}


@pytest.mark.parametrize("text", ["pay invoice 310 in cash", "clean 3 rooms"])
def test_it_does_not_run(agent, calls, text):
    assert not agent.ask_sync(text).answered
    assert calls == []


@pytest.mark.parametrize(
    "text",
    [
        "rotate the image 90 degrees anticlockwise",
        "set the temperature 2 degrees higher",
        "fill tank 2",
        "tank 2 drains slowly",
        "Zone 3 got too much water",
        "shorten the stay in room 12 by 2 nights",
        "I won't pay invoice 310",
    ],
)
def test_nothing_is_proposed(agent, calls, text):
    assert (agent.ask_sync(text).proposal, calls) == (None, [])


def ship_crate(crate: int, city: str):
    """Ship a crate to a city."""


def set_price(price: float):
    """Set the price in dollars."""


def set_tempo(bpm: int):
    """Set the tempo."""


def replace_part(new_part: str, old_part: str):
    """Replace a part with another."""


def merge_tickets(target_id: int, source_id: int):
    """Merge one ticket into another."""


def top_up(amount: float):
    """Top up the wallet, in pounds."""


def reassign_case(case_id: int, new_owner: str):
    """Reassign a case to a new owner."""


def test_a_preposition_reaches_over_the_tools_noun(agent_with):
    answer = agent_with(merge_tickets).ask_sync("merge ticket 5 into ticket 8")
    assert answer.proposal.arguments == {"source_id": 5, "target_id": 8}


def record_load(amount: float):
    """Record a load in kilograms."""


@pytest.mark.parametrize(
    ("function", "text", "arguments"),
    [
        (ship_crate, "ship crate 18 to Leeds", {"crate": 18, "city": "Leeds"}),
        (set_price, "set the price to $5", {"price": 5}),
        (replace_part, "replace part P-1 with P-2", {"old_part": "P-1", "new_part": "P-2"}),
        (top_up, "top up £15", {"amount": 15}),
        (record_load, "record a load of 500 g", {"amount": 0.5}),
    ],
)
def test_each_value_has_its_place(agent_with, recorded, calls, function, text, arguments):
    agent_with(recorded(function)).ask_sync(text)
    assert calls == [(function.__name__, arguments)]


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (ship_crate, "ship 18 crates to Leeds"),
        (ship_crate, "ship crate 18 via Leeds"),
        (set_price, "set the price to 5 euros"),
        (set_price, "set the price to 30 an hour"),
        (top_up, "top up $15"),
        (reassign_case, "reassign Jo's case 40"),
        (set_tempo, "set the tempo to +5"),
        (set_tempo, "set the tempo to 10% more"),
    ],
)
def test_a_value_that_may_mean_another_is_not_used(agent_with, recorded, calls, function, text):
    assert not agent_with(recorded(function)).ask_sync(text).answered
    assert calls == []
