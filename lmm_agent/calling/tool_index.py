"""An index of tools by their words, so that a request is compared with only a few of them."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from lmm_agent.calling.candidates import CandidateValue
from lmm_agent.calling.examples import Guide, follow
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.taught import Examples
from lmm_agent.calling.tool_profile import ToolProfile, is_plain_look_up
from lmm_agent.calling.vocabulary import (
    filler_terms,
    listed_terms,
    tool_words,
    verb_classes,
)
from lmm_agent.core.tool import Tool
from lmm_agent.language.terms import word_terms
from lmm_agent.lexicon import Lexicon
from lmm_agent.teaching.lessons import Lesson

IN_NAME, IN_SUMMARY, IN_PARAMETERS, BY_DEED = 2.0, 1.0, 0.4, 0.6
SHORTLIST = 6
"""The most tools whose parameters are matched with one request."""

_CLOSE_BEHIND = 0.25  # the share of the best tool's score that another needs to be listed


class ToolIndex:
    """The tools that are matched by schema. ``term in catalogue`` says whether any has the term."""

    def __init__(
        self,
        tools: Iterable[Tool],
        lexicon: Lexicon,
        known: Iterable[ToolProfile] = (),
        lessons: Iterable[Lesson] = (),
    ) -> None:
        """``known`` profiles are used again for the tools that they describe."""
        kept = {(p.tool, p.is_unmarked): p for p in known if p.lexicon == lexicon}
        self.lexicon = lexicon
        self.profiles = [
            kept.get((tool, is_unmarked)) or ToolProfile(tool, lexicon, is_unmarked=is_unmarked)
            for tool, is_unmarked in _with_marks(tuple(tools))
        ]
        self.suppliers = [profile for profile in self.profiles if profile.tool.read_only]
        self.examples = Examples(self.profiles, lessons, lexicon)
        postings: dict[str, dict[int, float]] = defaultdict(dict)
        for index, profile in enumerate(self.profiles):
            for keys, worth in _keys(profile, self.examples):
                for key in keys:
                    postings[key][index] = max(worth, postings[key].get(index, 0))
        self._postings = dict(postings)

    def __contains__(self, term: object) -> bool:
        return term in self._postings or (isinstance(term, str) and bool(verb_classes(term)))

    def named(self, name: str) -> ToolProfile | None:
        """The profile of the tool with this name."""
        return next((profile for profile in self.profiles if profile.tool.name == name), None)

    def places(self, term: str) -> Mapping[int, float]:
        """The tools that have a term, by their place, each with the worth of where it stands."""
        return self._postings.get(term, {})

    def is_named(self, term: str) -> bool:
        """Whether a term is in the name of a tool."""
        return IN_NAME in self.places(term).values()

    def takers(self, parameter: str, *, acts: bool) -> int:
        """How many of the tools that act, or of the others, have a parameter of this name."""
        having = (
            p for p in self.profiles if parameter in (p.tool.parameters.get("properties") or ())
        )
        return sum(profile.acts == acts for profile in having) or 1

    def mentions(self, message: AnalysedMessage) -> bool:
        """Whether any word is one of some tool's. If none is, the request need not be read on."""
        keys = self._postings.keys()
        return any(not keys.isdisjoint(meanings) for meanings in message.senses) or any(
            verb_classes(term) or term[:1].isdigit() for term in message.terms
        )

    def shortlist(
        self, message: AnalysedMessage, candidates: Sequence[CandidateValue]
    ) -> list[ToolProfile]:
        """The tools that share the most, and the rarest, words with the request, in their order."""
        if len(self.profiles) == 1:
            return self.profiles
        implied = tool_words("implied")
        kinds = {"money" if c.kind == "currency" else c.kind for c in candidates} & implied.keys()
        said = dict.fromkeys(
            (term for kind in sorted(kinds) for term in word_terms(implied[kind])), 0.5
        )
        for head in message.clauses:
            verb = message.terms[head.at] if head.at < len(message.terms) else ""
            said.update(dict.fromkeys(sorted(verb_classes(verb)), 1.0))
        for meanings in message.senses:
            said.update(
                {t: max(w, said.get(t, 0)) for t, w in meanings.items() if t in self._postings}
            )
        scores: dict[int, float] = defaultdict(float)
        for key, strength in said.items():
            if found := self._postings.get(key):
                rarity = strength * math.log(1 + len(self.profiles) / len(found))
                for index, worth in found.items():
                    scores[index] += rarity * worth
        best = heapq.nlargest(SHORTLIST, scores, key=lambda index: (scores[index], -index))
        close = (index for index in best if scores[index] >= _CLOSE_BEHIND * scores[best[0]])
        return [self.profiles[index] for index in sorted(close)]

    def guide(self, profile: ToolProfile, message: AnalysedMessage, now: datetime) -> Guide | None:
        """The example that a request follows. Of ample ones, only a template stands alone."""
        if (taught := self.examples.of(profile.tool.name)) is None:
            return None
        return follow(
            message, taught.patterns(message, now, only_templates=taught.is_ample), profile
        )


def _with_marks(tools: Sequence[Tool]) -> Iterator[tuple[Tool, bool]]:
    """Each tool, and whether it is not ``read_only`` in a module where the look-ups are."""
    modules = {tool: getattr(tool.function, "__module__", "") for tool in tools}
    marking = {modules[tool] for tool in tools if tool.read_only}
    if marking:
        marking -= {modules[t] for t in tools if not t.read_only and is_plain_look_up(t)}
    return ((tool, not tool.read_only and modules[tool] in marking) for tool in tools)


def _keys(profile: ToolProfile, examples: Examples) -> Iterator[tuple[Iterable[str], float]]:
    tool, vague = profile.tool, listed_terms("names", "vague_verbs") | filler_terms()
    yield profile.topics, IN_NAME
    if taught := examples.of(tool.name):
        yield taught.names, IN_NAME
    yield profile.summary - vague, IN_SUMMARY
    yield (deed for deed in profile.deeds if not deed.startswith("looking")), BY_DEED
    yield profile.parameters - {""}, IN_PARAMETERS
    properties = tool.parameters.get("properties")
    for schema in properties.values() if isinstance(properties, Mapping) else ():
        if isinstance(schema, Mapping) and isinstance(choices := schema.get("enum"), list):
            yield word_terms(" ".join(map(str, choices))), IN_PARAMETERS
