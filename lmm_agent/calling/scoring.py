"""How sure it is that a request means a tool: the whole policy, as a list of weighed rules."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lmm_agent.calling.candidates import CandidateValue, union
from lmm_agent.calling.cues import is_outgoing, lead_words
from lmm_agent.calling.relevance import Relevance
from lmm_agent.calling.slot_filling import Option, spent_by
from lmm_agent.calling.slot_values import is_tally, scale_after
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.calling.tool_view import ToolView, outermost
from lmm_agent.calling.vocabulary import listed, listed_terms, verb_classes
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.semantics.messages import members, runs, span

BASE, TOPIC, COVERAGE = 0.305, 0.42, 0.28
PER_CLEAR_ARGUMENT, MOST_ARGUMENTS, CLEAR = 0.05, 4, 1.3
OTHER_VERB, NO_VERB, OTHER_THING, GUESSED = 0.45, 0.3, 0.16, 0.14
OTHER_KIND, OTHER_DEED, BY_SYNONYM = 0.18, 0.25, 0.2
FAINT, NAMED, PLAIN, OFF_TOPIC, OPERATOR = 0.15, 0.8, 0.25, 0.15, 0.12
PASSED_OVER = 0.22
IGNORED_VALUE, IGNORED_WORD, DECISIVE, FATAL = 0.55, 0.13, 0.35, 0.51
TERSE = 8
"""In a request with no more meaningful words than this, none is there for colour."""

_APPOSITION = 2  # words, as in "Friday, which is 3 May"
_TELLING = {"name": 0.4, "ordinal": 0.3, "place": 1.0, "address": 1.0} | dict.fromkeys(
    ("number", "moment", "quoted", "email", "url", "path", "code", "structure"), 1.0
)


@dataclass(frozen=True, slots=True)
class Coverage:
    """What a set of calls makes of a request: the words ``explained``, and what it leaves out."""

    view: ToolView
    relevance: Relevance
    chosen: Sequence[Option]
    explained: int
    guessed: int
    ignored_words: int
    ignored_values: Sequence[CandidateValue]
    vocabulary: frozenset[str]  # of the tool, and of those that supply it

    @property
    def content(self) -> int:
        return self.explained | self.ignored_words

    @property
    def ignored(self) -> int:
        return self.ignored_words | union(self.ignored_values)


def find_coverage(
    view: ToolView, relevance: Relevance, chosen: Sequence[Option], helpers: Sequence[ToolProfile]
) -> Coverage:
    """Sort the request's meaningful words into those that the calls explain and the rest."""
    message, profile = view.message, view.profile
    used = spent_by(chosen)
    for found in (o.candidate for o in chosen if o.slot.measure == "temperature"):
        used |= bool(scale_after(message, found)) << found.last
    vocabulary = (
        profile.vocabulary.union(*(p.vocabulary for p in helpers))
        if helpers
        else profile.vocabulary
    )
    known = view.taught | (relevance.verb == "agrees") << relevance.trigger
    old = union(c for c in view.candidates if is_outgoing(view, c)) if profile.acts else 0
    known |= old | union(c for c in view.candidates if c.kind == "aside")
    for first in (o.candidate.first for o in chosen if o.candidate.first and o.cue > 0):
        known |= (message.words[first - 1] in lead_words()) << (first - 1)  # "saying", "from"
    if starts := {o.candidate.first for o in chosen if o.candidate.kind == "structure"}:
        labels = (c for c in view.candidates if c.kind in ("name", "code") and c.last in starts)
        known |= union(labels)  # "Group B [7, 8]"
    for at in members(message.content & ~used & ~known):
        is_asking = not profile.acts and verb_classes(message.terms[at]) & _LOOKING
        if is_asking or not message.senses[at].keys().isdisjoint(vocabulary):
            known |= 1 << at
    values = _dropped(view, chosen, used | view.taught | old | view.aside, known)
    content = message.content & (used | ~view.aside)
    guessed = union(o.candidate for o in chosen if o.score < 1 and o.candidate.kind in _WORDY)
    explained = content & (used | known)
    return Coverage(
        view, relevance, chosen, explained, guessed, content & ~explained, values, vocabulary
    )


def _dropped(
    view: ToolView, chosen: Sequence[Option], used: int, known: int
) -> list[CandidateValue]:
    """The values that no parameter takes."""
    if all(found.mask & used for found in view.candidates):
        return []
    telling = [c for c in view.candidates if c.kind in _TELLING and not c.part]
    # A day and a time are two values, even where they are also read as one.
    telling = [c for c in telling if c.kind != "moment" or c.mask == span(c.first, c.last)]
    halves = [c for c in view.candidates if c.part == "half" and _is_left(view, c, used)]
    idle = {option.candidate.text.lower() for option in chosen} | listed("filler", "values")
    return halves + [
        found
        for found in outermost(telling)
        if not found.mask & used
        and (found.text.lower() not in idle or _is_one_more(view, found, chosen))
        and not _is_restated(view, found, chosen)
        and (found.mask & ~known or not found.text[0].isalpha())
    ]


def _is_left(view: ToolView, half: CandidateValue, used: int) -> bool:
    """Whether only the other half of "Monday at 3pm" is taken. "Today" asks for nothing."""
    said = view.message.words[half.first : half.last]
    is_idle = half.value.clock is None and not listed("filler", "values").isdisjoint(said)
    return not (half.mask & used or is_idle) and bool(span(half.first, half.last) & used)


def _is_one_more(view: ToolView, found: CandidateValue, chosen: Sequence[Option]) -> bool:
    """The last 2 in "2 and 2 and 2" is another number, and not the same one said again."""
    numbers = union(o.candidate for o in chosen if o.candidate.kind == "number")
    beside = span(max(found.first - 1, 0), found.last + 1) | union(view.chains.get(found.mask, ()))
    return found.kind == "number" and bool(beside & numbers)


def _is_restated(view: ToolView, found: CandidateValue, chosen: Sequence[Option]) -> bool:
    """ "Friday" beside "3 May" adds nothing, and nor does "two" before "circles" in a look-up."""
    if found.kind != "moment":
        return not view.profile.acts and is_tally(view.message, found)
    dates = (
        o.candidate for o in chosen if o.candidate.kind == "moment" and o.candidate.value.first
    )
    is_beside = any(0 <= date.first - found.last <= _APPOSITION for date in dates)
    is_day = found.value.clock is None and not any(map(str.isdigit, found.text))
    joints = listed("links", "lists") | {"to", "until"}
    return is_beside and is_day and joints.isdisjoint(view.message.words[found.last :][:1])


def weigh(coverage: Coverage) -> tuple[float, dict[str, float]]:
    """The score of what speaks for the tool, and by name what speaks against it."""
    content = coverage.content.bit_count()
    explained = (
        coverage.explained.bit_count() - (coverage.explained & coverage.guessed).bit_count() / 2
    )
    message, vocabulary = coverage.view.message, coverage.view.profile.vocabulary
    spoken = coverage.explained & ~spent_by(coverage.chosen)
    explained -= BY_SYNONYM * sum(message.terms[at] not in vocabulary for at in members(spoken))
    clear = len({o.slot for o in coverage.chosen if o.score >= CLEAR and not _is_plain(o)})
    merit = (
        BASE + TOPIC * coverage.relevance.topic + COVERAGE * (explained / content if content else 1)
    )
    merit += PER_CLEAR_ARGUMENT * min(clear, MOST_ARGUMENTS)
    leaves_out = coverage.ignored_words or coverage.ignored_values
    rules = _AGAINST if leaves_out else _AGAINST_THE_CALL
    return merit, {name: cost for name, rule in rules.items() if (cost := rule(coverage))}


def _is_plain(option: Option) -> bool:
    return option.candidate.kind == "phrase" and not option.candidate.kinds


def _off_topic(coverage: Coverage) -> float:
    """Any words can be made the values of some tool, so they count only as far as it is meant."""
    if coverage.relevance.topic >= NAMED:
        return 0
    plain = len({option.slot for option in coverage.chosen if _is_plain(option)})
    is_faint = coverage.relevance.topic < FAINT
    return PLAIN * plain * (NAMED - coverage.relevance.topic) + OFF_TOPIC * is_faint


def _operators(coverage: Coverage) -> float:
    """ "The oldest player whose team is not Leeds" asks more than a look-up of Leeds answers."""
    view, message = coverage.view, coverage.view.message
    if listed("queries", "operators").isdisjoint(message.words):
        return 0
    used = spent_by(coverage.chosen) | message.quoted | view.taught
    unused = members(span(*message.sentence(coverage.relevance.trigger)) & ~used)
    found = [at for at in unused if message.words[at] in listed("queries", "operators")]
    # "How many euros" asks for an amount in that unit, and counts no records.
    units = {o.candidate.first for o in coverage.chosen if o.candidate.kind in ("unit", "currency")}
    found = [at for at in found if at + 1 not in units]
    dropped = sum(view.profile.vocabulary.isdisjoint(message.senses[at]) for at in found)
    return OPERATOR * dropped


def _other_verb(coverage: Coverage) -> float:
    return OTHER_VERB * (coverage.relevance.verb == "differs")


def _no_verb(coverage: Coverage) -> float:
    """ "Timer 5 min" may set a timer, but "order 12" cancels nothing and "flights" books none."""
    view, profile = coverage.view, coverage.view.profile
    if not profile.acts or coverage.relevance.verb != "absent":
        return 0
    is_wanted = any(head.is_asked for head in view.message.clauses)
    is_wanted = is_wanted or view.message.gaps[coverage.relevance.trigger + 1].startswith(
        ":"
    )  # "Note:"
    is_setting = not profile.deeds.isdisjoint(("acting.change", "acting.start"))
    return NO_VERB * (profile.undoes or not (is_wanted or is_setting))


def _other_thing(coverage: Coverage) -> float:
    """The first thing that the request asks for is one that the tool knows nothing of."""
    message, relevance = coverage.view.message, coverage.relevance
    after = message.content & span(relevance.trigger, message.sentence(relevance.trigger)[1])
    after &= ~((relevance.verb == "agrees") << relevance.trigger)
    first, last = next(runs(after), (0, 0))
    is_unknown = first < last and not span(first, last) & ~coverage.ignored_words
    is_only_implied = not relevance.is_spoken and coverage.ignored_words
    return OTHER_THING * (1 - relevance.topic / 2) * bool(is_unknown or is_only_implied)


def _other_object(coverage: Coverage) -> float:
    """ "Play Yesterday" needs no noun, but "delete the database" has one, and a wrong one."""
    if coverage.relevance.is_thing_named:
        return 0
    view, articles = coverage.view, listed("links", "articles")
    for found in (
        o.candidate for o in coverage.chosen if _is_plain(o) or o.candidate.kind == "text"
    ):
        has_article = not articles.isdisjoint(view.message.words[found.first - 1 : found.first + 1])
        between = view.message.words[coverage.relevance.trigger + 1 : found.first]
        is_object = (
            sum(word not in wordlists.grammar("requests")["particles"] for word in between) < 2
        )
        if found.text.islower() and is_object and (has_article or view.profile.undoes):
            return DECISIVE
    return 0


def _other_field(coverage: Coverage) -> float:
    """ "Change Ada's name to Lee" changes no address."""
    message, profile = coverage.view.message, coverage.view.profile
    if "acting.change" not in profile.deeds:
        return 0
    used = spent_by(coverage.chosen)
    fields = listed_terms("names", "fields") - profile.vocabulary
    changed = (at - 1 for at, word in enumerate(message.words) if word == "to" and at)
    is_other = any(message.terms[at] in fields and not used >> at & 1 for at in changed)
    return FATAL * (is_other and coverage.relevance.topic < 1)


def _other_kind(coverage: Coverage) -> float:
    """An unknown word stands in for one of the name: "freezing point" for boiling_point."""
    message, profile = coverage.view.message, coverage.view.profile
    for at in members(coverage.ignored_words):
        if message.is_joined(at + 1) and (own := profile.modifiers.get(message.terms[at + 1])):
            return OTHER_KIND * all(own not in meanings for meanings in message.senses)
    return 0


def _other_deed(coverage: Coverage) -> float:
    """ "How do I cancel order 12?" speaks of the order, but does not ask where it is."""
    message = coverage.view.message
    sentence = span(*message.sentence(coverage.relevance.trigger))
    deeds = (
        verb_classes(message.terms[at])
        for at in members(coverage.ignored_words & sentence)
        if is_verb_form(message.words[at]) or message.words[at] in wordlists.word_set("verbs")
    )
    return OTHER_DEED * any(deed.startswith("undoing") for found in deeds for deed in found)


def _guesses(coverage: Coverage) -> float:
    """Words that fill a parameter only because nothing else does. A name is a better guess."""
    if not coverage.guessed:
        return 0
    guesses = (
        o.candidate for o in coverage.chosen if o.candidate.mask & coverage.guessed and o.cue <= 0
    )
    count = sum(1 / 3 if found.kind == "name" else 1 for found in guesses)
    return GUESSED * count * (1 - coverage.relevance.topic / 2)


def _nothing_given(coverage: Coverage) -> float:
    """A tool that could only ask for its arguments, of a request that speaks of other things."""
    has_required = any(slot.required for slot in coverage.view.profile.slots)
    return OTHER_THING * bool(has_required and not coverage.chosen and coverage.ignored_words)


def _ignored_values(coverage: Coverage) -> float:
    """The fewer signs there are for the tool, the more a value that it would drop weighs."""
    view, cost = coverage.view, 0.0
    used = spent_by(coverage.chosen)
    signs = len(coverage.chosen) + (coverage.explained & ~used).bit_count()
    for found in coverage.ignored_values:
        is_cut_off = union(view.chains.get(found.mask, ())) & used and found.kind != "name"
        weight = IGNORED_VALUE * (2 if found.kind == "moment" else 1) / max(signs, 2)
        if view.profile.acts or is_cut_off:
            weight = FATAL if view.profile.acts and found.kind == "moment" else DECISIVE
        cost += _TELLING[found.kind] * weight
    return cost


def _ignored_words(coverage: Coverage) -> float:
    """Each word of the command that was not understood. A look-up may pass over a few."""
    view, profile = coverage.view, coverage.view.profile
    start, end = view.message.sentence(coverage.relevance.trigger)
    if not profile.acts:
        count = (coverage.ignored_words & span(start, end)).bit_count()
        return PASSED_OVER * count / math.pow(max(_signs(coverage), 1), 1.5)
    command = -1 if profile.undoes else span(coverage.relevance.trigger, end)
    ignored = coverage.ignored_words & command
    if coverage.content.bit_count() <= TERSE and ignored & ~_harmless(coverage):
        return FATAL
    count = ignored.bit_count()
    is_strict = profile.undoes or coverage.relevance.verb == "absent"
    return count * (DECISIVE if is_strict else IGNORED_WORD * 3 / max(len(coverage.chosen), 3))


def _harmless(coverage: Coverage) -> int:
    """The words that say why, as in "for lunch", or that may be a value which will be asked for."""
    words, filled = coverage.view.message.words, {option.slot for option in coverage.chosen}
    if any(
        s.required and s.type == "string" and s not in filled for s in coverage.view.profile.slots
    ):
        return -1
    rest = range(max((option.candidate.last for option in coverage.chosen), default=0), len(words))
    start = next((at for at in rest if words[at] in listed("links", "purposes")), len(words))
    return span(start, len(words))


def _signs(coverage: Coverage) -> float:
    """The arguments that are no guesses, and the words that are in the tool's own schema."""
    message, vocabulary = coverage.view.message, coverage.view.profile.vocabulary
    spoken = coverage.explained & ~spent_by(coverage.chosen)
    words = {message.terms[at] for at in members(spoken)} & vocabulary
    sure = sum(0.5 if o.candidate.mask & coverage.guessed else 1 for o in coverage.chosen)
    return sure + len(
        words - listed_terms("names", "common") - listed_terms("names", "vague_verbs")
    )


_LOOKING = frozenset(("looking.fetch", "looking.compute"))
_WORDY = ("phrase", "text", "name")
_AGAINST_THE_CALL: dict[str, Callable[[Coverage], float]] = {
    "the request has another verb": _other_verb,
    "the request has no verb for it": _no_verb,
    "the verb has another object": _other_object,
    "the request would change something else": _other_field,
    "an argument has no cue": _guesses,
    "too little names the tool": _off_topic,
    "a filter or an order would be ignored": _operators,
}
# These also apply if the call would leave out a part of the request.
_AGAINST = _AGAINST_THE_CALL | {
    "the request is about something else": _other_thing,
    "the request names another kind": _other_kind,
    "the request is about another deed": _other_deed,
    "the request gives none of its arguments": _nothing_given,
    "a value would be ignored": _ignored_values,
    "words would be ignored": _ignored_words,
}
