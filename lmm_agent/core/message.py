"""Something that was said."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime

from lmm_agent.core.content import ContentPart, Text
from lmm_agent.core.errors import UsageError


@dataclass(frozen=True, slots=True)
class Message:
    """What ``role`` said: a string or content parts. ``name`` tells speakers of one role apart."""

    role: str
    content: str | Sequence[ContentPart]
    _: KW_ONLY
    name: str | None = None
    time: datetime = field(default_factory=lambda: datetime.now(UTC))
    id: str = field(default_factory=lambda: os.urandom(16).hex())

    def __post_init__(self) -> None:
        if not isinstance(self.role, str) or not self.role:
            raise UsageError(f'A message needs a role, such as "user", not {self.role!r}.')
        if isinstance(self.content, str):
            return
        parts = tuple(self.content) if isinstance(self.content, Sequence) else (self.content,)
        for part in parts:
            if not isinstance(part, ContentPart):
                raise UsageError(
                    f"A message holds a str or content parts, not {type(part).__name__}."
                )
        object.__setattr__(self, "content", parts)

    @property
    def parts(self) -> Sequence[ContentPart]:
        """The content as parts, even if it is a plain string. Blank text is no part."""
        parts = (Text(self.content),) if isinstance(self.content, str) else self.content
        return tuple(part for part in parts if not isinstance(part, Text) or part.text.strip())

    @property
    def text(self) -> str:
        """The text parts, with a blank line between them."""
        if isinstance(self.content, str):
            return self.content
        return "\n\n".join(part.text for part in self.content if isinstance(part, Text))
