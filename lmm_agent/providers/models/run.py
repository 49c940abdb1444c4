"""A model's part in one run: its transcript, its calls and its answer."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lmm_agent.core.answer import Answer, Evidence, Step
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.content import ContentPart, ToolOutput
from lmm_agent.core.errors import LmmError
from lmm_agent.core.message import Message
from lmm_agent.core.outcome import closest_passages, conclude, failure
from lmm_agent.core.provider import Turn
from lmm_agent.core.request import Request
from lmm_agent.core.supervision import current_supervisor
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models.grounding import ungrounded
from lmm_agent.providers.models.live import NO_ANSWER
from lmm_agent.providers.models.quoting import check_quotes
from lmm_agent.providers.models.reply import Finish, ModelError, Reply
from lmm_agent.providers.models.retries import Model
from lmm_agent.providers.models.transcript import opening, output_of, output_text

CONFIDENCE = 0.5
"""A model states none of its own, so this stands for any answer that passes the checks."""
DOUBTFUL_CONFIDENCE = 0.2
"""For an answer that has a figure from nowhere."""
MAX_PAUSES = 10
"""How often in a row a model may pause its turn."""

_GIVES_UP = re.compile(rf"\W*(?:{NO_ANSWER}\b|(?i:{NO_ANSWER})\W*$)")
_REVISE = "That reply was not accepted. {reason} The results of your calls stand. Reply again."


class ModelRun:
    """Shows the model each result, until it answers in words.

    A ``refusal`` is another provider's. It stands unless the model does better.
    """

    def __init__(
        self,
        model: Model,
        request: Request,
        tools: Mapping[str, Tool],
        refusal: Answer | None = None,
    ) -> None:
        self._model, self._tools = model, tools
        supervisor = current_supervisor.get()
        self._is_typed = (schema := supervisor.output_schema if supervisor else None) is not None
        self._transcript = opening(request, refusal, schema)
        self._refusal = refusal
        self._last_words: Message | None = None
        self._feedback: list[Message] = []
        self._done_before: set[str] = set()
        self._calls: list[ToolCall] = []
        self._waiting: list[ToolCall] = []
        self._blocked: list[tuple[ToolCall, ToolResult]] = []
        self._findings: list[Answer] = []
        self._effects: list[ToolResult] = []
        self._closest: tuple[Evidence, ...] = refusal.related if refusal else ()
        self._passages = list(self._closest)

    async def decide(self, results: Sequence[ToolResult]) -> Turn | Answer:
        if results and self._model.config.preset.single_turn:
            return _phrased(results)
        self._learn(results)
        steps: list[Step] = []
        try:
            decision = self._act_on(await self._whole_turn(steps), results)
        except LmmError as error:
            decision = self._failure(str(error))
        return replace(decision, trace=(*steps, *decision.trace))

    def revise(self, reason: str) -> bool:
        """Go on from an answer in words. What has had an effect will not be done again."""
        if (words := self._last_words) is None:
            return False
        self._last_words = None
        self._done_before = {result.call.name for result in self._effects}
        self._transcript += [words, Message("user", _REVISE.format(reason=reason))]
        self._feedback.append(self._transcript[-1])
        return True

    async def _whole_turn(self, steps: list[Step]) -> Reply:
        """A paused reply goes back as it is, for the model to go on from."""
        for _ in range(MAX_PAUSES + 1):
            reply = await self._model.ask(self._transcript, self._tools, steps)
            if reply.finish is not Finish.PAUSED or reply.has_calls:
                return reply
            self._transcript.append(Message("assistant", reply.parts))
        reason = f"paused its turn more than {MAX_PAUSES} times without an answer"
        raise ModelError(f"{self._model.config} {reason}.", "unusable")

    def _failure(self, reason: str) -> Answer:
        """Whoever is told only of the failure would ask again, and have the effects twice."""
        names = ", ".join(dict.fromkeys(result.call.name for result in self._effects))
        text = f"{reason}\n(Already done: {names}.)" if names else reason
        return Answer(answered=False, text=text, kind="error", related=self._closest)

    def _learn(self, results: Sequence[ToolResult]) -> None:
        for call, result in zip(self._waiting, results, strict=True):
            self._transcript.append(Message("tool", [output_of(call, result)]))
            self._closest = closest_passages(result) or self._closest
            self._passages += closest_passages(result)
            if not failure(result) and not self._tools[result.call.name].read_only:
                self._effects.append(result)
            if result.blocked:
                self._blocked.append((_anonymous(call), result))
            elif isinstance(result.value, Answer) and result.value.answered:
                self._findings.append(result.value)

    def _act_on(self, reply: Reply, results: Sequence[ToolResult]) -> Turn | Answer:
        message = Message("assistant", list(map(self._identified, reply.parts)))
        if reply.finish is Finish.DECLINED:  # any text is half of what a filter stopped
            reason = f"{self._model.config} declined the request ({reply.finish_reason})."
            return Answer.refusal(reply.refusal.strip() or reason)
        self._waiting = [part for part in message.parts if isinstance(part, ToolCall)]
        if reply.finish is Finish.CUT_OFF:
            return self._cut_off(message.text.strip())
        if not (self._waiting or reply.has_text):
            earlier = [done for done in self._effects if all(done is not r for r in results)]
            return _phrased([*earlier, *results])
        if not self._waiting:
            self._last_words = message
            return self._answer(message.text.strip())
        if again := next((c.name for c in self._waiting if c.name in self._done_before), None):
            return self._failure(f"Stopped: asked to reply again, the model called {again} again.")
        calls = list(map(_anonymous, self._waiting))
        for call, result in self._blocked:
            if call in calls:  # whoever said no is not asked until they say yes
                stop = Step("stop", f"{call.name} was blocked, and was asked for again")
                return replace(conclude(result, 0.0), trace=(stop,))
        self._transcript.append(message)
        return Turn(calls)

    def _identified(self, part: ContentPart) -> ContentPart:
        """Some servers give a call no id, and some give every call the same one."""
        if not isinstance(part, ToolCall):
            return part
        if not part.id or any(call.id == part.id for call in self._calls):
            part = replace(part, id=f"call{len(self._calls):05}")
        self._calls.append(part)
        return part

    def _cut_off(self, text: str) -> Answer:
        """No answer, since the rest may have said the opposite. The words are still there."""
        step = Step("truncated", "Cut off at the token limit")
        return replace(self._failure(f"{text}\n({step.summary}.)"), value=text, trace=(step,))

    def _answer(self, text: str) -> Answer:
        if (self._refusal or self._is_typed) and _GIVES_UP.match(text):
            return self._declined(Step("stop", "the model found no answer"))
        latest_first = self._findings[::-1]
        evidence = [e for found in latest_first for e in found.evidence]
        sources, doubts = self._sources(), []
        passages = [*evidence, *self._passages]
        if (passages or self._refusal) and not self._is_typed:
            cited, unfound = check_quotes(text, passages, sources)
            evidence += (e for e in cited if not any(e.quote in old.quote for old in evidence))
            if unfound:
                summary = "Not found in any source: " + ", ".join(f'"{q}"' for q in unfound)
                doubts.append(Step("misquoted", summary, {"quotes": unfound}))
        if doubts and self._refusal is not None:
            return self._declined(doubts[0])
        if figures := ungrounded(text, sources):
            summary = f"Not found in any tool result: {', '.join(figures)}"
            doubts.append(Step("ungrounded", summary, {"figures": figures}))
        return Answer(
            answered=True,
            text="\n".join([text, *(f"({doubt.summary}.)" for doubt in doubts)]),
            value=text,
            table=next((found.table for found in latest_first if found.table is not None), None),
            kind="model",
            confidence=DOUBTFUL_CONFIDENCE if doubts else CONFIDENCE,
            evidence=tuple(dict.fromkeys(evidence)),
            related=self._closest,
            trace=tuple(doubts),
        )

    def _declined(self, why: Step) -> Answer:
        reason = self._refusal.text if self._refusal else f"{self._model.config} found no answer."
        return replace(self._failure(reason), kind="refusal", trace=(why,))

    def _sources(self) -> list[str]:
        """Not the model's own words, nor errors and feedback, which quote them back to it."""
        told = [m for m in self._transcript if m.role != "assistant" and m not in self._feedback]
        outputs = (p for m in told for p in m.parts if isinstance(p, ToolOutput))
        return [*(m.text for m in told), *(output_text(o) for o in outputs if not o.is_error)]


def _anonymous(call: ToolCall) -> ToolCall:
    """Without its id, by which a repeated call would pass for a new one."""
    return ToolCall(call.name, call.arguments)


def _phrased(results: Sequence[ToolResult]) -> Answer:
    """The results in the words of the symbolic provider, for a model that adds none."""
    answers = [conclude(result, CONFIDENCE) for result in results]
    if len(answers) == 1:
        return answers[0]
    lines = (f"{result.call}: {answer}" for result, answer in zip(results, answers, strict=True))
    if not all(answer.answered for answer in answers):
        return Answer(answered=False, text="\n".join(lines), kind="error")
    return Answer(
        answered=True,
        text="\n".join(lines),
        value=[answer.value for answer in answers],
        kind="tool",
        confidence=CONFIDENCE,
        evidence=tuple(evidence for answer in answers for evidence in answer.evidence),
    )
