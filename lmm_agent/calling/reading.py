"""Reads one clause as calls to one tool."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from lmm_agent.calling.aim import find_aim
from lmm_agent.calling.candidates import Candidate, of_words, union
from lmm_agent.calling.examples import Guide
from lmm_agent.calling.filling import best_filling
from lmm_agent.calling.fit import Account, account_for, weigh
from lmm_agent.calling.licence import Licence, licence
from lmm_agent.calling.options import Option, Options, find_options
from lmm_agent.calling.profile import Profile
from lmm_agent.calling.repeats import find_rows
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.supply import Supply, find_supplies
from lmm_agent.calling.wording import Wording
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.semantics.messages import members, span

IN_PLACE = 5.0
"""What a value gains by standing where an example's placeholder does."""


@dataclass(frozen=True, slots=True)
class Reading:
    """The arguments of each call, what speaks for and against them, and any reason not to act.

    ``example`` is the one that led to it, if any. If it only resembles that, ``guess`` says so.
    """

    account: Account
    rows: Sequence[Sequence[Option]]
    supplies: Sequence[Supply]
    merit: float
    against: Mapping[str, float]
    licence: Licence
    example: str = ""
    guess: str = ""

    @property
    def objection(self) -> str:
        return self.licence.objection

    @property
    def profile(self) -> Profile:
        return self.account.scene.profile

    @property
    def score(self) -> float:
        return self.merit - sum(self.against.values())

    @property
    def missing(self) -> list[Slot]:
        """The required slots that have no value, and no default to fall back on."""
        filled = {option.slot for option in self.rows[0]} | {s.slot for s in self.supplies}
        open_slots = (s for s in self.profile.slots if s.required and s not in filled)
        return [slot for slot in open_slots if slot.stated_default is None]


def read(
    wording: Wording,
    candidates: Sequence[Candidate],
    profile: Profile,
    guide: Guide | None,
    suppliers: Sequence[Profile],
    now: datetime,
) -> Reading:
    """The best that the tool can make of these words."""
    places = guide.places if guide else {}
    placed = [of_words(wording, "quoted", *place) for place in places.values()]
    taught = guide.taught & ~union(placed) if guide else 0
    scene, options = find_options(
        wording,
        profile,
        [*candidates, *(c for c in placed if all(c.mask != other.mask for other in candidates))],
        now,
        slots=profile.slots,
        taught=taught,
        leads=guide.leads if guide else None,
    )
    options = _favour(options, places) if places else options
    rows = find_rows(scene, options, best_filling(options))
    supplies: list[Supply] = []
    if len(rows) == 1:
        rows[0], supplies = find_supplies(scene, rows[0], suppliers)
    chosen = list({id(option): option for row in rows for option in row}.values())
    chosen += (option for supply in supplies for option in supply.options)
    texts = union(o.candidate for o in chosen if o.candidate.kind in ("text", "quoted"))
    texts |= union(
        o.candidate for o in chosen if (o.candidate.kind, o.slot.role) == ("name", "place")
    )
    aim = find_aim(scene, chosen, texts)
    account = account_for(scene, aim, chosen, [supply.supplier for supply in supplies])
    used = union((*(o.candidate for o in chosen), *(c for c in candidates if c.kind == "aside")))
    allowed = licence(scene, aim.trigger, used, chosen)
    return Reading(
        account, rows, supplies, *weigh(account), allowed, guide.example if guide else ""
    )


def describing_words(reading: Reading) -> int:
    """The words that are neither the tool's nor a value's, and so may say which thing is meant."""
    account = reading.account
    wording = account.scene.wording
    doubted = union(o.candidate for o in account.chosen if o.doubt and o.candidate.kind == "phrase")
    left = wording.content & (doubted | account.ignored | account.scene.aside & ~account.explained)
    words = ((at, wording.words[at]) for at in members(left))
    return sum(
        1 << at for at, word in words if not (word.isdigit() or is_verb_form(word, past=True))
    )


def _favour(options: Options, places: Mapping[str, tuple[int, int]]) -> Options:
    def favoured(option: Option) -> Option:
        if option.candidate.mask != span(*places.get(option.slot.name, (0, 0))):
            return option
        doubt = "" if option.slot.role == "path" else option.doubt
        why = "an example puts it there"
        return option._replace(score=option.score + IN_PLACE, why=why, doubt=doubt)

    return {
        slot: sorted(map(favoured, found), key=lambda option: -option.score)
        for slot, found in options.items()
    }
