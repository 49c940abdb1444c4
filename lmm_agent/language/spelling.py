"""Tells real words from slips of the keyboard, and says what a slip may have meant."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from string import ascii_lowercase

from lmm_agent.language import wordlists
from lmm_agent.language.terms import Token, dictionary_terms, uncached_terms

_LONGEST = 24
# One letter more, less or different turns a short word, and above all a name, into another:
# "Iran" and "Iraq", "Mark" and "Mary". Each kind of slip is trusted from some length on.
_RESIZED_FROM, _CHANGED_FROM = 4, 6
_NAME_RESIZED_FROM, _NAME_CHANGED_FROM = 6, 9


def is_ordinary(term: str) -> bool:
    """Whether the term is that of an ordinary English word, and so no name, code or slip."""
    return term in dictionary_terms() or term in _newer_terms()


def correction(token: Token, is_known: Callable[[str], object]) -> str:
    """The function word, or word with a known term, that ``token`` is a slip for; else ""."""
    word = token.word
    is_plain = word.isascii() and word.isalpha() and 3 <= len(word) <= _LONGEST
    if not is_plain or token.text.isupper() or is_ordinary(token.term):
        return ""
    swapped = [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1)]
    one_off = _one_letter_off(word)
    for candidate in (*swapped, *(longer for longer in one_off if len(longer) > len(word))):
        if candidate in _grammar_words():
            return candidate
    candidates = [*swapped, *one_off] if len(word) > 3 else []
    for candidate, term in zip(candidates, uncached_terms(candidates), strict=True):
        is_name = not is_ordinary(term) or (token.text.istitle() and token.start > 0)
        is_trusted = candidate in swapped or _is_trusted(word, candidate, is_name=is_name)
        if term and is_trusted and is_known(term):
            return candidate
    return ""


def is_one_edit(one: str, other: str) -> bool:
    """Whether a letter was added, dropped or changed, or two neighbours were swapped."""
    if abs(len(one) - len(other)) > 1 or len(set(one) ^ set(other)) > 2:
        return False  # which spares most commands the import
    from rapidfuzz.distance import OSA

    return OSA.distance(one, other, score_cutoff=1) == 1


def _one_letter_off(word: str) -> list[str]:
    """The likelier slips come first. The first letter is taken to be right."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    doubled = (head + head[-1] + tail for head, tail in cuts)
    completed = (head + letter + tail for head, tail in cuts for letter in ascii_lowercase)
    shortened = (head + tail[1:] for head, tail in cuts[:-1])
    changed = (head + letter + tail[1:] for head, tail in cuts[:-1] for letter in ascii_lowercase)
    return [*doubled, *completed, *shortened, *changed]


def _is_trusted(word: str, candidate: str, *, is_name: bool) -> bool:
    if len(word) == len(candidate):
        return len(word) >= (_NAME_CHANGED_FROM if is_name else _CHANGED_FROM)
    return max(len(word), len(candidate)) > (_NAME_RESIZED_FROM - 1 if is_name else _RESIZED_FROM)


@cache
def _grammar_words() -> frozenset[str]:
    return wordlists.function_words() - wordlists.function_words(word_class="pronouns")


@cache
def _newer_terms() -> frozenset[str]:
    """The core synonyms have words that the dictionary lacks: "laptop", "wifi", "timeout"."""
    words = {word for line in wordlists.lines("lexicon/synonym") for word in line.split(", ")}
    return frozenset(uncached_terms([word for word in words if word.isalnum()])) - {""}
