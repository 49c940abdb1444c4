"""The asker's case, and whether it meets a condition: yes, no, or not known."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from lmm_agent.language.units import dimension_of, unit_words
from lmm_agent.lexicon import Lexicon
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import WITHIN, Clause, Derivation, Literal, Predicate, passes
from lmm_agent.logic.forms import Form
from lmm_agent.reasoning.amounts import amount_of
from lmm_agent.reasoning.cases.conditions import (
    All,
    AnyOf,
    Condition,
    Limit,
    Negated,
    Trait,
    topic_of,
)
from lmm_agent.reasoning.cases.gists import AGE, Figure, Gist, Part, figures_in, gists_of, words_of
from lmm_agent.reasoning.cases.words import covers, excludes, implies, is_same, policy_words, shared
from lmm_agent.reasoning.frames import UnreadError
from lmm_agent.reasoning.statements import Statement

FIGURE = "#"
"""Among the words that meet a condition, any figure."""


class Said(NamedTuple):
    """Words that are affirmed or denied of the case. A denial is ``about`` its subject's words."""

    words: frozenset[str]
    is_positive: bool
    ground: Derivation
    about: frozenset[str] = frozenset()


class Met(NamedTuple):
    """Whether a condition holds, or None. ``used`` are its words that the case bears out.

    ``missing`` are the traits and limits that leave it open. It ``is_touched`` if the case says a
    part of it, and ``is_foreign`` if it needs a kind of thing that the case does not name.
    """

    value: bool | None
    grounds: tuple[Derivation, ...] = ()
    used: frozenset[str] = frozenset()
    missing: tuple[Trait | Limit, ...] = ()
    is_touched: bool = False
    is_foreign: bool = False


@dataclass(slots=True)
class Case:
    """What is known of the case, and the record of what is inferred from it.

    ``replies`` are what the asker answered when asked about a condition, by its topic.
    ``derived`` are the words that the policy's definitions add, and ``addressed`` the nouns for
    those whom it is written for.
    """

    lexicon: Lexicon
    today: date
    replies: Mapping[object, tuple[bool | Figure, Statement]] = field(default_factory=dict)
    said: list[Said] = field(default_factory=list)
    figures: list[tuple[Figure, Derivation]] = field(default_factory=list)
    limits: Sequence[Limit] = ()
    derived: set[str] = field(default_factory=set)
    addressed: frozenset[str] = frozenset()
    words: dict[object, str] = field(default_factory=dict)
    clauses: set[Clause] = field(default_factory=set)

    def infer(
        self,
        text: str,
        source: object,
        premises: Sequence[Derivation] = (),
        test: Literal | None = None,
    ) -> Derivation:
        """One step, by the statement that is its ``source`` or else by the meaning of words."""
        literal, premises = Literal(Predicate(text)), tuple(dict.fromkeys(premises))
        body = [*(premise.literal for premise in premises), test]
        clause = Clause(tuple(filter(None, body)), (literal,), source)
        self.words[literal] = text
        self.clauses.add(clause)
        return Derivation(literal, "applied", premises, clause, {})

    def tell(self, claim: Form, statement: Statement) -> None:
        ground = self.infer(statement.text, statement)
        for part in f.conjuncts(claim):
            if not isinstance(part, f.Holds):
                raise UnreadError
            for gist in gists_of(part):
                self.add(gist, ground)

    def add(self, gist: Gist, ground: Derivation) -> None:
        if (
            gist.verb in policy_words("lacking")
            and gist.is_positive
            and not any(figures_in(gist.claim))
        ):
            self.said.append(Said(words_of(gist.phrase("object") or f.Pronoun("")), False, ground))
            self.said.append(Said(gist.own_words, True, ground))
            return
        subject = words_of(gist.claim.subject)
        if not gist.is_positive:
            is_none = getattr(gist.claim.subject, "quantity", "") == "no"
            self.said.append(Said(gist.words - subject or gist.words, False, ground, subject))
            self.said += [Said(subject, True, ground)] * (not is_none)
            return
        denied = [inner for part in gist.parts for inner in _denials(part)]
        self.said += (Said(words_of(inner), False, ground) for inner in denied)
        self.said.append(Said(gist.words.difference(*map(words_of, denied)), True, ground))
        for part in gist.parts:
            for figure in gist.figures(part):
                if getattr(part.form, "sense", "") == "time" and figure.amount.measure == "time":
                    figure = figure._replace(
                        amount=amount_of(figure.value) or figure.amount,
                        text=figure.value.text,
                        is_bound=False,
                    )  # "failed after 3 days"
                if "today" in gist.words and figure.amount.measure in ("day", "date"):
                    self.today = figure.value.value
                else:
                    self.figures.append((figure, ground))

    def meets(self, condition: Condition) -> Met:
        match condition:
            case Negated(part):
                met = self.meets(part)
                return met._replace(value=None if met.value is None else not met.value)
            case All(parts) | AnyOf(parts):
                return _joined([self.meets(part) for part in parts], isinstance(condition, All))
            case Limit():
                return self._limit(condition)
        reply, statement = self.replies.get(topic_of(condition), (None, None))
        if statement and isinstance(reply, bool):
            return Met(reply, (self.infer(statement.text, statement),), condition.words, (), True)
        return self._trait(condition)

    def _trait(self, trait: Trait) -> Met:
        lexicon, wanted = self.lexicon, trait.words
        for said in self.said:
            is_denied = said.words and covers(
                wanted, said.words - policy_words("general") or said.words, lexicon
            )
            if not said.is_positive and is_denied:
                return Met(False, (said.ground,), is_touched=True)
        for said in self.said:
            if said.is_positive and covers(said.words, wanted, lexicon):
                return Met(True, (said.ground,), wanted, is_touched=True)
        affirmed = [said for said in self.said if said.is_positive]
        everything = frozenset().union(*(said.words for said in affirmed))
        unmet = [word for word in wanted if not covers(everything, [word], lexicon)]
        for said in affirmed:
            if any(excludes(word, one, lexicon) for word in said.words for one in unmet):
                return Met(False, (said.ground,), is_touched=True)
        if not unmet and trait.noun:  # "a mattress. It has been unwrapped."
            grounds = tuple(said.ground for said in affirmed if shared(said.words, wanted, lexicon))
            return Met(True, grounds, wanted, is_touched=True)
        if unmet and self.addressed.issuperset(unmet):
            return Met(True)
        is_touched = trait.noun not in unmet if trait.noun else len(unmet) < len(wanted)
        if trait.is_exception and not is_touched:
            return Met(False)
        return Met(None, (), frozenset(), (trait,), is_touched, trait.noun in unmet)

    def _limit(self, limit: Limit) -> Met:
        if not (found := self.figure_for(limit)):
            return Met(None, missing=(limit,))
        (figure, ground), bound = found, limit.figure
        amount = figure.amount._replace(measure=bound.amount.measure)
        if _is_borderline(figure, bound):
            return Met(None, missing=(limit,), is_touched=True)
        for value in (True, False):
            if passes(test := Literal(WITHIN, (amount, bound.amount), value)):
                text = f"{figure.text} is {'' if value else 'not '}{bound.text}"
                return Met(
                    value,
                    (self.infer(text, None, [ground], test),),
                    frozenset({FIGURE}),
                    is_touched=True,
                )
        return Met(None, missing=(limit,), is_touched=True)

    def figure_for(self, limit: Limit) -> tuple[Figure, Derivation] | None:
        """The one figure that the limit can be about, or the one with the likest clause."""
        bound = limit.figure
        reply, statement = self.replies.get(topic_of(limit), (None, None))
        if statement and isinstance(reply, Figure):
            return reply, self.infer(statement.text, statement)
        fitting = {
            g.amount: (g, ground) for g, ground in self._all_figures() if self._fits(g, bound)
        }
        ranked = sorted(fitting.values(), key=lambda found: -self._likeness(found[0], bound))
        if not ranked:
            return None
        best = self._likeness(ranked[0][0], bound)
        if len(ranked) > 1 and best == self._likeness(ranked[1][0], bound):
            return None
        is_timed = limit.is_clause and bound.amount.measure == "time"
        if (
            is_timed
            and not best
            and bound.anchors - policy_words("general")
            and ranked[0][0].anchors
        ):
            return None
        rivals = (other.figure for other in self.limits if self._fits(ranked[0][0], other.figure))
        is_taken = not best and any(self._likeness(ranked[0][0], rival) > 1 for rival in rivals)
        return None if is_taken else ranked[0]

    def _all_figures(self) -> Iterator[tuple[Figure, Derivation]]:
        """A date is also the time between then and today."""
        for figure, ground in self.figures:
            yield figure, ground
            if figure.amount.measure in ("day", "date") and figure.value.value == figure.value.high:
                day = figure.value.value
                day = (
                    day.replace(year=self.today.year)
                    if figure.amount.measure == "day" and (day.month, day.day) != (2, 29)
                    else day
                )
                days = f.Value(
                    (self.today - day).days, f"{(self.today - day).days} days", unit="day"
                )
                if days.value >= 0 and (amount := amount_of(days)):
                    step = self.infer(
                        f"{figure.text} is {days.text} before {self.today:%d %B %Y}", None, [ground]
                    )
                    yield figure._replace(amount=amount, text=days.text, value=days), step

    def _fits(self, figure: Figure, bound: Figure) -> bool:
        is_alike = figure.amount.measure == bound.amount.measure
        if figure.is_labelled and figure.amount.measure != AGE:
            named = bound._replace(anchors=bound.anchors - unit_words().keys() | {bound.counted})
            is_bare = not figure.amount.measure and dimension_of(bound.amount.measure) == "currency"
            return (is_alike or is_bare) and self._likeness(figure, named) > 0
        if not is_alike:
            return False
        scales = [g.anchors & policy_words("scales") for g in (figure, bound)]
        if (
            all(scales)
            and bound.amount.measure == "length"
            and _axis(scales[0]) != _axis(scales[1])
        ):
            return False
        if bound.amount.measure:
            return figure.counted == bound.counted or "workday" in (figure.counted, bound.counted)
        is_general = bound.counted in policy_words("general") or not (
            bound.counted and figure.counted
        )
        return is_general or implies(figure.counted, bound.counted, self.lexicon)

    def _likeness(self, figure: Figure, bound: Figure) -> int:
        own = figure.anchors - policy_words("general")
        return sum(any(is_same(word, one, self.lexicon) for one in bound.anchors) for word in own)


def _axis(words: frozenset[str]) -> set[str]:
    return {"h" if word == "tall" else word[0] for word in words}


def _is_borderline(figure: Figure, bound: Figure) -> bool:
    """30 days may or may not be a month, and 6 days may or may not be 5 working days."""
    ends = [
        end for end, _ in (bound.amount.low, bound.amount.high) if abs(end) != float("inf") and end
    ]
    ratios = [figure.amount.low[0] / end for end in ends] if not figure.is_bound else []
    if (figure.counted == "workday") != (bound.counted == "workday"):
        return (
            any(
                1 < (r if bound.counted else 1 / r if r else 0) <= 2 and figure.value.unit == "day"
                for r in ratios
            )
            and bound.counted != "workday"
        )
    units = {g.value.unit in ("month", "year") for g in (figure, bound)}
    day = 86_400
    return (
        figure.amount.measure == "time"
        and len(units) > 1
        and any(abs(figure.amount.low[0] - end) < 1.5 * day for end in ends)
    )


def _denials(part: Part) -> Iterator[Form]:
    """What "no", "without" and "not" take out of a phrase."""
    if part.role == "without":
        yield part.form
    for inner in f.walk(part.form):
        if isinstance(inner, f.Not):
            yield inner.part
        elif isinstance(inner, f.Quantified) and inner.quantity == "no":
            yield inner.of
        elif isinstance(inner, f.Join) and inner.relation.preposition == "without" and inner.object:
            yield inner.object


def _joined(parts: Sequence[Met], is_all: bool) -> Met:
    """Kleene's "and" and "or"."""
    if deciding := next((part for part in parts if part.value is (not is_all)), None):
        return deciding
    missing = tuple(
        dict.fromkeys(one for part in parts if part.value is None for one in part.missing)
    )
    return Met(
        None if missing else is_all,
        tuple(ground for part in parts for ground in part.grounds),
        frozenset().union(*(part.used for part in parts)),
        missing,
        any(part.is_touched for part in parts),
        (any if is_all else all)(part.is_foreign for part in parts if part.value is None)
        and bool(missing),
    )
