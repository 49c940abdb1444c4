"""An agent that is served elsewhere."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from hashlib import sha256
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, Literal

import anyio

from lmm_agent.concurrency.bridge import run_sync
from lmm_agent.core.answer import Answer
from lmm_agent.core.backoff import Backoff
from lmm_agent.core.errors import NetworkError, UsageError
from lmm_agent.core.extras import require_extra
from lmm_agent.core.message import Message
from lmm_agent.core.plain import plain_data
from lmm_agent.core.request import Conversation, current_request
from lmm_agent.core.resource import Resource
from lmm_agent.net.redaction import redact_url
from lmm_agent.serve.http import wire
from lmm_agent.serve.http.answers import answer_from_data

if TYPE_CHECKING:
    from lmm_agent.net.client import Response

_ENVELOPE_BYTES = 16
_MAX_ERROR_CHARS = 8 << 10
_REPLY_DEPTH = 200  # a marked dict takes three levels
_BACKOFF = Backoff(retries=2, first=0.25)

Kind = Literal["connection", "status", "remote", "decoding"]


class RemoteError(NetworkError):
    """No answer came. ``kind`` says where it went wrong.

    It is "connection" if there was no reply, "status" if the server turned the request away (with
    ``status``), "remote" if the agent failed, and "decoding" if the reply made no sense.
    ``repeatable`` is true only if the request cannot have had an effect, and may yet succeed.
    """

    def __init__(
        self, kind: Kind, message: str, status: int | None = None, repeatable: bool = False
    ) -> None:
        super().__init__(kind, message, status, repeatable)
        self.kind, self.status, self.repeatable = kind, status, repeatable

    def __str__(self) -> str:
        return str(self.args[1])


@dataclass(frozen=True, eq=False)
class RemoteAgent:
    """Asks the agent at ``url``: the one called ``agent``, or else the server's first.

    The server keeps conversations and remembered facts apart by ``caller_key``, a secret. Each
    ``RemoteAgent`` makes its own; pass the same one again to be known again. ``persona`` and
    ``behavior`` tell an agent that has this one as a tool what it is called and what it is for.
    """

    url: str = field(repr=False)  # it may hold a password
    _: KW_ONLY
    token: str | None = field(default=None, repr=False)
    agent: str | None = None
    persona: str = ""
    behavior: str = ""
    caller_key: str = field(default_factory=lambda: secrets.token_urlsafe(24), repr=False)
    timeout: float = 150.0

    def __post_init__(self) -> None:
        require_extra("server", "cbor2", needed_by="RemoteAgent")
        if not (isinstance(self.url, str) and self.url.lower().startswith(("http://", "https://"))):
            raise UsageError("The url of a RemoteAgent begins with http:// or https://.")
        wire.check_token(self.token or None)
        wire.caller_of(self.caller_key)
        object.__setattr__(self, "persona", self.persona or self.agent or "Remote agent")

    async def ask(
        self,
        question: str,
        *,
        conversation: Conversation | None = None,
        metadata: Mapping[str, Any] | None = None,
        resources: Sequence[Resource] = (),
    ) -> Answer:
        """The agent's answer or refusal, or ``RemoteError``."""
        if not isinstance(question, str):
            raise UsageError(f"question must be a str, not {type(question).__name__}.")
        fields = {"question": question, "metadata": metadata, "resources": resources}
        fields["agent"] = self.agent
        if conversation is not None:
            fields["conversation"] = conversation.state.setdefault("remote", secrets.token_hex())
        answer = self._read(await self._send(wire.write_call("ask", plain_data(fields))))
        if conversation is not None:
            reply = Message("assistant", answer.text, name=self.persona)
            conversation.add(Message("user", question), reply)
        return answer

    def ask_sync(self, question: str, **options: Any) -> Answer:
        """``ask`` for plain code. It also works inside a running event loop."""
        return run_sync(self.ask(question, **options))

    def conversation(self) -> Conversation:
        """Start a conversation, to pass to ``ask``."""
        return Conversation()

    async def _send(self, body: bytes) -> Response:
        failures = 0
        while True:
            try:
                return await self._post(body)
            except RemoteError as error:
                failures += 1
                if not error.repeatable or (wait := _BACKOFF.wait(failures)) is None:
                    raise
            await anyio.sleep(wait)

    async def _post(self, body: bytes) -> Response:
        from lmm_agent.net.client import Failure, FetchError, HttpClient

        client = HttpClient(
            allow_private=True,
            timeout=self.timeout,
            total_timeout=self.timeout,
            max_bytes=wire.MAX_REPLY_BYTES + _ENVELOPE_BYTES,
        )
        try:
            reply = await client.post(f"{self.url.rstrip('/')}/rpc", body, headers=self._headers())
        except FetchError as error:
            is_unsent = error.failure is Failure.UNREACHABLE
            raise self._error("connection", error.reason, repeatable=is_unsent) from None
        if reply.status != HTTPStatus.OK:
            is_busy = reply.status == HTTPStatus.TOO_MANY_REQUESTS
            reason = f"status {reply.status}. {_complaint(reply.content)}"
            raise self._error("status", reason, reply.status, repeatable=is_busy)
        return reply

    def _headers(self) -> dict[str, str]:
        key = self.caller_key
        if (serving := current_request.get()) and serving.caller:
            # As the tool of a served agent, it must keep that agent's callers apart too.
            key = sha256(f"{key}\n{serving.caller}".encode(errors="replace")).hexdigest()
        bearer = {"authorization": f"Bearer {self.token.strip()}"} if self.token else {}
        return {"content-type": wire.CBOR, wire.CALLER_KEY: key, **bearer}

    def _read(self, reply: Response) -> Answer:
        try:
            match wire.read_cbor(reply.content):
                case {"Ok": bytes(result)}:
                    return answer_from_data(wire.read_cbor(result, depth=_REPLY_DEPTH))
                case {"Err": str(reason)}:
                    raise self._error("remote", reason[:_MAX_ERROR_CHARS])
            raise wire.WireError('The reply is neither "Ok" nor "Err".')
        except wire.WireError as error:
            raise self._error("decoding", str(error)) from None

    def _error(
        self, kind: Kind, reason: str, status: int | None = None, *, repeatable: bool = False
    ) -> RemoteError:
        return RemoteError(
            kind, f"No answer from {redact_url(self.url)}: {reason}", status, repeatable
        )


def _complaint(body: bytes) -> str:
    """Our own server's reason, or the beginning of whatever a proxy said."""
    with suppress(wire.WireError, LookupError, TypeError):
        return str(wire.read_json(body)["error"])[:_MAX_ERROR_CHARS]
    return body[:_MAX_ERROR_CHARS].decode(errors="replace")
