"""The URL of a database, and the part of it that may be kept and shown. Nothing is opened here."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode

from lmm_agent.core.errors import UsageError

SERVERS = {
    "postgresql": "postgres",
    "postgres": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
}
"""sqlglot's dialect for each scheme. Others cannot be held to read-only and to a time limit."""

FILES = ("sqlite", "duckdb")

_URL = re.compile(
    r"(?P<scheme>[^:]+)://(?:(?P<user>[^:/?]*)(?::(?P<password>[^@]*))?@)?"
    r"(?P<place>(?:\[[^\]@]*\]|[^:/?@]*)(?::\d+)?(?:/[^?@]*)?)(?:\?(?P<options>[^@]*))?",
    re.DOTALL,
)
_OPTION = re.compile(r"\?\w+=")
_PASSWORDS = frozenset({"password", "passwd"})
_PUBLIC = frozenset(
    """application_name channel_binding charset client_encoding connect_timeout dbname host
    passfile port read_default_file service ssl_ca ssl_cert ssl_key sslcert sslkey sslmode
    sslrootcert target_session_attrs unix_socket user""".split()  # noqa: SIM905
)
"""The options that are known to be no secret. Any other may be a token."""


@dataclass(frozen=True, slots=True)
class Address:
    """``public`` has no password. It ``is_whole`` if it lacks nothing else of the URL."""

    public: str
    is_whole: bool
    secrets: tuple[str, ...] = field(default=(), repr=False)
    file: Path | None = None

    @classmethod
    def of(cls, url: str) -> Address:
        """Raises ``UsageError``, which does not repeat the URL."""
        if (backend := backend_of(url)) in FILES:
            name, _, options = url.partition(":///")[2].removeprefix("file:").partition("?")
            if name in ("", ":memory:") or "mode=memory" in options:
                return cls(f"{backend}://", is_whole=False)
            file = Path(os.path.realpath(name))
            return cls(f"{backend}:///{file}", is_whole=True, file=file)
        if backend not in SERVERS:
            raise UsageError(
                f"Cannot ingest a {backend}:// URL: only http and https are read, and the "
                "databases PostgreSQL, MySQL, MariaDB, SQLite and DuckDB."
            )
        found = _URL.fullmatch(url)
        if found is None or _OPTION.search(found["password"] or ""):
            raise UsageError(
                "Cannot read the database's URL. Write it as postgresql://user:password@host/name, "
                "with %40 for each @ and %3F for each ? in a password."
            )
        given = parse_qsl(found["options"] or "")
        kept = urlencode([(name, value) for name, value in given if name in _PUBLIC], safe="/")
        hidden = [(name, value) for name, value in given if name not in _PUBLIC]
        user = f"{found['user']}@" if found["user"] else ""
        password = found["password"] or ""
        return cls(
            f"{found['scheme'].lower()}://{user}{found['place']}{'?' * bool(kept)}{kept}",
            all(name in _PASSWORDS for name, _ in hidden),
            tuple(filter(None, (password, unquote(password), *(value for _, value in hidden)))),
        )

    @property
    def backend(self) -> str:
        return backend_of(self.public)

    def censored(self, text: str) -> str:
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, "***")
        return text


def backend_of(url: str) -> str:
    """The kind of database, without its driver: "postgresql" for "postgresql+psycopg://"."""
    return url.partition(":")[0].partition("+")[0].lower()
