"""Reads a message as clauses, each with its force.

Chat is seldom whole sentences, and a clause's force shows in its first few words. So this reads
no further, and what a clause says is left to the chart or to a tool's parameters.
A set of words is an ``int`` with one bit for each position.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from operator import attrgetter
from typing import NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.annotator import SpanKind, annotate
from lmm_agent.language.terms import Token, split_words
from lmm_agent.semantics.forces import (
    REQUESTS,
    ClauseBody,
    Force,
    attributes,
    force_of,
    is_base_verb,
    is_habit,
    is_inverted,
    is_liking,
    subordination,
)
from lmm_agent.semantics.preambles import (
    Preamble,
    act_phrases,
    act_words,
    opens_request,
    phrase_end,
    read_frame,
)

_SENTENCE_END = re.compile(r"[.!?;]\S*\s|\n")
_PAUSE = re.compile(r"[,:]|\s[-–—]+\s|[–—]\s|—")
_START, _END, _WORD = attrgetter("start"), attrgetter("end"), attrgetter("word")
_SHARING = {(verb, article) for verb in ("has", "have") for article in ("a", "an")}  # a subject
_Opening = tuple[int, Preamble, bool]


class MessageClause(NamedTuple):
    """The words from ``start`` up to ``end``. Its own begin ``at`` the one after its frame.

    One that ``continues`` another, as "and Lima" does, has the force of that one.
    """

    start: int
    at: int
    end: int
    force: Force
    is_asked: bool  # with "could you", "I want" or the like
    opens_sentence: bool
    corrects: bool = False
    is_question: bool = False  # it opens with a question word or an auxiliary
    continues: bool = False

    @property
    def mask(self) -> int:
        return (1 << self.end) - (1 << self.start)

    @property
    def is_request(self) -> bool:
        return self.force in REQUESTS


@dataclass(frozen=True, slots=True)
class Utterance:
    """A message, word by word. ``gaps[i]`` is the text before word ``i``; the last is the rest."""

    text: str
    tokens: list[Token]
    words: tuple[str, ...]
    gaps: list[str]
    quotes: list[tuple[int, int]]
    quoted: int
    clauses: list[MessageClause]

    def positions(self, start: int, end: int) -> tuple[int, int]:
        """The first and the past-the-last word that touch ``text[start:end]``."""
        return _positions(self.tokens, start, end)

    def written(self, first: int, last: int) -> str:
        """The text of these words as it was typed."""
        return self.text[self.tokens[first].start : self.tokens[last - 1].end]

    def quote(self, mask: int) -> str:
        """A set of words for a reply: each run of them in quotation marks."""
        return ", ".join(f'"{self.written(first, last)}"' for first, last in runs(mask))

    def without(self, first: int, last: int) -> str:
        """The text less these words, and less the mark that set them off."""
        before = self.text[: self.tokens[first].start].rstrip(" ,;-–—")
        after = self.text[self.tokens[last - 1].end :]
        return before + after if before else after.lstrip(" ,;.!?")

    def sentence(self, at: int) -> tuple[int, int]:
        """The first and the past-the-last word of the sentence around a word."""
        starts = [clause.start for clause in self.clauses if clause.opens_sentence]
        index = bisect_right(starts, at)
        return starts[index - 1], starts[index] if index < len(starts) else len(self.words)

    def clause(self, at: int) -> MessageClause:
        """The clause around a word."""
        return self.clauses[bisect_right(self.clauses, at, key=_START) - 1]

    def waits(self, clause: MessageClause) -> bool:
        """Whether a clause opens with "then" or the like."""
        in_order = act_phrases("in_order")
        frame = range(clause.start, clause.at)
        return any(phrase_end(self.words, at, in_order) > at for at in frame)

    def is_joined(self, at: int) -> bool:
        """Whether a word follows the one before it with no punctuation but a hyphen."""
        return 0 < at < len(self.words) and self.gaps[at] in (" ", "-")


def span(first: int, last: int) -> int:
    """The set of the words from ``first`` up to ``last``."""
    return (1 << last) - (1 << first) if last > first else 0


def members(mask: int) -> Iterator[int]:
    """The positions in a set, in order."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def runs(mask: int) -> Iterator[tuple[int, int]]:
    """The first and past-the-last position of each unbroken run in a set."""
    return zip(members(mask & ~(mask << 1)), members(mask << 1 & ~mask), strict=True)


def read_message(text: str) -> Utterance:
    """The words and clauses of a message. A quotation has no clauses of its own."""
    tokens = split_words(text)
    words = tuple(map(_WORD, tokens))
    edges = zip((0, *map(_END, tokens)), (*map(_START, tokens), len(text)), strict=True)
    gaps = [text[start:end] for start, end in edges]
    quotes = [(quote.start, quote.end) for quote in annotate(text, kinds={SpanKind.QUOTATION})]
    quoted = 0
    for start, end in quotes:
        quoted |= span(*_positions(tokens, start, end))
    clauses: list[MessageClause] = []
    openings = _with_words(list(_openings(words, gaps, quoted)), len(words))
    ends = [*(start for start, _, _ in openings[1:]), len(words)]
    for (start, frame, opens), end in zip(openings, ends, strict=False):
        last = next(members(quoted & span(frame.at, end)), end) if quoted else end
        marks = gaps[end].rstrip()  # a question mark inside a closing quotation mark is not ours
        is_queried = marks.endswith("?") if quoted >> (end - 1) & 1 else "?" in marks
        own = ClauseBody(tokens[frame.at : last], words[frame.at : last], is_queried)
        force, is_asked = force_of(frame, own), bool(frame.force)
        if frame.force == "wish" and is_liking(tokens[start : frame.at]):
            force, is_asked = "report", False
        is_question = force == "question" and not is_asked and is_inverted(own.words)
        clause = MessageClause(
            start, frame.at, end, force, is_asked, opens, frame.corrects, is_question
        )
        clauses.append(clause if opens else _after(clauses[-1], clause, tokens, words, gaps))
    clauses = _scoped(_reported(clauses, words), words) if clauses[1:] else clauses
    return Utterance(text, tokens, words, gaps, quotes, quoted, clauses)


def _positions(tokens: list[Token], start: int, end: int) -> tuple[int, int]:
    return bisect_right(tokens, start, key=_END), bisect_left(tokens, end, key=_START)


def _openings(words: tuple[str, ...], gaps: Sequence[str], quoted: int) -> Iterator[_Opening]:
    """Where each clause starts, with its frame and whether it opens a sentence."""
    done, condition = 0, None
    for start, word in enumerate(words):
        if start < done or (start and quoted >> start & quoted >> (start - 1) & 1):
            continue
        is_marked = gaps[start] != " "
        opens = not start or (is_marked and _ends_sentence(words[start - 1], gaps[start]))
        if (
            opens
            or (is_marked and _PAUSE.search(gaps[start]))
            or (word in _cues() and _opens_unmarked(words, start))
            or (condition is not None and _ends_condition(words, condition, start))
        ):
            frame = read_frame(words, gaps, start)
            yield start, frame, opens
            done, condition = (
                frame.at + 1,
                frame.at if opens and "if" in words[frame.at :][:1] else None,
            )
            if words[frame.at : frame.at + 2] == ("only", "if"):
                done += 1


def _with_words(openings: list[_Opening], length: int) -> list[_Opening]:
    """A last "then" or "please" is no clause."""
    start, frame, opens = openings[-1] if openings else (0, Preamble(0), True)
    is_empty = start and frame.at == length and not (opens or frame.corrects)
    return openings[:-1] if is_empty else openings


def _ends_condition(words: tuple[str, ...], start: int, at: int) -> bool:
    """Whether the order starts here in "if it is late cancel it", which has no comma."""
    auxiliaries = wordlists.function_words(word_class="auxiliaries") | {"not"}
    is_whole = not auxiliaries.isdisjoint(words[start : at - 1])
    if not is_whole or words[at - 1] in auxiliaries | act_words("determiners") | act_words(
        "subjects"
    ) | {"to"}:
        return False
    thing = "".join(words[at + 1 : at + 2])
    return is_base_verb(words[at]) and (
        thing in act_words("determiners") | {"it"} or thing.isdigit()
    )


def _reported(clauses: list[MessageClause], words: tuple[str, ...]) -> list[MessageClause]:
    """A bare order is not the speaker's own if its sentence quotes, imagines or narrates it."""
    found: list[MessageClause] = []
    is_framed = is_narrated = False
    for clause, following in zip_longest(clauses, clauses[1:]):
        if clause.opens_sentence:
            is_framed = is_narrated = False
        frame, own = words[clause.start : clause.at], words[clause.at : clause.end]
        is_bare = not clause.is_asked and {"please", "so", "but", "now"}.isdisjoint(frame)
        is_tagged = (
            following is not None
            and not following.opens_sentence
            and attributes(words[following.at : following.end], is_tag=True)
        )
        goes_on = is_narrated and not {"and", "then"}.isdisjoint(frame)
        is_told = clause.force == "order" and is_bare and (is_framed or is_tagged or goes_on)
        found.append(clause._replace(force="supposition") if is_told else clause)
        if not clause.is_request or clause.force == "fragment":
            is_imagined = phrase_end(words, clause.start, act_phrases("imagining")) == clause.end
            is_framed = is_framed or is_imagined or attributes(own)
            is_narrated = is_narrated or (clause.force == "report" and is_habit(own))
    return found


def _scoped(clauses: list[MessageClause], words: tuple[str, ...]) -> list[MessageClause]:
    """A bare "do not," forbids the next order. "Do it again and I will leave" orders nothing."""
    is_forbidden = False
    for index, clause in enumerate(clauses):
        own, following = words[clause.at : clause.end], clauses[index + 1 : index + 2]
        is_forbidden = is_forbidden and not clause.opens_sentence
        if clause.force == "order" and is_forbidden and not clause.is_asked:
            clauses[index] = clause._replace(force="prohibition")
        is_forbidden = is_forbidden or (
            own == ("do", "not") and bool(following) and following[0].continues
        )
        is_threat = any(
            words[c.start] == "and" and c.force in ("report", "supposition") for c in following
        )
        is_echo = (
            clause.force == "permission" and not clause.is_asked
        )  # "Cancel it? I never said so"
        if is_echo and any(_objects(c, words) for c in following):
            clauses[index] = clause._replace(force="question")
        if own[:1] == ("to",) and any(c.is_question and not c.opens_sentence for c in following):
            clauses[index] = clause._replace(force="supposition")  # "to close it, do I need ID?"
        again = act_phrases("again")
        if is_threat and any(phrase_end(own, at, again) > at for at in range(len(own))):
            clauses[index] = clause._replace(force="supposition")
    return clauses


def _objects(clause: MessageClause, words: tuple[str, ...]) -> bool:
    """Whether a clause after an echo turns it down: "why would I", "not a chance"."""
    opening = words[clause.at : clause.at + 2]
    is_protest = opening[:1] in (("why",), ("who",), ("no",), ("never",)) or opening == ("not", "a")
    return clause.force == "report" or is_protest


def _opens_unmarked(words: tuple[str, ...], at: int) -> bool:
    word, before = words[at], words[at - 1]
    if word in act_words("joints") or phrase_end(words, at, act_phrases("repairs")) > at:
        return True
    if word == "not":  # "order 8 not 7"
        return all(any(map(str.isdigit, "".join(s))) for s in (before, words[at + 1 : at + 3]))
    if word == "so":
        following = "".join(words[at + 1 : at + 2])
        return following in act_words("agents") | {"that", "please"} or is_base_verb(following)
    if force := subordination(words, at):
        return force != "condition" or before not in act_words("wondering")
    is_embedded = before in act_words("embedding") or before in act_words("suppositions")
    is_inverted = before in wordlists.function_words(word_class="auxiliaries") or before == "not"
    if is_embedded or is_inverted or not opens_request(words, at):
        return False
    return wordlists.function_words(word_class="interrogatives").isdisjoint(words[:at][-3:])


@cache
def _cues() -> frozenset[str]:
    """The words with which a clause can open when no mark stands before it."""
    subordinators = (act_phrases(name, "subordinators") for name in _subordinators())
    speakers = act_words("speakers", "wishes")
    return act_words("joints").union(
        ["so", "not"],
        act_phrases("repairs"),
        speakers,
        act_phrases("", "", "requests"),
        *subordinators,
    )


def _subordinators() -> list[str]:
    return list(wordlists.grammar("acts")["subordinators"])


def _ends_sentence(word: str, gap: str) -> bool:
    is_short = gap == ". " and (word == "no" or word in wordlists.word_set("abbreviations"))
    return not is_short and _SENTENCE_END.search(gap) is not None


def _after(
    before: MessageClause,
    clause: MessageClause,
    tokens: Sequence[Token],
    words: tuple[str, ...],
    gaps: Sequence[str],
) -> MessageClause:
    """A clause as the one before it in its sentence leaves it.

    A list goes on, and so does the scope of "don't", "I might" or "how do I" over "and" and "or".
    """
    joint, is_bare = words[clause.start], not clause.is_asked and not clause.corrects
    if joint == "or" and before.is_request and clause.force in ("report", "supposition"):
        return clause._replace(force="supposition")  # a threat
    is_relative = not {"that", "which", "who"}.isdisjoint(words[before.at + 1 : before.end])
    if joint == "and" and is_relative and words[clause.at : clause.at + 2] in _SHARING:
        return clause._replace(force=before.force, is_question=False, continues=True)
    if before.force == "contrast" and joint == "but":
        return clause._replace(force="correction") if clause.force == "fragment" else clause
    is_item = joint in act_words("joints") or not tokens[clause.start].text.islower()
    is_listed = clause.force == "fragment" and before.force not in ("thanks", "condition")
    is_listed = is_listed and (before.force != "report" or is_item)
    is_tied = (
        joint in ("and", "or")
        and "," not in gaps[clause.start]
        and "then" not in words[clause.start : clause.at]
    )
    is_governed = before.force in ("prohibition", "supposition", "question", "permission")
    is_told = before.force == "supposition" and ":" in gaps[clause.start]
    if is_told or (
        is_bare and (is_listed or (clause.force == "order" and is_tied and is_governed))
    ):
        return clause._replace(force=before.force, continues=True)
    return clause
