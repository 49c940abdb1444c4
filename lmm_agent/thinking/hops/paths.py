"""Finds a description that is built on a name, such as "the mother of the director of X".

The shared grammar reads the phrase. The question around it need not parse.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from lmm_agent.language.terms import Token, split_pieces, terms
from lmm_agent.logic import forms as f
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.semantics.parsing import phrases_in
from lmm_agent.semantics.predications import DOER, predication_of
from lmm_agent.semantics.prose import Prose
from lmm_agent.thinking.hops.mentions import MARK, Masked
from lmm_agent.thinking.hops.research import Subject
from lmm_agent.thinking.hops.roles import role_linked_by
from lmm_agent.thinking.hops.vocabulary import ANY_DAY, any_of, listed, section, words

HOLE = "Xxz"
"""What stands for the description in the rest of the question."""

MOST_HOPS = 4

_HINT = re.compile(
    r"(?:\bof|\b(?:who|that|which) \w+) (?:\w+ ){0,2}Xx[a-z]|Xx[a-z]'s", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Hop:
    """A noun, or the verb of "the one who founded"."""

    word: str
    is_verb: bool = False


@dataclass(frozen=True, slots=True)
class Path:
    """The ``hops`` that lead from a subject, nearest first, and the ``rest`` of the question."""

    start: Subject
    hops: tuple[Hop, ...]
    rest: str


@cache
def _phrases() -> re.Pattern[str]:
    """Each is joined into one word for the grammar: "place of birth", "paternal grandfather"."""
    events = section("events").values()
    nouns = [noun for e in events for key in ("when", "where") for noun in listed(e.get(key, ""))]
    phrases = sorted([*nouns, *section("chains"), *words("nationality")], key=len, reverse=True)
    return re.compile(rf"\b{any_of(phrases)}\b", re.IGNORECASE)


def path_in(question: Masked) -> Path | None:
    """The longest description, or else the name if there is just one."""
    text = _phrases().sub(lambda found: found[0].replace(" ", "_"), question.text)
    tokens = split_pieces(text)
    try:
        edges = phrases_in(text, Prose(), ANY_DAY) if _HINT.search(text) else []
    except UnclearError:
        return None
    read = [(found, edge) for edge in edges if (found := _read(edge.meaning))]
    # In "did the owner of X work?", "X work" is no compound.
    read = [(found, edge) for found, edge in read if _ends_well(found[1], tokens[: edge.end])]
    if not read:
        mark = MARK.search(text) if len(question.subjects) == 1 else None
        rest = MARK.sub(HOLE, question.text)
        return _with_last_hop(Path(question.subjects[0], (), rest)) if mark else None
    (name, hops), edge = max(read, key=lambda one: (one[1].end - one[1].start, one[1].score))
    if len(hops) > MOST_HOPS:
        return None
    rest = f"{text[: tokens[edge.start].start]}{HOLE}{text[tokens[edge.end - 1].end :]}"
    return _with_last_hop(Path(question.subject(name), hops, rest.replace("_", " ")))


def _with_last_hop(path: Path) -> Path:
    """The question's own verb is a hop too: "who founded ...?", "whom does ... report to?"."""
    asks_who = path.rest.lower().startswith("who")
    clause = predication_of(path.rest, is_question=True) if asks_who else None
    if not clause or clause.is_negated or len(terms(path.rest)) > 2:
        return path
    if clause.asked == DOER and clause.verb != "be" and clause.rest.rstrip("?") == HOLE:
        hop = Hop(path.rest.split()[1].lower(), is_verb=True)
    elif clause.subject == HOLE and (noun := role_linked_by(clause.verb, clause.asked)):
        hop = Hop(noun)
    else:
        return path
    return Path(path.start, (*path.hops, hop), f"Who is {HOLE}?")


def _ends_well(hops: Sequence[Hop], tokens: Sequence[Token]) -> bool:
    """Whether the phrase ends in its name, or in a noun that the name owns."""
    last = max(at for at, token in enumerate(tokens) if MARK.match(token.text))
    after = [token.text.lower() for token in tokens[last + 1 :]]
    is_owned = after[:1] in (["s"], ["'s"], ["'"]) or tokens[last].text.endswith("'s")
    return bool(hops) and (not after or is_owned or " ".join(after) in words("bodies"))


def _read(form: f.Form | None) -> tuple[str, tuple[Hop, ...]] | None:
    """The mark that a phrase is built on and the hops from it, if it has nothing else."""
    match form:
        case f.Entity(text) if MARK.fullmatch(text):
            return text, ()
        case f.Quantified("the", phrase):
            return _read(phrase)
        case f.And((f.Noun(), f.Entity() as name)):  # "the film X"
            return _read(name)
        case f.And((f.Noun(), f.Holds(f.Pronoun(), f.Join(relation, done)))):
            inner = None if relation.is_inverse or relation.preposition else _read(done)
            return inner and (inner[0], (*inner[1], Hop(relation.verb, is_verb=True)))
        case f.Of(f.Noun(_, noun), owner) if inner := _read(owner):
            return inner[0], (*inner[1], Hop(noun.replace("_", " ")))
    return None
