"""Checks a quote's roles by the shared grammar, where it reads both the question and the quote."""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.core.answer import Answer, Step
from lmm_agent.knowledge.answers.extraction import Extraction
from lmm_agent.language.terms import is_identifier
from lmm_agent.logic.acts import Act, Ask, Tell
from lmm_agent.logic.clauses import Literal
from lmm_agent.reasoning.roles import UnreadError
from lmm_agent.reasoning.statements import readings_of
from lmm_agent.reasoning.translation import Translation, translate
from lmm_agent.thinking.hops.vocabulary import ANY_DAY

MOST_WORDS = 25
"""A longer quote is left to the check by word order."""


def checked(plain: Extraction) -> Answer | None:
    """A refusal if a name has another role, or the answer with what fills the asked role."""
    if not (plain.answer.answered and plain.case) or plain.case.best.text.count(" ") >= MOST_WORDS:
        return None
    named_concepts = (c for c in plain.query.concepts if c.is_name and not is_identifier(c.term))
    if not (names := {concept.written.lower() for concept in named_concepts}):
        return None
    question = _translated(plain.query.question.text, Ask)
    said = question and question.asked is not None and _translated(plain.case.best.text, Tell)
    if not (question and said):
        return None
    facts = [
        clause.heads[0] for clause in said.clauses if len(clause.heads) == 1 and not clause.body
    ]
    for goal in (literal for clause in question.clauses for literal in clause.breach):
        wanted = _roles(goal)
        named = {r: t for r, t in wanted.items() if not names.isdisjoint(str(t).split())}
        stated = [
            _roles(f) for f in facts if f.predicate.word == goal.predicate.word and f.is_positive
        ]
        stated = [roles for roles in stated if named and set(named.values()) <= set(roles.values())]
        agreeing = [roles for roles in stated if named.items() <= roles.items()]
        if stated and not agreeing and all(named.keys() <= roles.keys() for roles in stated):
            name = question.words.get(term := next(iter(named.values())), term)
            reason = f'The closest passage has "{name}" in another role than the question does.'
            return Answer.refusal(reason, related=plain.answer.evidence)
        role = next((r for r, term in wanted.items() if term == question.asked), "")
        fillers = [said.words.get(roles[role], "") for roles in agreeing if role in roles]
        if len(fillers) == 1 and fillers[0][:1].isupper() and fillers[0] in plain.case.best.text:
            step = Step("roles", f"{fillers[0]} is the {role} of {goal.predicate.word}")
            return replace(plain.answer, value=fillers[0], trace=(step,))
    return None


def _roles(literal: Literal) -> dict[str, object]:
    return dict(zip(literal.predicate.roles, literal.terms, strict=True))


def _translated(text: str, kind: type[Act]) -> Translation | None:
    act = next(iter(readings_of(text, ANY_DAY)), None)
    if not (isinstance(act, kind) and isinstance(act, Ask | Tell)):
        return None
    try:
        return translate(act.form, is_true=kind is Tell, is_question=kind is Ask)
    except UnreadError:
        return None
