"""The rules of a policy: what follows, under which conditions and with what exceptions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Act, Do, If, Tell
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.reasoning.cases.conditions import (
    ALWAYS,
    All,
    Condition,
    Negated,
    condition_of,
    kind_of,
)
from lmm_agent.reasoning.cases.gists import Gist, Part, figures_in, gists_of
from lmm_agent.reasoning.cases.words import pattern, policy_words
from lmm_agent.reasoning.checking import supports
from lmm_agent.reasoning.frames import UnreadError
from lmm_agent.reasoning.phrases import key_of
from lmm_agent.reasoning.statements import Statement, readings_of

YOU = f.Pronoun("you")
_MODALS = {
    "permitting": ("may", True),
    "forbidding": ("may", False),
    "requiring": ("must", True),
    "excusing": ("must", False),
}


@dataclass(frozen=True, slots=True)
class Provision:
    """The ``effect`` holds if the ``condition`` does, and its opposite if the ``exception`` does.

    The phrases of the effect restrict it too. A condition that ``is_necessary`` gives the opposite
    when it fails, and one that is not ``is_sufficient`` gives nothing when it holds. ``also`` are
    the other statements that it rests on.
    """

    statement: Statement
    effect: Gist
    condition: Condition = ALWAYS
    exception: Condition | None = None
    is_necessary: bool = False
    is_sufficient: bool = True
    is_overriding: bool = False
    also: tuple[Statement, ...] = ()


def provisions_of(
    statements: Sequence[Statement], today: date
) -> tuple[list[Provision], list[Statement]]:
    """The provisions of statements that are in the order of the text, and those not read whole."""
    found: list[Provision] = []
    unread = []
    for statement in statements:
        last = _run_before(statement, found)
        if scope := pattern("scope").match(statement.text):
            found = _scoped(found, statement, scope["whom"], today)
        elif last and pattern("necessary").match(statement.text):
            found[-1] = replace(last[-1], is_necessary=True, also=(statement,))
        elif (
            own := _row(statement, today) if statement.cells else _sentence(statement, last, today)
        ):
            found += own
        else:
            unread.append(statement)
    return found, unread


def _run_before(statement: Statement, found: Sequence[Provision]) -> list[Provision]:
    """The provisions of the statement before, and of those before it that have the same verb."""
    run: list[Provision] = []
    for provision in reversed(found):
        after = run[0].statement if run else statement
        is_next = provision.statement is after or provision.statement is after.before
        if not is_next or (run and provision.effect.verb != run[0].effect.verb):
            break
        run.insert(0, provision)
    return run


def _scoped(
    found: list[Provision], statement: Statement, whom: str, today: date
) -> list[Provision]:
    """ "These figures are for full-time staff" restricts the table or the sentence before it."""
    before, covered = statement.before, set[Statement]()
    while before and (before.cells or not covered):
        covered.add(before)
        before = before.before if before.cells else None
    kind = kind_of(_cell(whom, today))
    return [
        replace(p, condition=All((p.condition, kind)), also=(*p.also, statement))
        if p.statement in covered
        else p
        for p in found
    ]


def _sentence(statement: Statement, last: Sequence[Provision], today: date) -> list[Provision]:
    """Those of its best reading. There are none if a reading nearly as good says the opposite."""
    found = []
    for claim in map(_claim_of, statement.readings(today)):
        if claim is not None and supports(statement.text, claim):
            with suppress(UnreadError):
                found.append(list(_provisions(claim, statement, list(last))))
    is_clear = len({reading[0].effect.is_positive for reading in found if reading}) == 1
    return found[0] if is_clear else []


def _claim_of(act: Act) -> Form | None:
    """An order is what you must do, or may not."""
    if isinstance(act, If):
        order = _claim_of(act.act)
        is_unless = isinstance(act.condition, f.Not)
        return order and f.Rule(act.condition, order, "unless" if is_unless else "if")
    if not isinstance(act, Do):
        return act.form if isinstance(act, Tell) else None
    verb = f.Relation(act.verb, referent=act.verb.split()[0])
    roles = [f.Join(f.Relation(preposition=name or "object"), form) for name, form in act.roles]
    action = f.Event((f.Join(verb), *roles))
    return f.Holds(
        YOU, f.Not(f.Modal("may", action)) if act.is_forbidden else f.Modal("must", action)
    )


def _provisions(claim: Form, statement: Statement, last: list[Provision]) -> Iterator[Provision]:
    match claim:
        case f.And(parts):
            for part in parts:
                last = list(_provisions(part, statement, last))
                yield from last
        case f.Holds():
            for gist in gists_of(claim):
                yield _provision(gist, statement, last)
        case f.Rule(condition, conclusion, "only if"):
            for found in _provisions(condition, statement, last):
                yield replace(
                    found,
                    condition=condition_of(conclusion),
                    is_necessary=True,
                    is_sufficient=False,
                )
        case f.Rule(_, conclusion):
            for found in _provisions(conclusion, statement, last):
                yield _qualified(found, claim, last)
        case _:
            raise UnreadError


def _qualified(found: Provision, rule: f.Rule, last: Sequence[Provision]) -> Provision:
    if rule.kind == "even if":
        return replace(found, is_overriding=True)
    if rule.kind == "otherwise":
        return _remainder(found, last)
    if rule.kind in ("unless", "except"):
        if found.exception is not None:
            raise UnreadError
        if isinstance(rule.condition, f.Not):
            return replace(found, exception=condition_of(rule.condition.part))
        return replace(found, exception=kind_of(rule.condition, is_exception=True))
    condition = All((found.condition, condition_of(rule.condition)))
    return replace(
        found, condition=condition, is_necessary=found.is_necessary or rule.kind == "iff"
    )


def _remainder(found: Provision, last: Sequence[Provision]) -> Provision:
    """What holds "otherwise", or of "everyone else": where the provision before does not."""
    if not last:
        raise UnreadError
    series = [p for p in last if p.effect.verb == last[-1].effect.verb]
    taken = [p.condition if p.condition != ALWAYS else _limited(p.effect) for p in series]
    is_partition = found.effect.verb == last[-1].effect.verb == "be" and not found.effect.modal
    condition = All((found.condition, *map(Negated, taken)))
    return replace(
        found,
        condition=condition,
        also=tuple(p.statement for p in series),
        is_necessary=is_partition,
    )


def _limited(effect: Gist) -> Condition:
    if (kind := kind_of(effect.claim.subject)) == ALWAYS:
        raise UnreadError
    return kind


def _provision(gist: Gist, statement: Statement, last: Sequence[Provision]) -> Provision:
    subject = gist.claim.subject
    if (
        isinstance(subject, f.Pronoun)
        and subject.text == "they"
        and last
        and last[-1].statement is statement
    ):
        parts = (
            Part(role, last[-1].effect.claim.subject if form is subject else form)
            for role, form in gist.parts
        )
        gist = replace(gist, parts=tuple(parts))
    if gist.phrase("object") in (f.Pronoun("one"), f.Value(1, "one")) and last:  # "needs one"
        named = head_of(last[-1].effect.phrase("object") or f.Pronoun("one"))
        gist = replace(
            gist, parts=tuple(Part(r, named if r == "object" else form) for r, form in gist.parts)
        )
    found = Provision(statement, with_modal(gist))
    words = gist.words
    is_else = str(getattr(head_of(subject), "text", "")).endswith("else")
    if is_else or (words & policy_words("beyond") and last and not _is_compared(gist)):
        found = _remainder(found, last)
    if (
        gist.modal == "must"
        and gist.is_positive
        and isinstance(aim := gist.phrase("to"), f.Join | f.Event)
    ):
        needed = replace(
            gist, modal="", parts=tuple(part for part in gist.parts if part.form is not aim)
        )
        (effect,) = gists_of(f.Holds(subject, f.Modal("may", aim)))  # "must be 18 to enter"
        return Provision(
            statement,
            with_modal(effect),
            condition_of(needed),
            is_necessary=True,
            is_sufficient=False,
        )
    is_only = any(
        getattr(p, "text", getattr(p, "quantity", "")) == "only" for p in f.walk(gist.claim)
    )
    return replace(
        found,
        is_necessary=is_only or found.is_necessary,
        is_overriding=bool(words & policy_words("replacing")),
    )


def _is_compared(gist: Gist) -> bool:
    return any(isinstance(part, f.Compare) for part in f.walk(gist.claim.subject))


def with_modal(gist: Gist) -> Gist:
    """ "Parking is prohibited" says that one may not park, and "needs a permit" that one must."""
    quality = gist.phrase("is")
    word = key_of(head_of(quality)) if isinstance(quality, f.Property) else gist.verb
    if not (kind := next((name for name in _MODALS if word in policy_words(name)), None)):
        return gist
    parts = [part for part in gist.parts if part.form is not quality]
    if quality:  # the thing that is allowed: "is eligible for a refund", "cash is acceptable"
        named = next((part for part in parts if part.role in ("for", "from", "to")), None)
        if named is None and word.endswith("eligible"):
            return gist
        parts = [p._replace(role="object") if p is (named or parts[0]) else p for p in parts]
    modal, is_kept = _MODALS[kind]
    verb = "pay" if word == "payable" else ""
    return Gist(verb, tuple(parts), gist.is_positive == is_kept, modal, gist.claim)


def _row(statement: Statement, today: date) -> list[Provision]:
    """The first cell says to whom a row applies, and each other cell what follows."""
    (label, key), *cells = [
        (header, _cell(cell, today, header)) for header, cell in statement.cells
    ]
    about = f.Noun(label, label.lower())
    try:
        condition = condition_of(f.Holds(_cell(label, today), key), is_row=True)
    except UnreadError:
        return []
    found = []
    for header, value in cells:
        measures = [[g.amount.measure for g in figures_in(other)] for _, other in cells]
        is_one_of = measures.count([g.amount.measure for g in figures_in(value)]) > 1
        heading = _cell(re.sub(r"\s*\(.*\)| (?:within|by|per \w+)$", "", header), today)
        parts = (Part("object" if is_one_of else "heading", heading), Part("value", value))
        found.append(
            Provision(statement, Gist("", parts, True, "", f.Holds(about, value)), condition)
        )
    return found


def _cell(text: str, today: date, header: str = "") -> Form:
    """What a cell says, read as what follows "it is". Its header may give the unit."""
    text = re.sub(r"(?<=\d)\s*[-–]\s*(?=\D?\d)", " to ", text).replace(", ", " and ")
    text = re.sub(r"(\d)\+(.*)", r"\1\2 or more", text).replace("<", "under ").replace(">", "over ")
    if (unit := re.search(r"\((\w+)\)", header)) and re.fullmatch(
        r"(?:[\d.,]+|[a-z ]+|Under |Over |Up to )+", text
    ):
        text = re.sub(r"\d[\d.,]*", rf"\g<0> {unit[1]}", text)
    said = (
        text[:1].lower() + text[1:]
        if text[1:].islower()
        or (" " in text and text.split()[0][1:].islower() and not text.split()[1][0].isupper())
        else text
    )
    for act in readings_of(f"It is {said}.", today):
        if isinstance(act, Tell) and isinstance(act.form, f.Holds) and supports(said, act.form):
            return act.form.predicate
    return f.Entity(text)
