"""What a tool's name, description and examples say about the requests that it is for."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import dropwhile, pairwise, takewhile

from lmm_agent.calling.slots import Slot, read_slots
from lmm_agent.calling.vocabulary import (
    filler_terms,
    is_prefixed_verb,
    listed,
    listed_terms,
    name_words,
    senses,
    tool_words,
    verb_classes,
)
from lmm_agent.core.tool import Tool
from lmm_agent.language import wordlists
from lmm_agent.language.terms import Token, split_words, term_of, word_terms
from lmm_agent.lexicon import CORE, Lexicon
from lmm_agent.semantics.preambles import Phrases, index_phrases, phrase_end

_FIRST_SENTENCE = re.compile(r".*?(?:[.!?](?=\s|$)|\n|$)")
_UNCONFIRMED = 0.4  # a word of the name that the description lacks may be a mere namespace
_VERB_WITHIN = 6  # words, as in "This function sets"
_OFTEN = 0.3  # of the uses of a word
_MOST_EXPANDED = 5  # letters of an acronym


class ToolProfile:
    """A tool as matching sees it. Its parameters are read when it is first in the running.

    ``topics`` weighs the terms of the name, and ``modifiers`` gives the term before each of them.
    ``offers`` holds the terms of the description's main phrase, and ``subject`` the telling ones.
    ``deeds`` are the classes of the tool's ``verbs``. It ``is_unmarked`` if its author marked
    look-ups ``read_only`` and not this, so that a verb such as "reverse" is taken to act.
    """

    def __init__(self, tool: Tool, lexicon: Lexicon = CORE, *, is_unmarked: bool = False) -> None:
        self.tool, self.lexicon, self.is_unmarked = tool, lexicon, is_unmarked
        words = name_words(tool.name)
        first_sentence = _FIRST_SENTENCE.match(tool.description.strip())
        summary = split_words(first_sentence.group() if first_sentence else "")
        self.name_words = frozenset(words)
        self.summary_words = frozenset(token.word for token in summary)
        self._summary_pairs = frozenset(pairwise(token.word for token in summary))
        self.named = frozenset(filter(None, map(term_of, words)))
        self.summary = frozenset(token.term for token in summary if token.term.isalpha())
        self.described = frozenset(word_terms(tool.description))
        self.verbs = _verbs(words, summary)
        self.deeds = _deeds(self.verbs, summary)
        self._acting = words[: phrase_end(tuple(words), 0, _acting_names())]
        if not self._acting and self.verbs and not (tool.read_only or is_plain_look_up(tool)):
            is_stateful = self.verbs[0] in listed_terms("names", "two_faced") and bool(
                self.summary & listed_terms("names", "holdings")
            )
            is_harmless = not any(map(_is_action, self.verbs))
            self._acting = words[:1] if is_harmless and (is_unmarked or is_stateful) else []
        if not (self._acting or tool.read_only) and (
            _gives_away(words, summary) or _orders_or_offers(words, summary)
        ):
            self._acting = words[:1]
            self.verbs = tuple(dict.fromkeys((term_of(words[0]), *self.verbs)))
        if self._acting and not tool.read_only:
            self.deeds = frozenset(deed for deed in self.deeds if not deed.startswith("looking"))
        properties = tool.parameters.get("properties")
        self.parameters = frozenset(
            term_of(word) for name in properties or () for word in name_words(str(name))
        )
        self.topics = self._topics()
        self.offers = _subject(summary) - set(self.verbs)
        self.subject = (
            self.offers - listed_terms("names", "common") - (self.parameters - self.named)
        )
        pairs = pairwise(map(term_of, words))
        self.modifiers = {b: a for a, b in pairs if self.topics.get(a) == 1 and a not in self.verbs}
        self.acronyms = _acronyms(words, summary)
        self.keywords = frozenset((*self.topics, *self.subject, *self.verbs)).union(
            *self.acronyms.values()
        )
        self._also_acts = _goes_on_to_act(summary)
        self._is_switch = {"on", "off"} <= self.summary_words
        particles = wordlists.grammar("requests")["particles"]
        found = {word for word in (*words[1:2], *words[1:][-1:]) if word in particles}
        self.particle = found.pop() if len(found) == 1 and not {"on", "off"} <= {*words} else ""
        self.needs_particle = self.particle in ("on", "off", *self._acting)

    def echoes(self, words: Sequence[str]) -> int:
        """The words of a message that follow one another as they do in the description."""
        pairs = enumerate(pairwise(words), 1)
        return sum(1 << at for at, pair in pairs if pair in self._summary_pairs)

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        return read_slots(self.tool.parameters, frozenset(self.topics), is_switch=self._is_switch)

    @cached_property
    def acts(self) -> bool:
        """Whether its verb changes something. A tool with no verb, like ``weather``, looks up."""
        is_sum = self.named & listed_terms("names", "arithmetic") and all(
            slot.is_numeric and slot.role != "id" and not slot.unit for slot in self.slots
        )
        if self.tool.read_only or (is_sum and self.slots and len(self.topics) <= 1):
            return False
        return bool(self._acting) or self._also_acts or any(_is_action(verb) for verb in self.verbs)

    @cached_property
    def undoes(self) -> bool:
        """Whether it deletes, cancels or stops something."""
        return self.acts and any(deed.startswith("undoing") for deed in self.deeds)

    @cached_property
    def is_about_people(self) -> bool:
        """Whether its name ends in a noun for a person, as ``remove_member`` does."""
        classes = self.lexicon.noun_classes("".join(name_words(self.tool.name)[-1:]))
        return next(iter(classes), "") == "person"

    @cached_property
    def minuend(self) -> Slot | None:
        """What a subtraction takes from: the slot that the description says, or else the first."""
        if self.named.isdisjoint(listed_terms("names", "subtraction")) or len(self.slots) != 2:
            return None
        pairs = set(pairwise(token.word for token in split_words(self.tool.description)))
        return next((slot for slot in self.slots if ("from", slot.name) in pairs), self.slots[0])

    @cached_property
    def own_words(self) -> frozenset[str]:
        """The terms that speak of the tool or its parameters, and so are no value for one."""
        labels = (term for slot in self.slots for term in slot.terms)
        return frozenset((*self.named, *self.verbs, *self.subject, *labels))

    @cached_property
    def labels(self) -> frozenset[str]:
        """The terms that may stand beside the value of some parameter."""
        return frozenset(term for slot in self.slots for term in slot.labels)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Every term in the tool's schema."""
        texts = [*(s.description for s in self.slots), *(c for s in self.slots for c in s.choices)]
        return self.own_words | self.described | frozenset(word_terms(" ".join(texts)))

    def _topics(self) -> Mapping[str, float]:
        empty = listed_terms("names", "empty") | filler_terms().difference(self.verbs)
        telling = self.named - empty - listed_terms("names", "vague_verbs")
        if "search" in self.named and not listed_terms("names", "queries").isdisjoint(
            self.parameters
        ):
            telling |= {"search"}  # a tool that takes any query is picked by this verb alone
        telling |= {term_of(verb) for verb in self._acting[:1]}
        telling = telling or self.named - empty or self.named
        confirmed = self.described.union(self.verbs)
        is_described = not telling.isdisjoint(self.described)
        return {
            term: _UNCONFIRMED if is_described and term not in confirmed else 1.0
            for term in sorted(telling)
        }


def is_plain_look_up(tool: Tool) -> bool:
    """Whether its name opens with a verb that never changes anything, such as "get"."""
    return not listed_terms("names", "harmless").isdisjoint(map(term_of, name_words(tool.name)[:1]))


@cache
def _acting_names() -> Phrases:
    return index_phrases(tool_words("names")["acting"].split(","))


def _is_action(verb: str) -> bool:
    """A verb that is not known to be harmless counts as an action."""
    return not any(deed.startswith("looking") for deed in verb_classes(verb))


def _goes_on_to_act(summary: list[Token]) -> bool:
    """ "Generate and send an invoice" does more than its first verb."""
    return any(
        joint.word == "and"
        and verb.word in wordlists.word_set("verbs")
        and (at == 1 or following.word in listed("links", "articles"))
        and CORE.word_classes(verb.word).get("verb", 0) >= _OFTEN
        and _is_action(verb.term)
        for at, (joint, verb, following) in enumerate(
            zip(summary, summary[1:], summary[2:], strict=False)
        )
    )


def _gives_away(name: list[str], summary: list[Token]) -> bool:
    """ "Give a tip to the driver" hands something over, and "give directions to a place" tells."""
    words = [t.word for t in summary if t.word not in listed("links", "articles")]
    if words[:1] != ["give"] or not name or not _is_action(term_of(name[0])):
        return False
    takers = (word for before, word in pairwise(words) if before in ("give", "to"))
    return any(next(iter(CORE.noun_classes(word)), "") in ("person", "group") for word in takers)


def _orders_or_offers(name: list[str], summary: list[Token]) -> bool:
    """ "Get a taxi" and "list a car for sale" act. "Get a taxi fare" and "list a folder" tell."""
    words = [token.word for token in summary]
    if not name or words[1:2] not in (["a"], ["an"]):
        return False
    phrase = list(takewhile(lambda word: word not in wordlists.function_words(), words[2:]))
    if not phrase or words[2 + len(phrase) :][:1] in (["by"], ["of"]):
        return False
    if words[0] == "list":
        is_one = not any(word.endswith("s") and term_of(word) != word for word in phrase)
        return is_one and any(token.term in listed_terms("names", "markets") for token in summary)
    return words[0] == "get" and term_of(phrase[-1]) in listed_terms("names", "ordered")


def _verbs(words: list[str], summary: list[Token]) -> tuple[str, ...]:
    """The verb of the name and that of the description, where they have one."""
    keys = [term_of(word) for word in words]
    if not keys:
        return ()
    told = _described_verb(summary, words)
    nouns, is_vague = listed_terms("names", "noun_verbs"), told in ("", "return")
    if not is_vague and not _is_action(told):  # avg_closing_price closes nothing
        nouns |= {term_of(word) for word in words[1:-1] if word.endswith("ing")}
    named = next((key for key in keys if verb_classes(key) and key not in nouns), "")
    if keys[0] in nouns and (is_vague or told == keys[0] or (_is_action(told) and not named)):
        named = keys[0]
    elif not named and len(keys) == 1:
        named = keys[0] if not is_vague and _is_action(told) and not words[0].endswith("s") else ""
    elif not named and is_prefixed_verb(words[0]) | (words[0] in wordlists.word_set("verbs")):
        is_verb = (is_vague or _is_action(told)) and keys[0] not in listed_terms("names", "nouns")
        named = keys[0] if is_verb else ""
    if not (named or told) and words[1:2] and words[1] in listed("links", "particles"):
        named = keys[0]
    # make_payment pays, and place_booking books.
    deeds = listed_terms("names", "deeds")
    is_light = not listed_terms("names", "light_verbs").isdisjoint(keys)
    meant = [v for key in keys if is_light and key for v in senses(key, CORE) if v in deeds]
    return tuple(dict.fromkeys(filter(None, (named, told, *meant))))


def _deeds(verbs: tuple[str, ...], summary: list[Token]) -> frozenset[str]:
    """An action is also what it is for: "Send a command to control a heater", "Add or edit"."""
    deeds = {deed for verb in verbs for deed in verb_classes(verb)}
    if deeds and all(deed.startswith("acting") for deed in deeds):
        later = (b.term for a, b in pairwise(summary) if a.word in ("to", "or"))
        deeds |= {
            deed for verb in later for deed in verb_classes(verb) if deed.startswith("acting")
        }
    return frozenset(deeds)


def _described_verb(summary: list[Token], name: list[str]) -> str:
    first_of_name = term_of(name[0])
    opening = list(dropwhile(lambda t: t.word in listed("links", "self"), summary[:_VERB_WITHIN]))
    if not opening or not (first := opening[0]).term:
        return ""
    is_common = first.word.removesuffix("s") in wordlists.word_set("verbs")
    following = [token.word for token in opening[1:3]]
    is_phrasal = following[:1] and following[0] in wordlists.grammar("requests")["particles"]
    if is_phrasal and following[0] in name:  # "Top up the credit", for top_up
        return first.term
    has_object = not listed("links", "articles").isdisjoint(following[:1])
    if first.term == first_of_name and following and not is_common:  # "Snooze alarms"
        classes = CORE.word_classes(first.word)
        is_led = following[0] == "to" or (opening[1].term and following[0].endswith("s"))
        is_common = bool(is_led) and (not classes or classes.get("verb", 0) >= _OFTEN)
    is_verb = verb_classes(first.term) or has_object or (is_common and first.term == first_of_name)
    return first.term if is_verb else ""


def _subject(summary: list[Token]) -> frozenset[str]:
    ends = frozenset(wordlists.table("tools")["names"]["subject_ends"].split())
    empty = listed_terms("names", "empty") | listed_terms("names", "vague_verbs") | filler_terms()
    found: list[str] = []
    for token in summary:
        if token.word in ends and found:
            break
        if (
            token.term.isalpha()
            and token.term not in empty
            and token.word not in wordlists.function_words()
        ):
            found.append(token.term)
    return frozenset(found)


def _acronyms(words: list[str], summary: list[Token]) -> dict[str, frozenset[str]]:
    """The terms of "body mass index" by that of "bmi", where name and description have them."""
    content = [token for token in summary if token.term]
    initials = "".join(token.word[0] for token in content)
    places = ((w, initials.find(w)) for w in words if 3 <= len(w) <= _MOST_EXPANDED)
    return {
        term_of(word): frozenset(token.term for token in content[at : at + len(word)])
        for word, at in places
        if at >= 0
    }
