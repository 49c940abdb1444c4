"""Tells, with no parsing, what kind of request a text is: most need no proof."""

from __future__ import annotations

import re

from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_closing, without_greeting
from lmm_agent.language.sentences import sentence_spans
from lmm_agent.language.terms import terms

MAX_PREMISES = 400
"""How many sentences a request may state."""


def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(wordlists.table("reasoning")["requests"][name], re.IGNORECASE)


def is_why(text: str) -> bool:
    return bool(_pattern("why").fullmatch(text.strip(" .?!")))


def yes_or_no(text: str) -> bool | None:
    """What a bare reply says, if it is one."""
    said = without_closing(text).strip(" .!")
    return (
        True
        if _pattern("yes").fullmatch(said)
        else False
        if _pattern("no").fullmatch(said)
        else None
    )


def is_first_person(text: str) -> bool:
    return bool(_pattern("speaker").search(text))


def is_reply(text: str) -> bool:
    """Whether it could give a fact that was asked for, rather than ask or order something new."""
    is_figure = (
        len(text.split()) <= 4
        and bool(_pattern("figure").match(text))
        and any(term[0].isdecimal() for term in terms(text))
    )
    is_stated = is_figure or yes_or_no(text) is not None or bool(_pattern("stated").match(text))
    return is_stated and "?" not in text


def may_need_proof(request: str) -> bool:
    """A yes-or-no question does, and any other that comes with a case."""
    stated, question = parts_of(request)
    opening = _pattern("opening").match(question)
    return bool(opening and (stated or not opening["wh"] or _pattern("own_case").search(question)))


def asks_what_is_allowed(question: str) -> bool:
    return bool(_pattern("deontic").search(question))


def asks_own_amount(request: str) -> bool:
    """Whether the asker tells of their own case, and then asks how much or how many."""
    stated, question = parts_of(request)
    return any(map(is_first_person, stated)) and question.startswith(("How much", "How many"))


def _with_claim_asked(sentences: list[str]) -> list[str]:
    """ "Ann is tall. True or false?" and its like end in a question about that claim."""
    *before, last = sentences
    if before and _pattern("about_last").fullmatch(last):
        claim = before.pop()
    elif before and _pattern("about_next").fullmatch(before[-1]):
        claim, before = last, before[:-1]
    elif tagged := _pattern("tagged").fullmatch(last):
        claim = tagged["claim"] or tagged["introduced"]
    else:
        return sentences
    return [*before, f"True or false: {claim}"]


def parts_of(request: str) -> tuple[list[str], str]:
    """The sentences that state something, and the question at the end, or "" if there is none."""
    text = without_closing(without_greeting(request)).strip()
    *stated, question = _with_claim_asked([text[a:b] for a, b in sentence_spans(text)] or [""])
    if not _pattern("opening").match(question) and (found := _pattern("splice").search(question)):
        if not (is_first_person(question[: found.start()]) or question.lower().startswith("if ")):
            return [], ""  # "in 1950, who ..." states nothing
        stated.append(re.sub(r"(?i)^if ", "", question[: found.start()]) + ".")
        question = question[found.start("question") :]
    question = _pattern("linking").sub("", question)
    if len(stated) > MAX_PREMISES or not _pattern("opening").match(question):
        return [], ""
    stated = [_pattern("linking").sub("", said) for said in stated]
    return stated, question[0].upper() + question[1:].rstrip(".?! ") + "?"
