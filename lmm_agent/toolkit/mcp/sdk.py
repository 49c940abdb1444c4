"""What both ends of MCP need: the optional SDK, and values that can be sent."""

from __future__ import annotations

from typing import Any

from lmm_agent.core.errors import LmmError
from lmm_agent.core.extras import require_extra
from lmm_agent.core.plain import plain_data


class McpError(LmmError):
    """An MCP server cannot be reached, or reports that a call failed."""


def require_sdk() -> None:
    """Raise an error that names the extra, unless it is installed."""
    require_extra("mcp", "mcp", needed_by="MCP")


def sendable(value: Any) -> Any:
    """The value in JSON types. Dates become ISO text, and pydantic models objects."""
    from pydantic_core import to_jsonable_python

    try:
        return plain_data(to_jsonable_python(value, fallback=plain_data))
    except ValueError:  # such as bytes that are not text
        return plain_data(value)
