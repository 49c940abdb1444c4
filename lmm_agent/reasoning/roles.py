"""A predicate as a word and the phrases that fill its roles, whatever its voice or word order."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import Form
from lmm_agent.reasoning.amounts import amount_of, is_year
from lmm_agent.reasoning.constants import is_compound, key_of, known_words
from lmm_agent.semantics.predicates import parts_of
from lmm_agent.semantics.word_classes import is_past, lemma_of

MEASURE = "amount"
"""The role of the figure in "weighs 5 kg" and "is 16"."""


class UnreadError(Exception):
    """A claim says something that clauses cannot."""


class PredicateFrame(NamedTuple):
    """``own`` is the role of what the predicate is said of. ``written`` is the word as it stood."""

    word: str
    own: str
    roles: tuple[tuple[str, Form], ...] = ()
    written: str = ""


@cache
def _scales() -> dict[str, str]:
    scales = wordlists.table("reasoning")["scales"]
    return {word: scale for scale, words in scales.items() for word in words.split()}


def frame_of(predicate: Form) -> PredicateFrame:
    """ "Was hired by Bo in 2020" is "hire", said of its object, with a subject and a "when"."""
    head, *circumstances = parts_of(predicate)
    frame = _core(head)
    word, written, roles = frame.word, frame.written, list(frame.roles)
    for part in circumstances:
        if isinstance(part, f.Adverb) and part.kind in ("particle", "stranded"):
            word, written = f"{word} {part.text}", f"{written} {part.text}"
        elif isinstance(part, f.Adverb):
            roles.append((f"~{part.text}", f.Entity(part.text)))
        elif isinstance(part, f.Join) and part.object is not None:
            roles.append(_role(part.relation.preposition, part.object))
        else:
            raise UnreadError
    if word in _scales() and len(roles) == 1 and _is_figure(roles[0][1]) and roles[0][0] != "when":
        return _measure(_scales()[word], roles[0][1])
    return PredicateFrame(word, frame.own, tuple(roles), written)


def _is_figure(form: Form) -> bool:
    head = f.head_of(form)
    return bool(amount_of(form)) or (isinstance(head, f.Wh) and head.kind == "amount")


def _measure(scale: str, figure: Form) -> PredicateFrame:
    def bare(part: Form) -> Form | None:
        is_age = not scale and isinstance(part, f.Value) and part.unit == "year"
        return f.Value(part.value, part.text) if is_age and isinstance(part, f.Value) else None

    return PredicateFrame(
        "be", "subject", ((f"{MEASURE} {scale}".strip(), f.rewrite(figure, bare)),), "is"
    )


def _core(head: Form) -> PredicateFrame:
    if amount_of(head):
        scale = next((p.scale for p in f.walk(head) if isinstance(p, f.Compare)), None)
        return _measure(
            _scales().get(scale.more[0], scale.more[0]) if scale and scale.more else "", head
        )
    match head:
        case f.Property(text) if is_past(text):
            return PredicateFrame(lemma_of(text, "verb"), "object", (), text)
        case f.Noun() | f.Property() | f.Entity():
            return PredicateFrame(_kind(head), "is", (), _as_predicate(head))
        case f.Of(attribute, owner) if _is_word(attribute):
            if is_compound(head):
                return PredicateFrame(key_of(head), "is", (), _as_predicate(head))
            return PredicateFrame(
                key_of(attribute), "is", (("of", owner),), f"the {key_of(attribute)}"
            )
        case f.Compare("gt" | "lt", standard, f.Scale() as scale):
            name = scale.more[0] if head.sense == "scale" else scale.text
            if head.sense == "scale" and head.operator == "lt":
                return PredicateFrame(f"more {name}", "than", (("is", standard),))
            return PredicateFrame(f"more {name}", "is", (("than", standard),), scale.text)
        case f.Join(relation, other):
            return (_preposition if relation.preposition else _verb)(relation, other)
    raise UnreadError


def _preposition(relation: f.Relation, other: Form | None) -> PredicateFrame:
    if other is None or relation.is_inverse:
        raise UnreadError
    role = _role(relation.preposition, other)
    if relation.verb in ("", "be"):
        return PredicateFrame("be", "subject", (role,), "is")
    own = "object" if is_past(relation.verb) else "subject"  # "left in the car"
    return PredicateFrame(relation.referent, own, (role,), relation.verb)


def _verb(relation: f.Relation, other: Form | None) -> PredicateFrame:
    word = str(relation.referent or relation.verb)
    own, second = ("object", "subject") if relation.is_inverse else ("subject", "object")
    if isinstance(other, f.Property):
        return PredicateFrame(f"{word} {other.text}", own, (), f"{relation.verb} {other.text}")
    if isinstance(other, f.Join | f.Event):  # "wants to leave"
        inner = frame_of(other)
        to = "" if inner.written.split()[0].endswith("ing") else "to "
        return PredicateFrame(
            f"{word} {inner.word}", own, inner.roles, f"{relation.verb} {to}{inner.written}"
        )
    return PredicateFrame(
        word, own, () if other is None else (_role(second, other),), relation.verb
    )


def _role(name: str, filler: Form) -> tuple[str, Form]:
    """Dates share one role, whatever their preposition, and a count's role names what it counts."""
    is_day = isinstance(filler, f.Value) and filler.kind in ("days", "day")
    is_asked = isinstance(filler, f.And) and key_of(filler.parts[-1]) in known_words("time_nouns")
    if name in ("in", "on", "at", "for") and isinstance(filler, f.And) and is_asked:
        return ("when", filler.parts[0]) if isinstance(filler.parts[0], f.Wh) else (name, filler)
    is_bounded = isinstance(filler, f.Compare) and filler.sense == "time" and name == "for"
    if is_bounded and any(
        is_year(p) or getattr(p, "kind", "") in ("days", "day") for p in f.walk(filler)
    ):
        return "when", filler
    if name in ("in", "on", "at") and (is_day or is_year(filler)):
        return "when", filler
    if isinstance(filler, f.Quantified) and not isinstance(filler.quantity, str):
        return f"{name}#{key_of(filler.of)}", filler.quantity
    many, *counted = f.conjuncts(filler)
    if counted and isinstance(many, f.Wh) and many.kind == "amount":
        return f"{name}#{key_of(f.conjoin(*counted))}", many
    return name, filler


def _is_word(form: Form) -> bool:
    return isinstance(form, f.Noun | f.Entity) or (isinstance(form, f.Of) and is_compound(form))


def _kind(word: f.Noun | f.Property | f.Entity) -> str:
    """A name that is said of something is a kind: "is a Mac", "all Macs"."""
    is_name = isinstance(word, f.Entity)
    *before, last = key_of(word).split() or [""]
    return " ".join([*before, lemma_of(last, "noun") if is_name else last])


def _as_predicate(form: Form) -> str:
    if isinstance(form, f.Property | f.Entity):
        return form.text
    key = key_of(form)
    return f"{'an' if key[:1] in 'aeio' else 'a'} {key}"
