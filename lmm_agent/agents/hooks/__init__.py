"""Hooks: objects that watch, change or block what passes through a run, under any provider."""

from lmm_agent.agents.hooks.logs import LoggingHook
from lmm_agent.agents.hooks.validation import ValidationHook
from lmm_agent.core.hooks import Block, HookContext, Retry

__all__ = ["Block", "HookContext", "LoggingHook", "Retry", "ValidationHook"]
