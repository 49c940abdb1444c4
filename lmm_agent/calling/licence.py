"""Whether the acts of a message license a call. Only a request acts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lmm_agent.calling.candidates import union
from lmm_agent.calling.commands import is_statement, own_words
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
_HARMLESS: tuple[Force, ...] = "thanks", "reason", "condition"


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
    return Licence("", _doubt(scene, own, others, chosen), next(iter(conditions), None))


def is_retracted(wording: Wording, spent: int) -> bool:
    """Whether the message takes itself back, in words that are not ``spent`` on a value."""
    retractions, words, last = act_phrases("retractions"), wording.words, wording.clauses[-1]
    if last.start and not spent & last.mask:  # "..., wait" or "Actually, don't."
        reply = read_reply(wording.written(last.start, last.end))
        if reply in ("no", "pause") or (reply == "withdrawal" and not wording.is_verb(last.at)):
            return True
    return any(
        word in retractions and not spent >> at & 1 and phrase_end(words, at, retractions) > at
        for at, word in enumerate(words)
    )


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


def _doubt(scene: Scene, own: Clause, others: Sequence[Clause], chosen: Sequence[Option]) -> str:
    """What else in the message may qualify the request."""
    if own.force == "permission":
        return "it may only ask whether that is possible"
    wording = scene.wording
    values = union(c for c in scene.candidates if c.kind in ("number", "code", "moment"))
    values &= ~union(option.candidate for option in chosen)
    has_room = len({option.slot for option in chosen}) < len(scene.profile.slots)
    if is_retracted(wording, union(option.candidate for option in chosen) | wording.quoted):
        return "something was taken back"
    for clause in others:
        is_told = clause.force == "fragment" and scene.aside & clause.mask
        if clause.force in _HARMLESS or (clause.is_request and not (clause.corrects or is_told)):
            continue
        is_story = clause.force == "report" and not (has_room and values & clause.mask)
        is_later = clause.start > own.start
        is_story = is_story and not _may_introduce(wording, clause, own)
        if not is_story or (
            is_later and (values & clause.mask or not _only_explains(wording, clause))
        ):
            return f'"{wording.written(clause.start, clause.end)}" may bear on it'
    return ""


def _may_introduce(wording: Wording, clause: Clause, order: Clause) -> bool:
    """Before a bare order, "I left" or "it is down" says why. "The app shows a button" need not."""
    is_bare = order.start == order.at and "please" not in wording.words
    if clause.end != order.start or order.opens_sentence or not is_bare:
        return False
    words = wording.words[clause.at : clause.end]
    reasons = listed("limits", "copulas") | listed("implying", "troubles") | denying_words()
    is_reason = not (reasons | act_words("subjects")).isdisjoint(words)
    return not (is_reason or any(is_verb_form(word, past=True) for word in words))


def _only_explains(wording: Wording, clause: Clause) -> bool:
    """After a request, "I lost it" only says why. "And you are fired" may turn it round."""
    words = wording.words[clause.start : clause.end]
    is_turn = clause.corrects or words[0] in act_words("joints") or denying_words() & {*words}
    return not is_turn and any(is_verb_form(word, past=True) for word in words)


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
