"""What is known of each document apart from its words."""

from __future__ import annotations

import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path, PurePosixPath

from lmm_agent.core.limits import MAX_FRONT_MATTER_CHARS
from lmm_agent.knowledge.file_kinds import without_gz
from lmm_agent.knowledge.readers.front_matter import FRONT_MATTER
from lmm_agent.knowledge.store import DocumentStore, FileRecord
from lmm_agent.language import wordlists
from lmm_agent.language.annotator import SpanKind, annotate
from lmm_agent.language.moments import calendar_name
from lmm_agent.language.terms import term_of

Period = tuple[date, date]
"""Its first day and its last."""

Index = Mapping[tuple[str, ...], frozenset[str]]

_WORD = re.compile(r"[^\W_]+")
_ISO_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(0[1-9]|1[0-2])\2([0-3]\d)(?!\d)")
_ISO_MONTH = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_/](0[1-9]|1[0-2])(?!\d)")


@dataclass(frozen=True, slots=True)
class Facets:
    """``folders`` start at the one that was ingested. ``dated`` is what the document says of
    itself, and ``changed`` may come from its file."""

    id: str
    name: str
    folders: tuple[str, ...]
    type: str
    dated: Period | None
    changed: Period | None
    fields: Mapping[str, tuple[str, ...]]

    @property
    def labels(self) -> list[str]:
        """The values of the fields that are not prose."""
        prose = field_names("prose")
        return [v for key, values in self.fields.items() if key not in prose for v in values]

    def said(self, meaning: str) -> tuple[str, ...]:
        """The values of the fields that have a meaning in ``facets.toml``."""
        return _said(self.fields, meaning)


@dataclass(frozen=True, slots=True)
class FacetTable:
    """A row for each document, and their ids by what may name them.

    A class is a folder or what the front matter says a document is. ``by_word`` has the words of
    the files' names, and ``vocabulary`` the terms of all three.
    """

    rows: tuple[Facets, ...]
    ids: frozenset[str]
    by_class: Index
    by_label: Index
    by_word: Index
    vocabulary: frozenset[str]


@lru_cache(maxsize=1 << 16)
def name_terms(text: str) -> tuple[str, ...]:
    """A term for every word. One that a search would leave out, such as "not", counts here."""
    return tuple(term_of(word) or word for word in _WORD.findall(text.lower()))


def facets_in(store: DocumentStore) -> FacetTable:
    files = {record.id: record for record in store.files().values()}
    heads = store.heads(MAX_FRONT_MATTER_CHARS)
    rows = tuple(_facets(id_, title, head, files.get(id_)) for id_, title, head in heads)
    indexes = (
        _index(rows, lambda row: (*row.folders, *_nouns(row.folders), *row.said("kind"))),
        _index(rows, lambda row: row.labels),
        _index(rows, lambda row: _WORD.findall(row.name)),
    )
    vocabulary = frozenset(term for index in indexes for terms in index for term in terms)
    return FacetTable(rows, frozenset(row.id for row in rows), *indexes, vocabulary)


def _nouns(folders: Iterable[str]) -> Iterator[str]:
    """What is in "HR policies" is policies."""
    return (word for folder in folders for word in _WORD.findall(folder)[-1:] if word.isalpha())


def _index(rows: Iterable[Facets], names: Callable[[Facets], Iterable[str]]) -> Index:
    ids = defaultdict(set)
    for row in rows:
        for name in names(row):
            ids[name_terms(name)].add(row.id)
    return {terms: frozenset(found) for terms, found in ids.items()}


def field_names(meaning: str) -> list[str]:
    return str(wordlists.grammar("facets")["fields"][meaning]).split()


def _facets(id_: str, title: str, head: str, file: FileRecord | None) -> Facets:
    if file is None:
        place = PurePosixPath(id_.partition("?")[0].replace("\\", "/"))
        folders = place.parts[:-1]
    else:
        place = PurePosixPath(file.route.replace(os.sep, "/"))
        folders = place.parts[-_depth(file) - 1 : -1]
    name = PurePosixPath(without_gz(place.name))
    fields = _fields(head)
    dates = (*_said(fields, "date"), name.stem, "/".join(folders[1:]), *folders[:1], title)
    changed = _first_period(_said(fields, "changed")) or (_modified(file) if file else None)
    kind = name.suffix.lstrip(".").lower()
    return Facets(id_, name.stem, folders, kind, _first_period(dates), changed, fields)


def _depth(file: FileRecord) -> int:
    """How many folders count: those from the one that was ingested or, for a lone file, its own."""
    root = (file.root or "").rstrip(os.sep)
    for path in (file.route, file.path):
        if file.root and path.startswith(root + os.sep):
            return path.count(os.sep, len(root))
    return 1


def _fields(head: str) -> dict[str, tuple[str, ...]]:
    """Front matter that does not parse has none."""
    if not (front := FRONT_MATTER.match(head.replace("\r\n", "\n"))):
        return {}
    import yaml

    data = None
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        # Every YAML value stays text: "no" is a country too, and 1.10 a version.
        data = (
            tomllib.loads(front[2]) if front[1] == "+++" else yaml.load(front[2], yaml.BaseLoader)
        )
    items = data.items() if isinstance(data, dict) else ()
    return {str(key).lower().replace("-", "_"): tuple(_values(value)) for key, value in items}


def _values(value: object) -> Iterator[str]:
    items = value if isinstance(value, list) else [value]
    return (str(item) for item in items if not isinstance(item, list | dict) and item != "")


def _said(fields: Mapping[str, tuple[str, ...]], meaning: str) -> tuple[str, ...]:
    return tuple(value for name in field_names(meaning) for value in fields.get(name, ()))


def _first_period(texts: tuple[str, ...]) -> Period | None:
    return next(filter(None, map(_period, texts)), None)


def _period(text: str) -> Period | None:
    """The one day, month or year in a name or a field."""
    if len(years := set(re.findall(r"(?<!\d)(?:19|20)\d\d(?=\D|$|\d{4}(?!\d))", text))) != 1:
        return None
    year = int(*years)
    with suppress(ValueError):
        if day := _ISO_DAY.search(text):
            return (exact := date(year, int(day[3]), int(day[4]))), exact
    words = re.sub(r"[-_]", " ", text)
    if month := _ISO_MONTH.search(text):
        words = f"{calendar_name('months', int(month[2]) - 1)} {year}"
    for moment in (span.value for span in annotate(words, kinds={SpanKind.DATE})):
        if moment and moment.first.year == year and not (moment.year_assumed or moment.ambiguous):
            return moment.first, moment.last
    return date(year, 1, 1), date(year, 12, 31)


def _modified(file: FileRecord) -> Period | None:
    """As of the last ingest. A file that was written just before that has no stamp."""
    with suppress(OSError, ValueError, IndexError, OverflowError):
        stamp = int(file.stamp.split()[1]) if file.stamp else Path(file.path).stat().st_mtime_ns
        return (day := date.fromtimestamp(stamp / 1e9)), day
    return None
