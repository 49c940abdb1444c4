"""A caller sees only their own rows, by whatever path they come."""

import json
import sqlite3
from contextlib import closing

import duckdb
import pytest
import sqlglot

from lmm_agent import Knowledge, LmmAgent, LmmError, Table, ToolCall
from lmm_agent.core.callers import serving
from lmm_agent.core.request import Request
from lmm_agent.providers.dictated import Dictated

SHOP = {
    "customers": (
        "customer_id TEXT PRIMARY KEY, name TEXT, address TEXT",
        [("ann", "Ann Lee", "1 Oak Lane"), ("bob", "Bob Zwick", "77 Zinnia Road")],
    ),
    "orders": (
        "order_id INTEGER PRIMARY KEY, customer_id TEXT REFERENCES customers (customer_id),"
        " status TEXT, total DOUBLE",
        [(11, "ann", "shipped", 20.5), (12, "ann", "packed", 10.0), (13, "bob", "zapped", 9137.0)],
    ),
    "parcels": (
        "parcel_id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders (order_id), note TEXT",
        [(101, 11, "porch"), (102, 13, "zebra gate"), (103, 12, "shed"), (104, 13, "zoo")],
    ),
    "products": ("product TEXT, price DOUBLE", [("kettle", 30.0), ("toaster", 25.0)]),
    "depots": ("depot TEXT, address TEXT", [("north", "2 Dock Way"), ("south", "9 Quay")]),
}
BOBS = ("zwick", "zinnia", "zapped", "9137", "9,137", "zebra")


def as_caller(name):
    return serving(Request("", persona="", behavior="", caller=name))


def held():
    for name, (columns, rows) in SHOP.items():
        yield Table([column.split()[0] for column in columns.split(", ")], rows, name=name)


@pytest.fixture(params=["files", "sqlite", "duckdb"])
def shop(request, tmp_path):
    agent = LmmAgent()
    if request.param == "files":
        agent.ingest(*held())
    else:
        path = tmp_path / f"shop.{request.param}"
        with closing({"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(path)) as db:
            for name, (columns, rows) in SHOP.items():
                db.execute(f"CREATE TABLE {name} ({columns})")
                db.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * len(rows[0]))})", rows)
            db.execute("CREATE VIEW everything AS SELECT * FROM orders")
            db.commit()
        agent.ingest(path)
    agent.knowledge.set_owner("orders", "customer_id")
    return agent


def run(agent, caller, sql):
    with as_caller(caller):
        source = agent.knowledge.catalogue().tables[0].source
    return [tuple(row) for row in source.run(sqlglot.parse_one(sql), {})]


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT o.order_id FROM orders o ORDER BY o.rowid", [(11,), (12,)]),
        ("SELECT c.address FROM customers c", [("1 Oak Lane",)]),
        ("SELECT p.note FROM parcels p ORDER BY 1", [("porch",), ("shed",)]),
        ("SELECT count(*) FROM products p", [(2,)]),
        ("SELECT max(o.total) FROM parcels p JOIN orders o ON o.order_id = p.order_id", [(20.5,)]),
        ("SELECT p.price FROM products p WHERE 13 IN (SELECT o.order_id FROM orders o)", []),
    ],
)
def test_a_query_reaches_only_the_callers_rows(shop, sql, rows):
    assert run(shop, "ann", sql) == rows


@pytest.mark.parametrize("caller", ["eve", "ANN", "ann ", "ann' OR '1'='1", "%"])
def test_a_stranger_has_no_rows(shop, caller):
    assert run(shop, caller, "SELECT count(*) FROM parcels p") == [(0,)]


def test_the_local_user_sees_all_and_a_table_can_be_made_public(shop):
    assert run(shop, "", "SELECT count(*) FROM orders o") == [(3,)]
    shop.knowledge.set_owner("parcels", None)
    assert run(shop, "ann", "SELECT count(*) FROM parcels p") == [(4,)]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("customer", ["ann", "bob"]),
        ("Customer Name", ["Ann Lee", "Bob Zwick"]),
        ("billedCustomerId", [1, 2]),
        ("order_no", ["#11", "#13"]),
        ("order", [900, 901]),
    ],
)
def test_a_table_whose_key_was_missed_is_hidden_until_its_owner_is_stated(column, cells):
    agent = LmmAgent()
    agent.ingest(
        Table(["order", "customer"], [[11, "ann"], [12, "ann"], [13, "bob"]], name="orders"),
        Table(["ticket_id", column], [*enumerate(cells)], name="tickets"),
        Table(["ticket_id", "text"], [[1, "zebra"], [1, "zoo"], [0, "porch"]], name="replies"),
        Table(["name", "orders", "sort_order"], [["kettle", 2, 1]], name="products"),
    )
    agent.knowledge.set_owner("orders", "customer")
    with as_caller("ann"):
        assert {table.name for table in agent.knowledge.tables()} == {"orders", "products"}
    agent.knowledge.set_owner("tickets", None)
    with as_caller("ann"):
        assert len(agent.knowledge.tables()) == 4


def test_the_owners_own_table_is_hidden_if_no_key_leads_to_it():
    agent = LmmAgent()
    agent.ingest(
        Table(["order", "customer"], [[11, "ann"], [13, "bob"]], name="orders"),
        Table(["id", "address"], [[1, "1 Oak Lane"], [2, "77 Zinnia Road"]], name="customers"),
    )
    agent.knowledge.set_owner("orders", "customer")
    with as_caller("ann"):
        assert [table.name for table in agent.knowledge.tables()] == ["orders"]


def test_a_view_is_hidden(shop):
    with pytest.raises(LmmError, match="everything"):
        run(shop, "ann", "SELECT e.total FROM everything e")


@pytest.mark.parametrize(
    "question",
    [
        "list the orders",
        "list the customers",
        "what is the address of Bob?",
        "what is the status of order 13?",
        "which status is the most common?",
        "how many orders are zaped?",
        "what is the highest total?",
        "show the notes of the parcels of every customer",
        "find a formula for total",
        "what tables are there?",
    ],
)
def test_no_answer_refusal_or_trace_has_anothers_cell(shop, question):
    shop.ask_sync(question)  # so that whatever is cached has seen everything
    shop.ask_sync(question, caller="bob")
    said = json.dumps(shop.ask_sync(question, caller="ann").to_dict()).lower()
    assert "could not bid" not in said
    assert [cell for cell in BOBS if cell in said] == []


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("list_facets", {"table": "orders"}),
        ("list_facet_values", {"table": "orders", "facet": "status"}),
        ("run_ikl", {"table": "orders", "query": "(not status/packed)"}),
        ("run_workflow", {"table": "orders", "program": "select"}),
    ],
)
def test_a_model_or_an_mcp_client_sees_only_the_callers_rows(name, arguments):
    agent = LmmAgent(provider=Dictated(ToolCall(name, arguments)))
    agent.ingest(*held())
    agent.knowledge.set_owner("orders", "customer_id")
    said = json.dumps(agent.ask_sync("go", caller="ann").to_dict())
    assert "shipped" in said
    assert [cell for cell in BOBS if cell in said] == []


def test_the_owner_is_kept_and_a_table_that_loses_the_column_is_hidden(tmp_path):
    first = Knowledge(tmp_path)
    first.ingest(Table(["member", "fine"], [[7, 2], [8, 3]], name="fines"))
    first.set_owner("Fines", "member")
    first.close()
    again = Knowledge(tmp_path)
    for caller, rows in {"7": [(7, 2)], "07": [], "9" * 30: []}.items():
        with as_caller(caller):
            assert again.tables()[0].rows == rows
    again.ingest(Table(["person", "fine"], [[7, 2], [8, 3]], name="fines"))
    with as_caller("7"):
        assert again.tables() == ()
    again.close()


@pytest.mark.parametrize(
    ("table", "column", "cause"),
    [
        ("order", "customer_id", 'Did you mean "orders"'),
        ("orders", "customer", 'Did you mean "customer_id"'),
        ("orders", "total", "text or whole numbers"),
    ],
)
def test_a_wrong_owner_is_an_error(table, column, cause):
    knowledge = Knowledge()
    knowledge.ingest(*held())
    with pytest.raises(LmmError, match=cause):
        knowledge.set_owner(table, column)


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("what's my address?", "1 Oak Lane"),
        ("what is my name", "Ann Lee"),
        ("how many orders do I have?", 2),
        ("how many of my orders are shipped?", 1),
        ("what is the total of my packed orders?", 10),
        ("how many parcels do I have?", 2),
        ("what is the note of the parcel of my shipped order?", "porch"),
        ("what is the price of the kettle?", 30),
    ],
)
def test_my_means_the_caller(shop, question, value):
    answer = shop.ask_sync(question, caller="ann")
    assert answer.value == value, answer.text


@pytest.mark.parametrize(
    ("caller", "question"), [("", "what's my address?"), ("ann", "my products")]
)
def test_my_is_refused_where_it_picks_no_rows(shop, caller, question):
    assert not shop.ask_sync(question, caller=caller).answered


@pytest.mark.parametrize("owned", ["orders", "customers"])
@pytest.mark.parametrize(("caller", "amounts"), [("Alice", [1, 2, 8]), ("alice", [40])])
def test_names_that_differ_in_case_are_different_owners(tmp_path, owned, caller, amounts):
    names = ["Alice", "Alice", "alice", "Alice", "Bob", "Bob"]
    with closing(Knowledge(tmp_path)) as first:
        first.ingest(
            Table(["customer"], zip(["Alice", "alice", "Bob", "Cy"]), name="customers"),
            Table(
                ["customer", "amount"], zip(names, [1, 2, 40, 8, 5, 6], strict=True), name="orders"
            ),
        )
        first.set_key("orders.customer", "customers.customer")
        first.set_owner(owned, "customer")
    with closing(Knowledge(tmp_path)) as knowledge, as_caller(caller):
        seen = {table.name: table.sample for table in knowledge.catalogue().tables}
    assert seen["orders"].rows == [(caller, amount) for amount in amounts]
    assert seen["orders"].column("customer").spellings is None
    assert seen["customers"].rows == [(caller,)]
