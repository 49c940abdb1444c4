"""Questions that take two readings: two in one, or the difference between two things."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise, zip_longest

from lmm_agent.core.answer import Answer, Evidence
from lmm_agent.knowledge.answers.case import BestQuote
from lmm_agent.knowledge.answers.cues import listed_words
from lmm_agent.knowledge.answers.extraction import Corpus, Extraction
from lmm_agent.knowledge.answers.related import distinct
from lmm_agent.knowledge.answers.topics import (
    loose_pronoun,
    match_request,
    subject_of,
    with_subject,
)
from lmm_agent.knowledge.passages import Passage
from lmm_agent.language import wordlists
from lmm_agent.language.terms import tokenize

MOST_PARTS = 4

_ARTICLE = re.compile(r"^(?:an?|the) ", re.IGNORECASE)
_SUBJECT_REACH = 3  # words from the start of a clause


def parts_of(text: str) -> list[str]:
    """The questions in "who runs it and when does it open?". "Who and when ...?" is one."""
    if "?" not in text.rstrip("? ") and "and" not in text.lower():
        return [text.rstrip(", ")]
    tokens, cuts = tokenize(text), [(0, 0)]
    asks = wordlists.function_words(word_class="interrogatives")
    opens = asks | set(wordlists.grammar("questions")["polar"].split())
    if not tokens or tokens[0].word not in opens:
        return [text]
    for at, (before, token) in enumerate(pairwise(tokens[:-1]), start=1):
        is_joined = before.word == "and" and token.word in asks
        is_next = "?" in text[before.end : token.start] and token.word in opens
        is_whole = any(t.term for t in tokens[:at] if t.start >= cuts[-1][1])
        if (is_joined or is_next) and is_whole:
            cuts.append((before.start if is_joined else token.start, token.start))
    ends = [*(end for end, _ in cuts[1:]), len(text)]
    return [text[start:end].rstrip(", ") for (_, start), end in zip(cuts, ends, strict=True)]


def each_part(parts: Sequence[str], corpus: Corpus, near: Passage | None) -> list[Extraction]:
    """Each is read as a follow-up of the one before."""
    readings: list[Extraction] = []
    for part in parts:
        if readings and (pronoun := loose_pronoun(query := corpus.interpret(part))):
            part = with_subject(query, pronoun, subject_of(readings[-1].query) or pronoun.text)
        readings.append(reading := corpus.read(part, near))
        near = reading.case.best.setting.passage if reading.case else near
    return readings


def comparison(sides: Sequence[str], corpus: Corpus) -> list[Extraction]:
    """A passage that sets the two against each other, or else what each of them is."""
    both = corpus.read(f"difference between {sides[0]} and {sides[1]}")
    if both.answer.answered and both.case and _contrasts(both.case, sides):
        return [both]
    asked = [f"define {side}" for side in _in_full(sides, corpus)]
    readings = each_part(asked, corpus, None)
    if not readings[0].answer.answered and readings[1].answer.answered:
        readings = each_part(asked[::-1], corpus, None)[::-1]
    if len({r.case.best.text for r in readings if r.case and r.answer.answered}) == len(sides):
        return readings
    related = chain(both.answer.evidence, both.answer.related[:1], _closest(readings))
    reason = f'No passage clearly tells "{sides[0]}" from "{sides[1]}".'
    refusal = Answer.refusal(reason, related=distinct(related), trace=both.answer.trace)
    return [replace(both, answer=refusal)]


def referred_to(reading: Extraction, corpus: Corpus) -> list[Extraction]:
    """An entry that only says "See X" is answered by the entry of X."""
    case = reading.case
    found = match_request("compounds", "reference", case.best.text) if case else None
    if not (case and found and len(case.quote.parts) == 1):
        return []
    return [corpus.read(f"define {found['target']}", case.best.setting.passage, but=case.best.text)]


def together(readings: Sequence[Extraction]) -> Answer:
    """One answer if each part has one. Otherwise a refusal that names the first that has none."""
    answers = [reading.answer for reading in readings]
    if len(answers) == 1:
        return answers[0]
    trace = tuple(step for answer in answers for step in answer.trace)
    if refused := next((reading for reading in readings if not reading.answer.answered), None):
        reason = f'No answer to "{refused.query.question.text}". {refused.answer.text}'
        return Answer.refusal(reason, related=distinct(_closest(readings)), trace=trace)
    texts = dict.fromkeys(answer.text for answer in answers)
    return Answer(
        answered=True,
        text="\n\n".join(text for text in texts if not any(text in o != text for o in texts)),
        value=[answer.value for answer in answers],
        kind="document",
        confidence=min(answer.confidence for answer in answers),
        evidence=tuple(dict.fromkeys(e for answer in answers for e in answer.evidence)),
        trace=trace,
    )


def _in_full(sides: Sequence[str], corpus: Corpus) -> list[str]:
    """ "Hard links" and "soft links", for "hard" and "soft links"."""
    one, other = (_ARTICLE.sub("", side) for side in sides)
    qualifier, _, noun = other.partition(" ")
    is_qualifier = "adjective" in corpus.lexicon.word_classes(one.lower())
    is_shared = noun and " " not in one and is_qualifier and one.lower() != qualifier.lower()
    return [f"{one} {noun}" if is_shared else one, other]


def _closest(readings: Sequence[Extraction]) -> list[Evidence]:
    lists = [reading.answer.evidence[:1] or reading.answer.related for reading in readings]
    return [quote for row in zip_longest(*lists) for quote in row if quote]


def _contrasts(case: BestQuote, sides: Sequence[str]) -> bool:
    """Whether each side is the subject of a clause of the quote, or its heading names both."""
    wanted = [[token.term for token in tokenize(side) if token.term] for side in sides]
    own = [set(one) - set(other) or set(one) for one, other in (wanted, wanted[::-1])]
    heading = {token.term for token in tokenize("".join(case.best.setting.passage.headings[-1:]))}
    if all(heading.issuperset(side) for side in own):
        return True
    subjects: list[set[str]] = []
    for part in case.quote.parts:
        for at, token in enumerate(part.tokens):
            is_turn = token.word in listed_words("contrasts") or ";" in part.gap(at)
            if not at or is_turn:
                clause = [
                    t.term
                    for t in part.tokens[at:]
                    if t.term and t.word not in listed_words("contrasts")
                ]
                subjects.append(set(clause[:_SUBJECT_REACH]))
    places = [{n for n, words in enumerate(subjects) if words & side} for side in own]
    return all(places) and len(places[0] | places[1]) > 1
