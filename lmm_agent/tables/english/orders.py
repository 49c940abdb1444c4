"""Tells an order to act, which is no table's business, from a terse question."""

from __future__ import annotations

from lmm_agent.tables.english.meanings import Filter, Mark
from lmm_agent.tables.english.parsing import Parse
from lmm_agent.tables.english.values import WHOLE_CELL
from lmm_agent.tables.english.words import gap_words


def is_order(parse: Parse) -> bool:
    """Whether the request is like "sell Osprey", and not like "order count by month"."""
    words = parse.words
    at = next(
        (at for at, word in enumerate(words) if word.word not in gap_words("before_orders")), 0
    )
    if words[at].word not in gap_words("orders") or not _has_object(parse, at):
        return False
    is_plain = all(isinstance(p.meaning, Filter) for p in parse.phrases if p.start > at)
    if _is_noun(parse, at):  # "email Ann" may ask for her address, but not "email Ann the bill"
        return is_plain and bool(parse.unused())
    opening = next((p for p in parse.phrases if p.start <= at < p.end), None)
    if opening and not isinstance(opening.meaning, Filter):  # "return the names", "order by age"
        return is_plain and opening.end == at + 1 and not isinstance(opening.meaning, Mark)
    return is_plain or words[at].term not in gap_words("verbs")


def _has_object(parse: Parse, at: int) -> bool:
    """Unlike "pay for Ann" and "pay over 50k"."""
    if any(edge.symbol == "COMPARE" and edge.start == at + 1 for edge in parse.links):
        return False
    return at + 1 < len(parse.words) and parse.words[at + 1].word not in gap_words("after_nouns")


def _is_noun(parse: Parse, at: int) -> bool:
    """Whether the table has the word in its name or header, or at the start of a cell."""
    word, schema = parse.words[at], parse.schema
    cells = (edge for edge in parse.links if edge.symbol == "VALUE" and edge.start == at)
    is_named = word.term in schema.own or bool(
        {word.word, f"{word.word}s"} & {*schema.headers.words}
    )
    return is_named or any(edge.score >= WHOLE_CELL for edge in cells)
