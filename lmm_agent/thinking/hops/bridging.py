"""Answers a question that describes something without naming it.

"In what year was the band that recorded X formed?" has its words in two entries, one of which names
the other. The entry that the question does not name is the thing described.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from lmm_agent.knowledge.answers.case import BestQuote
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.query import SearchQuery
from lmm_agent.language.numbers import find_numbers
from lmm_agent.language.terms import searchable, terms, tokenize
from lmm_agent.semantics.word_classes import is_past
from lmm_agent.thinking.hops.chains import attribute_of
from lmm_agent.thinking.hops.entity_types import definition_of, is_person
from lmm_agent.thinking.hops.entry_sentences import EntrySentence, is_entry, label_of, sentences_of
from lmm_agent.thinking.hops.events import Circumstance, take_event
from lmm_agent.thinking.hops.findings import LIKELY, HopAnswer
from lmm_agent.thinking.hops.gaps import Gap
from lmm_agent.thinking.hops.mentions import Masked
from lmm_agent.thinking.hops.research import Research, Subject
from lmm_agent.thinking.hops.roles import holders, role_named, role_of_doer
from lmm_agent.thinking.hops.vocabulary import is_person_noun, pattern, words

COVERED = 0.7
"""The share of the question that the two entries must have between them."""

POOL = 5
"""How many passages of plain search are tried, besides those of the loop."""


@dataclass(frozen=True, slots=True)
class EntryLink:
    """Two entries, of which the question does not name the ``far`` one, and what ties them.

    ``cover`` is their share of the question, and ``gain`` what the second adds to the better alone.
    """

    near: Subject
    far: Subject
    tie: EntrySentence
    cover: float
    gain: float

    @property
    def finding(self) -> HopAnswer:
        claim = f"That leads from {self.near.name} to {self.far.name}."
        return HopAnswer(self.far.name, claim, (self.tie.quote,), (), LIKELY)


def links_for(query: SearchQuery, question: Masked, research: Research) -> list[EntryLink]:
    """The pairs of entries that cover the question, best first."""
    snapshot = research.corpus.snapshot
    named = [subject.passage for subject in question.subjects if subject.passage]
    ranked = [hit.passage for hit in snapshot.search(query.search_weights, POOL)]
    pool = dict.fromkeys(p for p in (*named, *research.gathered(query), *ranked) if p.opens)
    subjects = {
        p: Subject(said[0].subject, p)
        for p in pool
        if (said := sentences_of(p)) and said[0].subject
    }
    strengths = {passage: _strengths(query, passage) for passage in subjects}
    asked = set(terms(query.question.text))
    links = []
    for near, far in permutations(subjects, 2):
        is_named = far in named or asked.issuperset(terms(subjects[far].name))
        if is_named or label_of(near) == label_of(far) != "":
            continue
        tie = _naming(near, subjects[far]) or _naming(far, subjects[near])
        if tie and is_entry(far):
            cover = query.share(map(max, strengths[near], strengths[far]))
            gain = cover - max(query.share(strengths[near]), query.share(strengths[far]))
            links.append(EntryLink(subjects[near], subjects[far], tie, cover, gain))
    return sorted(links, key=lambda link: (-round(link.cover, 2), link.near.passage not in named))


def _strengths(query: SearchQuery, passage: Passage) -> list[float]:
    found = set(searchable(f"{passage.context} {passage.readable_text()}").split())
    return [concept.strength_in(found) for concept in query.concepts]


def _naming(passage: Passage, subject: Subject) -> EntrySentence | None:
    """The first sentence of the passage that has the name."""
    name = re.escape(subject.name.partition(",")[0])
    return next(
        (s for s in sentences_of(passage) if re.search(rf"(?<!\w){name}(?!\w)", s.text)), None
    )


def bridged(
    gap: Gap, links: Sequence[EntryLink], question: Masked, research: Research
) -> HopAnswer | None:
    """What is asked of the thing described, or that thing itself."""
    for link in links:
        if link.cover < max(COVERED, links[0].cover - 0.02):
            break
        for way in _WAYS if link.gain else (_itself,):
            if way is _itself and _is_only_described(question, link, research):
                continue
            for found in way(gap, link, research):
                if not set(terms(found.value)) <= set(terms(question.spelt(question.text))):
                    return replace(found, before=(link.finding,), confidence=LIKELY)
                break
    return None


def _attribute(gap: Gap, link: EntryLink, research: Research) -> Iterator[HopAnswer]:
    """Its country, or the date or place of the event whose verb is next to the gap or last."""
    wanted: Circumstance | str | None = None
    aspect = "when" if gap.word == "when" or gap.noun in ("year", "date", "month") else ""
    aspect = aspect or ("where" if gap.word == "where" or gap.noun in ("city", "town") else "")
    nearby = " ".join((*gap.before[-4:], *gap.after[:3], *gap.after[-2:]))
    if gap.noun in words("nationality") or gap.noun in words("country"):
        wanted = "country" if gap.noun in words("country") else "nationality"
    elif aspect and (event := take_event(nearby)[0]):
        wanted = Circumstance(event, aspect)
    if wanted and (found := attribute_of(wanted, (link.far, ()), research)):
        yield replace(found, value=found.value.split()[-1]) if gap.noun == "year" else found


def _holder(gap: Gap, link: EntryLink, research: Research) -> Iterator[HopAnswer]:
    """ "Who directed the film that ...", "... directed by whom", "who is the author of ..."."""
    if gap.is_attribute and is_person_noun(gap.noun):
        role = role_named(gap.noun)
    elif gap.before[-1:] == ("by",) and len(gap.before) > 1 and is_past(gap.before[-2]):
        role = role_of_doer(gap.before[-2])
    elif gap.word == "who" and gap.after[1:2] in (("the",), ("a",)) and is_past(gap.after[0]):
        role = role_of_doer(gap.after[0])
    else:
        return
    if found := holders(role, link.far, research):
        yield replace(found[0], value=" and ".join(one.value for one in found))


def _count(gap: Gap, link: EntryLink, research: Research) -> Iterator[HopAnswer]:
    """The number before what is counted, or after "population"."""
    wanted = terms(gap.noun)
    for sentence in research.entry(link.far) if wanted else ():
        for number in find_numbers(sentence.text):
            after = terms(" ".join(sentence.text[number.end :].split()[:2]))
            before = terms(" ".join(sentence.text[: number.start].split()[-2:]))
            is_figure = before[-1:] == wanted and not is_person_noun(gap.noun) and gap.is_attribute
            is_year = re.fullmatch(r"[12]\d{3}", sentence.text[number.start : number.end])
            if not is_year and ((gap.word == "how many" and wanted[0] in after) or is_figure):
                value = sentence.text[number.start : number.end]
                claim = f"For {link.far.name}, that is {value}."
                yield HopAnswer(value, claim, (sentence.quote,))


def _itself(gap: Gap, link: EntryLink, research: Research) -> Iterator[HopAnswer]:
    """The thing described, if it is of the kind that is asked for."""
    is_other = (
        gap.word in ("what", "which")
        and gap.after[:1] in (("is",), ("was",))
        and gap.after[1:2] == ("the",)
    )
    if not (gap.is_attribute or is_other) and (defined := is_of_kind(gap, link.far, research)):
        name = link.far.name
        yield HopAnswer(name, f"{name} is {defined[0]}.", (defined[1].quote,))


def named_by_its_entry(gap: Gap, case: BestQuote, research: Research) -> HopAnswer | None:
    """The subject of the quoted entry, if that has all the question and is of the asked kind."""
    passage, asked = case.best.setting.passage, case.best.query.question
    if gap.before or gap.word not in ("what", "which") or is_person_noun(gap.noun):
        return None
    if not gap.noun or case.lacking(case.in_passage) or not is_entry(passage):
        return None
    subject = Subject(sentences_of(passage)[0].subject, passage)
    if gap.is_attribute or not set(terms(subject.name)).isdisjoint(terms(asked.text)):
        return None
    if not (defined := is_of_kind(gap, subject, research)):
        return None
    quotes = tuple(dict.fromkeys((defined[1].quote, case.quote.evidence())))
    return HopAnswer(subject.name, f"{subject.name} is {defined[0]}.", quotes, (), LIKELY)


def _is_only_described(question: Masked, link: EntryLink, research: Research) -> bool:
    """Whether the far entry is "the man who ...", of whom something else is asked."""
    said = pattern("questions", "other_person").finditer(question.text.lower())
    if not any(is_person_noun(found["noun"]) for found in said):
        return False
    near, far = (definition_of(subject, research) for subject in (link.near, link.far))
    return bool(far and is_person(far[0])) and not (near and is_person(near[0]))


def is_of_kind(gap: Gap, subject: Subject, research: Research) -> tuple[str, EntrySentence] | None:
    """Its definition and the sentence of that, if it is what the question asks for."""
    if not (defined := definition_of(subject, research)):
        return None
    if gap.word in ("who", "whom") or gap.noun in ("person", "man", "woman"):
        return defined if is_person(defined[0]) else None
    if not gap.noun or gap.word == "how many":
        return None
    lexicon, said = research.corpus.lexicon, tokenize(f"{defined[0]} {subject.name}")
    heads = [phrase.split()[-1] for phrase in re.split(r",? and |, ", defined[0]) if phrase.strip()]
    is_kind = (
        {token.term for token in said}.issuperset(terms(gap.noun))
        or any(lexicon.is_a(head, gap.noun) for head in heads)
        or (is_person_noun(gap.noun) and is_person(defined[0]) and gap.noun not in words("groups"))
    )
    return defined if is_kind else None


def _of_its_kind(gap: Gap, link: EntryLink, research: Research) -> Iterator[HopAnswer]:
    """The one name in its entry that has the noun in it, or just before it: "Lake Peipus"."""
    wanted, found = terms(gap.noun), dict[str, HopAnswer]()
    for sentence in research.entry(link.far) if wanted and gap.word != "how many" else ():
        for mark in re.finditer(r"(?:(\w+) )?(§\d+)", sentence.clause):
            name = sentence.spelt(mark[2])
            is_kind = (
                wanted[0] in terms(name)[:1] + terms(name)[-1:] or terms(mark[1] or "") == wanted
            )
            if (
                is_kind
                and terms(name) != wanted
                and not link.far.is_called(name)
                and not link.near.is_called(name)
            ):
                claim = f"The {gap.noun} that is named with {link.far.name} is {name}."
                found.setdefault(name, HopAnswer(name, claim, (sentence.quote,)))
    if len(found) == 1:
        yield from found.values()


_WAYS = (_attribute, _holder, _count, _itself, _of_its_kind)
