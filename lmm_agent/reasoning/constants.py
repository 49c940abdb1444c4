"""Noun phrases as the keys that name constants, and as words for a reader."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import Form
from lmm_agent.semantics.claims import THAT
from lmm_agent.semantics.word_classes import is_plural

_BOUNDS = {
    "lt": "less than",
    "le": "at most",
    "gt": "more than",
    "ge": "at least",
    "eq": "the same as",
}
_SAID = defaultdict(
    tuple, lt=("under", "before"), le=("within", "up to"), gt=("over", "after"), ge=("since",)
)
_Pieces = Sequence[Form | str | None]
_SPEAKERS = ("i", "me", "my", "we", "us", "our")


@cache
def known_words(name: str) -> frozenset[str]:
    """One of the ``sets`` of ``vocab/reasoning.toml``."""
    return frozenset(wordlists.table("reasoning")["sets"][name].split())


def is_compound(form: Form) -> bool:
    """ "Folk song", as against "song of the year"."""
    return (
        isinstance(form, f.Of) and isinstance(form.owner, f.Noun) and not is_plural(form.owner.text)
    )


def without_asides(phrase: Form) -> Form:
    """ "Cats" for "cats, which purr"."""
    kept = (part for part in f.conjuncts(phrase) if not is_aside(part))
    return f.conjoin(*kept)


def is_aside(modifier: Form) -> bool:
    return isinstance(modifier, f.Holds) and getattr(modifier.predicate, "kind", "") == "aside"


def key_of(form: Form | None) -> str:
    """The same for phrases that differ only in case, inflection, articles or whose they are."""
    return _said(form, True)


def wording(form: Form | None) -> str:
    """The phrase much as it was written."""
    return _said(form, False)


def _said(form: Form | str | None, is_key: bool) -> str:
    if form is None or isinstance(form, str):
        return form or ""
    if isinstance(form, f.Noun | f.Property | f.Entity | f.Value | f.Adverb):
        return str(getattr(form, "referent", "") or form.text).lower() if is_key else form.text
    if isinstance(form, f.Pronoun):
        return "" if form == THAT else _person(form.text) if is_key else form.text
    pieces = _noun_phrase(form, is_key) or _predicate(form, is_key)
    return " ".join(filter(None, (_said(piece, is_key) for piece in pieces)))


def _person(pronoun: str) -> str:
    if pronoun in _SPEAKERS:
        return "i"
    return {"you": "you", "your": "you", "others": "others"}.get(pronoun, "one")


def _between(word: str, parts: Sequence[Form]) -> _Pieces:
    return [piece for part in parts for piece in (word, part)][1:]


def _noun_phrase(form: Form, is_key: bool) -> _Pieces:
    match form:
        case f.And((f.Noun() | f.Of() as head, *rest)):
            before = [part for part in rest if isinstance(part, f.Property | f.Entity)]
            return [*reversed(before), head, *(part for part in rest if part not in before)]
        case f.And((f.Entity() | f.Pronoun(), *_)):
            return form.parts
        case f.And(parts) | f.Several(parts) | f.Or(parts):
            return _between("or" if isinstance(form, f.Or) else "and", parts)
        case f.Of(attribute, owner):
            is_before = isinstance(owner, f.Pronoun) or is_compound(form)
            return [owner, attribute] if is_before else [attribute, "of", owner]
        case f.Quantified(quantity, phrase):
            if not (isinstance(quantity, str) or is_key) and any(
                getattr(p, "unit", "") for p in f.walk(quantity)
            ):
                return [quantity, "of", phrase]
            if is_key and quantity in ("a", "the"):
                return [phrase]
            return ["an" if quantity == "a" and _has_vowel(wording(phrase)) else quantity, phrase]
    return ()


def _has_vowel(said: str) -> bool:
    return said.startswith((*"aeio", "un")) and not said.startswith(("uni", "eu", "one"))


def _predicate(form: Form, is_key: bool) -> _Pieces:
    match form:
        case f.Event(parts):
            return parts
        case f.Join(f.Relation(verb, preposition, is_inverse, lemma), other):
            said = ("" if is_key else "is") if verb == "be" else (is_key and lemma) or verb
            by = "by" if is_inverse and other else ""
            return [other, "ago"] if preposition == "ago" else [said, preposition, by, other]
        case f.Holds(subject, predicate):
            is_verbal = any(isinstance(p, f.Join) and p.relation.verb for p in f.walk(predicate))
            link = "" if is_verbal or is_key else "is"
            return ["that" if subject == THAT else subject, link, predicate]
        case f.Not(part) | f.Modal(_, part):
            return [getattr(form, "kind", "not").replace("aside", ""), part]
        case f.Compare(_, standard, f.Scale(text)) if not isinstance(standard, f.Value):
            return [text, "than", standard]
        case f.Compare(operator, standard, f.Scale(text)) if not is_key and text in _SAID[operator]:
            return [text, standard]
        case f.Compare(operator, standard):
            return [_BOUNDS.get(operator, operator), standard]
    return ()
