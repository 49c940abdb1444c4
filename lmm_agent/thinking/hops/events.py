"""When and where something happened to a subject: by a verb, or in the brackets after its name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain
from typing import NamedTuple

from lmm_agent.language.annotator import moments_in
from lmm_agent.language.terms import term_of, terms
from lmm_agent.semantics.predications import DONE
from lmm_agent.thinking.hops.clauses import clauses_of
from lmm_agent.thinking.hops.entry_sentences import EntrySentence
from lmm_agent.thinking.hops.findings import HopAnswer
from lmm_agent.thinking.hops.research import Research, Subject
from lmm_agent.thinking.hops.vocabulary import listed, pattern, section, take, words


class Circumstance(NamedTuple):
    """The "when" or the "where" of an event in ``vocab/relations.toml``, or of a verb."""

    event: str
    aspect: str


def circumstance_named(noun: str) -> Circumstance | None:
    """That of "place of birth"."""
    for event, said in section("events").items():
        for aspect in ("when", "where"):
            if noun in listed(said.get(aspect, "")):
                return Circumstance(event, aspect)
    return None


def take_event(text: str) -> tuple[str, str]:
    """The event that a verb of the text names, or "", and the text without the verb."""
    for event, said in section("events").items():
        verb, rest = take(text, listed(said["verbs"]))
        if verb:
            return event, rest
    return "", text


def circumstance_of(wanted: Circumstance, subject: Subject, research: Research) -> HopAnswer | None:
    """From the first sentence that gives it."""
    is_listed = wanted.event in section("events")
    said = listed(section("events")[wanted.event]["said"]) if is_listed else (wanted.event,)
    own = (
        (sentence, sentence.spelt(skeleton))
        for sentence in research.about(subject, said[-1])
        for skeleton in (() if sentence.is_owner else _stated(wanted, said, sentence))
    )
    is_made = wanted in (("founding", "when"), ("release", "when"))
    for sentence, value in chain(own, _done_to(subject, said, research) if is_made else ()):
        noun = "date" if wanted.aspect == "when" else "place"
        event = f"of the {wanted.event} of {subject.name}"
        event = event if is_listed else f"when {subject.name} {wanted.event}"
        return HopAnswer(value, f"The {noun} {event} is {value}.", (sentence.quote,))
    return None


def _done_to(
    subject: Subject, verbs: Sequence[str], research: Research
) -> Iterator[tuple[EntrySentence, str]]:
    """The date in "we launched Beacon in 2019"."""
    wanted = set(terms(" ".join(verbs)))
    for sentence in (*research.page(subject), *research.mentioning(subject, verbs[-1])):
        for verb, roles in () if wanted.isdisjoint(terms(sentence.text)) else clauses_of(sentence):
            if term_of(verb) in wanted and any(map(subject.is_called, roles.get(DONE, ()))):
                said = (*roles.get("in", ()), *roles.get("on", ()))
                yield from ((sentence, day) for day in said if day in sentence.dates)


def days_of(text: str) -> tuple[date, date]:
    """The first and the last day that a date may mean."""
    year = int(re.findall(r"\d{3,4}", text)[-1]) or 1
    for moment in moments_in(text):
        if moment.first and moment.last and moment.first.year == year:
            return moment.first, moment.last
    return date(year, 1, 1), date(year, 12, 31)


def _stated(wanted: Circumstance, said: tuple[str, ...], sentence: EntrySentence) -> Iterator[str]:
    event, aspect = wanted
    if sentence.is_opening and event in ("birth", "death"):
        part = event if aspect == "when" else f"{event}place"
        for aside in sentence.asides[:3]:
            lives = (pattern("events", name).search(aside) for name in ("life", "alive", "dead"))
            yield from filter(None, (found.groupdict().get(part) for found in lives if found))
    if sentence.is_opening and wanted == ("release", "when"):
        yield from (
            found["value"] for found in pattern("events", "dated").finditer(sentence.clause)
        )
    way = "school" if wanted == ("schooling", "where") else aspect
    asides = sentence.asides[:1] if sentence.is_opening else ()
    for clause in (sentence.clause, *asides):
        for found in pattern("events", way, said).finditer(clause):
            is_school = take(sentence.spelt(found["value"]).lower(), words("schools"))[0]
            is_borrowed = pattern("events", "borrowed").search(clause, 0, found.start())
            if (is_school or way != "school") and (clause in asides or not is_borrowed):
                yield found["value"]
