"""The tools of a Model Context Protocol server, as an agent's own."""

from lmm_agent.toolkit.mcp.server import McpServer

__all__ = ["McpServer"]
