"""The policy that orders candidates: a list of named rules, each worth from 0 to its weight."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from lmm_agent.knowledge.answers.candidates import Candidate
from lmm_agent.knowledge.answers.cues import expected_spans, points_back
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.language.questions import Expected

SHORTLIST = 10
"""Only this many candidates, the best by the word rules, are read token by token."""

Rule = Callable[[Candidate], float]


class Ranked(NamedTuple):
    """A candidate, its score, and what each rule gave towards that."""

    candidate: Candidate
    score: float
    points: dict[str, float]


def covers_question(c: Candidate) -> float:
    """It holds the question's words, the rare ones counting most."""
    return c.share(c.mentions)


def covers_with_antecedent(c: Candidate) -> float:
    """It holds them when read under its headings and header row, after the sentence before."""
    return c.share(c.in_context, c.previous.mentions) if c.previous else c.share(c.in_context)


def pronoun_supplies_rest(c: Candidate) -> float:
    """It opens with "It" or "They", and the sentence before holds the words that it lacks."""
    return covers_with_antecedent(c) - c.share(c.in_context) if points_back(c) else 0.0


def stands_out(c: Candidate) -> float:
    """The words that it holds are in few other sentences of its passage."""
    others = zip(*(other.mentions for other in c.setting.candidates), strict=True)
    return c.share(tuple(s / max(sum(all_), 1) for s, all_ in zip(c.mentions, others, strict=True)))


def holds_many_words(c: Candidate) -> float:
    """It holds many of the question's words, however common."""
    return sum(c.in_context) / len(c.in_context)


def passage_covers(c: Candidate) -> float:
    """Its passage as a whole is about the question."""
    return c.share(c.setting.mentions)


def passage_ranks_high(c: Candidate) -> float:
    """The search liked its passage."""
    return c.setting.rank


def opens_matching_section(c: Candidate) -> float:
    """The heading above says what the question says and little else, and this comes first."""
    setting = c.setting
    if not setting.passage.headings or not setting.heading_terms:
        return 0.0
    fit = min(sum(setting.heading) / len(setting.heading_terms), 1.0)
    return fit * c.share(setting.heading) / (1 + c.number)


def says_nothing_new(c: Candidate) -> float:
    """It is a question, a header row or a bare label, so it cannot be the answer."""
    is_label = len(c.terms) <= sum(map(bool, c.in_context)) or c.kind is BlockKind.HEADING
    return float(
        c.text.endswith("?")
        or c.kind is BlockKind.HEADER_ROW
        or (is_label and not c.text.endswith(":"))
    )


def is_code(c: Candidate) -> float:
    """Code holds many words by chance; the prose that introduces it is the better guide."""
    return float(c.kind is BlockKind.CODE)


def keeps_word_order(c: Candidate) -> float:
    """Words that are neighbours in the question are neighbours here."""
    asked = set(pairwise(concept.term for concept in c.query.concepts))
    found = pairwise(
        c.matches[at].term if at in c.matches else "" for at, t in enumerate(c.tokens) if t.term
    )
    return len(asked.intersection(found)) / len(asked) if asked else 0.0


def words_are_near(c: Candidate) -> float:
    """The question's words stand close together."""
    best = 0.0
    for start in c.matches:
        near = {k.term: k.weight for at, k in c.matches.items() if start <= at < start + 10}
        best = max(best, sum(near.values()))
    return best / c.query.weight


def has_expected_kind(c: Candidate) -> float:
    """It holds a date for "when", a number for "how many", a cause for "why", and so on."""
    if c.query.question.expected is Expected.STEPS:
        following = c.following
        return float(following is not None and following.kind in (BlockKind.CODE, BlockKind.ITEM))
    return float(bool(expected_spans(c)))


def has_date_or_number(c: Candidate) -> float:
    """Dates and numbers are recognised more surely than other kinds, so they count again."""
    is_sure = c.query.question.expected in (Expected.DATE, Expected.NUMBER, Expected.FREQUENCY)
    return has_expected_kind(c) if is_sure else 0.0


def same_wording(c: Candidate) -> float:
    """It has the question's very words, endings and function words included."""
    words, asked = {token.word for token in c.tokens}, c.query.question.tokens
    return sum(token.word in words for token in asked) / len(asked)


def is_long(c: Candidate) -> float:
    """A long sentence holds more of any question's words by chance."""
    return min(len(c.terms) / 40, 1.0)


WORD_RULES: Sequence[tuple[Rule, float]] = (
    (covers_question, 1.0),
    (covers_with_antecedent, 3.0),
    (pronoun_supplies_rest, 2.0),
    (stands_out, 1.0),
    (holds_many_words, 2.0),
    (passage_covers, 2.0),
    (passage_ranks_high, 3.0),
    (opens_matching_section, 3.0),
    (says_nothing_new, -2.0),
    (is_code, -0.5),
    (is_long, -1.0),
)
TOKEN_RULES: Sequence[tuple[Rule, float]] = (
    (same_wording, 3.0),
    (keeps_word_order, 0.5),
    (words_are_near, 1.0),
    (has_expected_kind, 1.0),
    (has_date_or_number, 1.5),
)


def rank(candidates: Sequence[Candidate]) -> list[Ranked]:
    """The best candidates, best first. Equal scores keep the order given."""
    unscored = [Ranked(c, 0.0, {}) for c in candidates if any(c.in_context)]
    return _apply(TOKEN_RULES, _apply(WORD_RULES, unscored)[:SHORTLIST])


def _apply(rules: Sequence[tuple[Rule, float]], entries: Sequence[Ranked]) -> list[Ranked]:
    scored = []
    for candidate, _, earlier in entries:
        points = earlier | {rule.__name__: weight * rule(candidate) for rule, weight in rules}
        scored.append(Ranked(candidate, round(sum(points.values()), 6), points))
    return sorted(scored, key=lambda entry: -entry.score)
