"""Picks the short answer out of the best sentence, by a list of named rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lmm_agent.knowledge.answers import phrases
from lmm_agent.knowledge.answers.answer_types import amount_at, expected_spans
from lmm_agent.knowledge.answers.candidates import CandidateQuote
from lmm_agent.knowledge.answers.cues import after_cue, is_numeral, listed_words
from lmm_agent.knowledge.query import Concept
from lmm_agent.language import wordlists
from lmm_agent.language.annotator import SpanKind, with_hedge
from lmm_agent.language.questions import Expected
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import Token

_ARTICLES = ("a", "an", "the", "your", "our")
_CURRENCY_SIGNS = ("$", "£", "€", "¥")


class SpanSource(NamedTuple):
    """A candidate, with what the rules ask about it again and again."""

    c: CandidateQuote
    tokens: list[Token]
    matches: dict[int, Concept]
    expected: list[range]
    named: list[int]
    verbs: frozenset[int]

    def word_before(self, span: range) -> int:
        """The position of the word before the span, articles aside; -1 if there is none."""
        at = span.start - 1
        return at - 1 if at >= 0 and self.tokens[at].word in _ARTICLES else at


def is_expected_kind(s: SpanSource, span: range) -> float:
    """It is a date for "when", a name for "who", a cause for "why"."""
    return float(span in s.expected)


def is_expected_figure(s: SpanSource, span: range) -> float:
    """Dates and numbers are recognised more surely than other kinds, so they count again."""
    is_sure = s.c.query.question.expected in (Expected.DATE, Expected.NUMBER)
    return is_expected_kind(s, span) if is_sure else 0.0


def is_near_question_words(s: SpanSource, span: range) -> float:
    """The question's rare words stand close by."""
    nearest: dict[str, float] = {}
    for at, concept in s.matches.items():
        distance = max(span.start - at, at - span[-1], 1)
        nearest[concept.term] = max(
            nearest.get(concept.term, 0), concept.weight / (1 + distance / 4)
        )
    return sum(nearest.values()) / s.c.query.weight


def repeats_question(s: SpanSource, span: range) -> float:
    """It is made of the question's own words, other than the noun asked for."""
    head = s.c.query.question.head
    repeated = [
        at for at in span if at in s.matches and not (head and s.tokens[at].term == head.term)
    ]
    return len(repeated) / len(span)


def touches_focus(s: SpanSource, span: range) -> float:
    """It holds or adjoins the noun asked for: "what army" finds "Red Army"."""
    question = s.c.query.question
    head = question.head
    if head is None or head.term not in s.c.terms:
        return 0.0
    around = s.tokens[max(span.start - 2, 0) : span.stop + 1]
    return float(any(token.term == head.term for token in around))


def follows_same_word(s: SpanSource, span: range) -> float:
    """It follows the word that the gap in the question follows: "made of what", "lead to?"."""
    question, before = s.c.query.question, s.word_before(span)
    if before < 0 or not question.asking:
        return 0.0
    at = question.asking.start
    if not at and question.asks_for_subject:
        return float(s.tokens[before].word == "by")
    asked, found = question.tokens[at - 1], s.tokens[before]
    return float((asked.term or asked.word) == (found.term or found.word))


def fills_the_role(s: SpanSource, span: range) -> float:
    """It stands before the question's verb if a subject is wanted, and otherwise after it."""
    verbs = [at for at in s.verbs if at in s.matches]
    if s.c.query.question.asks_for_subject:
        distances = [at - span[-1] for at in verbs]
    else:
        distances = [span.start - at for at in verbs]
    return max((1 / (1 + d / 4) for d in distances if d > 0), default=0.0)


def is_introduced(s: SpanSource, span: range) -> float:
    """It follows "called" or "such as", or stands in quotation marks."""
    quoted = s.c.gap(span.start).endswith(('"', "“"))
    return float(quoted or s.word_before(span) + 1 in s.named)


def is_specific(s: SpanSource, span: range) -> float:
    """It holds a name or a technical word."""
    terms = (s.tokens[at].term for at in span)
    return float(any(term.isalpha() and not is_ordinary(term) for term in terms))


def is_the_subject(s: SpanSource, span: range) -> float:
    """It opens the sentence, or "is" follows it."""
    following = [token.word for token in s.tokens[span.stop : span.stop + 1]]
    return (
        float(s.word_before(span) < 0) + float(not listed_words("copulas").isdisjoint(following))
    ) / 2


def follows_question_words(s: SpanSource, span: range) -> float:
    """English tends to put what is known first and the news after it."""
    return float(any(at in s.matches for at in range(span.start - 3, span.start)))


def is_unwanted_figure(s: SpanSource, span: range) -> float:
    """It opens with a number, and none was asked for."""
    wanted = s.c.query.question.expected in (Expected.DATE, Expected.NUMBER)
    return float(not wanted and is_numeral(s.tokens[span.start]))


def holds_a_verb(s: SpanSource, span: range) -> float:
    return float(not s.verbs.isdisjoint(span))


def is_cut_short(s: SpanSource, span: range) -> float:
    """It is followed by "of", or is one item of a list."""
    tokens = s.tokens
    after = tokens[span.stop].word if span.stop < len(tokens) else ""
    before = tokens[span.start - 1].word if span.start else ""
    return float(after in ("of", "and", "or") or before in ("and", "or"))


def is_one_word(s: SpanSource, span: range) -> float:
    return float(len(span) == 1)


RULES: Sequence[tuple[Callable[[SpanSource, range], float], float]] = (
    (is_expected_kind, 2.5),
    (is_expected_figure, 3.5),
    (is_near_question_words, 4.0),
    (touches_focus, 1.5),
    (follows_same_word, 2.0),
    (fills_the_role, 2.0),
    (is_introduced, 1.5),
    (is_the_subject, 1.5),
    (is_specific, 0.5),
    (follows_question_words, 0.5),
    (repeats_question, -2.0),
    (is_unwanted_figure, -1.0),
    (holds_a_verb, -1.0),
    (is_one_word, -1.0),
    (is_cut_short, -0.5),
)


ROLE_SIGNS = (is_expected_kind, touches_focus, follows_same_word, fills_the_role, is_the_subject)
"""A span is given only if one of these ties it to the gap in the question."""


def short_answer(candidate: CandidateQuote) -> str:
    """The words of the candidate that answer the question, or "" if none are shown to."""
    sentence = _read(candidate)
    options = _options(sentence)
    if not options:
        return ""
    best = max(options, key=lambda span: sum([w * rule(sentence, span) for rule, w in RULES]))
    is_tied = any(sign(sentence, best) for sign in ROLE_SIGNS)
    return _written(candidate, best) if is_tied or not candidate.query.question.asking else ""


def _read(c: CandidateQuote) -> SpanSource:
    verbs = phrases.phrasing(c.segment).verbs
    expected = [_with_unit(c, span) for span in expected_spans(c)]
    return SpanSource(c, c.tokens, c.matches, expected, after_cue(c.tokens, "naming"), verbs)


def _options(s: SpanSource) -> list[range]:
    cores = {span: phrases.trimmed(s.c, span) for span in phrases.phrasing(s.c.segment).nouns}
    wholes = [span for span, core in cores.items() if core]
    spans = [*s.expected, *wholes, *cores.values(), *phrases.unasked_stretches(s.c)]
    return list(dict.fromkeys(filter(None, spans)))


def _with_unit(c: CandidateQuote, span: range) -> range:
    """ "over 30 cars" for "30", unless the question names what is counted."""
    if c.query.question.expected is not Expected.NUMBER or not (amount := amount_at(c, span)):
        return span
    start, stop = with_hedge(c.text, amount).positions(c.tokens).start, span.stop
    start = start if start == span.start - 1 else span.start  # "up to 12" is still 12
    is_counted = c.query.question.asking_phrase == "how many"
    if amount.kind is SpanKind.NUMBER and not is_counted and c.gap(stop) in (" ", "-"):
        is_function_word = (
            stop >= len(c.tokens) or c.tokens[stop].word in wordlists.function_words()
        )
        stop += not (is_function_word or phrases.is_verb(c.segment, stop))
    return range(start, stop)


def _written(c: CandidateQuote, span: range) -> str:
    start, end = c.tokens[span.start].start, c.tokens[span[-1]].end
    start -= c.text[:start].endswith(_CURRENCY_SIGNS)
    end += c.text[end : end + 1] == "%"
    return " ".join(c.text[start:end].split())
