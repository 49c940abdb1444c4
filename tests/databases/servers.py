"""Real database servers, each started on loopback in a temporary folder that goes with it."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

_AS_USER = {"user": "nobody", "extra_groups": []} if os.name == "posix" and not os.geteuid() else {}
"""Neither server will run as root."""


def postgres_programs():
    """The folder of PostgreSQL's programs, or None. Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=0
    )
    return Path(found).resolve().parent if found else None


@contextmanager
def postgres():
    """The URL of its superuser, who needs a password."""
    programs, password, port = postgres_programs(), secrets.token_hex(8), _free_port()
    with _folder() as folder:
        (folder / "password").write_text(password)
        (folder / "password").chmod(0o644)
        setup = [programs / "initdb", "data", "--username=owner", "--pwfile=password", "--no-sync"]
        _run([*setup, "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C.UTF-8"], folder)
        command = [
            programs / "postgres",
            "-D",
            "data",
            "-h",
            "127.0.0.1",
            "-p",
            port,
            "-k",
            "",
            "-F",
        ]
        url = f"postgresql+psycopg://owner:{password}@127.0.0.1:{port}/postgres"
        with _serving(command, folder, url, signal.SIGINT):
            yield url


@contextmanager
def mysql():
    """Likewise for the ``mysqld`` of MySQL that is on the PATH."""
    password, port = secrets.token_hex(8), _free_port()
    with _folder() as folder:
        base = ["mysqld", "--no-defaults", f"--datadir={folder}/data"]
        _run([*base, "--initialize-insecure"], folder)
        (folder / "init.sql").write_text(
            f"CREATE USER owner@'127.0.0.1' IDENTIFIED BY '{password}';\n"
            "GRANT ALL ON *.* TO owner@'127.0.0.1';\n"
        )
        (folder / "init.sql").chmod(0o644)
        places = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        command = [*base, *places, "--mysqlx=OFF", f"--init-file={folder}/init.sql"]
        url = f"mysql+pymysql://owner:{password}@127.0.0.1:{port}/mysql"
        with _serving(command, folder, url, signal.SIGTERM):
            yield url


def execute(url, *statements):
    """Run statements as they are written, each committed."""
    engine = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with engine.connect() as connection:
        for statement in statements:
            connection.connection.cursor().execute(statement)


@contextmanager
def _folder():
    with tempfile.TemporaryDirectory(prefix="lmm-server-") as folder:
        if _AS_USER:
            shutil.chown(folder, _AS_USER["user"])
        yield Path(folder)


def _run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, **_AS_USER)
    assert done.returncode == 0, done.stderr


@contextmanager
def _serving(command, folder, url, stop):
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, **_AS_USER) as server,
    ):
        try:
            deadline = time.monotonic() + 120
            while not _answers(url):
                is_starting = server.poll() is None and time.monotonic() < deadline
                assert is_starting, (folder / "log").read_text()
                time.sleep(0.05)
            yield
        finally:
            server.send_signal(stop)


def _answers(url):
    try:
        execute(url, "SELECT 1")
    except sa.exc.OperationalError:
        return False
    return True


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])
