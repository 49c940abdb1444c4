"""Naming a provider, its options and its key, in code and on the command line."""

import json
import pickle
import subprocess
import sys

import pytest

from lmm_agent import LmmAgent, LmmError, ModelConfig, make_provider
from lmm_agent.core.backoff import Backoff


@pytest.mark.parametrize(
    ("name", "options", "told"),
    [
        ("olama:qwen3", {}, 'Did you mean "ollama"'),
        ("gpt-5", {}, "Choose from openai, "),
        ("ollama", {}, '"ollama:MODEL"'),
        ("openai:m", {}, "Set OPENAI_API_KEY"),
        ("minimax:m", {}, "Set MINIMAX_API_KEY"),
        ("openai:m", {"api_key": "sk-\nsecret"}, "a character that no key has"),
        ("ollama:m", {"base_url": "localhost:1"}, "http://"),
        ("ollama:m", {"timeout": 0}, "timeout"),
        ("ollama:m", {"max_tokens": 0}, "max_tokens"),
        ("ollama:m", {"context": [len]}, "fit"),
        ("ollama:m", {"dialect": "chat"}, '"chatml"'),
        ("ollama:m", {"adapter": "folder"}, "an option of native"),
        ("symbolic:m", {}, "takes no model"),
    ],
)
def test_misuse_says_what_to_do(name, options, told):
    with pytest.raises(LmmError, match=told):
        make_provider(name, **options)


@pytest.mark.parametrize(("name", "module"), [("bedrock", "boto3"), ("native", "torch")])
def test_a_missing_extra_is_named(monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(LmmError, match=rf"lmm-agent\[{name}\]"):
        make_provider(f"{name}:m")


def test_an_agent_takes_the_name_and_a_model_may_have_a_colon():
    assert LmmAgent(provider="Ollama:qwen3:1.7b").provider.config.model == "qwen3:1.7b"
    assert LmmAgent(provider="symbolic").ask_sync("2 + 2").value == 4


def test_no_repr_shows_a_key():
    config = ModelConfig("openai", "m", api_key="secret", base_url="http://me:secret@127.0.0.1")
    assert "secret" not in f"{config!r} {config} {make_provider(config)!r}"


def test_a_key_from_the_environment_is_used_but_not_pickled(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", f"{server.key}\n")
    pickled = pickle.dumps(server.says("Hi.").agent("anthropic", api_key=None))
    assert server.key.encode() not in pickled
    assert pickle.loads(pickled).ask_sync("Hello.").text == "Hi."


def test_options_override_the_settings_of_a_preset(server):
    server.says("Hi.").says("Hi.")
    server.agent("lmstudio", temperature=0, settings={"top_k": None, "seed": 7}).ask_sync("Hello.")
    server.agent("openai", max_tokens=50).ask_sync("Hello.")
    local, hosted = (
        {name: request[name] for name in request.keys() - {"model", "messages", "tools", "stream"}}
        for request in server.requests
    )
    assert local == {"temperature": 0, "top_p": 0.95, "repeat_penalty": 1.15, "seed": 7}
    assert hosted == {"max_completion_tokens": 50}


def test_waits_double_with_jitter_up_to_a_bound():
    backoff = Backoff(retries=9, first=1, longest=10)
    for failures, most in enumerate([1, 2, 4, 8, 10, 10], 1):
        waits = {backoff.wait(failures) for _ in range(20)}
        assert most / 2 <= min(waits) < max(waits) <= most
    assert backoff.wait(1, at_least=7) >= 7
    assert backoff.wait(10) is backoff.wait(1, at_least=11) is None


def test_the_command_asks_a_model(server, monkeypatch, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "lmm_agent", "ask", "Length?", *arguments]
        command += ["--provider", "openai:tiny", "--base-url", server.url]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    monkeypatch.setenv("OPENAI_API_KEY", server.key)
    (guide := tmp_path / "guide.txt").write_text("The bridge is 412 metres long.")
    server.calls("search_documents", question="How long is the bridge?").says("412 metres.")
    shown = json.loads(run(guide, "--json").stdout)
    assert (shown["text"], shown["model"]) == ("412 metres.", "openai:tiny")
    server.fails(401)
    failed = run()
    assert failed.returncode == 2
    assert "Set OPENAI_API_KEY" in failed.stderr
