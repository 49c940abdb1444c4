"""The stretches of a sentence that could stand alone as a short answer."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lmm_agent.knowledge.answers.candidates import CandidateQuote
from lmm_agent.knowledge.answers.segments import Segment
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.lexicon import CORE

_BREAKS = frozenset(',;:()[]"“”—|!?\n')
_LONGEST_LIST = 14


class Phrasing(NamedTuple):
    """Positions of a sentence's tokens. ``nouns`` are its noun phrases, bare and joined."""

    verbs: frozenset[int]
    function_words: frozenset[int]
    breaks: frozenset[int]
    nouns: list[range]


@lru_cache(maxsize=1 << 8)
def phrasing(s: Segment) -> Phrasing:
    """The result is shared, so callers leave it unchanged."""
    places = range(len(s.tokens))
    verbs = frozenset(at for at in places if is_verb(s, at))
    slight = frozenset(at for at in places if _is_function_word(s, at))
    breaks = frozenset(at for at in range(len(places) + 1) if _breaks_before(s, at))
    nouns: list[range] = []
    for at in places:
        if not _is_nominal(s, at, is_other=at in verbs or at in slight):
            continue
        if nouns and nouns[-1].stop == at and at not in breaks:
            nouns[-1] = range(nouns[-1].start, at + 1)
        else:
            nouns.append(range(at, at + 1))
    return Phrasing(verbs, slight, breaks, [*nouns, *_joined(s, nouns)])


def _breaks_before(s: Segment, at: int) -> bool:
    """Whether punctuation, or an end of the sentence, stands before token ``at``."""
    if not 0 < at < len(s.tokens):
        return True
    between = s.gaps[at]
    return between != ":" and (not _BREAKS.isdisjoint(between) or between in (" – ", " - "))


def is_verb(s: Segment, at: int) -> bool:
    """A guess, from the word's form and its neighbours."""
    tokens = s.tokens
    word, before = tokens[at].word, tokens[at - 1].word if at else ""
    after = tokens[at + 1].word if at + 1 < len(tokens) else ""
    hyphenated = "-" in (s.gaps[at], s.gaps[at + 1])
    determiners = wordlists.function_words(word_class="determiners") - {"that"}
    if hyphenated or before in determiners or (at and not tokens[at].text.islower()):
        return False
    if is_verb_form(word, past=True):
        return before not in ("of", "in", "with", "for", "by")
    takes_object = after in determiners and not _breaks_before(s, at + 1)
    follows_helper = before in ("to", "not", "that", "which", "who") or (
        before in wordlists.function_words(word_class="auxiliaries")
    )
    if is_verb_form(word):
        return takes_object or (follows_helper and before != "to")
    return word in wordlists.word_set("verbs") and (takes_object or follows_helper)


def _joined(s: Segment, phrases: list[range]) -> Iterator[range]:
    """Phrases with what hangs on them: "Treaty of Paris", "red, green and blue"."""
    for index, first in enumerate(phrases):
        last = first
        has_comma = False
        for phrase in phrases[index + 1 :]:
            between = [t.word for t in s.tokens[last.stop : phrase.start]]
            link = [word for word in between if word not in ("the", "a", "an")]
            comma = s.gaps[last.stop].strip() == ","
            fits = link in (["and"], ["or"]) or link == ([] if comma else ["of"])
            if not fits or phrase.stop - first.start > _LONGEST_LIST:
                break
            if not comma and _breaks_before(s, last.stop):
                break
            last, has_comma = phrase, (has_comma or comma) and link not in (["and"], ["or"])
            if not has_comma:
                yield range(first.start, last.stop)


def unasked_stretches(c: CandidateQuote) -> Iterator[range]:
    """Parts of clauses in which none of the question's words stands."""
    start, matches = 0, c.matches
    for at in sorted(phrasing(c.segment).breaks.union(matches)):
        yield trimmed(c, range(start, at))
        start = at + (at in matches)


def trimmed(c: CandidateQuote, span: range) -> range:
    """The span without function words or the question's words at its ends."""
    matches, slight = c.matches, phrasing(c.segment).function_words
    kept = [at for at in span if at not in matches and at not in slight]
    return range(kept[0], kept[-1] + 1) if kept else range(0)


def _is_function_word(s: Segment, at: int) -> bool:
    token = s.tokens[at]
    if not token.term:
        return True
    if at and not token.text.islower():
        return False
    is_quantity = token.word in wordlists.function_words(word_class="quantifiers")
    return token.word in wordlists.function_words() and not is_quantity and token.word != "one"


def _is_nominal(s: Segment, at: int, *, is_other: bool) -> bool:
    if "-" in (s.gaps[at], s.gaps[at + 1]):
        return True
    token = s.tokens[at]
    is_name = at > 0 and token.text.istitle() and bool(token.term)
    return is_name or not (is_other or CORE.is_adverb(token.word))
