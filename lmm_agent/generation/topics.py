"""Finds the noun phrases of a prompt, in a form that can follow "about".

There is no tagger, so a word's part of speech is judged from word lists and its neighbours.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

from lmm_agent.generation.pools import known_adjectives, known_nouns
from lmm_agent.language import wordlists
from lmm_agent.language.inflection import is_verb_form, may_be_verb
from lmm_agent.language.spelling import is_ordinary
from lmm_agent.language.terms import Token, fold, split_words
from lmm_agent.lexicon import CORE

MOST_WORDS = 4
LONGEST_PHRASE = 48

_WITHIN_CLAUSE = re.compile(r"-|['’]?[ \t\u00a0]*")
_ADDRESS = re.compile(r"(?<!\S)\S*(?:://|\w@\w)\S*")
_LATIN = re.compile(r"[a-z0-9][a-z0-9 .,'+#-]*")
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_POSSESSIVE = re.compile(r"['’]s$")


@dataclass(frozen=True, slots=True)
class _Place:
    """A token, and the words on either side of it within its clause ("" at the ends)."""

    token: Token
    before: str
    after: str


def topics_of(text: str) -> list[str]:
    """The noun phrases in their order, each once, with an article where English needs one."""
    text = _ADDRESS.sub(",", text)
    if text.isupper() and len(text.split()) > 2:  # capitals throughout mark no names
        text = text.lower()
    clauses = list(_clauses(text))
    is_keywords = wordlists.function_words().isdisjoint(p.token.word for c in clauses for p in c)
    phrases = [phrase for clause in clauses for phrase in _noun_phrases(clause)]
    subjects = [p for p in phrases if p[-1].token.word not in _listed("genres")] or phrases
    topics: list[str] = []
    for earlier, phrase in pairwise([[], *subjects]):
        written = _written(phrase, text, is_keywords=is_keywords)
        if earlier and _is_of(earlier, phrase, text) and " of " not in topics[-1]:
            topics[-1] += f" of {written}"
        else:
            topics.append(written)
    return list(dict.fromkeys(topics))


def _is_of(earlier: Sequence[_Place], phrase: Sequence[_Place], text: str) -> bool:
    """Whether two phrases make one, as in "the history of the piano"."""
    between = text[earlier[-1].token.end : phrase[0].token.start].lower().split()
    return between[:1] == ["of"] and all(map(_is_determiner, between[1:]))


def _clauses(text: str) -> Iterator[list[_Place]]:
    """Runs of tokens with no punctuation between them."""
    runs: list[list[Token]] = []
    for token in split_words(text):
        gap = text[runs[-1][-1].end : token.start] if runs else "."
        if not _WITHIN_CLAUSE.fullmatch(gap):
            runs.append([])
        runs[-1].append(token)
    for run in runs:
        words = ["", *(token.word for token in run), ""]
        yield [_Place(token, words[at], words[at + 2]) for at, token in enumerate(run)]


def _noun_phrases(clause: Sequence[_Place]) -> Iterator[list[_Place]]:
    verb = _main_verb(clause)
    asks = clause[0].token.word in _class("interrogatives")
    for is_nominal, run in groupby(clause, lambda place: place is not verb and _is_nominal(place)):
        if is_nominal:
            yield from _trimmed(list(run), asks=asks)


def _main_verb(clause: Sequence[_Place]) -> _Place | None:
    """The word that could be a noun but is the verb here: "plants *grow*", "how does it *work*"."""
    verbs = wordlists.word_set("verbs")
    for at, place in enumerate(clause):
        word, rest = place.token.word, clause[at + 1 :]
        if word in _listed("copulas"):
            return None
        if word in _listed("helpers"):
            bare = (p for p in rest if p.token.word in verbs and not _is_determiner(p.before))
            candidates = [p for p in bare if not _is_name(p.token)]
            return min(candidates, key=lambda p: p.token.word in known_nouns(), default=None)
        if _follows_subject(place) and not any(p.token.word in _class("auxiliaries") for p in rest):
            return place
    return None


def _follows_subject(place: _Place) -> bool:
    """Whether the word agrees with a noun before it, as its verb would."""
    word, before = place.token.word, place.before
    if not before or _is_name(place.token) or wordlists.function_words() & {before, word}:
        return False
    if before in known_adjectives() and before not in known_nouns():
        return False
    if _is_plural(before):
        # A plural seldom qualifies another noun, so it is the subject.
        may_act = word in wordlists.word_set("verbs") and bool(place.after)
        return may_act or not (_is_noun(word) or _is_plural(word))
    if _is_noun(word) and may_be_verb(place.after) and not _is_noun(place.after):
        return False
    has_s = _is_plural(word) and (is_verb_form(word) or _is_determiner(place.after))
    return has_s and (bool(place.after) or not _is_noun(word))


def _is_nominal(place: _Place) -> bool:
    """Whether the word can be part of a noun phrase."""
    token, word = place.token, place.token.word
    if token.text.isupper() and token.term and len(word) > 1:
        return True
    if word in wordlists.function_words() or word in _listed("framing") or not token.term:
        return False
    if _is_name(token) or _is_determiner(place.before):
        return True
    return not (CORE.is_adverb(word) or _is_verb(place))


def _is_verb(place: _Place) -> bool:
    word, before, after = place.token.word, place.before, place.after
    takes_object = _is_determiner(after) or after in _class("pronouns")
    if before in _listed("subjects") or word in _listed("pasts"):
        return True
    if is_verb_form(word, past=True):
        return not _is_noun(word)
    if word.endswith("ing") and is_verb_form(word):
        return takes_object or before in _listed("copulas")
    if word not in wordlists.word_set("verbs"):
        return takes_object and not before
    if before == "to":
        return not _is_noun(word) or takes_object or _is_noun(after)
    opens = before in ("", "and") or before in _class("adverbs")
    return opens and (takes_object or (bool(after) and not _is_noun(word)))


def _trimmed(run: list[_Place], *, asks: bool) -> Iterator[list[_Place]]:
    """The run up to its last noun, unless it describes the subject: "the sky is *blue*"."""
    while run and _is_adjective(run[-1].token):
        run = run[:-1]
    if not run:
        return
    is_predicate = run[0].before in _listed("copulas") or run[0].before in _listed("degrees")
    if asks or not is_predicate or _is_name(run[-1].token) or _is_noun(run[-1].token.word):
        yield run


def _written(phrase: Sequence[_Place], text: str, *, is_keywords: bool) -> str:
    first, last = phrase[-MOST_WORDS:][0].token, phrase[-1].token
    if _is_foreign(phrase):
        first = phrase[0].token
        return _mention("foreign", text[first.start : last.end][:LONGEST_PHRASE].strip())
    words = _POSSESSIVE.sub("", " ".join(text[first.start : last.end].split()))
    if len(words) > LONGEST_PHRASE or not any(map(str.isalpha, words)):
        form = "figure" if _FIGURE.fullmatch(words) else "foreign"
        return _mention(form, words[:LONGEST_PHRASE])
    if len(phrase) == 1 and _is_bare_verb(phrase[0]):
        return _mention("word", words.lower())
    if not phrase[0].before and first.text.istitle() and not _opens_name(phrase):
        words = words[0].lower() + words[1:]
    is_definite = _is_determiner(phrase[0].before) or _needs_article(last, is_keywords=is_keywords)
    return f"the {words}" if is_definite else words


def _is_foreign(phrase: Sequence[_Place]) -> bool:
    """In another script, or mostly words in lower case that English does not have."""
    tokens = [place.token for place in phrase]
    unknown = sum(token.text.islower() and not is_ordinary(token.term) for token in tokens)
    is_latin = all(_LATIN.fullmatch(fold(token.text)) for token in tokens)
    return not is_latin or unknown > max(1, len(tokens) // 3)


def _needs_article(head: Token, *, is_keywords: bool) -> bool:
    """In a sentence the writer has already decided. A lone "giraffe" needs its "the"."""
    word = head.word
    is_mass = word in _listed("mass_nouns") or word.endswith(tuple(_listed("mass_endings")))
    if is_mass or _is_plural(word) or _is_name(head) or not is_ordinary(head.term):
        return False
    return word.isalpha() and (is_keywords or word in known_nouns(countable=True))


def _opens_name(phrase: Sequence[_Place]) -> bool:
    """Whether the capital that begins a clause belongs to a name: "Paris", "New York"."""
    goes_on = len(phrase) > 1 and phrase[1].token.text.istitle()
    return goes_on or not is_ordinary(phrase[0].token.term)


def _is_bare_verb(place: _Place) -> bool:
    is_alone = not place.before and not place.after
    word = place.token.word
    return is_alone and word in wordlists.word_set("verbs") and not _is_noun(word)


def _is_name(token: Token) -> bool:
    return not token.text.islower() and (token.start > 0 or not token.text.istitle())


def _is_noun(word: str) -> bool:
    forms = (word, word.removesuffix("s"))
    return not known_nouns().isdisjoint(forms) or word in _listed("mass_nouns")


def _is_adjective(token: Token) -> bool:
    word = token.word
    looks_it = word in known_adjectives() or word.endswith(tuple(_listed("adjective_endings")))
    return (looks_it or word in _listed("adjectives")) and not (_is_noun(word) or _is_name(token))


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith(("ss", "us", "is", "ics"))


def _is_determiner(word: str) -> bool:
    return word in _class("determiners") or word in _listed("possessives")


def _class(name: str) -> frozenset[str]:
    return wordlists.function_words(word_class=name)


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(wordlists.table("text_forms")["topics"][name].split())


def _mention(form: str, text: str) -> str:
    template: str = wordlists.table("text_forms")["mentions"][form]
    return template.format(text)
