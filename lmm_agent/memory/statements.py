"""Reads a statement: what it is about, what it says of that, and which earlier one it replaces.

The shared grammar finds its verb and roles. The verb's class in ``vocab/memory.toml`` then says
whether it gives something a value.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise, takewhile

from lmm_agent.language import wordlists
from lmm_agent.language.sentences import sentence_spans
from lmm_agent.language.terms import Token, term_of, tokenize
from lmm_agent.memory.value_sorts import (
    DESCRIPTIONS,
    ValueSort,
    is_one_of_many,
    is_only_a_time,
    shape_for,
    shape_of,
    time_parts,
    trimmed,
)
from lmm_agent.memory.verbs import Event, after, event_of, setting_of
from lmm_agent.memory.wording import (
    denials,
    listed_terms,
    owners_in,
    topic_of,
    topic_term,
    topic_terms,
    words,
)
from lmm_agent.semantics.forces import subordination
from lmm_agent.semantics.messages import read_message
from lmm_agent.semantics.preambles import act_words
from lmm_agent.semantics.predications import DOER, DONE, Predication, predication_of


@dataclass(frozen=True, slots=True)
class StatedFact:
    """``terms`` are all that it mentions, in order, and ``subject`` those that it is about.

    Statements with one ``key`` speak of the same thing. If that has one value at a time, as a desk
    has and an allergy has not, ``value`` holds it. ``clause`` is its parse.
    """

    text: str
    terms: tuple[str, ...]
    subject: frozenset[str]
    key: tuple[bool, frozenset[str]]
    value: str
    shape: ValueSort
    is_attribute: bool
    clause: Predication | None
    owners: tuple[str, ...]
    is_negated: bool
    is_dislike: bool
    is_change: bool
    is_past: bool
    event: Event = ""
    is_hedged: bool = False

    @property
    def is_clause(self) -> bool:
        """Whether it says anything of anything, as a bare noun phrase does not."""
        if self.clause is None:
            return self.is_attribute or any(
                t.word in words("speakers") for t in tokenize(self.text)[:1]
            )
        return bool(self.clause.rest) or not self.text.endswith("s")  # "the price changes"

    @property
    def is_rule(self) -> bool:
        """Whether it holds only under a condition, which is for a proof to check."""
        return bool(self.clause and self.clause.is_conditional)

    @property
    def is_personal(self) -> bool:
        """Whether its subject is the speaker, or something of theirs."""
        return self.key[0]

    def replaces(self, earlier: StatedFact) -> bool:
        """Whether ``earlier`` stops being true, or is only said again."""
        if self.key != earlier.key or (self.is_past and not earlier.is_past):
            return False
        if self.is_hedged or self.is_rule or earlier.is_rule or self._has_other_roles(earlier):
            return self.text == earlier.text
        if self.is_negated:
            return set(self.terms) <= set(earlier.terms)
        if not self.value or not earlier.value:
            return not self.value or set(self.terms) <= set(earlier.terms)
        shapes = {self.shape, earlier.shape}
        if shapes == {ValueSort.TIME} and _are_apart(
            time_parts(self.value), time_parts(earlier.value)
        ):
            return False
        if earlier.is_negated or not self.is_attribute or len(shapes) == 1:
            return True
        if shapes == {ValueSort.TIME, ValueSort.PLACE}:
            return False
        if shapes & DESCRIPTIONS and shape_of(earlier.value.lower()) is not self.shape:
            return (
                shapes <= {ValueSort.KIND, ValueSort.COLOUR, ValueSort.OTHER}
                and ValueSort.OTHER in shapes
            )
        is_age = ValueSort.NAME in shapes and (self.value.isdigit() or earlier.value.isdigit())
        is_other_aspect = (
            is_age
            or ValueSort.TIME in shapes
            or (ValueSort.PLACE in shapes and ValueSort.CODE not in shapes)
        )
        return self.is_change or not is_other_aspect

    def _has_other_roles(self, other: StatedFact) -> bool:
        if self.owners and other.owners and self.owners != other.owners:
            return True
        return not self.value and is_reversed(self.clause, other.clause)


def is_reversed(one: Predication | None, other: Predication | None) -> bool:
    """Whether the doer of either has another role in the other: "Tom owes me", "I owe Tom"."""
    if not (one and other) or one.verb != other.verb:
        return False
    for first, second in ((one, other), (other, one)):
        doer, own = _party(first.roles.get(DOER, "")), _party(second.roles.get(DOER, ""))
        others = [_party(text) for role, text in second.roles.items() if role != DOER]
        has_doer = DOER in second.roles or second.asked == DOER
        if doer and doer != own and doer in others and (has_doer or first.asked == DONE):
            return True
    return False


def _party(text: str) -> frozenset[str]:
    """Who a phrase names. "I" and "me" are one."""
    tokens = tokenize(text)
    is_speaker = len(tokens) == 1 and tokens[0].word in words("first_person")
    return frozenset(["i"] if is_speaker else topic_terms(tokens))


def split_statements(text: str) -> list[str]:
    """The statements in ``text``: its sentences, and clauses such as "... and my desk is B12"."""
    found: list[str] = []
    for start, end in sentence_spans(text):
        sentence = " ".join(text[start:end].split())
        clauses = coordinated(sentence)
        is_split = clauses[1:] and all(read_statement(clause).is_clause for clause in clauses)
        found += clauses if is_split and not read_statement(sentence).is_rule else [sentence]
    return [statement for statement in found if topic_of(statement)]


def coordinated(sentence: str) -> list[str]:
    """Its parts, cut at a semicolon, and where "my ..." or "I ..." follows "and" or a comma."""
    said, cuts = read_message(sentence), [(0, 0)]
    for clause in said.clauses[1:]:
        at = clause.start + (said.words[clause.start] in ("and", "but"))
        at += at > clause.start and said.words[at : at + 1] == ("that",)
        word, gap = "".join(said.words[at : at + 1]), said.gaps[clause.start]
        is_own = word in words("speakers") | words("possessives") and (
            at > clause.start or "," in gap
        )
        if is_own or (";" in gap and word and word not in act_words("subjects")):
            cuts.append((said.tokens[clause.start].start, said.tokens[at].start))
    cuts.append((len(sentence), 0))
    return [sentence[start:end].rstrip(" ,;") for (_, start), (end, _) in pairwise(cuts)]


@lru_cache(maxsize=1 << 14)
def read_statement(text: str) -> StatedFact:
    """Any text can be read. One that the grammar does not cover is about its first word."""
    tokens = tokenize(text)
    if (end := _contrast_start(text, tokens)) and (stated := read_statement(text[:end])).value:
        return replace(stated, text=text, is_change=True)
    said = {token.word for token in tokens}
    clause = _clause_of(text, tokens)
    verb = sum(token.start < clause.split for token in tokens) if clause else 0
    is_hedged = _is_hedged(tokens, verb)
    is_plain = clause is not None and not (clause.is_conditional or is_hedged)
    is_past = bool(clause) and any(token.word in words("past") for token in tokens[verb:][:1])
    is_past = is_past and not tokens[0].text.endswith("ve")  # "I've lived here since May"
    named = tokenize(clause.subject) if clause else tokens[:1]
    keyed = terms = topic_terms(tokens)
    value, setting = "", None if is_hedged else setting_of(text, tokens, clause)
    event = setting.event if setting else event_of(clause) if clause and is_plain else ""
    if setting:
        named, value = tokenize(setting.thing), setting.value
        if setting.is_all:
            tokens, terms = [*named, *tokenize(value)], (*topic_terms(named), *topic_of(value))
        keyed, value = (terms, "") if is_one_of_many(value) else (topic_terms(named), value)
    subject = topic_terms(named)
    if clause and event == "move":
        keyed, value = (*subject, term_of("live")), after("to", clause.rest)
        terms = (*keyed, *topic_of(value))
    elif is_plain and not setting and (at := _start_of_only_value(text, tokens, verb)):
        value = text[tokens[at].start :]
        keyed = (*topic_terms(tokens[:at]), *_role(value))
    elif is_plain and not setting:  # "I am 35" replaces "I am 34"
        keyed = (*subject, *("#" if t[0].isdigit() else t for t in terms if t not in subject))
    value = trimmed(value if listed_terms("secrets").intersection(subject) else value.rstrip("!"))
    is_change = not said.isdisjoint(words("changes") | words("revisions"))
    is_change |= bool(setting and setting.is_all and not said.isdisjoint(denials()))
    return StatedFact(
        text,
        terms,
        frozenset(subject),
        (_is_the_speakers(named), frozenset(keyed)),
        value,
        shape_for(subject, value),
        is_attribute=bool(setting and value),
        clause=clause,
        owners=owners_in(named),
        is_negated=any(t.word in denials() and not t.text.istitle() for t in tokens),
        is_dislike=any(token.term in listed_terms("dislikes") for token in tokens),
        is_change=is_change,
        is_past=is_past and not is_change,
        event=event,
        is_hedged=is_hedged,
    )


def _is_hedged(tokens: Sequence[Token], verb: int) -> bool:
    """Whether it only says what might be: "I might move to York", "maybe my desk is C7"."""
    is_modal = bool(verb) and any(t.text in words("possibilities") for t in tokens[verb:][:1])
    return is_modal or any(t.word in words("hedges") for t in (*tokens[:1], *tokens[verb:][:2]))


def _is_the_speakers(subject: Sequence[Token]) -> bool:
    opening = takewhile(lambda token: not topic_term(token), subject)
    return any(token.word in words("first_person") for token in opening)


def _clause_of(text: str, tokens: Sequence[Token]) -> Predication | None:
    """An order is read as what the speaker does: "I change my desk to C4"."""
    is_order = len(tokens) > 2 and tokens[0].word in words("orders")
    if is_order and tokens[1].word in words("first_person"):
        done = predication_of(f"I {text[0].lower()}{text[1:]}")
        return done and replace(done, split=0)
    return predication_of(text)


def _contrast_start(text: str, tokens: Sequence[Token]) -> int:
    """Where it denies something in passing, as in "my desk is C4, not B12", or 0."""
    said = tuple(token.word for token in tokens)
    for at in range(len(tokens) - 2, 1, -1):
        gap = text[tokens[at - 1].end : tokens[at].start]
        is_set_off = tokens[at].text.lower() == "not" and ("," in gap or "(" in gap)
        if (
            is_set_off
            or said[at : at + 2] == ("and", "not")
            or subordination(said, at) == "contrast"
        ):
            return 0 if "," in text[tokens[at].start :] else tokens[at - 1].end
    return 0


def _start_of_only_value(text: str, tokens: Sequence[Token], verb: int) -> int | None:
    """Where the value starts, if the verb has one at a time: a home, or the time of a flight."""
    first = next((at for at in range(verb, len(tokens) - 1) if topic_term(tokens[at])), None)
    if not verb or first is None:
        return None
    start = first + 1
    if topic_term(tokens[first]) not in listed_terms("exclusive"):
        is_own = tokens[0].word in ("i", "we")  # one may swim on Monday and on Friday
        return start if not is_own and is_only_a_time(text[tokens[start].start :]) else None
    if tokens[start].word == "to" or shape_of(text[tokens[start].start :]) is ValueSort.STATE:
        return None  # "I drive to work" names no car, and "I live alone" no home
    if tokens[start].word in ("my", "our", "the"):  # parking my bike does not move my car
        prepositions = wordlists.function_words(word_class="prepositions")
        return next(
            (at for at in range(start, len(tokens)) if tokens[at].word in prepositions), start
        )
    return start


def _role(value: str) -> tuple[str, ...]:
    """Tells apart "I work at Acme", "as a nurse", "with Sam" and "on Mondays"."""
    if is_only_a_time(value):
        return ("when",)
    return tuple(token.word for token in tokenize(value)[:1] if token.word in words("roles"))


def _are_apart(one: frozenset[str], other: frozenset[str]) -> bool:
    return bool(one and other) and one.isdisjoint(other)
