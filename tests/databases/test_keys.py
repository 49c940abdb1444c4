"""Keys that are inferred, stated and shown."""

import subprocess
import sys

import pytest

from lmm_agent import Knowledge, LmmAgent, Table
from lmm_agent.core import limits
from lmm_agent.core.errors import UsageError

IDS, SOME = [1, 2, 3, 4, 5, 6], [1, 1, 2, 3, 5, 6]
CODES, USED = ["OSL", "LIM", "CAI", "SYD"], ["OSL", "LIM", "LIM", "CAI"]
SCATTERED = [1043, 2210, 3977, 5120, 7731, 9002]


def table(name, /, **columns):
    return Table(columns, zip(*columns.values(), strict=True), name=name)


def keys_of(*tables):
    return [key.removesuffix(" (inferred)") for key in Knowledge().ingest(*tables).keys]


@pytest.mark.parametrize(
    ("child", "cells", "parent", "theirs"),
    [
        ("orders.customer_id", SOME, "customers.id", IDS),
        ("Orders.CustomerID", SOME, "Customers.CustomerID", IDS),
        ("orders.Customer No", SOME, "tbl_customer.Cust No", IDS),
        ("orders.customerid", SOME, "customers.id", IDS),
        ("orders.id_customer", SOME, "customers.id", IDS),
        ("orders.customer", SOME, "customers.id", IDS),
        ("orders.billing_company_id", SOME, "companies.id", IDS),
        ("orders.customer_id", [1, 1, 2, 3, 99], "customers.id", IDS),
        ("sales.sku", USED, "products.sku", CODES),
        ("sales.product", USED, "products.name", CODES),
        ("flights.dest", USED, "airports.iata", CODES),
        ("tickets.assignee", SOME, "users.id", IDS),
        ("claims.holder_ref", [*SCATTERED, 1043], "members.id", SCATTERED),
    ],
)
def test_a_key_is_inferred(child, cells, parent, theirs):
    (one, own), (other, key) = child.split("."), parent.split(".")
    tables = table(one, **{own: cells}), table(other, **{key: theirs})
    assert keys_of(*tables) == [f"{child} -> {parent}"]


@pytest.mark.parametrize(
    ("child", "cells", "parent", "theirs"),
    [
        ("orders.id", IDS, "customers.id", IDS),
        ("orders.order_id", IDS, "customers.customer_id", IDS),
        ("orders.quantity", SOME, "customers.id", IDS),
        ("orders.store_id", SOME, "customers.id", IDS),
        ("shops.customers", SOME, "customers.id", IDS),
        ("shops.number_of_customers", SOME, "customers.id", IDS),
        ("shops.customer_count", SOME, "customers.id", IDS),
        ("shops.customer_rating", SOME, "customers.id", IDS),
        ("rain.year", [2020, 2020, 2021], "prices.year", [2020, 2021]),
        ("orders.customer_id", [71, 71, 72, 1], "customers.id", IDS),
        ("orders.customer_id", SOME, "customers.id", SOME),
        ("staff.name", CODES, "pets.name", CODES),
        ("orders.gift", ["wrap", "box", "box"], "crates.label", ["wrap", "box"]),
    ],
)
def test_no_key_is_made_up(child, cells, parent, theirs):
    (one, own), (other, key) = child.split("."), parent.split(".")
    assert keys_of(table(one, **{own: cells}), table(other, **{key: theirs})) == []


def test_a_table_may_refer_to_itself_and_twice_to_another():
    staff = table("staff", id=IDS, grade=SOME, reports_to=[None, 1, 1, 2, 2, 3])
    trips = table("trips", origin=USED, destination=USED[::-1])
    assert keys_of(staff, trips, table("airports", code=CODES)) == [
        "staff.reports_to -> staff.id",
        "trips.origin -> airports.code",
        "trips.destination -> airports.code",
    ]


def test_two_parents_that_fit_alike_give_no_key():
    parents = table("airports", code=CODES), table("harbours", code=CODES)
    assert keys_of(table("trips", origin=USED), *parents) == []


def test_a_database_is_asked_where_its_sample_cannot_tell(make, kind, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SAMPLE_ROWS", 3)
    script = """CREATE TABLE shops (id INTEGER);
CREATE TABLE towns (id INTEGER);
CREATE TABLE sales (shop_id INTEGER, town_id INTEGER);
INSERT INTO shops VALUES (1), (2), (3), (4), (5);
INSERT INTO towns VALUES (1), (2), (3), (1);
INSERT INTO sales VALUES (4, 1), (4, 2), (5, 2)"""
    assert keys_of(make(kind, script)) == ["sales.shop_id -> shops.id"]


@pytest.fixture
def tables():
    orders = table("orders", buyer=SOME, customer_id=SOME[::-1], code=[9] * 6, note=["a"] * 6)
    return orders, table("customers", id=IDS, region=SOME)


def test_a_stated_key_overrules_and_is_kept(tables, tmp_path):
    knowledge = Knowledge(tmp_path)
    knowledge.ingest(*tables)
    knowledge.set_key("Orders.Buyer", "customers")
    knowledge.set_key("orders.customer_id", None)
    stated = ("orders.buyer -> customers.id (stated)",)
    assert Knowledge(tmp_path).ingest(*tables).keys == stated
    assert knowledge.ingest(table("customers", id=SOME)).keys == ()  # it would repeat orders
    assert knowledge.ingest(*tables).keys == stated


def test_a_key_may_have_several_columns():
    knowledge = Knowledge()
    knowledge.ingest(table("bids", y=[1], n=[2]), table("lots", year=[1, 1, 2], lot=[1, 2, 2]))
    knowledge.set_key(["bids.y", "bids.n"], ["lots.year", "lots.lot"])
    assert list(map(str, knowledge.catalogue().keys)) == ["bids.y + n -> lots.year + lot (stated)"]


@pytest.mark.parametrize(
    ("column", "parent", "said"),
    [
        ("orders.byer", "customers", 'id you mean "orders.buyer"'),
        ("orders", "customers", "Name a column of orders"),
        (3, "customers", '"table.column"'),
        ("customers.id", "orders.buyer", "the other way round"),
        ("customers.id", "orders", "no primary key"),
        ("customers.id", "customers", "refer to itself"),
        ("orders.code", "customers", "no value in common"),
        ("orders.note", "customers", "different kinds"),
        (["orders.buyer", "orders.code"], "customers", "as many columns"),
        ("orders.buyer", "digits.n", "not in one database"),
    ],
)
def test_a_key_that_cannot_hold_is_refused(tables, make, column, parent, said):
    knowledge = Knowledge()
    knowledge.ingest(*tables, make("sqlite", "CREATE TABLE digits AS SELECT 1 AS n"))
    before = knowledge.catalogue()
    with pytest.raises(UsageError, match=said):
        knowledge.set_key(column, parent)
    assert knowledge.catalogue() is before


@pytest.mark.parametrize(
    "request_",
    [
        "What tables are there?",
        "which tables do you have",
        "Please list all the tables.",
        "show me the schema",
        "What's in the database?",
        "how are the tables related?",
        "How many tables are in this database?",
    ],
)
def test_the_tables_and_keys_are_listed_on_request(tables, request_):
    agent = LmmAgent()
    agent.ingest(*tables)
    assert agent.ask_sync(request_).text.splitlines() == [
        "2 tables:",
        "  customers (6 rows): id, region",
        "  orders (6 rows): buyer, customer_id, code, note",
        "Keys:",
        "  orders.customer_id -> customers.id (inferred)",
    ]


def test_a_restaurant_has_tables_of_its_own():
    agent = LmmAgent()
    agent.ingest(table("tables", number=IDS, seats=SOME))
    assert agent.ask_sync("how many tables are there?").value == 6


def test_the_command_line_tells_of_keys_and_takes_them(tmp_path):
    (tmp_path / "orders.csv").write_text("buyer,customer_id\n1,2\n1,2\n")
    (tmp_path / "customers.csv").write_text("id,name\n1,Ann\n2,Bo\n")

    def ask(*more):
        command = [sys.executable, "-m", "lmm_agent", "ask", "list the tables", "--home", ".home"]
        return subprocess.run([*command, *more], cwd=tmp_path, capture_output=True, text=True)

    assert "Keys: orders.customer_id -> customers.id (inferred)" in ask(".").stderr
    ask("--key", "orders.buyer=customers.id", "--key", "orders.customer_id=")
    assert ask().stdout.endswith("Keys:\n  orders.buyer -> customers.id (stated)\n")
