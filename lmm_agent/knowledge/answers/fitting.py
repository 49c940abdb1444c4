"""Ranking rules on whether a candidate is the kind of statement wanted. Each is from 0 to 1."""

from __future__ import annotations

import re

from lmm_agent.knowledge.answers.answer_types import expected_spans, gives_measure
from lmm_agent.knowledge.answers.candidates import CandidateQuote, PassageContext
from lmm_agent.knowledge.answers.cues import is_instruction, leads_in, listed_words
from lmm_agent.knowledge.answers.matching import opens_its_subject
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.standing import Standing
from lmm_agent.language.negation import negations
from lmm_agent.language.questions import Expected, question_terms

_LABELS = (BlockKind.HEADING, BlockKind.HEADER_ROW, BlockKind.TERM)
_FIGURES = (Expected.DATE, Expected.NUMBER, Expected.FREQUENCY)
_CAMEL_CASE = re.compile(r"[a-z][A-Z]")
_STATES_DEFAULT = re.compile(r"(?i)\bdefault(?::|s to| (?:\w+ )?is)|\b(?:by|is the) default")
_SHORT_PASSAGE = 150  # characters


def defines_its_subject(c: CandidateQuote) -> float:
    """The first sentence under a term says what the thing is."""
    return opens_its_subject(c) if c.query.question.expected is Expected.DEFINITION else 0.0


def gives_the_default(c: CandidateQuote) -> float:
    """A manual states how a thing is by giving its default."""
    if "default" not in c.terms or c.query.question.wants_explanation:
        return 0.0
    return 1.0 if _STATES_DEFAULT.search(c.text) else 0.5


def has_code_nearby(s: PassageContext) -> float:
    """A passage that shows code says how to do something."""
    blocks = s.passage.blocks if s.query.question.expected is Expected.STEPS else ()
    return float(any(block.kind is BlockKind.CODE for block in blocks))


def comes_early(c: CandidateQuote) -> float:
    """Documents and passages say the main thing first."""
    return (2 + 1 / (1 + c.number)) / 3 / (1 + c.setting.passage.number)


def says_little(c: CandidateQuote) -> float:
    """It is a label, a cross-reference, or all that a stub of a section has."""
    passage = c.setting.passage
    is_stub = len(passage.text) < _SHORT_PASSAGE and passage.number and not c.setting.subject.both
    return float(c.kind in _LABELS or bool(is_stub) or c.segment.is_aside)


def is_not_reference(s: PassageContext) -> float:
    """Contents pages and copies only point to it. A log answers questions about changes."""
    standing = s.passage.standing
    is_wanted = standing is Standing.HISTORY and s.query.question.is_about_changes
    return float(standing is not Standing.REFERENCE and not is_wanted)


def has_expected_type(c: CandidateQuote) -> float:
    """It holds a date for "when", a number for "how many", a cause for "why", and so on."""
    return float(bool(expected_spans(c)))


def has_expected_unit(c: CandidateQuote) -> float:
    return float(gives_measure(c))


def figure_is_near(c: CandidateQuote) -> float:
    """The date or number that is expected stands close to the question's words."""
    if c.query.question.expected not in _FIGURES:
        return 0.0
    edges = [at for span in expected_spans(c) for at in (span[0], span[-1])]
    distance = min([abs(edge - at) for at in c.matches for edge in edges], default=8)
    return 1 / (1 + distance / 8) if edges else 0.0


def gives_a_verdict(c: CandidateQuote) -> float:
    """It says that something is or is not so, or allowed."""
    is_polar = c.query.question.expected is Expected.YES_OR_NO
    return float(is_polar and not listed_words("verdicts").isdisjoint(c.segment.words))


def shows_a_list(c: CandidateQuote) -> float:
    """Several things are wanted, and it names them or leads into them."""
    if not c.query.question.wants_list:
        return 0.0
    return c.share(c.mentions) if leads_in(c) else (c.text.count(",") > 2) / 2


def names_the_means(c: CandidateQuote) -> float:
    """It has an identifier, a path or a menu, for "how do I" or "which option"."""
    question = c.query.question
    is_wanted = question.head is not None and question.head.term in question_terms("code_nouns")
    if not (is_wanted or question.expected is Expected.STEPS):
        return 0.0
    news = ((at, token) for at, token in enumerate(c.tokens) if at not in c.matches)
    return float(
        any(
            t.is_identifier or _CAMEL_CASE.search(t.text) or c.gap(at).endswith(("/", "`", "→ "))
            for at, t in news
        )
    )


def instructs(c: CandidateQuote) -> float:
    """For "how do I", it says what to do. It is -1 if it says what not to."""
    if c.query.question.expected is not Expected.STEPS:
        return 0.0
    words = c.segment.words
    tells = is_instruction(c) + (not words.isdisjoint(listed_words("instructions")))
    return tells / 2 - (not words.isdisjoint(negations()))
