"""What the opening of an entry says that its subject is: its kinds, and its country."""

from __future__ import annotations

import re

from lmm_agent.thinking.hops.countries import countries_in, nationalities_in
from lmm_agent.thinking.hops.entry_sentences import EntrySentence
from lmm_agent.thinking.hops.findings import HopAnswer
from lmm_agent.thinking.hops.research import Research, Subject
from lmm_agent.thinking.hops.vocabulary import is_person_noun, pattern

_COPULA = re.compile(r" (?:is|was|are|were) (?=an? |the |one )")


def definition_of(subject: Subject, research: Research) -> tuple[str, EntrySentence] | None:
    """Such as "a Swiss poet and critic", and the sentence that says so."""
    for sentence in research.about(subject, ""):
        found = pattern("events", "kind").search(sentence.clause)
        if found and not sentence.is_owner:
            return sentence.spelt(found["value"]), sentence
    return None


def is_person(definition: str) -> bool:
    return bool(callings_in(definition))


def callings_in(definition: str) -> list[str]:
    """The phrases in it that name a kind of person, with no capitalised word."""
    phrases = re.split(r",? and |, ", definition)
    nouns = (
        [w for w in phrase.split() if w.islower() and w not in ("a", "an", "the")]
        for phrase in phrases
    )
    kept = ([w for w in phrase if not nationalities_in(w.title())] for phrase in nouns)
    return [" ".join(phrase) for phrase in kept if phrase and is_person_noun(phrase[-1].strip("."))]


def origin_of(subject: Subject, research: Research) -> tuple[HopAnswer, dict[str, str]] | None:
    """The words that say which country it is of, each with the country.

    A person's is an adjective. Where they worked or were born is no nationality.
    """
    if not (defined := definition_of(subject, research)):
        return None
    definition, sentence = defined
    predicate = _COPULA.split(sentence.text, maxsplit=1)[-1]
    said = nationalities_in(predicate)
    found = {word: country for word, country in said.items() if word.lower() in definition.lower()}
    found = found or countries_in(definition)
    if not found and not is_person(definition):
        found = countries_in(predicate)
    if not found:
        return None
    value = "-".join(found)
    claim = f"{subject.name} is of {' and '.join(dict.fromkeys(found.values()))}."
    return HopAnswer(value, claim, (sentence.quote,)), found
