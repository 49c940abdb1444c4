"""Who does what to whom: a name must stand on the same side of the verb as in the question."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import dropwhile, takewhile

from lmm_agent.knowledge.answers.candidates import Candidate
from lmm_agent.knowledge.answers.cues import listed_words
from lmm_agent.knowledge.answers.phrases import is_verb
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form, may_be_verb
from lmm_agent.language.questions import Expected
from lmm_agent.language.terms import Token

_ARTICLES = ("a", "an", "the")
_DIRECTED = ("to", "from", "for", "on")
_DO = ("do", "does", "did")


def swapped_role(c: Candidate) -> str:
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


def bystander(c: Candidate) -> str:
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
    helpers = wordlists.function_words(word_class="auxiliaries")
    subject = _nouns(dropwhile(lambda token: token.word in helpers, reversed(tokens[:verb])))
    rest = [token for token in tokens[verb + 1 :] if token.word not in _ARTICLES]
    is_by = bool(rest) and rest[0].word == "by"
    being = listed_words("copulas") | {"be", "been", "being"}
    is_helped = any(token.word in being for token in tokens[:verb])
    if is_verb_form(tokens[verb].word, past=True) and (is_by or is_helped):
        is_adjective = bool(_nouns(rest))  # "is it a reserved name?"
        return _nouns(rest[1:]) if is_by else [], [] if is_adjective else subject
    is_asked_object = tokens[0].word in wordlists.function_words(word_class="interrogatives")
    patient = _nouns(rest)
    return subject if patient or is_asked_object else [], patient


def _nouns(tokens: Iterable[Token]) -> list[Token]:
    return list(takewhile(lambda token: token.word not in wordlists.function_words(), tokens))
