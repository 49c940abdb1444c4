"""The policy that orders candidates: a list of named rules, each worth from 0 to its weight."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from lmm_agent.knowledge.answers.candidates import Candidate
from lmm_agent.knowledge.answers.conflicts import gives_the_other_side, other_side_in, sibling_in
from lmm_agent.knowledge.answers.cues import (
    expected_spans,
    gives_measure,
    is_aside,
    is_instruction,
    listed_words,
    points_back,
    shows_steps,
)
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.language.questions import Expected

SHORTLIST = 14
"""Only this many candidates, the best by the word rules, are read token by token."""

_STATES_SOMETHING = re.compile(r"[.:!]$|[:–—] |.{3}\d")

Rule = Callable[[Candidate], float]


class Ranked(NamedTuple):
    """A candidate, its score, and what each rule gave towards that."""

    candidate: Candidate
    score: float
    points: dict[str, float]


def covers_question(c: Candidate) -> float:
    """It holds the question's words, the rare ones counting most.

    It is read as a person would: under its headings, and after the sentence before.
    """
    previous = c.previous
    return c.share(c.in_context, previous.mentions) if previous else c.share(c.in_context)


def covers_all(c: Candidate) -> float:
    """With its headings, it lacks none of the topic words."""
    pairs = zip(c.query.concepts, c.in_context, strict=True)
    return float(all(found or concept.is_light for concept, found in pairs))


def pronoun_supplies_rest(c: Candidate) -> float:
    """It opens with "It" or "They", and the sentence before holds the words that it lacks."""
    return covers_question(c) - c.share(c.in_context) if points_back(c) else 0.0


def holds_implied_word(c: Candidate) -> float:
    """It says "length" or "days" for "how long"."""
    return float(not c.query.question.implied.isdisjoint(c.terms))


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
    """The heading or label just above says what the question says and little else."""
    line = c.previous
    is_named = line and any(line.mentions) and line.is_label
    label_fit = c.query.fit(line.mentions, len(line.terms)) if line and is_named else 0.0
    return max(c.setting.heading_fit / (1 + c.number), label_fit)


def holds_little_else(c: Candidate) -> float:
    return sum(c.mentions) / max(len(c.terms), len(c.mentions), 4)


def names_the_focus(c: Candidate) -> float:
    """It mentions the noun that is asked for: "protocol" in "which protocol is used?"."""
    head = c.query.question.head
    pairs = zip(c.query.concepts, c.in_context, strict=True)
    return float(any(found and head and concept.term == head.term for concept, found in pairs))


def title_fits(c: Candidate) -> float:
    """Its document's title says what the question says and little else."""
    return c.setting.title_fit


def comes_early(c: Candidate) -> float:
    """Documents and passages say the main thing first."""
    return (2 + 1 / (1 + c.number)) / 3 / (1 + c.setting.passage.number)


def lacks_names(c: Candidate) -> float:
    """Its passage lacks a name that the question gives."""
    pairs = zip(c.query.concepts, c.setting.mentions, strict=True)
    return sum([one.weight for one, found in pairs if one.is_name and not found]) / c.query.weight


def only_refers_on(c: Candidate) -> float:
    """It is a cross-reference, an aside or an entry in a table of contents."""
    kind = c.kind
    if kind is BlockKind.ITEM and not _STATES_SOMETHING.search(c.text):
        is_answered = c.is_label and c.following is not None and c.following.kind is not kind
        return float(not is_answered)
    return float(kind in (BlockKind.HEADING, BlockKind.HEADER_ROW) or is_aside(c))


def is_history(c: Candidate) -> float:
    """A log of changes mentions everything, and answers only questions about changes."""
    return float(c.setting.is_history)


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
    return max((_weight_within(c, range(at, at + 10)) for at in c.matches), default=0.0)


def has_expected_kind(c: Candidate) -> float:
    """It holds a date for "when", a number for "how many", a cause for "why", and so on."""
    if c.query.question.expected is Expected.STEPS:
        return float(shows_steps(c))
    if c.query.question.expected is Expected.YES_OR_NO:
        return float(any(token.word in listed_words("verdicts") for token in c.tokens))
    return float(bool(expected_spans(c)))


def has_expected_unit(c: Candidate) -> float:
    return float(gives_measure(c))


def figure_is_near(c: Candidate) -> float:
    """The date or number that is expected stands close to the question's words."""
    if c.query.question.expected not in (Expected.DATE, Expected.NUMBER, Expected.FREQUENCY):
        return 0.0
    edges = [at for span in expected_spans(c) for at in (span[0], span[-1])]
    distance = min((abs(edge - at) for edge in edges for at in c.matches), default=8)
    return 1 / (1 + distance / 8) if edges else 0.0


def opens_with_topic(c: Candidate) -> float:
    """The question's words come early, where a sentence names its subject."""
    return _weight_within(c, range(8))


def suits_the_mood(c: Candidate) -> float:
    """An instruction answers "how do I"; it seldom states the fact that other questions want."""
    if not is_instruction(c):
        return 0.0
    return 1.0 if c.query.question.expected is Expected.STEPS else -1.0


def is_about_a_sibling(c: Candidate) -> float:
    """It has "the Basic plan" for "the Pro plan", or "up to 5" for "over 5"."""
    return float(bool(sibling_in(c) or other_side_in(c)))


def _weight_within(c: Candidate, window: range) -> float:
    inside = {concept.term: concept.weight for at, concept in c.matches.items() if at in window}
    return sum(inside.values()) / c.query.weight


def same_wording(c: Candidate) -> float:
    """It has the question's very words, endings and function words included."""
    words, asked = {token.word for token in c.tokens}, c.query.question.tokens
    return sum(token.word in words for token in asked) / len(asked)


WORD_RULES: Sequence[tuple[Rule, float]] = (
    (covers_question, 3.0),
    (covers_all, 2.0),
    (pronoun_supplies_rest, 1.0),
    (holds_many_words, 2.0),
    (holds_little_else, 1.0),
    (holds_implied_word, 1.5),
    (names_the_focus, 1.0),
    (passage_covers, 2.0),
    (passage_ranks_high, 3.0),
    (title_fits, 1.0),
    (opens_matching_section, 2.5),
    (comes_early, 1.5),
    (lacks_names, -1.0),
    (only_refers_on, -1.5),
    (is_history, -2.5),
    (is_code, -1.0),
)
TOKEN_RULES: Sequence[tuple[Rule, float]] = (
    (same_wording, 2.5),
    (keeps_word_order, 1.0),
    (words_are_near, 0.5),
    (opens_with_topic, 1.0),
    (has_expected_kind, 1.5),
    (has_expected_unit, 1.5),
    (figure_is_near, 1.5),
    (suits_the_mood, 0.5),
    (is_about_a_sibling, -2.0),
)


def rank(candidates: Sequence[Candidate]) -> list[Ranked]:
    """The best candidates, best first. Equal scores keep the order given."""
    unscored = [Ranked(c, 0.0, {}) for c in candidates if any(c.in_context)]
    shortlist = _apply(WORD_RULES, unscored)[:SHORTLIST]
    return _apply(TOKEN_RULES, [_handed_on(entry) for entry in shortlist])


def _handed_on(entry: Ranked) -> Ranked:
    """Asked about claims over £500, "Anything larger ..." takes the place of "up to £500"."""
    following = entry.candidate.following
    if following and gives_the_other_side(following):
        return entry._replace(candidate=following)
    return entry


def _apply(rules: Sequence[tuple[Rule, float]], entries: Sequence[Ranked]) -> list[Ranked]:
    scored = []
    for candidate, _, earlier in entries:
        points = earlier | {rule.__name__: weight * rule(candidate) for rule, weight in rules}
        scored.append(Ranked(candidate, round(sum(points.values()), 6), points))
    return sorted(scored, key=lambda entry: -entry.score)
