"""A duckdb that loads no extension, writes no file and takes a path for what it says."""

from __future__ import annotations

import glob
from pathlib import Path

import duckdb


def connect() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
        }
    )
    connection.execute("SET enable_progress_bar = false")
    return connection


def literal(path: Path) -> str:
    """duckdb reads a path as a pattern or a URL. This one matches the file and no other."""
    return glob.escape(str(path.absolute()))
