"""One clause as calls to one tool, with what speaks for and against that."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from lmm_agent.calling.candidates import CandidateValue, of_words, union
from lmm_agent.calling.chaining import Prerequisite, find_prerequisites
from lmm_agent.calling.examples import Guide
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.relevance import find_relevance
from lmm_agent.calling.repeats import find_rows
from lmm_agent.calling.scoring import Coverage, find_coverage, weigh
from lmm_agent.calling.slot_filling import Option, Options, best_filling, find_options, spent_by
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.speech_acts import ActCheck, check_acts
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.semantics.messages import members, span

IN_PLACE = 5.0
"""What a value gains by standing where an example's placeholder does."""


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """The arguments of each call, what speaks for and against them, and any reason not to act.

    ``example`` is the one that led to it, if any. If it only resembles that, ``guess`` says so.
    """

    coverage: Coverage
    rows: Sequence[Sequence[Option]]
    prerequisites: Sequence[Prerequisite]
    merit: float
    against: Mapping[str, float]
    act_check: ActCheck
    example: str = ""
    guess: str = ""

    @property
    def objection(self) -> str:
        return self.act_check.objection

    @property
    def profile(self) -> ToolProfile:
        return self.coverage.view.profile

    @property
    def score(self) -> float:
        return self.merit - sum(self.against.values())

    @property
    def missing(self) -> list[Slot]:
        """The required slots that have no value, and no default to fall back on."""
        filled = {option.slot for option in self.rows[0]} | {s.slot for s in self.prerequisites}
        open_slots = (s for s in self.profile.slots if s.required and s not in filled)
        return [slot for slot in open_slots if slot.stated_default is None]


def hypothesise(
    message: AnalysedMessage,
    candidates: Sequence[CandidateValue],
    profile: ToolProfile,
    guide: Guide | None,
    suppliers: Sequence[ToolProfile],
    now: datetime,
) -> Hypothesis:
    """The best that the tool can make of these words."""
    places = guide.places if guide else {}
    placed = [of_words(message, "quoted", *place) for place in places.values()]
    taught = guide.taught & ~union(placed) if guide else 0
    view, options = find_options(
        message,
        profile,
        [*candidates, *(c for c in placed if all(c.mask != other.mask for other in candidates))],
        now,
        slots=profile.slots,
        taught=taught,
        leads=guide.leads if guide else None,
    )
    options = _favour(options, places) if places else options
    rows = find_rows(view, options, best_filling(options))
    prerequisites: list[Prerequisite] = []
    if suppliers and len(rows) == 1:
        rows[0], prerequisites = find_prerequisites(view, rows[0], suppliers)
    chosen = list({id(option): option for row in rows for option in row}.values())
    chosen += (option for prerequisite in prerequisites for option in prerequisite.options)
    texts = spent_by(filter(_is_text, chosen))
    relevance = find_relevance(view, chosen, texts)
    coverage = find_coverage(
        view, relevance, chosen, [prerequisite.supplier for prerequisite in prerequisites]
    )
    used = spent_by(chosen) | union([c for c in candidates if c.kind == "aside"])
    allowed = check_acts(view, relevance.trigger, used, chosen)
    return Hypothesis(
        coverage, rows, prerequisites, *weigh(coverage), allowed, guide.example if guide else ""
    )


def _is_text(option: Option) -> bool:
    """Whether its words say nothing about which tool is meant."""
    kind = option.candidate.kind
    return kind in ("text", "quoted") or (kind == "name" and option.slot.role == "place")


def describing_words(hypothesis: Hypothesis) -> int:
    """The words that are neither the tool's nor a value's, and so may say which thing is meant."""
    coverage = hypothesis.coverage
    message = coverage.view.message
    doubted = union(
        o.candidate for o in coverage.chosen if o.doubt and o.candidate.kind == "phrase"
    )
    left = message.content & (
        doubted | coverage.ignored | coverage.view.aside & ~coverage.explained
    )
    words = ((at, message.words[at]) for at in members(left))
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
