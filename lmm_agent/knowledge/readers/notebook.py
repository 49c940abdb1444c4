"""Jupyter notebooks: Markdown cells, code cells and what the code printed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from lmm_agent.knowledge.layout import BlockKind, Syntax
from lmm_agent.knowledge.readers.content import Content, ContentBuilder, UnreadableError
from lmm_agent.knowledge.readers.markdown import markdown_blocks
from lmm_agent.knowledge.readers.plain import plain_layout

_MAX_OUTPUT_CHARS = 5_000
"""Past this an output is a log or a dump, which would drown the prose around it."""

_TERMINAL_CODES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_OBJECT_REPR = re.compile(r"\[?<[^\n]*>\]?")


def read(text: str) -> Content:
    builder = ContentBuilder()
    try:
        notebook = json.loads(text)
        if "worksheets" in notebook:
            raise UnreadableError("notebook format 3 is unsupported; save it again in Jupyter")
        parts = [part for cell in notebook["cells"] for part in _parts(cell)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise UnreadableError("it is damaged: it is not a notebook's JSON") from error
    for kind, source in parts:
        if kind == "markdown":
            builder.add_laid_out(source, markdown_blocks(source))
        elif kind == "raw":
            builder.add_laid_out(source, plain_layout(source).blocks)
        else:
            builder.add(BlockKind.CODE, source)
    return builder.build(syntax=Syntax.MARKDOWN)


def _parts(cell: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield cell["cell_type"], _joined(cell.get("source", ""))
    for output in cell.get("outputs", ()):
        data = output.get("data", {})
        if "text/markdown" in data:
            yield "markdown", _joined(data["text/markdown"])
        elif output.get("name") != "stderr":
            printed = _joined(output.get("text") or data.get("text/plain", ""))
            printed = _TERMINAL_CODES.sub("", printed)[:_MAX_OUTPUT_CHARS]
            if not _OBJECT_REPR.fullmatch(printed):
                yield "output", printed


def _joined(lines: str | list[str]) -> str:
    text = "".join(lines).replace("\r\n", "\n").replace("\r", "\n")
    return text.encode(errors="replace").decode()  # JSON can hold half a surrogate pair.
