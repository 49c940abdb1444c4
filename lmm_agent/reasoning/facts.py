"""Holds the clauses of statements, and decides questions from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from lmm_agent.logic import forms as f
from lmm_agent.logic.acts import Tell
from lmm_agent.logic.clauses import TESTS, Clause, Derivation, Literal, Term, in_order
from lmm_agent.logic.forms import Form
from lmm_agent.logic.inference import Budget, Closure, refute
from lmm_agent.reasoning.background import background
from lmm_agent.reasoning.checking import is_sound, supports
from lmm_agent.reasoning.roles import UnreadError
from lmm_agent.reasoning.statements import Statement
from lmm_agent.reasoning.translation import Discourse, Translation, translate

SUPPOSED = "supposed"
"""The source of the clauses that a proof by contradiction refutes."""

MAX_CANDIDATES = 40
"""How many facts are tried in the search for the one that is missing."""


@dataclass(frozen=True, slots=True)
class Conclusion:
    """The ``value`` of a question, and the ``grounds`` for it.

    That is True or False, or for a wh-question the wording of each answer. With None, the grounds
    are those of a fact and of its negation, or there are none and one fact may be ``missing``.
    """

    value: bool | tuple[str, ...] | None = None
    grounds: tuple[Derivation, ...] = ()
    missing: Literal | None = None


class FactStore:
    """``words`` has the wording of the terms and predicates of its ``clauses``."""

    def __init__(self, today: date) -> None:
        self.clauses: list[Clause] = []
        self.words: dict[object, str] = {}
        self._today = today
        self._read: dict[Statement, Translation | None] = {}
        self._told: set[Statement] = set()

    def tell(self, statement: Statement) -> Sequence[Clause]:
        """Add a statement, and give its clauses: none if it was not read whole, or told before."""
        if statement in self._told or not (found := self._translation(statement)):
            return ()
        self._told.add(statement)
        self.clauses += found.clauses
        for key, said in found.words.items():
            self.words.setdefault(key, said)
        return found.clauses

    def decide(self, claim: Form, after: Statement | None = None) -> Conclusion:
        """Prove or disprove a claim, or find what its ``Unknown`` stands for.

        Its pronouns look to the statement that it comes ``after``. It may raise ``UnreadError`` or
        ``OutOfWorkError``. Every derivation that is given has been replayed.
        """
        context = self._context(Statement("", before=after, names=self._names()), claim)
        denied = translate(claim, SUPPOSED, context, is_true=False, is_question=True)
        goals = {True: denied}
        if denied.asked is None:
            goals[False] = translate(claim, SUPPOSED, context, is_question=True)
        asked = [clause for goal in goals.values() for clause in goal.clauses]
        for goal in goals.values():
            self.words = {**goal.words, **self.words}
        predicates = (literal.predicate for c in (*self.clauses, *asked) for literal in c.breach)
        clauses = [*self.clauses, *background(p for p in predicates if p not in TESTS)]
        budget = Budget()
        things = [term for clause in asked for literal in clause.breach for term in literal.terms]
        closure = Closure(clauses, budget, things=things)
        if denied.asked is not None:
            is_amount = any(getattr(part, "kind", "") == "amount" for part in f.walk(claim))
            finding = self._answers(denied, closure, is_amount)
        else:
            finding = (
                _direct(goals, closure)
                or _indirect(goals, clauses, budget)
                or _missing(goals, clauses, closure)
            )
        return finding if is_sound(finding.grounds, {*clauses, *asked}) else Conclusion()

    def _names(self) -> dict[str, str]:
        """The short forms that stand for one name in all that was told."""
        pairs = {pair for statement in self._told for pair in statement.names.items()}
        uses = Counter(short for short, _ in pairs)
        return {short: name for short, name in pairs if uses[short] == 1}

    def _answers(self, goal: Translation, closure: Closure, is_amount: bool) -> Conclusion:
        """A description is no answer to a question that gives it: "Bo's manager"."""
        if len(goal.clauses) != 1 or goal.asked is None:
            return Conclusion()
        wanted, found = goal.clauses[0].breach, dict[Term, tuple[Derivation, ...]]()
        given = {
            word
            for lit in wanted
            for said in (lit.predicate.word, *lit.terms)
            for word in str(said).split()
        }
        for binding, grounds in closure.matches(wanted):
            term = binding[goal.asked]
            if not isinstance(term, str) or not (
                is_amount or {*term.partition("@")[0].split()} - {"of", "that", "i", "one"} <= given
            ):
                found.setdefault(term, grounds)
        grounds = tuple(step for steps in found.values() for step in steps)
        if not found or (conflict := _conflict(grounds, closure)):
            return Conclusion(None, conflict if found else ())
        return Conclusion(tuple(self.words.get(term, str(term)) for term in found), grounds)

    def _translation(self, statement: Statement) -> Translation | None:
        """That of the first reading which has clauses, and which the quote bears out."""
        if statement not in self._read:
            self._read[statement] = None
            for act in statement.readings(self._today):
                if not isinstance(act, Tell):
                    break
                try:
                    found = translate(act.form, statement, self._context(statement, act.form))
                except UnreadError:
                    continue
                if supports(statement.text, act.form):
                    self._read[statement] = found
                    break
        return self._read[statement]

    def _context(self, statement: Statement, claim: Form) -> Discourse:
        """ "It" is the entry's subject, or the last sentence's if that names nothing else."""
        pronouns = {part.text for part in f.walk(claim) if isinstance(part, f.Pronoun)}
        if not pronouns & {"he", "she", "it", "him", "her", "his", "its"}:
            return Discourse("", statement.names)
        chain = [statement]
        while (before := chain[-1].before) and before not in self._read and len(chain) < 20:
            chain.append(before)
        if len(chain) == 20:
            return Discourse("", statement.names)
        last = statement.before and self._translation(statement.before)
        topic = statement.topic.lower()
        if last and isinstance(last.subject, str):
            others = {t for c in last.clauses for lit in c.breach for t in lit.terms} - {
                last.subject
            }
            is_alone = not any(self._is_rival(last, term) for term in others)
            if is_alone or (topic and topic.split()[-1] in last.subject.split()):
                self.words.setdefault(last.subject, last.words.get(last.subject, last.subject))
                return Discourse(last.subject, statement.names)
            topic = ""
        self.words.setdefault(topic, statement.topic)
        return Discourse(topic, statement.names)

    @staticmethod
    def _is_rival(translation: Translation, term: Term) -> bool:
        """Whether a pronoun could mean it as well: it takes part, and is no mere place or time."""
        literals = (literal for clause in translation.clauses for literal in clause.breach)
        roles = {
            r
            for lit in literals
            for r, t in zip(lit.predicate.roles, lit.terms, strict=True)
            if t == term
        }
        return isinstance(term, str) and bool(roles - {"in", "at", "on", "from", "is", "when"})


def _falsified(goal: Translation, closure: Closure) -> tuple[Derivation, ...] | None:
    found = (grounds for clause in goal.clauses for _, grounds in closure.matches(clause.breach))
    return next(filter(None, found), None)


def _direct(goals: dict[bool, Translation], closure: Closure) -> Conclusion | None:
    proved = {value: found for value, goal in goals.items() if (found := _falsified(goal, closure))}
    if len(proved) > 1:
        standing = {
            v: grounds for v, grounds in proved.items() if not _is_overridden(grounds, closure)
        }
        if len(standing) > 1 or not standing:
            return Conclusion(None, (*proved[True], *proved[False]))
        proved = standing
    for value, grounds in proved.items():
        if _is_overridden(grounds, closure):
            return Conclusion()
        conflict = _conflict(grounds, closure)
        return Conclusion(None, conflict) if conflict else Conclusion(value, grounds)
    return None


def _opposed(
    grounds: Iterable[Derivation], closure: Closure
) -> Iterator[tuple[Derivation, Derivation]]:
    for step in in_order(*grounds):
        if step.literal and (opposite := closure.known.get(step.literal.negated())):
            yield step, opposite


def _conflict(grounds: Iterable[Derivation], closure: Closure) -> tuple[Derivation, ...]:
    pairs = _opposed(grounds, closure)
    return next((pair for pair in pairs if not _overrides(*pair)), ())


def _is_overridden(grounds: Iterable[Derivation], closure: Closure) -> bool:
    return any(_overrides(opposite, step) for step, opposite in _opposed(grounds, closure))


def _overrides(exception: Derivation, default: Derivation) -> bool:
    """ "Birds fly" yields to what is said of penguins, or of one bird. "All birds fly" does not."""
    source = default.clause and default.clause.source
    if not (isinstance(source, Statement) and default.premises and _is_default(source.text)):
        return False
    beneath = {step.literal for step in in_order(*default.premises)}
    own = {premise.literal for premise in default.premises}
    narrower = {premise.literal for premise in exception.premises}
    return narrower != own and (own < narrower or narrower <= beneath - own)


def _is_default(sentence: str) -> bool:
    from lmm_agent.semantics.word_classes import is_plural

    words = sentence.lower().split()
    return is_plural(words[0]) and "if" not in words


def _indirect(
    goals: dict[bool, Translation], clauses: list[Clause], budget: Budget
) -> Conclusion | None:
    """By contradiction, which proves nothing if the premises have one already."""
    found = {value: refute([*clauses, *goal.clauses], budget) for value, goal in goals.items()}
    proved = {value: proof for value, proof in found.items() if proof}
    if len(proved) != 1:
        return Conclusion() if proved else None
    ((value, proof),) = proved.items()
    is_used = any(
        step.clause and isinstance(step.clause.source, Statement) for step in in_order(proof)
    )
    return Conclusion(value, (proof,)) if is_used else Conclusion()


def _missing(goals: dict[bool, Translation], clauses: list[Clause], closure: Closure) -> Conclusion:
    """The one fact about the question's subject that no rule gives and that would decide it."""
    subject = goals[True].subject
    if not isinstance(subject, str) or not any(
        subject in literal.terms for literal in closure.known
    ):
        return Conclusion()
    rules = [clause for clause in clauses if isinstance(clause.source, Statement) and clause.body]
    derived = {head.predicate for clause in rules for head in clause.heads}
    wanted = (lit for clause in rules for lit in clause.body if len(lit.variables) < 2)
    candidates = dict.fromkeys(
        literal.bound(dict.fromkeys(literal.variables, subject))
        for literal in wanted
        if literal.predicate not in derived and literal.predicate not in TESTS
    )
    deciding: dict[Literal, None] = {}
    for literal in list(candidates)[:MAX_CANDIDATES]:
        if literal not in closure.known and literal.negated() not in closure.known:
            mark = closure.assume(Derivation(literal, "supposed"))
            if any(_falsified(goal, closure) for goal in goals.values()):
                deciding[literal._replace(is_positive=True)] = None
            closure.retract(mark)
    return Conclusion(missing=next(iter(deciding))) if len(deciding) == 1 else Conclusion()
