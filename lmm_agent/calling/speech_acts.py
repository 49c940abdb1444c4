"""Whether the acts of a message license a call. Only a request acts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.restrictions import exclusion, shortfall
from lmm_agent.calling.slot_filling import Option
from lmm_agent.calling.tool_view import ToolView
from lmm_agent.calling.vocabulary import denying_words, listed
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.semantics.forces import Force
from lmm_agent.semantics.messages import MessageClause, members, span
from lmm_agent.semantics.preambles import act_phrases, act_words, phrase_end
from lmm_agent.semantics.replies import read_reply

DENIED = "the request says not to"
ASKED_ABOUT = "the request asks about it, and does not ask for it"
SUPPOSED = "the request only supposes or reports it"
CONDITIONAL = "the request depends on something that no tool can check"

_OBJECTIONS: dict[Force, str] = {"prohibition": DENIED, "contrast": DENIED, "question": ASKED_ABOUT}


class ActCheck(NamedTuple):
    """With an ``objection`` there is no call, and with a ``doubt`` the call is only proposed.

    The call hangs on the ``condition``, if there is one.
    """

    objection: str = ""
    doubt: str = ""
    condition: MessageClause | None = None


def check_acts(view: ToolView, trigger: int, used: int, chosen: Sequence[Option]) -> ActCheck:
    """``trigger`` is the word that calls for the tool. Words ``used`` in values are no acts."""
    message = view.message
    free = span(0, len(message.words)) & ~used & ~view.taught & ~message.quoted & ~message.polite
    own = message.clause(trigger)
    if is_retracted(message, used | message.quoted | span(0, own.start)):
        return ActCheck(DENIED)
    if own.force == "thanks":
        return ActCheck(SUPPOSED)
    end = message.sentence(trigger)[1]
    if not view.profile.acts:
        reason = _to_look_up(message, own, trigger, free)
        return ActCheck(reason or exclusion(view, chosen, free, end))
    free &= ~view.aside
    reason = _to_action(view, own, trigger, free) or shortfall(view, trigger, free)
    if reason := reason or exclusion(view, chosen, free, end):
        return ActCheck(reason)
    others = [c for c in message.clauses if c is not own and not used >> c.start & 1]
    conditions = [c for c in others if c.force == "condition" and c.mask & ~message.polite]
    if len(conditions) > 1:
        return ActCheck(CONDITIONAL)
    doubt = "it may only ask whether that is possible" * (own.force == "permission")
    if is_retracted(message, used | message.quoted):
        doubt = "something was taken back"
    return ActCheck("", doubt, next(iter(conditions), None))


def is_retracted(message: AnalysedMessage, spent: int) -> bool:
    """Whether the message takes itself back, in words that are not ``spent`` on a value."""
    retractions, words, last = act_phrases("retractions"), message.words, message.clauses[-1]
    if last.start and not spent & last.mask:  # "..., wait" or "Actually, don't."
        reply = read_reply(message.written(last.start, last.end))
        if reply in ("no", "pause") or (reply == "withdrawal" and not message.is_verb(last.at)):
            return True
    if any(_has_reservation(message, c) for c in message.clauses[1:] if not spent >> c.start & 1):
        return True
    return not retractions.keys().isdisjoint(words) and any(
        word in retractions and not spent >> at & 1 and phrase_end(words, at, retractions) > at
        for at, word in enumerate(words)
    )


def _has_reservation(message: AnalysedMessage, clause: MessageClause) -> bool:
    """ "But not yet" puts a request off, and "that's what it said" disowns it."""
    words = message.words[clause.at : clause.end]
    if phrase_end(words, 0, act_phrases("citing")):
        return True
    if message.words[clause.start] != "but" or clause.force in ("order", "wish"):
        return False
    return any(phrase_end(words, at, act_phrases("reservations")) > at for at in range(len(words)))


def _to_action(view: ToolView, own: MessageClause, trigger: int, free: int) -> str:
    message = view.message
    if not (own.is_request or view.taught & own.mask):
        return _OBJECTIONS.get(own.force, SUPPOSED)
    if is_statement(message, own, (~free | own_words(view)) & ~message.polite):
        return SUPPOSED
    if trigger <= own.at and len(message.clauses) == 1:
        return ""
    before = {message.words[at] for at in members(free & span(own.at, trigger))}
    if not before.isdisjoint(denying_words()):
        return DENIED
    if before & (act_words("suppositions") | act_words("subjects") - {"it"}):
        return SUPPOSED
    asked = (c for c in message.clauses if c.is_question and c.opens_sentence and c.at < own.start)
    if any(message.words[c.at] in listed("limits", "selecting") for c in asked):
        return "it may depend on the question before it. Ask that first"
    return ""


def _to_look_up(message: AnalysedMessage, own: MessageClause, trigger: int, free: int) -> str:
    if own.force in ("prohibition", "renunciation") and free >> own.at & 1:
        return DENIED
    opening = message.clause(message.sentence(trigger)[0])
    if opening.is_question and message.words[-1] in listed("limits", "workings"):
        return ASKED_ABOUT
    if free >> opening.at & 1 and is_about_a_deed(message, opening):
        return ASKED_ABOUT
    if own.force == "report" and any(_leaves_the_deed_open(message, c) for c in message.clauses):
        return SUPPOSED
    said = [clause for clause in message.clauses if clause.force != "thanks"]
    is_remark = len(said) == 1 and own.force == "report" and _is_stated(message, own, free)
    return SUPPOSED if is_remark and "please" not in message.words else ""


def _leaves_the_deed_open(message: AnalysedMessage, clause: MessageClause) -> bool:
    """ "Can you do it?" wants something done about a report, and not a look-up of it."""
    verb, thing, *_ = *message.words[clause.at : clause.at + 2], "", ""
    return clause.is_asked and verb in listed("implying", "pro_verbs") and thing in ("it", "that")


def is_about_a_deed(message: AnalysedMessage, clause: MessageClause) -> bool:
    """Whether a clause opens as "why", "did you" or "what happens" does."""
    return phrase_end(message.words, clause.at, act_phrases("about")) > clause.at


def _is_stated(message: AnalysedMessage, clause: MessageClause, free: int) -> bool:
    """Whether a report says how things are, and is no list of keywords with a participle in it."""
    subject, verb, *_ = *message.words[clause.at : clause.at + 2], ""
    if subject in act_words("subjects") and free >> clause.at & 1:
        return verb in listed("limits", "feelings") or is_verb_form(verb, past=True)
    return any(message.words[at] in listed("limits", "copulas") for at in members(free))


def own_words(view: ToolView) -> int:
    """The words for a result that are the tool's own: "task 3 done" may ask for complete_task."""
    message, results = view.message, listed("commands", "results")
    found = (at for at, word in enumerate(message.words) if word in results)
    known = view.profile.named | view.profile.summary
    return sum(1 << at for at in found if not known.isdisjoint(message.senses[at]))


def is_statement(message: AnalysedMessage, clause: MessageClause, spent: int) -> bool:
    """Whether what opens like a command is the subject of a later verb: "clear cache did nothing".

    Words that are ``spent`` on a value, such as a message, may hold any verb.
    """
    if clause.is_asked or clause.force not in ("order", "fragment") or clause.continues:
        return False
    if message.words[clause.at + 1 : clause.at + 2] == ("of",):  # "transfer of $40"
        return clause.force == "order" and not spent >> clause.at & 2
    is_marking = not listed("commands", "marking").isdisjoint(message.words[clause.at :][:1])
    for at in members(span(clause.at + 1, clause.end) & ~spent & ~message.quoted):
        word = message.words[at]
        if word in _other_subjects() or message.polite >> at & 1:
            return False
        if at == clause.end - 1 and _is_result(word, clause):
            return not is_marking and message.words[at - 1] not in ("as", "to")
        is_outcome = word in act_words("outcomes") and not _is_attribute(message, at, clause)
        is_outcome = is_outcome or (word == "not" and message.tokens[at].text.lower() != "not")
        is_verb = word in listed("commands", "predicates")
        if is_outcome or (is_verb and (at > clause.at + 1 or word in ("looks", "seems"))):
            return not (spent >> at & 2 and word in ("is", "are"))  # these may lead to a value
    return False


def _is_attribute(message: AnalysedMessage, at: int, clause: MessageClause) -> bool:
    """Whether a participle stands before its noun, as in "the failed payment"."""
    following = "".join(message.words[at + 1 : min(at + 2, clause.end)])
    is_noun = bool(message.content >> at & 2) and following not in listed("commands", "verdicts")
    return bool(following) and is_noun and not is_verb_form(following, past=True)


def _is_result(word: str, clause: MessageClause) -> bool:
    """ "I want it cancelled" is a wish, but with no frame "order 7 cancelled" is news."""
    is_participle = is_verb_form(word, past=True) and word not in act_words("participles")
    return word in listed("commands", "results") or (is_participle and clause.force == "fragment")


@cache
def _other_subjects() -> frozenset[str]:
    return act_words("subjects") | act_words("determiners") | act_words("embedding") - {"to"}
