"""What a quote must agree in with the question: its subject, polarity, type and roles.

Each check yields its objections in words. One is enough to refuse the quote.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from lmm_agent.knowledge.answers.answer_types import expected_spans
from lmm_agent.knowledge.answers.candidates import CandidateQuote
from lmm_agent.knowledge.answers.case import BestQuote, listing, not_mentioned
from lmm_agent.knowledge.answers.conflicts import gives_the_other_side, other_side_in, sibling_in
from lmm_agent.knowledge.answers.cues import (
    after_cue,
    has_own_subject,
    is_numeral,
    is_time_unit,
    listed_words,
)
from lmm_agent.knowledge.answers.essentials import essentials_lacking
from lmm_agent.knowledge.answers.roles import bystander, other_doer, swapped_role
from lmm_agent.language.annotator import SpanKind
from lmm_agent.language.asked_measures import MONEY
from lmm_agent.language.inflection import is_verb_form, may_be_verb
from lmm_agent.language.negation import negations
from lmm_agent.language.questions import Expected
from lmm_agent.language.terms import Token, term_of, tokenize

_FACTS = (Expected.DATE, Expected.NUMBER, Expected.PERSON)
_FEW_WORDS = 3
_COMMON = frozenset((MONEY, "time"))  # a document gives many such amounts, but one weight


def subject(case: BestQuote) -> Iterator[str]:
    """The quote is about the thing asked, and not about its sibling or its neighbour."""
    if conflict := sibling_in(case.best) or other_side_in(case.best):
        yield f'The closest passage is about "{conflict.said}", not "{conflict.asked}".'
    if lacking := essentials_lacking(case):
        yield not_mentioned(lacking)
    if _only_the_title_matches(case):
        passage = case.best.setting.passage
        yield f'Only the title of "{passage.title or passage.source}" matches the question.'


def polarity(case: BestQuote) -> Iterator[str]:
    """It denies what the question denies, and has no opposite of the question's words."""
    best, question = case.best, case.best.query.question
    if question.expected is Expected.YES_OR_NO:
        return  # then the denial or the opposite is the answer
    # "Printer not working" and "why won't it start?" look for a remedy.
    if question.asking and question.expected not in (Expected.STEPS, Expected.REASON):
        words = [token.word for token in question.tokens]
        main_clause = words[: words.index("if")] if "if" in words else words
        said = " ".join([best.setting.passage.context, *(part.text for part in case.quote.parts)])
        is_denied = not (negations() | {"without"}).isdisjoint(main_clause)
        if is_denied and not any(map(_denies, tokenize(said))):
            yield "The question is about what is not so, and the closest passage only says what is."
    if any("to" in (best.tokens[at].word for at in span) for span in expected_spans(best)):
        return  # "open from 9 to 5" also says when it closes
    asked = {concept.term for concept in best.query.concepts}
    for concept in case.lacking(case.found):
        opposites = best.query.lexicon.antonyms(concept.term) - asked
        for before, token in zip([None, *best.tokens], best.tokens, strict=False):
            # "Not solved" agrees with "unsolved".
            if token.term in opposites and not (before and before.word == "not"):
                said, word = token.text, concept.written
                yield f'The closest passage says "{said}" where the question says "{word}".'


def answer_type(case: BestQuote) -> Iterator[str]:
    """It gives the kind of thing that is asked for: a number, a weight, a time, a person."""
    question, holder = case.best.query.question, case.holder
    phrase = question.asking_phrase
    if _lacks_measure(case):
        yield f"The closest passage does not say {phrase}."
    if holder is None and question.needs_figure:
        yield f"The closest passage gives no {question.expected}."
    if holder is None and question.asks_who_holds_role:
        yield "The closest passage names nobody."
    if question.expected is Expected.DEFINITION and _only_names_it(case):
        yield "The closest passage only names it."
    if phrase == "why" and holder is None and len(case.quote.parts) == 1:
        yield "The closest passage does not say why."
    if phrase == "when" and holder is None and not _tells_a_time(case):
        yield "The closest passage does not say when."
    if phrase == "when" and question.is_past and not _is_past(holder or case.best):
        yield "The question is about the past, and the closest passage is not."


def roles(case: BestQuote) -> Iterator[str]:
    """Its names play the question's parts, and its figure belongs to the question's subject."""
    query, holder = case.best.query, case.holder
    if name := swapped_role(case.best):
        yield f'The closest passage has "{name}" in another role than the question does.'
    if doer := other_doer(case.best):
        yield f'The closest passage says that of "{doer}".'
    if holder and len(query.topic) <= _FEW_WORDS and (noun := bystander(holder)):
        yield f'The figure in the closest passage is not that of "{noun}".'
    is_short_fact = len(query.topic) <= _FEW_WORDS and query.question.expected in _FACTS
    if is_short_fact and holder and has_own_subject(holder) and not gives_the_other_side(holder):
        # One sentence names the yoga class, and the next gives the length of the spinning class.
        borrowed = set(case.lacking(holder.in_context)) - set(case.lacking(case.found))
        measure = query.measure.term if query.measure else ""
        nouns = (c for c in query.topic if c.term != measure and not may_be_verb(c.written.lower()))
        if subjects := [concept for concept in nouns if concept in borrowed]:
            yield f"No sentence gives the {query.question.expected} for {listing(subjects)}."


def operations(case: BestQuote) -> Iterator[str]:
    """It does all that the question asks: a quote gives the fine, and not "the fine times 3"."""
    asked, said = case.best.query.question.tokens, " ".join(t.word for t in _tokens(case))
    for operator, operand in (asked[at - 1 : at + 1] for at in after_cue(asked, "arithmetic")):
        if is_numeral(operand) and f"{operator.word} {operand.word}" not in said:
            yield "A quote cannot do that calculation. Ask for the figure, then calculate with it."


CHECKS: Sequence[Callable[[BestQuote], Iterator[str]]] = (
    operations,
    polarity,
    subject,
    answer_type,
    roles,
)


def objection(case: BestQuote) -> str:
    """Why the quote must be refused, naming the part that was not found; or ""."""
    return next((reason for check in CHECKS for reason in check(case)), "")


def _tokens(case: BestQuote) -> list[Token]:
    return [token for part in case.quote.parts for token in part.tokens]


def _denies(token: Token) -> bool:
    listed = negations("verbal", "nominal", "privative", "exceptive", "failing")
    return token.word in listed or token.term in map(term_of, negations("failing"))


def _is_past(candidate: CandidateQuote) -> bool:
    """A participle does not make it so: "is stored", "a stored value"."""
    words = [token.word for token in candidate.tokens]
    is_dated = any(len(word) > 2 and word[0].isdigit() for word in words)
    has_past_form = any(
        is_verb_form(word, past=True) and before not in listed_words("before_participles")
        for before, word in pairwise(["", *words])
    )
    return is_dated or has_past_form or not listed_words("past").isdisjoint(words)


def _only_names_it(case: BestQuote) -> bool:
    """The question's words stand alone on the quote's last line, and nowhere before it."""
    *before, last = case.quote.parts
    if last.setting.passage.entries or any(part.matches for part in before):
        return False
    is_bare = all(at in last.matches for at, token in enumerate(last.tokens) if token.term)
    return is_bare and last.segment.is_label and not last.text.endswith((":", "?"))


def _tells_a_time(case: BestQuote) -> bool:
    if any(t.word in listed_words("times") or is_time_unit(t) for t in _tokens(case)):
        return True
    return any(
        span.kind is SpanKind.FREQUENCY
        for part in case.quote.parts
        for span in part.segment.figures
    )


def _lacks_measure(case: BestQuote) -> bool:
    """The question asks "how heavy", and the quote gives litres."""
    query, tokens = case.best.query, _tokens(case)
    measure = query.measure
    if measure is None or not measure.is_sure or measure.term or case.is_measured:
        return False
    if any(t.term in query.question.implied and not is_time_unit(t) for t in tokens):
        return False
    # A time may lack a unit, or be in words: "at 25", "until 1945", "for life".
    is_bounded = not listed_words("bounds").isdisjoint(token.word for token in tokens)
    return not ("time" in measure.dimensions and (case.holder or is_bounded))


def _only_the_title_matches(case: BestQuote) -> bool:
    """Any sentence of the gym's leaflet matches "where is the gym?" as well as this one does."""
    best, parts = case.best, case.quote.parts
    query, setting = best.query, best.setting
    is_opening = setting.passage.number == parts[0].number == 0
    if setting.heading.covers or setting.entry.covers or is_opening:
        return False
    if query.question.expected is Expected.DEFINITION:
        return False
    own = tuple(map(max, *(found for part in parts for found in (part.mentions, part.label))))
    is_sized = case.is_measured and query.measure and _COMMON.isdisjoint(query.measure.dimensions)
    is_implied = not query.question.implied.isdisjoint(best.terms)
    return case.lacking(own) == query.topic and not (is_sized or is_implied)
