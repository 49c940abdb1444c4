"""The asker's case, and whether it meets a condition: yes, no, or not known."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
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
from lmm_agent.reasoning.cases.gists import (
    AGE,
    Figure,
    Gist,
    RoleFiller,
    figures_in,
    gists_of,
    grades_in,
    words_of,
)
from lmm_agent.reasoning.cases.parties import ANOTHER, ASKER, party_of
from lmm_agent.reasoning.cases.word_entailment import (
    covers,
    excludes,
    implies,
    is_person,
    is_same,
    policy_words,
    shared,
    unit_of,
)
from lmm_agent.reasoning.constants import key_of, wording
from lmm_agent.reasoning.roles import UnreadError
from lmm_agent.reasoning.statements import Statement
from lmm_agent.semantics.spotting import tokenised
from lmm_agent.semantics.word_classes import is_past, lemma_of

FIGURE = "#"
"""Among the words that meet a condition, any figure."""

_ASKED = Derivation(None, "supposed")
_DAY = 86_400
_DAWN, _DUSK = 6 * 60, 18 * 60


class Said(NamedTuple):
    """Words that are affirmed or denied of the case. A definition's ``is_derived``.

    ``party`` is the person whom they describe. They are ``unrealised`` by any word such as "want".
    """

    words: frozenset[str]
    is_positive: bool
    ground: Derivation
    is_derived: bool = False
    party: str = ""
    unrealised: frozenset[str] = frozenset()


class Met(NamedTuple):
    """Whether a condition holds, or None. ``used`` are its words that the case bears out.

    ``missing`` are the traits and limits that leave it open. It ``is_touched`` if the case says a
    part of it, and ``is_foreign`` if it needs a kind of thing that the case does not name.
    ``assumed`` are the excepted kinds that the case is taken not to be of.
    """

    value: bool | None
    grounds: tuple[Derivation, ...] = ()
    used: frozenset[str] = frozenset()
    missing: tuple[Trait | Limit, ...] = ()
    is_touched: bool = False
    is_foreign: bool = False
    assumed: tuple[Trait, ...] = ()


@dataclass(slots=True)
class CaseFacts:
    """What is known of the case, and the record of what is inferred from it.

    ``replies`` are what the asker answered when asked about a condition, by its topic.
    ``derived`` are the words that the policy's definitions add, ``places`` the names of where the
    case is, and ``grades`` its like of "a Basic plan". ``nouns`` are all that it has, and ``roles``
    those that say what each party is.

    The rest is the policy's. ``addressed`` are the nouns for whom or what it is written for,
    ``choices`` the sets of names that it offers one of, and ``graded`` its grades by their noun.
    ``rule`` has the words of the provision in hand.
    """

    lexicon: Lexicon
    today: date
    replies: Mapping[object, tuple[bool | Figure, Statement]] = field(default_factory=dict)
    said: list[Said] = field(default_factory=list)
    figures: list[tuple[Figure, Derivation]] = field(default_factory=list)
    limits: Sequence[Limit] = ()
    derived: set[str] = field(default_factory=set)
    addressed: frozenset[str] = frozenset()
    choices: Sequence[frozenset[str]] = ()
    graded: Mapping[str, set[str]] = field(default_factory=dict)
    grades: list[tuple[str, str, Derivation]] = field(default_factory=list)
    rule: frozenset[str] = frozenset()
    told_today: tuple[Figure, Derivation] | None = None
    places: set[str] = field(default_factory=set)
    nouns: set[str] = field(default_factory=set)
    roles: dict[str, set[str]] = field(default_factory=dict)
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
        literal = Literal(Predicate(text))
        premises = tuple(premise for premise in dict.fromkeys(premises) if premise is not _ASKED)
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
                self._attribute(gist, ground)

    def _attribute(self, gist: Gist, ground: Derivation) -> None:
        """Add a clause, with whom it describes: who "is" or "has", or else a person as object."""
        said, figures, unrealised = len(self.said), len(self.figures), _unrealised(gist.claim)
        self.add(gist, ground)
        party, other = party_of(gist.phrase("subject")), gist.phrase("object")
        if party == ANOTHER:
            party = next((one for one in reversed(self.roles) if one != ASKER), party)
        roles = self.roles.setdefault(party, set()) if party else set()
        if gist.verb == "be" and gist.is_positive and not unrealised:
            roles.add(party_of(gist.phrase("is")))
        if party_of(other) not in ("", ASKER, ANOTHER) and party and other and gist.is_positive:
            self.said[-1:] = [
                (whole := self.said[-1])._replace(words=whole.words - words_of(other)),
                whole._replace(party=party_of(other)),
            ]
        elif gist.verb in ("be", "have", "hold", "turn", "weigh"):
            self.said[said:] = (one._replace(party=party) for one in self.said[said:])
            self.figures[figures:] = (
                (figure._replace(party=party), step)
                for figure, step in self.figures[figures:]
                if not (unrealised and figure.amount.measure == AGE and gist.verb != "have")
            )
        self.said[said:] = (one._replace(unrealised=unrealised) for one in self.said[said:])

    def of(self, is_relevant: Callable[[str], bool]) -> CaseFacts:
        """The case without what it says of other parties. Both keep one record of inferences."""
        said = [one for one in self.said if is_relevant(one.party)]
        figures = [found for found in self.figures if is_relevant(found[0].party)]
        return replace(self, said=said, figures=figures)

    def presuppose(self, question: Gist) -> None:
        """What it speaks of is a part of the case. Only its figures are lines of a proof."""
        known = len(self.figures)
        self.add(question, _ASKED)
        if eligible := words_of(question.claim) & {"eligible"}:
            self.said.append(Said(eligible, True, _ASKED))
        for at, (figure, _) in enumerate(self.figures[known:], known):
            text = f"You ask about {figure.text}"
            self.figures[at] = figure._replace(is_asked=True), self.infer(text, Statement(text))

    def add(self, gist: Gist, ground: Derivation) -> None:
        self.nouns.update(key_of(p) for p in f.walk(gist.claim) if isinstance(p, f.Noun | f.Entity))
        if (
            gist.verb in policy_words("lacking")
            and gist.is_positive
            and not any(figures_in(gist.claim))
        ):
            self.said.append(Said(words_of(gist.phrase("object") or f.Pronoun("")), False, ground))
            self.said.append(Said(gist.words, True, ground))
            return
        subject = words_of(gist.claim.subject)
        if not gist.is_positive:
            is_none = getattr(gist.claim.subject, "quantity", "") == "no"
            denial = gist.words if is_none else gist.words - subject or gist.words
            self.said.append(Said(denial, False, ground))
            self.said += [Said(subject, True, ground)] * (not is_none)
            return
        denied = [inner for part in gist.parts for inner in _denials(part)]
        self.said += (Said(words_of(inner), False, ground) for inner in denied)
        self.said.append(Said(gist.words.difference(*map(words_of, denied)), True, ground))
        self.grades += ((*pair, ground) for pair in grades_in(gist.claim))
        for part in gist.parts:
            if part.role in ("in", "to") and isinstance(part.form, f.Entity):
                self.places |= words_of(part.form)
            for figure in gist.figures(part):
                if getattr(part.form, "sense", "") == "time" and figure.amount.measure == "time":
                    figure = figure._replace(
                        amount=amount_of(figure.value) or figure.amount,
                        text=figure.value.text,
                        is_bound=False,
                    )  # "failed after 3 days"
                if "today" in gist.words and figure.amount.measure in ("day", "date"):
                    self.today, self.told_today = figure.value.value, (figure, ground)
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
        if denial := next((said for said in self.said if self._denies(said, wanted)), None):
            return Met(False, (denial.ground,), is_touched=True)
        is_state = trait.is_state or is_person(trait.noun, lexicon)
        affirmed = [
            said
            for said in self.said
            if said.is_positive
            and not (
                is_state and said.unrealised - wanted and said.unrealised.isdisjoint(self.rule)
            )
        ]
        known = frozenset[str]().union(*(said.words for said in affirmed))
        if whole := next((s for s in affirmed if covers(s.words, wanted, lexicon)), None):
            return Met(True, (whole.ground,), wanted, is_touched=True)
        unmet = {word for word in wanted if not covers(known, [word], lexicon)}
        if ground := self._ruled_out(wanted, unmet):
            return Met(False, (ground,), is_touched=True)
        partial = [said for said in affirmed if shared(said.words, wanted, lexicon)]
        is_pieced = trait.noun or any(said.is_derived for said in partial)
        if self.addressed.issuperset(unmet) if unmet else is_pieced:  # "a rug. It is torn."
            grounds = tuple(said.ground for said in partial)
            return Met(True, grounds, wanted - unmet, is_touched=bool(grounds))
        is_foreign = trait.noun in unmet and not (  # who is pregnant may be a pregnant woman
            unmet == {trait.noun} != wanted and is_person(trait.noun, lexicon)
        )
        is_touched = not is_foreign if trait.noun else unmet != wanted
        is_apart = not is_touched and not wanted - unmet - self.rule
        if trait.is_exception and is_apart and self._names_another(trait):
            return Met(False, assumed=(trait,))
        return Met(None, (), frozenset(), (trait,), is_touched, is_foreign)

    def _names_another(self, excepted: Trait) -> bool:
        """Whether the case names its thing more closely than the rule: a lamp, not "an item"."""
        nouns = [n for n in self.nouns if not any(is_same(n, w, self.lexicon) for w in self.rule)]
        if is_person(excepted.noun, self.lexicon):
            return any(is_person(noun, self.lexicon) for noun in nouns)
        return bool(set(nouns) - policy_words("general"))

    def _denies(self, said: Said, wanted: frozenset[str]) -> bool:
        """A child is no adult, but the question may still speak of one."""
        if said.is_positive or not said.words or wanted & policy_words("lacking"):
            return False
        if said.is_derived and covers(self.said[0].words, wanted, self.lexicon):
            return False
        telling = said.words - policy_words("general") - policy_words("having")
        return covers(wanted, telling or said.words, self.lexicon)

    def _ruled_out(self, wanted: frozenset[str], unmet: set[str]) -> Derivation | None:
        """Where the case says something that excludes one of the ``unmet`` words."""
        undone = {lemma_of(word[2:], "verb") for word in unmet if _is_undone(word)}
        for said in self.said:
            if said.is_positive and said.words & undone and said.ground is not _ASKED:
                return said.ground  # what "I have worn" is not "unworn"
            if said.is_positive and any(
                self._excludes(w, one) for w in said.words for one in unmet
            ):
                return said.ground
        for noun, grade, ground in self.grades:
            if grade not in wanted and unmet & self.graded.get(noun, set()):
                return ground
        return None

    def _excludes(self, said: str, wanted: str) -> bool:
        rivals = (names for names in self.choices if wanted in names)
        is_other = any(said in names or said in self.places for names in rivals)
        return (is_other and said != wanted) or excludes(said, wanted, self.lexicon)

    @property
    def affirmed(self) -> frozenset[str]:
        return frozenset[str]().union(*(said.words for said in self.said if said.is_positive))

    def _limit(self, limit: Limit) -> Met:
        if not (found := self.figure_for(limit)):
            own = limit.figure.anchors - policy_words("general") - policy_words("scales")
            is_named = not own or bool(shared(self.affirmed, own, self.lexicon))
            return Met(None, missing=(limit,), is_foreign=limit.is_clause and not is_named)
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
        ranked = sorted(
            (found for found in fitting.values() if not self._is_taken(found[0], limit, fitting)),
            key=lambda found: -self._claim(found[0], limit),
        )
        claims = [self._claim(figure, limit) for figure, _ in ranked[:2]]
        if not ranked or claims[1:] == claims[:1]:
            return None
        figure = ranked[0][0]
        is_timed = limit.is_clause and bound.amount.measure == "time"
        is_told = bound.anchors - policy_words("general") and figure.anchors
        return None if is_timed and is_told and not self._is_akin(figure, limit) else ranked[0]

    def _claim(self, figure: Figure, limit: Limit) -> float:
        """How well they go together. The question's own figure bounds the deed, not a condition."""
        return self._likeness(figure, limit.figure) + 1.5 * (
            figure.is_asked and not limit.is_clause
        )

    def _is_taken(self, figure: Figure, limit: Limit, others: Sized) -> bool:
        """Whether another limit has the better claim to it."""
        own = self._claim(figure, limit)
        rivals = (other for other in self.limits if self._fits(figure, other.figure))
        best = max((self._claim(figure, other) for other in rivals), default=0)
        return best > max(own, 1) and (not own or (len(others) > 1 and figure.is_asked))

    def _is_akin(self, figure: Figure, limit: Limit) -> bool:
        """Whether their clauses share a word, or the figure's shares one with the limit's rule."""
        if all(g.anchors & policy_words("tenure") for g in (figure, limit.figure)):
            return True
        if figure.timing == "ago" or figure.timing == limit.figure.timing != "":
            return figure.timing == limit.figure.timing or limit.figure.amount.low[0] < 0
        in_rule = limit.figure._replace(anchors=limit.figure.anchors | self.rule)
        return self._likeness(figure, in_rule) > 0

    def _all_figures(self) -> Iterator[tuple[Figure, Derivation]]:
        """Two dates are also the time between them, and one is the time between then and today."""
        yield from self.figures
        dated = [
            (figure, ground)
            for figure, ground in self.figures
            if figure.amount.measure in ("day", "date") and figure.value.value == figure.value.high
        ]
        if self.told_today and not dated:
            yield self.told_today
        days = [self._day_of(figure) for figure, _ in dated]
        if len(days) not in (1, 2) or (len(days) == 1 and days[0] > self.today):
            return
        first, last = sorted((*days, self.today)[:2])
        if len(days) == 2 and dated[0][0].amount.measure == "day" and (last - first).days > 182:
            return  # the year may have turned between them
        length = f.Value((last - first).days, f"{(last - first).days} days", unit="day")
        text = f"{first.day} {first:%B %Y} is {length.text} before {last.day} {last:%B %Y}"
        anchors = frozenset[str]().union(*(figure.anchors for figure, _ in dated))
        if amount := amount_of(length):
            step = self.infer(text, None, [ground for _, ground in dated])
            yield Figure(amount, length.text, length, anchors=anchors), step

    def _day_of(self, figure: Figure) -> date:
        day: date = figure.value.value
        is_yearless = figure.amount.measure == "day" and (day.month, day.day) != (2, 29)
        return day.replace(year=self.today.year) if is_yearless else day

    def _fits(self, figure: Figure, bound: Figure) -> bool:
        is_alike = figure.amount.measure == bound.amount.measure or (
            {figure.amount.measure, bound.amount.measure} == {AGE, "time"}
            and all(g.timing == "ago" for g in (figure, bound) if g.amount.measure == AGE)
        )  # a thing's age is the time since it was bought
        if figure.is_labelled and figure.amount.measure != AGE:
            named = bound._replace(anchors=bound.anchors - unit_words().keys() | {bound.counted})
            is_bare = not figure.amount.measure and dimension_of(bound.amount.measure) == "currency"
            return (is_alike or is_bare) and self._likeness(figure, named) > 0
        if not is_alike or (figure.amount.measure == "time" and _is_other_time(figure, bound)):
            return False
        is_bodily = figure.amount.measure in (AGE, "mass", "length")
        if is_bodily and {figure.bearer, bound.bearer} == {"living", "thing"}:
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
        if bound.counted in ("person", "people"):  # two children are not all of a household
            return figure.counted in (*policy_words("general"), "adult", "")
        is_any = bound.counted in policy_words("counting") or not (bound.counted and figure.counted)
        return is_any or implies(figure.counted, bound.counted, self.lexicon)

    def _likeness(self, figure: Figure, bound: Figure) -> int:
        own = figure.anchors - policy_words("general")
        return sum(any(is_same(word, one, self.lexicon) for one in bound.anchors) for word in own)


def _unrealised(claim: f.Holds) -> frozenset[str]:
    """The words by which it is only wanted, or is over: "applied for", "was one last year"."""
    verbs = [part.relation for part in f.walk(claim) if isinstance(part, f.Join)]
    found = words_of(claim).union(str(verb.referent) for verb in verbs) & policy_words("unrealised")
    found |= {"used" for verb in verbs if (verb.verb, verb.preposition) == ("used", "to")}
    pairs = pairwise(tokenised(wording(claim)).words)
    when = {which for which, unit in pairs if which in ("last", "next") and unit_of(unit)}
    is_state = all(verb.referent in (None, "be", "turn") for verb in verbs)
    return found | when if is_state else found


def _is_undone(word: str) -> bool:
    return word.startswith("un") and is_past(word[2:])


def _is_other_time(figure: Figure, bound: Figure) -> bool:
    """An hour's notice is not an hour ago, nor an hour late."""
    return bool(figure.timing and bound.timing) and figure.timing != bound.timing


def _axis(words: frozenset[str]) -> set[str]:
    return {"h" if word == "tall" else word[0] for word in words}


def _is_borderline(figure: Figure, bound: Figure) -> bool:
    """30 days may or may not be a month, and 6 days may or may not be 5 working days."""
    if figure.amount.measure == "clock":  # 1 am is both before and after 10 pm
        return bool(figure.amount.low[0] < _DAWN and bound.value.value > _DUSK)
    ends = [
        end for end, _ in (bound.amount.low, bound.amount.high) if abs(end) != float("inf") and end
    ]
    if (figure.counted == "workday") != (bound.counted == "workday") and not figure.is_bound:
        pairs = ((figure.amount.low[0] / _DAY, end / _DAY) for end in ends)
        return any(_may_span(*(pair if figure.counted else pair[::-1])) for pair in pairs)
    units = {g.value.unit in ("month", "year") for g in (figure, bound)}
    return (
        figure.amount.measure == "time"
        and len(units) > 1
        and any(abs(figure.amount.low[0] - end) < 1.5 * _DAY for end in ends)
    )


def _may_span(workdays: float, days: float) -> bool:
    """Whether weekends could make up the difference."""
    return workdays < days <= workdays + 2 * math.ceil(workdays / 5)


def _denials(part: RoleFiller) -> Iterator[Form]:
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
        tuple(trait for part in parts for trait in part.assumed),
    )
