"""Reads a question about a database whose sample may lack the texts that it names.

The question is read on the sample. Whatever may be a name is then looked up, first as a whole cell
and then inside cells, and the question is read again with what was found. A name is never taken
for just those of its cells that the sample happens to have.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby

from lmm_agent.core import limits
from lmm_agent.lexicon import Lexicon
from lmm_agent.logic import forms as f
from lmm_agent.tables import query as q
from lmm_agent.tables.catalogue import Catalogue, TableSchema
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.english.reading import QuestionReading, read_in_turn
from lmm_agent.tables.linking.graph import MAX_HOPS, SHORTLIST, graph_of
from lmm_agent.tables.linking.senses import Holder
from lmm_agent.tables.linking.words import Word, is_function_word, is_vocabulary, split
from lmm_agent.tables.table import Table

_LONGEST_NAME = 10
_ROUNDS = 3
_CHUNK = re.compile(r"\S+")
_AROUND = re.compile(r"^\W+|(?:['’]s)?\W*$")

_Place = tuple[TableSchema, str]
_Pieces = frozenset[str]


def read_widely(
    question: str, earlier: Sequence[str], catalogue: Catalogue, lexicon: Lexicon, today: date
) -> QuestionReading:
    """As ``read_in_turn``, but it may wait for a database. A look-up that fails is a refusal."""
    widening = _Widening(catalogue, lexicon, today)
    try:
        for at, text in enumerate(earlier):
            widening.read(text, earlier[:at])
        return widening.read(question, earlier)
    except QueryError as error:
        reading = read_in_turn(question, earlier, catalogue, lexicon, today)
        return replace(reading, plan=None, refusal=str(error))


class _Widening:
    """The texts found so far, and the sets of pieces whose every text is among them."""

    def __init__(self, catalogue: Catalogue, lexicon: Lexicon, today: date) -> None:
        self._catalogue, self._lexicon, self._today = catalogue, lexicon, today
        self._wider = {table: table for table in catalogue.tables}
        self._exhausted: set[_Pieces] = set()
        self._deadline = time.monotonic() + limits.MAX_QUERY_SECONDS

    def read(self, question: str, earlier: Sequence[str]) -> QuestionReading:
        from lmm_agent.tables.sources.lookup import equal_to

        reading = self._read(question, earlier)
        if reading.is_order:
            return reading
        if texts := {*_spellings(question, _suspects(question, reading, with_whole=True))}:
            self._add(self._places(reading), lambda table, name: equal_to(table, name, texts))
            reading = self._read(question, earlier)
        for _ in range(_ROUNDS):
            runs = _runs(question, _suspects(question, reading, with_whole=False))
            runs = [run for run in runs if not any(known <= run for known in self._exhausted)]
            if not runs:
                return reading
            for run in runs:
                self._look_inside(run, self._places(reading))
            reading = self._read(question, earlier)
        raise QueryError("It is not clear which words are a name. Give the name in full.")

    def _look_inside(self, pieces: _Pieces, places: Sequence[_Place]) -> None:
        from lmm_agent.tables.sources.lookup import containing

        if self._add(places, lambda t, name: containing(t, name, pieces, needs_all=False)):
            self._exhausted.update(frozenset([piece]) for piece in pieces)
        elif len(pieces) > 1 and self._add(
            places, lambda t, name: containing(t, name, pieces, needs_all=True)
        ):
            self._exhausted.add(pieces)
        else:
            named = " and ".join(f'"{piece}"' for piece in sorted(pieces))
            raise QueryError(
                f"More than {limits.MAX_LOOKED_UP:,} texts of a column have {named}. "
                "Give the name in full."
            )

    def _add(
        self, places: Sequence[_Place], find: Callable[[TableSchema, str], list[str] | None]
    ) -> bool:
        """Take in what is found in each place, unless one of them has too much."""
        wider = dict(self._wider)
        for table, name in places:
            if time.monotonic() > self._deadline:
                raise QueryError("Looking for that name in the database takes too long.")
            if (found := find(table, name)) is None:
                return False
            known = wider[table].values.get(name, ())
            if new := sorted(set(found).difference(known, table.sample.column(name).labels)):
                if len(known) + len(new) > limits.MAX_LOOKED_UP:
                    return False
                values = {**wider[table].values, name: (*known, *new)}
                wider[table] = replace(table, sample=_copy(table.sample), values=values)
        self._wider = wider
        return True

    def _places(self, reading: QuestionReading) -> list[_Place]:
        """The columns to look in: those of the tables nearest to the ones that are named."""
        graph = graph_of(self._catalogue, self._lexicon)
        senses = (s for part in _parts(reading) for s in _referents(part) if s.schema is not None)
        names = {sense.schema.name for sense in senses}
        named = [schema for schema in graph.tables if schema.name in names]

        def distance(table: TableSchema) -> int:
            hops = (graph.distance(schema, graph.schemas[table]) for schema in named)
            return min((n for n in hops if n is not None), default=MAX_HOPS + 1)

        tables = sorted((t for t in self._catalogue.tables if t.partial), key=distance)
        near = [table for table in tables if not named or distance(table) <= MAX_HOPS]
        return [(table, name) for table in near[:SHORTLIST] for name in sorted(table.partial)]

    def _read(self, question: str, earlier: Sequence[str]) -> QuestionReading:
        catalogue, wider = self._catalogue, self._wider
        if any(table is not other for table, other in wider.items()):
            keys = (
                replace(k, child=wider[k.child], parent=wider[k.parent]) for k in catalogue.keys
            )
            catalogue = Catalogue(tuple(wider.values()), tuple(keys))
        return read_in_turn(question, earlier, catalogue, self._lexicon, self._today)


def _suspects(question: str, reading: QuestionReading, *, with_whole: bool) -> list[Word]:
    """The words that may be of a text beyond the sample.

    A category, such as a region, is settled. The whole name of a row is settled only once no other
    table can have it: an album may be called after its artist.
    """
    is_read = reading.plan is not None and not (reading.doubt or reading.notes)
    named: set[str] = set()
    placed: set[str] = set()
    for part in _parts(reading):
        if isinstance(part, f.Entity):
            holders = _holders(part, reading)
            is_whole = all(holder.is_whole for holder in holders)
            is_category = is_read and is_whole and not any(map(_may_name_others, holders))
            is_settled = is_category if with_whole else is_whole
            (placed if is_settled else named).update(word.word for word in split(part.text))
        elif isinstance(part, f.Value):  # which may be a code, if it fits no column
            placed.update(word.word for word in split(part.text) if is_read or not with_whole)
        elif isinstance(part, f.Noun | f.Property) and _referents(part):
            placed.update(word.word for word in split(part.text))

    def is_suspect(word: Word) -> bool:
        if word.is_mark or word.word in placed - named:
            return False
        if word.word in named or (word.start > 0 and word.text.istitle() and word.text != "I"):
            return True
        return not (is_read or is_function_word(word) or is_vocabulary(word))

    return list(filter(is_suspect, split(question)))


def _parts(reading: QuestionReading) -> Iterator[object]:
    return f.walk(reading.attempt.form) if reading.attempt else iter(())


def _referents(part: object) -> list[Holder]:
    """What a word of the form is linked to in some table, guesses aside."""
    referent = getattr(part, "referent", None)
    found = referent if isinstance(referent, tuple) else ()
    return [each for each in found if getattr(each, "how", "") != "guess" and each.schema]


def _holders(entity: f.Entity, reading: QuestionReading) -> list[Holder]:
    """Those of the entity's that a plan uses, or with no plan the likeliest."""
    plans = (reading.plan, *reading.rivals) if reading.plan else ()
    tests = (p for plan in plans for p in q.parts_of(plan.query, deep=True))
    used = {
        (test.field.column, value)
        for test in tests
        if isinstance(test, q.OneOf) and isinstance(test.values, tuple)
        for value in test.values
    }
    holders = _referents(entity)
    chosen = [h for h in holders if any((h.facet.name, cell) in used for cell in h.cells[0][1])]
    return chosen or holders[:1]


def _may_name_others(holder: Holder) -> bool:
    """Whether the cell's column has more different texts than a category has."""
    column = holder.facet.column
    return len(column.labels) * 2 > len(column)


def _chunks(question: str, suspects: Sequence[Word]) -> list[tuple[re.Match[str], bool]]:
    """What stands between spaces, and whether it has a suspect. "K77" is two words, one name."""
    return [
        (chunk, any(chunk.start() <= word.start < chunk.end() for word in suspects))
        for chunk in _CHUNK.finditer(question)
    ]


def _spellings(question: str, suspects: Sequence[Word]) -> Iterator[str]:
    """Every stretch of the question that has a suspect, in the cases that names are stored in."""
    chunks = _chunks(question, suspects)
    for at, (first, _) in enumerate(chunks):
        has_suspect = False
        for last, is_suspect in chunks[at : at + _LONGEST_NAME]:
            has_suspect |= is_suspect
            written = question[first.start() : last.end()].rstrip("?")
            for text in (written, _AROUND.sub("", written)) if has_suspect else ():
                yield from (text, text.lower(), text.upper(), text.title())


def _runs(question: str, suspects: Sequence[Word]) -> list[_Pieces]:
    """The suspects that stand together, each without a plural's ending."""
    runs = groupby(_chunks(question, suspects), key=lambda pair: pair[1])
    bare = ([_AROUND.sub("", chunk[0]).lower() for chunk, _ in run] for is_, run in runs if is_)
    return [frozenset(p.removesuffix("s") if len(p) > 3 else p for p in run) for run in bare]


def _copy(sample: Table) -> Table:
    """What is known of a table's words is kept by its identity, so more texts need another."""
    return Table.from_columns(sample.columns, name=sample.name, source=sample.source)
