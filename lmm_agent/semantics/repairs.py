"""Finds the part of a request that corrects it, rules a value out, or makes an exception."""

from __future__ import annotations

from typing import Literal, NamedTuple

from lmm_agent.language.negation import negation_end
from lmm_agent.semantics.messages import MessageClause, Utterance, read_message
from lmm_agent.semantics.preambles import act_phrases, act_words, phrase_end

_LONGEST_DENIED = 5  # words between "not" and "but"


class Repair(NamedTuple):
    """A request as its ``rest`` and some ``words``.

    They are the value that is "meant" after all, or one that is "denied". If the rest is to hold
    for "all" of something, they are the exceptions, of which there may be none.
    """

    kind: Literal["meant", "denied", "all"]
    rest: str
    words: str


def find_repair(message: Utterance) -> Repair | None:
    """ "Sorry, I mean 7", "7, not 6", "not 6 but 7", "7 instead of 6" or "all except 6"."""
    if len(message.clauses) > 1 and (repair := _in_a_clause(message) or _not_but(message)):
        return repair
    return _all_except(message)


def _in_a_clause(message: Utterance) -> Repair | None:
    for index, clause in enumerate(message.clauses[1:], 1):
        if clause.force in ("correction", "contrast") and not message.quoted >> clause.start & 1:
            end = _end_of_list(message.clauses[index:])
            start = clause.at
            if clause.force == "contrast":
                named = phrase_end(message.words, start, act_phrases("contrast", "subordinators"))
                start = max(named, start + 1)
            if start < end:
                sign = message.gaps[start].rpartition(" ")[2].lstrip(",")  # the "$" of "$6"
                rest, words = message.without(clause.start, end), sign + message.written(start, end)
                return Repair("meant" if clause.force == "correction" else "denied", rest, words)
    return None


def _end_of_list(clauses: list[MessageClause]) -> int:
    return next((clause.start for clause in clauses[1:] if not clause.continues), clauses[-1].end)


def _not_but(message: Utterance) -> Repair | None:
    for clause in message.clauses[1:]:
        if message.words[clause.start] == "but" and clause.force in ("fragment", "order", "wish"):
            for at in range(max(clause.start - _LONGEST_DENIED, 1), clause.start - 1):
                if message.tokens[at].text == "not" and message.words[at - 1] != "do":
                    rest = message.without(at, clause.start + 1)
                    return Repair("denied", rest, message.written(at + 1, clause.start))
    return None


def _all_except(message: Utterance) -> Repair | None:
    words, totals = message.words, act_words("totals")
    if totals.isdisjoint(words):
        return None
    at = next(at for at, word in enumerate(words) if word in totals)
    if message.quoted >> at & 1 or not message.clause(at).is_request:
        return None
    text, excepted = message.text, ""
    for start in range(at + 1, message.sentence(at)[1] - 1):
        end = max(negation_end(words, start, "exceptive"), start + (words[start] == "but"))
        if start < end < (stop := message.sentence(at)[1]):
            text, excepted = message.without(start, stop), message.written(end, stop)
            break
    rest = read_message(text).without(at, at + 1 + (words[at + 1 : at + 2] == ("of",)))
    return Repair("all", rest, excepted)
