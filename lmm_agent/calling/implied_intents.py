"""Which tools a message is likely to want, when it does not ask for one in that tool's words.

The evidence is each word that is, or is linked to, one of a tool's, and each value that the tool
can take. What few tools share counts for more. Nothing found here acts without a "yes".
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from lmm_agent.calling.anaphora import names_a_thing
from lmm_agent.calling.candidates import CandidateValue, union
from lmm_agent.calling.hypotheses import Hypothesis, describing_words, hypothesise
from lmm_agent.calling.implicature import may_want
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.tool_index import IN_NAME, ToolIndex
from lmm_agent.calling.vocabulary import listed, senses, verb_classes
from lmm_agent.language.terms import term_of
from lmm_agent.lexicon import Lexicon
from lmm_agent.semantics.messages import members, span

ENOUGH, CLOSE = 0.75, 0.15
"""The evidence that makes a tool likely, and how far behind the best another is still offered."""

LINKED, PER_VALUE, PER_DROPPED, PER_GAP, PER_STRANGE_WORD = 0.6, 0.45, 0.35, 0.1, 0.1
WHOLE, WHOLE_FIT, UNDECLARED = 0.2, 0.55, 2.0
MOST_READ, MOST_OFFERED = 5, 3

_LONGEST_OBJECT = 4  # words between a verb and its particle
_WORDY = ("phrase", "text", "name", "quoted")

Signs = Mapping[int, Mapping[str, float]]
"""For the place of a word, the terms that it may stand for, each with its worth."""


class Likely(NamedTuple):
    """``thing`` holds the words that may say what a call is to be about, if it lacks that.

    The tool ``is_named`` if the message has a noun of its own, and ``dropped`` quotes the values
    that it cannot use.
    """

    hypothesis: Hypothesis
    evidence: float
    thing: int
    is_named: bool
    dropped: str


def find_likely(
    message: AnalysedMessage,
    candidates: Sequence[CandidateValue],
    catalogue: ToolIndex,
    now: datetime,
) -> list[Likely]:
    """The likeliest tool, and any that are close behind it."""
    signs = _signs(message, catalogue.lexicon)
    matches: dict[int, dict[int, float]] = defaultdict(dict)
    for at, meanings in signs.items():
        for term, worth in meanings.items():
            places = catalogue.places(term)
            shared = sum(places.values()) / max(places.values(), default=1)
            for index, weight in places.items():
                found = worth * (weight / IN_NAME) ** 0.5 / shared**0.5
                matches[index][at] = max(found, matches[index].get(at, 0))
    best = heapq.nlargest(MOST_READ, matches, key=lambda i: (sum(matches[i].values()), -i))
    if any(c.kind in ("number", "code") for c in candidates):  # "is 7 on its way?"
        keyed = (i for i, p in enumerate(catalogue.profiles) if p.tool.read_only and i not in best)
        best += list(keyed)[:MOST_READ]
    likely = []
    for index in best:
        profile = catalogue.profiles[index]
        hypothesis = hypothesise(message, candidates, profile, None, (), now)
        if not catalogue.examples.speak_for(profile) and may_want(hypothesis, signs, catalogue):
            likely.append(_weighed(hypothesis, matches[index], catalogue))
    likely.sort(key=lambda one: -one.evidence)
    least = max(ENOUGH, likely[0].evidence - CLOSE) if likely else ENOUGH
    return [one for one in likely if one.evidence >= least][:MOST_OFFERED]


def _weighed(hypothesis: Hypothesis, matches: Mapping[int, float], catalogue: ToolIndex) -> Likely:
    coverage, profile = hypothesis.coverage, hypothesis.profile
    message = coverage.view.message
    typed = {o.slot: o for o in coverage.chosen if o.candidate.kind not in _WORDY and not o.doubt}
    spent = union(o.candidate for o in typed.values() if o.candidate.kind != "choice")
    by_term = {message.terms[at]: worth for at, worth in matches.items() if not spent >> at & 1}
    evidence = sum(by_term.values())
    for slot, option in typed.items():
        takers = catalogue.takers(slot.path[-1], acts=profile.acts)
        is_key = slot.role == "id" and takers == 1 and profile.tool.read_only  # "has 71 come?"
        evidence += PER_VALUE * (2 if is_key else min(option.score, 2)) / takers**0.5
    evidence += PER_VALUE * (
        profile.undoes and any(c.force == "renunciation" for c in message.clauses)
    )
    evidence += PER_VALUE * (coverage.relevance.verb == "agrees" and profile.acts)
    known = sum(1 << at for at in matches)
    strange = coverage.ignored_words & ~known
    lacks_thing = any(map(names_a_thing, hypothesis.missing))  # which a name may pick from a list
    dropped = [
        c
        for c in coverage.ignored_values
        if not (c.mask & known or (lacks_thing and c.kind == "name"))
    ]
    evidence -= PER_DROPPED * len(dropped) + PER_GAP * len(hypothesis.missing)
    evidence += WHOLE * (not (strange or dropped or hypothesis.missing))
    if not (profile.acts or profile.tool.read_only):  # it costs a "yes", and may well not tell
        evidence -= UNDECLARED * (1.25 - coverage.relevance.topic)
    evidence -= PER_STRANGE_WORD * (strange & ~_stories(message)).bit_count()
    is_whole = not (coverage.ignored or hypothesis.missing or profile.acts) and coverage.chosen[1:]
    if is_whole and hypothesis.score >= WHOLE_FIT:  # "who was the king of France in 1510?"
        evidence = max(evidence, ENOUGH)
    thing = describing_words(hypothesis) & ~known if lacks_thing else 0
    nouns = (
        at for at in matches if profile.own_words & message.senses[at].keys() - {*profile.verbs}
    )
    is_named = any(True for _ in nouns) or not profile.undoes
    return Likely(
        hypothesis, evidence, thing, is_named, message.quote(union(dropped)) if dropped else ""
    )


def _stories(message: AnalysedMessage) -> int:
    return sum(c.mask for c in message.clauses if not (c.is_request or c.force == "question"))


def _signs(message: AnalysedMessage, lexicon: Lexicon) -> Signs:
    signs = {
        at: {**_linked(message.words[at], lexicon), **message.senses[at]}
        for at in members(span(0, len(message.words)) & ~message.quoted & ~message.polite)
        if message.terms[at].isalpha()
        and (message.content >> at & 1 or message.words[at] in listed("implying", "telling"))
    }
    for first, rest, meaning in _idioms(message, lexicon):
        signs |= {at: {} for at in members(rest)}
        signs[first] = {**signs.get(first, {}), **senses(meaning, lexicon)}
    return signs


def _idioms(message: AnalysedMessage, lexicon: Lexicon) -> Iterator[tuple[int, int, str]]:
    """Each idiom, in any form and place: its first word, its other words and its meaning."""
    words = message.words
    for at, word in enumerate(words):
        for rest, meaning in _idioms_by_term(lexicon).get(message.tokens[at].term or word, ()):
            is_separable = len(rest) == 1 and rest[0] in listed("links", "particles")
            for start in range(at + 1, at + 2 + _LONGEST_OBJECT * is_separable):
                if words[start : start + len(rest)] == rest:
                    yield at, span(start, start + len(rest)), meaning


@lru_cache(maxsize=16)
def _idioms_by_term(lexicon: Lexicon) -> Mapping[str, Sequence[tuple[tuple[str, ...], str]]]:
    found = defaultdict(list)
    for entry in (*lexicon.entries("idiom"), *lexicon.entries("hint")):
        first, *rest = entry.phrase.lower().split()
        if rest:
            found[term_of(first) or first].append((tuple(rest), term_of(entry.meaning)))
    return dict(found)


@lru_cache(maxsize=1 << 12)
def _linked(word: str, lexicon: Lexicon) -> Mapping[str, float]:
    """The terms one link away: in the lists of related words, or by WordNet's common senses."""
    phrases = [*lexicon.related(word)]
    for relation in ("synonym", "derivation"):
        phrases += (link.phrase for link in lexicon.links(word, relation, rank=1))
    terms = [phrase[0] for phrase in phrases if len(phrase) == 1]
    terms += lexicon.terms(term_of(word), "hint")
    return dict.fromkeys((*terms, *sorted(verb_classes(term_of(word)))), LINKED)
