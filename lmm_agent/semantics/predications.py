"""Reads a sentence of chat as a verb and its roles, each in the words that were typed.

People state passwords, addresses and times, which no grammar analyses. So here a code is a name,
and so is the rest of a sentence if nothing better reads it. Proofs use ``prose``, where it is not.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import pairwise, zip_longest

from lmm_agent.language.negation import negations
from lmm_agent.language.terms import Token, split_pieces
from lmm_agent.logic import forms as f
from lmm_agent.semantics.chart import Chart
from lmm_agent.semantics.claims import EXISTS
from lmm_agent.semantics.domain import Edge, UnclearError
from lmm_agent.semantics.keywords import KEYWORD, LITTLE, link_keywords, word_set
from lmm_agent.semantics.predicates import parts_of
from lmm_agent.semantics.prose import Prose
from lmm_agent.semantics.quantities import link_quantities
from lmm_agent.semantics.word_classes import prose_set

DOER, DONE = "doer", "done"
"""The roles of an active verb's subject and object. Any other role is named by its preposition."""

MOST_PIECES = 24
"""How much of a sentence is parsed. What follows belongs to its last role."""

_ANY_DAY = date(2000, 1, 1)
_NEAR = 3  # pieces after the subject, within which a denial is that of its verb
_UNREAD, _PASSED = -1.0, -0.3
_BE = frozenset(("is", "are", "was", "were", "am", "be", "been"))
_MODALS = frozenset(("can", "could", "may", "must", "should", "would"))
_OPEN = frozenset(("NAME", "NOUN", "PROPERTY", "VERB"))
_HAVE = f.Relation("have", referent="have")


@dataclass(frozen=True, slots=True)
class Predication:
    """``verb`` is a base form. The ``subject`` ends at the offset ``split``.

    ``rest`` follows the verb, and ``complement`` follows its "is", but not a "may be". A question's
    interrogative has the role ``asked``, which is not among ``roles``.
    """

    subject: str
    split: int
    verb: str
    rest: str
    complement: str
    roles: Mapping[str, str]
    asked: str = ""
    is_negated: bool = False
    is_conditional: bool = False


@lru_cache(maxsize=1 << 8)
def predication_of(text: str, *, is_question: bool = False) -> Predication | None:
    """Of several main clauses or verbs, the first. None if the text is likelier a noun phrase."""
    tokens = tuple(split_pieces(text)[:MOST_PIECES])
    if len(tokens) < 2:
        return None
    given = [*link_keywords(tokens), *link_quantities(text[: tokens[-1].end], tokens, _ANY_DAY)]
    domain = _Chat(text)
    links = list(domain.link(text, tokens, given))
    for unread in ((), _unread(text, tokens)):  # most sentences parse faster with none
        try:
            chart = Chart(domain, len(tokens), [*links, *unread], "act")
        except UnclearError:
            return None
        reading = _Reading(text, tokens, chart, domain)
        if best := reading.whole("question" if is_question else "statement"):
            phrase = None if is_question else reading.whole("phrase")
            is_phrase = phrase and phrase.score > best.score
            return None if is_phrase else reading.predication(best.meaning)
    return None


class _Chat(Prose):
    """Prose as it is typed, with its contractions in place so that offsets hold."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._text = text

    def link(self, text: str, tokens: Sequence[Token], given: Sequence[Edge]) -> Iterator[Edge]:
        for edge in super().link(text, tokens, given):
            is_verb = edge.symbol == "_POSSESSIVE" and not _may_own(tokens, edge.start)
            is_contracted = edge.symbol in _OPEN and tokens[edge.end - 1].word == "not"  # "isn't"
            yield from () if is_verb or is_contracted else (edge,)
        yield from _clitics(tokens)
        yield from self._codes(tokens)
        for at, token in enumerate(tokens):  # a hedge stays in the words of the predication
            if token.word in prose_set("hedges"):
                yield Edge("MANNER", at, at + 1, f.Adverb("manner", token.word), LITTLE)

    def skip(self, at: int) -> float:
        """A denial is passed over where the grammar has no place for it: "what don't I like?"."""
        is_inverted = self._words[at] == "not" and self._words[at - 1] in word_set("auxiliaries")
        return _PASSED if is_inverted else super().skip(at)

    def _codes(self, tokens: Sequence[Token]) -> Iterator[Edge]:
        """Pieces with no space between them, of which one is a number or a sign parts two."""
        gaps = [self._text[one.end : other.start] for one, other in pairwise(tokens)]
        start = 0
        for end in range(1, len(tokens) + 1):
            if end == len(tokens) or " " in gaps[end - 1] or tokens[end].word in ",.?!;":
                has_digit = any(token.word[0].isdigit() for token in tokens[start:end])
                has_sign = any(gap not in ("", "-", "'", "’") for gap in gaps[start : end - 1])
                if end > start + 1 and (has_digit or has_sign):
                    name = f.Entity(self._text[tokens[start].start : tokens[end - 1].end])
                    yield Edge("NAME", start, end, name, KEYWORD * (end - start))
                start = end


def _unread(text: str, tokens: Sequence[Token]) -> Iterator[Edge]:
    """All that is before the first auxiliary, and the rest from any word after that on."""
    first = next((at for at, t in enumerate(tokens) if t.word in word_set("auxiliaries")), 0)
    is_embedded = tokens[0].word in ("i", "we")
    if first > 1 and not is_embedded:
        yield Edge("NAME", 0, first, f.Entity(text[: tokens[first - 1].end]), _UNREAD)
    for at in range(2 if is_embedded else max(first + 1, 2), len(tokens)):
        if tokens[at].start > tokens[at - 1].end:
            name = f.Entity(text[tokens[at].start :])
            yield Edge("NAME", at, len(tokens), name, _UNREAD)


def _clitic(token: Token) -> str:
    return token.text[1:].lower() if token.text[0] in "'’" else ""


def _may_own(tokens: Sequence[Token], at: int) -> bool:
    """Whether a clitic can be a possessive, as that of "it's" and "I'm" cannot."""
    return _clitic(tokens[at]) in ("", "s") and tokens[at - 1].word not in prose_set("pronouns")


def _clitics(tokens: Sequence[Token]) -> Iterator[Edge]:
    for at, token in enumerate(tokens):
        if (clitic := _clitic(token)) in ("s", "m", "re"):
            yield Edge("_BE", at, at + 1, None, LITTLE if clitic != "s" else _PASSED)
        elif clitic == "ve":
            yield Edge("_AUXILIARY", at, at + 1, None, LITTLE)
            yield Edge("VERB", at, at + 1, _HAVE, LITTLE)
        elif clitic == "d" or (token.word == "ll" and at):
            yield Edge("MODAL", at, at + 1, "will", KEYWORD)


class _Reading:
    """The way back from the parts of a form to their words."""

    def __init__(self, text: str, tokens: Sequence[Token], chart: Chart, domain: _Chat) -> None:
        self._text, self._tokens, self._chart = text, tokens, chart
        self._skips = [domain.skip(at) for at in range(len(tokens))]

    def whole(self, symbol: str) -> Edge | None:
        """The best reading of all the words that matter."""
        scored = [
            edge._replace(score=edge.score + sum(outside))
            for start in range(len(self._tokens))
            for edge in self._chart.edges(start, symbol)
            if min(outside := [0, *self._skips[:start], *self._skips[edge.end :]]) > _UNREAD
        ]
        return max(scored, key=lambda edge: edge.score, default=None)

    def predication(self, form: f.Form) -> Predication | None:
        is_conditional = any(isinstance(part, f.Rule) for part in f.walk(form))
        main = form.conclusion if isinstance(form, f.Rule) else form
        claim = next((part for part in f.walk(main) if isinstance(part, f.Holds)), None)
        if claim is None:
            return None
        predicate = claim.predicate
        while isinstance(predicate, f.Not | f.Modal | f.Several | f.Or):
            predicate = (
                predicate.part if isinstance(predicate, f.Not | f.Modal) else predicate.parts[0]
            )
        head, *circumstances = parts_of(predicate)
        relation = head.relation if isinstance(head, f.Join) else f.Relation("be")
        subject = None if predicate == EXISTS else self._edge(claim.subject)
        end = subject.end if subject else 0
        fillers = {DONE if relation.is_inverse else DOER: claim.subject}
        if isinstance(head, f.Join) and isinstance(head.object, f.Join | f.Event):
            fillers["to"] = head.object  # "wants to leave"
        elif isinstance(head, f.Join) and head.object is not None:
            fillers[relation.preposition or (DOER if relation.is_inverse else DONE)] = head.object
        if isinstance(head, f.Compare):
            fillers["than"] = head.standard
        for part in circumstances:
            if isinstance(part, f.Join) and part.object is not None:
                fillers.setdefault(part.relation.preposition, part.object)
        asked = [role for role, one in fillers.items() if isinstance(f.head_of(one), f.Wh)]
        roles = {r: self._written(self._edge(one)) for r, one in fillers.items() if r not in asked}
        verb_end, be_end = self._verb_group(end, relation.verb)
        before = {token.word for token in self._tokens[end:] if token.end < be_end}
        is_stated = be_end and before.isdisjoint(_MODALS | prose_set("hedges"))
        return Predication(
            self._written(subject),
            self._tokens[end - 1].end if end else 0,
            relation.referent or relation.verb,
            self._text[verb_end:].strip(),
            self._text[be_end:].strip() if is_stated else "",
            roles,
            "".join(asked[:1]),
            any(t.word in negations("verbal", "nominal") for t in self._tokens[end : end + _NEAR]),
            is_conditional,
        )

    def _verb_group(self, start: int, verb: str) -> tuple[int, int]:
        """The offsets at which the main verb ends, and the first "is" up to there or else 0."""
        be_end = 0
        for token, following in zip_longest(self._tokens[start:], self._tokens[start + 1 :]):
            if not be_end and (token.word in _BE or _clitic(token) in ("s", "m", "re")):
                is_contracted = following and following.start == token.end  # "isn't"
                be_end = following.end if following and is_contracted else token.end
            if verb == "be" and be_end:
                return be_end, be_end
            if token.word == verb or (verb == "have" and token.word in ("has", "had", "s")):
                return token.end, be_end
        return self._tokens[start - 1].end, be_end

    def _edge(self, form: f.Form) -> Edge | None:
        edges = (
            edge
            for start in range(len(self._tokens))
            for symbol in ("object", "action")
            for edge in self._chart.edges(start, symbol)
        )
        return next((edge for edge in edges if edge.meaning == form), None)

    def _written(self, edge: Edge | None) -> str:
        """With any sign that clings to it, as in "$20"."""
        if edge is None:
            return ""
        start = self._text.rfind(" ", 0, self._tokens[edge.start].start) + 1
        is_last = edge.end == len(self._tokens)
        return self._text[start : None if is_last else self._tokens[edge.end - 1].end]
