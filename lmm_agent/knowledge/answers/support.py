"""How far a quote is to be trusted: a list of named rules, each worth from 0 to its weight."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lmm_agent.knowledge.answers import ranking
from lmm_agent.knowledge.answers.case import Case
from lmm_agent.language.questions import question_terms
from lmm_agent.language.word_classes import may_be_verb

ENOUGH_SUPPORT = 0.375

_SOME_LEAD = 0.25
_TELLING_WORDS = 2.5  # this many of the rarest words do not meet by chance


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


def differs_only_in_wording(case: Case) -> float:
    """Each topic word is there in some wording, unless it is the verb of "can I ...?"."""
    return float(case.lead > _SOME_LEAD and all(c.is_action for c in case.lacking(case.found)))


def meets_own_words(case: Case) -> float:
    """One sentence has every topic word of someone who says "I", and so echoes no page."""
    query, vague = case.best.query, question_terms("vague_verbs")
    topic = [c for c in query.concepts if not (c.is_light or (c.is_action and c.term in vague))]
    is_whole = set(case.lacking(case.best.in_context)).isdisjoint(topic)
    return float(query.question.is_personal and len(topic) > 1 and is_whole)


def lacks_a_name(case: Case) -> float:
    return float(any(concept.is_name for concept in case.lacking(case.best.setting.mentions)))


def lacks_a_noun(case: Case) -> float:
    """A verb is often said in other words; a missing noun means another subject."""
    lacking = case.lacking(case.in_passage)
    nouns = (concept for concept in lacking if not may_be_verb(concept.written.lower()))
    return sum(concept.weight for concept in nouns) / case.best.query.weight


def is_code(case: Case) -> float:
    return ranking.is_code(case.best)


SUPPORT: Sequence[tuple[Callable[[Case], float], float]] = (
    (quote_covers, 0.15),
    (passage_covers, 0.05),
    (match_is_telling, 0.25),
    (keeps_word_order, 0.15),
    (same_wording, 0.15),
    (is_on_topic, 0.15),
    (has_no_rival, 0.2),
    (differs_only_in_wording, 0.1),
    (meets_own_words, 0.15),
    (lacks_a_name, -0.1),
    (lacks_a_noun, -0.15),
    (is_code, -0.1),
)


def support(case: Case) -> dict[str, float]:
    """What each rule gives."""
    return {rule.__name__: weight * rule(case) for rule, weight in SUPPORT}
