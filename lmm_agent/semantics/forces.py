"""Tells what a clause does: whether it orders, asks, reports, supposes or forbids."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.negation import negations
from lmm_agent.language.terms import Token
from lmm_agent.lexicon import CORE
from lmm_agent.semantics.preambles import Preamble, act_phrases, act_words, phrase_end

Force = Literal[
    "order",  # cancel it; could you cancel it
    "wish",  # I want a refund
    "permission",  # can I cancel it?
    "fragment",  # timer 5 min
    "question",  # has it shipped?
    "prohibition",  # don't cancel it
    "renunciation",  # I no longer need it
    "report",  # it came damaged
    "supposition",  # I might cancel it; Tom said to
    "thanks",  # thanks for the refund
    "reason",  # because it is late
    "condition",  # if it has not shipped
    "contrast",  # not 1042; instead of tea
    "correction",  # sorry, I mean 1044
]

REQUESTS: frozenset[Force] = frozenset(("order", "wish", "permission", "fragment"))
"""The forces with which a clause can ask for a deed."""

_SUBORDINATE: tuple[Force, ...] = "condition", "reason", "contrast"
_REFLEXIVES = "myself", "ourselves"
_NEAR = 3  # words from a clause's head in which its negation stands


class ClauseBody(NamedTuple):
    """A clause's own words, after its frame, and whether a question mark ends them."""

    tokens: Sequence[Token]
    words: tuple[str, ...]
    is_queried: bool


def subordination(words: tuple[str, ...], at: int) -> Force | None:
    """The force of the clause that "if", "because" or "instead of" opens here."""
    for force in _SUBORDINATE:
        if phrase_end(words, at, act_phrases(force, "subordinators")) > at:
            return force
    return None


def is_base_verb(word: str) -> bool:
    """Whether a word can open an order."""
    if word in wordlists.word_set("verbs"):
        return True
    if not word.isalpha() or word in wordlists.function_words() or is_verb_form(word):
        return False
    senses = CORE.senses(word)
    return bool(senses) and all(s.word_class == "verb" and s.word == word for s in senses)


def is_liking(frame: Sequence[Token]) -> bool:
    """Whether a frame says "I like", which tells of a taste, and not "I'd like"."""
    said = [token.text.lower() for token in frame]
    has_speaker = not act_words("speakers", "wishes").isdisjoint(said)
    return has_speaker and "would" not in said and not {"like", "love"}.isdisjoint(said)


def attributes(words: tuple[str, ...], *, is_tag: bool = False) -> bool:
    """Whether a clause gives what stands beside it to another speaker: "the text said"."""
    at = next((at for at, word in enumerate(words) if word in act_words("reporting")), -1)
    if at < 0 or (at and words[at - 1] in act_words("speakers", "wishes")):
        return False
    rest = [word for word in words[at + 1 :] if word not in ("me", "us")]
    return not rest or (not is_tag and rest[0] == "to")


def is_habit(words: tuple[str, ...]) -> bool:
    """Whether a clause tells what people do, as "we usually clear it" does."""
    verb = next((word for word in words[1:] if word not in act_words("frequencies")), "")
    return bool(verb) and words[0] in act_words("agents") and is_base_verb(verb)


def force_of(frame: Preamble, span: ClauseBody) -> Force:
    """The force of a clause, taken alone."""
    words = span.words
    if not words:
        return frame.force or "fragment"
    if words[0] not in _marked_openers() and words[-1] not in _REFLEXIVES:
        return frame.force or _unmarked(span, corrects=frame.corrects)
    if denial := _denial(span):
        return denial
    if frame.force == "permission" and words[0] in act_words("possibility"):
        return "question"
    if _is_indirect(words):
        return "question"
    if _is_own_deed(words):
        return "supposition"
    return frame.force or _unframed(span, corrects=frame.corrects)


def _unframed(span: ClauseBody, *, corrects: bool) -> Force:
    words = span.words
    if force := subordination(words, 0):
        return force
    if phrase_end(words, 0, act_phrases("gratitude", "phrases", "thanks", "closings")):
        return "thanks"
    if _is_temporal(words) and not span.is_queried:
        return "supposition"
    if is_inverted(words):
        return "question"
    return _unmarked(span, corrects=corrects)


@cache
def _marked_openers() -> frozenset[str]:
    """The first words that may settle a clause's force. Most clauses open with another."""
    return frozenset(("do", "no")).union(
        negations("verbal", "refraining"),
        act_words("speakers", "wishes"),
        act_words("possibility"),
        act_phrases("enquiries"),
        act_phrases("gratitude", "phrases", "thanks", "closings"),
        act_phrases("temporal"),
        wordlists.function_words(word_class="interrogatives"),
        _auxiliaries(),
        *(act_phrases(force, "subordinators") for force in _SUBORDINATE),
    )


def _unmarked(span: ClauseBody, *, corrects: bool) -> Force:
    force = _mood(span)
    if span.is_queried and force != "supposition":
        return "permission" if force == "order" else "question"
    return "correction" if corrects and force == "fragment" else force


def _auxiliaries() -> frozenset[str]:
    return wordlists.function_words(group="unindexed", word_class="auxiliaries")


def is_inverted(words: tuple[str, ...]) -> bool:
    """Whether some words open as a question does."""
    if words[0] in wordlists.function_words(word_class="interrogatives"):
        return True
    return words[0] in _auxiliaries() and words[1:2] != ("not",)


def _is_own_deed(words: tuple[str, ...]) -> bool:
    """ "Let me cancel it myself", but not "assign it to myself"."""
    prepositions = wordlists.function_words(word_class="prepositions")
    is_last = len(words) > 2 and words[-1] in _REFLEXIVES
    return is_last and words[-2] not in prepositions


def _is_temporal(words: tuple[str, ...]) -> bool:
    """ "When I get paid" and "before we close it" speak of what has not happened."""
    end = phrase_end(words, 0, act_phrases("temporal"))
    is_clause = not act_words("agents").isdisjoint(words[end : end + 1])
    return bool(end) and is_clause and not any(is_verb_form(w, past=True) for w in words[: end + 2])


def _is_indirect(words: tuple[str, ...]) -> bool:
    """ "Tell me how to cancel", "know if it has shipped"."""
    if not (end := phrase_end(words, 0, act_phrases("enquiries"))):
        return False
    asking = wordlists.function_words(word_class="interrogatives") | {"if", "whether", "about"}
    return not asking.isdisjoint(words[end : end + 1])


def _denial(span: ClauseBody) -> Force | None:
    """The force of a clause that opens with a negation, or with its speaker and one."""
    words = span.words
    has_speaker = words[0] in act_words("speakers", "wishes")
    at = int(has_speaker)
    at += words[at : at + 2] == ("do", "not")
    if at == len(words):
        return None
    is_phrase = words[at : at + 2] in (("no", "longer"), ("no", "need"))
    if not (is_phrase or words[at] in negations("verbal", "refraining")):
        return None
    rest = words[at + 1 + is_phrase :]
    if not act_words("renounced", "wishes").isdisjoint(rest[: _NEAR - 1]):
        return "prohibition" if "to" in rest[1 : _NEAR + 1] else "renunciation"
    if has_speaker:
        return "report"
    if rest[:1] and rest[0] in act_words("subjects") and span.is_queried:
        return "question"
    written = span.tokens[at].text.lower()
    if written == "not" and not at:
        return "contrast"
    is_auxiliary = words[at] == "not" and written not in ("not", "dont", "don't", "don’t")
    return "report" if is_auxiliary else "prohibition"


def _mood(span: ClauseBody) -> Force:
    words = span.words
    main = words[: next((at for at in range(len(words)) if at and _embeds(words, at)), len(words))]
    if words[0] == "say" and not act_words("agents").isdisjoint(words[1:2]):
        return "supposition"
    if is_base_verb(words[0]) and words[0] not in act_words("suppositions"):
        is_cited = ("is", "what") in pairwise(words)  # "cancel it is what I said"
        has_outcome = len(main) == len(words) > 2 and words[-1] in act_words("outcomes")
        return "report" if is_cited or has_outcome or _is_subject(span) else "order"
    is_foreseen = span.tokens[0].text.lower().endswith(("'ll", "’ll", "'d", "’d"))
    if is_foreseen or not act_words("suppositions").isdisjoint(main):
        return "supposition"
    if words[0] in act_words("subjects") or _has_clitic_verb(span.tokens[0]):
        return "report"
    verb = int(words[0] == "still")  # "still waiting for it"
    is_ongoing = len(words) > verb + 2 and words[verb].endswith("ing") and is_verb_form(words[verb])
    is_ongoing = is_ongoing and not span.tokens[verb + 1].term
    is_told = is_ongoing or any(_is_finite(span, at) for at in range(len(main)))
    return "report" if is_told else "fragment"


def _embeds(words: tuple[str, ...], at: int) -> bool:
    if words[at] == "to":
        return any(map(is_base_verb, words[at + 1 : at + 2]))
    return words[at] in act_words("embedding")


def _has_clitic_verb(token: Token) -> bool:
    return not token.term and token.text.lower().endswith(("'s", "’s"))  # "that's"


def _is_subject(span: ClauseBody) -> bool:
    """Whether the first word is a noun with a verb of its own: "order 7 came late"."""
    words = span.words
    if len(words) < 2 or words[1] in act_words("determiners") | act_words("subjects"):
        return False
    verb = 1 + (any(map(str.isdigit, words[1])) or words[1] in act_words("particles"))
    if verb == len(words):
        return False
    written = span.tokens[verb].text
    is_stated = words[verb] in _auxiliaries() or (
        words[verb] == "not" and (verb > 1 or written != "not")
    )
    is_stated = is_stated and not (written[0].isupper() and written[1:].islower())
    if words[1] in act_words("particles"):  # "check out is at 11", but "turn on heated seats"
        return is_stated
    is_last = verb == len(words) - 1 and words[verb].endswith("ed")  # "account deleted"
    return is_stated or (
        (verb > 1 or is_last) and _is_finite(span, verb) and not words[verb].endswith("s")
    )


def _is_finite(span: ClauseBody, at: int) -> bool:
    word = span.words[at]
    if word in _auxiliaries() or (word == "not" and span.tokens[at].text.lower() != "not"):
        return not (word == "am" and span.words[at - 1][0].isdigit())
    if word in act_words("participles") or (at and not span.tokens[at].text.islower()):
        return False
    if at and span.words[at - 1] in act_words("determiners"):
        return False
    if is_verb_form(word, past=True):
        return True
    # "The heater turns off", but not "kitchen lights off".
    has_subject = at > 1 and span.words[0] in act_words("determiners")
    return has_subject and at + 1 < len(span.words) and word[-1] == "s" and is_verb_form(word)
