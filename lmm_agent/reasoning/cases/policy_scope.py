"""What the policy as a whole says of a case: who it is for, its choices, and its definitions."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from lmm_agent.language.terms import terms
from lmm_agent.lexicon import Lexicon
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import Derivation
from lmm_agent.logic.forms import head_of
from lmm_agent.reasoning.cases.case_questions import (
    CaseQuestion,
    scope_of,
)
from lmm_agent.reasoning.cases.conditions import (
    AnyOf,
    Condition,
    Limit,
    Trait,
    all_of,
    leaves_of,
)
from lmm_agent.reasoning.cases.gists import Gist, words_of
from lmm_agent.reasoning.cases.matching import CaseFacts, Said
from lmm_agent.reasoning.cases.provisions import Provision
from lmm_agent.reasoning.cases.word_entailment import (
    is_person,
    policy_words,
    stem,
)
from lmm_agent.reasoning.constants import key_of, wording
from lmm_agent.reasoning.roles import UnreadError
from lmm_agent.reasoning.statements import Statement

MAX_CHAIN = 4
"""How many definitions may lie between the case and a provision."""

_NAMES = re.compile(r"\b(?:[A-Z]\w+, )*[A-Z]\w+,? (?:and|or) [A-Z]\w+(?= [a-z]+s\b)")


def addressed_in(provisions: Sequence[Provision], case: CaseFacts) -> frozenset[str]:
    """The nouns that the asker need not say, since the policy is about nothing else of their kind.

    They are the one kind of person that most provisions about people are about, what a series of
    bands divides up, what the title names and provisions keep coming back to, and the one period
    of its charges.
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
            for leaf in leaves_of(whole_condition(p))
            if leaf not in leaves_of(p.condition)
        )
    )
    found.update(noun for (noun, _), times in banded.items() if times > 1 and not is_person(noun))
    title = set(terms(prose[0].statement.heading.partition("\n")[0])) if prose else set()
    subjects = (p.effect.claim.subject for p in prose)
    kinds = (words_of(s) for s in subjects if key_of(head_of(s)) in policy_words("general"))
    found.update(*(kind for kind in kinds if title.issuperset(terms(" ".join(kind)))))
    periods = {word for p in prose for word in p.effect.words & policy_words("periodic")}
    found |= periods if len(periods) == 1 else set()
    uses = Counter(word for p in prose for word in words_in(p) if title.issuperset(stem(word)))
    things = (word for word, times in uses.items() if times > 2)
    return frozenset(found.union(w for w in things if "artifact" in case.lexicon.noun_classes(w)))


def is_elsewhere(
    provision: Provision, question: Gist, policy: Sequence[Provision], lexicon: Lexicon
) -> bool:
    """Whether it stands under the heading of one place, and the question names another's."""
    own = _section(provision)
    classes = lexicon.noun_classes(provision.statement.heading.lower().split()[-1]) if own else {}
    if next(iter(classes), "") not in ("artifact", "location"):
        return False
    places = (way.form for way in question.ways if way.role in ("in", "at", "on"))
    asked = set(terms(" ".join(map(wording, places))))
    said = set(terms(provision.statement.heading)) | provision.statement.terms
    return not own <= asked and any(
        section <= asked and not section <= said for section in map(_section, policy)
    )


def _section(provision: Provision) -> set[str]:
    """The terms of its last heading, unless that is the title."""
    _, *headings = provision.statement.heading.split("\n")
    return set(terms(" ".join(headings[-1:])))


def whole_condition(provision: Provision) -> Condition:
    try:
        return all_of(provision.condition, scope_of(provision, None))
    except UnreadError:
        return AnyOf(())


def conditions_of(provision: Provision, query: CaseQuestion | None = None) -> list[Trait | Limit]:
    try:
        return list(leaves_of(all_of(provision.condition, scope_of(provision, query))))
    except UnreadError:
        return []


def words_in(provision: Provision) -> frozenset[str]:
    leaves = leaves_of(provision.condition)
    said = (c.words if isinstance(c, Trait) else c.figure.anchors for c in leaves)
    return provision.effect.words.union(*said)


def choices_in(
    provisions: Sequence[Provision], unread: Sequence[Statement]
) -> list[frozenset[str]]:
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


def applied(
    provision: Provision, text: str, grounds: Sequence[Derivation], case: CaseFacts
) -> Derivation:
    others = [case.infer(statement.text, statement) for statement in provision.also]
    return case.infer(text, provision.statement, [*grounds, *others])


def classify(case: CaseFacts, definitions: list[Provision]) -> None:
    """Add to the case what the policy makes of it: "anyone under 16 is a junior member"."""
    for _ in range(MAX_CHAIN):
        before = len(definitions)
        for provision in list(definitions):
            effect, met = provision.effect, case.meets(whole_condition(provision))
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
                    Said(words, holds, applied(provision, text, met.grounds, case), True)
                )
        if len(definitions) == before:
            return
