"""The words of a question that an answer cannot put otherwise, and where it must have them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from lmm_agent.knowledge.answers.case import BestQuote
from lmm_agent.knowledge.answers.cues import is_time_unit
from lmm_agent.knowledge.query import Concept
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form, may_be_verb
from lmm_agent.language.questions import Expected, question_terms
from lmm_agent.language.terms import is_identifier

_WEIGHTY_SHARE = 0.25
_FEW_WORDS = 3


def names_and_numbers(case: BestQuote) -> Iterable[Concept]:
    """An identifier, a figure, half of a hyphenated name, or a name that no document has."""
    text = case.best.query.question.text
    # An unknown word in lower case may be a mere rarity, unless the question hangs on it.
    weighty = _WEIGHTY_SHARE * case.best.query.weight
    for c in case.lacking(case.best.setting.mentions):
        is_unknown = (
            c.is_name and not c.is_known and (not c.written.islower() or c.weight > weighty)
        )
        is_half = c.is_name and (f"-{c.written}" in text or f"{c.written}-" in text)
        if is_unknown or is_half or is_identifier(c.term) or c.written[0].isdigit():
            yield c


def predicate(case: BestQuote) -> Iterable[Concept]:
    """What is asked about the subject: "transfer" in "can I transfer my ticket?", or "born"."""
    query, lacking = case.best.query, case.lacking(case.in_passage)
    shared = [concept for concept in query.topic if concept not in lacking]
    is_all_else_named = len(lacking) == 1 and all(c.is_name or c.term[0].isdigit() for c in shared)
    is_circumstance = query.question.asking_phrase in ("who", "where", "when")
    is_open = is_circumstance and (not case.holder or len(query.topic) < _FEW_WORDS)
    for c in lacking:
        is_action = c.is_action and c.term not in question_terms("vague_verbs")
        is_verb = is_open and may_be_verb(c.written.lower())
        is_unmistakable = c.term in question_terms("unmistakable")
        if is_action or is_verb or is_unmistakable or (is_all_else_named and c.is_absent):
            yield c
    yield from (c for c in query.topic if c.is_action and _is_only_a_homonym(c, case))


def _is_only_a_homonym(action: Concept, case: BestQuote) -> bool:
    """ "Of any sort" says nothing of sorting, though "a change" tells of changing."""
    setting, lexicon = case.best.setting, case.best.query.lexicon
    determiners = wordlists.function_words(word_class="determiners") - {"that"}
    uses = [(c, at) for c in setting.candidates for at, one in c.matches.items() if one is action]
    if not uses or action not in case.lacking(setting.context):
        return False
    if not all(at and c.tokens[at - 1].word in determiners for c, at in uses):
        return False
    words = {c.tokens[at].word for c, at in uses}
    links = (link for word in words for link in lexicon.links(word, "derivation"))
    return not any(
        link.sense.word_class == "noun" and link.sense.rank == link.other.rank == 1
        for link in links
    )


def main_verb(case: BestQuote) -> Iterable[Concept]:
    """The "buy" of "which firm did Acme buy?", where little but names is left to go by.

    A verb that says it more or less exactly will do: "besieged" for "attack".
    """
    query = case.best.query
    question, tokens = query.question, query.question.tokens
    # A manual's entry says what an option does in words of its own.
    is_code = question.head is not None and question.head.term in question_terms("code_nouns")
    if question.main_verb is None or is_code:
        return ()
    verb, kind = tokens[question.main_verb], {tokens[at].term for at in question.focus}
    rest = [c for c in query.topic if c.term != verb.term and c.term not in kind]
    is_named = all(c.is_name or c.term[0].isdigit() for c in rest)
    if verb.term in question_terms("vague_verbs") or not (is_named or len(rest) == 1):
        return ()
    lacking = [c for c in case.lacking(case.found) if c.term == verb.term]
    said = (token.word for part in case.quote.parts for token in part.tokens if token.term)
    return (
        () if lacking and any(query.lexicon.is_near_verb(verb.word, w) for w in said) else lacking
    )


def attribute(case: BestQuote) -> Iterable[Concept]:
    """The noun whose value is wanted: "what is the default password?", "how many calories?"."""
    query = case.best.query
    question, tokens = query.question, query.question.tokens
    if query.measure and query.measure.is_sure and query.measure.term:
        yield from (c for c in case.lacking(case.found) if c.term == query.measure.term)
    if question.asking_phrase in ("how many", "how much"):
        counted = {tokens[at].term for at in question.focus}
        read = case.found if question.asking_phrase == "how much" else case.in_passage
        missing = [c for c in case.lacking(read) if c.term in counted]
        if len(missing) == len(counted) and not (question.head and is_time_unit(question.head)):
            yield from missing
    is_whole_question = question.asking == range(1) and question.focus.stop == len(tokens)
    if is_whole_question and question.expected is not Expected.DEFINITION:
        kept = question.focus[-2:-1] if case.holder else question.focus[-2:]
        yield from (c for c in case.lacking(case.found) if c.term in (tokens[i].term for i in kept))
    if question.head and question.is_after_be and not case.holder:
        lacking = case.lacking(case.in_passage)
        yield from (c for c in lacking if c.term == question.head.term and c.is_absent)


def nouns_of_short_question(case: BestQuote) -> Iterable[Concept]:
    """A long question may put any word otherwise. In a short one, each noun is meant."""
    query = case.best.query
    if len(query.topic) > _FEW_WORDS:
        return ()
    question, tokens = query.question, query.question.tokens
    if question.asking or question.is_personal:
        read = case.in_passage
        spared = {tokens[at].term for at in question.focus}  # "what job?" gets "a baker"
        verbs = (t for at, t in enumerate(tokens) if not question.is_qualifier(at))
        spared.update(t.term for t in verbs if may_be_verb(t.word) or is_verb_form(t.word))
    else:
        # Keywords name one thing. A figure says "limit" or "length" without the word.
        read = tuple(map(max, case.best.in_context, *(p.in_context for p in case.quote.parts)))
        spared = {tokens[-1].term} if case.holder else set()
    return (c for c in case.lacking(read) if c.term not in spared)


ESSENTIALS: Sequence[Callable[[BestQuote], Iterable[Concept]]] = (
    names_and_numbers,
    predicate,
    main_verb,
    attribute,
    nouns_of_short_question,
)


def essentials_lacking(case: BestQuote) -> list[Concept]:
    """Those that the quote lacks, in the question's order."""
    lacking = {concept for rule in ESSENTIALS for concept in rule(case)}
    return [concept for concept in case.best.query.concepts if concept in lacking]
