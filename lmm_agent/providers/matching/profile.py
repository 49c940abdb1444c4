"""What a tool's name, description and examples say about the requests that it is for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property

from lmm_agent.core.tool import Tool
from lmm_agent.language import lexicon
from lmm_agent.language.terms import Token, term_of, terms, tokenize
from lmm_agent.providers.matching.english import (
    filler_terms,
    listed,
    listed_terms,
    name_words,
    verb_classes,
)
from lmm_agent.providers.matching.slots import Slot, read_slots

_FIRST_SENTENCE = re.compile(r".*?(?:[.!?](?=\s|$)|\n|$)")
_UNCONFIRMED = 0.4  # a word of the name that the description lacks may be a mere namespace
_VERB_WITHIN = 4  # words, as in "This function sets"
_MOST_EXPANDED = 5  # letters of an acronym


class Profile:
    """A tool as matching sees it. Its parameters are read when it is first in the running.

    ``topics`` weighs the terms of the name, and ``subject`` holds those of the description's main
    phrase. ``deeds`` are the classes of its verbs. ``acts`` says that it changes something, by its
    verb; a tool with no verb at all, such as ``weather``, is taken to look something up.
    """

    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        words = name_words(tool.name)
        first_sentence = _FIRST_SENTENCE.match(tool.description.strip())
        summary = tokenize(first_sentence.group() if first_sentence else "")
        self.named = frozenset(filter(None, map(term_of, words)))
        self.summary = frozenset(token.term for token in summary if token.term)
        self.described = frozenset(terms(tool.description))
        self.verbs = _verbs(words, summary)
        self.deeds = frozenset(deed for verb in self.verbs for deed in verb_classes(verb))
        self.topics = self._topics()
        self.subject = _subject(summary) - set(self.verbs)
        self.acronyms = _acronyms(words, summary)
        self.aims = frozenset((*self.topics, *self.subject, *self.verbs)).union(
            *self.acronyms.values()
        )
        particles = lexicon.grammar("requests")["particles"]
        found = {word for word in (*words[1:2], *words[1:][-1:]) if word in particles}
        self.particle = found.pop() if len(found) == 1 and not {"on", "off"} <= {*words} else ""

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        return read_slots(self.tool.parameters, frozenset(self.topics))

    @cached_property
    def acts(self) -> bool:
        is_sum = self.named & listed_terms("names", "arithmetic") and all(
            slot.is_numeric and slot.role != "id" and not slot.unit for slot in self.slots
        )
        if self.tool.read_only or (is_sum and self.slots and len(self.topics) <= 1):
            return False
        return any(_is_action(verb) for verb in self.verbs)

    @cached_property
    def undoes(self) -> bool:
        """Whether it deletes, cancels or stops something."""
        return self.acts and any(deed.startswith("undoing") for deed in self.deeds)

    @cached_property
    def own_words(self) -> frozenset[str]:
        """The terms that speak of the tool or its parameters, and so are no value for one."""
        labels = (term for slot in self.slots for term in slot.terms)
        return frozenset((*self.named, *self.verbs, *self.subject, *labels))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Every term in the tool's schema."""
        texts = [*(s.description for s in self.slots), *(c for s in self.slots for c in s.choices)]
        return self.own_words | self.described | frozenset(terms(" ".join(texts)))

    def _topics(self) -> Mapping[str, float]:
        empty = listed_terms("names", "empty") | filler_terms()
        telling = self.named - empty - listed_terms("names", "vague_verbs")
        telling = telling or self.named - empty or self.named
        is_described = not telling.isdisjoint(self.described)
        return {
            term: _UNCONFIRMED if is_described and term not in self.described else 1.0
            for term in sorted(telling)
        }


def _is_action(verb: str) -> bool:
    """A verb that is not known to be harmless counts as an action."""
    return not any(deed.startswith("looking") for deed in verb_classes(verb))


def _verbs(words: list[str], summary: list[Token]) -> tuple[str, ...]:
    """The verb of the name and that of the description, where they have one."""
    common, nouns = lexicon.word_set("verbs"), listed_terms("names", "noun_verbs")
    opening = [t for t in summary[:_VERB_WITHIN] if t.word not in listed("links", "self")]
    keys = [term_of(word) for word in words]
    told = ""
    if opening and (first := opening[0]).term:
        is_bare = first.word in common or first.word.removesuffix("s") in common
        has_object = len(opening) > 1 and opening[1].word in listed("links", "articles")
        is_verb = verb_classes(first.term) or has_object or (is_bare and first.term == keys[0])
        told = first.term if is_verb else ""
    named = next((key for key in keys if verb_classes(key) and key not in nouns), "")
    if keys and keys[0] in nouns and (not told or _is_action(told) or told == "return"):
        named = keys[0] if told in ("", keys[0], "return") or not named else named
    elif keys and not named and words[0] in common and told in ("", "return") and len(keys) > 1:
        named = keys[0] if keys[0] not in listed_terms("names", "nouns") else ""
    return tuple(dict.fromkeys(filter(None, (named, told))))


def _subject(summary: list[Token]) -> frozenset[str]:
    ends = frozenset(lexicon.table("tools")["names"]["subject_ends"].split())
    empty = listed_terms("names", "empty") | listed_terms("names", "vague_verbs") | filler_terms()
    found: list[str] = []
    for token in summary:
        if token.word in ends and found:
            break
        if token.term and token.term not in empty and token.word not in lexicon.function_words():
            found.append(token.term)
    return frozenset(found)


def _acronyms(words: list[str], summary: list[Token]) -> dict[str, frozenset[str]]:
    """The terms of "body mass index" by that of "bmi", if the name and the description have them."""
    content = [token for token in summary if token.term]
    initials = "".join(token.word[0] for token in content)
    places = ((w, initials.find(w)) for w in words if 3 <= len(w) <= _MOST_EXPANDED)
    return {
        term_of(word): frozenset(token.term for token in content[at : at + len(word)])
        for word, at in places
        if at >= 0
    }
