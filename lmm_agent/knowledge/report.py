"""What an ingest did."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from pathlib import PurePath

UNSUPPORTED = "files of this type are not read"
"""The reason given for a file in a folder that no reader takes."""

_NAMED_UNSUPPORTED = 5


@dataclass(frozen=True, slots=True)
class Skipped:
    """A source that gave nothing, and why."""

    source: str
    reason: str

    def __str__(self) -> str:
        return f"Skipped {self.source}: {self.reason}"


@dataclass(frozen=True, slots=True)
class Note:
    """Something that was left out, assumed or found ambiguous in reading a table."""

    source: str
    table: str
    text: str

    def __str__(self) -> str:
        return f"In {self.table}: {self.text}"


@dataclass(frozen=True, slots=True, kw_only=True)
class IngestReport:
    """Ids of the sources that are new or changed (``added``), ``unchanged`` and ``removed``.

    ``skipped`` names every source that gave no document or table. A stored file that can no
    longer be read is both skipped and removed. ``notes`` are those of the tables, changed or not.
    """

    added: tuple[str, ...] = ()
    unchanged: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[Note, ...] = ()

    def __str__(self) -> str:
        """The counts, then a line for each skip and note. Many unsupported files share one line."""
        lines = [
            f"{len(self.added):,} added, {len(self.unchanged):,} unchanged, "
            f"{len(self.removed):,} removed, {len(self.skipped):,} skipped."
        ]
        lines += [str(skip) for skip in self.skipped if skip.reason != UNSUPPORTED]
        unsupported = [skip for skip in self.skipped if skip.reason == UNSUPPORTED]
        if len(unsupported) <= _NAMED_UNSUPPORTED:
            lines += map(str, unsupported)
        else:
            types = Counter(PurePath(skip.source).suffix.lower() for skip in unsupported)
            counts = (f"{n:,} {suffix or 'with no suffix'}" for suffix, n in types.most_common())
            lines.append(f"Skipped files of types that are not read: {', '.join(counts)}")
        return "\n".join([*lines, *map(str, self.notes)])
