"""What can be learnt from a request that was misunderstood, and from what was meant by it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from lmm_agent.core.call import ToolCall
from lmm_agent.language.terms import Token, split_words, word_terms
from lmm_agent.semantics.messages import read_message
from lmm_agent.teaching.examples import taught
from lmm_agent.teaching.lessons import Lesson, key_of

_LONGEST_DEFINED = 4  # words


def stated(text: str, call: ToolCall) -> dict[str, Any]:
    """The arguments that stand in the text. Any other belongs to this one occasion."""
    places = taught(Lesson(text, call)).places
    return {place.parameter: call.arguments[place.parameter] for place in places}


def unknown_word(text: str, refusals: Sequence[str], meant: str) -> str:
    """The words of the text that all its refusals quote, if ``meant`` is to replace just those."""
    found = (re.findall(r'"([^"]+)"', refusal) for refusal in refusals)
    named = [{q for q in quotes if f" {key_of(q)} " in f" {key_of(text)} "} for quotes in found]
    quoted = set.intersection(*filter(None, named)) if any(named) else set()
    if len(quoted) != 1:
        return ""
    (word,) = quoted
    rest, opening = set(word_terms(text)) - set(word_terms(word)), read_message(meant).clauses[:1]
    is_asked = any(clause.force in ("order", "wish", "question") for clause in opening)
    is_whole_request = not rest or is_asked or not rest.isdisjoint(word_terms(meant))
    return "" if is_whole_request else word


def reworded(text: str, meant: str) -> tuple[str, str] | None:
    """The one run of words that ``meant`` has changed, and what it has in their place."""
    old, new = split_words(text), split_words(meant)
    gone, come = _unshared(old, new), _unshared(new, old)
    if not gone or not come or len(gone) > _LONGEST_DEFINED:
        return None
    if any(token.term in _terms(new) for token in gone) or (
        len(gone) < len(old) and not _terms(old) & _terms(new)
    ):
        return None
    if any(
        token.term[:1].isdigit()
        or (token.text[0].isupper() and token.start and not token.text.isupper())
        for token in gone
    ):
        return None  # "no, I meant 2021" or "Bob" changes the subject, and defines nothing
    return text[gone[0].start : gone[-1].end], meant[come[0].start : come[-1].end]


def _unshared(tokens: Sequence[Token], others: Sequence[Token]) -> Sequence[Token]:
    """From the first to the last content word that the others lack."""
    places = [
        at for at, token in enumerate(tokens) if token.term and token.term not in _terms(others)
    ]
    return tokens[places[0] : places[-1] + 1] if places else ()


def _terms(tokens: Sequence[Token]) -> set[str]:
    return {token.term for token in tokens} - {""}
