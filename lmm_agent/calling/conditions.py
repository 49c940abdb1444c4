"""Checks "if it has not shipped" against the result of a look-up."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from operator import eq, ge, gt, le, lt, ne
from typing import Any

from lmm_agent.calling.anaphora import value_of
from lmm_agent.calling.call_plan import Argument, Intent
from lmm_agent.calling.candidates import find_candidates
from lmm_agent.calling.message_analysis import AnalysedMessage, analyse_message
from lmm_agent.calling.slot_filling import best_filling, find_options
from lmm_agent.calling.tool_index import ToolIndex
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.calling.vocabulary import listed, name_words, senses
from lmm_agent.core.readable import fields_of
from lmm_agent.language.negation import negations
from lmm_agent.language.terms import split_words, term_of, word_terms
from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Tell
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.semantics.messages import members
from lmm_agent.semantics.preambles import act_phrases, phrase_end

_COMPARISONS = {"eq": eq, "ne": ne, "lt": lt, "le": le, "gt": gt, "ge": ge}


def find_check(
    condition: str, action: Intent, catalogue: ToolIndex, now: datetime
) -> Intent | None:
    """The ``read_only`` call that bears most on a condition, if one can be made."""
    message = analyse_message(claim_in(condition), catalogue, catalogue.lexicon)
    best, most = None, 0.0
    for profile in catalogue.suppliers if message.words else ():
        if (check := _completed(profile, message, action, now)) is not None:
            is_same_thing = any(not argument.said for argument in check.arguments)
            is_state = not profile.summary.isdisjoint(map(term_of, listed("checking", "states")))
            said = (message.senses[at] for at in members(message.content))
            score: float = sum(not profile.vocabulary.isdisjoint(meanings) for meanings in said)
            score += bool(check.arguments and is_state) + (score and is_same_thing)
            score = score or is_same_thing / 2  # it looks up the very thing, and may well tell
            best, most = (check, score) if score > most else (best, most)
    return best


def _completed(
    profile: ToolProfile, message: AnalysedMessage, action: Intent, now: datetime
) -> Intent | None:
    """Its arguments are in the condition, or else are those of the action."""
    stated = find_candidates(message, now)
    _, options = find_options(message, profile, stated, now, slots=profile.slots)
    chosen = {o.slot: o for o in best_filling(options) if not o.doubt}
    arguments = []
    for slot in profile.slots:
        own, shared = chosen.get(slot), value_of(action.known, slot)
        if own and (shared is None or own.score >= 1):
            arguments.append(Argument(slot, own.value, own.candidate.text, own.why))
        elif shared is not None:
            arguments.append(Argument(slot, shared, "", "the action is about it"))
        elif slot.required:
            return None
    return Intent(profile, tuple(arguments))


def claim_in(condition: str) -> str:
    """The clause less its "if" or "unless"."""
    tokens = split_words(condition)
    words = tuple(token.word for token in tokens)
    end = phrase_end(words, 0, act_phrases("condition", "subordinators"))
    return condition[tokens[end].start :] if end < len(tokens) else ""


def is_met(condition: str, check: Intent, result: object, now: datetime) -> bool | None:
    """Whether the result shows that the action is wanted, or ``None`` if it does not settle it."""
    from lmm_agent.semantics.prose import read

    claim = " ".join(w for w in claim_in(condition).split() if w not in listed("checking", "idle"))
    try:
        readings = read(claim, now.date()).readings
    except UnclearError:
        return None
    told = (r.act.form for r in readings if isinstance(r.act, Tell))
    if not isinstance(form := next(told, None), f.Holds):
        return None
    parts = list(f.walk(form.predicate))
    if any(isinstance(part, f.Or | f.Several | f.Quantified) for part in parts):
        return None
    is_denied = sum(isinstance(part, f.Not) for part in parts) % 2 == 1
    is_denied ^= condition.lower().startswith("unless")
    record = fields_of(result) or {check.profile.tool.name: result}
    found = {str(name): value for name, value in record.items() if name not in check.known}
    truth = _truth(parts, set(word_terms(claim)), found, check.profile)
    if truth is None and not is_denied and any(_is_state(name) for name in found):
        return False  # a state that was asked for is not the one that is shown
    return None if truth is None else truth != is_denied


def _is_state(name: str) -> bool:
    return not listed("checking", "states").isdisjoint(name_words(name))


def _truth(
    parts: list[f.Form], said: set[str], found: Mapping[str, Any], profile: ToolProfile
) -> bool | None:
    if comparisons := [part for part in parts if isinstance(part, f.Compare)]:
        return _compared(comparisons[0], said, found) if len(comparisons) == 1 else None
    words = [p.text for p in parts if isinstance(p, f.Property | f.Noun | f.Entity | f.Value)]
    words += [p.relation.verb for p in parts if isinstance(p, f.Join)]
    if not (wanted := set(word_terms(" ".join(words)))):
        return None
    opposite = {other for term in wanted for other in profile.lexicon.antonyms(term)}
    for name, value in found.items():
        named = set(map(term_of, name_words(name)))
        if isinstance(value, bool) and (wanted <= named or opposite & named):
            return value == (wanted <= named)
        if isinstance(value, str) and len(tokens := split_words(value)) <= len(wanted) + 1:
            shown = {sense for token in tokens for sense in senses(token.term, profile.lexicon)}
            is_plain = negations("verbal", "nominal").isdisjoint(token.word for token in tokens)
            if is_plain and (wanted <= shown or opposite & shown):
                return wanted <= shown
    return None


def _compared(comparison: f.Compare, said: set[str], found: Mapping[str, Any]) -> bool | None:
    """The figure is the one that the claim names. A bound in a unit is left to the caller."""
    numbers = {
        n: v for n, v in found.items() if isinstance(v, int | float) and not isinstance(v, bool)
    }
    named = [
        v for name, v in numbers.items() if not said.isdisjoint(map(term_of, name_words(name)))
    ]
    standard, compare = comparison.standard, _COMPARISONS.get(comparison.operator)
    if not (compare and len(named) == 1 and isinstance(standard, f.Value)):
        return None
    is_plain = standard.kind == "number" and standard.unit in listed("checking", "units") | {""}
    is_upright = not comparison.sense
    return bool(compare(named[0], standard.value)) if is_plain and is_upright else None
