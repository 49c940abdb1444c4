"""An example as a pattern that a request can follow: its words, and the places of its values."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from lmm_agent.calling.candidates import find_candidates
from lmm_agent.calling.message_analysis import AnalysedMessage, analyse_message
from lmm_agent.calling.slot_filling import best_filling, find_options, spent_by
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.calling.vocabulary import listed
from lmm_agent.language.terms import word_terms
from lmm_agent.semantics.messages import members, span
from lmm_agent.teaching.examples import PLACEHOLDER, Example

_CLOSING_MARKS = " .!?"


@dataclass(frozen=True, slots=True)
class Template:
    """An example such as "ping {host} every {seconds} seconds": fixed parts, and names between."""

    parts: tuple[str, ...]
    names: tuple[str, ...]

    @property
    def terms(self) -> frozenset[str]:
        return frozenset(word_terms(" ".join(self.parts)))

    def match(self, text: str, start: int) -> dict[str, tuple[int, int]] | None:
        """Where each value is, if the text from ``start`` on has the fixed parts in their order."""
        end = len(text.rstrip(_CLOSING_MARKS))
        spans, at = {}, start
        for index, part in enumerate(self.parts):
            pattern = _pattern(part, is_last=index == len(self.names))
            found = pattern.search(text, at + 1, end) if index else pattern.match(text, at, end)
            if not found:
                return None
            if index:
                spans[self.names[index - 1]] = at, found.start()
            at = found.end()
        return spans


def read_template(example: str) -> Template | None:
    """The example as a template, or ``None`` if it names no parameter in braces."""
    pieces = PLACEHOLDER.split(example.strip(_CLOSING_MARKS))
    return Template(tuple(pieces[::2]), tuple(pieces[1::2])) if len(pieces) > 1 else None


def _pattern(part: str, *, is_last: bool) -> re.Pattern[str]:
    spaced = r"\s+".join(map(re.escape, re.split(r"\s+", part)))
    return re.compile(spaced + "$" * is_last, re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Pattern:
    """One example without its values: its ``words``, the ``terms`` that a request must share with
    it, and the word that ``leads`` to the value of each parameter."""

    example: str
    words: frozenset[str]
    terms: frozenset[str]
    leads: Mapping[str, str]
    template: Template | None = None
    forces: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Guide:
    """What an ``example`` says of a request: the words that it accounts for (``taught``), the words
    that are each parameter's value, and the word that ``leads`` to each."""

    example: str
    taught: int
    places: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    leads: Mapping[str, str] = field(default_factory=dict)


def follow(
    message: AnalysedMessage, patterns: Sequence[Pattern], profile: ToolProfile
) -> Guide | None:
    """The guide of the longest pattern that the request follows, if there is one."""
    followed = (pattern for pattern in patterns if _follows(message, pattern))
    if (best := max(followed, key=lambda pattern: len(pattern.terms), default=None)) is None:
        return None
    return Guide(best.example, _taught(message, best), _places(message, best, profile), best.leads)


def learn(profile: ToolProfile, source: Example, now: datetime) -> Pattern:
    """What is left of an example once its values are taken out."""
    example = source.text
    if source.places and (template := read_template(source.template())):
        words = [analyse_message(part, profile.vocabulary).words for part in template.parts]
        leads = {n: said[-1] for n, said in zip(template.names, words, strict=False) if said}
        forces = frozenset(c.force for c in analyse_message(example, ()).clauses)
        every = frozenset(word for said in words for word in said)
        return Pattern(example, every, template.terms, leads, template, forces)
    message = analyse_message(example, profile.vocabulary)
    first_word = 1 << message.clauses[0].at if message.clauses else 0
    candidates = [c for c in find_candidates(message, now) if c.kind != "name" or c.first]
    _, options = find_options(
        message, profile, candidates, now, slots=profile.slots, taught=first_word
    )
    # Free text that takes in the example's own verb would leave only "I want to".
    chosen = [
        o
        for o in best_filling(options)
        if not (o.candidate.kind == "text" and o.candidate.mask & first_word)
    ]
    rest = span(0, len(message.words)) & ~spent_by(chosen)
    return Pattern(
        example,
        frozenset(message.words[at] for at in members(rest)),
        frozenset(message.terms[at] for at in members(rest & message.content or rest)) - {""},
        {o.slot.name: message.words[o.candidate.first - 1] for o in chosen if o.candidate.first},
        forces=frozenset(clause.force for clause in message.clauses),
    )


def _follows(message: AnalysedMessage, pattern: Pattern) -> bool:
    """Whether a request, or a clause that does what the example does, has the example's terms."""
    alike = sum(c.mask for c in message.clauses if c.is_request or c.force in pattern.forces)
    said = (message.senses[at] for at in members(alike & ~message.quoted))
    return bool(pattern.terms) and pattern.terms <= {term for meanings in said for term in meanings}


def _taught(message: AnalysedMessage, pattern: Pattern) -> int:
    return sum(
        1 << at
        for at, word in enumerate(message.words)
        if word in pattern.words or not pattern.terms.isdisjoint(message.senses[at])
    )


def _places(
    message: AnalysedMessage, pattern: Pattern, profile: ToolProfile
) -> dict[str, tuple[int, int]]:
    """The words that stand in each placeholder, if the request has the example's very shape."""
    if pattern.template is None:
        return {}
    head = message.clauses[0]
    starts = (token.start for token in message.tokens[head.start : head.at + 1])
    matches = (pattern.template.match(message.text, start) for start in starts)
    texts = {slot.name for slot in profile.slots if slot.role in ("message", "subject", "title")}
    flags = {t for s in profile.slots if s.type == "boolean" and len(s.terms) > 1 for t in s.terms}
    places = {}
    for name, place in next(filter(None, matches), {}).items():
        first, last = message.positions(*place)
        if last == len(message.words) and name not in texts and not message.quoted >> first & 1:
            # "In src ignoring case": the value ends where the name of a flag begins.
            tails = range(first + 1, last - 1)
            last = next((at for at in tails if flags.issuperset(message.terms[at:])), last)
        has_article = last - first > 1 and message.words[first] in listed("links", "articles")
        has_article = has_article and message.gaps[first + 1] == " "  # not the "a" of a.txt
        if first < last:
            places[name] = first + (has_article and name not in texts), last
    return places
