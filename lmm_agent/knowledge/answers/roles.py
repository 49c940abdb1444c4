"""Who does what to whom: a name must stand on the same side of the verb as in the question."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import dropwhile, pairwise, takewhile

from lmm_agent.knowledge.answers.candidates import CandidateQuote
from lmm_agent.knowledge.answers.cues import listed_words
from lmm_agent.knowledge.answers.phrases import is_verb
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form, may_be_verb
from lmm_agent.language.questions import Expected
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import Token
from lmm_agent.lexicon import CORE

_ARTICLES = ("a", "an", "the")
_DIRECTED = ("to", "from", "for", "on")
_DO = ("do", "does", "did")


def swapped_role(c: CandidateQuote) -> str:
    """The name that acts in the sentence and is acted on in the question, or the reverse; or ""."""
    asked = c.query.question.tokens
    names = {concept.term for concept in c.query.concepts if concept.is_name}
    if not names and not any(token.word in _DIRECTED for token in asked):
        return ""
    for at, concept in c.matches.items():
        verb = next(i for i, token in enumerate(asked) if token.term == concept.term)
        if concept.is_name or not (_may_be_verb(asked[verb]) and _may_be_verb(c.tokens[at])):
            continue
        question, sentence, parties = [*asked], [*c.tokens], names
        preposition = _preposition_after(asked, verb)
        if preposition and preposition == _preposition_after(c.tokens, at):
            del question[verb + 1], sentence[at + 1]  # "reports to" has two sides, named or not
            parties = {concept.term for concept in c.query.concepts}
        if parties.isdisjoint(c.terms):
            continue
        sides = _roles(question, verb), reversed(_roles(sentence, at))
        for wanted, said in zip(*sides, strict=True):
            shared = parties.intersection(t.term for t in wanted) & {t.term for t in said}
            if shared and sum(token.term in shared for token in c.tokens) == len(shared):
                return " ".join(token.text for token in wanted if token.term in shared)
    return ""


def other_doer(c: CandidateQuote) -> str:
    """The "investors" of "investors buy", if the question is "what did Acme buy?"; or "".

    Only a bare plural that opens its clause is surely somebody else. "The firm" may be Acme.
    """
    question = c.query.question
    if (verb := question.main_verb) is None or question.asks_for_subject:
        return ""
    asked = {token.term for token in _roles(question.tokens, verb)[0]}
    uses = [at for at, token in enumerate(c.tokens) if token.term == question.tokens[verb].term]
    is_named = any(one.is_name and one.term in asked for one in c.query.concepts)
    if not (is_named and len(uses) == 1 and is_verb(c.segment, uses[0])):
        return ""
    for doer in _roles(c.tokens, uses[0])[0][:1]:
        at = c.tokens.index(doer)
        is_plural = doer.word.endswith("s") and doer.term != doer.word and is_ordinary(doer.term)
        if is_plural and at not in c.matches and ("," in c.gap(at) if at else True):
            return doer.text
    return ""


def bystander(c: CandidateQuote) -> str:
    """The X of "how long does X take?", if the sentence has it only as another verb's adjunct."""
    question = c.query.question
    asked = [
        token for token in question.tokens[question.asking.stop :] if token.word not in _ARTICLES
    ]
    if question.expected is not Expected.NUMBER or len(asked) < 3 or asked[0].word not in _DO:
        return ""
    *subject, verb = asked[1:]
    uses = [
        at for at, token in enumerate(c.tokens) if token.term and token.term == subject[-1].term
    ]
    if not uses or any(concept.term == verb.term for concept in c.matches.values()):
        return ""
    prepositions = wordlists.function_words(word_class="prepositions")
    for at in uses:
        before = [t for t in c.tokens[:at] if t.word not in _ARTICLES]
        is_late = any(is_verb(c.segment, earlier) for earlier in range(at))
        if not (is_late and before[-1].word in prepositions):
            return ""
    return subject[-1].text


def _preposition_after(tokens: Sequence[Token], verb: int) -> str:
    """One that leads to the verb's other party. "With" sets the two side by side."""
    word = "".join(token.word for token in tokens[verb + 1 : verb + 2])
    return word if word in _DIRECTED else ""


def _may_be_verb(token: Token) -> bool:
    return token.text.islower() and (may_be_verb(token.word) or is_verb_form(token.word))


def _roles(tokens: Sequence[Token], verb: int) -> tuple[list[Token], list[Token]]:
    """The nouns that touch the verb as its agent and as its patient. Each may be none."""
    subject = _subject(tokens, verb)
    rest = [token for token in tokens[verb + 1 :] if token.word not in _ARTICLES]
    is_by = bool(rest) and rest[0].word == "by"
    if is_verb_form(tokens[verb].word, past=True) and (is_by or _follows_be(tokens, verb)):
        is_adjective = bool(_nouns(rest))  # "is it a reserved name?"
        return _nouns(rest[1:]) if is_by else [], [] if is_adjective else subject
    is_asked_object = tokens[0].word in wordlists.function_words(word_class="interrogatives")
    is_dated = bool(rest) and rest[0].word.isdigit() and len(rest[0].word) == 4  # "built 1775"
    patient = [] if is_dated else _nouns(rest)
    return subject if patient or is_asked_object else [], patient


def _subject(tokens: Sequence[Token], verb: int) -> list[Token]:
    """Last word first. Acme is the subject of neither "Acme staff" nor "the head of Acme"."""
    helpers = wordlists.function_words(word_class="auxiliaries")
    before = list(
        dropwhile(lambda t: t.word in helpers or CORE.is_adverb(t.word), tokens[:verb][::-1])
    )
    nouns = _nouns(before)
    if [token.word for token in before[len(nouns) :][:1]] == ["of"]:
        return []
    return list(takewhile(lambda token: token.text.islower(), nouns)) or nouns


def _follows_be(tokens: Sequence[Token], verb: int) -> bool:
    """Whether a form of "be" helps the verb: next to it or, in a question, before its subject."""
    being = listed_words("copulas") | {"be", "been", "being"}
    words = [t.word for t in tokens[:verb] if t.word != "not" and not CORE.is_adverb(t.word)]
    asks = wordlists.function_words(word_class="interrogatives") | being
    if not words or words[-1] in being or words[0] not in asks:
        return not being.isdisjoint(words[-1:])
    prepositions = wordlists.function_words(word_class="prepositions")
    return any(word in being and after not in prepositions for word, after in pairwise(words))


def _nouns(tokens: Iterable[Token]) -> list[Token]:
    return list(takewhile(lambda token: token.word not in wordlists.function_words(), tokens))
