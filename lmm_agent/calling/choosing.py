"""Picks the one tool that a clause means, or says why none will do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from lmm_agent.calling.candidates import Candidate, find_candidates
from lmm_agent.calling.catalogue import Catalogue
from lmm_agent.calling.licence import ASKED_ABOUT
from lmm_agent.calling.options import Option
from lmm_agent.calling.phrasing import say, summary
from lmm_agent.calling.reading import Reading, read
from lmm_agent.calling.resembling import is_meant_by_nothing, is_named_by, is_verbatim, resembled
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.wording import Wording
from lmm_agent.core.answer import Step
from lmm_agent.core.confidence import SURE

LEAST_IF_READ_ONLY = 0.65
"""Above the standing bid of the documents, so that a faint likeness never calls a tool."""

PER_GAP, OWN_VERB, TIE, SPOKEN_OF = 0.06, 0.05, 0.015, 0.72


@dataclass(frozen=True, slots=True)
class Choice:
    """The winning reading, if any. ``reason`` is set if a tool was meant and yet must not run.

    The ``rivals`` are other actions that fit as well.
    """

    reading: Reading | None = None
    reason: str = ""
    steps: tuple[Step, ...] = ()
    is_objected: bool = False
    rivals: Sequence[Reading] = ()


def choose(
    wording: Wording, catalogue: Catalogue, now: datetime, extra: Sequence[Candidate] = ()
) -> Choice:
    """The tool that the clause names or, if it names none, the one whose examples it is like."""
    is_mentioned = catalogue.mentions(wording)
    if not (is_mentioned or catalogue.examples):
        return Choice()
    candidates = [*find_candidates(wording, now), *extra]
    choice = _by_name(wording, candidates, catalogue, now) if is_mentioned else Choice()
    if catalogue.examples:
        choice = _by_examples(choice, wording, candidates, catalogue, now)
        choice = _with_denial(choice, wording, catalogue)
    if choice.reading and (example := choice.reading.example):
        data = {"tool": choice.reading.profile.tool.name, "text": example}
        step = Step("lesson", f'it is like the example "{example}"', data)
        return replace(choice, steps=(*choice.steps, step))
    return choice


def _with_denial(choice: Choice, wording: Wording, catalogue: Catalogue) -> Choice:
    """Likeness is blind to "not", so a denial that no example shows leaves a look-up in doubt."""
    if (found := choice.reading) is None or found.guess or found.profile.acts or found.rows[0]:
        return choice
    taught = catalogue.examples.of(found.profile.tool.name)
    if not (taught and taught.is_ample and taught.is_denied_by(wording)):
        return choice
    return replace(choice, reading=replace(found, guess="it denies what the examples do not"))


def _by_examples(
    choice: Choice,
    wording: Wording,
    candidates: Sequence[Candidate],
    catalogue: Catalogue,
    now: datetime,
) -> Choice:
    """A tool that is named keeps the request, unless its very words were taught to mean another."""
    examples, found = catalogue.examples, choice.reading
    is_named = found is not None and is_named_by(found, examples)
    if found and is_named and not examples.may_overrule(found.profile, wording):
        return choice
    if (likeness := examples.likeness(wording)) is None:
        return choice
    like, _ = likeness
    if is_meant_by_nothing(like, found if is_named else None):
        step = Step("lesson", f'it is like "{like.example.text}", which means no tool')
        return Choice(None, "", (*choice.steps, step), is_objected=True)
    is_agreed = found is not None and found.profile.tool.name == like.example.tool
    if found and is_named and not is_agreed and not is_verbatim(like):
        is_rivalled = like.strength >= 1 and examples.speak_for(found.profile) and not found.rows[0]
        guess = f'it is also like "{like.example.text}"' * is_rivalled
        return replace(choice, reading=replace(found, guess=guess))
    if (reading := resembled(wording, candidates, likeness, catalogue, now)) is None:
        is_kept = found is None or is_named or (is_agreed and like.strength >= 1)
        return choice if is_kept else Choice(steps=choice.steps)
    if found and is_agreed and not is_verbatim(like):
        is_same = [*map(_values, reading.rows)] == [*map(_values, found.rows)]
        if (is_same or not examples.speak_for(found.profile)) and (is_named or found.profile.acts):
            return choice
        reading = replace(reading, guess="") if is_named and not found.profile.acts else reading
    return Choice(reading, "", (*choice.steps, _step(reading)))


def _values(row: Sequence[Option]) -> dict[Slot, object]:
    return {option.slot: option.value for option in row}


def _by_name(
    wording: Wording, candidates: Sequence[Candidate], catalogue: Catalogue, now: datetime
) -> Choice:
    """Read the clause as each likely tool, and take the best reading if it is good enough."""
    readings = [
        read(
            wording,
            candidates,
            profile,
            catalogue.guide(profile, wording, now),
            catalogue.suppliers,
            now,
        )
        for profile in catalogue.shortlist(wording, candidates)
    ]
    if len(readings) > 1:
        readings.sort(key=lambda reading: -_rank(reading))
    steps = tuple(map(_step, readings))
    strong = [r for r in readings if r.score >= _least(r) and not r.objection]
    if len(readings) == len(strong) == 1:
        return Choice(strong[0], "", steps)
    meant = max(readings, key=lambda reading: reading.merit, default=None)
    # "Don't cancel order 7" must not fall to a lesser tool that can use "order 7".
    deeds = [
        r for r in readings if r.profile.acts and (r.objection or r.account.aim.verb == "agrees")
    ]
    strong = [r for r in strong if not any(_overrules(deed, r) for deed in deeds)]
    if not strong:
        reason = _reason(meant) if meant and meant.merit >= SPOKEN_OF else ""
        return Choice(None, reason, steps, bool(reason and meant and meant.objection))
    best = strong[0]
    rivals = [r for r in strong[1:] if _rank(best) - _rank(r) < TIE and r.profile.acts]
    return Choice(best, "", steps, rivals=rivals[:2] if best.profile.acts else ())


def _overrules(deed: Reading, other: Reading) -> bool:
    """Whether the request is about an action whose verb the other reading passes over."""
    trigger, account = deed.account.aim.trigger, other.account
    if deed is other or deed.merit < SPOKEN_OF or not account.ignored_words:
        return False
    if account.ignored_words >> trigger & 1:
        return account.scene.wording.terms[trigger] in deed.profile.verbs
    # To list_orders, the verb of "order some paper" looks like a noun.
    is_command = deed.score >= _least(deed) and not deed.objection
    return is_command and account.aim.verb == "absent"


def _rank(reading: Reading) -> float:
    account = reading.account
    is_its_verb = account.scene.wording.terms[account.aim.trigger] in reading.profile.verbs[:1]
    bonus = OWN_VERB * (is_its_verb and reading.profile.acts)
    return reading.score + bonus - PER_GAP * min(len(reading.missing), 2)


def _least(reading: Reading) -> float:
    return LEAST_IF_READ_ONLY if reading.profile.tool.read_only else SURE


def _reason(reading: Reading) -> str:
    deed, account = summary(reading.profile), reading.account
    if reading.objection == ASKED_ABOUT:  # "what is the refund policy?" wanted no call
        return say("not_answered", deed=deed, reason=ASKED_ABOUT)
    if reading.objection:
        return say("not_done", deed=deed, reason=reading.objection)
    if account.ignored and account.aim.verb != "differs":
        ignored = account.scene.wording.quote(account.ignored)
        return say("not_done", deed=deed, reason=f"I have no use for {ignored}")
    return ""


def _step(reading: Reading) -> Step:
    name, confidence = reading.profile.tool.name, min(max(reading.score, 0.0), 1.0)
    line = f"{name} bids {confidence:.2f}"
    if reading.score < _least(reading):
        line += f", short of the {_least(reading):.2f} it needs"
    remarks = [*reading.against, reading.objection]
    if ignored := reading.account.ignored:
        remarks.append(f"unused: {reading.account.scene.wording.quote(ignored)}")
    line += f": {'; '.join(filter(None, remarks))}" if any(remarks) else ""
    return Step("bid", line, {"tool": name, "confidence": confidence})
