"""Finds proper names by their capitals. ``vocab/names.toml`` lists the words that shape them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.terms import Token

# One line break may be a wrapped line; two end a paragraph.
_JOINT = re.compile(r"[^\S\n]*\n?[^\S\n]*|[-‐‑] ?| ?& ?")
_SENTENCE_BREAK = re.compile(r"[.!?:\n]")
_POSSESSIVE = ("'s", "’s")
_MOST_CONNECTORS = 2
_LONGEST_NUMBER = 3  # "Apollo 11" is a name; in "Paris 1900" the number is a year


def name_spans(text: str, tokens: Sequence[Token]) -> list[range]:
    """The proper names among ``tokens``, which are ``tokenize(text)``, as ranges of positions.

    A name is a run of capitalised words, with connectors, initials and hyphens inside it and
    perhaps a short number at its end. It crosses no comma and no end of a sentence. Dates are not
    names, and neither is a function word that has its capital from opening a sentence. Any other
    word in that place is taken for a name, as capitals cannot tell "Ask Twain" from "Mark Twain".
    """
    spans: list[range] = []
    end = 0
    for at in [at for at, token in enumerate(tokens) if token.text[0].isupper()]:
        if at >= end and _opens_name(text, tokens, at):
            end = _end_of_name(text, tokens, at)
            if _is_name(text, tokens, at, end):
                spans.append(range(at, end))
    return spans


@cache
def name_words(role: str) -> frozenset[str]:
    """One list of ``vocab/names.toml``."""
    return frozenset(wordlists.table("names")[role].split())


def _opens_sentence(text: str, tokens: Sequence[Token], at: int) -> bool:
    return not at or bool(_SENTENCE_BREAK.search(text, tokens[at - 1].end, tokens[at].start))


def _opens_name(text: str, tokens: Sequence[Token], at: int) -> bool:
    token = tokens[at]
    if token.word not in wordlists.function_words() or (token.term and token.text.isupper()):
        return True
    if len(token.text) == 1:
        return text.startswith(".", token.end)  # "A. A. Milne", but not "I" or "A"
    return not _opens_sentence(text, tokens, at)


def _end_of_name(text: str, tokens: Sequence[Token], start: int) -> int:
    end = start + 1
    for at in range(end, len(tokens)):
        token = tokens[at]
        if at - end > _MOST_CONNECTORS or not _joined(text, tokens[at - 1], token):
            break
        if token.text[0].isupper():
            if at > end and token.word in name_words("calendar"):
                break  # "the Treaty of May 1921"
            end = at + 1
        elif token.text.isdigit():
            return end + (at == end and len(token.text) <= _LONGEST_NUMBER)
        elif token.word not in name_words("connectors"):
            # "Ivan the Great" and "Isle of the Dead" go on; "In Paris the Seine ..." does not.
            in_opening_phrase = start and tokens[start - 1].text.istitle()
            if token.word not in name_words("articles") or (at == end and in_opening_phrase):
                break
    return end


def _joined(text: str, before: Token, after: Token) -> bool:
    gap = text[before.end : after.start]
    if before.text.endswith(_POSSESSIVE) and not after.text[0].isupper():
        return False
    is_initial = len(before.text) == 1 or before.text.endswith(".")
    if gap.startswith(".") or before.text.endswith("."):
        if not (is_initial or before.word in name_words("prefixes")):
            return False
        if after.word in wordlists.function_words() and len(after.text) > 1:
            return False  # "... Henry V. The next king"
        gap = gap.removeprefix(".")
    return gap == " " or _JOINT.fullmatch(gap) is not None


def _is_name(text: str, tokens: Sequence[Token], start: int, end: int) -> bool:
    words = [token for token in tokens[start:end] if not token.text.isdigit()]
    if not any(token.term and token.word not in name_words("calendar") for token in words):
        return False
    if len(words) > 1 or not _opens_sentence(text, tokens, start):
        return True
    # "Founded in 1900, ..." has a participle where "Alfred was ..." has a name.
    following = tokens[end].word if end < len(tokens) else ""
    prepositions = wordlists.function_words(word_class="prepositions")
    return not (is_verb_form(words[0].word, past=True) and following in prepositions)
