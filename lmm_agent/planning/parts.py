"""A clause of a compound request, and the reasons why clauses may not be asked apart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from lmm_agent.calling.summaries import ClauseSummary, ToolSummary
from lmm_agent.core.tool import Tool
from lmm_agent.language import wordlists
from lmm_agent.semantics.preambles import act_words, index_phrases, phrase_end


@dataclass(frozen=True, slots=True)
class SubRequest:
    """``alone`` is the clause with a stand-in for the result that it may use.

    A ``tool`` has a ``profile`` if it is matched by its schema.
    """

    text: str
    alone: ClauseSummary
    uses_result: bool
    waits: bool
    opens_sentence: bool
    is_item: bool
    has_joint: bool
    tool: Tool | None
    profile: ToolSummary | None
    is_maths: bool

    @property
    def only_asks(self) -> bool:
        is_looking = any(deed.startswith("looking") for deed in self.alone.deeds)
        return is_looking or self.alone.is_question

    @property
    def acts(self) -> bool:
        if self.profile is not None:
            return self.profile.acts
        return self.tool is not None and not self.tool.read_only

    def may_take_in(self, later: SubRequest) -> bool:
        """Whether its tool could take ``later`` for more of a text."""
        if self.profile is not None:
            return self.acts and self.profile.takes_text
        return self.acts and not (later.opens_sentence and later.only_asks)


def must_stay_whole(parts: Sequence[SubRequest]) -> bool:
    """Whether any part might mean something else when it is asked alone."""
    return any(reason(parts) for reason in _REASONS_TO_STAY_WHOLE)


def _all_for_the_matcher(parts: Sequence[SubRequest]) -> bool:
    """The matcher plans these itself, shares arguments among them, and runs all or none."""
    return all(part.profile is not None for part in parts)


def _has_no_request(parts: Sequence[SubRequest]) -> bool:
    """A remark or an opening phrase belongs to the rest. A command needs a tool that takes it.

    A look-up may be as bare as "total fees" in a list, or beside those of other tools.
    """
    tools = {part.tool.name for part in parts if part.tool is not None}
    is_series = len(tools) == len(parts) and parts[-1].has_joint
    is_series = is_series and not parts[0].only_asks
    return not all(
        part.only_asks
        or part.is_maths
        or (part.tool is not None and part.alone.is_command)
        or ((part.is_item or is_series) and not part.acts and not part.alone.deeds)
        for part in parts
    )


def _has_fragment(parts: Sequence[SubRequest]) -> bool:
    """In "where and when is the meeting?" the first question has no subject of its own."""
    return any(not part.is_maths and not part.alone.has_content for part in parts)


def _runs_on(parts: Sequence[SubRequest]) -> bool:
    """A verb may go on with the clause before it: "how do I sign in and renew a loan?"."""
    return not all(
        later.opens_sentence or later.is_maths or _is_new_clause(part, later)
        for part, later in pairwise(parts)
    )


def _cuts_at_a_noun(parts: Sequence[SubRequest]) -> bool:
    """In "find the first and last name" no command begins: a verb would have its object next."""
    openers = wordlists.grammar("planning")["commands"]["objects"].split()

    def is_plain(part: SubRequest) -> bool:
        head = part.alone.head
        following = "".join(part.alone.words[head + 1 : head + 2])
        is_marked = (
            part.opens_sentence or part.waits or part.alone.is_asked or part.alone.is_question
        )
        return is_marked or part.is_maths or part.profile is not None or following in openers

    return parts[0].alone.is_command and not all(map(is_plain, parts[1:]))


def _only_adds_detail(parts: Sequence[SubRequest]) -> bool:
    """What no tool takes must ask something of its own, as "can you find me one?" does not."""
    asking = wordlists.function_words(word_class="interrogatives")
    return not all(
        part.tool is not None
        or part.is_item
        or part.uses_result
        or not asking.isdisjoint(part.alone.words[: part.alone.head + 3])
        or (part.alone.is_question and "you" not in part.alone.words)
        for part in parts[1:]
    )


def _leans(parts: Sequence[SubRequest]) -> bool:
    """In "who built the hall, and when did he die?" the second question needs the first."""
    return any(_points_back(part.alone) for part in parts[1:])


def _is_hedged(parts: Sequence[SubRequest]) -> bool:
    """A denial, a condition or a change of mind may reach into the clauses around it."""
    return any(part.acts for part in parts) and any(
        part.alone.is_hedged(start=1 if part.only_asks else 0) for part in parts
    )


def _may_be_dictation(parts: Sequence[SubRequest]) -> bool:
    """What follows "tell Ann that I am late" may be more of the message."""
    return any(part.may_take_in(later) and not later.waits for part, later in pairwise(parts))


def _shares_a_scope(parts: Sequence[SubRequest]) -> bool:
    """In "how many are in Asia and what is the mean age?" the filter may hold for both.

    So it may in "Which clubs are in Leeds? List the names."
    """
    return any(
        part.tool is not None
        and part.tool is later.tool
        and not (later.is_maths or later.is_item)
        and (later.waits or later.alone.deeds or not later.opens_sentence)
        for part, later in pairwise(parts)
    )


_REASONS_TO_STAY_WHOLE = (
    _all_for_the_matcher,
    _has_no_request,
    _has_fragment,
    _runs_on,
    _cuts_at_a_noun,
    _only_adds_detail,
    _leans,
    _is_hedged,
    _may_be_dictation,
    _shares_a_scope,
)


def _is_new_clause(part: SubRequest, later: SubRequest) -> bool:
    """Whether ``later`` is a request of its own, though it shares a sentence with ``part``."""
    if not later.alone.is_question:
        has_subject = not (act_words("subjects") - {"it", "there"}).isdisjoint(part.alone.words)
        return (
            later.alone.is_asked or not part.alone.is_question or (later.waits and not has_subject)
        )
    lists = wordlists.grammar("planning")["questions"]
    first, second, *_ = (*later.alone.words[later.alone.head :], "")
    if first in wordlists.function_words(word_class="interrogatives"):
        return later.has_joint and f"{first} {second}" not in lists["relatives"].split(", ")
    may_describe = first in lists["linking"].split() and part.profile is None
    has_noun = not may_describe and second in lists["articles"].split()
    return later.has_joint and (has_noun or second in lists["subjects"].split())


def _points_back(clause: ClauseSummary) -> bool:
    lists = wordlists.grammar("planning")["leaning"]
    words, leaning = clause.words, set(lists["words"].split())
    existentials = set(lists["existentials"].split())
    opening = phrase_end(words, 0, index_phrases(lists["openings"].split(",")))
    return opening > 0 or any(
        word in leaning and not (word == "there" and existentials & set(words[at - 1 : at + 2]))
        for at, word in clause.unquoted()
    )
