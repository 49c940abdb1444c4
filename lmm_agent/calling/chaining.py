"""Chains back: a read-only tool may supply an argument that the request leaves out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lmm_agent.calling.candidates import union
from lmm_agent.calling.plain_values import own_words
from lmm_agent.calling.slot_filling import Option, best_filling, find_options, spent_by
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.calling.tool_view import ToolView

MOST_LINKS = 3
"""The longest chain of suppliers behind one argument."""

_EMAIL = frozenset(("email",))


@dataclass(frozen=True, slots=True)
class Prerequisite:
    """A call whose result fills ``slot``. It may itself need a ``further`` one."""

    slot: Slot
    supplier: ToolProfile
    chosen: Sequence[Option]
    further: Prerequisite | None = None

    @property
    def options(self) -> list[Option]:
        """The values that the whole chain takes from the request."""
        return [*self.chosen, *(self.further.options if self.further else ())]


def find_prerequisites(
    view: ToolView, row: Sequence[Option], suppliers: Sequence[ToolProfile]
) -> tuple[list[Option], list[Prerequisite]]:
    """The row without the values that only lead to an argument, and the calls that find those."""
    kept = list(row)
    prerequisites: list[Prerequisite] = []
    for slot in view.profile.slots:
        given = next((option for option in kept if option.slot is slot), None)
        if slot.role in ("moment", "span"):  # many a tool speaks of "the time"
            continue
        if (given and not _only_points(view, given)) or not (given or slot.required):
            continue
        others = [option for option in kept if option is not given]
        spent = union(
            o.candidate for o in (*others, *(o for s in prerequisites for o in s.options))
        )
        if prerequisite := _prerequisite(view, slot, spent, suppliers, MOST_LINKS):
            kept = others
            prerequisites.append(prerequisite)
    return kept, prerequisites


def _only_points(view: ToolView, option: Option) -> bool:
    """ "Ada" is no e-mail address and no id, but either may be found from it."""
    is_key = option.slot.role == "id" or _is_address(view.profile, option.slot)
    return is_key and option.candidate.kind in ("name", "phrase", "place")


def _is_address(user: ToolProfile, slot: Slot) -> bool:
    return slot.role == "email" or (slot.role == "person" and "email" in user.named)


def _prerequisite(
    view: ToolView, slot: Slot, spent: int, suppliers: Sequence[ToolProfile], depth: int
) -> Prerequisite | None:
    for supplier in _able(view.profile, slot, suppliers) if depth else ():
        chosen = _arguments(view, supplier, spent)
        missing = [s for s in supplier.slots if s.required and all(o.slot is not s for o in chosen)]
        if not (missing or chosen or slot.role in ("id", "email") or _is_spoken_of(view, supplier)):
            continue  # the amount of a bill is not that of every payment
        if not missing:
            return Prerequisite(slot, supplier, chosen)
        used = spent | spent_by(chosen)
        behind = replace(view, profile=supplier, taught=_spoken_for(view))
        if len(missing) == 1 and (
            further := _prerequisite(behind, missing[0], used, suppliers, depth - 1)
        ):
            return Prerequisite(slot, supplier, chosen, further)
    return None


def _is_spoken_of(view: ToolView, supplier: ToolProfile) -> bool:
    return not (supplier.topics.keys() - view.profile.named).isdisjoint(view.message.terms)


def _spoken_for(view: ToolView) -> int:
    return view.taught | own_words(view.message, view.profile)


def _arguments(view: ToolView, supplier: ToolProfile, spent: int) -> list[Option]:
    free = [candidate for candidate in view.candidates if not candidate.mask & spent]
    taken = spent | _spoken_for(view)
    _, options = find_options(
        view.message, supplier, free, view.now, slots=supplier.slots, taught=taken
    )
    return best_filling(
        {
            slot: [o for o in found if not (o.candidate.mask & spent or o.doubt)]
            for slot, found in options.items()
        }
    )


def _able(user: ToolProfile, slot: Slot, suppliers: Sequence[ToolProfile]) -> Iterator[ToolProfile]:
    """The tools that return a field of the slot's name, or that say they find it."""
    wanted = _EMAIL if _is_address(user, slot) else slot.terms
    for profile in suppliers:
        fields = (profile.tool.returns or {}).get("properties")
        fields = fields if isinstance(fields, Mapping) else {}
        offered = profile.named | profile.offers | (fields.keys() & {"id", "email"})
        has_it = slot.path[-1] in fields or (wanted and wanted <= offered)
        if has_it and all(own.name != slot.name for own in profile.slots if own.required):
            yield profile
