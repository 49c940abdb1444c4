"""Bids for the tools whose argument is itself an order, or replaces all that was there.

Matching by schema may trim a value, or fill it from an earlier result. A command must be the
caller's own words, exactly as typed, so these tools read a request themselves.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lmm_agent.core.confidence import EXACT
from lmm_agent.core.request import Request
from lmm_agent.core.tool import Bid
from lmm_agent.language.courtesy import without_greeting

_QUOTED = re.compile(r"""(?:"([^"]*)"|`([^`]*)`|'([^']*)'|“([^”]*)”)[.!]?""")


@dataclass(frozen=True, slots=True)
class Dictation:
    """A bidder for requests that open with one of ``leads``. The rest is ``parameter``.

    ``read(text, quoted)`` gives the argument, or ``None`` if the text cannot be one.
    """

    leads: Sequence[str]
    parameter: str
    read: Callable[[str, bool], object]

    def __call__(self, request: Request) -> Bid | None:
        text = without_greeting(request.text)  # a last "thanks" may be part of the command
        for lead in sorted(self.leads, key=len, reverse=True):
            opening = r"\s+".join(map(re.escape, lead.split()))
            if found := re.match(rf"{opening}:?\s+(?=\S)", text, re.I):
                rest = text[found.end() :].strip()
                quoted = _QUOTED.fullmatch(rest)
                value = self.read("".join(quoted.groups("")) if quoted else rest, bool(quoted))
                if value is None:
                    return None
                return Bid({self.parameter: value}, EXACT, reason=f'it opens with "{lead}"')
        return None
