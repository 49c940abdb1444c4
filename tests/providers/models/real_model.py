"""A real model, in this process and behind a real server. ``make test-model`` runs this file.

The model is too small to choose tools well, so one test trains an adapter that makes it call one.
"""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lmm_agent import LmmAgent, make_provider

MODEL = os.environ.get("MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
CALL = '<tool_call>\n{"name": "add", "arguments": {"a": 1200, "b": 34}}\n</tool_call>'
QUESTION = "Add 1200 and 34."

pytestmark = pytest.mark.filterwarnings("default")  # torch's warnings are not ours to mend


class Offer:
    def __init__(self, *names):
        self.names = names

    def filter_tools(self, tools, context):
        return [tool for tool in tools if tool.name in self.names]


def ask(name, question, *tools, **options):
    provider = make_provider(name, **{"max_tokens": 48, "temperature": 0, **options})
    hooks = [Offer(*(tool.__name__ for tool in tools))]
    return LmmAgent(provider=provider, tools=tools, hooks=hooks).ask_sync(question)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    """A folder with an ``adapter`` that calls ``add``, and with the model ``merged`` with it."""
    import torch
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    base = AutoModelForCausalLM.from_pretrained(MODEL).float()
    model = get_peft_model(base, LoraConfig(r=8, lora_alpha=32, target_modules="all-linear"))
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
    said = [QUESTION, CALL, "<tool_response>\n1234\n</tool_response>", "It is 1234."]
    turns = [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(said)]
    tokens = tokenizer.apply_chat_template(turns, return_dict=True, return_tensors="pt")
    for _ in range(16):
        model(**tokens, labels=tokens["input_ids"]).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    folder = tmp_path_factory.mktemp("tuned")
    model.save_pretrained(folder / "adapter")
    model.merge_and_unload().save_pretrained(folder / "merged")
    tokenizer.save_pretrained(folder / "merged")
    return folder


@pytest.fixture(scope="module")
def base_url():
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", "--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    with subprocess.Popen(command) as process:
        try:
            while not _is_listening(port):
                assert process.poll() is None, "The server did not start."
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def check_prose(answer):
    assert "Paris" in answer.text
    assert answer.usage.input_tokens > 20
    assert 0 < answer.usage.output_tokens <= 48


def check_round_trip(answer, calls):
    assert calls == [("add", {"a": 1200, "b": 34})], answer
    assert "1234" in answer.text
    assert [step.kind for step in answer.trace] == ["hook", "model", "call", "result", "model"]


def test_native_from_the_hub():
    check_prose(ask(f"native:{MODEL}", "What is the capital of France?"))


def test_native_with_an_adapter_calls_a_tool(tuned, add, calls):
    check_round_trip(ask(f"native:{MODEL}", QUESTION, add, adapter=tuned / "adapter"), calls)


def test_native_from_a_folder_stops_at_the_token_limit(tuned):
    answer = ask(f"native:{tuned / 'merged'}", "Tell me a long story.", max_tokens=1)
    assert answer.trace[1].data["finish_reason"] == "length"


def test_native_stops_at_its_timeout():
    assert "Raise timeout" in ask(f"native:{MODEL}", "Tell me a story.", timeout=0.001).text


def test_native_says_what_to_do_without_a_model(tmp_path):
    assert "save_pretrained" in ask(f"native:{tmp_path}", "Hello.").text


def test_a_server_answers(base_url):
    check_prose(ask(f"openai:{MODEL}", "What is the capital of France?", base_url=base_url))


@pytest.mark.parametrize("dialect", ["openai", "chatml"])
def test_a_server_takes_tools_calls_and_results(base_url, tuned, add, calls, dialect):
    answer = ask(f"openai:{tuned / 'merged'}", QUESTION, add, base_url=base_url, dialect=dialect)
    check_round_trip(answer, calls)
