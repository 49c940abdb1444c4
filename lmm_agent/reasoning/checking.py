"""Reflection on a proof: each step must follow, and each quote must say what was taken from it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from lmm_agent.language.negation import negations
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import Clause, Derivation
from lmm_agent.logic.forms import Form
from lmm_agent.logic.replay import is_valid
from lmm_agent.semantics.spotting import has_phrase, tokenised


def is_sound(grounds: Iterable[Derivation], clauses: Collection[Clause]) -> bool:
    return all(is_valid(derivation, clauses) for derivation in grounds)


def supports(quote: str, claim: Form) -> bool:
    """Whether the claim keeps every negation and every figure of the quote, and adds none."""
    excepted = [p.condition for p in f.walk(claim) if isinstance(p, f.Rule) and p.kind == "unless"]
    parts = [part for part in f.walk(claim) if not any(part is one for one in excepted)]
    said = " ".join(str(getattr(part, "text", "")) for part in parts)
    if {*re.findall(r"\d+", quote)} != {*re.findall(r"\d+", said)}:
        return False
    is_denied = _has_denial(quote)
    if any(isinstance(part, f.Not) or getattr(part, "quantity", "") == "no" for part in parts):
        return is_denied
    return not is_denied or _has_denial(said) or any(map(_is_turned, parts))


def _is_turned(part: Form) -> bool:
    """ "No more than 3" is "at most 3", and "if not" is "otherwise"."""
    is_bound = isinstance(part, f.Compare) and part.operator in ("le", "ge")
    return is_bound or (isinstance(part, f.Rule) and part.kind in ("otherwise", "iff"))


def _has_denial(text: str) -> bool:
    return has_phrase(text, "english.nothing") or not negations().isdisjoint(tokenised(text).words)
