"""Reads the files in ``vocab/`` and ``grammars/``. Each is parsed once, on first use."""

from __future__ import annotations

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


def _read(name: str, package: str = "vocab") -> str:
    return files(f"lmm_agent.{package}").joinpath(name).read_text(encoding="utf-8")


@cache
def lines(name: str) -> tuple[str, ...]:
    """The lines of ``vocab/NAME.txt``, without comments and blank lines."""
    stripped = (line.strip() for line in _read(f"{name}.txt").splitlines())
    return tuple(line for line in stripped if line and not line.startswith("#"))


@cache
def word_set(name: str) -> frozenset[str]:
    """Every word of ``vocab/NAME.txt``."""
    return frozenset(word for line in lines(name) for word in line.split())


@cache
def pairs(name: str) -> dict[str, str]:
    """``vocab/NAME.txt``, where each line holds two words, from the first to the second."""
    return dict(line.split() for line in lines(name))


@cache
def table(name: str) -> dict[str, Any]:
    """``vocab/NAME.toml``. The result is shared, so callers leave it unchanged."""
    return tomllib.loads(_read(f"{name}.toml"))


@cache
def grammar(name: str) -> dict[str, Any]:
    """``grammars/NAME.toml``. The result is shared, so callers leave it unchanged."""
    return tomllib.loads(_read(f"{name}.toml", "grammars"))


def phrases(listed: str) -> list[str]:
    """The entries of a comma-separated list in one of these files."""
    return [" ".join(entry.split()) for entry in listed.split(",")]


@cache
def function_words(*, group: str = "", word_class: str = "") -> frozenset[str]:
    """Function words: all of them, or those of one ``group``, one ``word_class``, or both."""
    listed, negations = table("function_words"), table("negations")
    plain = " ".join(phrases(f"{negations['verbal']},{negations['nominal']}"))
    groups = {**listed, "unindexed": {**listed["unindexed"], "negations": plain}}
    return frozenset(
        word
        for group_name, classes in groups.items()
        for class_name, words in classes.items()
        if group in ("", group_name) and word_class in ("", class_name)
        for word in words.split()
    )
