"""A transformers model in this process, from the hub or a folder, with an optional LoRA adapter."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lmm_agent.core.answer import Usage
from lmm_agent.core.content import Text
from lmm_agent.core.errors import UsageError
from lmm_agent.core.extras import require_extra
from lmm_agent.core.message import Message
from lmm_agent.core.supervision import TextSink
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models.backends.threaded import ReplySink, in_thread
from lmm_agent.providers.models.config import ModelConfig
from lmm_agent.providers.models.reply import ModelError, Reply, unsendable
from lmm_agent.providers.models.transcript import alternating


class Native:
    """Loads at the first request, and writes one reply at a time. Tools come in the prompt."""

    def __init__(self, config: ModelConfig) -> None:
        needed = ["torch", "transformers", *(["peft"] if config.adapter else [])]
        require_extra("native", *needed, needed_by="A native model")
        if config.dialect == "openai":
            raise UsageError(
                "A native model has no server to take its tools. Pick another dialect."
            )
        self._config = config
        self._loaded: tuple[Any, Any] | None = None
        self._lock = threading.Lock()

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[Tool], live: TextSink | None = None
    ) -> Reply:
        system, turns = alternating(messages)
        for part in (part for turn in turns for part in turn.parts):
            if not isinstance(part, Text):
                raise unsendable(part)
        chat = [Message("system", system), *turns] if system else turns
        return await in_thread(partial(self._reply, chat), live)

    def _reply(self, chat: Sequence[Message], outlet: ReplySink) -> Reply:
        with self._lock:
            self._loaded = self._loaded or self._load()
            try:
                return self._generate(*self._loaded, chat, outlet)
            except ModelError:
                raise
            except Exception as error:  # torch and chat templates have no error class in common
                raise ModelError(f"{self._config} failed: {_gist(error)}", "failed") from error

    def _load(self) -> tuple[Any, Any]:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        config = self._config
        source = _located(config.model)
        try:
            tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            model = AutoModelForCausalLM.from_pretrained(source, trust_remote_code=False)
            if config.adapter:
                from peft import PeftModel

                source = _located(config.adapter)
                model = PeftModel.from_pretrained(model, source)
        except Exception as error:
            remedy = "Give a name on the Hugging Face hub, or a folder made by save_pretrained."
            raise ModelError(f"Cannot load {source}: {_gist(error)} {remedy}", "load") from error
        if not tokenizer.chat_template:
            raise ModelError(f"{config} has no chat template. Use an instruct model.", "load")
        return tokenizer, _accelerated(model).eval()

    def _generate(
        self, tokenizer: Any, model: Any, chat: Sequence[Message], outlet: ReplySink
    ) -> Reply:
        turns = [{"role": m.role, "content": _as_data(m, tokenizer)} for m in chat]
        prompt = tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        ).to(model.device)
        read = prompt["input_ids"].shape[1]
        options = self._generation_options(model, read)
        written = model.generate(
            **prompt,
            **options,
            stopping_criteria=[lambda *_, **__: outlet.is_abandoned],
            streamer=_streamer(tokenizer, model, outlet) if outlet.is_live else None,
        )[0, read:].tolist()
        has_ended = written[-1] in _end_tokens(tokenizer, model)
        if not has_ended and len(written) < options["max_new_tokens"]:
            reason = f"took more than {self._config.timeout:g} seconds. Raise timeout."
            raise ModelError(f"{self._config} {reason}", "interrupted")
        # Special tokens stay, since some families mark a call with them.
        text = tokenizer.decode(written[:-1] if has_ended else written)
        usage = Usage(input_tokens=read, output_tokens=len(written))
        return Reply([Text(text)], finish_reason="stop" if has_ended else "length", usage=usage)

    def _generation_options(self, model: Any, prompt_tokens: int) -> dict[str, Any]:
        options = self._config.request_fields()
        most = options.pop("max_tokens")
        if window := getattr(model.config, "max_position_embeddings", None):
            if prompt_tokens >= window:
                raise ModelError(
                    f"The prompt has {prompt_tokens:,} tokens, and {self._config} takes "
                    f"{window:,}. Set a budget with context, or offer fewer tools.",
                    "context",
                )
            most = min(most, window - prompt_tokens)
        if temperature := options.pop("temperature", 0):
            options |= {"do_sample": True, "temperature": temperature}
        return {"max_new_tokens": most, "max_time": self._config.timeout, **options}


def _end_tokens(tokenizer: Any, model: Any) -> list[int]:
    ends = model.generation_config.eos_token_id
    return [tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])]


def _streamer(tokenizer: Any, model: Any, outlet: ReplySink) -> Any:
    from transformers import TextStreamer

    ends = [tokenizer.decode([end]) for end in _end_tokens(tokenizer, model) if end is not None]

    def write(text: str, stream_end: bool = False) -> None:
        outlet.write(next((text.removesuffix(end) for end in ends if text.endswith(end)), text))

    streamer = TextStreamer(tokenizer, skip_prompt=True)
    streamer.on_finalized_text = write
    return streamer


def _as_data(message: Message, tokenizer: Any) -> str:
    """Text from outside, in which nothing reads as the token that ends a turn or starts one."""
    text = message.text
    if message.role == "user":
        added = tokenizer.added_tokens_decoder.values()
        for token in (token.content for token in added if token.special and token.content in text):
            if "tool" not in token and token != '<|"|>':  # the dialects write these themselves
                text = text.replace(token, f"{token[0]} {token[1:]}")
    return text


def _located(source: str | os.PathLike[str]) -> str:
    folder = Path(source).expanduser()
    return str(folder) if folder.is_dir() else os.fspath(source)


def _accelerated(model: Any) -> Any:
    import torch

    device = torch.accelerator.current_accelerator(check_available=True)
    return model.to(device) if device else model.float()  # most CPUs emulate half precision


def _gist(error: Exception) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".") + "."
