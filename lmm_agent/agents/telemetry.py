"""OpenTelemetry spans and metrics for runs, tools, hooks and model calls.

Names follow the semantic conventions for generative AI where those have one, and otherwise begin
with ``lmm_agent``.
"""

from __future__ import annotations

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from lmm_agent.core import observing
from lmm_agent.core.answer import Answer, Step
from lmm_agent.core.call import ToolCall, ToolResult
from lmm_agent.core.extras import require_extra
from lmm_agent.core.plain import plain_data
from lmm_agent.core.request import Request

if TYPE_CHECKING:
    from opentelemetry.metrics import Histogram, MeterProvider
    from opentelemetry.trace import Span, TracerProvider

_OPERATION = "gen_ai.operation.name"
_PROVIDER = "gen_ai.provider.name"
_WELL_KNOWN_PROVIDERS = {"bedrock": "aws.bedrock"}
_SECONDS = [0.0005 * 2**n for n in range(19)]  # a symbolic run takes about a millisecond
_TOKENS = [4**n for n in range(12)]


class Telemetry:
    """Reports every agent of this process between ``start`` and ``stop``, or inside ``with``.

    The providers default to OpenTelemetry's global ones. Requests, answers, arguments, results and
    the wording of errors are left out unless ``content`` is true.
    """

    def __init__(
        self,
        *,
        tracer_provider: TracerProvider | None = None,
        meter_provider: MeterProvider | None = None,
        content: bool = False,
    ) -> None:
        require_extra("otel", "opentelemetry", needed_by="Telemetry")
        self._recorder = _Recorder(tracer_provider, meter_provider, content)

    def start(self) -> None:
        """Begin to report, in place of any other ``Telemetry``."""
        observing.observer = self._recorder

    def stop(self) -> None:
        """Report nothing more."""
        if observing.observer is self._recorder:
            observing.observer = observing.Unobserved()

    def __enter__(self) -> Telemetry:
        self.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.stop()


class _Recorder:
    def __init__(
        self, tracers: TracerProvider | None, meters: MeterProvider | None, content: bool
    ) -> None:
        from opentelemetry import metrics, trace

        meter = metrics.get_meter("lmm_agent", meter_provider=meters)

        def histogram(name: str, unit: str, buckets: Sequence[float]) -> Histogram:
            return meter.create_histogram(name, unit, explicit_bucket_boundaries_advisory=buckets)

        self._tracer = trace.get_tracer("lmm_agent", tracer_provider=tracers)
        self._durations = histogram("gen_ai.client.operation.duration", "s", _SECONDS)
        self._hook_durations = histogram("lmm_agent.hook.duration", "s", _SECONDS)
        self._tokens = histogram("gen_ai.client.token.usage", "{token}", _TOKENS)
        self._content = content

    @contextmanager
    def run(self, request: Request) -> Iterator[list[Answer]]:
        labels = {
            _OPERATION: "invoke_agent",
            _PROVIDER: "lmm_agent",
            "gen_ai.agent.name": request.persona,
        }
        answers: list[Answer] = []
        with self._span(f"invoke_agent {request.persona}", labels, self._durations) as span:
            self._disclose(span, "gen_ai.input.messages", [_message("user", request.text)])
            yield answers
            for answer in answers:
                span.set_attribute("lmm_agent.answer.kind", answer.kind)
                span.set_attribute("lmm_agent.answer.answered", answer.answered)
                reply = {**_message("assistant", answer.text), "finish_reason": "stop"}
                self._disclose(span, "gen_ai.output.messages", [reply])
                if answer.kind == "error":
                    self._fail(span, labels, "_OTHER", answer.text)

    @contextmanager
    def tool(self, call: ToolCall) -> Iterator[list[ToolResult]]:
        labels = {_OPERATION: "execute_tool", _PROVIDER: "lmm_agent", "gen_ai.tool.name": call.name}
        results: list[ToolResult] = []
        with self._span(f"execute_tool {call.name}", labels, self._durations) as span:
            self._disclose(span, "gen_ai.tool.call.arguments", call.arguments)
            yield results
            for result in results:
                if result.error is None:
                    self._disclose(span, "gen_ai.tool.call.result", result.value)
                else:  # the loop words it as "TypeName: message"
                    self._fail(span, labels, result.error.partition(":")[0], result.error)

    @contextmanager
    def hook(self, name: str, point: str) -> Iterator[None]:
        labels = {"lmm_agent.hook.name": name, "lmm_agent.hook.point": point}
        with self._span(f"hook {name}.{point}", labels, self._hook_durations):
            yield

    @contextmanager
    def _span(self, name: str, labels: dict[str, str], durations: Histogram) -> Iterator[Span]:
        """``labels`` go on the span and, as they stand at its end, on its duration."""
        began = time.perf_counter()
        # The library would record an exception's message, which may quote content.
        with self._tracer.start_as_current_span(
            name, attributes=labels, record_exception=False, set_status_on_exception=False
        ) as span:
            try:
                yield span
            except BaseException as error:
                self._fail(span, labels, type(error).__name__, str(error))
                raise
            finally:
                durations.record(time.perf_counter() - began, labels)

    def model_call(self, step: Step) -> None:
        """The provider has timed the call already, so its span is made after the fact."""
        from opentelemetry.trace import SpanKind

        data, timing = step.data, step.data["timing"]
        labels = {
            _OPERATION: "chat",
            _PROVIDER: _WELL_KNOWN_PROVIDERS.get(data["provider"], data["provider"]),
            "gen_ai.request.model": data["model"],
        }
        span = self._tracer.start_span(
            f"chat {data['model']}",
            kind=SpanKind.CLIENT,
            attributes=labels,
            start_time=timing.start,
        )
        if "error" in data:
            self._fail(span, labels, data["error"], step.summary)
        else:
            span.set_attribute("gen_ai.response.finish_reasons", [str(data["finish_reason"])])
            for kind in ("input", "output"):
                span.set_attribute(f"gen_ai.usage.{kind}_tokens", data[f"{kind}_tokens"])
                self._tokens.record(data[f"{kind}_tokens"], {**labels, "gen_ai.token.type": kind})
        span.end(timing.end)
        self._durations.record((timing.end - timing.start) / 1e9, labels)

    def _fail(self, span: Span, labels: dict[str, str], kind: str, wording: str) -> None:
        from opentelemetry.trace import StatusCode

        labels["error.type"] = kind
        span.set_attribute("error.type", kind)
        span.set_status(StatusCode.ERROR, wording if self._content else None)

    def _disclose(self, span: Span, name: str, value: object) -> None:
        if self._content:
            span.set_attribute(name, json.dumps(plain_data(value), ensure_ascii=False))


def _message(role: str, text: str) -> dict[str, Any]:
    return {"role": role, "parts": [{"type": "text", "content": text}]}
