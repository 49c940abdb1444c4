"""Reasons not to give the best candidate as the answer.

An objection is a plain fault, and one is enough. Without any, the rules of support must add up to
``ENOUGH_SUPPORT``. Each objection returns its reason in words, or "".
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lmm_agent.knowledge.answers.case import Case, listing
from lmm_agent.knowledge.answers.conflicts import gives_the_other_side, other_side_in, sibling_in
from lmm_agent.knowledge.answers.cues import (
    after_cue,
    expected_spans,
    has_own_subject,
    is_denial,
    listed_words,
)
from lmm_agent.knowledge.answers.support import ENOUGH_SUPPORT
from lmm_agent.knowledge.query import Concept
from lmm_agent.language import wordlists
from lmm_agent.language.measures import MONEY
from lmm_agent.language.mentions import is_frequency, is_numeral, is_time_unit
from lmm_agent.language.questions import Expected, question_terms
from lmm_agent.language.terms import tokenize
from lmm_agent.language.thesaurus import antonyms
from lmm_agent.language.word_classes import is_verb_form, may_be_verb

_WEIGHTY_SHARE = 0.25
_FACTS = (Expected.DATE, Expected.NUMBER, Expected.PERSON)
_FEW_WORDS = 3
_COMMON = frozenset((MONEY, "time"))  # a document gives many such amounts, but one weight


def _not_mentioned(concepts: Sequence[Concept]) -> str:
    return f"The closest passage does not mention {listing(concepts)}." if concepts else ""


def is_a_fragment(case: Case) -> str:
    """ "And for children?" does not say what is asked about them."""
    query = case.best.query
    topic = [concept for concept in query.concepts if not concept.is_light]
    if query.question.leans_on_earlier and len(topic) < 2:
        return "The documents are searched for each question alone. Ask it in full."
    return ""


def answers_only_half(case: Case) -> str:
    """Two questions were asked in one, and the quote leaves something out."""
    if case.best.query.question.has_two_parts and case.lacking(case.found):
        return "That is two questions, and no one passage answers both. Ask one at a time."
    return ""


def asks_for_a_calculation(case: Case) -> str:
    """A quote gives the fine, and not "the fine times 3"."""
    tokens = case.best.query.question.tokens
    operands = (at for at in after_cue(tokens, "arithmetic") if is_numeral(tokens[at]))
    said = " ".join(token.word for part in case.quote.parts for token in part.tokens)
    if any(f"{tokens[at - 1].word} {tokens[at].word}" not in said for at in operands):
        return "A quote cannot do that calculation. Ask for the figure, then calculate with it."
    return ""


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
    return _not_mentioned(missing)


def negation_is_missing(case: Case) -> str:
    """The question asks what is not so, and the quote only says what is."""
    question = case.best.query.question
    if (
        question.expected in (Expected.YES_OR_NO, Expected.STEPS, Expected.REASON)
        or not question.asking
    ):
        return ""  # "printer not working" and "why won't it start?" look for a remedy
    negations = wordlists.function_words(word_class="negations")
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
    if any(best.tokens[at].word == "to" for span in expected_spans(best) for at in span):
        return ""  # "open from 9 to 5" also says when it closes
    asked = {concept.term for concept in best.query.concepts}
    for concept in case.lacking(case.found):
        opposites = antonyms(concept.term) - asked
        if said := next((t.text for t in best.tokens if t.term in opposites), ""):
            return f'The closest passage says "{said}" where the question says "{concept.written}".'
    return ""


def is_about_a_sibling(case: Case) -> str:
    """The sentence has "the Basic plan" where the question has "the Pro plan"."""
    if conflict := sibling_in(case.best) or other_side_in(case.best):
        return f'The closest passage is about "{conflict.said}", not "{conflict.asked}".'
    return ""


def measures_something_else(case: Case) -> str:
    """The question asks for a weight, and the quote gives litres."""
    query = case.best.query
    if query.measure is None or not query.measure.is_sure or case.is_measured:
        return ""
    if unsaid := [c for c in case.lacking(case.found) if c.term == query.measure.term]:
        return _not_mentioned(unsaid)
    tokens = [token for part in case.quote.parts for token in part.tokens]
    is_hinted = any(t.term in query.question.implied and not is_time_unit(t) for t in tokens)
    # A time may lack a unit, or be in words: "at 25", "until 1945", "for life".
    is_bounded = not listed_words("bounds").isdisjoint(token.word for token in tokens)
    may_be_time = "time" in query.measure.dimensions and (
        case.holder or is_bounded or not any(map(is_numeral, tokens))
    )
    if query.measure.term or is_hinted or may_be_time:
        return ""
    return f"The closest passage does not say {query.question.asking_phrase}."


def only_names_match(case: Case) -> str:
    """The passage speaks of the person or product, and of nothing that is asked about it."""
    lacking = case.lacking(case.in_passage)
    shared = [c for c in case.best.query.concepts if not c.is_light and c not in lacking]
    is_named = all(c.is_name or c.written[0].isdigit() for c in shared)
    return (
        _not_mentioned(lacking) if is_named and len(lacking) == 1 and lacking[0].is_absent else ""
    )


def fact_is_missing(case: Case) -> str:
    """The question asks about a birth or a colour, which cannot be told in other words."""
    unmistakable = question_terms("unmistakable")
    return _not_mentioned([c for c in case.lacking(case.in_passage) if c.term in unmistakable])


def attribute_is_missing(case: Case) -> str:
    """The question is "what is the default password?", and the quote gives the default port."""
    question = case.best.query.question
    is_whole_question = question.asking == range(1) and question.focus.stop == len(question.tokens)
    if not is_whole_question or question.expected is Expected.DEFINITION:
        return ""
    kept = question.focus[-2:-1] if case.holder else question.focus[-2:]
    asked = {question.tokens[at].term for at in kept}
    return _not_mentioned([c for c in case.lacking(case.found) if c.term in asked])


def figure_is_anothers(case: Case) -> str:
    """One sentence names the yoga class, and the next gives the length of the spinning class."""
    query, holder = case.best.query, case.holder
    is_short = sum(not concept.is_light for concept in query.concepts) <= _FEW_WORDS
    if not (is_short and query.question.expected in _FACTS and holder and has_own_subject(holder)):
        return ""
    if gives_the_other_side(holder):
        return ""
    borrowed = (c for c in case.lacking(holder.in_context) if c not in case.lacking(case.found))
    measure = query.measure.term if query.measure else ""
    if subjects := [
        c for c in borrowed if c.term != measure and not may_be_verb(c.written.lower())
    ]:
        return f"No sentence gives the {query.question.expected} for {listing(subjects)}."
    return ""


def figure_is_missing(case: Case) -> str:
    """The question asks "how many" or "which year", and the quote holds no such thing."""
    question = case.best.query.question
    counts = question.asking_phrase == "how many"
    dates = question.expected is Expected.DATE and question.asking_phrase != "when"
    prices = question.asking_phrase == "how much" and not question.focus
    sizes = question.asking_phrase in ("how big", "how large", "how high")
    if (counts or dates or prices or sizes) and case.holder is None:
        return f"The closest passage gives no {question.expected}."
    return ""


def time_is_missing(case: Case) -> str:
    """The question asks "when", and the quote has no date, nor a word such as "after"."""
    if case.best.query.question.asking_phrase != "when" or case.holder:
        return ""
    tokens = (token for part in case.quote.parts for token in part.tokens)
    words = listed_words("times")
    if any(t.word in words or is_time_unit(t) or is_frequency(t) for t in tokens):
        return ""
    return "The closest passage does not say when."


def past_is_missing(case: Case) -> str:
    """ "When did the school open?" is not answered by "The gates open at 8:35"."""
    question, holder = case.best.query.question, case.holder
    if question.asking_phrase != "when" or holder is None:
        return ""
    past = listed_words("past")
    if past.isdisjoint(token.word for token in question.tokens[question.asking.stop :][:1]):
        return ""
    words = [token.word for token in holder.tokens]
    is_dated = any(len(word) > 2 and word[0].isdigit() for word in words)
    if is_dated or any(word in past or is_verb_form(word, past=True) for word in words):
        return ""
    return "The question is about the past, and the closest passage is not."


def is_only_on_topic(case: Case) -> str:
    """The quote has neither the question's verb nor the person, place or time that it asks for."""
    question = case.best.query.question
    if question.asking_phrase not in ("who", "where", "when") or case.holder:
        return ""
    verbs = [c for c in case.lacking(case.best.setting.mentions) if may_be_verb(c.written.lower())]
    return _not_mentioned(verbs)


def only_the_title_matches(case: Case) -> str:
    """Any sentence of the gym's leaflet matches "where is the gym?" as well as this one does."""
    best, parts = case.best, case.quote.parts
    query, passage = best.query, best.setting.passage
    if best.setting.heading_fit or passage.number == parts[0].number == 0:
        return ""
    for part in parts:
        said = zip(query.concepts, map(max, part.mentions, part.label), strict=True)
        if any(found and not concept.is_light for concept, found in said):
            return ""
    is_sized = case.is_measured and query.measure and _COMMON.isdisjoint(query.measure.dimensions)
    if is_sized or not query.question.implied.isdisjoint(best.terms):
        return ""
    return f'Only the title of "{passage.title or passage.source}" matches the question.'


def action_is_missing(case: Case) -> str:
    """The question is "can I transfer my ticket?", and the passage says how to buy one."""
    vague = question_terms("vague_verbs")
    lacking = case.lacking(case.in_passage)
    return _not_mentioned([c for c in lacking if c.is_action and c.term not in vague])


def short_question_is_unmet(case: Case) -> str:
    """A long question may put any word otherwise. In a short one, each noun is meant."""
    query = case.best.query
    if sum(not concept.is_light for concept in query.concepts) > _FEW_WORDS:
        return ""
    question, tokens = query.question, query.question.tokens
    if question.asking or question.is_personal:
        read = case.in_passage
        spared = {tokens[at].term for at in question.focus}  # "what job?" gets "a baker"
        spared.update(t.term for t in tokens if may_be_verb(t.word) or is_verb_form(t.word))
    else:
        # Keywords name one thing. A figure says "limit" or "length" without the word.
        parts = case.quote.parts
        read = tuple(map(max, case.best.in_context, *(part.in_context for part in parts)))
        spared = {tokens[-1].term} if case.holder else set()
    return _not_mentioned([c for c in case.lacking(read) if c.term not in spared])


def role_is_unfilled(case: Case) -> str:
    """The question is "who is the treasurer?", and the quote only says what the treasurer does."""
    if not case.best.query.question.asks_who_holds_role:
        return ""
    return "" if case.holder else "The closest passage names nobody."


def counts_something_else(case: Case) -> str:
    """The question asks "how many calories", and the passage counts slices."""
    question = case.best.query.question
    counted = {question.tokens[at].term for at in question.focus}
    read = case.found if question.asking_phrase == "how much" else case.in_passage
    missing = [c for c in case.lacking(read) if c.term in counted]
    is_unit = question.head is not None and is_time_unit(question.head)
    counts = question.asking_phrase in ("how many", "how much")
    if counts and len(missing) == len(counted) > 0 and not is_unit:
        return f"The closest passage does not count {listing(missing)}."
    return ""


OBJECTIONS: Sequence[Callable[[Case], str]] = (
    is_a_fragment,
    answers_only_half,
    asks_for_a_calculation,
    name_is_absent,
    number_is_missing,
    negation_is_missing,
    says_the_opposite,
    is_about_a_sibling,
    measures_something_else,
    counts_something_else,
    figure_is_missing,
    figure_is_anothers,
    is_only_on_topic,
    time_is_missing,
    past_is_missing,
    role_is_unfilled,
    only_names_match,
    fact_is_missing,
    attribute_is_missing,
    only_the_title_matches,
    action_is_missing,
    short_question_is_unmet,
)


def reason_to_refuse(case: Case, total_support: float) -> str:
    """Why the case must be refused, naming the part that was not found; or ""."""
    if objection := next(filter(None, (check(case) for check in OBJECTIONS)), ""):
        return objection
    if total_support >= ENOUGH_SUPPORT:
        return ""
    lacking = case.lacking(case.found)
    if absent := [c for c in lacking if c.is_absent]:
        return f"The documents do not mention {listing(absent)}."
    if lacking:
        return _not_mentioned(lacking)
    return "The question's words occur in the documents, but no sentence puts them together."
