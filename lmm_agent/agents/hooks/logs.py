"""A hook that writes each run to a logger."""

from __future__ import annotations

import logging
from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar

from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.hooks import HookContext
from lmm_agent.core.request import Request


@dataclass(frozen=True, slots=True)
class LoggingHook:
    """Logs the request, each step and the outcome, one line each, with the id of the run.

    Words, arguments and results may be private, so they are left out unless ``content`` is true.
    """

    logger: logging.Logger = field(default_factory=lambda: logging.getLogger("lmm_agent.runs"))
    _: KW_ONLY
    level: int = logging.INFO
    content: bool = False

    only_watches: ClassVar[bool] = True

    async def pre_completion(self, request: Request, context: HookContext) -> None:
        self._log(context, f"request to {request.persona}", request.text)

    async def on_step(self, step: Step, context: HookContext) -> None:
        self._log(context, f"{step.kind} {step.data.get('tool', '')}".rstrip(), step.summary)

    async def post_completion(self, answer: Answer, context: HookContext) -> None:
        outcome = "answered" if answer.answered else "refused"
        self._log(context, f"{outcome} in {context.elapsed * 1000:.1f} ms", answer.text)

    def _log(self, context: HookContext, event: str, content: str) -> None:
        line = f"{event}: {content}" if self.content else event
        # Escaped, so that a line break in a request cannot pass for another record.
        line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)
        self.logger.log(self.level, "%s %s", context.id, line, extra={"run_id": context.id})
