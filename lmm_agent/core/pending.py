"""The one question in a conversation that waits for a reply.

Whoever asks takes the place of whoever asked before, so a "yes" has only one thing to agree to.
"""

from __future__ import annotations

from typing import Any

from lmm_agent.core.request import Conversation

PENDING = "pending"
"""The key in a conversation's ``state``."""


def hold(
    conversation: Conversation | None, asker: str, data: Any, *, is_aside: bool = False
) -> None:
    """Keep what the reply will need. If the turn ``is_aside``, it only keeps an older question."""
    if conversation is not None:
        conversation.state[PENDING] = {"asker": asker, "data": data, "is_aside": is_aside}


def is_held(conversation: Conversation | None, asker: str) -> bool:
    """Whether the question that waits is this asker's."""
    return conversation is not None and conversation.state.get(PENDING, {}).get("asker") == asker


def is_aside(conversation: Conversation | None) -> bool:
    """Whether a question waits over a turn that was about something else."""
    return conversation is not None and bool(conversation.state.get(PENDING, {}).get("is_aside"))


def peek(conversation: Conversation | None, asker: str) -> Any:
    """What the asker held, or ``None``. It goes on waiting."""
    if conversation is None or not is_held(conversation, asker):
        return None
    return conversation.state[PENDING]["data"]


def take(conversation: Conversation | None, asker: str) -> Any:
    """What the asker held, or ``None``. It waits no longer unless it is held again."""
    if conversation is None or not is_held(conversation, asker):
        return None
    return conversation.state.pop(PENDING)["data"]
