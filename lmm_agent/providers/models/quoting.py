"""Checks what a model puts in quotation marks against what it was shown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lmm_agent.core.answer import Evidence

_QUOTATION = re.compile(r'"([^"]*)"|“([^“”]*)”|^>(.+)$', re.MULTILINE)
_OMISSION = re.compile(r"\[?(?:\.\.\.|…)\]?")
_TOKEN = re.compile(r"[-−](?=\d)(?<!\w.)|\d+(?:[.,]\d+)+|[^\W_]+|[%$€£<>]")
_FEWEST_WORDS = 3  # fewer are a term or a title


def check_quotes(
    answer: str, passages: Sequence[Evidence], others: Iterable[str]
) -> tuple[list[Evidence], list[str]]:
    """Where each quote stands in the passages, and the quotes that are nowhere.

    Case, spacing and punctuation may differ. A quote from one of the ``others``, such as the
    question, is no evidence and no fault.
    """
    cited: list[Evidence] = []
    missing: list[str] = []
    said = [f" {' '.join(_words(text))} " for text in others]
    for quote, words in _quotes(answer):
        if found := next(filter(None, (_located(words, p) for p in passages)), None):
            cited.append(found)
        elif not any(f" {' '.join(words)} " in text for text in said):
            missing.append(quote)
    return cited, missing


def _quotes(answer: str) -> Iterator[tuple[str, list[str]]]:
    for match in _QUOTATION.finditer(answer):
        whole = match[match.lastindex or 0]
        if len(whole.split()) >= _FEWEST_WORDS:
            parts = ((part.strip(), _words(part)) for part in _OMISSION.split(whole))
            yield from ((part, words) for part, words in parts if words)


def _words(text: str) -> list[str]:
    return [token.casefold() for token in _TOKEN.findall(text)]


def _located(words: list[str], passage: Evidence) -> Evidence | None:
    tokens, own = list(_TOKEN.finditer(passage.quote)), _words(passage.quote)
    at = next((i for i in range(len(own)) if own[i : i + len(words)] == words), None)
    if at is None:
        return None
    start, end = tokens[at].start(), tokens[at + len(words) - 1].end()
    line = passage.line and passage.line + passage.quote.count("\n", 0, start)
    place = {"start": passage.start + start, "end": passage.start + end, "line": line}
    return replace(passage, quote=passage.quote[start:end], **place)  # type: ignore[arg-type]
