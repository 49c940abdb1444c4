"""Weighs the provisions that bear on a question, and gives a verdict only if none is left open."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from lmm_agent.language.terms import terms
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import Derivation
from lmm_agent.logic.forms import head_of
from lmm_agent.reasoning.cases import sums
from lmm_agent.reasoning.cases.asking import (
    FREE,
    TIMELY,
    Query,
    is_about,
    is_headed_by,
    is_lasting,
    outcome_of,
    price_of,
    scope_of,
)
from lmm_agent.reasoning.cases.conditions import (
    ALWAYS,
    All,
    AnyOf,
    Condition,
    Limit,
    Negated,
    Trait,
    all_of,
    kind_of,
    leaves_of,
    topic_of,
)
from lmm_agent.reasoning.cases.gists import Part, figures_in, grades_in, words_of
from lmm_agent.reasoning.cases.matching import FIGURE, Case, Met, Said
from lmm_agent.reasoning.cases.provisions import ANYTHING, Provision
from lmm_agent.reasoning.cases.words import (
    is_person,
    is_provider,
    pattern,
    policy_words,
    shared,
    stem,
)
from lmm_agent.reasoning.frames import UnreadError
from lmm_agent.reasoning.phrases import key_of, wording
from lmm_agent.reasoning.proofs import premises_of
from lmm_agent.reasoning.statements import Statement

MAX_CHAIN = 4
"""How many definitions may lie between the case and a provision."""

_NAMES = re.compile(r"\b(?:[A-Z]\w+, )*[A-Z]\w+,? (?:and|or) [A-Z]\w+(?= [a-z]+s\b)")


@dataclass(frozen=True, slots=True)
class Ruling:
    """A ``value`` with its ``grounds``. With None, two grounds conflict, or a fact is ``missing``.

    ``bearing`` are the statements that speak to the question, decided or not. The first
    is the one that needs the missing fact.
    """

    value: bool | str | None = None
    grounds: tuple[Derivation, ...] = ()
    missing: Trait | Limit | None = None
    bearing: tuple[Statement, ...] = ()


class _Outcome(NamedTuple):
    """What one provision gives or, if it is not ``met`` for sure, would give.

    It ``is_implied`` if the provision only sets a limit that the case is beyond.
    """

    provision: Provision
    value: bool | str | None
    met: Met
    ground: Derivation | None = None
    is_implied: bool = False


def rule_on(
    query: Query, case: Case, provisions: Sequence[Provision], unread: Sequence[Statement]
) -> Ruling:
    """Apply the provisions. ``unread`` are the statements around them that were not read whole."""
    bearing = [p for p in provisions if is_about(p, query, case.lexicon)]
    if not bearing:
        return Ruling()
    case.limits = [c for p in provisions for c in _conditions(p, query) if isinstance(c, Limit)]
    case.addressed, case.choices = _addressed(provisions, case), _choices(provisions, unread)
    case.graded = defaultdict(set)
    for noun, grade in (pair for p in provisions for pair in grades_in(p.effect.claim)):
        case.graded[noun].add(grade)
    _classify(case, [p for p in provisions if not p.effect.modal and p not in bearing])
    following = {
        s.before: s for s in (*unread, *(p.statement for p in provisions if p not in bearing))
    }
    try:
        outcomes = [
            o
            for p in bearing
            if (o := _apply(p, query, case, following.get(p.statement), provisions))
        ]
    except UnreadError:
        outcomes = []
    outcomes = _to_the_point(outcomes, bearing, query, case)
    ruling = _weigh(outcomes)
    listed = [
        p.statement
        for p in provisions
        if p not in bearing
        and (p.statement.is_listed or any(_is_sequel(p, other) for other in bearing))
    ]
    if ruling.value is not None and (doubts := _unheeded(ruling, query, case, [*unread, *listed])):
        return Ruling(bearing=(*premises_of(ruling.grounds), *doubts))
    if query.is_reversed and isinstance(ruling.value, bool):
        ruling = replace(ruling, value=not ruling.value)
    first = [o.provision.statement for o in outcomes if ruling.missing in o.met.missing]
    first += (o.provision.statement for o in outcomes if o.met.is_touched)
    return replace(ruling, bearing=tuple(dict.fromkeys([*first, *(p.statement for p in bearing)])))


def _is_sequel(one: Provision, other: Provision) -> bool:
    """Whether it follows the other with a like figure, and so may take its place."""
    figures = product(one.effect.all_figures, other.effect.all_figures)
    is_next = one.statement.before is other.statement and one.effect.verb == other.effect.verb
    return is_next and any(a.is_like(b) for a, b in figures)


def _addressed(provisions: Sequence[Provision], case: Case) -> frozenset[str]:
    """The nouns that the asker need not say, since the policy is about nothing else of their kind.

    They are the one kind of person that most provisions about people are about, what a series of
    bands divides up, and what the title names and provisions keep coming back to.
    """
    prose = [p for p in provisions if not (p.statement.cells or p.is_implied)]
    nouns = Counter(key_of(head_of(p.effect.claim.subject)) for p in prose)
    people = Counter({n: k for n, k in nouns.items() if is_person(n, case.lexicon)})
    classes = {key_of(head_of(said)) for p in prose if (said := p.effect.phrase("is"))}
    narrowed = {key_of(head_of(s)) for p in prose if isinstance(s := p.effect.claim.subject, f.And)}
    found = {
        noun
        for noun, times in people.items()
        if times > max(1 if noun in narrowed - classes else 2, people.total() / 2)
    }
    banded = Counter(
        (key_of(head_of(p.effect.claim.subject)), p.effect.verb)
        for p in prose
        if any(
            isinstance(leaf, Limit)
            for leaf in leaves_of(_whole(p))
            if leaf not in leaves_of(p.condition)
        )
    )
    found.update(noun for (noun, _), times in banded.items() if times > 1 and not is_person(noun))
    title = set(terms(prose[0].statement.heading.partition("\n")[0])) if prose else set()
    uses = Counter(word for p in prose for word in _words_in(p) if title.issuperset(stem(word)))
    things = (word for word, times in uses.items() if times > 2)
    return frozenset(found.union(w for w in things if "artifact" in case.lexicon.noun_classes(w)))


def _whole(provision: Provision) -> Condition:
    try:
        return all_of(provision.condition, scope_of(provision, None))
    except UnreadError:
        return AnyOf(())


def _conditions(provision: Provision, query: Query | None = None) -> list[Trait | Limit]:
    try:
        return list(leaves_of(all_of(provision.condition, scope_of(provision, query))))
    except UnreadError:
        return []


def _words_in(provision: Provision) -> frozenset[str]:
    leaves = leaves_of(provision.condition)
    said = (c.words if isinstance(c, Trait) else c.figure.anchors for c in leaves)
    return provision.effect.words.union(*said)


def _choices(provisions: Sequence[Provision], unread: Sequence[Statement]) -> list[frozenset[str]]:
    """Names of which a case has one: the keys of a table, and those before one noun."""
    found: dict[str, set[str]] = defaultdict(set)
    statements = {*unread, *(s for p in provisions for s in (p.statement, p.statement.before) if s)}
    for provision in provisions:
        if cells := provision.statement.cells:
            keys = [c.words for c in leaves_of(provision.condition) if isinstance(c, Trait)]
            found[cells[0][0]].update(*(key for key in keys if len(key) == 1))
        for part in f.walk(provision.effect.claim):
            if isinstance(part, f.And) and isinstance(part.parts[0], f.Noun):
                names = (n for p in part.parts[1:] for n in getattr(p, "parts", (p,)))
                found[key_of(part.parts[0])].update(
                    key_of(n) for n in names if isinstance(n, f.Entity)
                )
    listed = (names for s in statements for names in _NAMES.findall(s.text))
    sets = (*found.values(), *(set(re.findall(r"[A-Z]\w+", names)) for names in listed))
    return [frozenset(map(str.lower, names)) for names in sets if len(names) > 1]


def _to_the_point(
    outcomes: Sequence[_Outcome], bearing: Sequence[Provision], query: Query, case: Case
) -> list[_Outcome]:
    """Without those that have only some of another's words of the question, and none of the case.

    So the joining fee has no part in "what is the monthly fee?".
    """
    aims = (words_of(p.form) for p in query.gist.parts if isinstance(p.form, f.Join | f.Event))
    asked = query.gist.words.difference(policy_words("general"), policy_words("paying"), *aims)

    def aim(provision: Provision) -> set[str]:
        headed = {word for word in asked if is_headed_by(provision, [word])}
        return headed | shared(asked, _words_in(provision), case.lexicon)

    others = [aim(provision) for provision in bearing]
    return [
        o
        for o in outcomes
        if not any(aim(o.provision) < other for other in others)
        or o.met.used - {FIGURE} - query.core - policy_words("paying")
        or (_is_open_denial(o) and not o.provision.effect.is_positive)
        or (o.ground and query.wanted == "verdict" and o.provision.exception)
    ]


def _applied(
    provision: Provision, text: str, grounds: Sequence[Derivation], case: Case
) -> Derivation:
    others = [case.infer(statement.text, statement) for statement in provision.also]
    return case.infer(text, provision.statement, [*grounds, *others])


def _classify(case: Case, definitions: list[Provision]) -> None:
    """Add to the case what the policy makes of it: "anyone under 16 is a junior member"."""
    for _ in range(MAX_CHAIN):
        before = len(definitions)
        for provision in list(definitions):
            effect, met = provision.effect, case.meets(_whole(provision))
            is_excepted = provision.exception and case.meets(provision.exception).value is not False
            is_kind = effect.verb == "be" or effect.phrase("object") is effect.claim.subject
            is_kind &= all(figure.is_bound for figure in effect.all_figures)
            is_known = met.value or (met.value is False and provision.is_necessary)
            if is_known and met.grounds and is_kind and provision.is_sufficient and not is_excepted:
                holds = effect.is_positive == met.value
                definitions.remove(provision)
                said = f.Holds(f.Pronoun("this"), effect.claim.predicate)
                text = wording(said) if holds else f"it is not so that {wording(said)}"
                words = effect.words - words_of(effect.claim.subject) or effect.words
                words |= words_of(effect.claim.predicate)
                case.derived |= words if holds else set()
                case.said.append(
                    Said(words, holds, _applied(provision, text, met.grounds, case), True)
                )
        if len(definitions) == before:
            return


def _apply(
    provision: Provision,
    query: Query,
    case: Case,
    following: Statement | None,
    allowances: Sequence[Provision],
) -> _Outcome | None:
    case.rule = _words_in(provision)
    if query.wanted == "verdict":
        return _verdict(provision, query, case, following)
    effect, given = provision.effect, _given(provision, query)
    if given is None or not (effect.is_positive or given.form is FREE.value):
        return None
    unless = [Negated(provision.exception)] if provision.exception else []
    condition = ALWAYS if _is_over_allowance(provision) else provision.condition
    met = case.meets(all_of(scope_of(provision, query, given), condition, *unless))
    if met.value is False or not provision.is_sufficient:
        return None
    outcome = outcome_of(provision, query) if query.wanted == "amount" else None
    text = outcome[1].text if outcome else wording(given.form)
    if met.value is None:
        return _Outcome(provision, text, met)
    ground = _applied(provision, f"this applies: {text}", met.grounds, case)
    found: tuple[str, Derivation] | None = text, ground
    if outcome:
        found = sums.worked_out(provision, outcome[1], ground, case, query, allowances)
    elif query.wanted == "deadline":
        found = sums.deadline(effect.figures(given)[0], ground, case)
    if found is None or not (met.grounds or found[1] is not ground):
        return _Outcome(provision, text, met._replace(value=None))  # the case has no part in it
    return _Outcome(provision, found[0], met._replace(is_touched=True), found[1])


def _is_over_allowance(provision: Provision) -> bool:
    """Whether its one condition is that there is an excess, which the arithmetic will show."""
    only, *others = (*leaves_of(provision.condition), None)
    is_named = isinstance(only, Trait) and bool(only.words & policy_words("allowances"))
    return (
        is_named and others == [None] and bool(provision.effect.words & policy_words("exceeding"))
    )


def _given(provision: Provision, query: Query) -> Part | None:
    """The phrase of the effect that would be the answer."""
    effect = provision.effect
    if query.wanted == "amount":
        return (outcome_of(provision, query) or (None,))[0]
    if query.wanted == "deadline":
        timed = (
            p
            for p in effect.parts
            if any(g.is_bound and g.amount.measure == "time" for g in effect.figures(p))
        )
        return next(timed, None)
    return next(
        (p for p in effect.parts if p.role in (query.wanted, "value") and words_of(p.form)), None
    )


def _verdict(
    provision: Provision, query: Query, case: Case, following: Statement | None
) -> _Outcome | None:
    effect, scope = provision.effect, scope_of(provision, query)
    cell, price = key_of(effect.phrase("value")).partition(" ")[0], price_of(provision)
    is_denied = cell in policy_words("nothing") or price is FREE
    is_granted = (
        any(figures_in(effect.phrase("value") or f.Pronoun(""))) and not query.gist.own_words
    )
    value: bool | None = effect.is_positive and not is_denied
    is_plain = price or is_denied or is_granted or cell in ("", "yes")
    if not is_plain or _is_of_another(provision, query, case):
        return None
    met = case.meets(all_of(scope, provision.condition))
    met = met._replace(used=met.used - shared(met.used, query.core, case.lexicon))
    if provision.exception and (found := _excepted(provision, bool(value), met, scope, case)):
        value, met = found
    if met.value is False:
        return _beyond(provision, query, case, following)
    if met.value is None:
        return _Outcome(provision, value if provision.is_sufficient else not value, met)
    is_granted = value and effect.is_positive
    has_part = met.used or provision.exception or effect.modal == "must"
    if not (provision.is_sufficient or query.measure == TIMELY) or (
        is_granted and not (has_part and _covers_question(provision, query, met, case))
    ):
        return None
    if FIGURE not in met.used and not provision.is_necessary and _has_like_figure(provision, case):
        return None
    ground = _applied(provision, _answer(bool(value), query), met.grounds, case)
    return _Outcome(provision, value, met, ground)


def _excepted(
    provision: Provision, value: bool, met: Met, scope: Condition, case: Case
) -> tuple[bool | None, Met] | None:
    """What a provision gives once its exception is weighed, or None if that has no part in it."""
    assert provision.exception is not None
    excepted = case.meets(provision.exception)
    if excepted.value:
        # Skis are sports equipment if they are excepted from it, and then no limit matters.
        is_kind = all(getattr(c, "is_exception", False) for c in leaves_of(provision.exception))
        moot = set(leaves_of(kind_of(provision.effect.claim.subject))) if is_kind else set()
        moot |= {one for one in met.missing if _is_abstract(one, provision, case)}
        if provision.is_necessary and is_kind:  # "only in small bottles, except medicines"
            met, value = case.meets(scope), not value
        if met.value is not False and all(
            one in moot or (value and isinstance(one, Limit)) for one in met.missing
        ):
            met = met._replace(value=True, missing=(), is_foreign=False)
    if met.value is False or (met.value is None and not met.is_touched):
        return None
    grounds, missing = (*met.grounds, *excepted.grounds), (*met.missing, *excepted.missing)
    whole = Met(None if missing else True, grounds, met.used | excepted.used, missing, True)
    outcome = None if excepted.value is None else value != excepted.value
    return outcome, whole._replace(is_foreign=met.is_foreign)


def _is_abstract(missing: Trait | Limit, provision: Provision, case: Case) -> bool:
    """Whether it is a bare object that an asker would only point to: "renew a loan"."""
    named = words_of(provision.effect.phrase("object") or f.Pronoun(""))
    if not isinstance(missing, Trait) or not (named == missing.words == {missing.noun}):
        return False
    return next(iter(case.lexicon.noun_classes(missing.noun)), "") in ("possession", "act")


def _is_of_another(provision: Provision, query: Query, case: Case) -> bool:
    """Whether the question has an object of its own, and the provision a different one."""
    asked, own = (
        words_of(g.phrase("object") or f.Pronoun("")) for g in (query.gist, provision.effect)
    )
    asked, own = asked - policy_words("general"), own - policy_words("general")
    is_alike = bool(query.gist.own_words and provision.effect.own_words)
    is_figure = any(figures_in(provision.effect.phrase("object") or f.Pronoun("")))
    return bool(
        is_alike
        and asked
        and own
        and not is_figure
        and not shared(asked | case.derived, own, case.lexicon)
    )


def _has_like_figure(provision: Provision, case: Case) -> bool:
    """Whether both give a time, a weight or the like, which a verdict would have to compare."""
    effect = provision.effect
    given = {figure.amount.measure for part in effect.parts for figure in effect.figures(part)}
    return any(figure.amount.measure in given - {""} for figure, _ in case.figures)


def _covers_question(provision: Provision, query: Query, met: Met, case: Case) -> bool:
    """Leave to return a thing is not leave to return it by drone, or in any other named way."""
    own = ("subject", "is", "object" if query.gist.own_words else "")
    ways = (p.form for p in query.gist.parts if p.role not in own)
    asked = (
        frozenset().union(*map(words_of, ways))
        - policy_words("general")
        - policy_words("soon")
        - met.used
    )
    said = _words_in(provision)
    left = asked - shared(asked, said, case.lexicon)
    return all(is_headed_by(provision, [word]) for word in left)


def _beyond(
    provision: Provision, query: Query, case: Case, following: Statement | None
) -> _Outcome | None:
    """The opposite, if the condition that fails is one without which the effect does not hold.

    That is so where the text says it, and of a limit on what one may do.
    """
    scope, effect = scope_of(provision, query), provision.effect
    parts = [*(scope.parts if isinstance(scope, All) else (scope,)), provision.condition]
    is_closed = following is not None and bool(pattern("remainder").search(following.text))
    is_taken = is_provider(effect.claim.subject) and effect.verb in ("take", "accept", "admit")
    is_bounded = "may" in (effect.modal, query.gist.modal) or is_lasting(effect) or is_taken
    is_limit = effect.is_positive and is_bounded
    failed = []
    for part in parts:
        met = case.meets(part)
        is_own = part is provision.condition or isinstance(part, Limit)
        limits = all_of(*(leaf for leaf in getattr(part, "parts", (part,)) if _is_limited(leaf)))
        if met.value is False and is_own and (provision.is_necessary or is_closed):
            failed.append(met)
        elif (
            met.value is False
            and is_limit
            and isinstance(part, All | Limit)
            and (over := case.meets(limits)).value is False
        ):
            failed.append(over)
        elif (
            not met.value
            and part is not provision.condition
            and not _is_limited(part)
            and not _is_detail(met, case)
        ):
            return None  # it is about something else
    if not failed or not failed[0].grounds:
        return None
    if is_closed and following and not provision.is_necessary:
        provision = replace(provision, also=(*provision.also, following))
    ground = _applied(provision, _answer(not effect.is_positive, query), failed[0].grounds, case)
    return _Outcome(
        provision, not effect.is_positive, failed[0], ground, not provision.is_necessary
    )


def _is_detail(met: Met, case: Case) -> bool:
    """Whether all that is open is who the asker is or what the thing is like: "an unused item".

    Neither can mend a limit that is broken.
    """
    nouns = (one.noun for one in met.missing if isinstance(one, Trait))
    is_ours = not met.is_foreign or all(not n or is_person(n, case.lexicon) for n in nouns)
    return met.value is None and is_ours


def _is_limited(condition: Condition) -> bool:
    return all(isinstance(leaf, Limit) for leaf in leaves_of(condition))


def _answer(value: bool, query: Query) -> str:
    return f"so the answer is {'yes' if value != query.is_reversed else 'no'}"


def _weigh(outcomes: Sequence[_Outcome]) -> Ruling:
    sure = [o for o in outcomes if o.ground]
    standing = [
        o for o in sure if not any(_prevails(other, o) for other in sure if other.value != o.value)
    ]
    if len({o.value for o in standing}) > 1:
        rival = next(o for o in standing if o.value != standing[0].value)
        return Ruling(grounds=tuple(filter(None, (standing[0].ground, rival.ground))))
    best = min(standing, key=lambda o: (o.is_implied, not o.met.grounds), default=None)
    open_ = [o for o in outcomes if not o.ground and (best is None or _threatens(o, best))]
    if best and best.ground and not open_:
        return Ruling(best.value, (best.ground,))
    open_ = [o for o in open_ if o.provision.effect.verb != ANYTHING] or open_
    own = [o for o in open_ if not o.met.is_foreign] or open_
    likely = [o for o in own if o.met.is_touched] or own
    first = [o.met.missing for o in likely if o.met.missing]
    is_one = (
        first
        and all(len(missing) == 1 for missing in first)
        and len({topic_of(m[0]) for m in first}) == 1
    )
    is_plain = any(o.met.used - {FIGURE} or not o.met.is_foreign for o in likely)
    return Ruling(missing=first[0][0] if is_one and is_plain else None)


def _prevails(one: _Outcome, other: _Outcome) -> bool:
    """The stated over the implied, the exception over its rule, the specific over the general."""
    if one.is_implied != other.is_implied:
        limit, leave = (one, other) if one.is_implied else (other, one)
        is_bare = leave.met.used <= _words_in(limit.provision) and not leave.provision.is_overriding
        return one is (limit if is_bare and FIGURE in limit.met.used else leave)
    exempt = [price_of(o.provision) is FREE and bool(o.met.used) for o in (one, other)]
    if exempt[0] != exempt[1] and not (one.provision.exception or other.provision.exception):
        return exempt[0]
    if one.provision.is_overriding != other.provision.is_overriding:
        return one.provision.is_overriding
    own, others = one.met.used - {FIGURE}, other.met.used - {FIGURE}
    is_qualified = one.met.used > other.met.used or (one.provision.exception and not other.met.used)
    return own > others or (own == others and bool(is_qualified))


def _threatens(undecided: _Outcome, best: _Outcome) -> bool:
    """Whether a provision that may or may not apply is likely enough to change the answer.

    One for a kind of thing that the case does not mention is taken not to apply.
    """
    met = undecided.met
    if undecided.value == best.value or not met.missing or met.is_foreign:
        return False
    if undecided.provision.effect.verb == ANYTHING:
        return False
    if undecided.provision.is_overriding or best.is_implied:
        return True
    if best.value is False and undecided.value is True:
        return False
    if isinstance(best.value, str):
        return bool(met.used - {FIGURE})
    is_begun = bool(met.used - {FIGURE}) or any(getattr(one, "noun", "") for one in met.missing)
    return is_begun or _is_open_denial(undecided)


def _is_open_denial(outcome: _Outcome) -> bool:
    """Whether it says no to this very thing, under a condition that the case leaves open."""
    own = set(leaves_of(outcome.provision.condition))
    is_open = all(one in own or isinstance(one, Limit) for one in outcome.met.missing)
    return outcome.value is False and outcome.ground is None and is_open


def _unheeded(
    ruling: Ruling, query: Query, case: Case, unread: Sequence[Statement]
) -> list[Statement]:
    """Statements not read whole that speak of the matter, and of a word of the case left unused."""
    used = premises_of(ruling.grounds)
    heeded = frozenset().union(*(statement.terms for statement in used if statement.quotes))
    said = frozenset().union(
        *(said.words for said in case.said if said.is_positive)
    ) - policy_words("general")
    left = {term for word in said for term in stem(word)} - heeded
    core = {term for word in query.core for term in stem(word)}
    left -= core
    return [
        statement
        for statement in unread
        if statement not in used
        and statement.terms & left
        and (
            statement.terms & core
            or (statement.is_listed and ruling.value is True)
            or statement.before in used
        )
    ]
