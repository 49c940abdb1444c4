"""Puts the results of earlier goals into the wording of a later one, as values and never as words.

A result may come from a document or a tool. So only a number or a date goes in bare. Text goes in
quotation marks, inside which nothing is read as a command. A record, a list or a table stays out
of the wording, and goes to the tool as an object.
"""

from __future__ import annotations

import json
import re
import reprlib
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from numbers import Number
from typing import Any, NamedTuple

from lmm_agent.core.answer import Answer
from lmm_agent.core.call import ToolCall
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.core.plain import plain_data
from lmm_agent.language import wordlists
from lmm_agent.language.annotator import AMOUNTS, SpanKind, annotate
from lmm_agent.maths import is_maths
from lmm_agent.planning.goal import PLACEHOLDER, REFERENCE
from lmm_agent.planning.passing import GoalRequest, as_worded
from lmm_agent.planning.placeholders import (
    Bindings,
    UnusableResultError,
    has_text,
    text_of,
    value_of,
)
from lmm_agent.semantics.messages import Utterance, read_message
from lmm_agent.semantics.preambles import index_phrases, phrase_end

STAND_IN = "2"
"""Takes the place of a result that is not known yet, to see how the rest would be read."""

_QUOTATION_MARKS = ("{}", '"{}"', "“{}”")  # none first, since the goal may have its own


class Mention(NamedTuple):
    """``text[start:end]`` stands for the earlier ``result`` of that number."""

    start: int
    end: int
    result: int


def question_of(scope: Bindings, now: datetime, *, as_text: bool = False) -> GoalRequest:
    """What a goal asks. Raises ``UnusableResultError``.

    ``as_text`` is for a language model, which gets objects as JSON.
    """
    goal = scope.goal
    if goal.call is not None:
        call = ToolCall(goal.call.name, scope.filled(goal.call.arguments))
        return GoalRequest(goal.description[:MAX_QUESTION_CHARS], call=call)
    results = list(scope.answers)
    marks = list(filter(goal.refers, REFERENCE.finditer(goal.description)))
    found = [] if marks else mentions(goal.description, len(results), now)
    for mark in marks:
        if mark[1] != "item" and not mark[2]:
            results.append(scope.answers[int(mark[1] or 0)])
        elif (value := scope.value(mark)) is None:
            raise UnusableResultError(f"{mark[0]} is None.")
        else:
            results.append(Answer(answered=True, text="", value=value, kind="tool"))
        found.append(Mention(*mark.span(), len(results) - 1))
    return _worded(goal.description, found, results, scope.task, now, as_text=as_text)


def _worded(
    text: str,
    found: Sequence[Mention],
    results: Sequence[Answer],
    task: str,
    now: datetime,
    *,
    as_text: bool = False,
) -> GoalRequest:
    is_calculation = bool(found) and is_maths(filled(text, found, STAND_IN), now=now)
    request, done, texts, objects, exact = "", 0, [], [], []
    for number, mention in enumerate(found):
        request += text[done : mention.start].replace("{task}", task)
        value, done = _value(results[mention.result]), mention.end
        if isinstance(value, Decimal | datetime) and not is_calculation:
            exact.append(value)
            value = as_worded(value)
        if not has_text(value):
            if not (as_text or is_calculation):
                objects.append(value)
                continue
            value = json.dumps(plain_data(_dumped(value)), ensure_ascii=False)
        if is_calculation and not _is_text(value):
            request += _operand(value)
        elif not (_is_text(value) or _is_code(value, results[mention.result])):
            request += text_of(value)
        else:
            rest = filled(text, found[number + 1 :], STAND_IN)[done:]
            request += _quoted(text_of(value), request, rest)
        texts.append(text_of(value))
    request += text[done:].replace("{task}", task)
    if len(found) == 1 and not is_calculation and (amount := _with_unit(results[found[0].result])):
        measured = filled(text, found, amount)  # "convert the result to feet"
        is_last = not text[found[0].end :].strip(" .?!")  # else a unit may follow: "{} minutes"
        request = measured if is_last or is_maths(measured, now=now) else request
    # Or the documents would be searched for "20 cents times 3", and something would be found.
    if is_calculation and not is_maths(request, now=now):
        raise UnusableResultError(f"It cannot be worked out with {' and '.join(map(repr, texts))}.")
    return GoalRequest(request, tuple(objects), exact=tuple(exact))


def continued(text: str, last: Answer, now: datetime) -> str | None:
    """The calculation that "double that" or "times 12" makes of the ``last`` answer, if any."""
    lists, words = wordlists.grammar("planning")["results"], text.split()
    while words and words[0].lower().rstrip(",") in lists["openings"].split():
        del words[0]
    if not (words and last.answered) or last.value is None or _is_text(last.value):
        return None
    if words[0].lower() in lists["operators"].split():
        words.insert(0, "that")
    text = " ".join(words)
    if PLACEHOLDER.search(text) or not (found := mentions(text := spelt_out(text, now), 1, now)):
        return None
    try:
        problem = _worded(text, found, [last], "", now, as_text=True).text
    except UnusableResultError:
        return None
    return problem if is_maths(problem, now=now) else None


def spelt_out(text: str, now: datetime, *, trusts_pronouns: bool = False) -> str:
    """The text with ``{}`` for a result that it only implies, as "multiply by 4" does."""
    onward: str = wordlists.grammar("planning")["results"]["onward"] + text
    if mentions(text, 1, now) or is_maths(text, now=now):
        return text
    if is_maths(onward.replace("{}", STAND_IN, 1), now=now):
        return onward
    if not trusts_pronouns:
        return text
    wording = read_message(text)
    found = [m for m, _ in _phrases(wording, "amounts")]
    found = found or [m for m, end in _phrases(wording, "pronouns") if _ends_phrase(wording, end)]
    return filled(text, found[:1], "{}")


def mentions(text: str, count: int, now: datetime) -> list[Mention]:
    """Where a goal that comes after ``count`` others speaks of their results."""
    marks = [mark for mark in PLACEHOLDER.finditer(text) if count and mark[1] != "task"]
    if marks or count != 1:
        return [Mention(*mark.span(), int(mark[1] or 0)) for mark in marks]
    wording = read_message(text)
    if found := [m for m, end in _phrases(wording, "phrases") if _ends_phrase(wording, end)]:
        return found
    pronouns = [mention for mention, _ in _phrases(wording, "pronouns")]
    return pronouns if pronouns and is_maths(filled(text, pronouns, STAND_IN), now=now) else []


def filled(text: str, found: Sequence[Mention], value: str) -> str:
    """The text with the same value for each mention."""
    for mention in reversed(found):
        text = text[: mention.start] + value + text[mention.end :]
    return text


def _phrases(wording: Utterance, name: str) -> Iterator[tuple[Mention, int]]:
    phrases = index_phrases(wordlists.grammar("planning")["results"][name].split(","))
    for at, token in enumerate(wording.tokens):
        if (end := phrase_end(wording.words, at, phrases)) > at and not wording.quoted >> at & 1:
            yield Mention(token.start, wording.tokens[end - 1].end, 0), end


def _ends_phrase(wording: Utterance, end: int) -> bool:
    if not wording.is_joined(end):
        return True
    word, lists = wording.words[end], wordlists.grammar("planning")["results"]
    if word in lists["qualifiers"].split():
        return "".join(wording.words[end + 1 : end + 2]).isdigit()  # "take the result from 100"
    prepositions = wordlists.function_words(word_class="prepositions")
    return word in prepositions or word in lists["operators"].split()


def _value(answer: Answer) -> object:
    if (value := value_of(answer)) is None:
        raise UnusableResultError("The goal before it gave no result to use.")
    return answer.text if answer.value is None else value


def _dumped(value: Any) -> object:
    if hasattr(value, "header") and hasattr(value, "rows"):
        return [value.header, *value.rows]
    return value.model_dump() if hasattr(value, "model_dump") else value


def _with_unit(answer: Answer) -> str:
    """A calculated value with its unit, which only the answer's text has. "" if it has none."""
    amounts = annotate(answer.text, kinds=AMOUNTS - {SpanKind.DURATION})
    if answer.kind != "maths" or not amounts or not amounts[-1].unit:
        return ""
    return f"{answer.value}{answer.text[amounts[-1].number_end :]}"


def _is_text(value: object) -> bool:
    if not isinstance(value, str):
        return not (isinstance(value, Number | date) or hasattr(value, "free_symbols"))
    amounts = annotate(value, kinds=AMOUNTS - {SpanKind.DURATION})
    return not any((s.start, s.end) == (0, len(value)) and s.value is not None for s in amounts)


def _is_code(value: object, answer: Answer) -> bool:
    """Digits that a program holds as a string, such as "007", are not a quantity."""
    return isinstance(value, str) and value.isdigit() and answer.kind == "tool"


def _operand(value: object) -> str:
    """In brackets unless it is one term: with -3, "{}^2" is 9."""
    is_one_term = isinstance(value, date) or re.fullmatch(r"[\w.,% $€£]+", str(value))
    return str(value) if is_one_term else f"({value})"


def _quoted(value: str, before: str, after: str) -> str:
    """The value in marks that hold it whole, as the reader of requests will see them."""
    for marks in _QUOTATION_MARKS:
        start = len(before) + marks.index("{")
        wording = read_message(before + marks.format(value) + after)
        is_held = any(low <= start and start + len(value) <= high for low, high in wording.quotes)
        # A request that is all in quotation marks is read as if it had none.
        if is_held and wording.quoted.bit_count() < len(wording.words):
            return marks.format(value)
    raise UnusableResultError(
        f"The text {reprlib.repr(value)} cannot be quoted there, and might be read as a command."
    )
