"""Ranking rules on whether a candidate is about what the question is about. Each is from 0 to 1."""

from __future__ import annotations

from lmm_agent.knowledge.answers.candidates import CandidateQuote, PassageContext
from lmm_agent.knowledge.answers.conflicts import other_side_in, sibling_in
from lmm_agent.knowledge.answers.roles import swapped_role
from lmm_agent.knowledge.query import Concept


def passage_ranks_high(s: PassageContext) -> float:
    """The search liked its passage."""
    return s.rank


def covers_question(c: CandidateQuote) -> float:
    """It holds the question's words, the rare ones counting most.

    It is read as a person would: under its headings, and after the sentence before.
    """
    previous = c.previous
    if previous and any(previous.mentions):
        return c.query.share(map(max, c.in_context, previous.mentions))
    return c.query.share(c.in_context)


def holds_many_words(c: CandidateQuote) -> float:
    """It holds many of the question's words, however common."""
    return sum(c.in_context) / len(c.in_context)


def holds_little_else(c: CandidateQuote) -> float:
    return sum(c.mentions) / max(len(c.terms), len(c.mentions), 4)


def lacks_nouns(c: CandidateQuote) -> float:
    """A verb is often said in other words. A paragraph without a noun has another subject."""
    found = zip(c.query.concepts, c.in_context, c.in_block, strict=True)
    return c.query.share([one.word_class == "noun" and not (a or b) for one, a, b in found])


def lacks_names(s: PassageContext) -> float:
    """Its passage lacks a name that the question gives."""
    found = zip(s.query.concepts, s.mentions, strict=True)
    return s.query.share([one.is_name and not strength for one, strength in found])


def file_is_named(s: PassageContext) -> float:
    """The name of its file or its folder says what the question says."""
    return s.place_covers


def subject_is_asked(s: PassageContext) -> float:
    """Its entry or heading says nothing that the question does not, so it is no narrower thing."""
    return s.subject.is_asked


def subject_is_named(s: PassageContext) -> float:
    """It describes the very thing that the question names, and does not only mention it."""
    return float(s.subject.is_named)


def opens_its_subject(c: CandidateQuote) -> float:
    """The entry or heading just above says what the question says and little else."""
    subject = c.setting.subject
    return subject.covers and subject.both / (1 + c.number) * c.setting.passage.opens


def goes_on(s: PassageContext) -> float:
    """It lies near the conversation's last answer."""
    return s.goes_on


def same_wording(c: CandidateQuote) -> float:
    """It has the question's very words, endings and function words included."""
    words, asked = c.segment.words, c.query.question.tokens
    return sum([token.word in words for token in asked]) / len(asked)


def opens_with_topic(c: CandidateQuote) -> float:
    """The question's words come early, where a sentence names its subject."""
    return _weight_within(c.matches, 0, 8) / c.query.weight


def words_are_near(c: CandidateQuote) -> float:
    """The question's words stand close together."""
    matches = c.matches
    nearest = max([_weight_within(matches, at, at + 10) for at in matches], default=0.0)
    return nearest / c.query.weight


def is_about_a_sibling(c: CandidateQuote) -> float:
    """It has "the Basic plan" for "the Pro plan", "up to 5" for "over 5", or the roles reversed."""
    return float(bool(sibling_in(c) or other_side_in(c) or swapped_role(c)))


def _weight_within(matches: dict[int, Concept], start: int, stop: int) -> float:
    return sum({one.term: one.weight for at, one in matches.items() if start <= at < stop}.values())
