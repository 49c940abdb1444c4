"""Amazon Bedrock's Converse API, through boto3 and its usual chain of credentials."""

from __future__ import annotations

import threading
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from lmm_agent.core.answer import Usage
from lmm_agent.core.call import ToolCall
from lmm_agent.core.content import ContentPart, InlineData, Reasoning, Text, ToolOutput, Unknown
from lmm_agent.core.extras import require_extra
from lmm_agent.core.message import Message
from lmm_agent.core.plain import plain_data
from lmm_agent.core.supervision import TextSink
from lmm_agent.core.tool import Tool
from lmm_agent.net.redaction import redact_url
from lmm_agent.providers.models.backends import failures
from lmm_agent.providers.models.backends.folding import ConverseFold
from lmm_agent.providers.models.backends.threaded import ReplySink, in_thread
from lmm_agent.providers.models.config import ModelConfig
from lmm_agent.providers.models.reply import ModelError, Reply, unsendable
from lmm_agent.providers.models.transcript import alternating, output_text, tool_spec

_INFERENCE_FIELDS = {
    **{name: name for name in ("maxTokens", "temperature", "topP", "stopSequences")},
    **{"max_tokens": "maxTokens", "top_p": "topP"},
    **{"stop": "stopSequences", "stop_sequences": "stopSequences"},
}
_STATUS_IN_STREAM = {"validationException": 400, "throttlingException": 429}
_MALFORMED = frozenset({"malformed_model_output", "malformed_tool_use"})


class Converse:
    def __init__(self, config: ModelConfig) -> None:
        require_extra("bedrock", "boto3", needed_by="Bedrock")
        self._config = config
        self._client: Any = None
        self._lock = threading.Lock()

    async def complete(
        self, messages: Sequence[Message], tools: Sequence[Tool], live: TextSink | None = None
    ) -> Reply:
        system, turns = alternating(messages)
        request = {
            "modelId": self._config.model,
            "messages": [{"role": t.role, "content": list(map(_write, t.parts))} for t in turns],
            "system": [{"text": system}] if system else [],
            "toolConfig": {"tools": list(map(_tool, tools))} if tools else {},
        }
        return await in_thread(partial(self._converse, request), live)

    def _converse(self, request: dict[str, Any], outlet: ReplySink) -> Reply:
        from botocore.exceptions import BotoCoreError, ClientError, EventStreamError
        from urllib3.exceptions import HTTPError

        try:
            with self._lock:
                self._client = self._client or self._connect()
            own = self._client.meta.service_model.operation_model("Converse").input_shape.members
            placed = _with_settings(request, self._config.request_fields(), own)
            if outlet.is_live:
                return _read(_folded(self._client.converse_stream(**placed)["stream"], outlet))
            return _read(self._client.converse(**placed))
        except EventStreamError as error:  # a failure after the 200
            details = error.response["Error"]
            status = _STATUS_IN_STREAM.get(details["Code"], 500)
            raise failures.rejection(self._config, status, details["Message"], {}) from None
        except HTTPError:  # botocore does not wrap those of a stream
            raise failures.interruption(self._config, "the connection failed") from None
        except ClientError as error:
            about = error.response["ResponseMetadata"]
            said = error.response.get("Error", {}).get("Message", "")
            status, headers = about["HTTPStatusCode"], about["HTTPHeaders"]
            raise failures.rejection(self._config, status, said, headers) from None
        except BotoCoreError as error:
            raise self._failure(error) from None
        except failures.MISSHAPEN:
            raise failures.misshapen(self._config) from None

    def _connect(self) -> Any:
        import boto3
        from botocore import UNSIGNED
        from botocore.config import Config

        config, key = self._config, self._config.key()
        options = Config(
            retries={"total_max_attempts": 1},  # or its retries would multiply ours
            connect_timeout=config.timeout,
            read_timeout=config.timeout,
            **({"signature_version": UNSIGNED} if key else {}),
        )
        client = boto3.Session(region_name=config.region).client(
            "bedrock-runtime", endpoint_url=config.base_url, config=options
        )

        def authorize(request: Any, **_: object) -> None:
            request.headers["Authorization"] = f"Bearer {key}"

        if key:
            client.meta.events.register("before-send", authorize)
        return client

    def _failure(self, error: Exception) -> ModelError:
        from botocore import exceptions

        config = self._config
        match error:
            case exceptions.NoRegionError():
                reason = "no region is set. Set AWS_DEFAULT_REGION, or pass region"
            case exceptions.NoCredentialsError():
                reason = "there are no AWS credentials. Run `aws configure`, or pass api_key"
            case exceptions.ConnectionError():
                return failures.unreachable(config, redact_url(self._client.meta.endpoint_url))
            case exceptions.ReadTimeoutError():
                return failures.interruption(
                    config, f"it timed out after {config.timeout:g} seconds"
                )
            case exceptions.HTTPClientError() | exceptions.IncompleteReadError():
                return failures.interruption(config, "the connection failed")
            case _:
                reason = str(error)
        return ModelError(f"Cannot ask {config}: {reason}.", "rejected")


def _folded(stream: Any, outlet: ReplySink) -> Any:
    fold = ConverseFold()
    with closing(stream):
        for event in stream:
            outlet.write(fold.add(event))
            if outlet.is_abandoned:
                break
    return fold.whole()


def _with_settings(
    request: dict[str, Any], settings: dict[str, Any], own: Collection[str]
) -> dict[str, Any]:
    """Each setting in its place: among Converse's ``own`` fields, its options or the model's."""
    request = dict(request)
    for name, value in settings.items():
        if theirs := _INFERENCE_FIELDS.get(name):
            name, value = "inferenceConfig", {theirs: [value] if isinstance(value, str) else value}
        elif name == "toolChoice":
            name, value = "toolConfig", {name: value}
        elif name not in own:
            name, value = "additionalModelRequestFields", {name: value}
        match request.get(name), value:
            case dict(before), dict():
                value = before | value
            case list(before), list():
                value = before + value
        request[name] = value
    if "tools" not in request["toolConfig"]:  # Converse rejects a choice among no tools
        del request["toolConfig"]
    return {name: value for name, value in request.items() if value}


def _tool(tool: Tool) -> dict[str, Any]:
    spec = tool_spec(tool)
    schema = spec.pop("parameters")  # Amazon's Nova models take no other keyword at the top
    kept = {key: schema[key] for key in ("type", "properties", "required") if key in schema}
    spec["inputSchema"] = {"json": kept}
    return {"toolSpec": spec}


def _write(part: ContentPart) -> Any:
    match part:
        case Text():
            return {"text": part.text}
        case Reasoning():
            signed = {"signature": part.signature} if part.signature else {}
            return {"reasoningContent": {"reasoningText": {"text": part.text, **signed}}}
        case ToolCall():
            arguments = plain_data(part.arguments)
            return {"toolUse": {"toolUseId": part.id, "name": part.name, "input": arguments}}
        case ToolOutput():  # no "status": only some models take it, and the text says as much
            content = [{"text": output_text(part)}]
            return {"toolResult": {"toolUseId": part.call_id, "content": content}}
        case InlineData() if part.mime_type.startswith("image/"):
            kind = part.mime_type.removeprefix("image/")
            return {"image": {"format": kind, "source": {"bytes": part.data}}}
        case Unknown():
            return part.data
    raise unsendable(part)


def _read(data: Any) -> Reply:
    counts = data.get("usage", {})
    cached = counts.get("cacheReadInputTokens", 0)
    usage = Usage(
        input_tokens=counts.get("inputTokens", 0) + counts.get("cacheWriteInputTokens", 0) + cached,
        output_tokens=counts.get("outputTokens", 0),
        cached_tokens=cached,
    )
    # Of a block that is newer than itself, boto3 keeps only the name.
    blocks = [b for b in data["output"]["message"]["content"] if "SDK_UNKNOWN_MEMBER" not in b]
    reason = data["stopReason"]
    is_sound = reason not in _MALFORMED and all(
        isinstance(block["toolUse"].get("input"), dict) for block in blocks if "toolUse" in block
    )
    fault = "" if is_sound else "a tool call in it is malformed"
    parts = list(map(_read_block, blocks))
    # A guardrail puts its own message in place of the model's.
    refusal = Message("assistant", parts).text if reason == "guardrail_intervened" else ""
    return Reply(parts, finish_reason=reason, usage=usage, fault=fault, refusal=refusal)


def _read_block(block: Any) -> ContentPart:
    match block:
        case {"text": text}:
            return Text(text)
        case {"reasoningContent": {"reasoningText": thought}}:
            return Reasoning(thought["text"], signature=thought.get("signature"))
        case {"toolUse": {"toolUseId": call_id, "name": name, "input": dict(arguments)}}:
            return ToolCall(name, arguments, id=call_id)
    return Unknown(block)
