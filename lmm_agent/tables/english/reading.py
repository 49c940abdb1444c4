"""From a question and some tables to the workflow that answers it, or to why none does."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.language.terms import term_of
from lmm_agent.lexicon import Lexicon
from lmm_agent.tables.engine.errors import QueryError
from lmm_agent.tables.engine.workflow import Workflow
from lmm_agent.tables.english.composing import compose
from lmm_agent.tables.english.followups import amend, has_loose_pronoun, is_follow_up
from lmm_agent.tables.english.leftovers import (
    UnlinkedError,
    doubtful_words,
    refuse_unsupported,
    unlinked,
)
from lmm_agent.tables.english.meanings import Mark, Mention, UnclearError
from lmm_agent.tables.english.naming import naming_of
from lmm_agent.tables.english.orders import is_order
from lmm_agent.tables.english.parsing import Parse, is_idle, parse
from lmm_agent.tables.english.plan import Plan
from lmm_agent.tables.english.schema import schema_of
from lmm_agent.tables.english.sketch import Sketch, sketch
from lmm_agent.tables.english.soundness import check
from lmm_agent.tables.english.words import Word, is_function_word, split
from lmm_agent.tables.table import Table

MAX_QUESTION_WORDS = 70
_TABLES_TRIED = 3
_NO_ANTECEDENT = "There is no earlier answer to say which rows are meant. Name them."
_WORKED_OUT = ("sum", "mean", "median")
_OVER_ROWS = ("SCALE_EXTREME", "_COUNT", "ROWS")
_ANCHORS, _OWN_ANCHORS, _MOSTLY = 2, 3, 0.6


@dataclass(frozen=True, slots=True)
class Reading:
    """How a question was read against one table: a ``workflow``, or else a ``refusal``.

    ``coverage`` is the share of the question's content words that mean something in the table,
    and ``anchors`` counts the phrases that name the table, its columns or its values. ``notes``
    tell the asker of each word that was respelt or passed over, and of each unit assumed. A
    question ``refers_back`` if only a pronoun says which rows it is about.
    """

    table: Table
    workflow: Workflow | None = None
    refusal: str = ""
    coverage: float = 0.0
    anchors: int = 0
    notes: tuple[str, ...] = ()
    sketch: Sketch | None = None
    score: float = 0.0
    unlinked: tuple[str, ...] = ()
    amends: bool = False
    names_column: bool = False
    refers_back: bool = False
    is_order: bool = False

    @property
    def is_about_table(self) -> bool:
        """Whether the question is more likely put to the table than to anything else."""
        least = 1.0 if self.workflow else _MOSTLY
        return self.amends or (self.anchors >= _ANCHORS and self.coverage >= least)

    @property
    def is_beyond_doubt(self) -> bool:
        """Whether nothing else should answer a question that the table has refused."""
        is_plain = self.is_about_table and self.names_column and self.anchors >= 2 * _ANCHORS
        # "And the wifi password?" opens like a fragment, but may be for the documents.
        return is_plain or (self.amends and bool(self.anchors or not self.unlinked))


def read_in_turn(
    question: str, earlier: Sequence[str], tables: Sequence[Table], lexicon: Lexicon, today: date
) -> Reading:
    """Read a question after the ``earlier`` ones, which it may amend."""
    previous = None
    for text in earlier:
        reading = read(text, tables, lexicon, today, previous)
        if reading.workflow is not None or not reading.amends:  # a refused fragment changes nothing
            previous = reading if reading.workflow else None
    reading = read(question, tables, lexicon, today, previous)
    if earlier and previous is None and reading.refers_back:
        return replace(reading, workflow=None, refusal=_NO_ANTECEDENT)
    return reading


def read(
    question: str,
    tables: Sequence[Table],
    lexicon: Lexicon,
    today: date,
    previous: Reading | None = None,
) -> Reading:
    """The best reading against any of the tables, of which there is at least one.

    A fragment such as "and for Chinstrap?" amends the ``previous`` reading. "Last month" counts
    from ``today``.
    """
    words = split(question := without_courtesy(question))
    if not 0 < len(words) <= MAX_QUESTION_WORDS:
        reason = f"A question about a table has from 1 to {MAX_QUESTION_WORDS} words."
        return Reading(tables[0], refusal=reason)
    if previous is not None and previous.table in tables:
        amended = _read(question, words, previous.table, lexicon, today, previous.sketch)
        if amended.amends:
            return amended
    likeliest = _likeliest(words, tables, lexicon)
    readings = [_read(question, words, table, lexicon, today, None) for table in likeliest]
    readings.sort(key=lambda reading: (reading.workflow is None, -reading.score))
    return _among(readings, tables, lexicon)


def _likeliest(words: Sequence[Word], tables: Sequence[Table], lexicon: Lexicon) -> list[Table]:
    if len(tables) == 1:
        return list(tables)
    terms = {word.term for word in words if not is_function_word(word)}
    values = naming_of(lexicon).values
    terms.update(term_of(name) for word in words for name in values.get(word.word, ()))

    def overlap(table: Table) -> int:
        schema = schema_of(table, lexicon)
        named = terms & (schema.own | schema.headers.terms)
        return sum(map(schema.knows, terms)) + len(named) + 2 * len(terms & schema.own)

    ranked = sorted(((overlap(table), table) for table in tables), key=lambda pair: -pair[0])
    return [table for shared, table in ranked[:_TABLES_TRIED] if shared] or [
        *tables[:_TABLES_TRIED]
    ]


def _among(readings: list[Reading], tables: Sequence[Table], lexicon: Lexicon) -> Reading:
    """The best reading, unless it needs a second table or another fits just as well."""
    best = readings[0]
    if best.workflow is None:
        for other in tables if best.anchors and best.unlinked else ():
            if other is not best.table and all(map(schema_of(other, lexicon).knows, best.unlinked)):
                reason = (
                    f"The question needs both {best.table.name} and {other.name}, and tables are "
                    "not joined. Ask about one at a time, or join them first."
                )
                return replace(best, refusal=reason)
        return best
    rivals = [r.table.name for r in readings if r.workflow and best.score - r.score < 1e-6]
    if len(rivals) > 1:
        reason = f"The question fits {' and '.join(rivals)} equally well. Name the table."
        return replace(best, workflow=None, refusal=reason)
    return best


def _read(
    question: str,
    words: list[Word],
    table: Table,
    lexicon: Lexicon,
    today: date,
    previous: Sketch | None,
) -> Reading:
    reading = Reading(table)
    try:
        parsed = parse(question, words, schema_of(table, lexicon), today)
        coverage, anchors = _fit(parsed)
        named = any(edge.symbol == "COLUMN" and edge.score > 1 for edge in parsed.links)
        reading = Reading(
            table, coverage=coverage, anchors=anchors, score=parsed.score, names_column=named
        )
        if is_order(parsed):
            reason = "A table answers questions, and does not carry out orders."
            return Reading(table, refusal=reason, is_order=True)
        found = sketch(parsed)
        if previous is not None and is_follow_up(parsed, found):
            found = amend(previous, found, is_of_rows=has_loose_pronoun(parsed, found))
            reading = replace(reading, amends=True)
            if not (parsed.phrases or parsed.unused()):
                raise UnclearError("The question names no column to show and no figure to compute.")
        refuse_unsupported(parsed)
        doubtful = doubtful_words(parsed)
        workflow, plan = _composed(found, table, parsed, doubtful)
        if doubtful and (reading.amends or not found.filters or not plan.is_of_one_row()):
            raise unlinked(parsed, doubtful)
        if not (reading.amends or found.filters) and has_loose_pronoun(parsed, found):
            reading = replace(reading, refers_back=True)
            if not (found.rankings or found.figures or plan.groups or found.orderings):
                raise UnclearError(_NO_ANTECEDENT)
        notes = (*_notes(words, parsed), *check(workflow, parsed))
    except UnlinkedError as error:
        return replace(reading, refusal=str(error), unlinked=tuple(error.terms))
    except (UnclearError, QueryError) as error:
        return replace(reading, refusal=str(error))
    return replace(reading, workflow=workflow, sketch=found, notes=notes)


def _composed(
    found: Sketch, table: Table, parsed: Parse, doubtful: list[int]
) -> tuple[Workflow, Plan]:
    """An unknown word is the likelier cause of any other trouble, so it is named first."""
    try:
        return compose(found, table, parsed.schema)
    except UnclearError:
        if doubtful:
            raise unlinked(parsed, doubtful) from None
        raise


def _fit(parsed: Parse) -> tuple[float, int]:
    content = {at for at, word in enumerate(parsed.words) if not is_idle(word)}
    content -= {
        at for p in parsed.phrases if isinstance(p.meaning, Mark) for at in range(p.start, p.end)
    }
    unused = set(parsed.unused())
    anchored: set[int] = set()
    anchors = 0
    for edge in sorted(parsed.links, key=lambda edge: -edge.score):
        span = set(range(edge.start, edge.end))
        is_own = isinstance(edge.meaning, Mention) and edge.meaning.own
        is_solid = edge.symbol in ("COLUMN", "VALUE") and edge.score >= len(span)
        if (is_own or is_solid) and span.isdisjoint(anchored | unused):
            anchored |= span
            anchors += _OWN_ANCHORS if is_own else 1
    # "Total fees" is a sum to work out, where "fees" or "the maximum fee" may be in a document.
    sums = (e for e in parsed.links if e.symbol == "AGGREGATE" and e.meaning in _WORKED_OUT)
    anchors += anchors == 1 and any(edge.end in anchored for edge in sums)
    # So is "the cheapest tent", "how many tents" or "list the tents", where "a tent" is not.
    anchors += anchors == 1 and any(edge.symbol in _OVER_ROWS for edge in parsed.links)
    return 1 - len(unused & content) / max(len(content), 1), anchors


def _notes(words: list[Word], parsed: Parse) -> tuple[str, ...]:
    pairs = zip(words, parsed.words, strict=True)
    notes = [
        f'"{typed.text}" was read as "{meant.word}".' for typed, meant in pairs if typed != meant
    ]
    if passed := [f'"{parsed.words[at].text}"' for at in parsed.unused()]:
        notes.append(f"Not in the table, and not used: {', '.join(passed)}.")
    return tuple(notes)
