"""Who is the R of X: read from what is said about X, or about whoever is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from lmm_agent.language.terms import terms
from lmm_agent.lexicon import CORE
from lmm_agent.semantics.predications import DOER, DONE
from lmm_agent.semantics.word_classes import is_past, lemma_of
from lmm_agent.thinking.hops.clauses import clauses_of
from lmm_agent.thinking.hops.entry_sentences import EntrySentence
from lmm_agent.thinking.hops.findings import LIKELY, SURE, HopAnswer
from lmm_agent.thinking.hops.research import Research, Subject
from lmm_agent.thinking.hops.vocabulary import listed, pattern, section


@dataclass(frozen=True, slots=True)
class Role:
    """The wordings of one role, as ``vocab/relations.toml`` describes them."""

    name: str
    nouns: tuple[str, ...] = ()
    verbs: tuple[str, ...] = ()
    works: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    converse: tuple[str, ...] = ()
    sex: str = ""
    is_listed: bool = False


@lru_cache(maxsize=1 << 10)
def role_named(noun: str) -> Role:
    """Any noun is a role. One that names a doer has its verb too: "designer", "designed by"."""
    roles = section("roles")
    if own := next((r for r in roles.values() if noun in listed(r["nouns"])), None):
        said = {**roles.get(own.get("kind_of"), {}), "narrower": "", **own}
        nouns = (*listed(said["nouns"]), *listed(said["narrower"]))
        lists = (listed(said.get(name, "")) for name in ("verbs", "works", "links", "converse"))
        verbs, works, links, converse = lists
        return Role(noun, nouns, verbs, works, links, converse, said.get("sex", ""), True)
    stems = (noun[:-2], noun[:-1], noun[:-3]) if noun.endswith(("er", "or")) else ()
    verb = next((stem for stem in stems if "verb" in CORE.word_classes(stem)), "")
    return Role(noun, (noun,), (f"{noun[:-2]}ed", f"{verb}s") if verb else ())


def role_of_doer(verb: str) -> Role:
    """That of "the one who directed X"."""
    for role in section("roles").values():
        if verb in listed(role.get("verbs", "")) and lemma_of(verb, "verb") != verb:
            return replace(role_named(listed(role["nouns"])[-1]), name=f"one who {verb}")
    base = lemma_of(verb, "verb")
    forms = (verb,) if is_past(verb) else (verb, f"{base.removesuffix('e')}ed")
    return Role(f"one who {verb}", (), forms)


def role_linked_by(verb: str, preposition: str) -> str:
    """The noun for whom one does this to, or "": "manager" for "report to"."""
    for noun, role in section("roles").items():
        links = (link.partition(" ") for link in listed(role.get("links", "")))
        if any((lemma_of(own, "verb"), after) == (verb, preposition) for own, _, after in links):
            return noun
    return ""


def holders(role: Role, subject: Subject, research: Research) -> list[HopAnswer]:
    """Those named by the first sentence that says who has the role."""
    for sentence, names, confidence in _stated(role, subject, research):
        if names := [name for name in names if not subject.is_called(name)]:
            claim = f"The {role.name} of {subject.name} is {{}}."
            claim = claim.replace(" of ", " ", 1) if role.name.startswith("one who") else claim
            quotes = (sentence.quote,)
            return [HopAnswer(n, claim.replace("{}", n), quotes, (), confidence) for n in names]
    return []


_Stated = tuple[EntrySentence, list[str], float]


def _stated(role: Role, subject: Subject, research: Research) -> Iterator[_Stated]:
    own = research.entry(subject)
    yield from _by_its_own(role, own, research)
    others = [s for s in research.mentioning(subject, role.name) if s not in own]
    yield from _by_its_own(role, [s for s in others if research.is_about(s, subject)], research)
    for sentence in (*own, *others):
        for name in ("of", "possessive"):
            for found in pattern("roles", name, role.nouns).finditer(sentence.clause):
                if subject.is_called(sentence.spelt(found["owner"])):
                    yield sentence, sentence.names(found["value"]), SURE
        if sentence.is_owner or not sentence.subject:
            continue
        for name in ("is_of", "is_possessed"):
            for found in pattern("roles", name, role.nouns).finditer(sentence.clause):
                if subject.is_called(sentence.spelt(found["owner"])):
                    yield sentence, [sentence.subject], SURE
    yield from _by_label(role, research.page(subject))
    yield from _by_its_verb(role, subject, dict.fromkeys((*research.page(subject), *own, *others)))


def _by_label(role: Role, sentences: Iterable[EntrySentence]) -> Iterator[_Stated]:
    """ "Author: Ann Holt"."""
    for sentence in sentences:
        label, _, rest = sentence.stated.partition(": ")
        if sentence.spelt(label).lower() in role.nouns and not terms(re.sub(r"§\d+", "", rest)):
            yield sentence, sentence.names(rest), SURE


def _by_its_verb(
    role: Role, subject: Subject, sentences: Iterable[EntrySentence]
) -> Iterator[_Stated]:
    """The holder does one of its verbs to the subject, or the subject "reports to" the holder."""
    ways = [(lemma_of(verb, "verb"), DONE, DOER) for verb in role.verbs]
    for verb, _, preposition in (link.partition(" ") for link in role.links):
        ways.append((lemma_of(verb, "verb"), DOER, preposition or DONE))
    wanted = set(terms(" ".join(verb for verb, _, _ in ways)))
    for sentence in () if role.sex else sentences:
        for clause in () if wanted.isdisjoint(terms(sentence.text)) else clauses_of(sentence):
            for verb, given, asked in ways:
                if clause.verb == verb and any(map(subject.is_called, clause.roles.get(given, ()))):
                    yield sentence, clause.roles.get(asked, []), SURE


def _by_its_own(
    role: Role, sentences: list[EntrySentence], research: Research
) -> Iterator[_Stated]:
    for name, phrases in (("passive", role.verbs), ("owned", role.nouns), ("link", role.links)):
        for sentence in sentences if phrases else ():
            is_usable = not sentence.is_owner or name != "link"
            if is_usable and (found := pattern("roles", name, phrases).search(sentence.clause)):
                yield sentence, *_of_sex(role, name, sentence.names(found["value"]), research)
        if name == "passive":
            yield from _by_converse(role, sentences, research)
    for sentence in sentences[:1] if role.works else ():
        if found := pattern("roles", "work", role.works).search(sentence.clause):
            yield sentence, sentence.names(found["value"]), SURE


def _by_converse(
    role: Role, sentences: list[EntrySentence], research: Research
) -> Iterator[_Stated]:
    """ "She was the daughter of A and B"."""
    for sentence in sentences if role.converse else ():
        found = pattern("roles", "converse", role.converse).search(sentence.clause)
        if not found or sentence.is_owner:
            continue
        names = sentence.names(found["value"])
        if "son" in role.converse and (other := pattern("roles", "partner").match(found["rest"])):
            names += sentence.names(other["value"])
            if other["cue"] and role.sex:
                is_first = other["cue"].startswith("his") == (role.sex == "male")
                yield sentence, [names[not is_first]], SURE
        yield sentence, *_of_sex(role, "converse", names, research)


def _of_sex(role: Role, way: str, names: list[str], research: Research) -> tuple[list[str], float]:
    """Of two parents, the one whose sex the documents show, or else the father is named first."""
    if not role.sex or way == "owned":
        return names, SURE
    sexes = [_sex_of(name, research) for name in names]
    if role.sex in sexes:
        return [names[sexes.index(role.sex)]], SURE
    if len(names) != 2 or "son" not in role.converse or all(sexes):
        return [], SURE
    if any(sexes):
        return [names[sexes.index("")]], SURE
    return [names[role.sex == "female"]], LIKELY


def _sex_of(name: str, research: Research) -> str:
    """By a title in the name, or by the first word of its entry that shows it."""
    marks = {word: sex for sex, text in section("sexes").items() for word in listed(text)}
    if titled := next((marks[w] for w in re.findall(r"\w+", name.lower()) if w in marks), ""):
        return titled
    entry = research.entry(research.subject(name))
    said = (word for sentence in entry for word in re.findall(r"\w+", sentence.clause))
    return next((marks[word] for word in said if word in marks), "")


def is_mentioned(role: Role, text: str) -> bool:
    """Whether a text has one of the role's nouns."""
    found = set(terms(text))
    return any(found.issuperset(terms(noun)) for noun in role.nouns)
