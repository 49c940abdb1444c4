"""Manual pages, as their source in the man or mdoc macros.

``roff`` runs the language's definitions and conditions, ``macros`` and ``mdoc`` give the macros
their meaning, and ``page`` finds the entries by their indents. ``formatted`` reads what ``man``
prints.
"""

from __future__ import annotations

import re

from lmm_agent.knowledge.readers.content import Content, UnreadableError
from lmm_agent.knowledge.readers.man.macros import Man
from lmm_agent.knowledge.readers.man.mdoc import Mdoc
from lmm_agent.knowledge.readers.man.roff import requests

_MDOC = re.compile(r"^\.Dd\b|^\.Dt\s", re.MULTILINE)


def read(text: str) -> Content:
    macros = Mdoc() if _MDOC.search(text) else Man()
    try:
        macros.run(requests(text, reserved=macros.names()))
    except RecursionError:
        raise UnreadableError("it is damaged: its macros are nested too deeply") from None
    content = macros.page.build()
    if not content.layout.blocks and (other := re.search(r"^\.so\s+(\S+)", text, re.MULTILINE)):
        raise UnreadableError(f"it has no text: it is another name for {other[1]}")
    return content
