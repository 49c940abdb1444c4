"""Typed forms. A form stands for a set of things, as in lambda DCS, or else for a claim.

"Students over 20 who own a cat" is

    And((Noun("students"), Compare("gt", Value(20, "20")), Join(Relation("own"), Noun("cat"))))

The first part of an ``And`` is its head. A ``referent`` is what the domain that linked a word says
it may stand for, such as columns of a table. Nothing here looks inside one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal, TypeAlias

Operator: TypeAlias = Literal[
    "eq", "ne", "lt", "le", "gt", "ge", "between", "contains", "starts", "ends"
]
Quantifier: TypeAlias = Literal[
    "each", "all", "some", "no", "both", "distinct", "a", "any", "the", "only"
]
ValueKind: TypeAlias = Literal[
    "number", "ordinal", "days", "day", "month", "quarter", "weekday", "clock", "text"
]


@dataclass(frozen=True, slots=True)
class Entity:
    """What a name stands for: "Ann", "New York"."""

    text: str
    referent: Any = None


@dataclass(frozen=True, slots=True)
class Value:
    """A number of a ``unit``, a quoted text, or a stretch from ``value`` to ``high``.

    "days" are dates. A "day", "month", "quarter" or "weekday" is that of any year.
    A "clock" time is in minutes after midnight.
    """

    value: Any
    text: str
    kind: ValueKind = "number"
    unit: str = ""
    high: float | date | None = None


@dataclass(frozen=True, slots=True)
class Noun:
    """The things of a kind, such as "students", or the values of an attribute, such as "age"."""

    text: str
    referent: Any = None


@dataclass(frozen=True, slots=True)
class Property:
    """The things that an adjective is true of: "red", "missing"."""

    text: str
    referent: Any = None


@dataclass(frozen=True, slots=True)
class Pronoun:
    """What was spoken of before, or else the speaker or the hearer."""

    text: str


@dataclass(frozen=True, slots=True)
class Wh:
    """What a question word asks for. "How old" has a ``scale``."""

    kind: Literal["thing", "person", "time", "place", "amount", "everything"]
    scale: Scale | None = None


@dataclass(frozen=True, slots=True)
class Scale:
    """What an adjective measures. "Old" is ``more`` of age, and ``less`` of a date of birth."""

    text: str
    more: tuple[str, ...]
    less: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Relation:
    """A verb, a preposition or both. Any form of "be" or "have" is given as that word.

    If it ``is_inverse``, the object of its ``Join`` is the one who acts: "managed by Ann" and
    "whom Ann manages", against "manages Ann".
    """

    verb: str = ""
    preposition: str = ""
    is_inverse: bool = False
    referent: Any = None


@dataclass(frozen=True, slots=True)
class Join:
    """The things that have a relation to an ``object``. "Sleeps" has none."""

    relation: Relation
    object: Form | None = None


@dataclass(frozen=True, slots=True)
class Of:
    """ "The salary of Ann", "Ann's salary" and "staff salaries"."""

    attribute: Form
    owner: Form


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple[Form, ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple[Form, ...]


@dataclass(frozen=True, slots=True)
class Not:
    part: Form


@dataclass(frozen=True, slots=True)
class Several:
    """Each of a list of things: "names and ages", "Ann and Bo"."""

    parts: tuple[Form, ...]


@dataclass(frozen=True, slots=True)
class Compare:
    """What is over, under or like a ``standard``, which for "between" is ``Several``.

    ``sense`` is "time" for "after", "merit" for "better", and "scale" where only the ``scale``
    can be meant: "older", unlike "higher".
    """

    operator: Operator
    standard: Form
    scale: Scale | None = None
    sense: str = ""


@dataclass(frozen=True, slots=True)
class Quantified:
    """ "Each team", "no pets", or with a number or bound "at least 2 pets"."""

    quantity: Quantifier | Form
    of: Form


@dataclass(frozen=True, slots=True)
class Aggregate:
    """A "count", "sum", "mean", "median" or "stdev". "amount" is what "how much" asks."""

    function: str
    of: Form | None = None


@dataclass(frozen=True, slots=True)
class Superlative:
    """The first ``count`` of something, after ``offset``, when ranked ``by`` a key or ``scale``.

    With neither it is ranked by itself. ``sense`` is as in ``Compare``, or "amount" for "most",
    "frequency" for "commonest" and "order" for "last".
    """

    is_greatest: bool
    of: Form | None = None
    by: Form | None = None
    scale: Scale | None = None
    sense: str = ""
    count: int = 1
    offset: int = 0


@dataclass(frozen=True, slots=True)
class Order:
    """In which order things are to be given. ``sense`` is "text" for "alphabetically"."""

    by: Form | None = None
    is_descending: bool | None = None
    scale: Scale | None = None
    sense: str = ""


@dataclass(frozen=True, slots=True)
class Apply:
    """A function of what follows it: "share", "gap", "ratio", "change" or "range".

    A gap that is asked for as "how much more" or "how much older" goes ``toward`` that comparative.
    """

    function: str
    of: Form | None = None
    toward: Compare | None = None


@dataclass(frozen=True, slots=True)
class Adverb:
    """Words that bear on the whole sentence: "on average", "in minutes"."""

    kind: str
    text: str


@dataclass(frozen=True, slots=True)
class Holds:
    """The claim that the ``subject`` is among the ``predicate``. Claims take And, Or and Not."""

    subject: Form
    predicate: Form


@dataclass(frozen=True, slots=True)
class Event:
    """A predicate, and then when, where and how it holds: "was born", "in Tartu", "in 1950"."""

    parts: tuple[Form, ...]


@dataclass(frozen=True, slots=True)
class Modal:
    """A predicate as what "may", "must" or "will" hold, or as an "aside" between commas."""

    kind: str
    part: Form


@dataclass(frozen=True, slots=True)
class Rule:
    """The claim that if one claim holds, so does another. ``kind`` is how that was put.

    "A only if B" has A for its condition, and "A unless B" has not B. The condition of "except" is
    a noun phrase, and that of "otherwise" an ``Adverb``. "Iff" holds both ways.
    """

    condition: Form
    conclusion: Form
    kind: Literal["if", "only if", "iff", "unless", "except", "even if", "otherwise"] = "if"


Form: TypeAlias = (
    Entity | Value | Noun | Property | Pronoun | Wh | Join | Of | And | Or | Not | Several
    | Compare | Quantified | Aggregate | Superlative | Order | Apply | Adverb | Holds | Rule
    | Event | Modal
)  # fmt: skip

_WITHIN: dict[type, tuple[str, ...]] = {
    Join: ("object",),
    Of: ("attribute", "owner"),
    Not: ("part",),
    Modal: ("part",),
    Compare: ("standard",),
    Quantified: ("quantity", "of"),
    Aggregate: ("of",),
    Superlative: ("of", "by"),
    Order: ("by",),
    Apply: ("of",),
    Holds: ("subject", "predicate"),
    Rule: ("condition", "conclusion"),
}
_OVER_A_PHRASE = (Quantified, Aggregate, Superlative, Apply)


def conjoin(*forms: Form) -> Form:
    """The ``And`` of these forms, with none directly inside it."""
    parts: tuple[Form, ...] = ()
    for form in forms:
        parts += form.parts if type(form) is And else (form,)
    return parts[0] if len(parts) == 1 else And(parts)


def conjuncts(form: Form) -> tuple[Form, ...]:
    return form.parts if isinstance(form, And) else (form,)


def head_of(form: Form) -> Form:
    """The word that a phrase is about: "name" in "the 3 longest names of students over 20"."""
    while True:
        if isinstance(form, And):
            form = form.parts[0]
        elif isinstance(form, Of):
            form = form.attribute
        elif isinstance(form, _OVER_A_PHRASE) and form.of is not None:
            form = form.of
        else:
            return form


def walk(form: Form) -> Iterator[Form]:
    """The form and all that is within it, each before its own parts."""
    stack: list[Any] = [form]
    while stack:
        if (part := stack.pop()) is None or (kind := type(part)) is str:
            continue
        yield part
        if kind in _WITHIN:
            stack += [getattr(part, name) for name in reversed(_WITHIN[kind])]
        else:
            stack += getattr(part, "parts", ())[::-1]


def rewrite(form: Form, change: Callable[[Form], Form | None]) -> Form:
    """The form with each outermost part for which ``change`` gives a form replaced by that."""
    if (changed := change(form)) is not None:
        return changed
    if isinstance(form, And | Or | Several | Event):
        return type(form)(tuple(rewrite(part, change) for part in form.parts))
    within = ((name, getattr(form, name)) for name in _WITHIN.get(type(form), ()))
    parts: dict[str, Any] = {
        n: rewrite(p, change) for n, p in within if p and not isinstance(p, str)
    }
    return replace(form, **parts) if parts else form
