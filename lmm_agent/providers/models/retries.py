"""Getting one usable reply from a model. Only requests are repeated here, and never a tool."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from typing import TypeVar

import anyio

from lmm_agent.core import observing
from lmm_agent.core.answer import Step
from lmm_agent.core.hooks import Block, Retry
from lmm_agent.core.message import Message
from lmm_agent.core.supervision import TextSink, current_supervisor
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models.config import ModelConfig
from lmm_agent.providers.models.dialects import Dialect
from lmm_agent.providers.models.harness import tidy
from lmm_agent.providers.models.live import LiveText
from lmm_agent.providers.models.reply import Backend, Finish, ModelError, Reply

T = TypeVar("T")

MAX_REPLIES_DISCARDED = 3
"""How often a cut-off, malformed or empty reply is asked for again."""

_DISCARDED = "Your last reply was discarded, because {fault}."
_NOT_MADE = "The calls in that one reply were not made."
_RESULTS_STAND = "The results that you were given still stand, so do not repeat those calls."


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
        """A reply that can be acted on, or an ``LmmError``. Each try is added to ``steps``.

        It is empty only after tool results, to which a model may have nothing to add.
        """
        has_results = transcript[-1].role == "tool"
        for policy in self.config.context:
            transcript = policy.fit(tuple(transcript))
        feedback: list[Message] = []
        for discarded in range(MAX_REPLIES_DISCARDED + 1):
            reply = await self._overseen([*transcript, *feedback], tools, steps)
            if not (fault := _fault(reply, has_results=has_results)):
                return reply
            if discarded < MAX_REPLIES_DISCARDED:
                steps.append(Step("retry", f"the reply is asked for again, because {fault}"))
            if not self.config.preset.single_turn:
                feedback = [Message("user", _feedback(reply, fault, has_results=has_results))]
        remedy = " Raise max_tokens." if reply.finish is Finish.CUT_OFF else ""
        message = f"{self.config} gave no usable reply in {discarded + 1} tries: {fault}.{remedy}"
        raise ModelError(message, "unusable")

    async def _overseen(
        self, messages: Sequence[Message], tools: Mapping[str, Tool], steps: list[Step]
    ) -> Reply:
        """One reply, between the hooks on model calls."""
        live = None
        if supervisor := current_supervisor.get():
            messages = _unless_blocked(await supervisor.before_model(messages, steps))
            live = supervisor.sink and LiveText(supervisor.sink, has_markup=self.harness)
        shaped = self.dialect.shape(messages, list(tools.values()))
        reply = await self._persist(*shaped, live, steps)
        if self.harness and not reply.fault:
            reply = tidy(reply, tools)
        if live and reply.has_calls:  # what a model says before a call is not its answer
            await live.retract()
        if supervisor is None or reply.fault:
            return reply
        verdict = await supervisor.after_model(said := Message("assistant", reply.parts), steps)
        if isinstance(verdict, Retry):
            return replace(reply, fault=verdict.reason.rstrip(".") or "it would not do")
        return reply if verdict is said else replace(reply, parts=_unless_blocked(verdict).parts)

    async def _persist(
        self,
        messages: Sequence[Message],
        tools: Sequence[Tool],
        live: TextSink | None,
        steps: list[Step],
    ) -> Reply:
        tries = count(1)
        while True:
            failures, start = next(tries), time.time_ns()
            if live:
                await live.retract()
            try:
                reply = await self.backend.complete(messages, tools, live)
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


def _unless_blocked(outcome: T | Block) -> T:
    if isinstance(outcome, Block):
        raise ModelError(outcome.reason, "blocked")
    return outcome


def _fault(reply: Reply, *, has_results: bool) -> str:
    match reply.finish:
        case Finish.DECLINED:
            return ""
        # Calls that parse may still lack their last arguments, or the calls that were to follow.
        case Finish.CUT_OFF if reply.has_calls or reply.fault or not reply.has_text:
            return "it was cut off at the token limit"
        case _ if reply.fault:
            return reply.fault
        case Finish.FAILED:
            return f"it did not finish (the reason given: {reply.finish_reason or 'none'})"
        case Finish.CALLING if not reply.has_calls:
            return "it announced a call and held none"
        case Finish.DONE if not (reply.has_calls or reply.has_text or has_results):
            return "it was empty"
    return ""


def _feedback(reply: Reply, fault: str, *, has_results: bool) -> str:
    """A model that is led to think that its earlier calls did not run will make them again."""
    sentences = [_DISCARDED.format(fault=fault)]
    if reply.has_calls or reply.fault:
        sentences.append(_NOT_MADE)
    if has_results:
        sentences.append(_RESULTS_STAND)
    return " ".join([*sentences, "Reply again."])
