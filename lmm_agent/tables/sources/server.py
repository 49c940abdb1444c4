"""Database servers, through SQLAlchemy. Each query is a read-only transaction of its own."""

from __future__ import annotations

import re
import time
import warnings
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.reflection import ObjectKind
from sqlglot import exp

from lmm_agent.core import limits
from lmm_agent.tables.column import Cell, Kind
from lmm_agent.tables.sources.addresses import SERVERS, Address
from lmm_agent.tables.sources.connector import (
    DeclaredColumn,
    DeclaredTable,
    Path,
    Reference,
    UnreachableError,
    failed,
    first_line,
    too_slow,
)

_CONNECT_SECONDS = 10
_DRIVERS = {"postgres": "postgresql+psycopg", "mysql": "mysql+pymysql"}
_TAKE_A_TIMEOUT = ("psycopg", "psycopg2", "pymysql", "mysqldb")
_MARK = "\0"
"""Stands for the colon of a placeholder while the other colons are escaped. No name holds it."""

_AS_TEXT = "CAST({} AS TEXT)"
_TYPES: tuple[tuple[type[Any] | tuple[type[Any], ...], Kind, str], ...] = (
    (sa.Boolean, Kind.BOOLEAN, ""),
    (sa.Integer, Kind.INTEGER, ""),
    (sa.REAL, Kind.NUMBER, f"CAST({_AS_TEXT} AS DOUBLE)"),  # or its 0.1 would be over 0.1
    ((sa.Numeric, sa.Float), Kind.NUMBER, ""),
    (sa.DateTime, Kind.DATETIME, ""),
    (sa.Date, Kind.DATE, ""),
    ((sa.Enum, sa.Uuid, sa.Time, sa.CHAR), Kind.TEXT, _AS_TEXT),
    (sa.String, Kind.TEXT, ""),
)
_TYPES_BY_NAME = {
    "MONEY": (Kind.NUMBER, "CAST({} AS DECIMAL)"),
    "FLOAT": (Kind.NUMBER, f"CAST({_AS_TEXT} AS DOUBLE)"),
    "YEAR": (Kind.INTEGER, ""),
    **dict.fromkeys(("INET", "CIDR", "MACADDR"), (Kind.TEXT, _AS_TEXT)),
}


class Server:
    """The database at ``address``, reached by the caller's engine or by one made from a URL."""

    def __init__(self, address: Address, way_in: sa.Engine | str) -> None:
        self.dialect = SERVERS[address.backend]
        self._address = address
        if isinstance(way_in, str):
            self._engine = self._engine_for(way_in)
            weakref.finalize(self, self._engine.dispose)
        else:
            self._engine = way_in
        self._is_own = self._engine is not way_in

    def close(self) -> None:
        if self._is_own:
            self._engine.dispose()

    def reflect(self) -> list[DeclaredTable]:
        with self._reading(limits.MAX_QUERY_SECONDS) as connection, warnings.catch_warnings():
            warnings.simplefilter("ignore", sa.exc.SAWarning)  # of types that it does not know
            inspector = sa.inspect(connection)
            if self.dialect == "mysql":  # whose schemas are other databases
                return list(self._relations(inspector, None, _columns(inspector, None)))
            parts = {tuple(row) for row in connection.exec_driver_sql(_PARTITIONS)}
            schemas = sorted(set(inspector.get_schema_names()) - {"information_schema"})
            columns = {name: _columns(inspector, name) for name in schemas}
            # So that every key names its parent's schema. Types are known only by their bare names.
            connection.exec_driver_sql("SET LOCAL search_path = pg_catalog")
            relations = (r for s in schemas for r in self._relations(inspector, s, columns[s]))
            return [relation for relation in relations if relation.path not in parts]

    def fetch(
        self, query: exp.Query, values: Mapping[str, Cell], seconds: float
    ) -> list[tuple[Any, ...]]:
        sql = query.transform(_marked).sql(self.dialect).replace(":", r"\:").replace(_MARK, ":")
        # As a float, 0.1 would turn the exact decimals that it is compared with into floats.
        bound = {k: Decimal(str(v)) if isinstance(v, float) else v for k, v in values.items()}
        with self._reading(seconds) as connection:
            if self.dialect == "mysql":
                sql = _limited_in_mysql(sql, seconds, connection)
            return [tuple(row) for row in connection.execute(sa.text(sql), bound)]

    def _engine_for(self, url: str) -> sa.Engine:
        try:
            parsed = sa.make_url(url)
            name = parsed.drivername.lower()
            parsed = parsed.set(drivername=name if "+" in name else _DRIVERS[self.dialect])
            is_open = "connect_timeout" not in parsed.query
            is_settable = is_open and parsed.get_driver_name() in _TAKE_A_TIMEOUT
            arguments = {"connect_timeout": _CONNECT_SECONDS} if is_settable else {}
            return sa.create_engine(parsed, connect_args=arguments, pool_pre_ping=True)
        except ImportError as error:
            raise UnreachableError(f"its driver is not installed: {error.name}") from None
        except (sa.exc.SQLAlchemyError, ValueError) as error:
            raise UnreachableError(self._reason(error)) from None

    @contextmanager
    def _reading(self, seconds: float) -> Iterator[sa.Connection]:
        """A transaction that is rolled back, and leaves no setting on the connection."""
        try:
            connection = self._engine.connect()
        except (sa.exc.SQLAlchemyError, TypeError, ValueError, OSError) as error:
            raise UnreachableError(self._reason(error)) from None
        started = time.monotonic()
        try:
            with connection:
                if self.dialect == "mysql":
                    connection.exec_driver_sql("START TRANSACTION READ ONLY")
                else:  # an engine that commits each statement would have no transaction to limit
                    connection.execution_options(isolation_level="READ COMMITTED")
                    connection.exec_driver_sql(_LIMITS_IN_POSTGRES.format(_milliseconds(seconds)))
                yield connection
        except (sa.exc.SQLAlchemyError, UnicodeError) as error:
            if getattr(error, "connection_invalidated", False):
                raise UnreachableError(self._reason(error)) from None
            is_late = time.monotonic() - started >= seconds
            raise too_slow(seconds) if is_late else failed(self._reason(error)) from None

    def _reason(self, error: Exception) -> str:
        return first_line(self._address.censored(str(getattr(error, "orig", None) or error)))

    def _relations(
        self, inspector: sa.Inspector, schema: str | None, columns: Any
    ) -> Iterator[DeclaredTable]:
        primary = inspector.get_multi_pk_constraint(schema)
        foreign = inspector.get_multi_foreign_keys(schema)
        for table in sorted(columns):
            references = (
                Reference(
                    tuple(key["constrained_columns"]),
                    _path(key["referred_schema"], key["referred_table"]),
                    tuple(key["referred_columns"]),
                )
                for key in foreign.get(table, ())
            )
            yield DeclaredTable(
                _path(*table),
                tuple(self._field(column["name"], column["type"]) for column in columns[table]),
                tuple(primary[table]["constrained_columns"]) if table in primary else (),
                tuple(references),
                is_view=table not in primary,
            )

    def _field(self, name: str, type_: Any) -> DeclaredColumn:
        type_ = getattr(type_, "data_type", type_)  # of a domain
        known = ((kind, sql) for classes, kind, sql in _TYPES if isinstance(type_, classes))
        kind, reading = _TYPES_BY_NAME.get(type(type_).__name__) or next(known, (None, ""))
        if self.dialect == "mysql" and getattr(type_, "display_width", None) == 1:
            kind = Kind.BOOLEAN
        return DeclaredColumn(
            name, kind, reading.format(exp.column(name, quoted=True).sql(self.dialect))
        )


_LIMITS_IN_POSTGRES = (
    "SELECT set_config('transaction_read_only', 'on', true),"
    " set_config('statement_timeout', '{}', true)"
)
_PARTITIONS = (
    "SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace"
    " WHERE relispartition"
)


def _columns(inspector: sa.Inspector, schema: str | None) -> Any:
    return inspector.get_multi_columns(schema, kind=ObjectKind.ANY)


def _limited_in_mysql(sql: str, seconds: float, connection: sa.Connection) -> str:
    if getattr(connection.dialect, "is_mariadb", False):
        return f"SET STATEMENT max_statement_time = {seconds:f} FOR {sql}"
    return re.sub("^SELECT", f"SELECT /*+ MAX_EXECUTION_TIME({_milliseconds(seconds)}) */", sql)


def _marked(node: exp.Expr) -> exp.Expr:
    return exp.Var(this=f"{_MARK}{node.name}") if isinstance(node, exp.Placeholder) else node


def _milliseconds(seconds: float) -> int:
    return int(seconds * 1000) + 1


def _path(schema: str | None, name: str) -> Path:
    return (name,) if schema is None else (schema, name)
