"""Answers a request by inference, or stands aside for search."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from lmm_agent.core.answer import Answer
from lmm_agent.knowledge.snapshot import Snapshot
from lmm_agent.language.terms import terms
from lmm_agent.lexicon import CORE, Lexicon
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import Clause, Literal, in_order
from lmm_agent.logic.forms import Form
from lmm_agent.logic.inference import OutOfWorkError
from lmm_agent.reasoning import replies
from lmm_agent.reasoning.background import MEANING
from lmm_agent.reasoning.cases.applying import apply_policy, question_about
from lmm_agent.reasoning.cases.conditions import Limit, Trait
from lmm_agent.reasoning.cases.rows import NamedRows
from lmm_agent.reasoning.facts import Conclusion, FactStore
from lmm_agent.reasoning.gathering import MAX_WORDS_READ, Premises, gather
from lmm_agent.reasoning.problems import Problem, problem_of
from lmm_agent.reasoning.proofs import sentence
from lmm_agent.reasoning.requests import (
    asks_price_for_count,
    asks_what_is_allowed,
    gives_up,
    yes_or_no,
)
from lmm_agent.reasoning.roles import UnreadError
from lmm_agent.reasoning.statements import Statement, statements_of
from lmm_agent.semantics.spotting import has_phrase, opens_with

_Missing = Literal | Trait | Limit
_Given = Sequence[tuple[_Missing, str, str]]  # each with the question that was put, and its reply


class _Result(NamedTuple):
    answer: Answer | None = None
    missing: _Missing | None = None
    asked: str = ""


@dataclass(frozen=True, slots=True)
class Reasoner:
    """Proves from the documents of a ``snapshot``, and from other ``known`` statements.

    A question may be about one of the ``rows``.
    """

    snapshot: Snapshot | None
    today: date
    lexicon: Lexicon = CORE
    known: Sequence[Statement] = ()
    rows: NamedRows | None = None

    def answer(self, request: str, replied: Sequence[str] = ()) -> Answer | None:
        """A verdict, a question back, a refusal that is final, or None.

        ``replied`` is what the asker said to each question that came back, in order.
        """
        if any(map(gives_up, replied)):
            return replies.undecided(())
        if not (problem := problem_of(request, self.today)):
            return None
        if sum(premise.work for premise in problem.premises) > MAX_WORDS_READ:
            return None
        is_read = all(premise.readings(self.today) for premise in problem.premises)
        if not (is_read or problem.is_personal or problem.is_yes_or_no):
            return None
        given: _Given = ()
        result = self._solve(problem, given)
        for reply in replied:
            if result.missing is not None:
                given = (*given, (result.missing, result.asked, reply))
                if yes_or_no(reply) is None and len(reply.split()) > 2:
                    problem = replace(problem, premises=(*problem.premises, *statements_of(reply)))
                result = self._solve(problem, given)
        if result.answer and _mistakes_advice(result.answer, problem):
            return None
        return result.answer or (replies.undecided(()) if replied else None)

    def _solve(self, problem: Problem, given: _Given) -> _Result:
        library = Premises(self.snapshot, self.known)
        try:
            store, finding = self._prove(problem, given, library)
        except OutOfWorkError:
            return _Result(replies.out_of_work() if problem.premises else None)
        if problem.is_yes_or_no and _is_offhand(finding, problem):
            finding = Conclusion()
        is_settled = finding.value is not None or bool(finding.grounds)
        is_case = problem.is_personal or (problem.premises and not (is_settled or finding.missing))
        subject = getattr(problem.readings[0], "subject", None)
        rows = self.rows if self.rows and not is_settled and self.rows.may_have(subject) else None
        is_general = not (is_settled or isinstance(subject, f.Entity))  # "are dogs allowed?"
        is_ruled = asks_what_is_allowed(problem.question) or asks_price_for_count(problem.question)
        if is_case or rows or (is_general and is_ruled):
            result = self._apply(problem, given, library, rows, is_settled)
            if result and (is_case or rows or result.missing is None):
                return result
        if is_settled:
            value = (
                " and ".join(finding.value) if isinstance(finding.value, tuple) else finding.value
            )
            return _Result(replies.decided(problem, value, finding.grounds, store.words))
        if (missing := finding.missing) and problem.premises:
            asked = sentence(missing, store.words, is_question=True)
            asked = f"{asked[0].upper()}{asked[1:]}?"
            rules = [
                c.source
                for c in store.clauses
                if any(b.predicate == missing.predicate for b in c.body)
            ]
            return _Result(replies.question(asked, rules), missing, asked)
        return _Result(replies.unproved() if problem.premises and self.snapshot is None else None)

    def _apply(
        self,
        problem: Problem,
        given: _Given,
        library: Premises,
        rows: NamedRows | None,
        is_settled: bool,
    ) -> _Result | None:
        """What a policy makes of the case. A proof stands unless the policy says more."""
        replied = [(c, asked, reply) for c, asked, reply in given if not isinstance(c, Literal)]
        try:
            ruling, words = apply_policy(problem, library, replied, self.lexicon, self.today, rows)
        except UnreadError:
            return None
        if ruling.value is not None or ruling.grounds:
            unless = [trait.text for trait in ruling.assumed]
            return _Result(replies.decided(problem, ruling.value, ruling.grounds, words, unless))
        if ruling.missing and (problem.is_personal or problem.is_yes_or_no):
            asked = question_about(ruling.missing, ruling.bearing[0])
            return _Result(replies.question(asked, ruling.bearing), ruling.missing, asked)
        is_final = ruling.bearing and problem.premises and problem.is_personal and not is_settled
        return _Result(replies.undecided(ruling.bearing)) if is_final else None

    def _prove(
        self, problem: Problem, given: _Given, library: Premises
    ) -> tuple[FactStore, Conclusion]:
        store = FactStore(self.today)
        told = [premise for premise in problem.premises if store.tell(premise)]
        for literal, asked, reply in given:
            if isinstance(literal, Literal) and (value := yes_or_no(reply)) is not None:
                fact = literal._replace(is_positive=value)
                store.clauses.append(Clause((), (fact,), Statement(f"{asked} {reply}")))
        said = frozenset[str]().union(*(premise.terms for premise in told))
        own = set(terms(problem.question))
        first = problem.readings[0]
        is_named = problem.is_yes_or_no and isinstance(getattr(first, "subject", None), f.Entity)
        wanted, finding = _predicates(first) | said or own, Conclusion()
        for _ in gather(store, library, own | said, wanted, is_named=is_named):
            if (finding := _decide(problem, store)).grounds:
                break
        return store, finding


def _mistakes_advice(answer: Answer, problem: Problem) -> bool:
    """Forms have one modal for "must" and "should", but what should be done need not be."""
    is_advised = any(has_phrase(said.quote, "rule.advising") for said in answer.evidence)
    return answer.value is True and is_advised and has_phrase(problem.question, "request.duty")


def _is_offhand(finding: Conclusion, problem: Problem) -> bool:
    """Whether it only drops a phrase of one sentence, where that phrase may matter.

    "Parking is free on Sundays" does not show that it is free for who says that it is Monday, nor
    "was free until 2019" that it is so now.
    """
    sources = [step.clause.source for step in in_order(*finding.grounds) if step.clause]
    premises = {source for source in sources if isinstance(source, Statement)}
    if MEANING not in sources or len(premises) != 1 or not (only := premises.pop()).quotes:
        return False
    is_present = opens_with(problem.question, "request.present")
    return bool(problem.premises) or (is_present and has_phrase(only.text, "rule.lapsing"))


def _decide(problem: Problem, store: FactStore) -> Conclusion:
    """By the first reading of the question that gives anything."""
    nouns = {literal.predicate.word for clause in store.clauses for literal in clause.breach}
    claims = dict.fromkeys((*problem.readings, _without_unknown_kinds(problem.readings[0], nouns)))
    for claim in claims if store.clauses else ():
        with suppress(UnreadError):
            if (finding := store.decide(claim, (None, *problem.premises)[-1])) != Conclusion():
                return finding
    return Conclusion()


def _without_unknown_kinds(claim: Form, known: Collection[str]) -> Form:
    """ "The firm that runs it" is whatever runs it, if no premise says what is a firm."""

    def bare(part: Form) -> Form | None:
        if not (isinstance(part, f.Quantified) and part.quantity == "the"):
            return None
        noun, *rest = f.conjuncts(part.of)
        if not (isinstance(noun, f.Noun) and [type(one) for one in rest] == [f.Holds]):
            return None
        kept = noun if noun.referent in known else f.Noun("thing", "thing")
        return replace(part, of=f.conjoin(kept, f.rewrite(rest[0], bare)))

    return f.rewrite(claim, bare)


def _predicates(claim: Form) -> set[str]:
    """The terms of its verbs, nouns and adjectives, and of its names where those say too little."""
    parts = list(f.walk(claim))
    words = [part.text for part in parts if isinstance(part, f.Noun | f.Property)]
    verbs = [part.relation for part in parts if isinstance(part, f.Join)]
    words += (f"{relation.verb} {relation.referent or ''}" for relation in verbs)
    is_placed = any(relation.verb in ("", "be", "have") for relation in verbs)
    if is_placed or not words or any(isinstance(part, f.Compare | f.Value) for part in parts):
        words += (part.text for part in parts if isinstance(part, f.Entity))
    return set(terms(" ".join(words)))
