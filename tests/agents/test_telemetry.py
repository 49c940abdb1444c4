import subprocess
import sys
from types import SimpleNamespace

import pytest
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from lmm_agent import Answer, LmmAgent, Telemetry, ToolCall
from lmm_agent.core import observing
from lmm_agent.core.answer import Step
from lmm_agent.core.provider import Turn
from lmm_agent.providers.models.retries import Timing

SECRET = "swordfish"


def unlock(word: str) -> str:
    """Unlock the door."""
    if word != SECRET:
        raise KeyError(word)
    return f"opened by {word}"


class Gate:
    def pre_tool_call(self, call, context):
        return None


class Scripted:
    """Stands in for a model: one call, then an answer."""

    def __init__(self, word):
        self.word = word

    def begin(self, request, tools):
        return self

    async def decide(self, results):
        if results:
            return Answer(answered=True, text=f"Said {self.word}.", kind="model")
        data = {"provider": "ollama", "model": "tiny", "timing": Timing(1_000, 2_000_001_000)}
        data |= {"input_tokens": 30, "output_tokens": 4, "finish_reason": "tool_calls"}
        observing.observer.model_call(Step("model", "", data))
        return Turn([ToolCall("unlock", {"word": self.word})])


def observe(word=SECRET, **options):
    exporter, reader, tracers = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
    tracers.add_span_processor(SimpleSpanProcessor(exporter))
    agent = LmmAgent("Porter", tools=[unlock], hooks=[Gate()], provider=Scripted(word))
    meters = MeterProvider(metric_readers=[reader])
    with Telemetry(tracer_provider=tracers, meter_provider=meters, **options):
        agent.ask_sync(f"say {word}")
    agent.ask_sync("this one is not reported")
    spans = exporter.get_finished_spans()
    metrics = reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
    return SimpleNamespace(
        spans={span.name: span for span in spans},
        count=len(spans),
        points={metric.name: metric.data.data_points for metric in metrics},
        text="".join(span.to_json() for span in spans) + repr(metrics),
    )


def test_a_run_holds_its_tool_hook_and_model_spans():
    seen = observe()
    run = seen.spans.pop("invoke_agent Porter")
    assert seen.count == 4
    assert set(seen.spans) == {"execute_tool unlock", "hook Gate.pre_tool_call", "chat tiny"}
    assert {span.parent.span_id for span in seen.spans.values()} == {run.context.span_id}
    assert seen.spans["chat tiny"].attributes["gen_ai.usage.input_tokens"] == 30


def test_metrics_count_time_and_tokens():
    points = observe().points
    tokens = {p.attributes["gen_ai.token.type"]: p.sum for p in points["gen_ai.client.token.usage"]}
    timed = points["gen_ai.client.operation.duration"]
    durations = {point.attributes["gen_ai.operation.name"]: point.sum for point in timed}
    assert tokens == {"input": 30, "output": 4}
    assert set(durations) == {"invoke_agent", "execute_tool", "chat"}
    assert durations["chat"] == 2
    assert [point.count for point in points["lmm_agent.hook.duration"]] == [1]


def test_a_failed_tool_is_an_error_of_its_type():
    span = observe("marlin").spans["execute_tool unlock"]
    assert (span.status.is_ok, span.attributes["error.type"]) == (False, "KeyError")


@pytest.mark.parametrize("word", [SECRET, "marlin"])
def test_content_is_left_out_unless_asked_for(word):
    assert word not in observe(word).text
    assert word in observe(word, content=True).text


def test_nothing_is_imported_while_it_is_off():
    program = "import sys, lmm_agent; lmm_agent.LmmAgent().ask_sync('hello'); print(*sys.modules)"
    assert "opentelemetry" not in subprocess.check_output(
        [sys.executable, "-c", program], text=True
    )
