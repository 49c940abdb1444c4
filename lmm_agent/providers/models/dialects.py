"""Tool use as plain text, for a server or chat template that has no place for tools."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lmm_agent.core.call import ToolCall
from lmm_agent.core.content import ContentPart, Text, ToolOutput
from lmm_agent.core.message import Message
from lmm_agent.core.plain import plain_data
from lmm_agent.core.tool import Tool
from lmm_agent.providers.models import markup
from lmm_agent.providers.models.transcript import output_text, tool_spec

_TOOLS = """You may call these tools:
<tools>
{tools}
</tools>

To call one, write the following and wait for its result:
{example}"""
_CHATML_STOPS = ("<|im_start|>", "<|im_end|>")


@dataclass(frozen=True, slots=True)
class Dialect:
    """How a family of models is spoken to. With no ``syntax``, tools are left to the protocol."""

    syntax: markup.CallSyntax | None = None
    stops: tuple[str, ...] = ()
    system_role: str = "system"

    def shape(
        self, messages: Sequence[Message], tools: Sequence[Tool]
    ) -> tuple[Sequence[Message], Sequence[Tool]]:
        """The messages and tools to send."""
        if (syntax := self.syntax) is None:
            return messages, tools
        if tools:
            listed = "\n".join(markup.to_json(tool_spec(tool)) for tool in tools)
            example = syntax.write("tool_name", {"parameter": "value"})
            manual = Message("system", _TOOLS.format(tools=listed, example=example))
            at = next((i for i, m in enumerate(messages) if m.role != "system"), len(messages))
            messages = [*messages[:at], manual, *messages[at:]]
        roles = {"system": self.system_role, "tool": "user"}
        return [
            replace(m, role=roles.get(m.role, m.role), content=[_spelt(p, syntax) for p in m.parts])
            for m in messages
        ], ()


DIALECTS = {
    "openai": Dialect(),
    "chatml": Dialect(markup.CHATML, _CHATML_STOPS),
    "qwen35": Dialect(markup.QWEN, _CHATML_STOPS),
    "glm": Dialect(markup.GLM, ("<|user|>", "<|observation|>")),
    "minimax": Dialect(markup.MINIMAX),
    "gemma": Dialect(markup.GEMMA, ("<end_of_turn>", "<|tool_response>"), system_role="user"),
}

_FAMILIES = (
    ("gemma", "gemma"),
    ("glm", "glm"),
    ("minimax|abab", "minimax"),
    (r"qwen-?(3[._][5-9](?!b)|[4-9](?![\d.]*b)|3-coder)", "qwen35"),  # "qwen-7b" is a size
    ("qwen|qwq|iquest|chatml|hermes|smollm", "chatml"),
)


def family_of(model: str) -> str | None:
    """The dialect that a model's name suggests. Its owner or parent folder does not count."""
    name = re.split(r"[/\\]", model.lower().rstrip("/\\"))[-1]
    return next((dialect for pattern, dialect in _FAMILIES if re.search(pattern, name)), None)


def _spelt(part: ContentPart, syntax: markup.CallSyntax) -> ContentPart:
    if isinstance(part, ToolCall):
        return Text(syntax.write(part.name, plain_data(part.arguments)))
    if isinstance(part, ToolOutput):
        # A result must not be able to end its own frame, and go on as the user.
        text = output_text(part).replace("</tool_response>", r"<\/tool_response>")
        return Text(f"<tool_response>\n{text}\n</tool_response>")
    return part
