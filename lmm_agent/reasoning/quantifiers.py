"""How many things a noun phrase speaks of, and which."""

from __future__ import annotations

from enum import Enum, auto

from lmm_agent.lexicon import CORE
from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.reasoning.constants import (
    is_aside,
    is_compound,
    key_of,
    known_words,
    without_asides,
    wording,
)
from lmm_agent.reasoning.roles import UnreadError
from lmm_agent.semantics.claims import EXISTS
from lmm_agent.semantics.predicates import parts_of
from lmm_agent.semantics.word_classes import is_gerund, is_past, is_plural


class Force(Enum):
    NAMED = auto()  # "Ann", "she", "the cat"
    KIND = auto()  # the object of "loves animals", taken as one thing
    DESCRIBED = auto()  # "Ann's manager", "the team that owns it"
    SOME = auto()
    EVERY = auto()
    NONE = auto()
    ONLY = auto()


_QUANTIFIERS = {
    "each": Force.EVERY,
    "all": Force.EVERY,
    "no": Force.NONE,
    "only": Force.ONLY,
    "some": Force.SOME,
}
_PRONOUNS = {
    "every": Force.EVERY,
    "those": Force.EVERY,
    "all": Force.EVERY,
    "no": Force.NONE,
}


def force_of(phrase: Form, predicate: Form | None = None, *, is_condition: bool = False) -> Force:
    """With a ``predicate``, it is a subject, and may be generic: "a whale is a mammal"."""
    head = head_of(phrase)
    is_general = predicate is not None and not is_condition and _is_timeless(predicate)
    if isinstance(head, f.Wh):
        return Force.SOME
    if isinstance(head, f.Pronoun):
        return _of_pronoun(head.text, is_general, is_restricted=head is not phrase)
    if isinstance(phrase, f.Several | f.Or):
        forces = {force_of(part, predicate, is_condition=is_condition) for part in phrase.parts}
        return Force.EVERY if forces == {Force.EVERY} else Force.KIND
    if isinstance(phrase, f.Quantified):
        if phrase.quantity in ("a", "any"):
            is_law = phrase.quantity == "any" or (predicate and _defines(phrase, predicate))
            return Force.EVERY if is_general and is_law else Force.SOME
        if phrase.quantity == "the":
            return Force.DESCRIBED if _is_described(phrase.of) else Force.NAMED
        return (
            _QUANTIFIERS.get(phrase.quantity, Force.KIND)
            if isinstance(phrase.quantity, str)
            else Force.KIND
        )
    if isinstance(head, f.Entity) and not isinstance(phrase, f.Of):
        return Force.NAMED
    if _is_owned(phrase):
        return Force.DESCRIBED
    if predicate is not None and isinstance(head, f.Noun) and is_plural(head.text):
        return (
            Force.EVERY
            if is_general
            else Force.SOME
            if is_condition or predicate == EXISTS
            else Force.KIND
        )
    return Force.NAMED if predicate is not None and isinstance(head, f.Noun) else Force.KIND


def restriction_of(phrase: Form) -> list[Form]:
    """The predicates that a noun phrase's things satisfy: "red" and "car" for "a red car"."""
    while isinstance(phrase, f.Quantified):
        phrase = phrase.of
    head, *rest = f.conjuncts(phrase)
    if isinstance(head, f.Of) and isinstance(head.attribute, f.And):  # "Ann's red car"
        noun, *qualities = head.attribute.parts
        head, rest = f.Of(noun, head.owner), [*qualities, *rest]
    if bound := [part for part in rest if _is_relative(part)]:
        if not (isinstance(head, f.Noun | f.Of)):
            raise UnreadError
        noun = head.attribute if isinstance(head, f.Of) and not is_compound(head) else head
        whole = f.And((noun, *bound))
        is_privative = any(key_of(part) in known_words("privative") for part in bound)
        joined: Form = f.Noun(
            wording(whole), key_of(whole).replace(" ", "-" if is_privative else " ")
        )
        head = f.Of(joined, head.owner) if isinstance(head, f.Of) and noun is not head else joined
        rest = [part for part in rest if part not in bound]
    is_empty = isinstance(head, f.Noun) and head.referent in known_words("empty_nouns")
    return rest if is_empty or isinstance(head, f.Pronoun | f.Wh) else [head, *rest]


def with_name_first(phrase: Form) -> Form | None:
    """What names a thing, and then what is said of it in passing, if the phrase has both.

    So it is with "her son Bo", and with "the hall, which Bo built".
    """
    if isinstance(phrase, f.Quantified) and phrase.quantity == "the":
        asides = [part for part in f.conjuncts(phrase.of) if is_aside(part)]
        plain = without_asides(phrase.of)
        is_named = asides and not _is_described(plain)
        return f.And((f.Quantified("the", plain), *asides)) if is_named else None
    role, *rest = f.conjuncts(phrase)
    is_apposed = len(rest) == 1 and isinstance(rest[0], f.Entity) and _is_owned(role)
    return f.And((rest[0], role)) if is_apposed and is_person(key_of(head_of(role))) else None


def is_person(noun: str) -> bool:
    return noun in ("one", "people") or CORE.noun_classes(noun).get("person", 0) > 0.5


def kind_in(name: Form) -> f.Noun | None:
    """The noun in a name that says what it is the name of: "the East Wing" is a wing."""
    *before, last = name.text.lower().split() if isinstance(name, f.Entity) else ("",)
    return f.Noun(last, last) if before and last in known_words("named_kinds") else None


def _of_pronoun(word: str, is_general: bool, is_restricted: bool) -> Force:
    if word.endswith("else"):
        raise UnreadError
    if word.startswith(("some", "any")):
        is_law = word.startswith("any") or is_restricted
        return Force.EVERY if is_general and is_law else Force.SOME
    if word in ("those", "all", "others") and not is_restricted:
        return Force.KIND if word == "others" else Force.NAMED
    return next(
        (force for start, force in _PRONOUNS.items() if word.startswith(start)), Force.NAMED
    )


def _is_relative(modifier: Form) -> bool:
    if not isinstance(modifier, f.Property):
        return False
    is_superlative = modifier.text.endswith("est") and modifier.text not in ("honest", "modest")
    return is_superlative or modifier.text in known_words("relative") | known_words("privative")


def _is_owned(phrase: Form) -> bool:
    head = f.conjuncts(phrase)[0]
    if not isinstance(head, f.Of) or isinstance(head.attribute, f.Entity):
        return False
    return force_of(head.owner) in (Force.NAMED, Force.DESCRIBED)


def _is_described(phrase: Form) -> bool:
    """Whether more than adjectives and nouns say which is meant."""
    head, *rest = f.conjuncts(phrase)
    is_related = isinstance(head, f.Of) and not is_compound(head)
    return is_related or not all(isinstance(part, f.Property | f.Entity) for part in rest)


def _is_timeless(predicate: Form) -> bool:
    """ "Dogs bark" is a law, and "dogs barked" and "dogs are barking" are not."""
    while isinstance(predicate, f.Not | f.Several | f.Or):
        predicate = predicate.part if isinstance(predicate, f.Not) else predicate.parts[0]
    head = parts_of(predicate)[0]
    if not isinstance(head, f.Join) or head.relation.is_inverse:
        return predicate != EXISTS
    return not (is_past(head.relation.verb) or is_gerund(head.relation.verb))


def _defines(phrase: f.Quantified, predicate: Form) -> bool:
    """ "A whale is a mammal" is about all whales, and "a whale is in the bay" about one."""
    head = parts_of(predicate.part if isinstance(predicate, f.Not) else predicate)[0]
    has_clause = any(isinstance(part, f.Holds) for part in f.conjuncts(phrase.of))
    if has_clause or not isinstance(head, f.Join) or head.relation.verb == "have":
        return True
    return isinstance(predicate, f.Not) and head.relation.verb != "be"
