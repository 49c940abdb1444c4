"""What an ingest did."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

UNSUPPORTED = "files of this type are not read"
"""The reason given for a file in a folder that no reader takes."""

_MOST_NAMED = 3
_MOST_LISTED = 20


@dataclass(frozen=True, slots=True)
class Skipped:
    """A source that gave nothing, and why."""

    source: str
    reason: str

    def __str__(self) -> str:
        return f"Skipped {self.source}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Note:
    """Something that was left out, assumed or found ambiguous. A document's has no ``table``."""

    source: str
    table: str
    text: str

    def __str__(self) -> str:
        return f"In {self.table or self.source}: {self.text}"


@dataclass(frozen=True, slots=True, kw_only=True)
class IngestReport:
    """Ids of the sources that are new or changed (``added``), ``unchanged`` and ``removed``.

    ``skipped`` names every source that gave no document or table, and ``is_repeat`` says that the
    last ingest of the same paths skipped just these. A stored file that can no longer be read is
    both skipped and removed. ``missing`` are the files that a home keeps but does not answer from,
    since they are not where they were. ``notes`` are those of the sources, changed or not,
    and so are the names of the ``tables`` and the ``keys`` to and from them.
    """

    added: tuple[str, ...] = ()
    unchanged: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    missing: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    tables: tuple[str, ...] = field(default=(), compare=False)
    keys: tuple[str, ...] = field(default=(), compare=False)
    is_repeat: bool = field(default=False, compare=False)

    @property
    def newly_missing(self) -> tuple[str, ...]:
        """Those of ``missing`` that this ingest found to be so. They count as ``removed``."""
        return tuple(sorted(set(self.missing).intersection(self.removed)))

    def __str__(self) -> str:
        """The counts, one line for the skips unless they are a repeat, tables, keys and notes."""
        lines = [
            f"{len(self.added):,} added, {len(self.unchanged):,} unchanged, "
            f"{len(self.removed):,} removed, {len(self.skipped):,} skipped.",
            "" if self.is_repeat else skipped_line(self.skipped),
            missing_line(self.newly_missing),
            f"Tables: {some_of(self.tables, _MOST_LISTED)}" if len(self.tables) > 1 else "",
            keys_line(self.keys),
            *map(str, self.notes),
        ]
        return "\n".join(filter(None, lines))


def skipped_line(skipped: Sequence[Skipped]) -> str:
    """One line that names the first few sources for each of the first few reasons, or nothing."""
    by_reason: dict[str, list[str]] = {}
    for skip in skipped:
        by_reason.setdefault(skip.reason, []).append(skip.source)
    unsupported = by_reason.pop(UNSUPPORTED, [])
    groups = list(by_reason.items())
    parts = [f"{some_of(sources)}: {reason}" for reason, sources in groups[:_MOST_NAMED]]
    if others := sum(len(sources) for _, sources in groups[_MOST_NAMED:]):
        parts.append(f"{others:,} for other reasons")
    if len(unsupported) > _MOST_NAMED:
        types = Counter(PurePath(source).suffix.lower() for source in unsupported)
        counts = (f"{n:,} {suffix or 'with no suffix'}" for suffix, n in types.most_common())
        parts.append(f"{len(unsupported):,} files of types that are not read: {some_of(counts)}")
    elif unsupported:
        parts.append(f"{some_of(unsupported)}: {UNSUPPORTED}")
    return " ".join(f"Skipped {' | '.join(parts)}".splitlines()) if parts else ""


def missing_line(missing: Sequence[str]) -> str:
    """One line that names the first few, or nothing."""
    return f"Missing, and left out of answers until back: {some_of(missing)}" if missing else ""


def keys_line(keys: Sequence[str]) -> str:
    """One line that names the first keys, or nothing."""
    return f"Keys: {some_of(keys, _MOST_LISTED)}" if keys else ""


def some_of(names: Iterable[str], most: int = _MOST_NAMED) -> str:
    """The first few, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
