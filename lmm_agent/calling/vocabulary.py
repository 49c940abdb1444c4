"""The word lists behind matching, in the forms in which they are looked up."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import Courtesy, courtesies
from lmm_agent.language.inflection import is_verb_form
from lmm_agent.language.negation import negations
from lmm_agent.language.terms import split_words, term_of
from lmm_agent.lexicon import CORE, Lexicon
from lmm_agent.semantics.preambles import Phrases, index_phrases

SYNONYM = 0.8
"""What another word for the same thing is worth, beside the word itself."""

_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ENDINGS = ("or", "er", "ion", "ment", "al", "ic", "ist", "i")  # as the stemmer leaves them
_SHORTEST_ROOT = 4
_MOSTLY = 0.6  # of the uses of a word


def tool_words(section: str) -> dict[str, Any]:
    """One section of ``vocab/tools.toml``."""
    found: dict[str, Any] = wordlists.table("tools")[section]
    return found


@cache
def listed(section: str, name: str) -> frozenset[str]:
    """A list of words in ``grammars/requests.toml``."""
    return frozenset(wordlists.grammar("requests")[section][name].split())


@cache
def listed_phrases(section: str, name: str, *polite: Courtesy) -> Phrases:
    """A list of phrases in ``grammars/requests.toml``, with the courtesies of some kinds."""
    own = wordlists.grammar("requests")[section][name].split(",")
    others = (" ".join(token.word for token in split_words(p)) for p in courtesies(*polite))
    return index_phrases([*own, *others])


def denying_words() -> frozenset[str]:
    """The words that deny a command from any place in it."""
    return negations("verbal", "nominal", "refraining") | {"without"}


@cache
def listed_terms(section: str, name: str) -> frozenset[str]:
    """The terms of a list of words in ``vocab/tools.toml``."""
    return frozenset(term_of(word) or word for word in tool_words(section)[name].split())


@cache
def leads_of(section: str, name: str) -> frozenset[str]:
    """The words that lead to the value of a role or an end in ``vocab/tools.toml``."""
    return frozenset(tool_words(section)[name].get("leads", "").split())


def name_words(name: str) -> list[str]:
    """The words of "maxTemp" or "max_temp", with abbreviations spelt out."""
    short = _abbreviations()
    return [short.get(word, word) for word in map(str.lower, _NAME_WORD.findall(name))]


@lru_cache(maxsize=1 << 14)
def senses(term: str, lexicon: Lexicon) -> Mapping[str, float]:
    """The terms that this one may stand for, itself included, each with its worth."""
    roots = {term, *(term.removesuffix(ending) for ending in _ENDINGS)}
    family = [r + ending for r in roots if len(r) >= _SHORTEST_ROOT for ending in ("", *_ENDINGS)]
    others = lexicon.terms(term, "synonym", "abbreviation", "request")
    return {**dict.fromkeys((*family, *others), SYNONYM), term: 1.0}


@lru_cache(maxsize=1 << 12)
def is_kind_of(words: tuple[str, ...], noun: str, lexicon: Lexicon) -> bool:
    """Whether WordNet has these words, or the last noun of a compound, as a kind of that noun."""
    broad = listed_terms("names", "common") | listed_terms("names", "anything")
    if noun in words or term_of(noun) in broad:
        return False
    classes = (next(iter(lexicon.word_classes(word)), "noun") for word in words[:-1])
    forms = [" ".join(words), *words[-1:] * all(name == "noun" for name in classes)]
    return any(lexicon.is_a(form, noun, rank=3) for form in forms)


@lru_cache(maxsize=1 << 12)
def is_nominal(word: str, lexicon: Lexicon) -> bool:
    """Whether a word can name a thing. "Late", "unused" and "broken" only describe one."""
    if word in listed("commands", "positions") or not (classes := lexicon.word_classes(word)):
        return True
    is_describing = classes.get("adjective", 0) + classes.get("adverb", 0) > _MOSTLY
    is_noun = "noun" in classes or word.endswith("ing")
    return is_noun and not is_describing and not is_verb_form(word, past=True)


def verb_classes(term: str) -> frozenset[str]:
    """The kinds of deed that a verb may name, such as "acting.send" or "looking.fetch"."""
    return _verb_classes().get(term, frozenset())


def is_prefixed_verb(word: str) -> bool:
    """Whether it is a verb with a prefix, such as "unassign" or "restock"."""
    verbs = wordlists.word_set("verbs")
    return any(word.removeprefix(prefix) in verbs for prefix in listed("links", "verb_prefixes"))


@lru_cache(maxsize=16)
def idioms(lexicon: Lexicon) -> Mapping[str, Sequence[tuple[tuple[str, ...], str]]]:
    """By its first word, the other words of each idiom and the term that it stands for."""
    found = defaultdict(list)
    for entry in lexicon.entries("idiom"):
        first, *rest = entry.phrase.lower().split()
        found[first].append((tuple(rest), term_of(entry.meaning)))
    return dict(found)


@cache
def filler_terms() -> frozenset[str]:
    """The terms of words that any request may hold."""
    polite = (p for p in courtesies("greetings", "softeners", "thanks", "closings") if " " not in p)
    return frozenset(map(term_of, (*listed("filler", "words"), *polite)))


@cache
def _verb_classes() -> dict[str, frozenset[str]]:
    classes = defaultdict(set)
    for effect, kinds in tool_words("verbs").items():
        for kind, verbs in kinds.items():
            for verb in verbs.split():
                classes[term_of(verb)].add(f"{effect}.{kind}")
    return {term: frozenset(names) for term, names in classes.items()}


@cache
def _abbreviations() -> dict[str, str]:
    return {entry.phrase: entry.meaning for entry in CORE.entries("abbreviation")}
