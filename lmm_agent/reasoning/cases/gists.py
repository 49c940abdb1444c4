"""What a clause says of one case: its words and its figures, by the role that they stand in."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from lmm_agent.language.units import dimension_of
from lmm_agent.lexicon import CORE
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import QuantityRange
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.reasoning.amounts import amount_of
from lmm_agent.reasoning.cases.word_entailment import WEEKDAYS, is_living, policy_words, unit_of
from lmm_agent.reasoning.constants import key_of, wording
from lmm_agent.reasoning.roles import UnreadError
from lmm_agent.semantics.claims import EXISTS
from lmm_agent.semantics.predicates import event, parts_of
from lmm_agent.semantics.word_classes import is_gerund, is_past, is_plural, lemma_of

AGE = "age"
SHARED = "shared"
"""The role of what may be a verb's object, or only the next verb's: "paint or remove doors"."""

MOMENTS = ("day", "date", "clock")
_CIRCUMSTANCES = ("manner", "period", "place")
_MEASURED = ("time", "length", "mass", "volume")
_COINS = {"penny": "GBP", "cent": "USD"}
_AGES = ("old", "age", "aged", "older", "younger")


class Figure(NamedTuple):
    """A number or a bound. ``counted`` is its noun, and ``anchors`` the words of its clause.

    One that ``is_labelled`` is a cell, and is only what its header says. One that ``is_asked``
    stands in the question itself. The ``timing`` of a length of time is "ago", "ahead" of
    something, "late", or "" if its clause does not say. The ``bearer`` of an age or a size is
    "living", "thing" or "", and ``party`` is whom the asker says it of.
    """

    amount: QuantityRange
    text: str
    value: f.Value
    counted: str = ""
    is_bound: bool = False
    anchors: frozenset[str] = frozenset()
    is_labelled: bool = False
    is_asked: bool = False
    timing: str = ""
    bearer: str = ""
    party: str = ""

    def is_like(self, other: Figure) -> bool:
        """Whether they measure or count the same."""
        return (self.amount.measure, self.counted) == (other.amount.measure, other.counted)


class RoleFiller(NamedTuple):
    """The phrase in one role: "subject", "object", "is", or a preposition."""

    role: str
    form: Form


@dataclass(frozen=True, slots=True)
class Gist:
    """A simple clause. Its ``verb`` is a base form, and its ``modal`` "may", "must" or ""."""

    verb: str
    parts: tuple[RoleFiller, ...]
    is_positive: bool
    modal: str
    claim: f.Holds

    @property
    def words(self) -> frozenset[str]:
        return self.own_words.union(*(words_of(part.form) for part in self.parts))

    @property
    def own_words(self) -> frozenset[str]:
        return frozenset({self.verb} - policy_words("light") - {""})

    @property
    def all_figures(self) -> list[Figure]:
        return [figure for part in self.parts for figure in self.figures(part)]

    @property
    def ways(self) -> list[RoleFiller]:
        """Its phrases, and those that follow its object's noun, since they may be the verb's."""
        thing = self.phrase("object") or f.Pronoun("")
        inner = (p for p in f.walk(thing) if isinstance(p, f.Join) and not p.relation.verb)
        return [
            *self.parts,
            *(RoleFiller(p.relation.preposition, p.object) for p in inner if p.object),
        ]

    def phrase(self, *roles: str) -> Form | None:
        return next((part.form for role in roles for part in self.parts if part.role == role), None)

    def figures(self, part: RoleFiller) -> list[Figure]:
        """A bare number that someone is, is an age."""
        is_age = self.verb == "age" or (
            part.role in ("by", "is") and bool(self.words.intersection(_AGES))
        )
        is_said_of = part.role in ("is", "subject") or self.verb == "turn"
        is_bare = is_living(
            self.phrase("subject") or self.claim.subject if is_said_of else part.form
        )
        found = (
            as_age(figure) if is_age or _is_age(figure, part.form, is_bare) else figure
            for figure in figures_in(part.form)
        )
        is_dated = "old" in self.words and not (is_bare or is_living(self.claim.subject))
        timing = "ago" if is_dated else self._timing(part)
        bounded = (self._until(_reckoned(figure, part.role)) for figure in found)
        bearer = self._bearer(part)
        return [g._replace(anchors=self.words, timing=timing, bearer=bearer) for g in bounded]

    def _bearer(self, part: RoleFiller) -> str:
        subject = self.claim.subject
        is_said = part.role in ("is", "by") or self.verb in ("weigh", "measure")
        if not is_said or part.role == "subject":
            return ""
        if is_living(subject):
            return "" if subject == f.Pronoun("they") else "living"
        head = head_of(subject)
        is_thing = isinstance(head, f.Noun) and "artifact" in CORE.noun_classes(head.referent)
        is_owned = isinstance(getattr(subject, "owner", None), f.Pronoun)
        return "thing" if is_thing or (is_owned and "old" in self.words) else ""

    def _until(self, figure: Figure) -> Figure:
        """Who may cancel "up to a day before" must do so at least a day before."""
        is_undone = self.verb not in policy_words("booking") and figure.text.startswith("up to ")
        roles = {part.role for part in self.parts} | set(map(_preposition, f.walk(self.claim)))
        if not (is_undone and figure.amount.measure == "time" and "before" in roles):
            return figure
        amount = QuantityRange(figure.amount.high, (math.inf, 0), "time")
        return figure._replace(amount=amount, text=f"at least {figure.value.text}")

    def _timing(self, part: RoleFiller) -> str:
        if (
            part.role == "ago"
            or self.verb == "wait"
            or "ago" in self.words & words_of(self.phrase("is") or part.form)
        ):
            return "ago"
        after = self.parts[self.parts.index(part) + 1 :][:1] if part in self.parts else ()
        inner = (p for near in (part, *after) for p in f.walk(near.form))
        said = self.words | {p.role for p in after} | {_preposition(p) for p in inner}
        if said & policy_words("late"):
            return "late"
        is_coming = part.role == "in" and isinstance(part.form, f.Value)  # "in three days"
        return "ahead" if is_coming or said & policy_words("ahead") else ""


def _preposition(form: Form) -> str:
    if isinstance(form, f.Compare) and form.scale and not isinstance(form.standard, f.Value):
        return form.scale.text
    return form.relation.preposition if isinstance(form, f.Join) else ""


def _reckoned(figure: Figure, role: str) -> Figure:
    """ "By 1 May" and "from 9 am" are bounds."""
    low, high, measure = figure.amount
    if figure.is_bound or measure not in MOMENTS or role not in ("by", "until", "from"):
        return figure
    low, high = (low, (math.inf, 0)) if role == "from" else ((-math.inf, 0), high)
    return figure._replace(
        amount=QuantityRange(low, high, measure), text=f"{role} {figure.text}", is_bound=True
    )


def _is_age(figure: Figure, phrase: Form, is_bare: bool) -> bool:
    is_said = any(
        getattr(part, "text", getattr(part, "verb", "")) in _AGES
        or getattr(getattr(part, "scale", None), "text", "") in _AGES
        for part in f.walk(phrase)
    )
    return is_said or (is_bare and not figure.amount.measure and not figure.counted)


def as_age(figure: Figure) -> Figure:
    amount = figure.amount
    if amount.measure not in ("", "time"):
        return figure
    year = amount_of(f.Value(1, "", unit="year"))
    size = year.low[0] if year and not amount.measure else 1
    return figure._replace(
        amount=QuantityRange(
            (amount.low[0] * size, amount.low[1]), (amount.high[0] * size, amount.high[1]), AGE
        )
    )


def gists_of(claim: f.Holds, is_positive: bool = True, modal: str = "") -> Iterator[Gist]:
    """One for each of its predicates. With a choice among them it is an ``UnreadError``."""
    subject, predicate = claim.subject, claim.predicate
    match predicate:
        case f.Not(part) | f.Quantified("no", part):
            yield from gists_of(f.Holds(subject, part), not is_positive, modal)
        case f.Modal(kind, part):
            yield from gists_of(
                f.Holds(subject, part), is_positive, kind if kind in ("may", "must") else ""
            )
        case f.Several(parts) | f.Or(parts):
            if len(parts) > 1 and is_positive != isinstance(predicate, f.Several) and not modal:
                raise UnreadError
            if modal == "must" and is_positive and isinstance(predicate, f.Or) and parts[1:]:
                raise UnreadError  # neither is a duty
            each = (gists_of(f.Holds(subject, part), is_positive, modal) for part in parts)
            yield from _sharing([gist for gists in each for gist in gists])
        case f.And((f.Pronoun("anyone" | "someone" | "anything"), *_)):  # "a child is anyone ..."
            yield from gists_of(f.Holds(predicate, subject), is_positive, modal)
        case _ if split := _apart(predicate):
            yield from gists_of(f.Holds(subject, split), is_positive, modal)
        case _:
            yield from _each_limit(_without_no(_gist(claim, is_positive, modal)))


def _sharing(gists: Sequence[Gist]) -> Iterator[Gist]:
    """A bare verb has the phrases of the last: "eat or drink in the lab"."""
    last = gists[-1]
    rest = [RoleFiller(SHARED if role == "object" else role, form) for role, form in last.parts[1:]]
    for gist in gists:
        is_bare = gist.parts == last.parts[:1] and gist.is_positive == last.is_positive
        is_open = is_bare and last.verb != "be"
        yield replace(gist, parts=(*gist.parts, *rest)) if is_open else gist


def _apart(predicate: Form) -> Form | None:
    """ "Keep hens but not cockerels" is "keep hens, and not keep cockerels"."""
    head, *rest = parts_of(predicate)
    if not (isinstance(head, f.Join) and isinstance(head.object, f.Several)):
        return None
    kept, *_, last = head.object.parts
    if not isinstance(last, f.Not) or len(head.object.parts) > 2:
        return None
    first, second = (event(replace(head, object=one), *rest) for one in (kept, last.part))
    return f.Several((first, f.Not(second)))


def _each_limit(gist: Gist) -> Iterator[Gist]:
    """Who may bring "2 litres of wine and 200 cigarettes" may bring either."""
    things = gist.phrase("object")
    if not (
        gist.modal
        and isinstance(things, f.Several)
        and all(any(figures_in(p)) for p in things.parts)
    ):
        yield gist
        return
    for one in things.parts:
        yield replace(
            gist, parts=tuple(RoleFiller(r, one if r == "object" else p) for r, p in gist.parts)
        )


def _gist(claim: f.Holds, is_positive: bool, modal: str) -> Gist:
    head, *rest = parts_of(claim.predicate)
    verb, parts = _deed(claim.subject, head)
    for part in rest:
        if isinstance(part, f.Join) and part.object is not None:
            parts.append(RoleFiller(part.relation.preposition, part.object))
        elif isinstance(part, f.Adverb) and (part.text == "back" or verb == "take"):
            verb = f"{verb} {part.text}" if part.kind == "particle" else verb
            parts += [RoleFiller("manner", part)] * (part.kind != "particle")
        elif isinstance(part, f.Adverb) and (part.kind in _CIRCUMSTANCES or part.text == "away"):
            parts.append(RoleFiller("manner", part))
    return Gist(
        *_idiom(verb, [p for p in parts if p.form != EXISTS], claim), is_positive, modal, claim
    )


def _idiom(
    verb: str, parts: list[RoleFiller], claim: f.Holds
) -> tuple[str, tuple[RoleFiller, ...]]:
    """A verb with a preposition as the plain verb that it stands for: "counts as", "brings in"."""
    if verb in policy_words("classing") and [p.role for p in parts[1:]] in (["as"], ["with"]):
        verb, parts = "be", [RoleFiller("subject", claim.subject), RoleFiller("is", parts[1].form)]
    if verb in ("bring", "send", "hand") and [p.role for p in parts[:2]] == ["subject", "in"]:
        parts[1] = RoleFiller("object", parts[1].form)
    if verb == "take" and any(part.role == "out of" for part in parts):
        verb = "take out"
    if [p.role for p in parts[:2]] == ["object", "with"] and verb in policy_words("light"):
        given = RoleFiller("object", parts[1].form)  # who "is given a key" gets one
        verb, parts = "get", [RoleFiller("subject", claim.subject), given, *parts[2:]]
    return verb, tuple(parts)


def _deed(subject: Form, head: Form) -> tuple[str, list[RoleFiller]]:
    """The verb, with its subject and its object."""
    if not isinstance(head, f.Join):
        return "be", [RoleFiller("subject", subject), RoleFiller("is", head)]
    own, other = ("object", "subject") if head.relation.is_inverse else ("subject", "object")
    verb = str(head.relation.referent or head.relation.verb)
    if isinstance(head.object, f.Join | f.Event) and not head.relation.preposition:
        inner = _gist(f.Holds(subject, head.object), True, "")  # "refuse to leave"
        manner = [] if verb in policy_words("intending") else [f.Property(verb, verb)]
        return inner.verb, [*inner.parts, *(RoleFiller("manner", word) for word in manner)]
    objects = (
        [] if head.object is None else [RoleFiller(head.relation.preposition or other, head.object)]
    )
    return verb, [RoleFiller(own, subject), *objects]


def _without_no(gist: Gist) -> Gist:
    """ "No charge is due", "nobody may smoke" and "neither A nor B may" are denials."""
    for at, (role, form) in enumerate(gist.parts):
        is_nobody = getattr(head_of(form), "text", "") in ("nobody", "no one", "nothing")
        is_none = isinstance(form, f.Not) or getattr(form, "quantity", "") == "no"
        if role in ("subject", "object") and (is_nobody or is_none):
            named = form.part if isinstance(form, f.Not) else getattr(form, "of", form)
            parts = (*gist.parts[:at], RoleFiller(role, named), *gist.parts[at + 1 :])
            return replace(
                gist,
                parts=parts,
                is_positive=not gist.is_positive,
                modal="may" if gist.modal == "must" else gist.modal,
            )
    return gist


def words_of(form: Form) -> frozenset[str]:
    """The base forms of the words that say something: no figures, pronouns or light verbs."""
    found = set()
    for part in f.walk(form):
        if isinstance(part, f.Property) and (is_past(part.text) or is_gerund(part.text)):
            found.add(lemma_of(part.text, "verb"))
        elif isinstance(part, f.Noun | f.Property | f.Entity):
            found.update(_pieces(key_of(part)))
        elif isinstance(part, f.Join) and part.relation.referent not in policy_words("light"):
            found.add(str(part.relation.referent or ""))
        elif isinstance(part, f.Adverb) and part.text != "only":
            found.update([part.text] * (part.kind == "manner" or part.text in ("abroad", "away")))
        elif isinstance(part, f.Value) and part.kind in ("weekday", "month"):
            found.add(part.text.lower().removesuffix("s"))
        elif isinstance(part, f.Value) and part.kind == "ordinal":
            found.add(part.text.lower())
        elif isinstance(part, f.Of) and _is_anyone(part.owner):
            found.add("another's")
        elif isinstance(part, f.Compare) and part.scale and part.sense == "scale":
            found.add(part.scale.more[0])
    return frozenset(found - {"", "there"})


def _is_anyone(owner: Form) -> bool:
    return getattr(head_of(owner), "text", "") in policy_words("anyone")


def grades_in(form: Form) -> Iterator[tuple[str, str]]:
    """Each noun and name such as "plan" and "basic". A first word has lost its capital."""
    first = getattr(form, "subject", None)
    for part in f.walk(form):
        if isinstance(part, f.And) and key_of(part.parts[0]) in policy_words("graded"):
            kinds = (
                (f.Entity, f.Property)
                if part is first and is_plural(wording(part.parts[0]))
                else f.Entity
            )
            yield from (
                (key_of(part.parts[0]), key_of(p)) for p in part.parts[1:] if isinstance(p, kinds)
            )


def _pieces(word: str) -> list[str]:
    """A "ground-floor" room is on the ground floor, but "part-time" and "on-site" are one word."""
    pieces = (word[:-1] if word[:-1] in WEEKDAYS else word).split("-")
    if len(pieces) == 1:
        return pieces
    return pieces if all(len(piece) > 3 and piece != "time" for piece in pieces) else [word]


def figures_in(form: Form) -> Iterator[Figure]:
    """The outermost figures of a phrase: "3 parcels", "a weight of over 2 kg"."""
    if isinstance(form, f.Not) or getattr(form, "quantity", "") == "no":
        if any(isinstance(part, f.Value) and part.kind == "number" for part in f.walk(form)):
            raise UnreadError  # it would be read as its opposite
    elif isinstance(form, f.Quantified) and not isinstance(form.quantity, str):
        yield from _counted(form.quantity, form.of)
    elif found := _figure(form):
        yield found
    else:
        for part in _children(form):
            yield from figures_in(part)


def _children(form: Form) -> list[Form]:
    named = (
        getattr(form, name, None)
        for name in ("attribute", "owner", "of", "object", "predicate", "part")
    )
    return list(getattr(form, "parts", None) or filter(None, named))


def _in_whole_currency(form: Form) -> Form | None:
    """Pence are hundredths of a pound, and cents of a dollar."""
    if not isinstance(form, f.Value) or form.unit not in _COINS:
        return None
    return replace(form, value=Fraction(str(form.value)) / 100, unit=_COINS[form.unit])


def _figure(form: Form) -> Figure | None:
    if not (amount := amount_of(f.rewrite(form, _in_whole_currency))):
        return None
    value = next(part for part in f.walk(form) if isinstance(part, f.Value))
    is_range = value.kind == "number" and value.high is not None
    return Figure(amount, wording(form), value, is_bound=is_range or not isinstance(form, f.Value))


def _counted(quantity: Form, phrase: Form) -> Iterator[Figure]:
    """ "10 working days" is a length of time, and "2 years of service" counts nothing."""
    head = head_of(phrase)
    noun = key_of(head)
    unit = unit_of(getattr(head, "text", ""))

    def measured(part: Form) -> Form | None:
        return replace(part, unit=part.unit or unit) if isinstance(part, f.Value) else None

    if found := _figure(
        f.rewrite(quantity, measured) if dimension_of(unit) in _MEASURED else quantity
    ):
        is_plain = not (own := _figure(quantity)) or not own.amount.measure
        text = (
            f"{found.text} {wording(f.conjuncts(phrase)[0] if not unit else phrase)}"
            if is_plain
            else found.text
        )
        is_working = bool(words_of(phrase) & {"work", "business"}) and bool(unit)
        yield found._replace(
            text=text, counted="workday" if is_working else "" if found.amount.measure else noun
        )
    yield from figures_in(phrase)
