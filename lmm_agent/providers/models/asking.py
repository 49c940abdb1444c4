"""Getting one usable reply from a model. Only requests are repeated here, and never a tool."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import count

import anyio

from lmm_agent.core import observing
from lmm_agent.core.answer import Step
from lmm_agent.core.call import ToolCall
from lmm_agent.core.content import Text
from lmm_agent.core.message import Message
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models.config import ModelConfig
from lmm_agent.providers.models.dialects import Dialect
from lmm_agent.providers.models.harness import tidy
from lmm_agent.providers.models.reply import Backend, ModelError, Reply

MAX_REPLIES_DISCARDED = 3
"""How often a cut-off, malformed or empty reply is asked for again."""

_AGAIN = "Your last reply was discarded, and none of its calls ran, because {fault}. Reply again."


@dataclass(frozen=True, slots=True)
class Timing:
    """Nanoseconds since the epoch. Any two are equal, so that the traces of like runs are."""

    start: int = field(compare=False)
    end: int = field(compare=False)


@dataclass(frozen=True, slots=True)
class Model:
    """A backend, with all that is done before and after each request to it."""

    config: ModelConfig
    backend: Backend
    dialect: Dialect
    harness: bool

    async def ask(
        self, transcript: Sequence[Message], tools: Mapping[str, Tool], steps: list[Step]
    ) -> Reply:
        """A reply that can be acted on, or an ``LmmError``. Each try is added to ``steps``."""
        for policy in self.config.context:
            transcript = policy.fit(tuple(transcript))
        feedback: list[Message] = []
        for discarded in range(MAX_REPLIES_DISCARDED + 1):
            shaped = self.dialect.shape([*transcript, *feedback], list(tools.values()))
            reply = await self._persist(*shaped, steps)
            if self.harness and not reply.fault:
                reply = tidy(reply, tools)
            if not (fault := _fault(reply)):
                return reply
            if discarded < MAX_REPLIES_DISCARDED:
                steps.append(Step("retry", f"the reply is asked for again, because {fault}"))
            if not self.config.preset.single_turn:
                feedback = [Message("user", _AGAIN.format(fault=fault))]
        remedy = " Raise max_tokens." if reply.is_cut_off else ""
        message = f"{self.config} gave no usable reply in {discarded + 1} tries: {fault}.{remedy}"
        raise ModelError(message, "unusable")

    async def _persist(
        self, messages: Sequence[Message], tools: Sequence[Tool], steps: list[Step]
    ) -> Reply:
        tries = count(1)
        while True:
            failures, start = next(tries), time.time_ns()
            try:
                reply = await self.backend.complete(messages, tools)
            except ModelError as error:
                steps.append(self._step(f"failed: {error}", start, error=error.cause))
                wait = self._wait(error, failures)
                steps.append(Step("retry", f"try {failures + 1} follows a pause"))
                await anyio.sleep(wait)
            else:
                used = reply.usage
                summary = f"read {used.input_tokens} tokens and wrote {used.output_tokens}"
                steps.append(
                    self._step(summary, start, finish_reason=reply.finish_reason, **asdict(used))
                )
                return reply

    def _wait(self, error: ModelError, failures: int) -> float:
        """The seconds until the next try. If there is to be none, raise."""
        if error.retry_after is None:
            raise error
        backoff = self.config.backoff
        if (wait := backoff.wait(failures, at_least=error.retry_after)) is not None:
            return wait
        if error.retry_after > backoff.longest:
            raise ModelError(f"{error} Try again in {error.retry_after:.0f} seconds.", error.cause)
        raise ModelError(f"{error} That was try {failures} of {failures}.", error.cause)

    def _step(self, summary: str, start: int, **data: object) -> Step:
        who = {"provider": self.config.provider, "model": self.config.model}
        timing = Timing(start, time.time_ns())
        step = Step("model", f"{self.config} {summary}", {**who, **data, "timing": timing})
        observing.observer.model_call(step)
        return step


def _fault(reply: Reply) -> str:
    if reply.is_declined:
        return ""
    has_calls = any(isinstance(part, ToolCall) for part in reply.parts)
    has_text = any(isinstance(part, Text) and part.text.strip() for part in reply.parts)
    # Calls that parse may still lack their last arguments, or the calls that were to follow.
    if reply.is_cut_off and (has_calls or reply.fault or not has_text):
        return "it was cut off at the token limit"
    return reply.fault or ("" if has_calls or has_text else "it was empty")
