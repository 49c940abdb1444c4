"""Gives a request to the tool whose examples it resembles, unless it names another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from lmm_agent.calling.candidates import CandidateValue, of_words, union
from lmm_agent.calling.examples import Guide, follow
from lmm_agent.calling.hypotheses import IN_PLACE, Hypothesis, hypothesise
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.slot_filling import Option
from lmm_agent.calling.slot_values import value_for
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.speech_acts import DENIED, ActCheck
from lmm_agent.calling.taught import Examples, TaughtTool
from lmm_agent.calling.tool_index import ToolIndex
from lmm_agent.calling.vocabulary import verb_classes
from lmm_agent.language.terms import word_terms
from lmm_agent.semantics.forces import Force
from lmm_agent.semantics.messages import span
from lmm_agent.teaching.examples import MarkedValue

if TYPE_CHECKING:
    from lmm_agent.teaching.similarity import Likeness

CLEAR_STRENGTH, CLEAR_IF_NOVEL, CLEAR_LEAD = 1.9, 2.4, 0.3
"""A look-up runs unasked if it is so many times as alike as it must be, and so far ahead.

A word that none of its examples has may change what is wanted, so more likeness is then needed.
"""

REPEATED, CLEAR, LIKELY = 0.9, 0.8, 0.7
"""The score of a request that repeats an example, is clearly like some, or is like them."""

_VERBATIM = 0.999
_MARKED: frozenset[Force] = frozenset(("prohibition", "thanks", "supposition", "contrast"))


def is_named_by(hypothesis: Hypothesis, examples: Examples) -> bool:
    """Whether it stands by itself. Where examples speak for a tool, a synonym will not."""
    if not examples.speak_for(hypothesis.profile):
        return True
    if hypothesis.example:
        return hypothesis.profile.acts or not hypothesis.coverage.ignored_words
    said, coverage = hypothesis.coverage.view.message.terms, hypothesis.coverage
    name = word_terms(hypothesis.profile.tool.name)
    if not (
        hypothesis.profile.acts or hypothesis.profile.slots
    ):  # "the music playing" is no play_music
        return [term for term in said if term in name] == name and not coverage.ignored_words
    return {*name} <= {*said} and not coverage.ignored_words


def is_meant_by_nothing(like: Likeness, named: Hypothesis | None) -> bool:
    """Whether the request is like those that were taught to mean no tool."""
    is_like = like.strength >= 1 and (named is None or named.example != "")
    return not like.example.tool and (is_like or is_verbatim(like))


def is_verbatim(like: Likeness) -> bool:
    """Whether an example has the very words of the request, but for its numbers."""
    return like.cosine >= _VERBATIM and not like.example.is_name


def resembled(
    message: AnalysedMessage,
    candidates: Sequence[CandidateValue],
    likeness: tuple[Likeness, Sequence[MarkedValue]],
    catalogue: ToolIndex,
    now: datetime,
) -> Hypothesis | None:
    """The request as a call to the tool that it is like, if it may be asking for that."""
    like, places = likeness
    taught = catalogue.examples.of(like.example.tool)
    if taught is None or (like.strength < 1 and not is_verbatim(like)):
        return None
    profile = taught.profile
    if not is_verbatim(like) and (
        _names_another(message, taught, catalogue) or not _acts_alike(message, taught)
    ):
        return None
    spans = {p.parameter: message.positions(p.start, p.end) for p in places}
    followed = follow(message, taught.patterns(message, now), profile)
    guide = followed or Guide(like.example.text, _known(message, taught))
    if taught.tagger is not None:
        values = sum(span(*place) for place in spans.values())
        guide = replace(guide, taught=_known(message, taught) & ~values, places=spans)
    hypothesis = hypothesise(message, candidates, profile, guide, catalogue.suppliers, now)
    is_denied = hypothesis.objection == DENIED and "prohibition" not in taught.forces
    if hypothesis.objection and (profile.acts or is_denied) and not is_verbatim(like):
        return None
    if not taught.is_ample and _orders_another_deed(message, taught):
        return None
    is_familiar = not message.content & ~_known(message, taught) & ~_values(hypothesis)
    least = CLEAR_STRENGTH if is_familiar else CLEAR_IF_NOVEL
    is_clear = taught.is_ample and like.strength >= least and like.lead >= CLEAR_LEAD
    is_plain = followed is not None and followed.places == guide.places
    is_sure = is_verbatim(like) or (is_clear and (is_plain or not profile.acts))
    is_repeated = is_verbatim(like) or (is_sure and is_plain and not hypothesis.coverage.ignored)
    return replace(
        hypothesis,
        rows=_rows(hypothesis, taught, guide, like),
        merit=REPEATED if is_repeated else CLEAR if is_sure else LIKELY,
        against={},
        act_check=ActCheck() if hypothesis.objection else hypothesis.act_check,
        guess="" if is_sure else f'it is only like "{like.example.text}"',
    )


def _names_another(message: AnalysedMessage, taught: TaughtTool, catalogue: ToolIndex) -> bool:
    """Whether it has every word of another tool's name, and these examples never use one."""
    said = set(message.terms)
    rivals = {index for term in said - taught.terms for index in catalogue.places(term)}
    for profile in (catalogue.profiles[index] for index in rivals):
        name = set(word_terms(profile.tool.name))
        is_own = name <= taught.terms | set(word_terms(taught.profile.tool.name))
        if name and name <= said and not is_own:
            return True
    return False


def _orders_another_deed(message: AnalysedMessage, taught: TaughtTool) -> bool:
    """A few examples lend their nouns to no other verb: "add milk to the list" shows no list."""
    verbs = (message.terms[c.at] for c in message.clauses if c.force == "order" and c.at < c.end)
    known = taught.profile.deeds.union(*map(verb_classes, taught.terms))
    return any(verb_classes(verb) and known.isdisjoint(verb_classes(verb)) for verb in verbs)


def _acts_alike(message: AnalysedMessage, taught: TaughtTool) -> bool:
    """Whether it asks for something, or does what some example does. "I sent it back" does not."""
    forces = {clause.force for clause in message.clauses}
    if any(clause.is_request for clause in message.clauses) or forces & taught.forces:
        return True
    return not taught.profile.acts and forces.isdisjoint(_MARKED)


def _known(message: AnalysedMessage, taught: TaughtTool) -> int:
    """The words that the examples account for. A number is always somebody's value."""
    terms = enumerate(message.terms)
    return sum(1 << at for at, term in terms if term.isalpha() and term in taught.terms)


def _values(hypothesis: Hypothesis) -> int:
    numbers = (found for found in hypothesis.coverage.view.candidates if found.kind == "number")
    return union((*numbers, *(option.candidate for option in hypothesis.coverage.chosen)))


def _rows(
    hypothesis: Hypothesis, taught: TaughtTool, guide: Guide, like: Likeness
) -> Sequence[Sequence[Option]]:
    """With enough examples, they alone say which words are a parameter's text."""
    rows, slots = hypothesis.rows, hypothesis.profile.slots
    if taught.tagger is not None and len(rows) == 1:
        texts = [s for s in slots if s.name in taught.tagger.parameters and _is_text(s)]
        found = (
            _placed(hypothesis, s, *guide.places[s.name]) for s in slots if s.name in guide.places
        )
        placed = list(filter(None, found))
        taken, filled = sum(o.candidate.mask for o in placed), [*texts, *(o.slot for o in placed)]
        rows = [
            [*placed, *(o for o in rows[0] if not (o.slot in filled or o.candidate.mask & taken))]
        ]
    if not is_verbatim(like):
        return rows
    nowhere, implied = CandidateValue("choice", 0, 0, 0, "", None), like.example.implied
    fixed = [
        Option(slot, nowhere, implied[slot.name], IN_PLACE, 0, "it was taught with these words")
        for slot in slots
        if slot.name in implied
    ]
    return [[*fixed, *(o for o in row if o.slot.name not in implied)] for row in rows]


def _placed(hypothesis: Hypothesis, slot: Slot, first: int, last: int) -> Option | None:
    """The value that these words give a slot, if they give it one."""
    view, mask, why = hypothesis.coverage.view, span(first, last), "the examples put it there"
    own = [option for option in hypothesis.rows[0] if option.slot is slot]
    if _is_text(slot):
        found = of_words(view.message, "quoted", first, last)
        written = Option(slot, found, found.text, IN_PLACE, IN_PLACE, why)
        return next((option for option in own if option.candidate.mask == mask), written)
    if own or slot.is_list or not (slot.is_open or slot.is_numeric):
        return None
    for found in (candidate for candidate in view.candidates if candidate.mask == mask):
        if value := value_for(view, slot, found):
            return Option(slot, found, value.value, IN_PLACE, IN_PLACE, why, value.doubt)
    return None


def _is_text(slot: Slot) -> bool:
    """Whether any words will do for it. A date or an id has a form, and is read by that."""
    has_form = "format" in slot.schema or "pattern" in slot.schema
    return slot.type == "string" and slot.is_open and not slot.is_list and not has_form
