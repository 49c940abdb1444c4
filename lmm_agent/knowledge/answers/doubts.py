"""Reasons not to give the best candidate as the answer.

An objection is a plain fault, and one is enough. Without any, the rules of support must add up to
``ENOUGH_SUPPORT``. Each objection returns its reason in words, or "".
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from lmm_agent.knowledge.answers import ranking
from lmm_agent.knowledge.answers.candidates import Candidate, Strengths
from lmm_agent.knowledge.answers.cues import expected_spans, is_denial
from lmm_agent.knowledge.answers.quoting import Quote
from lmm_agent.knowledge.query import Concept
from lmm_agent.language import lexicon
from lmm_agent.language.mentions import is_time_unit
from lmm_agent.language.questions import Expected
from lmm_agent.language.terms import tokenize
from lmm_agent.language.thesaurus import antonyms
from lmm_agent.language.word_classes import may_be_verb

ENOUGH_SUPPORT = 0.35

_WEIGHTY_SHARE = 0.25
_TELLING_WORDS = 2.5  # this many of the rarest words do not meet by chance


@dataclass(frozen=True)
class Case:
    """The best candidate and its quote. ``lead`` is how far ahead, from 0 to 1, its passage is."""

    best: Candidate
    quote: Quote
    lead: float

    @cached_property
    def found(self) -> Strengths:
        """What the quote mentions, with its headings and the sentence before it."""
        before = [self.best.previous] if self.best.previous else []
        read = (part.mentions for part in (*before, *self.quote.parts))
        return tuple(map(max, self.best.in_context, *read))

    def lacking(self, strengths: Strengths) -> list[Concept]:
        """The topic words that a text with these strengths does not mention."""
        pairs = zip(self.best.query.concepts, strengths, strict=True)
        return [concept for concept, strength in pairs if not strength and not concept.is_light]


def listing(concepts: Sequence[Concept]) -> str:
    """The words as they were typed, in quotation marks."""
    return ", ".join(f'"{concept.written}"' for concept in concepts)


def name_is_absent(case: Case) -> str:
    """The question names something that no document does."""
    lacking = case.lacking(case.best.setting.mentions)
    # An unknown word in lower case may be a mere rarity, unless the question hangs on it.
    weighty = _WEIGHTY_SHARE * case.best.query.weight
    names = (c for c in lacking if c.is_name and (not c.written.islower() or c.weight > weighty))
    absent = [concept for concept in names if not concept.is_known]
    return f"The documents do not mention {listing(absent)}." if absent else ""


def number_is_missing(case: Case) -> str:
    """The question gives a year or a figure that the passage does not."""
    missing = [c for c in case.lacking(case.best.setting.mentions) if c.written[0].isdigit()]
    return f"The closest passage does not mention {listing(missing)}." if missing else ""


def negation_is_missing(case: Case) -> str:
    """The question asks what is not so, and the quote only says what is."""
    question = case.best.query.question
    if (
        question.expected in (Expected.YES_OR_NO, Expected.STEPS, Expected.REASON)
        or not question.asking
    ):
        return ""  # "printer not working" and "why won't it start?" look for a remedy
    negations = lexicon.function_words(word_class="negations")
    words = [token.word for token in question.tokens]
    main_clause = words[: words.index("if")] if "if" in words else words
    if negations.isdisjoint(main_clause):
        return ""
    said = [case.best.setting.passage.context, *(part.text for part in case.quote.parts)]
    if any(map(is_denial, tokenize(" ".join(said)))):
        return ""
    return "The question is about what is not so, and the closest passage only says what is."


def says_the_opposite(case: Case) -> str:
    """The sentence has "smallest" where the question has "largest"."""
    best = case.best
    if best.query.question.expected is Expected.YES_OR_NO:
        return ""  # then the opposite is the answer
    asked = {concept.term for concept in best.query.concepts}
    for concept in case.lacking(case.found):
        opposites = antonyms(concept.term) - asked
        if said := next((t.text for t in best.tokens if t.term in opposites), ""):
            return f'The closest passage says "{said}" where the question says "{concept.written}".'
    return ""


def figure_is_missing(case: Case) -> str:
    """The question asks "how many" or "which year", and the quote holds no such thing."""
    question = case.best.query.question
    counts = question.asking_phrase == "how many"
    dates = question.expected is Expected.DATE and question.asking_phrase != "when"
    if (counts or dates) and not any(map(expected_spans, case.quote.parts)):
        return f"The closest passage gives no {question.expected}."
    return ""


def is_only_on_topic(case: Case) -> str:
    """The quote has neither the question's verb nor the person or place that it asks for."""
    question = case.best.query.question
    if question.asking_phrase not in ("who", "where") or any(map(expected_spans, case.quote.parts)):
        return ""
    verbs = [c for c in case.lacking(case.best.setting.mentions) if may_be_verb(c.written.lower())]
    return f"The closest passage does not mention {listing(verbs)}." if verbs else ""


def counts_something_else(case: Case) -> str:
    """The question asks "how many calories", and the passage counts slices."""
    question = case.best.query.question
    counted = {question.tokens[at].term for at in question.focus}
    missing = [c for c in case.lacking(case.best.setting.mentions) if c.term in counted]
    is_unit = question.head is not None and is_time_unit(question.head)
    if question.asking_phrase == "how many" and len(missing) == len(counted) > 0 and not is_unit:
        return f"The closest passage does not count {listing(missing)}."
    return ""


def quote_covers(case: Case) -> float:
    """The quote holds the question's words, the rare ones counting most."""
    return case.best.share(case.found)


def passage_covers(case: Case) -> float:
    return ranking.passage_covers(case.best)


def match_is_telling(case: Case) -> float:
    """So many rare words match that the rest may well be said in other words."""
    query = case.best.query
    return min(quote_covers(case) * query.weight / (_TELLING_WORDS * query.heaviest), 1.0)


def keeps_word_order(case: Case) -> float:
    return ranking.keeps_word_order(case.best)


def same_wording(case: Case) -> float:
    return ranking.same_wording(case.best)


def is_on_topic(case: Case) -> float:
    """The title or a heading names part of the question."""
    return case.best.share(case.best.setting.context)


def has_no_rival(case: Case) -> float:
    """No other passage matches nearly as well."""
    return case.lead


def lacks_a_name(case: Case) -> float:
    return float(any(concept.is_name for concept in case.lacking(case.best.setting.mentions)))


def lacks_a_noun(case: Case) -> float:
    """A verb is often said in other words; a missing noun means another subject."""
    lacking = case.lacking(case.best.setting.mentions)
    nouns = (concept for concept in lacking if not may_be_verb(concept.written.lower()))
    return sum(concept.weight for concept in nouns) / case.best.query.weight


def is_code(case: Case) -> float:
    return ranking.is_code(case.best)


OBJECTIONS: Sequence[Callable[[Case], str]] = (
    name_is_absent,
    number_is_missing,
    negation_is_missing,
    says_the_opposite,
    figure_is_missing,
    counts_something_else,
    is_only_on_topic,
)
SUPPORT: Sequence[tuple[Callable[[Case], float], float]] = (
    (quote_covers, 0.15),
    (passage_covers, 0.05),
    (match_is_telling, 0.25),
    (keeps_word_order, 0.15),
    (same_wording, 0.15),
    (is_on_topic, 0.15),
    (has_no_rival, 0.1),
    (lacks_a_name, -0.1),
    (lacks_a_noun, -0.15),
    (is_code, -0.1),
)


def support(case: Case) -> dict[str, float]:
    """What each rule gives. The sum is at most 1."""
    return {rule.__name__: weight * rule(case) for rule, weight in SUPPORT}


def reason_to_refuse(case: Case, total_support: float) -> str:
    """Why the case must be refused, naming the part that was not found; or ""."""
    if objection := next(filter(None, (check(case) for check in OBJECTIONS)), ""):
        return objection
    if total_support >= ENOUGH_SUPPORT:
        return ""
    lacking = case.lacking(case.found)
    if absent := [c for c in lacking if not c.is_known and len(c.wordings) == 1]:
        return f"The documents do not mention {listing(absent)}."
    if lacking:
        return f"The closest passage does not mention {listing(lacking)}."
    return "The question's words occur in the documents, but no sentence puts them together."
