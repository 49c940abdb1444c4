"""Weighs what provisions give: which prevails, and whether an open one could change that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lmm_agent.logic.clauses import Derivation
from lmm_agent.reasoning.cases.case_questions import (
    FREE,
    price_of,
)
from lmm_agent.reasoning.cases.conditions import (
    Limit,
    Trait,
    leaves_of,
    topic_of,
)
from lmm_agent.reasoning.cases.matching import FIGURE, Met
from lmm_agent.reasoning.cases.policy_scope import words_in
from lmm_agent.reasoning.cases.provisions import ANYTHING, Provision
from lmm_agent.reasoning.cases.word_entailment import (
    is_person,
)
from lmm_agent.reasoning.statements import Statement


@dataclass(frozen=True, slots=True)
class Ruling:
    """A ``value`` with its ``grounds``. With None, two grounds conflict, or a fact is ``missing``.

    ``bearing`` are the statements that speak to the question, decided or not. The first
    is the one that needs the missing fact. The value holds unless one of the ``assumed``
    exceptions does. It ``is_withheld`` if there was a value, and a reason to doubt it.
    """

    value: bool | str | None = None
    grounds: tuple[Derivation, ...] = ()
    missing: Trait | Limit | None = None
    bearing: tuple[Statement, ...] = ()
    assumed: tuple[Trait, ...] = ()
    is_withheld: bool = False


class Effect(NamedTuple):
    """What one provision gives or, if it is not ``met`` for sure, would give.

    It ``is_implied`` if the provision only sets a limit that the case is beyond.
    """

    provision: Provision
    value: bool | str | None
    met: Met
    ground: Derivation | None = None
    is_implied: bool = False


def weigh(outcomes: Sequence[Effect]) -> Ruling:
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
        return Ruling(best.value, (best.ground,), assumed=best.met.assumed)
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


def _prevails(one: Effect, other: Effect) -> bool:
    """The stated over the implied, the exception over its rule, the specific over the general."""
    if one.is_implied != other.is_implied:
        limit, leave = (one, other) if one.is_implied else (other, one)
        is_bare = leave.met.used <= words_in(limit.provision) and not leave.provision.is_overriding
        return one is (limit if is_bare and FIGURE in limit.met.used else leave)
    unmet = [o.provision.effect.verb == ANYTHING and o.value is False for o in (one, other)]
    if unmet[0] != unmet[1] and not (one.provision.is_overriding or other.provision.is_overriding):
        return unmet[0]  # a requirement that is not met, over any leave
    exempt = [price_of(o.provision) is FREE and bool(o.met.used) for o in (one, other)]
    if exempt[0] != exempt[1] and not (one.provision.exception or other.provision.exception):
        return exempt[0]
    if one.provision.is_overriding != other.provision.is_overriding:
        return one.provision.is_overriding
    own, others = one.met.used - {FIGURE}, other.met.used - {FIGURE}
    named = [o for o in (one, other) if any(map(is_person, o.met.used - {FIGURE}))]
    if len(named) == 1 and named[0].value is not True:
        return named[0] is one  # what students pay, over what a ticket costs
    is_qualified = one.met.used > other.met.used or (one.provision.exception and not other.met.used)
    return own > others or (own == others and bool(is_qualified))


def _threatens(undecided: Effect, best: Effect) -> bool:
    """Whether a provision that may or may not apply is likely enough to change the answer.

    One for a kind of thing that the case does not mention is taken not to apply.
    """
    met = undecided.met
    if undecided.value == best.value or not met.missing:
        return False
    is_someone = any(is_person(getattr(one, "noun", "")) for one in met.missing)
    is_near = FIGURE in met.used or (is_someone and not met.is_foreign)
    if is_near and price_of(undecided.provision) is FREE:
        return True
    if met.is_foreign:
        return False
    if undecided.provision.effect.verb == ANYTHING:
        return False
    if undecided.provision.is_overriding or best.is_implied:
        return True
    if best.value is False and undecided.value is True:
        return False
    if isinstance(best.value, str):
        return bool(met.used - {FIGURE}) and not best.met.used - {FIGURE} > met.used - {FIGURE}
    is_begun = bool(met.used - {FIGURE}) or any(getattr(one, "noun", "") for one in met.missing)
    return is_begun or is_open_denial(undecided)


def is_open_denial(outcome: Effect) -> bool:
    """Whether it says no to this very thing, under a condition that the case leaves open."""
    own = set(leaves_of(outcome.provision.condition))
    is_open = all(one in own or isinstance(one, Limit) for one in outcome.met.missing)
    return outcome.value is False and outcome.ground is None and is_open
