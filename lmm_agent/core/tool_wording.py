"""Checks a tool's ``values`` and its wording when it is declared, and not when a caller waits."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from string import Formatter
from typing import TYPE_CHECKING

from lmm_agent.core.errors import UsageError

if TYPE_CHECKING:
    from lmm_agent.core.tool import Tool


def check_wording(tool: Tool) -> None:
    """Raise ``UsageError`` for a name that is no parameter, or an option of the wrong kind."""
    if not (isinstance(tool.values, Mapping) and isinstance(tool.questions, Mapping)):
        raise UsageError(f'The values and questions of "{tool.name}" must be dicts, by parameter.')
    for given in tool.values.values():
        if isinstance(given, str) or not (callable(given) or isinstance(given, Iterable)):
            raise UsageError(f'Each of the values of "{tool.name}" must be a list or a function.')
    try:
        fields = [name for _, name, _, _ in Formatter().parse(tool.confirmation) if name]
        list(Formatter().parse(tool.reply))
    except (TypeError, ValueError) as error:
        raise UsageError(f'The wording of "{tool.name}" is no format string: {error}.') from None
    named = {*tool.values, *tool.questions, *(re.split(r"[.\[]", name)[0] for name in fields)}
    if unknown := named - set(tool.parameters.get("properties", ())):
        raise UsageError(
            f'The options of "{tool.name}" name "{min(unknown)}", which is no parameter.'
        )
