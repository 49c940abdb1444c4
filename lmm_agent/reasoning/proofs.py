"""Writes derivations as the numbered lines of a proof."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from lmm_agent.core.answer import Evidence, ProofStep
from lmm_agent.logic.clauses import TESTS, Derivation, Literal, in_order
from lmm_agent.reasoning.statements import Statement
from lmm_agent.semantics.word_classes import is_gerund, is_past, lemma_of

Words = Mapping[object, str]

_UNSAID = ("subject", "object", "is", "amount", "")


def proof_of(
    grounds: Sequence[Derivation], words: Words, *, supposed: str = "", conclusion: str = ""
) -> tuple[ProofStep, ...]:
    """The lines that lead to the ``grounds``, and then the ``conclusion`` if they do not say it."""
    lines: list[ProofStep] = []
    numbers: dict[object, int] = {}

    def line(key: object, step: ProofStep) -> int:
        if key not in numbers:
            lines.append(step)
            numbers[key] = len(lines)
        return numbers[key]

    for step in in_order(*grounds):
        source, uses = step.clause and step.clause.source, [numbers[p] for p in step.premises]
        if isinstance(source, Statement):
            uses.append(
                line(
                    source,
                    ProofStep(closed(source.text), "premise", evidence=(None, *source.quotes)[-1]),
                )
            )
        elif source == "supposed":
            uses.append(line(source, ProofStep(supposed, "supposition")))
        tests = [
            t.bound(step.binding or {})
            for t in (step.clause.breach if step.clause else ())
            if t.predicate in TESTS and step.literal not in words
        ]
        if uses and not step.premises and not tests and step.literal:
            numbers[step] = uses[0]  # the premise says it itself
            continue
        uses += (line(test, ProofStep(_compared(test, words), "meaning")) for test in tests)
        if step.literal is None:
            line(step, ProofStep("That is a contradiction.", "inference", tuple(sorted(set(uses)))))
        elif step.kind == "supposed":
            line(step, ProofStep(f"Suppose that {sentence(step.literal, words)}.", "supposition"))
        else:
            said = closed(sentence(step.literal, words))
            line(
                step, ProofStep(said, "inference" if uses else "meaning", tuple(sorted(set(uses))))
            )
    last = sorted({numbers[step] for step in grounds})
    if conclusion and (len(last) > 1 or grounds[-1].literal is None):
        lines.append(ProofStep(conclusion, "inference", tuple(last)))
    return tuple(lines)


def premises_of(grounds: Sequence[Derivation]) -> list[Statement]:
    """The statements on which the derivations rest, each once."""
    sources = (step.clause.source for step in in_order(*grounds) if step.clause)
    return list(dict.fromkeys(source for source in sources if isinstance(source, Statement)))


def quotes_of(statements: Sequence[Statement]) -> tuple[Evidence, ...]:
    return tuple(dict.fromkeys(quote for statement in statements for quote in statement.quotes))


def closed(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")


def _compared(test: Literal, words: Words) -> str:
    amount, bound = (words.get(term, "it") for term in test.terms)
    return closed(f"{amount} is {'' if test.is_positive else 'not '}{bound}")


def sentence(literal: Literal, words: Words, *, is_question: bool = False) -> str:
    """A literal in English, with no capital or full stop: "the cat does not chase Bo"."""
    if literal in words:
        return words[literal]
    predicate = literal.predicate
    fillers = {
        role: words.get(term, str(term))
        for role, term in zip(predicate.roles, literal.terms, strict=True)
    }
    own = next((role for role in ("is", "subject", "object") if role in fillers), "")
    subject, written = fillers.pop(own, "it"), words.get(predicate, predicate.word)
    verb, _, particle = written.partition(" ")
    is_many = subject in ("you", "we")
    be = "are" if is_many else "is"
    if own == "is":
        helper, main, plain = be, written or predicate.word, ""
    elif predicate.word == "be":
        helper, main, plain = be, "", ""
    elif own == "object" or is_gerund(verb):
        helper, main, plain = be, written, ""
    else:
        base = lemma_of(verb, "verb") if verb != "have" else verb
        helper = "did" if is_past(verb) else "do" if is_many else "does"
        main, plain = (
            f"{base} {particle}",
            f"{_third(base) if helper == 'does' else verb if helper == 'did' else base} {particle}",
        )
        plain = "" if helper == "did" and verb.endswith("n") else plain  # "written", "born"
    if predicate.modal:
        helper, main, plain = (
            "can" if predicate.modal == "may" else predicate.modal,
            main if plain else f"be {main}",
            "",
        )
    rest = " ".join(
        _adjunct(role, fillers[role])
        for role in sorted(fillers, key=lambda r: not r.startswith("object"))
    )
    if is_question:
        said = f"{helper} {subject} {main} {rest}"
    elif plain and literal.is_positive:
        said = f"{subject} {plain} {rest}"
    else:
        said = f"{subject} {helper} {'' if literal.is_positive else 'not'} {main} {rest}"
    return " ".join(said.split())


def _adjunct(role: str, filler: str) -> str:
    name, _, counted = role.rstrip("'").partition("#")
    if name == "ago":
        return f"{filler} ago"
    word = (
        ""
        if name.startswith(("~", "amount")) or name in _UNSAID
        else {"when": "in", "where": "in", "how": "for"}.get(name, name)
    )
    return f"{word} {filler} {counted and _third(counted)}"


def _third(word: str) -> str:
    """With the "s" of "she flies", which is that of plurals too."""
    if word == "have":
        return "has"
    return re.sub(r"(?<=[^aeiou])y$", "ie", word) + (
        "es" if re.search(r"(?:[sxzo]|[cs]h)$", word) else "s"
    )
