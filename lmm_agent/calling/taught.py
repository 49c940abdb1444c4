"""The examples of a catalogue's tools: those in the program, and those that were taught."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from lmm_agent.calling.examples import Pattern, learn
from lmm_agent.calling.message_analysis import AnalysedMessage
from lmm_agent.calling.tool_profile import ToolProfile
from lmm_agent.language.negation import negations
from lmm_agent.language.terms import Token, word_terms
from lmm_agent.lexicon import Lexicon
from lmm_agent.semantics.forces import Force
from lmm_agent.semantics.messages import read_message
from lmm_agent.teaching.examples import Example, MarkedValue, taught, written
from lmm_agent.teaching.lessons import Lesson

if TYPE_CHECKING:
    from lmm_agent.teaching.similarity import ExampleIndex, Likeness
    from lmm_agent.teaching.tagging import Tagger

ENOUGH = 5
"""So many examples show what a tool is for. Fewer are only further names for it.

A template does not count, since it is written to be followed to the word.
"""


class TaughtTool:
    """One tool's examples. What is derived from them is made when a request first needs it."""

    def __init__(self, profile: ToolProfile, examples: Sequence[Example]) -> None:
        self.profile, self.examples = profile, examples
        self.is_ample = sum(not example.is_template for example in examples) >= ENOUGH
        self._patterns: dict[Example, Pattern] = {}

    @cached_property
    def terms(self) -> frozenset[str]:
        """Those of the examples, outside their values."""
        return frozenset().union(*self._own_terms.values())

    @property
    def names(self) -> frozenset[str]:
        """The terms by which a request may be found to follow an example."""
        if not self.is_ample:
            return self.terms
        return frozenset(
            t for x in self.examples if x.is_template for t in word_terms(x.template(""))
        )

    @cached_property
    def forces(self) -> frozenset[Force]:
        """What the examples do: order, ask, report and so on."""
        return frozenset(c.force for x in self.examples for c in read_message(x.text).clauses)

    def is_denied_by(self, message: AnalysedMessage) -> bool:
        """Whether a request denies something and no example does, as "I cannot join" may."""
        return _denies(message.words) and not self._has_denial

    @cached_property
    def _has_denial(self) -> bool:
        return any(_denies(token.word for token in x.tokens()) for x in self.examples)

    @cached_property
    def tagger(self) -> Tagger | None:
        """``None`` unless enough of the examples say where their values are."""
        if not self.is_ample or sum(example.is_marked for example in self.examples) < ENOUGH:
            return None
        from lmm_agent.teaching.tagging import Tagger

        is_written = set(self.profile.tool.examples)  # these may hold values that are not marked
        return Tagger([x for x in self.examples if x.is_marked or x.text not in is_written])

    def patterns(
        self, message: AnalysedMessage, now: datetime, *, only_templates: bool = False
    ) -> list[Pattern]:
        """The patterns that the request may follow."""
        said = {term for meanings in message.senses for term in meanings}
        has_values = bool(self.profile.slots)
        near = [
            example
            for example, terms in self._own_terms.items()
            if example.is_template or not only_templates
            if terms <= said or (has_values and not example.is_marked and terms & said)
        ]
        for example in near:
            if example not in self._patterns:
                self._patterns[example] = learn(self.profile, example, now)
        return [self._patterns[example] for example in near]

    @cached_property
    def _own_terms(self) -> dict[Example, frozenset[str]]:
        return {x: frozenset(word_terms(x.template(""))) for x in self.examples}


class Examples:
    """It is false if no tool has any, and nothing is then imported or built."""

    def __init__(
        self, profiles: Sequence[ToolProfile], lessons: Iterable[Lesson], lexicon: Lexicon
    ) -> None:
        self._profiles, self._lexicon = profiles, lexicon
        by_name: dict[str, list[Example]] = defaultdict(list)
        for tool in (profile.tool for profile in profiles):
            by_name[tool.name] += (written(text, tool.name) for text in tool.examples)
        self._lessons: set[tuple[str, ...]] = set()
        for example in map(taught, lessons):
            self._lessons.add(_key(example.tokens()))
            by_name[example.tool].append(example)
        self._of_nothing = by_name[""]
        having = (profile for profile in profiles if by_name[profile.tool.name])
        self._taught = {p.tool.name: TaughtTool(p, by_name[p.tool.name]) for p in having}
        self._has_ample = any(each.is_ample for each in self._taught.values())

    def __bool__(self) -> bool:
        return bool(self._taught or self._of_nothing)

    def of(self, name: str) -> TaughtTool | None:
        """The examples of the tool with this name, if it has some."""
        return self._taught.get(name)

    def speak_for(self, profile: ToolProfile) -> bool:
        """Whether its examples, and no guess from its name, say what else a tool is for.

        Beside tools with ample ones, a few will do, unless they only show where values stand.
        """
        if (taught := self.of(profile.tool.name)) is None:
            return False
        return taught.is_ample or (self._has_ample and not any(x.places for x in taught.examples))

    def may_overrule(self, profile: ToolProfile, message: AnalysedMessage) -> bool:
        """Whether examples could change the call to a tool that a request has named."""
        taught = self.of(profile.tool.name)
        if self._of_nothing or (taught and taught.is_ample and profile.slots):
            return True
        return _key(message.tokens) in self._lessons

    def likeness(self, message: AnalysedMessage) -> tuple[Likeness, Sequence[MarkedValue]] | None:
        """The examples that a request is most like, and where it has that tool's values."""
        has_words = any(word.isalpha() for word in message.words)  # all numbers are alike
        if not has_words or (like := self._index.likeness(message.tokens)) is None:
            return None
        if (taught := self.of(like.example.tool)) is None or taught.tagger is None:
            return like, ()
        places = taught.tagger.places(message.text, message.tokens)
        again = self._index.likeness(message.tokens, places) if places else None
        return again if again and again.example.tool == like.example.tool else like, places

    @cached_property
    def _index(self) -> ExampleIndex:
        """Every tool's name stands first among its examples, so that one with none competes too."""
        from lmm_agent.teaching.similarity import ExampleIndex

        examples = list(self._of_nothing)
        for tool in (profile.tool for profile in self._profiles):
            taught = self.of(tool.name)
            summary = "" if taught and taught.is_ample else tool.description.partition("\n")[0]
            examples.append(Example(f"{tool.name} {summary}".strip(), tool.name, is_name=True))
            examples += taught.examples if taught else ()
        return ExampleIndex(examples, self._lexicon)


def _denies(words: Iterable[str]) -> bool:
    return not negations("verbal", "failing").isdisjoint(words)


def _key(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.word for token in tokens if not token.word[:1].isdigit())
