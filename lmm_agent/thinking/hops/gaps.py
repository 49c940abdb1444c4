"""What a question's interrogative asks for, wherever in the question it stands."""

from __future__ import annotations

import re
from dataclasses import dataclass

from lmm_agent.language import wordlists
from lmm_agent.semantics.word_classes import is_past, lemma_of, uses_of

_OPENING = re.compile(r"(?:\w+ )??(?P<word>what|which|whom?|where|when|how many)\b")
_LATER = (
    r"what|how many",
    r"(?<!,) which(?! (?:is|was|has|had|the|an?)\b)",
    r"whom?$|where$|when$",
)
_NAMED = re.compile(r"(?:is|was|are|were) (?:the )?(?:names? of (?:the|this|an?) )?")
_SORT = re.compile(r"(?:other |(?:type|kind|sort) of |of the )")


@dataclass(frozen=True, slots=True)
class Gap:
    """The ``word`` that asks, the ``noun`` that it asks for or "", and the ``phrase`` of that.

    ``before`` and ``after`` are the words on each side. If it ``is_attribute``, the noun belongs to
    something else: "what is the capital of ...".
    """

    word: str
    noun: str
    phrase: tuple[str, ...]
    before: tuple[str, ...]
    after: tuple[str, ...]
    is_attribute: bool


def gap_in(question: str) -> Gap | None:
    """An interrogative that opens the question, or else the last that is no relative pronoun."""
    text = " ".join(re.findall(r"[\w'-]+|,", question.lower())).replace(" ,", ",").strip(", ")
    found = _OPENING.match(text)
    if found and found.start("word") and text.split()[0] not in _prepositions():
        found = None
    for later in _LATER:
        found = found or [None, *re.finditer(rf"\b(?P<word>{later})\b", text)][-1]
    if not found:
        return None
    word, rest = found["word"].strip(), text[found.end() :].strip()
    lead = _NAMED.match(rest) if word in ("what", "which", "who") else None
    lead = lead if lead and lead[0].count(" ") > 1 else _SORT.match(rest)
    said = rest[lead.end() if lead else 0 :].replace(",", " ,").split()
    phrase = _noun_phrase(said) if lead or word in ("what", "which", "how many") else []
    after = tuple(said[len(phrase) :])
    is_attribute = bool(
        lead and lead.re is _NAMED and "name" not in lead[0] and after[:1] == ("of",)
    )
    noun = lemma_of(phrase[-1], "noun") if phrase else ""
    before = tuple(text[: found.start("word")].split())
    return Gap(word, noun, tuple(phrase), before, after, is_attribute)


def _prepositions() -> frozenset[str]:
    return wordlists.function_words(word_class="prepositions")


def _noun_phrase(said: list[str]) -> list[str]:
    """The words up to the last noun before a verb or a function word."""
    phrase: list[str] = []
    for word in said:
        uses = uses_of(word)
        is_noun = bool(phrase) and "noun" in uses_of(phrase[-1])
        is_inflected = "verb" in uses and uses["verb"].lemma != word and uses["verb"].share > 0.5
        if (
            word == ","
            or word in wordlists.function_words()
            or (is_noun and (is_past(word) or is_inflected))
        ):
            break
        phrase.append(word)
    while phrase and "noun" not in uses_of(phrase[-1]):
        phrase.pop()
    return phrase
