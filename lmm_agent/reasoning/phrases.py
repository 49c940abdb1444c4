"""Noun phrases as the keys that name constants, and as words for a reader."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import Form
from lmm_agent.semantics.claims import THAT
from lmm_agent.semantics.words import is_plural

_BOUNDS = {"lt": "less than", "le": "at most", "gt": "more than", "ge": "at least", "eq": "the same as"}
_SPEAKERS = ("i", "me", "my", "we", "us", "our")


@cache
def known_words(name: str) -> frozenset[str]:
    """One of the ``sets`` of ``vocab/reasoning.toml``."""
    return frozenset(wordlists.table("reasoning")["sets"][name].split())


def is_compound(form: Form) -> bool:
    """ "Folk song", as against "song of the year"."""
    return isinstance(form, f.Of) and isinstance(form.owner, f.Noun) and not is_plural(form.owner.text)


def key_of(form: Form) -> str:
    """The same for phrases that differ only in case, inflection, articles or whose they are."""
    return _said(form, _base, is_key=True)


def wording(form: Form) -> str:
    """The phrase much as it was written."""
    return _said(form, lambda word: str(getattr(word, "text", None) or getattr(word, "verb", "")), is_key=False)


def _base(word: object) -> str:
    if isinstance(word, f.Pronoun) and word.text != "others":
        return "i" if word.text in _SPEAKERS else "you" if word.text in ("you", "your") else "one"
    if isinstance(word, f.Relation):
        return str(word.referent or word.verb)
    return str(getattr(word, "referent", None) or getattr(word, "text", "")).lower()


def _said(form: Form | None, word: Callable[[object], str], *, is_key: bool) -> str:
    def say(*parts: Form | str | None) -> str:
        said = (p if isinstance(p, str) else _said(p, word, is_key=is_key) for p in parts)
        return " ".join(filter(None, said))

    match form:
        case None:
            return ""
        case f.And((f.Noun() | f.Of() as head, *rest)):
            before = [part for part in rest if isinstance(part, f.Property | f.Entity)]
            return say(*reversed(before), head, *(part for part in rest if part not in before))
        case f.And((f.Entity() | f.Pronoun(), *_) as parts) | f.Event(parts):
            return say(*parts)
        case f.And(parts) | f.Several(parts):
            return " and ".join(map(say, parts))
        case f.Or(parts):
            return " or ".join(map(say, parts))
        case f.Of(attribute, owner):
            is_before = isinstance(owner, f.Pronoun) or is_compound(form)
            return say(owner, attribute) if is_before else say(attribute, "of", owner)
        case f.Quantified(quantity, phrase):
            is_article = quantity in ("a", "the")
            is_owned = isinstance(phrase, f.Of) and isinstance(phrase.owner, f.Pronoun)
            if is_key and is_article or is_owned and is_article:
                return say(phrase)
            rest = say(phrase)
            return say("an" if quantity == "a" and rest[:1] in "aeio" else quantity, rest)
        case f.Join(relation, other):
            verb = "" if is_key and relation.verb == "be" else word(relation)
            by = "by" if relation.is_inverse and other else ""
            if relation.preposition == "ago":
                return say(other, "ago")
            return say("is" if verb == "be" else verb, relation.preposition, by, other)
        case f.Holds(subject, predicate):
            is_verbal = any(isinstance(part, f.Join) and part.relation.verb for part in f.walk(predicate))
            link = "" if is_verbal or is_key else "is"
            return say("that" if subject == THAT else subject, link, predicate)
        case f.Not(part):
            return say("not", part)
        case f.Modal(kind, part):
            return say(kind, part)
        case f.Compare("between", standard):
            return say("between", standard)
        case f.Compare(operator, standard, scale) if not isinstance(standard, f.Value) and scale:
            return say(scale.text, "than", standard)
        case f.Compare(operator, standard):
            return say(_BOUNDS.get(operator, operator), standard)
    return "" if form == THAT else word(form)
