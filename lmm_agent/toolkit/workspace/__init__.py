"""Tools that work in one folder: files, search, commands, pages, sub-tasks and a to-do list."""

from lmm_agent.toolkit.workspace.workspace import Workspace

__all__ = ["Workspace"]
