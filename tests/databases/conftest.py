"""A database of each kind, made from statements."""

import itertools
import os
import shutil
import sqlite3
from contextlib import closing

import duckdb
import pytest

from . import servers

SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(40), city VARCHAR(40));
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, buyer INTEGER, total DECIMAL(8, 2), placed DATE, is_paid BOOLEAN,
    FOREIGN KEY (buyer) REFERENCES customers (id)
);
CREATE VIEW debts AS SELECT id AS invoice, total AS owed FROM orders WHERE NOT is_paid;
INSERT INTO customers VALUES (1, 'Ann Lee', 'Oslo'), (2, 'Bo O''Neil', 'Lima'),
    (3, 'Émile Roy', 'Oslo');
INSERT INTO orders VALUES (1, 1, 10.10, '2023-12-31', true), (2, 1, 20.20, '2024-01-01', false),
    (3, 2, 5.00, '2024-02-03', true), (4, 1, NULL, NULL, true)
"""

_numbers = itertools.count()


@pytest.fixture(scope="session")
def postgres_server():
    if servers.postgres_programs() is None:
        stop = pytest.fail if os.environ.get("REQUIRE_POSTGRES") else pytest.skip
        stop("PostgreSQL is not installed: apt-get install postgresql")
    with servers.postgres() as url:
        yield url


@pytest.fixture(scope="session")
def mysql_server():
    with servers.mysql() as url:
        yield url


@pytest.fixture(scope="session")
def make(request, tmp_path_factory):
    """Makes a database from a script, and gives what ``ingest`` takes: a path or a URL."""

    def make(kind, script=SHOP):
        statements = script.split(";\n")
        if kind in ("postgres", "mysql"):
            server, name = request.getfixturevalue(f"{kind}_server"), f"shop{next(_numbers)}"
            url = f"{server.rpartition('/')[0]}/{name}"
            servers.execute(server, f"CREATE DATABASE {name}")
            servers.execute(url, *statements)
            return url
        path = tmp_path_factory.mktemp(kind) / f"shop.{kind}"
        with closing((sqlite3 if kind == "sqlite" else duckdb).connect(path)) as connection:
            for statement in statements:
                connection.execute(statement)
            connection.commit()
        return str(path)

    return make


@pytest.fixture(
    scope="session",
    params=["sqlite", "duckdb", "postgres", *["mysql"] * bool(shutil.which("mysqld"))],
)
def kind(request):
    return request.param


@pytest.fixture(scope="session")
def shop(make, kind):
    """A small shop in each kind of database. Tests leave it as it is."""
    return make(kind)


@pytest.fixture(scope="session")
def run():
    """Runs standard SQL in the source of a table. ``{}`` stands for the table."""
    import sqlglot

    def run(knowledge, name, sql, **values):
        (table,) = (table for table in knowledge.catalogue().tables if table.name == name)
        path = ".".join('"' + part.replace('"', '""') + '"' for part in table.path)
        return list(table.source.run(sqlglot.parse_one(sql.replace("{}", path)), values))

    return run
