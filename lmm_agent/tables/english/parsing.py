"""Reads a question as the best sequence of phrases that the grammar allows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.negation import negations
from lmm_agent.tables.english import bounds, figures, filters, phrases, rankings, standards
from lmm_agent.tables.english.chart import Chart, Edge
from lmm_agent.tables.english.linking import link
from lmm_agent.tables.english.meanings import Figure, Filter, GroupTest, Mention, Ranking
from lmm_agent.tables.english.schema import Schema
from lmm_agent.tables.english.words import Word, gap_words, nouns, quoted

RULES = (bounds, figures, filters, phrases, rankings, standards)
"""The modules that give the grammar's rules their meanings. Importing them registers those."""

# What a word scores when a rule passes over it, and when it is left between phrases.
TIGHT, LOOSE, VERB = 0.28, 0.08, -0.3
IDLE, UNUSED, UNUSED_NEGATION = 0.3, -0.5, -2.5
PHRASE = -0.4
"""Makes one long phrase better than two short ones."""
OPENING = 0.5
"""A noun right after "what" or "which" is probably what is asked for, not part of a filter."""


@dataclass(frozen=True, slots=True)
class Parse:
    """The phrases of a question, and every link that was considered on the way."""

    question: str
    schema: Schema
    words: tuple[Word, ...]
    phrases: tuple[Edge, ...]
    links: tuple[Edge, ...]
    score: float

    def text(self, start: int, end: int) -> str:
        return quoted(self.question, self.words[start:end])

    def unused(self) -> list[int]:
        """The places of the words that are in no phrase and could have meant something."""
        used = {at for phrase in self.phrases for at in range(phrase.start, phrase.end)}
        left = (at for at in range(len(self.words)) if at not in used)
        return [at for at in left if not is_idle(self.words[at]) or self._matters(at)]

    def _is_state(self, at: int) -> bool:
        """After "out of", a bare singular is a state ("stock"), and "the dogs" a set of rows."""
        if at >= len(self.words) or any(e.symbol == "VALUE" and e.start == at for e in self.links):
            return False
        word = self.words[at]
        return word.word.isalpha() and not (is_idle(word) or word.word.endswith("s"))

    def _is_degree(self, at: int) -> bool:
        """Whether a bare "the most" follows, which would count rows if its verb were dropped."""
        after = next((phrase for phrase in self.phrases if phrase.start >= at), None)
        ranking = after.meaning if after and after.start <= at + 1 else None
        return isinstance(ranking, Ranking) and ranking.key is None and ranking.sense != "merit"

    def _matters(self, at: int) -> bool:
        """Whether a word that is mostly idle means something here: "the cost", "the us"."""
        word = self.words[at]
        if word.word == "only" and at:  # "the only one" adds nothing, but "found only on" does
            is_fragment = len(self.phrases) == 1 and self.phrases[0].end == at  # "in May only"
            return not is_fragment and self.words[at - 1].word not in gap_words("only_after")
        if word.word == "time" and at == 1 and self.words[0].word == "what":
            return True
        if word.word == "out" and [w.word for w in self.words[at + 1 : at + 2]] == ["of"]:
            return self._is_state(at + 2)
        if word.term in gap_words("turnout") and all(w.is_mark for w in self.words[at + 1 :]):
            used = {p.meaning.facet for p in self.phrases if isinstance(p.meaning, Filter)}
            states = (f for f in self.schema.facets if f.flag or f.is_milestone or f.is_a("state"))
            return any(facet not in used for facet in states)
        if word.term in gap_words("measuring") and self._is_degree(at + 1):
            return True
        if not at and word.term in nouns("columns", "money"):  # "value by site"
            return any(after.word in ("by", "per") for after in self.words[1:2])
        if not at and word.word.endswith("ing") and len(self.words) > 1:  # "spending by month"
            return word.term in gap_words("verbs") and self.words[1].word in ("by", "per", "on")
        if not at or self.words[at - 1].word not in gap_words("before_nouns"):
            return False
        is_verb = self.words[at - 1].word == "many" and not word.word.endswith(
            "s"
        )  # "many live in"
        is_verb &= any(p.start > at and isinstance(p.meaning, Filter) for p in self.phrases)
        is_noun = word.term in gap_words("verbs") and not (is_verb or is_vague(word))
        return word.word == "us" or is_noun


def parse(question: str, words: Sequence[Word], schema: Schema, today: date) -> Parse:
    words, links = link(question, words, schema, today)
    glue = {at: score for at, word in enumerate(words) if (score := _glue(word)) is not None}
    glue |= {at: TIGHT for at, word in enumerate(words[1:]) if _is_short_form(words[at], word)}
    negated = (
        at for at, word in enumerate(words[:-1], 1) if word.word == "not"
    )  # "haven't I read"
    glue |= {at: TIGHT for at in negated if words[at].word in gap_words("speakers")}
    chart = Chart(schema, len(words), links, glue)
    opening = _opening(words, links)
    best: list[tuple[float, tuple[Edge, ...]]] = [(0.0, ())] * (len(words) + 1)
    for at in reversed(range(len(words))):
        score, rest = best[at + 1]
        best[at] = score + _left_out(words[at]), rest
        for edge in chart.phrases(at):
            if isinstance(edge.meaning, GroupTest) and (
                at in (0, opening) or words[at].word == "how"
            ):
                continue  # "how many orders over 100" asks for a count, and does not test one
            score, rest = best[edge.end]
            score += edge.score + PHRASE + (OPENING if at == opening and _is_ask(edge) else 0)
            if score > best[at][0] + 1e-9:
                best[at] = score, (edge, *rest)
    return Parse(question, schema, tuple(words), best[0][1], tuple(links), best[0][0])


def is_idle(word: Word) -> bool:
    """Whether the word can be left out of any question without changing what it asks."""
    if word.is_mark:
        return word.word not in "<>≤≥"
    is_listed = word.word in gap_words("glue") or word.word in gap_words("filler")
    return is_listed or word.term in gap_words("verbs")


def is_vague(word: Word) -> bool:
    is_participle = is_verb_form(word.word, past=True) and word.word != word.term
    return is_participle or word.word in gap_words("filler") or word.word in gap_words("glue")


def _glue(word: Word) -> float | None:
    if word.word in gap_words("tight"):
        return TIGHT
    if word.word in gap_words("glue"):
        return LOOSE
    return VERB if word.term in gap_words("verbs") else None


def _is_short_form(word: Word, following: Word) -> bool:
    """Whether this is the full stop in "Pos. is 3" or "No. 5", which ends no sentence."""
    return word.word == "." and not following.text[:1].isupper()


def _left_out(word: Word) -> float:
    if word.word in negations("verbal") or word.word == "no":
        return UNUSED_NEGATION
    return IDLE if is_idle(word) else UNUSED


def _opening(words: Sequence[Word], links: Sequence[Edge]) -> int | None:
    """Where the noun after the first question word would start."""
    asks = [edge for edge in links if edge.symbol == "MARK" and edge.meaning in ("ask", "who")]
    if not asks:
        return None
    at = min(asks, key=lambda edge: (edge.start, -edge.end)).end
    columns = [edge for edge in links if edge.symbol == "COLUMN"]
    starts = {edge.start for edge in columns if edge.score > 1}
    starts |= {edge.start for edge in links if edge.symbol == "_WITH"}
    while at < len(words) and at not in starts and words[at].word in gap_words("opening"):
        at += 1
    named = {edge.start for edge in links if edge.symbol in ("ROWS", "COLUMN", "VALUE")}
    for edge in (edge for edge in columns if edge.start == at and edge.meaning.facets[0].flag):
        is_longest = all(other.end <= edge.end for other in columns if other.start == at)
        if is_longest and (edge.end in named or words[at - 1].word == "who"):
            return None  # "which churned customers", "who churned"
    return at


def _is_ask(edge: Edge) -> bool:
    meaning = edge.meaning
    if isinstance(meaning, Mention):
        return bool(meaning.facets)
    return isinstance(meaning, Figure | Ranking)
