"""The stretches of a sentence that could stand alone as a short answer."""

from __future__ import annotations

from collections.abc import Iterator

from lmm_agent.knowledge.answers.candidates import Candidate
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form

_BREAKS = frozenset(',;:()[]"“”—|!?\n')
_LONGEST_LIST = 14


def breaks_before(c: Candidate, at: int) -> bool:
    """Whether punctuation, or an end of the sentence, stands before token ``at``."""
    if not 0 < at < len(c.tokens):
        return True
    between = c.gap(at)
    return between != ":" and (not _BREAKS.isdisjoint(between) or between in (" – ", " - "))


def is_verb(c: Candidate, at: int) -> bool:
    """A guess, from the word's form and its neighbours."""
    tokens = c.tokens
    word, before = tokens[at].word, tokens[at - 1].word if at else ""
    after = tokens[at + 1].word if at + 1 < len(tokens) else ""
    hyphenated = "-" in (c.gap(at), c.gap(at + 1))
    determiners = wordlists.function_words(word_class="determiners") - {"that"}
    if hyphenated or before in determiners or (at and not tokens[at].text.islower()):
        return False
    if is_verb_form(word, past=True):
        return before not in ("of", "in", "with", "for", "by")
    takes_object = after in determiners and not breaks_before(c, at + 1)
    follows_helper = before in ("to", "not", "that", "which", "who") or (
        before in wordlists.function_words(word_class="auxiliaries")
    )
    if is_verb_form(word):
        return takes_object or (follows_helper and before != "to")
    return word in wordlists.word_set("verbs") and (takes_object or follows_helper)


def noun_phrases(c: Candidate) -> list[range]:
    """Runs of nouns and adjectives."""
    runs: list[range] = []
    for at in range(len(c.tokens)):
        if not _is_nominal(c, at):
            continue
        if runs and runs[-1].stop == at and not breaks_before(c, at):
            runs[-1] = range(runs[-1].start, at + 1)
        else:
            runs.append(range(at, at + 1))
    return runs


def joined(c: Candidate, phrases: list[range]) -> Iterator[range]:
    """Phrases with what hangs on them: "Treaty of Paris", "red, green and blue"."""
    for index, first in enumerate(phrases):
        last = first
        has_comma = False
        for phrase in phrases[index + 1 :]:
            between = [t.word for t in c.tokens[last.stop : phrase.start]]
            link = [word for word in between if word not in ("the", "a", "an")]
            comma = c.gap(last.stop).strip() == ","
            fits = link in (["and"], ["or"]) or link == ([] if comma else ["of"])
            if not fits or phrase.stop - first.start > _LONGEST_LIST:
                break
            if not comma and breaks_before(c, last.stop):
                break
            last, has_comma = phrase, (has_comma or comma) and link not in (["and"], ["or"])
            if not has_comma:
                yield range(first.start, last.stop)


def unasked_stretches(c: Candidate) -> Iterator[range]:
    """Parts of clauses in which none of the question's words stands."""
    start = 0
    for at in range(len(c.tokens) + 1):
        if at in c.matches or breaks_before(c, at):
            yield trimmed(c, range(start, at))
            start = at + (at in c.matches)


def trimmed(c: Candidate, span: range) -> range:
    """The span without function words or the question's words at its ends."""
    kept = [at for at in span if at not in c.matches and not _is_function_word(c, at)]
    return range(kept[0], kept[-1] + 1) if kept else range(0)


def _is_function_word(c: Candidate, at: int) -> bool:
    token = c.tokens[at]
    if not token.term:
        return True
    if at and not token.text.islower():
        return False
    is_quantity = token.word in wordlists.function_words(word_class="quantifiers")
    return token.word in wordlists.function_words() and not is_quantity and token.word != "one"


def _is_nominal(c: Candidate, at: int) -> bool:
    if "-" in (c.gap(at), c.gap(at + 1)):
        return True
    token = c.tokens[at]
    is_name = at > 0 and token.text.istitle() and bool(token.term)
    return is_name or not (
        _is_function_word(c, at) or c.query.lexicon.is_adverb(token.word) or is_verb(c, at)
    )
