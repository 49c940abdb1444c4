"""Reads one clause as calls to one tool."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from lmm_agent.calling.aim import find_aim
from lmm_agent.calling.candidates import Candidate, find_candidates, of_words, union
from lmm_agent.calling.english import listed
from lmm_agent.calling.examples import Lesson, read_template
from lmm_agent.calling.filling import best_filling
from lmm_agent.calling.fit import Account, account_for, weigh
from lmm_agent.calling.licence import Licence, licence
from lmm_agent.calling.options import Option, Options, find_options
from lmm_agent.calling.profile import Profile
from lmm_agent.calling.repeats import find_rows
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.supply import Supply, find_supplies
from lmm_agent.calling.wording import Wording, read_wording
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.semantics.messages import members, span

IN_PLACE = 5.0
"""What a value gains by standing where an example's placeholder does."""


@dataclass(frozen=True, slots=True)
class Reading:
    """The arguments of each call, what speaks for and against them, and any reason not to act."""

    account: Account
    rows: Sequence[Sequence[Option]]
    supplies: Sequence[Supply]
    merit: float
    against: Mapping[str, float]
    licence: Licence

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
    lessons: Sequence[Lesson],
    suppliers: Sequence[Profile],
    now: datetime,
) -> Reading:
    """The best that the tool can make of these words."""
    lesson = max(
        (x for x in lessons if _follows(wording, x)), key=lambda x: len(x.terms), default=None
    )
    places = _places(wording, lesson, profile) if lesson else {}
    placed = [of_words(wording, "quoted", *place) for place in places.values()]
    taught = _taught(wording, lesson) & ~union(placed) if lesson else 0
    scene, options = find_options(
        wording,
        profile,
        [*candidates, *(c for c in placed if all(c.mask != other.mask for other in candidates))],
        now,
        slots=profile.slots,
        taught=taught,
        leads=lesson.leads if lesson else None,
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
    return Reading(
        account, rows, supplies, *weigh(account), licence(scene, aim.trigger, used, chosen)
    )


def describing_words(reading: Reading) -> int:
    """The words that are neither the tool's nor a value's, and so may say which thing is meant."""
    account = reading.account
    wording = account.scene.wording
    left = wording.content & (account.ignored | account.scene.aside & ~account.explained)
    return sum(1 << at for at in members(left) if not is_verb_form(wording.words[at], past=True))


def learn(profile: Profile, example: str, now: datetime) -> Lesson:
    """What is left of an example once its values are taken out."""
    if template := read_template(example):
        words = [read_wording(part, profile.vocabulary).words for part in template.parts]
        leads = {n: said[-1] for n, said in zip(template.names, words, strict=False) if said}
        forces = frozenset(c.force for c in read_wording(example, ()).clauses)
        every = frozenset(word for said in words for word in said)
        return Lesson(example, every, template.terms, leads, template, forces)
    wording = read_wording(example, profile.vocabulary)
    first_word = 1 << wording.clauses[0].at if wording.clauses else 0
    candidates = [c for c in find_candidates(wording, now) if c.kind != "name" or c.first]
    _, options = find_options(
        wording, profile, candidates, now, slots=profile.slots, taught=first_word
    )
    chosen = best_filling(options)
    rest = span(0, len(wording.words)) & ~union(option.candidate for option in chosen)
    return Lesson(
        example,
        frozenset(wording.words[at] for at in members(rest)),
        frozenset(wording.terms[at] for at in members(rest & wording.content or rest)) - {""},
        {o.slot.name: wording.words[o.candidate.first - 1] for o in chosen if o.candidate.first},
        forces=frozenset(clause.force for clause in wording.clauses),
    )


def _follows(wording: Wording, lesson: Lesson) -> bool:
    """Whether a request, or a clause that does what the example does, has the example's terms."""
    alike = sum(c.mask for c in wording.clauses if c.is_request or c.force in lesson.forces)
    said = (wording.senses[at] for at in members(alike & ~wording.quoted))
    return bool(lesson.terms) and lesson.terms <= {term for meanings in said for term in meanings}


def _taught(wording: Wording, lesson: Lesson) -> int:
    return sum(
        1 << at
        for at, word in enumerate(wording.words)
        if word in lesson.words or not lesson.terms.isdisjoint(wording.senses[at])
    )


def _places(wording: Wording, lesson: Lesson, profile: Profile) -> dict[str, tuple[int, int]]:
    """The words that stand in each placeholder, if the request has the example's very shape."""
    if lesson.template is None:
        return {}
    head = wording.clauses[0]
    starts = (token.start for token in wording.tokens[head.start : head.at + 1])
    matches = (lesson.template.match(wording.text, start) for start in starts)
    texts = {slot.name for slot in profile.slots if slot.role in ("message", "subject", "title")}
    flags = {t for s in profile.slots if s.type == "boolean" and len(s.terms) > 1 for t in s.terms}
    places = {}
    for name, place in next(filter(None, matches), {}).items():
        first, last = wording.positions(*place)
        if last == len(wording.words) and name not in texts and not wording.quoted >> first & 1:
            # "In src ignoring case": the value ends where the name of a flag begins.
            tails = range(first + 1, last - 1)
            last = next((at for at in tails if flags.issuperset(wording.terms[at:])), last)
        has_article = last - first > 1 and wording.words[first] in listed("links", "articles")
        has_article = has_article and wording.gaps[first + 1] == " "  # not the "a" of a.txt
        if first < last:
            places[name] = first + (has_article and name not in texts), last
    return places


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
