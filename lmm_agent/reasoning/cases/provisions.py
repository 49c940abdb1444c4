"""The rules of a policy: what follows, under which conditions and with what exceptions."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Tell
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.reasoning.amounts import is_year
from lmm_agent.reasoning.cases.conditions import (
    ALWAYS,
    All,
    Condition,
    Limit,
    Negated,
    Trait,
    all_of,
    at_least,
    condition_in,
    condition_of,
    kind_of,
    leaves_of,
)
from lmm_agent.reasoning.cases.gists import Gist, RoleFiller, figures_in, gists_of, words_of
from lmm_agent.reasoning.cases.modals import with_modal
from lmm_agent.reasoning.cases.restating import (
    is_for_the_rest,
    makes_necessary,
    scope_in,
    statements_for,
)
from lmm_agent.reasoning.cases.word_entailment import WEEKDAYS, is_living, policy_words
from lmm_agent.reasoning.checking import supports
from lmm_agent.reasoning.constants import is_aside, key_of, without_asides
from lmm_agent.reasoning.roles import UnreadError
from lmm_agent.reasoning.statements import Statement, readings_of
from lmm_agent.semantics.spotting import has_phrase, opens_with

ANYTHING = "*"
"""The verb of a provision that does not say what its condition is needed for."""


@dataclass(frozen=True, slots=True)
class Provision:
    """The ``effect`` holds if the ``condition`` does, and its opposite if the ``exception`` does.

    The phrases of the effect restrict it too. A condition that ``is_necessary`` gives the opposite
    when it fails, and one that is not ``is_sufficient`` gives nothing when it holds. ``also`` are
    the other statements that it rests on. One that ``is_implied`` restates the one before it.
    """

    statement: Statement
    effect: Gist
    condition: Condition = ALWAYS
    exception: Condition | None = None
    is_necessary: bool = False
    is_sufficient: bool = True
    is_overriding: bool = False
    is_implied: bool = False
    also: tuple[Statement, ...] = ()


def provisions_of(
    statements: Sequence[Statement], today: date
) -> tuple[list[Provision], list[Statement]]:
    """The provisions of statements that are in the order of the text, and those not read whole."""
    found: list[Provision] = []
    unread = []
    for statement in statements:
        last = _run_before(statement, found)
        if whom := scope_in(statement.text):
            found = _scoped(found, statement, whom, today)
        elif last and makes_necessary(statement.text):
            found[-1] = replace(last[-1], is_necessary=True, also=(statement,))
        elif own := (_row if statement.cells else _sentence)(statement, last, today):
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
        if provision.is_implied:
            continue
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
    for claim in _claims(statement, today):
        if supports(statement.text, claim):
            with suppress(UnreadError):
                read = list(_provisions(claim, statement, list(last)))
                found.append([_checked(provision) for provision in read])
    is_clear = len({reading[0].effect.is_positive for reading in found if reading}) == 1
    return found[0] if is_clear else []


def _checked(provision: Provision) -> Provision:
    """It is an ``UnreadError`` if a phrase of its effect cannot be made a condition.

    Nothing tells who "some members" are, and a rule "until 2019" may not be in force.
    """
    if getattr(provision.effect.claim.subject, "quantity", "") == "some":
        raise UnreadError
    for part in provision.effect.parts:
        if part.role in ("until", "from") and is_year(part.form):
            raise UnreadError
        condition_in(provision.effect, part)
    return provision


def _claims(statement: Statement, today: date) -> list[Form]:
    texts = statements_for(statement.text)
    claims = ([a.form for a in readings_of(t, today) if isinstance(a, Tell)] for t in texts)
    return [f.rewrite(claim, _each_day) for claim in next(filter(None, claims), [])]


def _each_day(form: Form) -> Form | None:
    """ "Monday to Thursday" as its days."""
    ends = getattr(getattr(form, "standard", None), "parts", ())
    if [getattr(end, "kind", "") for end in ends] != ["weekday", "weekday"]:
        return None
    named = [n for end in ends for n, day in enumerate(WEEKDAYS) if day[:3] == end.text[:3].lower()]
    first, last = (*named, 0, 6)[:2]
    days = (WEEKDAYS[day % 7] for day in range(first, last + 1 + 7 * (last < first)))
    return f.Or(tuple(f.Value(0, day, "weekday") for day in days))


def _provisions(claim: Form, statement: Statement, last: list[Provision]) -> Iterator[Provision]:
    match claim:
        case f.And(parts):
            for part in parts:
                last = list(_provisions(part, statement, last))
                yield from last
        case f.Holds():
            for gist in gists_of(claim):
                yield (found := _provision(_resolved(gist, statement, last), statement, last))
                yield from _requirement(found)
                yield from _dispensation(found)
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
            yield from _asides(claim, statement)
        case _:
            raise UnreadError


def _asides(rule: f.Rule, statement: Statement) -> Iterator[Provision]:
    """What is said of the things excepted: "except for skis, which travel free"."""
    if rule.kind != "except":
        return
    kinds = f.rewrite(rule.condition, lambda p: without_asides(p) if isinstance(p, f.And) else None)
    for aside in filter(is_aside, f.walk(rule.condition)):
        assert isinstance(aside, f.Holds)
        with suppress(UnreadError):
            for gist in gists_of(f.Holds(kinds, aside.predicate)):
                yield Provision(statement, with_modal(gist), is_overriding=True)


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
    if last and (said := words_of(rule.condition)) & {"later", "earlier", "longer", "sooner"}:
        is_bare = len(said) < 3 and not any(figures_in(rule.condition))
        if is_bare:  # "if you cancel later"
            return _remainder(found, last)
    condition = All((found.condition, condition_of(rule.condition)))
    is_leave = found.effect.modal == "may" and found.effect.is_positive
    is_needed = rule.kind == "iff" or (
        is_leave and has_phrase(found.statement.text, "rule.proviso")
    )
    return replace(found, condition=condition, is_necessary=found.is_necessary or is_needed)


def _remainder(found: Provision, last: Sequence[Provision]) -> Provision:
    """What holds "otherwise", or of "everyone else": where the provision before does not."""
    if not last:
        raise UnreadError
    same = [p for p in last if p.statement.quotes == found.statement.quotes]  # "...; otherwise"
    series = [p for p in same or last if p.effect.verb == last[-1].effect.verb]
    taken = [p.condition if p.condition != ALWAYS else _limited(p.effect) for p in series]
    is_partition = found.effect.verb == last[-1].effect.verb == "be" and not found.effect.modal
    condition = All((found.condition, *map(Negated, taken)))
    subject = found.effect.claim.subject
    named = {c.noun for one in taken for c in leaves_of(one) if isinstance(c, Trait)}
    is_new = isinstance(head_of(subject), f.Noun) and key_of(head_of(subject)) not in named
    if is_new and not is_partition and words_of(subject) & policy_words("beyond"):
        parts = tuple(part for part in found.effect.parts if part.form is not subject)
        found = replace(found, effect=replace(found.effect, parts=parts))  # "smaller amounts"
    return replace(
        found,
        condition=condition,
        also=tuple(p.statement for p in series),
        is_necessary=is_partition,
    )


def _limited(effect: Gist) -> Condition:
    """What a provision with no "if" is confined to: its limits, or else its subject."""
    bounds = [p for p in effect.parts[1:] if any(g.is_bound for g in effect.figures(p))]
    kind = kind_of(effect.claim.subject)
    if not any(isinstance(leaf, Limit) for leaf in leaves_of(kind)) and len(bounds) == 1:
        return condition_in(effect, bounds[0])
    if (whom := effect.phrase("for")) and not any(figures_in(effect.claim.subject)):
        return kind_of(whom)
    if kind == ALWAYS:
        raise UnreadError
    return kind


def _resolved(gist: Gist, statement: Statement, last: Sequence[Provision]) -> Gist:
    """With the nouns of the provision before for "it", "they" and "needs one"."""
    if not last:
        return gist
    subject, before = gist.claim.subject, last[-1].effect
    is_near = last[-1].statement.quotes == statement.quotes or subject == f.Pronoun("they")
    is_named = not isinstance(before.claim.subject, f.Pronoun)
    if subject in (f.Pronoun("they"), f.Pronoun("it")) and is_near and is_named:
        named = before.claim.subject
        parts = (RoleFiller(role, named if form is subject else form) for role, form in gist.parts)
        gist = replace(gist, parts=tuple(parts), claim=replace(gist.claim, subject=named))
    own, full = gist.phrase("object"), before.phrase("object")
    if (
        isinstance(own, f.Value)
        and own.unit
        and isinstance(full, f.Quantified)
        and with_modal(gist).verb == before.verb
    ):
        named = f.Quantified(own, full.of)  # "need a week", after "need a day's notice"
        is_like = isinstance(full.quantity, f.Value) and bool(full.quantity.unit) == bool(own.unit)
        parts = (
            RoleFiller(r, named if form is own and is_like else form) for r, form in gist.parts
        )
        return replace(gist, parts=tuple(parts))
    if gist.phrase("object") in (f.Pronoun("one"), f.Value(1, "one")):
        named = head_of(before.phrase("object") or f.Pronoun("one"))
        parts = (RoleFiller(role, named if role == "object" else form) for role, form in gist.parts)
        gist = replace(gist, parts=tuple(parts))
    return gist


def _provision(gist: Gist, statement: Statement, last: Sequence[Provision]) -> Provision:
    if opens_with(statement.text, "rule.purpose", "rule.rationale") and gist.parts[-1].role == "to":
        gist = replace(gist, parts=gist.parts[:-1])
    aim = gist.phrase("to", "before")
    is_needed = gist.modal == "must" or gist.verb in ("need", "require")
    is_aim = isinstance(aim, f.Join | f.Event) and aim is gist.phrase("to")
    is_aim |= isinstance(aim, f.Holds) and getattr(aim.predicate, "kind", "") == "may"
    if is_needed and gist.is_positive and aim and is_aim and not _is_amount_owed(gist):
        parts = tuple(part for part in gist.parts if part.form is not aim)
        needed = replace(gist, verb=gist.verb if gist.modal else "have", modal="", parts=parts)
        allowed = f.Holds(gist.claim.subject, f.Modal("may", aim))  # "must be 18 to enter"
        effect = next(gists_of(aim if isinstance(aim, f.Holds) else allowed))
        condition = at_least(condition_of(needed))
        return Provision(statement, with_modal(effect), condition, None, True, False)
    found = _with_consent(_focused(Provision(statement, with_modal(gist))))
    found = _in_that_case(_until(_exemption(found, last)), last)
    is_else = str(getattr(head_of(gist.claim.subject), "text", "")).endswith("else")
    if is_else or (gist.words & policy_words("beyond") and last and not _is_compared(gist)):
        found = _remainder(found, last)
    is_contrary = opens_with(statement.text, "rule.contrary")
    is_overriding = found.is_overriding or is_contrary or gist.words & policy_words("replacing")
    return replace(found, is_overriding=bool(is_overriding))


def _until(found: Provision) -> Provision:
    """What may not be done "until you have paid" may not be done unless you have."""
    effect = found.effect
    end = effect.phrase("until", "before")
    if effect.is_positive or not isinstance(end, f.Holds):
        return found
    parts = tuple(part for part in effect.parts if part.form is not end)
    return replace(found, effect=replace(effect, parts=parts), exception=condition_of(end))


def _in_that_case(found: Provision, last: Sequence[Provision]) -> Provision:
    """It has the condition of the provision before."""
    if not opens_with(found.statement.text, "rule.that_case"):
        return found
    if not last or last[-1].condition == ALWAYS:
        raise UnreadError
    condition = all_of(found.condition, last[-1].condition)
    return replace(found, condition=condition, also=(last[-1].statement,))


def _exemption(found: Provision, last: Sequence[Provision]) -> Provision:
    """Who is simply "exempt" need not do what the provision before requires, or pay its price."""
    effect = found.effect
    is_bare = (effect.verb, effect.modal, effect.is_positive) == ("", "must", False)
    if not (is_bare and last and len(effect.parts) == 1 and is_living(effect.claim.subject)):
        return found
    before, who = last[-1].effect, RoleFiller("subject", effect.claim.subject)
    if before.verb in policy_words("charges"):
        return replace(found, effect=replace(effect, verb="pay", parts=(who,)))
    duty = (part for part in before.parts if part.form is not before.claim.subject)
    spared = replace(effect, verb=before.verb, parts=(who, *duty))
    return replace(found, effect=spared, is_overriding=True) if before.modal == "must" else found


def _with_consent(found: Provision) -> Provision:
    """What may be done "with approval" or "at our discretion" may not be done without."""
    effect = found.effect
    phrases = [
        part.object
        for part in f.walk(effect.claim.predicate)
        if isinstance(part, f.Join) and part.object is not None
        if part.relation.preposition in ("with", "at", "by", "on", "upon")
        if key_of(head_of(part.object)) in policy_words("consents")
    ]
    if not (phrases and effect.is_positive) or effect.modal == "must":
        return found
    needed = (kind_of(head_of(phrase)) for phrase in phrases)
    parts = tuple(part for part in effect.parts if part.form not in phrases)
    condition = all_of(found.condition, *needed)
    return replace(
        found, effect=replace(effect, parts=parts), condition=condition, is_necessary=True
    )


def _is_amount_owed(gist: Gist) -> bool:
    """ "Must pay £5 to enter" and "must give a month's notice to leave" say how much is due."""
    figures = gist.figures(RoleFiller("object", gist.phrase("object") or f.Pronoun("")))
    return gist.verb in ("pay", "give") and any(not figure.is_bound for figure in figures)


def _focused(found: Provision) -> Provision:
    """The phrases that "only" bears on are a condition without which the effect does not hold."""
    effect = found.effect
    if not any(_is_only(part) for part in f.walk(effect.claim)):
        return found
    marks = [at for at, part in enumerate(effect.parts) if _is_only(part.form)]
    focus = [effect.parts[at] for at in marks if effect.parts[at].role != "manner"]
    if marks and not focus:
        focus = list(effect.parts[marks[0] + 1 :] or effect.parts[1 : marks[0]][-1:])
    is_acted_on = any(p.role in ("object", "is") and p is not effect.parts[0] for p in focus)
    if not focus or is_acted_on or not effect.is_positive:
        return replace(found, is_necessary=True)
    condition = all_of(*(condition_in(effect, part) for part in focus))
    parts = tuple(p for p in effect.parts if p not in focus and not _is_only(p.form))
    if condition == ALWAYS or (effect.parts[0] in focus and effect.parts[0].role != "subject"):
        return replace(found, is_necessary=True)
    return Provision(found.statement, replace(effect, parts=parts), condition, is_necessary=True)


def _is_only(form: Form) -> bool:
    return getattr(form, "text", getattr(form, "quantity", "")) == "only"


def _dispensation(leave: Provision) -> Iterator[Provision]:
    """What may be done "without approval" needs none."""
    effect = leave.effect
    if effect.modal == "may" and effect.is_positive and (spared := effect.phrase("without")):
        limits = (p for p in effect.parts[1:] if any(g.is_bound for g in effect.figures(p)))
        parts = (RoleFiller("subject", effect.claim.subject), RoleFiller("object", spared), *limits)
        yield replace(leave, effect=Gist("", parts, False, "must", effect.claim), is_implied=True)


def _requirement(duty: Provision) -> Iterator[Provision]:
    """What someone must be or have is needed for what the heading names: "Hiring a van"."""
    effect = duty.effect
    is_state = effect.verb in ("be", "have", "hold", "weigh", "measure", "age")
    if effect.modal != "must" or not (effect.is_positive and is_state) or duty.is_necessary:
        return
    subject, *rest = effect.parts
    with suppress(UnreadError):
        needed = at_least(condition_of(replace(effect, modal="", parts=tuple(rest))))
        allowed = Gist(ANYTHING, (subject,), True, "may", effect.claim)
        yield Provision(duty.statement, allowed, needed, None, True, False, is_implied=True)


def _is_compared(gist: Gist) -> bool:
    return any(isinstance(part, f.Compare) for part in f.walk(gist.claim.subject))


def _row(statement: Statement, last: Sequence[Provision], today: date) -> list[Provision]:
    """The first cell says to whom a row applies, and each other cell what follows."""
    (label, key), *cells = [
        (header, _cell(cell, today, header)) for header, cell in statement.cells
    ]
    about = f.Noun(label, label.lower())
    try:
        condition = condition_of(f.Holds(_cell(label, today), key), is_row=True)
    except UnreadError:
        return []
    if is_for_the_rest(statement.cells[0][1]):
        condition = All(
            tuple(dict.fromkeys(Negated(p.condition) for p in last if p.statement.cells))
        )
    found = []
    for header, value in cells:
        measures = [[g.amount.measure for g in figures_in(other)] for _, other in cells]
        is_one_of = measures.count([g.amount.measure for g in figures_in(value)]) > 1
        heading = _cell(re.sub(r"\s*\(.*\)| (?:within|by|per \w+)$", "", header), today)
        parts = (
            RoleFiller("object" if is_one_of else "heading", heading),
            RoleFiller("value", value),
        )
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
