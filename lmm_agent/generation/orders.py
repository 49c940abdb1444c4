"""Reads a prompt as an order: "write a short report on sales" is three sentences on "sales"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lmm_agent.core.errors import UsageError
from lmm_agent.language import wordlists
from lmm_agent.language.annotator import SpanKind, annotate
from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.language.questions import question_terms
from lmm_agent.language.terms import Token, split_words

USUAL_SENTENCES = 5

_AROUND_SUBJECT = " \t\r\n,.:;!?"


@dataclass(frozen=True, slots=True)
class Length:
    """How much text is wanted: the fewest whole sentences that make ``amount``."""

    amount: int = USUAL_SENTENCES
    unit: Literal["sentences", "words", "characters"] = "sentences"

    def of(self, sentence: str) -> int:
        """What the sentence adds."""
        return {"sentences": 1, "words": len(sentence.split())}.get(self.unit, len(sentence))


@dataclass(frozen=True, slots=True)
class Brief:
    """``length`` is set if a paragraph is asked for. An empty ``subject`` is all that there is."""

    subject: str
    length: Length | None = None
    is_question: bool = False
    is_invention: bool = False


def read_order(prompt: str) -> Brief:
    """What the prompt asks to have written. A prompt that orders nothing is its own subject."""
    text = without_courtesy(prompt)
    tokens = split_words(text)
    asking = wordlists.function_words(word_class="interrogatives")
    links = (at for at, token in enumerate(tokens) if token.word in listed("links") | asking)
    head = tokens[: next(links, None)]
    if _orders_invention(head):
        return Brief(text, is_invention=True)
    counted, text = _without_count(text, tokens)
    text = _with_subject_last(text)
    if (start := _subject_start(tokens := split_words(text), is_counted=bool(counted))) is None:
        is_question = "?" in prompt or any(token.word in asking for token in tokens)
        return Brief(prompt if is_question else text, counted, is_question=is_question)
    sizes = wordlists.grammar("reports")["sizes"]
    sized = (Length(sizes[token.word]) for token in tokens[:start] if token.word in sizes)
    is_paragraph = any(t.word in listed("genres") | listed("summing_verbs") for t in tokens[:start])
    is_everything = all(token.word in listed("everything") for token in tokens[start:])
    subject = "" if is_everything else text[tokens[start - 1].end if start else 0 :]
    length = counted or next(sized, Length() if is_paragraph else None)
    return Brief(subject.strip(_AROUND_SUBJECT), length)


def listed(name: str) -> frozenset[str]:
    """A list of words under ``[order]`` in ``grammars/reports.toml``."""
    return frozenset(wordlists.grammar("reports")["order"][name].split())


def _orders_invention(head: Sequence[Token]) -> bool:
    """True of "write a poem", and not of "the poem"."""
    commissions = wordlists.grammar("questions")["commissions"].split()
    is_ordered = False
    for token in head:
        if token.word == "the":
            break
        if is_ordered and token.term in question_terms("inventions"):
            return True
        is_ordered |= token.word in commissions
    return False


def _without_count(text: str, tokens: list[Token]) -> tuple[Length | None, str]:
    """The length in "a 50-word report" or "in three sentences", and the text without it."""
    units = wordlists.grammar("reports")["units"]
    numbers = {span.end: span for span in annotate(text, tokens, kinds={SpanKind.NUMBER})}
    for at, token in enumerate(tokens[1:], 1):
        unit, number = units.get(token.word.removesuffix("s")), numbers.get(tokens[at - 1].end)
        if unit is None or not (number or tokens[at - 1].word == "a"):
            continue
        start = number.start if number else tokens[at - 1].start
        before = [t for t in tokens if t.end <= start]
        if before and before[-1].word == "in" and at == len(tokens) - 1:
            start = before[-1].start
        elif not all(map(_is_framing, before)):
            continue  # "which poem has 14 lines?"
        amount = number.value if number else 1
        if not isinstance(amount, int | float) or amount < 1 or amount % 1:
            raise UsageError(f"Ask for a whole number of {unit}, from 1 up.")
        return Length(int(amount), unit), f"{text[:start]} {text[token.end :]}"
    return None, text


def _with_subject_last(text: str) -> str:
    """Turns "write a sales report for 2024" into "write a report on sales for 2024"."""
    tokens = split_words(text)
    first = next((at for at, token in enumerate(tokens) if not _is_framing(token)), 0)
    genre = next((t for t in tokens[first:] if t.word in listed("genres")), None)
    if genre is None or listed("verbs").isdisjoint(token.word for token in tokens[:first]):
        return text
    start = tokens[first].start
    if any(t.word in wordlists.function_words() for t in tokens[first:] if t.start < genre.start):
        return text
    return f"{text[:start]}{genre.text} on {text[start : genre.start].strip()}{text[genre.end :]}"


def _subject_start(tokens: Sequence[Token], *, is_counted: bool) -> int | None:
    """The number of words that frame the order, or None if they order nothing."""
    is_ordered = is_counted
    for at, token in enumerate(tokens):
        if token.word in listed("links") and is_ordered:
            return at + 1
        if not _is_framing(token):
            is_summed = any(t.word in listed("summing_verbs") for t in tokens[:at])
            return at if is_summed or is_counted else None
        is_ordered |= token.word in listed("verbs") | listed("summing_verbs") | listed("genres")
    return len(tokens) if is_ordered else None


def _is_framing(token: Token) -> bool:
    own = listed("verbs") | listed("summing_verbs") | listed("genres")
    sizes = wordlists.grammar("reports")["sizes"]
    return token.word in own or token.word in sizes or token.word in listed("fillers")
