"""Symbolic, training-free agents that answer with evidence or an honest refusal.

Each name is imported when it is first used, so a program pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from lmm_agent.core.displaying import renderers as _renderers

if TYPE_CHECKING:
    from lmm_agent.agents.agent import LmmAgent as LmmAgent
    from lmm_agent.agents.approvals import Approval as Approval
    from lmm_agent.agents.context import Context as Context
    from lmm_agent.agents.decorator import auto as auto
    from lmm_agent.agents.hooks import LoggingHook as LoggingHook
    from lmm_agent.agents.hooks import ValidationHook as ValidationHook
    from lmm_agent.agents.nesting import CallError as CallError
    from lmm_agent.agents.telemetry import Telemetry as Telemetry
    from lmm_agent.capabilities.store import ConflictError as ConflictError
    from lmm_agent.core.answer import Answer as Answer
    from lmm_agent.core.answer import Evidence as Evidence
    from lmm_agent.core.answer import ProofStep as ProofStep
    from lmm_agent.core.call import NotMine as NotMine
    from lmm_agent.core.call import ToolCall as ToolCall
    from lmm_agent.core.errors import CanisterError as CanisterError
    from lmm_agent.core.errors import LmmError as LmmError
    from lmm_agent.core.hooks import Block as Block
    from lmm_agent.core.hooks import Defer as Defer
    from lmm_agent.core.hooks import HookContext as HookContext
    from lmm_agent.core.hooks import Retry as Retry
    from lmm_agent.core.message import Message as Message
    from lmm_agent.core.profile import Profile as Profile
    from lmm_agent.core.request import Conversation as Conversation
    from lmm_agent.core.resource import Resource as Resource
    from lmm_agent.core.task import Status as Status
    from lmm_agent.core.task import Task as Task
    from lmm_agent.core.tool import Bid as Bid
    from lmm_agent.core.tool import Tool as Tool
    from lmm_agent.declaring.functions import tool as tool
    from lmm_agent.display.exporting import export as export
    from lmm_agent.display.plots import plot as plot
    from lmm_agent.equations.dynamics import DynamicsRegressor as DynamicsRegressor
    from lmm_agent.equations.regressor import SymbolicRegressor as SymbolicRegressor
    from lmm_agent.generation.generated import Generated as Generated
    from lmm_agent.generation.predictor import TextPredictor as TextPredictor
    from lmm_agent.knowledge.base import Knowledge as Knowledge
    from lmm_agent.knowledge.document import Document as Document
    from lmm_agent.lexicon import Entry as Entry
    from lmm_agent.lexicon import Lexicon as Lexicon
    from lmm_agent.memory.budget.file_history import FileHistory as FileHistory
    from lmm_agent.memory.budget.optimizers import PriorityBudget as PriorityBudget
    from lmm_agent.memory.budget.optimizers import RecencyBudget as RecencyBudget
    from lmm_agent.memory.budget.optimizers import TruncationBudget as TruncationBudget
    from lmm_agent.net.search import SearchError as SearchError
    from lmm_agent.planning.goal import Goal as Goal
    from lmm_agent.planning.planner import Planner as Planner
    from lmm_agent.providers.models.config import ModelConfig as ModelConfig
    from lmm_agent.providers.models.provider import make_provider as make_provider
    from lmm_agent.runtime.pool import AutoAgent as AutoAgent
    from lmm_agent.runtime.registry import Registry as Registry
    from lmm_agent.scheduling.scheduler import Scheduler as Scheduler
    from lmm_agent.serve.http.app import http_app as http_app
    from lmm_agent.serve.http.remote import RemoteAgent as RemoteAgent
    from lmm_agent.serve.http.remote import RemoteError as RemoteError
    from lmm_agent.serve.mcp import serve_mcp as serve_mcp
    from lmm_agent.tables.table import Table as Table
    from lmm_agent.teaching.lessons import Lesson as Lesson
    from lmm_agent.thinking.loop import ThinkLoop as ThinkLoop
    from lmm_agent.thinking.loop import ThinkResult as ThinkResult
    from lmm_agent.toolkit.mcp.server import McpServer as McpServer
    from lmm_agent.toolkit.workspace.workspace import Workspace as Workspace

_EXPORTS = {
    "Answer": "core.answer",
    "Approval": "agents.approvals",
    "AutoAgent": "runtime.pool",
    "Bid": "core.tool",
    "Block": "core.hooks",
    "CallError": "agents.nesting",
    "CanisterError": "core.errors",
    "ConflictError": "capabilities.store",
    "Context": "agents.context",
    "Conversation": "core.request",
    "Defer": "core.hooks",
    "Document": "knowledge.document",
    "DynamicsRegressor": "equations.dynamics",
    "Entry": "lexicon",
    "Evidence": "core.answer",
    "ProofStep": "core.answer",
    "FileHistory": "memory.budget.file_history",
    "Goal": "planning.goal",
    "HookContext": "core.hooks",
    "Knowledge": "knowledge.base",
    "Lesson": "teaching.lessons",
    "Lexicon": "lexicon",
    "LmmAgent": "agents.agent",
    "LmmError": "core.errors",
    "LoggingHook": "agents.hooks",
    "McpServer": "toolkit.mcp.server",
    "Message": "core.message",
    "ModelConfig": "providers.models.config",
    "NotMine": "core.call",
    "Planner": "planning.planner",
    "PriorityBudget": "memory.budget.optimizers",
    "Profile": "core.profile",
    "RecencyBudget": "memory.budget.optimizers",
    "Registry": "runtime.registry",
    "RemoteAgent": "serve.http.remote",
    "RemoteError": "serve.http.remote",
    "Resource": "core.resource",
    "Retry": "core.hooks",
    "Scheduler": "scheduling.scheduler",
    "SearchError": "net.search",
    "Status": "core.task",
    "SymbolicRegressor": "equations.regressor",
    "Table": "tables.table",
    "Task": "core.task",
    "Telemetry": "agents.telemetry",
    "Generated": "generation.generated",
    "TextPredictor": "generation.predictor",
    "ThinkLoop": "thinking.loop",
    "ThinkResult": "thinking.loop",
    "Tool": "core.tool",
    "ToolCall": "core.call",
    "TruncationBudget": "memory.budget.optimizers",
    "ValidationHook": "agents.hooks",
    "Workspace": "toolkit.workspace.workspace",
    "auto": "agents.decorator",
    "http_app": "serve.http.app",
    "make_provider": "providers.models.provider",
    "export": "display.exporting",
    "plot": "display.plots",
    "serve_mcp": "serve.mcp",
    "tool": "declaring.functions",
}


def _render(result: object) -> str | None:
    from lmm_agent.display.views import view  # only a notebook needs it

    return view(result)


_renderers.append(_render)

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name
    __all__ = list(_EXPORTS)

    def __getattr__(name: str) -> object:
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *_EXPORTS})
