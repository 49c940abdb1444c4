"""Whether the acts of a message license a call. Only a request acts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from lmm_agent.calling.coverage import exclusion, shortfall
from lmm_agent.calling.english import denying_words, listed
from lmm_agent.calling.options import Option
from lmm_agent.calling.scene import Scene
from lmm_agent.calling.wording import Wording
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.semantics.forces import Force
from lmm_agent.semantics.frames import act_phrases, act_words, phrase_end
from lmm_agent.semantics.messages import Clause, members, span
from lmm_agent.semantics.replies import read_reply

DENIED = "the request says not to"
ASKED_ABOUT = "the request asks about it, and does not ask for it"
SUPPOSED = "the request only supposes or reports it"
CONDITIONAL = "the request depends on something that no tool can check"

_OBJECTIONS: dict[Force, str] = {"prohibition": DENIED, "contrast": DENIED, "question": ASKED_ABOUT}


class Licence(NamedTuple):
    """With an ``objection`` there is no call, and with a ``doubt`` the call is only proposed.

    The call hangs on the ``condition``, if there is one.
    """

    objection: str = ""
    doubt: str = ""
    condition: Clause | None = None


def licence(scene: Scene, trigger: int, used: int, chosen: Sequence[Option]) -> Licence:
    """``trigger`` is the word that calls for the tool. Words ``used`` in values are no acts."""
    wording = scene.wording
    free = span(0, len(wording.words)) & ~used & ~scene.taught & ~wording.quoted & ~wording.polite
    own = wording.clause(trigger)
    if is_retracted(wording, used | wording.quoted | span(0, own.start)):
        return Licence(DENIED)
    if own.force == "thanks":
        return Licence(SUPPOSED)
    end = wording.sentence(trigger)[1]
    if not scene.profile.acts:
        reason = _to_look_up(wording, own, trigger, free)
        return Licence(reason or exclusion(scene, chosen, free, end))
    free &= ~scene.aside
    reason = _to_action(scene, own, trigger, free) or shortfall(scene, trigger, free)
    if reason := reason or exclusion(scene, chosen, free, end):
        return Licence(reason)
    others = [c for c in wording.clauses if c is not own and not used >> c.start & 1]
    conditions = [c for c in others if c.force == "condition" and c.mask & ~wording.polite]
    if len(conditions) > 1:
        return Licence(CONDITIONAL)
    doubt = "it may only ask whether that is possible" * (own.force == "permission")
    if is_retracted(wording, used | wording.quoted):
        doubt = "something was taken back"
    return Licence("", doubt, next(iter(conditions), None))


def is_retracted(wording: Wording, spent: int) -> bool:
    """Whether the message takes itself back, in words that are not ``spent`` on a value."""
    retractions, words, last = act_phrases("retractions"), wording.words, wording.clauses[-1]
    if last.start and not spent & last.mask:  # "..., wait" or "Actually, don't."
        reply = read_reply(wording.written(last.start, last.end))
        if reply in ("no", "pause") or (reply == "withdrawal" and not wording.is_verb(last.at)):
            return True
    if any(_has_reservation(wording, c) for c in wording.clauses[1:] if not spent >> c.start & 1):
        return True
    return any(
        word in retractions and not spent >> at & 1 and phrase_end(words, at, retractions) > at
        for at, word in enumerate(words)
    )


def _has_reservation(wording: Wording, clause: Clause) -> bool:
    """ "But not yet" puts a request off, and "that's what it said" disowns it."""
    words = wording.words[clause.at : clause.end]
    if phrase_end(words, 0, act_phrases("citing")):
        return True
    if wording.words[clause.start] != "but" or clause.force in ("order", "wish"):
        return False
    return any(phrase_end(words, at, act_phrases("reservations")) > at for at in range(len(words)))


def _to_action(scene: Scene, own: Clause, trigger: int, free: int) -> str:
    wording = scene.wording
    if not (own.is_request or scene.taught & own.mask):
        return _OBJECTIONS.get(own.force, SUPPOSED)
    if is_statement(wording, own, (~free | own_words(scene)) & ~wording.polite):
        return SUPPOSED
    if trigger <= own.at and len(wording.clauses) == 1:
        return ""
    before = {wording.words[at] for at in members(free & span(own.at, trigger))}
    if not before.isdisjoint(denying_words()):
        return DENIED
    if before & (act_words("suppositions") | act_words("subjects") - {"it"}):
        return SUPPOSED
    asked = (c for c in wording.clauses if c.is_question and c.opens_sentence and c.at < own.start)
    if any(wording.words[c.at] in listed("limits", "selecting") for c in asked):
        return "it may depend on the question before it. Ask that first"
    return ""


def _to_look_up(wording: Wording, own: Clause, trigger: int, free: int) -> str:
    if own.force in ("prohibition", "renunciation") and free >> own.at & 1:
        return DENIED
    opening = wording.clause(wording.sentence(trigger)[0])
    if opening.is_question and wording.words[-1] in listed("limits", "workings"):
        return ASKED_ABOUT
    if free >> opening.at & 1 and is_about_a_deed(wording, opening):
        return ASKED_ABOUT
    if own.force == "report" and any(_leaves_the_deed_open(wording, c) for c in wording.clauses):
        return SUPPOSED
    said = [clause for clause in wording.clauses if clause.force != "thanks"]
    is_remark = len(said) == 1 and own.force == "report" and _is_stated(wording, own, free)
    return SUPPOSED if is_remark and "please" not in wording.words else ""


def _leaves_the_deed_open(wording: Wording, clause: Clause) -> bool:
    """ "Can you do it?" wants something done about a report, and not a look-up of it."""
    verb, thing, *_ = *wording.words[clause.at : clause.at + 2], "", ""
    return clause.is_asked and verb in listed("implying", "pro_verbs") and thing in ("it", "that")


def is_about_a_deed(wording: Wording, clause: Clause) -> bool:
    """Whether a clause opens as "why", "did you" or "what happens" does."""
    return phrase_end(wording.words, clause.at, act_phrases("about")) > clause.at


def _is_stated(wording: Wording, clause: Clause, free: int) -> bool:
    """Whether a report says how things are, and is no list of keywords with a participle in it."""
    subject, verb, *_ = *wording.words[clause.at : clause.at + 2], ""
    if subject in act_words("subjects") and free >> clause.at & 1:
        return verb in listed("limits", "feelings") or is_verb_form(verb, past=True)
    return any(wording.words[at] in listed("limits", "copulas") for at in members(free))


def own_words(scene: Scene) -> int:
    """The words for a result that are the tool's own: "task 3 done" may ask for complete_task."""
    wording, results = scene.wording, listed("commands", "results")
    found = (at for at, word in enumerate(wording.words) if word in results)
    known = scene.profile.named | scene.profile.summary
    return sum(1 << at for at in found if not known.isdisjoint(wording.senses[at]))


def is_statement(wording: Wording, clause: Clause, spent: int) -> bool:
    """Whether what opens like a command is the subject of a later verb: "clear cache did nothing".

    Words that are ``spent`` on a value, such as a message, may hold any verb.
    """
    if clause.is_asked or clause.force not in ("order", "fragment") or clause.continues:
        return False
    if wording.words[clause.at + 1 : clause.at + 2] == ("of",):  # "transfer of $40"
        return clause.force == "order" and not spent >> clause.at & 2
    is_marking = not listed("commands", "marking").isdisjoint(wording.words[clause.at :][:1])
    for at in members(span(clause.at + 1, clause.end) & ~spent & ~wording.quoted):
        word = wording.words[at]
        if word in _other_subjects() or wording.polite >> at & 1:
            return False
        if at == clause.end - 1 and _is_result(word, clause):
            return not is_marking and wording.words[at - 1] not in ("as", "to")
        is_outcome = word in act_words("outcomes") and not _is_attribute(wording, at, clause)
        is_outcome = is_outcome or (word == "not" and wording.tokens[at].text.lower() != "not")
        if at > clause.at + 1 and (is_outcome or word in listed("commands", "predicates")):
            return not spent >> at & 2  # "is" may lead to a value
    return False


def _is_attribute(wording: Wording, at: int, clause: Clause) -> bool:
    """Whether a participle stands before its noun, as in "the failed payment"."""
    following = "".join(wording.words[at + 1 : min(at + 2, clause.end)])
    is_noun = bool(wording.content >> at & 2) and following not in listed("commands", "verdicts")
    return bool(following) and is_noun and not is_verb_form(following, past=True)


def _is_result(word: str, clause: Clause) -> bool:
    """ "I want it cancelled" is a wish, but with no frame "order 7 cancelled" is news."""
    is_participle = is_verb_form(word, past=True) and word not in act_words("participles")
    return word in listed("commands", "results") or (is_participle and clause.force == "fragment")


@cache
def _other_subjects() -> frozenset[str]:
    return act_words("subjects") | act_words("determiners") | act_words("embedding") - {"to"}
