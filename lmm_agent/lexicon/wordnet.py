"""Reads the extract of WordNet in ``vocab/wordnet/``, which ``scripts/wordnet.py`` writes.

Both files are sorted and are searched in place, so nothing is loaded. Fields are parted by tabs.

- ``words.txt``: a word, then its senses, the commonest of each class first. A sense is a synset's
  id, ``:count`` if it was ever tagged, and pointers to words as ``+id.place`` (derivation) or
  ``!id.place`` (antonym). ``<vrun`` in place of a sense makes the word a form of the verb "run".
- ``synsets.txt``: an id, whose first letter is the word class, then a category, the words, and
  pointers to synsets as ``@id`` (parent), ``=id`` (attribute) or ``&id`` (similar).
"""

from __future__ import annotations

import mmap
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import as_file, files
from typing import Literal, NamedTuple

from lmm_agent.language.terms import fold, uncached_terms
from lmm_agent.lexicon.entries import Phrase, phrase_of

WordClass = Literal["noun", "verb", "adjective", "adverb"]
Relation = Literal["synonym", "derivation", "antonym", "parent", "attribute", "similar"]

_CLASSES: dict[str, WordClass] = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}
_MARKS = {"derivation": "+", "antonym": "!", "parent": "@", "attribute": "=", "similar": "&"}
# The rules of WordNet's morphy(7WN): an ending, and what the base form has in its place.
_ENDINGS = {
    "n": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "v": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "a": "er: est: er:e est:e",
}
_CACHED = 1 << 13


class Sense(NamedTuple):
    """One meaning of ``word``, a base form.

    ``rank`` is 1 for its commonest sense in this word class, and ``tagged`` is how often WordNet's
    sample texts have it. ``category`` is broad: "person", "location", "time", "quantity",
    "artifact" and the like for a noun, "motion" or "possession" for a verb, and otherwise "".
    """

    word: str
    word_class: WordClass
    rank: int
    tagged: int
    synset: str
    pointers: tuple[str, ...]

    @property
    def category(self) -> str:
        return _synset(self.synset).category


class SenseLink(NamedTuple):
    """From a ``sense`` of the word that was looked up to a sense of an ``other`` word."""

    sense: Sense
    other: Sense

    @property
    def phrase(self) -> Phrase:
        """The terms of the other word."""
        return phrase_of(self.other.word)


class _Synset(NamedTuple):
    category: str
    words: list[str]
    pointers: list[str]


@lru_cache(maxsize=_CACHED)
def senses(words: str | Phrase) -> tuple[Sense, ...]:
    """The senses of a word as written, inflected or not, or of all words with these terms."""
    if isinstance(words, str):
        return tuple(dict.fromkeys(_senses_of_form(" ".join(fold(words).split()))))
    return tuple(sense for word in _words_with(words) for sense in _senses(word))


@lru_cache(maxsize=_CACHED)
def links(words: str | Phrase, relation: Relation, rank: int = 0) -> tuple[SenseLink, ...]:
    """The links of one kind from a word, in the order of its senses.

    With a ``rank``, only between senses at least so common.
    """
    return tuple(
        SenseLink(sense, other)
        for sense in senses(words)
        if not rank or sense.rank <= rank
        for synset, word in _targets(sense, relation)
        for other in _senses(word)
        if other.synset == synset and (not rank or other.rank <= rank)
    )


@lru_cache(maxsize=_CACHED)
def ancestors(synset: str) -> frozenset[str]:
    """The synsets that this one is a kind of, at any distance."""
    parents = [pointer[1:] for pointer in _synset(synset).pointers if pointer[0] == "@"]
    return frozenset(parents).union(*map(ancestors, parents))


def _targets(sense: Sense, relation: Relation) -> Iterator[tuple[str, str]]:
    own = _synset(sense.synset)
    if relation == "synonym":
        yield from ((sense.synset, word) for word in own.words if word != sense.word)
        return
    for pointer in (*sense.pointers, *own.pointers):
        if pointer[0] == _MARKS[relation]:
            synset, _, place = pointer[1:].partition(".")
            words = _synset(synset).words
            yield from ((synset, word) for word in ([words[int(place)]] if place else words))


def _senses_of_form(form: str) -> Iterator[Sense]:
    yield from _senses(form)
    first, space, rest = form.partition(" ")
    for mark, base in _bases(form):
        yield from (sense for sense in _senses(base) if sense.synset[0] == mark)
    for mark, base in _bases(first) if space else ():  # "gave up"
        yield from (s for s in _senses(f"{base} {rest}") if s.synset[0] == mark == "v")


def _bases(form: str) -> Iterator[tuple[str, str]]:
    """The base forms that a word may have, each after the mark of its word class."""
    irregular = [(field[1], field[2:]) for field in _fields("words", form) if field[0] == "<"]
    yield from irregular
    for mark, rules in _ENDINGS.items():
        if form.endswith(("ss", "eed")) or any(mark == listed for listed, _ in irregular):
            continue
        for ending, _, restored in (rule.partition(":") for rule in rules.split()):
            base = form.removesuffix(ending) + restored
            is_word = form.endswith(ending) and (len(base) > 2 or mark == "v")
            if is_word and any(sense.synset[0] == mark for sense in _senses(base)):
                yield mark, base
                break  # "hoped" is of "hope", and not also of "hop"


def _words_with(phrase: Phrase) -> list[str]:
    if not phrase or not (term := phrase[0]).isalpha():
        return []
    # A stem starts its word, but for a last "i" or "e" and the "l" of "sensibl(e|ility)".
    start = term[:-1] if len(term) > 4 else term
    near = {term, f"{term}e", f"{term[:-1]}y"}
    if len(term) > 2:
        near.update(filter(str.isalpha, _keys("words", start)))
    candidates = sorted(near)
    pairs = zip(candidates, uncached_terms(candidates), strict=True)
    firsts = [word for word, its_term in pairs if (its_term or word) == term]
    if len(phrase) == 1:
        return firsts
    longer = (word for first in firsts for joint in " -" for word in _keys("words", first + joint))
    return [word for word in longer if phrase_of(word) == phrase]


@lru_cache(maxsize=_CACHED)
def _senses(word: str) -> tuple[Sense, ...]:
    found = []
    ranks = dict.fromkeys(_CLASSES, 0)
    for field in _fields("words", word):
        if (mark := field[0]) != "<":
            head, *pointers = field.split()
            synset, _, count = head.partition(":")
            ranks[mark] += 1
            rank, tagged = ranks[mark], int(count or 0)
            found.append(Sense(word, _CLASSES[mark], rank, tagged, synset, tuple(pointers)))
    return tuple(found)


@lru_cache(maxsize=_CACHED)
def _synset(name: str) -> _Synset:
    category, words, *pointers = _fields("synsets", name)
    return _Synset(category, words.split(","), "".join(pointers).split())


def _fields(file: str, key: str) -> list[str]:
    """What follows the key on its line, or nothing."""
    return next(_lines(file, f"{key}\t"), "").split("\t")[1:] if "\t" not in key else []


def _keys(file: str, prefix: str) -> Iterator[str]:
    return (line.partition("\t")[0] for line in _lines(file, prefix))


def _lines(file: str, prefix: str) -> Iterator[str]:
    """The lines that start so, found by bisection."""
    data, wanted = _mapped(file), prefix.encode(errors="replace")
    low, high = 0, len(data)
    while low < high:
        start = data.rfind(b"\n", 0, (low + high) // 2) + 1
        if data[start : start + len(wanted)] < wanted:
            low = data.find(b"\n", start) + 1
        else:
            high = start
    while data[low : low + len(wanted)] == wanted:
        end = data.find(b"\n", low)
        yield data[low:end].decode().rstrip()
        low = end + 1


@cache
def _mapped(file: str) -> mmap.mmap:
    resource = files("lmm_agent.vocab").joinpath(f"wordnet/{file}.txt")
    with as_file(resource) as path, path.open("rb") as opened:
        return mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)
