"""Takes the requests that teach the agent, and offers to learn from "no, I meant ..."."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lmm_agent.agents.toolbox import is_built_in
from lmm_agent.core import pending
from lmm_agent.core.answer import Answer
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.plain import plain_data
from lmm_agent.core.provider import Decider, Provider, Turn
from lmm_agent.core.request import Request, current_request
from lmm_agent.core.tool import Tool
from lmm_agent.language.courtesy import without_closing, without_greeting
from lmm_agent.language.set_phrases import match_form
from lmm_agent.lexicon import Entry, lexicon_of
from lmm_agent.providers.dictated import Dictated
from lmm_agent.toolkit.teaching import FORGET, LEARN, LIST, told

_ASKER = "teaching"  # of the lesson that waits for a yes
# In the state, the request that was misunderstood, while its correction is asked about.
_MISREAD = "teaching.misread"


@dataclass(frozen=True, slots=True)
class Learning:
    """All other requests go to ``provider`` as they are."""

    provider: Provider

    def begin(self, request: Request, tools: Mapping[str, Tool]) -> Decider:
        state = request.conversation.state if request.conversation else {}
        offered, misread = pending.take(request.conversation, _ASKER), state.pop(_MISREAD, None)
        if not (offered or misread or _form("cue", request.text.replace("\n", " "))):
            return self.provider.begin(request, tools)
        if not is_built_in(LEARN, tools):
            return self.provider.begin(request, tools)
        text = " ".join(without_greeting(without_closing(request.text)).split()).rstrip(".!")
        meant = _accepted(offered, request.text) or _about_words(text, request)
        if isinstance(meant, Answer):
            return _Saying(meant)
        if meant:
            return Dictated(meant).begin(request, tools)
        if (found := _form("correction", text)) and request.conversation:
            return self._corrected(found["meant"], request, tools)
        decider = self.provider.begin(request, tools)
        return _Watching(decider, request, tools, misread, "") if misread else decider

    def _corrected(self, meant: str, request: Request, tools: Mapping[str, Tool]) -> Decider:
        from lmm_agent.teaching.corrections import unknown_word

        assert request.conversation is not None
        last, said = request.conversation.last_answer, request.conversation.messages
        misread = next((m.text for m in reversed(said) if m.role == "user"), "")
        if last is None or not misread:
            return self.provider.begin(request, tools)
        refusals = [last.text, *(step.summary for step in last.trace if step.kind == "pass")]
        if last.kind == "refusal" and (word := unknown_word(misread, refusals, meant)):
            lexicon = lexicon_of(request).with_layer([Entry(word, "definition", meant, "taught")])
            again = replace(request, text=misread, lexicon=lexicon)
            current_request.set(again)  # for the tools' sake; the loop restores it after the run
            return _Watching(self.provider.begin(again, tools), request, tools, word, meant)
        # After a call or a question, it may correct only a value, and the provider knows which.
        is_amended = last.kind in ("tool", "question") or (last.answered and " " not in meant)
        asked = request if is_amended else replace(request, text=meant)
        taken = [step.data["tool"] for step in last.trace if step.kind in ("call", "ask")]
        return _Watching(self.provider.begin(asked, tools), request, tools, misread, meant, taken)


def _form(name: str, text: str) -> re.Match[str] | None:
    return match_form("teaching", "forms", name, text)


def _accepted(offered: Mapping[str, Any] | None, text: str) -> ToolCall | Answer | None:
    if offered is None:
        return None
    from lmm_agent.semantics.replies import read_reply

    if (reply := read_reply(text)) == "yes":
        return ToolCall(LEARN, offered)
    return told("All right. I have learnt nothing.") if reply in ("no", "withdrawal") else None


def _about_words(text: str, request: Request) -> ToolCall | Answer | None:
    if found := _form("define", text):
        return ToolCall(LEARN, {"text": found["word"], "phrase": found["meaning"]})
    if _form("list", asked := text.rstrip("? ")):
        return ToolCall(LIST)
    if found := _form("forget", asked):
        return ToolCall(FORGET, {"text": found["word"]})
    if found := _form("explain", asked):
        entries = lexicon_of(request).lookup(found["word"], "definition").values()
        return next((told(f'"{e.phrase}" means {e.meaning}.', e.meaning) for e in entries), None)
    last = request.conversation.last_answer if request.conversation else None
    if (
        (found := _form("remark", text))
        and request.conversation
        and not (last and last.kind == "question")
    ):
        lesson = {"text": found["word"], "phrase": found["meaning"]}
        pending.hold(request.conversation, _ASKER, lesson)
        proposal = ToolCall(LEARN, lesson)
        return Answer(answered=False, text=_offer(lesson), kind="question", proposal=proposal)
    return None


def _offer(lesson: Mapping[str, Any]) -> str:
    meaning = f'"{lesson["phrase"]}"' if "phrase" in lesson else "that"
    return f'Shall I take "{lesson["text"]}" to mean {meaning} from now on?'


@dataclass(frozen=True, slots=True)
class _Saying:
    answer: Answer

    async def decide(self, results: Sequence[ToolResult]) -> Answer:
        return self.answer


class _Watching:
    """Sees what a correction comes to, and offers the lesson that would have made it needless.

    ``taken`` are the tools that the ``misread`` request went to.
    """

    def __init__(
        self,
        decider: Decider,
        request: Request,
        tools: Mapping[str, Tool],
        misread: str,
        meant: str,
        taken: Sequence[str] = (),
    ) -> None:
        assert request.conversation is not None
        self._decider, self._conversation, self._tools = decider, request.conversation, tools
        self._misread, self._meant, self._taken = misread, meant, taken
        self._last: ToolCall | None = None

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        decision = await self._decider.decide(results)
        if isinstance(decision, Turn):
            self._last = decision.calls[-1]
            return decision
        if decision.kind == "question":
            asked = (step.data["tool"] for step in decision.trace if step.kind == "ask")
            if set(asked).isdisjoint(self._taken):
                self._conversation.state[_MISREAD] = self._misread
        elif decision.answered and self._last and (lesson := self._lesson(self._last)):
            pending.hold(self._conversation, _ASKER, lesson)
            return replace(decision, text=f"{decision.text}\n{_offer(lesson)}")
        return decision

    def _lesson(self, call: ToolCall) -> dict[str, Any] | None:
        from lmm_agent.teaching.corrections import reworded, stated

        tool = self._tools[call.name]
        if tool.bidder is None:
            if not tool.symbolic or call.name in self._taken:
                return None
            arguments = stated(self._misread, ToolCall(call.name, plain_data(call.arguments)))
            return {"text": self._misread, "tool": call.name, "arguments": arguments}
        is_looked_up = call.name in ("ask_tables", "search_documents")
        if not (is_looked_up and (change := reworded(self._misread, self._meant))):
            return None
        return {"text": change[0], "phrase": change[1]}
