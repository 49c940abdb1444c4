"""Turns the form of a claim into clauses, in one pass that carries the polarity down.

A quantifier becomes a variable where it is universal after negation, and else a Skolem constant.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import OVERLAPS, WITHIN, Clause, Literal, Predicate, Term
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.reasoning.amounts import amount_of
from lmm_agent.reasoning.constants import key_of, known_words, without_asides, wording
from lmm_agent.reasoning.quantifiers import (
    Force,
    force_of,
    is_person,
    kind_in,
    restriction_of,
    with_name_first,
)
from lmm_agent.reasoning.roles import PredicateFrame, UnreadError, frame_of
from lmm_agent.semantics.claims import EXISTS, THAT

MAX_CLAUSES = 64
"""How many clauses one sentence may come to."""

SPEAKER = "i"

_Disjunct = tuple[Literal, bool]  # and whether it stood in a condition
_Cnf = list[tuple[_Disjunct, ...]]
_Scope = Callable[[Term, bool], _Cnf]
_PLACEHOLDERS = (f.Pronoun("you"), *map(f.Entity, "XYZ"))
_PERSONAL = ("he", "him", "his", "she", "her", "they", "them", "their")


@dataclass(frozen=True, slots=True)
class Discourse:
    """What came before a sentence. ``topic`` is the key of what "it" or "she" stands for.

    ``names`` gives for a noun the key of the name that ends in it: "the chalice". For a
    first name, with its capital, it gives that of the full name.
    """

    topic: str = ""
    names: Mapping[str, str] = field(default_factory=dict)


class Translation(NamedTuple):
    """``words`` has the wording of constants, amounts and predicates. ``asked`` is a variable."""

    clauses: tuple[Clause, ...]
    words: Mapping[object, str]
    subject: Term | None = None
    asked: int | None = None


def translate(
    claim: Form,
    source: object = None,
    context: Discourse | None = None,
    *,
    is_true: bool = True,
    is_question: bool = False,
) -> Translation:
    """The clauses of a claim, or of its negation. It is an ``UnreadError`` if there are none."""
    reader = _Translator(claim, context or Discourse(), is_question)
    clauses = []
    for disjuncts in (*reader.claim(claim, is_true), *reader.presupposed):
        literals = dict(disjuncts)
        if not any(literal.negated() in literals for literal in literals):
            body = tuple(lit.negated() for lit, is_condition in literals.items() if is_condition)
            heads = tuple(lit for lit, is_condition in literals.items() if not is_condition)
            clauses.append(Clause(body, heads, source))
    return Translation(tuple(clauses), reader.words, reader.subject, reader.asked)


def _all(parts: Iterable[_Cnf], is_true: bool = True) -> _Cnf:
    """The conjunction of the parts or, if they were each negated, their disjunction."""
    parts = list(parts)
    if is_true:
        return [clause for part in parts for clause in part]
    found: _Cnf = [()]
    for part in parts:
        found = [first + second for first, second in product(found, part)]
        if len(found) > MAX_CLAUSES:
            raise UnreadError
    return found


def _is_weather(predicate: Form) -> bool:
    return key_of(getattr(predicate, "part", predicate)) in known_words("weather")


def _as_condition(cnf: _Cnf) -> _Cnf:
    return [tuple((literal, True) for literal, _ in clause) for clause in cnf]


class _Translator:
    def __init__(self, claim: Form, context: Discourse, is_question: bool) -> None:
        self.words: dict[object, str] = {}
        self.presupposed: _Cnf = []
        self.subject: Term | None = None
        self.asked: int | None = None
        self._claim, self._context, self._is_question = claim, context, is_question
        self._mentioned: list[tuple[Term, str]] = []  # each with its noun
        self._that: list[Term] = []
        self._subjects: list[Term] = []
        self._variables = self._skolems = self._conditions = 0

    def claim(self, form: Form, is_true: bool) -> _Cnf:
        match form:
            case f.And(parts) | f.Or(parts):
                return _all(
                    (self.claim(p, is_true) for p in parts), is_true == isinstance(form, f.And)
                )
            case f.Not(part):
                return self.claim(part, not is_true)
            case f.Rule():
                return self._rule(form, is_true)
            case f.Holds(subject, f.Entity() as name) if force_of(subject) is Force.DESCRIBED:
                return self.claim(f.Holds(name, subject), is_true)  # "Bo's manager is Ann"
            case f.Holds(f.Pronoun("it"), predicate) if _is_weather(predicate):
                return self._predicate(predicate, "it", is_true)
            case f.Holds(subject, predicate):
                force = force_of(subject, predicate, is_condition=self._conditions > 0)
                return self._phrase(subject, is_true, self._said(predicate), force)
        raise UnreadError

    def _said(self, predicate: Form) -> _Scope:
        def scope(term: Term, is_true: bool) -> _Cnf:
            self.subject = term if self.subject is None else self.subject
            self._subjects.append(term)
            found = self._predicate(predicate, term, is_true)
            self._subjects.pop()
            return found

        return scope

    def _rule(self, rule: f.Rule, is_true: bool) -> _Cnf:
        first = rule.condition if rule.kind == "only if" else rule.conclusion
        other = rule.conclusion if rule.kind == "only if" else rule.condition
        if isinstance(first, f.Holds) and self._leads(first, other, rule.kind):
            said = replace(first, subject=THAT)  # "a member may renew unless they owe a fine"
            inner = replace(rule, **{"condition" if rule.kind == "only if" else "conclusion": said})  # type: ignore[arg-type]
            force = Force.NAMED if force_of(first.subject) is Force.NAMED else Force.EVERY
            if force_of(first.subject, first.predicate) is Force.NONE:
                assert isinstance(first.subject, f.Quantified | f.Pronoun | f.And)
                if rule.kind not in ("except", "unless"):
                    raise UnreadError
                inner = replace(inner, conclusion=f.Holds(THAT, f.Not(first.predicate)))
            return self._phrase(first.subject, is_true, self._about(inner), force)
        if rule.kind == "even if":
            return self.claim(rule.conclusion, is_true)
        if rule.kind == "otherwise" or (rule.kind == "except" and not self._that):
            raise UnreadError
        if rule.kind == "except":
            kinds = (
                rule.condition.parts if isinstance(rule.condition, f.Several) else (rule.condition,)
            )
            if not all(isinstance(head_of(kind), f.Noun) for kind in kinds):
                raise UnreadError
            kinds = tuple(map(without_asides, kinds))
            rule = f.Rule(f.Not(f.Holds(THAT, f.Or(kinds))), rule.conclusion, "iff")
        ways = [(rule.condition, rule.conclusion)]
        if rule.kind == "iff":
            ways.append((f.Not(rule.condition), f.Not(rule.conclusion)))
        return _all((self._implied(*way, is_true) for way in ways), is_true)

    def _leads(self, first: f.Holds, other: Form, kind: str) -> bool:
        """Whether the main clause brings in what the other speaks of."""
        if isinstance(first.subject, f.Pronoun) and force_of(first.subject) is Force.NAMED:
            return False
        if force_of(first.subject) is Force.NAMED:
            is_pronoun = isinstance(
                subject := next((p.subject for p in f.walk(other) if isinstance(p, f.Holds)), None),
                f.Pronoun,
            )
            return is_pronoun and subject is not None and force_of(subject) is Force.NAMED
        return kind == "except" or (
            force_of(first.subject) is not Force.DESCRIBED
            and any(
                isinstance(p, f.Pronoun) and p.text in (*_PERSONAL, "it", "its")
                for p in f.walk(other)
            )
            and not any(
                isinstance(p, f.Holds) and force_of(p.subject, is_condition=True) is Force.SOME
                for p in f.walk(other)
            )
        )

    def _implied(self, condition: Form, conclusion: Form, is_true: bool) -> _Cnf:
        self._conditions += 1
        given = self.claim(condition, not is_true)
        self._conditions -= 1
        given = _as_condition(given) if is_true else given
        return _all((given, self.claim(conclusion, is_true)), not is_true)

    def _about(self, claim: Form) -> _Scope:
        def scope(term: Term, is_true: bool) -> _Cnf:
            self._that.append(term)
            found = self.claim(claim, is_true)
            self._that.pop()
            return found

        return scope

    def _predicate(self, form: Form, term: Term, is_true: bool, modal: str = "") -> _Cnf:
        def each(parts: Sequence[Form], is_and: bool) -> _Cnf:
            return _all(
                (self._predicate(p, term, is_true, modal) for p in parts), is_true == is_and
            )

        match form:
            case _ if form == EXISTS:
                return _all((), is_true)
            case f.Not(part) | f.Quantified("no", part):
                return self._predicate(part, term, not is_true, modal)
            case f.Modal(kind, part):
                return self._predicate(part, term, is_true, kind if kind in ("may", "must") else "")
            case f.Or(parts):
                return each(parts, is_and=False)
            case f.And((f.Noun() | f.Of() | f.Pronoun(), *_)) | f.Of(f.And()):
                return each(restriction_of(form), is_and=True)
            case f.And(parts) | f.Several(parts) if not amount_of(form):
                return each(parts, is_and=True)
            case f.Quantified("a" | "the" | "only", part):
                return self._predicate(part, term, is_true, modal)
            case f.Holds():
                return self._about(form)(term, is_true)
        frame = frame_of(form)
        return self._filled(frame, frame.roles, {frame.own: term}, is_true, modal)

    def _filled(
        self,
        frame: PredicateFrame,
        left: Sequence[tuple[str, Form]],
        terms: dict[str, Term],
        is_true: bool,
        modal: str,
    ) -> _Cnf:
        if not left:
            roles = tuple(sorted(terms))
            predicate = Predicate(frame.word, roles, modal)
            self.words.setdefault(predicate, frame.written)
            return [((Literal(predicate, tuple(terms[role] for role in roles), is_true), False),)]
        (role, filler), rest = left[0], left[1:]
        while role in terms:
            role += "'"

        def scope(term: Term, is_true: bool) -> _Cnf:
            return self._filled(frame, rest, {**terms, role: term}, is_true, modal)

        if not (amount := amount_of(filler, is_date=role.startswith("when"))):
            return self._phrase(filler, is_true, scope, force_of(filler))
        self.words[amount] = wording(filler)
        is_single = self._is_question and frame.word in known_words("single_valued")
        if is_true and not is_single:
            return scope(amount, True)
        variable = self._variable()
        test = Literal(OVERLAPS if is_true else WITHIN, (variable, amount), is_true)
        return _all((scope(variable, False), [((test, True),)]), False)

    def _phrase(self, form: Form, is_true: bool, scope: _Scope, force: Force) -> _Cnf:
        """A noun phrase, and what is said of it."""
        if isinstance(form, f.Several | f.Or):
            forces = (
                force if force is Force.EVERY and force_of(p) is Force.KIND else force_of(p)
                for p in form.parts
            )
            parts = (
                self._phrase(p, is_true, scope, own)
                for p, own in zip(form.parts, forces, strict=True)
            )
            return _all(parts, is_true == isinstance(form, f.Several))
        if isinstance(form, f.Not):
            return self._phrase(form.part, not is_true, scope, force_of(form.part))
        if (named := with_name_first(form)) is not None:
            form, force = named, Force.NAMED
        if force is Force.ONLY:
            assert isinstance(form, f.Quantified)
            return self._only(form.of, is_true, scope)
        if force is Force.NONE:
            force, is_true = Force.SOME, not is_true
        if force is Force.DESCRIBED and self._is_own(form):
            force = Force.KIND
        if force is Force.KIND or (force is Force.NAMED and not self._is_generic(form)):
            return self._named(form, is_true, scope, force)
        return self._quantified(form, is_true, scope, force)

    def _quantified(self, form: Form, is_true: bool, scope: _Scope, force: Force) -> _Cnf:
        is_some = force is not Force.EVERY
        is_variable = is_true != is_some or (
            force is Force.DESCRIBED and (self._is_question or self._is_open(form))
        )
        if isinstance(head_of(form), f.Wh) and not is_variable:
            raise UnreadError
        term = self._variable() if is_variable else self._constant(form, force)
        self.asked = (
            term if isinstance(head_of(form), f.Wh) and isinstance(term, int) else self.asked
        )
        self._mentioned.append((term, key_of(head_of(form))))
        self._subjects.append(term)
        said = () if form in _PLACEHOLDERS else restriction_of(form)
        kinds = [self._predicate(part, term, not is_variable) for part in said]
        self._subjects.pop()
        if is_variable:
            return _all((*map(_as_condition, kinds), scope(term, is_true)), False)
        if force is Force.DESCRIBED:
            self.presupposed += _all(kinds)
            return scope(term, is_true)
        return _all((*kinds, scope(term, is_true)))

    def _only(self, kind: Form, is_true: bool, scope: _Scope) -> _Cnf:
        """ "Only members may vote": whoever may is one."""
        if not is_true or self._conditions or not isinstance(head_of(kind), f.Noun):
            raise UnreadError
        variable = self._variable()
        return _all(
            (_as_condition(scope(variable, False)), self._predicate(kind, variable, True)), False
        )

    def _named(self, form: Form, is_true: bool, scope: _Scope, force: Force) -> _Cnf:
        if isinstance(form, f.Pronoun) and force is Force.NAMED:
            return scope(self._pronoun(form), is_true)
        name, *said = (
            form.parts
            if isinstance(form, f.And) and isinstance(form.parts[0], f.Entity | f.Quantified)
            else (form,)
        )
        term: Term = key_of(name)
        if isinstance(name, f.Quantified) or name in _PLACEHOLDERS:
            earlier = (known for known, noun in reversed(self._mentioned) if noun == term)
            term = next(earlier, self._context.names.get(str(term), term))
        elif isinstance(name, f.Entity):
            term = self._context.names.get(name.text, term)
        if term == key_of(name):
            self.words.setdefault(term, wording(name))
            is_told = not self._is_question and isinstance(name, f.Quantified)
            self.presupposed += _all(
                self._predicate(p, term, True) for p in restriction_of(name) if is_told
            )
            if not self._is_question and (kind := kind_in(name)):
                self.presupposed += self._predicate(kind, term, True)
        if force is Force.NAMED:
            self._mentioned.append((term, ""))
        asides = [self._predicate(part, term, is_true) for part in said]
        return _all((*asides, scope(term, is_true)), is_true)

    def _pronoun(self, pronoun: f.Pronoun) -> Term:
        if pronoun == THAT:
            return self._that[-1]
        if pronoun.text in ("we", "us"):  # who wrote a document is not who asks about it
            return "we"
        if (key := key_of(pronoun)) == SPEAKER:
            self.words[SPEAKER] = "you"
            return SPEAKER
        if key == "you":
            return next((term for term, noun in self._mentioned if noun == "you"), "you")
        if pronoun.text not in (*_PERSONAL, "it", "its"):
            raise UnreadError
        is_owner = pronoun.text in ("his", "her", "their", "its")
        others = [
            term for term, _ in self._mentioned if is_owner or term not in self._subjects[-1:]
        ]
        variables = [term for term in others if isinstance(term, int)]
        if len(variables) > 1:  # "if someone owns a dog then it is happy"
            variables = (
                variables[-1:]
                if pronoun.text.startswith("it") and self._is_person(variables[0])
                else variables
            )
        if found := variables or others or [topic for topic in (self._context.topic,) if topic]:
            return found[0]
        raise UnreadError

    def _is_person(self, term: Term) -> bool:
        return is_person(next(noun for known, noun in self._mentioned if known == term))

    def _is_generic(self, form: Form) -> bool:
        """The first "you" or "X" of a condition is anyone."""
        is_any = form in _PLACEHOLDERS and self._conditions > 0 and not self._is_question
        return is_any and all(noun != key_of(form) for _, noun in self._mentioned)

    def _is_own(self, form: Form) -> bool:
        """ "Walks her dog" is said of people as "walks their dog" is."""
        owners = [part for part in f.walk(form) if isinstance(part, f.Pronoun) and part != THAT]
        return bool(self._subjects and owners) and all(key_of(owner) == "one" for owner in owners)

    def _is_open(self, form: Form) -> bool:
        """Whether a description depends on a variable: "their manager"."""
        pronouns = (part for part in f.walk(form) if isinstance(part, f.Pronoun) and part != THAT)
        nouns = {key_of(part) for part in f.walk(form) if isinstance(part, f.Quantified)}
        bound = {noun for term, noun in self._mentioned if isinstance(term, int)}
        return bool(bound) and (any(pronouns) or bool(nouns & bound))

    def _variable(self) -> int:
        self._variables += 1
        return self._variables

    def _constant(self, form: Form, force: Force) -> str:
        key = key_of(form)
        if force is not Force.DESCRIBED:
            if self._variables and force is Force.EVERY:
                raise UnreadError  # it would be a function of the variables
            self._skolems += 1
            key = f"{key}@{self._skolems} {key_of(self._claim)}"
        elif isinstance(form, f.Of) and form.owner == THAT:
            key = f"{key}@{self._that[-1]} {key_of(self._claim)}"
        elif any(isinstance(part, f.Pronoun) and key_of(part) == "one" for part in f.walk(form)):
            key = f"{key}@{self._mentioned[0][0] if self._mentioned else self._context.topic}"
        is_any = force is Force.EVERY
        self.words[key] = (
            f"any one of {wording(form).removeprefix('all ')}" if is_any else wording(form)
        )
        return key
