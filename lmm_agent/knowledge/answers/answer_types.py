"""Finds, in one candidate, the things of the type that the question expects."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import dropwhile, pairwise

from lmm_agent.knowledge.answers.candidates import CandidateQuote, once
from lmm_agent.knowledge.answers.cues import after_cue, listed_words
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.language.annotator import AMOUNTS, MOMENTS, Span, SpanKind, outermost
from lmm_agent.language.asked_measures import MONEY
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.questions import Expected
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.units import unit_named

_WITHIN_DATE = ("", ",", "at", "on", "of")


@once
def expected_spans(candidate: CandidateQuote) -> Sequence[range]:
    """Ranges of tokens of the expected type that the question does not itself hold."""
    finder = _FINDERS.get(candidate.query.question.expected)
    spans = finder(candidate) if finder else []
    return [s for s in spans if any(_is_news(candidate, at) for at in s)]


@once
def gives_measure(candidate: CandidateQuote) -> bool:
    """Whether it has an amount in a unit that suits the question: "900 g" for "how heavy"."""
    measure = candidate.query.measure
    return measure is not None and any(
        _dimension(candidate, span) in measure.dimensions for span in expected_spans(candidate)
    )


def amount_at(candidate: CandidateQuote, span: range) -> Span | None:
    """The amount whose tokens these are."""
    amounts = (figure for figure in candidate.segment.figures if figure.kind in AMOUNTS)
    return next((a for a in amounts if a.positions(candidate.tokens) == span), None)


def _is_news(candidate: CandidateQuote, at: int) -> bool:
    return bool(candidate.tokens[at].term) and at not in candidate.matches


def _sure(candidate: CandidateQuote, kinds: Iterable[SpanKind]) -> list[Span]:
    """The length of time in "within 28 days" holds too, though the whole is a date."""
    figures = (span for span in candidate.segment.figures if span.kind in kinds)
    return outermost(s for s in figures if not s.is_doubtful or s.kind is SpanKind.DURATION)


def _rest_of_clause(candidate: CandidateQuote, start: int) -> range:
    end = start + 1
    while end < len(candidate.tokens) and set(candidate.gap(end)).isdisjoint(",;:—("):
        end += 1
    return range(start, end)


def _clauses_after(role: str) -> Callable[[CandidateQuote], list[range]]:
    return lambda c: [_rest_of_clause(c, at) for at in after_cue(c.tokens, role)]


def _dates(candidate: CandidateQuote) -> list[range]:
    """A day and its time are one: "Tuesdays at 6 pm"."""
    dates: list[Span] = []
    for date in _sure(candidate, MOMENTS):
        if dates and candidate.text[dates[-1].end : date.start].strip() in _WITHIN_DATE:
            date = date._replace(start=dates.pop().start)
        dates.append(date)
    return [date.positions(candidate.tokens) for date in dates]


def _times(candidate: CandidateQuote) -> list[range]:
    """Dates, limits such as "within 45 days" and, for "the notice period", lengths of time."""
    cued, head = after_cue(candidate.tokens, "deadline"), candidate.query.question.head
    lengths = (
        s.positions(candidate.tokens)
        for s in candidate.segment.figures
        if s.kind is SpanKind.DURATION
    )
    if head and head.word == "period":
        return [*_dates(candidate), *lengths]
    return [*_dates(candidate), *(range(s.start - 1, s.stop) for s in lengths if s.start in cued)]


def _amounts(candidate: CandidateQuote) -> list[range]:
    tokens = candidate.tokens
    amounts = [amount.positions(tokens) for amount in _sure(candidate, AMOUNTS)]
    is_list_number = candidate.kind is BlockKind.ITEM and candidate.start == 0
    amounts = [a for a in amounts if not (is_list_number and a.start == 0 and len(a) == 1)]
    amounts = [a for a in amounts if tokens[a.start].term]  # not the "a day" of "£5 a day"
    amounts = [amount for amount in amounts if not _is_label(candidate, amount)]
    if candidate.query.question.asks_for_most:
        amounts = [amount for amount in amounts if not _is_least(candidate, amount)]
    if (counted := candidate.query.question.counted) and not unit_named(counted.word):
        # "37 hours" does not say how many staff there are.
        amounts = [amount for amount in amounts if _dimension(candidate, amount) in ("", "ratio")]
    if measure := candidate.query.measure:
        amounts = [amount for amount in amounts if not _is_other_extent(candidate, amount)]
        measured = [(_dimension(candidate, amount), amount) for amount in amounts]
        suitable = [amount for dimension, amount in measured if dimension in measure.dimensions]
        if not suitable and MONEY in measure.dimensions:
            words = enumerate(token.word for token in tokens)
            suitable = [range(at, at + 1) for at, word in words if word in listed_words("gratis")]
        if suitable or measure.is_sure:
            return suitable or [amount for dimension, amount in measured if not dimension]
    # Four digits alone may be a year or a count.
    return amounts or [d for d in _dates(candidate) if len(d) == 1 and tokens[d[0]].word.isdigit()]


def _is_label(candidate: CandidateQuote, amount: range) -> bool:
    """True of the numbers in "Table 8.2" and "gdb(1)", which measure nothing."""
    if amount.start and candidate.gap(amount.start) == "(" and len(amount) == 1:
        return candidate.gap(amount.stop).startswith(")")
    before = candidate.tokens[amount.start - 1]
    is_part = before.word in listed_words("numbered_parts") and before.text.istitle()
    return is_part and amount.start > 0 and candidate.gap(amount.start).isspace()


def _is_least(candidate: CandidateQuote, amount: range) -> bool:
    """True of "two or more", which sets no upper limit."""
    words = [token.word for token in candidate.tokens[amount.start : amount.stop + 2]]
    return ("or", "more") in pairwise(words)


def _dimension(candidate: CandidateQuote, span: range) -> str:
    if candidate.tokens[span.start].word in listed_words("gratis"):
        return MONEY
    amount = amount_at(candidate, span)
    return amount.dimension if amount else ""


def _is_other_extent(candidate: CandidateQuote, amount: range) -> bool:
    """True of "25 metres long" if the question is "how deep"."""
    asked = candidate.query.question.asking_phrase.removeprefix("how ")
    said = listed_words("extents").intersection(t.word for t in candidate.tokens[amount.stop :][:1])
    synonyms = candidate.query.lexicon.synonyms((asked,))
    is_same = asked in said or any((word,) in synonyms for word in said)
    return asked in listed_words("extents") and bool(said) and not is_same


def _frequencies(candidate: CandidateQuote) -> list[range]:
    return [span.positions(candidate.tokens) for span in _sure(candidate, [SpanKind.FREQUENCY])]


def _names(candidate: CandidateQuote) -> list[range]:
    if not (names := candidate.segment.names):
        return []
    dated = {at for date in _dates(candidate) for at in date}
    # "Pencils only" has its capital from opening the sentence, or the item after its number.
    first = int(candidate.kind is BlockKind.ITEM and candidate.text[0].isdigit())
    opening = range(first, first + 1)
    return [
        name
        for name in names
        if not dated.issuperset(name)
        and (name != opening or not is_ordinary(candidate.tokens[first].term))
    ]


def _places(candidate: CandidateQuote) -> list[range]:
    """For "where", a name counts only after a word such as "in" or "near"."""
    names = _names(candidate)
    if candidate.query.question.asking_phrase != "where":
        return names
    tokens, cued = candidate.tokens, after_cue(candidate.tokens, "place")
    starts = {*cued, *(at + 1 for at in cued if not tokens[at].term)}
    return [name for name in names if name.start in starts]


def _definitions(candidate: CandidateQuote) -> list[range]:
    """What follows "X is", where X is the question's subject and stands near the beginning."""
    matches, tokens = candidate.matches, candidate.tokens
    for at in after_cue(tokens, "definition")[:1]:
        if _is_passive(candidate, at):
            continue
        subject = [i for i in range(at - 1) if tokens[i].term]
        named = [i for i in subject if i in matches]
        in_brackets = "(" in candidate.text[: tokens[at].start]
        if named and (len(subject) - len(named) <= 1 or (in_brackets and subject[0] in matches)):
            return [_rest_of_clause(candidate, at)]
    return []


def _is_passive(candidate: CandidateQuote, at: int) -> bool:
    """ "X is enabled" does not say what X is, though "X is defined as" and "X is used to" do."""
    rest = (token.word for token in candidate.tokens[at:])
    word = next(dropwhile(candidate.query.lexicon.is_adverb, rest), "")
    is_helped = candidate.tokens[at - 1].word in listed_words("copulas")
    return is_helped and is_verb_form(word, past=True) and word not in listed_words("defining")


_FINDERS: dict[Expected, Callable[[CandidateQuote], list[range]]] = {
    Expected.DATE: _times,
    Expected.NUMBER: _amounts,
    Expected.FREQUENCY: _frequencies,
    Expected.PERSON: _names,
    Expected.PLACE: _places,
    Expected.NAME: _names,
    Expected.REASON: _clauses_after("reason"),
    Expected.MANNER: _clauses_after("manner"),
    Expected.DEFINITION: _definitions,
}
