"""A run as its provider sees it, and the last checks on its answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from lmm_agent.agents.guardrails import Guardrails
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.hooks import Block, Retry
from lmm_agent.core.limits import MAX_OUTPUT_RETRIES, MAX_RETRIES
from lmm_agent.core.message import Message
from lmm_agent.core.provider import Decider, revise
from lmm_agent.core.supervision import TextSink
from lmm_agent.core.toolset import ToolSet

if TYPE_CHECKING:
    from lmm_agent.agents.output import Output


class Supervision:
    """A ``Supervisor``. ``halt`` is the block with which a hook on a model call ended the run."""

    __slots__ = ("_output", "_oversight", "_retries", "halt")

    def __init__(self, guardrails: Guardrails, output: Output | None) -> None:
        self._oversight, self._output = guardrails, output
        self._retries = 0
        self.halt: Block | None = None

    @property
    def sink(self) -> TextSink | None:
        return self._oversight.trace.sink

    @property
    def output_schema(self) -> Mapping[str, Any] | None:
        return None if self._output is None else self._output.schema()

    @property
    def has_blocked(self) -> bool:
        return bool(self._oversight.blocks)

    async def before_model(
        self, messages: Sequence[Message], steps: list[Step]
    ) -> Sequence[Message] | Block:
        outcome = await self._oversight.prompt(messages, steps)
        return self._halted(outcome, steps) if isinstance(outcome, Block) else outcome

    async def after_model(self, reply: Message, steps: list[Step]) -> Message | Block | Retry:
        outcome = await self._oversight.receive(reply, steps)
        if isinstance(outcome, Block) and not isinstance(outcome, Retry):
            return self._halted(outcome, steps)
        return outcome

    async def settle(
        self, answer: Answer, decider: Decider, tools: ToolSet
    ) -> Answer | Block | None:
        """What the caller is to get, or ``None`` if the decider will try again."""
        if self.halt is not None:
            return self.halt
        if self._output is not None and answer.answered:
            if isinstance(typed := self._output.fit(answer), str):
                if await self._try_again(decider, typed, MAX_OUTPUT_RETRIES):
                    return None
                typed = self._refusal(typed, tools)
            answer = typed
        released = await self._oversight.release(answer)
        if isinstance(released, Retry):
            if await self._try_again(decider, released.reason, MAX_RETRIES):
                return None
            await self._oversight.trace.add(Step("blocked", released.reason))
        if isinstance(released, Block) or self._output is None or not released.answered:
            return released
        if answer.answered and released.value is answer.value:
            return released
        typed = self._output.fit(released)  # a hook has put in a value of its own
        return self._refusal(typed, tools) if isinstance(typed, str) else typed

    async def _try_again(self, decider: Decider, reason: str, most: int) -> bool:
        if self._retries >= most or not revise(decider, reason):
            return False
        self._retries += 1
        await self._oversight.trace.add(Step("retry", f"the answer is asked for again: {reason}"))
        return True

    def _halted(self, block: Block, steps: list[Step]) -> Block:
        steps.append(Step("blocked", block.reason))
        self.halt = block
        return block

    def _refusal(self, reason: str, tools: ToolSet) -> Answer:
        """Whoever is told only of the refusal would ask again, and have the effects twice."""
        ran = (step.data["tool"] for step in self._oversight.trace.steps if step.kind == "call")
        acted = ", ".join(n for n in dict.fromkeys(ran) if n in tools and not tools[n].read_only)
        return Answer.refusal(f"{reason}\n(Already done: {acted}.)" if acted else reason)
