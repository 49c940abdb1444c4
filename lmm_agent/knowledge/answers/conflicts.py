"""Signs that a sentence is about a sibling of the thing asked, though most of its words match."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from lmm_agent.knowledge.answers import phrases
from lmm_agent.knowledge.answers.candidates import CandidateQuote, once
from lmm_agent.knowledge.answers.cues import after_cue, is_numeral, listed_words, points_back
from lmm_agent.knowledge.answers.segments import label_terms
from lmm_agent.knowledge.query import Concept
from lmm_agent.knowledge.subjects import heading_terms
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.names import name_words
from lmm_agent.language.questions import Expected, Question, question_terms
from lmm_agent.language.terms import Token

_OTHER_SIDE = {"above": "below", "below": "above"}
_SHORT_QUESTION = 4  # topic words


class Conflict(NamedTuple):
    """What the sentence has in place of what the question has, each as it is written."""

    said: str
    asked: str


@once
def sibling_in(c: CandidateQuote) -> Conflict | None:
    """The first sign that the candidate speaks of another product, version or kind of person."""
    found = zip(c.query.concepts, c.in_context, strict=True)
    lacking = {one.term: one for one, strength in found if not (strength or one.is_light)}
    others = _other_versions(c), _other_kinds(c, lacking), _other_qualifiers(c, lacking)
    return next(chain(*others, _other_owners(c), _narrower_things(c)), None)


def other_side_in(c: CandidateQuote) -> Conflict | None:
    """It says "up to £500" where the question says "over £500"."""
    question = c.query.question
    if question.expected is Expected.YES_OR_NO:
        return None  # then the limit is the answer
    if not c.query.has_figure:
        return None
    for side, at in _bounds(question.tokens):
        figure = question.tokens[at]
        said = {s for s, i in _bounds(c.tokens) if c.tokens[i].term == figure.term}
        if said and side not in said and not _names_side(c, side):
            return Conflict(f"{_OTHER_SIDE[side]} {figure.text}", f"{side} {figure.text}")
    return None


def gives_the_other_side(c: CandidateQuote) -> bool:
    """It goes on with "Larger claims ..." after a sentence on those "up to £500"."""
    if not (c.previous and other_side_in(c.previous)):
        return False
    return any(_names_side(c, side) for side, _ in _bounds(c.query.question.tokens))


def _bounds(tokens: Sequence[Token]) -> list[tuple[str, int]]:
    """Each figure that is given as a limit, with the side of it that is meant."""
    found = ((side, at) for side in _OTHER_SIDE for at in after_cue(tokens, side))
    negations = wordlists.function_words(word_class="negations")
    return [
        (side, at)
        for side, at in found
        if is_numeral(tokens[at]) and negations.isdisjoint(t.word for t in tokens[:at])
    ]


def _names_side(c: CandidateQuote, side: str) -> bool:
    return bool(after_cue(c.tokens, side) or after_cue(c.tokens, "otherwise"))


def _other_versions(c: CandidateQuote) -> Iterator[Conflict]:
    """ "HTTP/2" for "HTTP/3". "Python 3.11" is a case of "Python 3"."""
    for name, figure in c.query.question.numbered:
        if name.term not in c.terms or name.word in name_words("calendar"):
            continue
        said = [
            (before, after)
            for before, after in pairwise(c.tokens)
            if before.term == name.term and not before.text.islower() and after.text[0].isdigit()
        ]
        given = [after.term for _, after in said]
        if said and not any(f"{one}.".startswith(f"{figure.term}.") for one in given):
            asked = c.query.question.text[name.start : figure.end]
            yield Conflict(c.text[said[0][0].start : said[0][1].end], asked)


def _other_kinds(c: CandidateQuote, lacking: dict[str, Concept]) -> Iterator[Conflict]:
    """ "Employees" for "contractors"."""
    for term, concept in lacking.items():
        if others := c.query.lexicon.alternatives(term) & c.terms:
            said = (t for at, t in enumerate(c.tokens) if t.term in others and at not in c.matches)
            yield from (Conflict(token.text, concept.written) for token in said)


def _other_qualifiers(c: CandidateQuote, lacking: dict[str, Concept]) -> Iterator[Conflict]:
    """ "The Basic plan" for "the Pro plan": the noun is there, always after another word."""
    question = c.query.question
    for qualifier, noun in question.qualified:
        if not (qualifier.term in lacking and noun.term in c.terms):
            continue
        if c.previous and points_back(c) and qualifier.term in c.previous.terms:
            continue
        uses = [i for i, token in enumerate(c.tokens) if token.term == noun.term]
        if uses and all(_is_qualified(c, i) for i in uses):
            other, said = c.tokens[uses[0] - 1 : uses[0] + 1]
            is_named = not qualifier.text.islower() and not other.text.islower()
            may_be_slip = qualifier.word[:2] == other.word[:2]
            if not may_be_slip and (is_named or _is_surely_meant(c, lacking[qualifier.term])):
                asked = question.text[qualifier.start : noun.end]
                yield Conflict(c.text[other.start : said.end], asked)


def _other_owners(c: CandidateQuote) -> Iterator[Conflict]:
    """ "The size of a pack" for "the size of a repository": the noun is always something else's."""
    question = c.query.question
    if not question.owned or len(c.query.topic) > _SHORT_QUESTION:
        return
    noun, owner = question.owned
    if noun.term not in c.terms or noun.term in question_terms("classifiers"):
        return
    wanted, passage = {token.term for token in owner}, c.setting.passage
    subject = (passage.title, *passage.headings, *passage.entries)[-1]
    is_named = not wanted.isdisjoint(c.terms)
    if not (is_named or wanted.isdisjoint(label_terms(subject))):
        return
    uses = [at for at, token in enumerate(c.tokens) if token.term == noun.term]
    owners = [_owner_after(c, at, may_refer=not is_named) for at in uses]
    said = {c.matches[at].term for span in owners for at in span if at in c.matches}
    if uses and all(owners) and wanted.isdisjoint(said):
        first, last = c.tokens[uses[0]], c.tokens[owners[0][-1]]
        yield Conflict(c.text[first.start : last.end], question.text[noun.start : owner[-1].end])


def _owner_after(c: CandidateQuote, at: int, *, may_refer: bool) -> range:
    """The noun phrase of a following "of", with what hangs on it. "Of the ..." may refer back."""
    words = [token.word for token in c.tokens[at + 1 : at + 3]]
    refers = not listed_words("pointers").isdisjoint(words) or (may_refer and "the" in words)
    if words[:1] != ["of"] or refers:
        return range(0)
    following = (span for span in phrases.phrasing(c.segment).nouns if 1 < span.start - at <= 3)
    span = max(following, key=len, default=range(0))
    is_value = any(is_numeral(c.tokens[i]) for i in span)  # "a size of 8 kB"
    return range(at + 2, span.stop) if span and not is_value else range(0)


def _narrower_things(c: CandidateQuote) -> Iterator[Conflict]:
    """ "User mapping" for "user": the heading and the sentence have the noun only in a compound."""
    passage = c.setting.passage
    compounds = _compounds(passage.title, *passage.headings[-1:])
    for concept in c.query.topic if compounds else ():
        if concept.word_class != "noun" or concept.is_name or concept.term not in c.terms:
            continue
        uses = [at for at, token in enumerate(c.tokens) if token.term == concept.term]
        is_bound = (
            (concept.term, after.term) in compounds and at + 1 not in c.matches
            for at in uses
            for after in c.tokens[at + 1 : at + 2] or c.tokens[at:]
        )
        if uses and all(is_bound):
            first, last = c.tokens[uses[0] : uses[0] + 2]
            if _is_head(c.query.question, concept.term) and last.text.islower():
                yield Conflict(c.text[first.start : last.end], concept.written)


@lru_cache(maxsize=1 << 10)
def _compounds(*labels: str) -> frozenset[tuple[str, str]]:
    return frozenset(pair for label in labels for pair in pairwise(heading_terms(label)))


def _is_head(question: Question, term: str) -> bool:
    """Whether it ends a noun phrase of the question that opens with a determiner."""
    tokens, determiners = question.tokens, wordlists.function_words(word_class="determiners")
    at = next(at for at, token in enumerate(tokens) if token.term == term)
    is_owner = tokens[at].text.lower().endswith(("'s", "’s"))
    is_last = not any(after.term for after in tokens[at + 1 : at + 2])
    return at > 0 and tokens[at - 1].word in determiners - {"the"} and (is_owner or is_last)


def _is_surely_meant(c: CandidateQuote, qualifier: Concept) -> bool:
    """A long question may put any word otherwise. In a short one, each word is meant."""
    concepts = c.query.concepts
    length = sum(not concept.is_light for concept in concepts)
    is_nearby = c.setting.mentions[concepts.index(qualifier)]
    return length <= (_SHORT_QUESTION // 2 if is_nearby else _SHORT_QUESTION)


def _is_qualified(c: CandidateQuote, at: int) -> bool:
    if not at or at - 1 in c.matches or c.gap(at) != " ":
        return False
    before = c.tokens[at - 1]
    is_plain = before.word in wordlists.function_words() or is_numeral(before)
    is_subject = is_verb_form(c.tokens[at].word) and phrases.is_verb(c.segment, at)
    return not (is_plain or is_subject or phrases.is_verb(c.segment, at - 1))
