"""Answers "the R of the R of X", a hop at a time. Each hop's value is the next one's subject."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from lmm_agent.language.terms import term_of, terms
from lmm_agent.semantics.predications import DOER, predication_of
from lmm_agent.thinking.hops.clauses import clauses_of
from lmm_agent.thinking.hops.entity_types import origin_of
from lmm_agent.thinking.hops.events import (
    Circumstance,
    circumstance_named,
    circumstance_of,
    take_event,
)
from lmm_agent.thinking.hops.findings import SURE, HopAnswer
from lmm_agent.thinking.hops.mentions import MARK, Masked
from lmm_agent.thinking.hops.paths import HOLE, Hop, Path
from lmm_agent.thinking.hops.research import Research, Subject
from lmm_agent.thinking.hops.roles import Role, holders, role_named, role_of_doer
from lmm_agent.thinking.hops.vocabulary import section, take, words

MOST_HOLDERS = 3
"""How many holders of one role are followed."""

_ASPECTS = {
    "when": ("when", "what year", "which year", "what date", "which date", "what day"),
    "where": ("where", *(f"{w} {n}" for w in ("what", "which") for n in ("city", "town", "place"))),
}

Reached = tuple[Subject, tuple[HopAnswer, ...]]
"""A subject, and the finding that led to it unless the question names it."""


def roles_of(hop: Hop) -> list[Role]:
    """One role, or the several that "grandfather" is made of."""
    if hop.is_verb:
        return [role_of_doer(hop.word)]
    chain = section("chains").get(hop.word, hop.word)
    return [role_named(noun.strip()) for noun in chain.split(",")]


def follow(start: Subject, hops: Sequence[Hop], research: Research) -> list[Reached]:
    """Everyone whom the hops lead to."""
    reached: list[Reached] = [(start, ())]
    for role in (role for hop in hops for role in roles_of(hop)):
        found = [
            (subject, replace(holder, before=before))
            for subject, before in reached
            for holder in holders(role, subject, research)
            if not start.is_called(holder.value)
        ]
        reached = [
            (research.subject(holder.value, f"{role.name} {subject.name}"), (holder,))
            for subject, holder in found[:MOST_HOLDERS]
        ]
    return reached


def is_bare(rest: str) -> bool:
    """Whether nothing is asked beyond the description itself: "who is X?"."""
    return bool(
        re.fullmatch(rf"(?i)(?:(?:who|what)(?:'s| is| was| are| were) |name )?{HOLE}\W*", rest)
    )


def split_attribute(path: Path) -> tuple[tuple[Hop, ...], Circumstance | str | None]:
    """The hops to a subject, and the circumstance, "nationality" or "country" that is asked of it.

    That is None unless it accounts for every word of the question.
    """
    hops, rest = path.hops, path.rest.lower().replace(HOLE.lower(), "")
    last = hops[-1].word if hops else ""
    aspect, unasked = next(
        (
            (a, left)
            for a, asking in _ASPECTS.items()
            for said, left in [take(rest, asking)]
            if said
        ),
        ("", rest),
    )
    if named := "nationality" if last in words("nationality") else circumstance_named(last):
        return (hops, None) if terms(unasked) else (hops[:-1], named)
    event, left = take_event(unasked)
    if event and aspect and not terms(left):
        return hops, Circumstance(event, aspect)
    for wanted in ("nationality", "country"):
        said, left = take(rest, (f"{w} {n}" for w in ("what", "which") for n in words(wanted)))
        if said and not terms(take(left, words("belonging"))[1]):
            return hops, wanted
    return hops, None


def attribute_of(
    wanted: Circumstance | str, reached: Reached, research: Research
) -> HopAnswer | None:
    subject, before = reached
    if isinstance(wanted, Circumstance):
        found = circumstance_of(wanted, subject, research)
    elif origin := origin_of(subject, research):
        found, countries = origin
        if wanted == "country":
            found = replace(found, value=" and ".join(dict.fromkeys(countries.values())))
    else:
        found = None
    return found and replace(found, before=before)


def asked_of(rest: str, reached: Reached, question: Masked, research: Research) -> HopAnswer | None:
    """The rest of the question, put as a plain one. Its quote must be about the subject."""
    subject, before = reached
    if found := _circumstance(rest, reached, research):
        return found
    text = MARK.sub(lambda m: subject.name if m[0] == HOLE else question.spelt(m[0]), rest)
    reading = research.corpus.read(text, subject.passage)
    answer = reading.answer
    research.steps += answer.trace
    if not (answer.answered and reading.case) or subject.is_called(str(answer.value)):
        return None
    quote = answer.evidence[0]
    is_its_own = any(
        said.quote.source == quote.source
        and said.quote.start < quote.end
        and quote.start < said.quote.end
        for said in research.entry(subject)
    )
    is_named = set(terms(subject.name)) <= set(terms(quote.quote))
    if not (is_its_own or is_named) or reading.case.lacking(reading.case.found):
        return None
    value = str(answer.value)
    lacking = reading.case.lacking(reading.case.best.mentions)
    if reading.case.quote.parts[1:] and any(not concept.is_name for concept in lacking):
        value = " ".join(quote.quote.split())  # the span may be from another of its sentences
    if set(terms(value)) <= set(terms(question.spelt(question.text))):
        value = " ".join(quote.quote.split())  # a span that repeats the question is none
    claim = f'The answer to "{text}" is: {value.rstrip(".")}.'
    return HopAnswer(value, claim, answer.evidence, before, min(answer.confidence, SURE))


def _circumstance(rest: str, reached: Reached, research: Research) -> HopAnswer | None:
    """The name or date for "where does she live?" or "when did he join?"."""
    subject, before = reached
    asked = predication_of(rest, is_question=True) if len(terms(rest)) == 2 else None
    if not (asked and asked.subject == HOLE and asked.asked in _ASPECTS) or asked.is_negated:
        return None
    for sentence in research.entry(subject):
        for verb, roles in (
            clauses_of(sentence) if term_of(asked.verb) in terms(sentence.text) else ()
        ):
            said = [value for word in ("in", "at", "on") for value in roles.get(word, ())]
            said = [one for one in said if (one in sentence.dates) == (asked.asked == "when")]
            if verb == asked.verb and said and any(map(subject.is_called, roles.get(DOER, ()))):
                claim = f"For {subject.name}, that is {said[0]}."
                return HopAnswer(said[0], claim, (sentence.quote,), before)
    return None


def answers_to(path: Path, question: Masked, research: Research) -> list[HopAnswer]:
    """One finding for each holder of whom the documents tell what is asked."""
    hops, wanted = split_attribute(path)
    if wanted:
        found = [attribute_of(wanted, one, research) for one in follow(path.start, hops, research)]
        if wanted and any(found):
            return _with_years(list(filter(None, found)), path)
        if isinstance(wanted, str) or wanted.event in ("birth", "death"):
            return []  # no looser reading finds what those patterns do not
    reached = follow(path.start, path.hops, research) if path.hops and hops == path.hops else []
    if is_bare(path.rest) and reached:
        return [before[0] for _, before in reached]
    rest = path.rest
    if (
        not reached
        and len(path.hops) > 1
        and not path.hops[-1].is_verb
        and path.hops[-1].word not in section("chains")
    ):
        rest = rest.replace(HOLE, f"the {path.hops[-1].word} of {HOLE}")  # "the salary of"
        noun = path.hops[-1].word
        reached = [] if role_named(noun).is_listed else follow(path.start, path.hops[:-1], research)
        owned = [_owned(noun, one, research) for one in reached if is_bare(path.rest)]
        if any(owned):
            return list(filter(None, owned))
    return list(filter(None, (asked_of(rest, one, question, research) for one in reached)))


def _owned(noun: str, reached: Reached, research: Research) -> HopAnswer | None:
    """The value in "her extension is 4410"."""
    subject, before = reached
    for sentence in (one for one in research.about(subject, noun) if one.is_owner):
        is_named = set(terms(noun)) <= set(terms(sentence.text))
        said = predication_of(sentence.text.rstrip(".")) if is_named else None
        own = said and [term for term in terms(said.subject) if term not in terms(subject.name)]
        if said and own == terms(noun) and said.complement and not said.is_negated:
            claim = f"The {noun} of {subject.name} is {said.complement}."
            return HopAnswer(said.complement, claim, (sentence.quote,), before)
    return None


def _with_years(found: list[HopAnswer], path: Path) -> list[HopAnswer]:
    """Only the year of a date, if that is what is asked for."""
    if "year" not in path.rest.lower():
        return found
    return [replace(one, value=one.value.split()[-1]) for one in found]
