"""Reads a sentence as the acts that the grammar allows, the likeliest first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from operator import itemgetter
from typing import NamedTuple

from lmm_agent.language.terms import Token, split_pieces
from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Act, Ask
from lmm_agent.semantics import claims, modifiers, noun_phrases, predicates, sentences
from lmm_agent.semantics.chart import LEAST_SKIP, Chart
from lmm_agent.semantics.domain import Domain, Edge, UnclearError
from lmm_agent.semantics.keywords import link_keywords, word_set
from lmm_agent.semantics.quantities import link_quantities

RULES = (claims, modifiers, noun_phrases, predicates, sentences)
"""The modules that give the grammar's rules their meanings. Importing them registers those."""

Assemble = Callable[[Sequence[Edge], Sequence[Token]], f.Form]

MAX_WORDS = 70
MAX_READINGS = 8

_HOPELESS = 2.0  # so far behind the best, a reading of a question is never tried
_PART, _STRAY = -0.3, -0.25  # for each part, and for a phrase that nothing ties to the rest


@dataclass(frozen=True, slots=True)
class Analysis:
    """One meaning of a sentence. ``skipped`` are the places of the tokens that it passes over.

    ``parts`` counts the pieces that it was put together from: 1 if the grammar read it whole.
    """

    act: Act
    score: float
    skipped: tuple[int, ...] = ()
    parts: int = 1


@dataclass(frozen=True, slots=True)
class Parse:
    """The readings of a text, and every link that was considered on the way."""

    text: str
    tokens: tuple[Token, ...]
    links: tuple[Edge, ...]
    readings: tuple[Analysis, ...]


class _Path(NamedTuple):
    score: float
    parts: tuple[Edge, ...] = ()
    skipped: tuple[int, ...] = ()


def parse(text: str, domain: Domain, today: date) -> Parse:
    """The readings of a whole sentence: a question, a statement, an order or a definition.

    There are none if the grammar does not cover it. Past a limit it is an ``UnclearError``.
    """
    tokens, links, chart = _chart(text, domain, today, "act")
    skips = [domain.skip(at) for at in range(len(tokens))]
    readings = []
    for edge in (edge for start in range(len(tokens)) for edge in chart.edges(start, "act")):
        outside = [*range(edge.start), *range(edge.end, len(tokens))]
        if all(skips[at] >= LEAST_SKIP for at in outside):
            score = edge.score + sum(skips[at] for at in outside)
            readings.append(Analysis(edge.meaning, score, tuple(sorted({*outside, *edge.skipped}))))
    readings.sort(key=lambda reading: -reading.score)
    return Parse(text, tokens, links, _first_few(readings))


def parse_question(
    text: str, domain: Domain, today: date, assemble: Assemble | None = None
) -> Parse:
    """The readings of a text that is known to ask for something, however terse or broken.

    Each is an ``Ask``. A fragment such as "and in 2024?" has ``Unknown("thing")`` for its head.
    ``assemble`` makes one form of the parts, in the place of ``assembled``.
    """
    assemble = assemble or assembled
    tokens, links, chart = _chart(text, domain, today, "part")
    paths: list[list[_Path]] = [[] for _ in tokens] + [[_Path(0.0)]]
    for at in reversed(range(len(tokens))):
        skip = domain.skip(at)
        steps: list[tuple[float, Edge | None, _Path]]
        steps = [(path.score + skip, None, path) for path in paths[at + 1]]
        is_untied = _word_before(at, tokens) not in ("", "and", ",")
        for edge in chart.edges(at, "part"):
            score = edge.score + _PART + _STRAY * (is_untied and edge.meaning.role == "mentioned")
            steps += [(score + path.score, edge, path) for path in paths[edge.end]]
        steps.sort(key=itemgetter(0), reverse=True)
        paths[at] = [
            _Path(score, (edge, *rest.parts), edge.skipped + rest.skipped)
            if edge
            else _Path(score, rest.parts, (at, *rest.skipped))
            for score, edge, rest in steps[: 2 * MAX_READINGS]
            if score >= steps[0][0] - _HOPELESS
        ]
    readings = (
        Analysis(Ask(assemble(path.parts, tokens)), path.score, path.skipped, len(path.parts))
        for path in paths[0]
    )
    return Parse(text, tokens, links, _first_few(readings))


def phrases_in(text: str, domain: Domain, today: date) -> list[Edge]:
    """Every noun phrase that can be read anywhere in a text, whether or not the rest can."""
    tokens, _, chart = _chart(text, domain, today, "phrase")
    return [edge for start in range(len(tokens)) for edge in chart.edges(start, "phrase")]


def _chart(
    text: str, domain: Domain, today: date, goal: str
) -> tuple[tuple[Token, ...], tuple[Edge, ...], Chart]:
    tokens = tuple(split_pieces(text))
    if not 0 < len(tokens) <= MAX_WORDS:
        raise UnclearError(f"A request has from 1 to {MAX_WORDS} words.")
    given = [*link_keywords(tokens), *link_quantities(text, tokens, today)]
    links = tuple(domain.link(text, tokens, given))
    return tokens, links, Chart(domain, len(tokens), links, goal, is_pruned=True)


def _first_few(readings: Iterable[Analysis]) -> tuple[Analysis, ...]:
    distinct: list[Analysis] = []
    for reading in readings:
        if all(reading.act != other.act for other in distinct):
            distinct.append(reading)
        if len(distinct) == MAX_READINGS:
            break
    return tuple(distinct)


def _word_before(at: int, tokens: Sequence[Token]) -> str:
    words = (token.word for token in reversed(tokens[:at]))
    return next((word for word in words if word not in word_set("articles")), "")


def assembled(parts: Sequence[Edge], tokens: Sequence[Token]) -> f.Form:
    """One form from the parts: what is asked for, narrowed by all the rest."""
    ranked = (
        p for role in ("asked", "mentioned", "valued") for p in parts if p.meaning.role == role
    )
    first = next(ranked, None)
    asked: list[f.Form] = []
    rest: list[f.Form] = []
    for part in parts:
        role, form = part.meaning
        before = _word_before(part.start, tokens)
        if role == "added":
            rest.append(form)
        elif part is not first and (
            role == "valued" or (role == "mentioned" and not (asked and before in ("and", ",")))
        ):
            rest.append(f.Join(f.Relation(), form))
        elif role == "mentioned" and asked and noun_phrases.is_parallel(asked[-1], form):
            rest.append(f.Join(noun_phrases.HAVE, form))
        elif len(asked) == 1 and before in (".", "?") and _is_plain(asked[0]):
            asked = [f.Of(form, asked[0])]  # "Which shops sell tea? Give their names."
        else:
            asked += form.parts if isinstance(form, f.Several) else (form,)
    head = f.Several(tuple(asked)) if len(asked) > 1 else (*asked, f.Wh("thing"))[0]
    for modifier in rest:
        is_outer = isinstance(f.conjuncts(modifier)[0], f.Order | f.Adverb)
        head = f.conjoin(head, modifier) if is_outer else noun_phrases.narrowed(head, modifier)
    return head


def _is_plain(phrase: f.Form) -> bool:
    head = f.conjuncts(phrase)[0]
    return isinstance(head, f.Noun | f.Wh) or (isinstance(head, f.Superlative) and bool(head.sense))
