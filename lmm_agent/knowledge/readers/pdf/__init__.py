"""PDF, which stores where glyphs stand and nothing of what they form.

``lines`` asks PDFium for each page's lines, ``pages`` drops what repeats on every page and puts
columns in reading order, and ``paragraphs`` joins the lines into blocks.
"""

from __future__ import annotations

from lmm_agent.knowledge.readers.content import Content, UnreadableError
from lmm_agent.knowledge.readers.pdf.lines import extract
from lmm_agent.knowledge.readers.pdf.pages import in_reading_order, without_running_lines
from lmm_agent.knowledge.readers.pdf.paragraphs import assemble


def read(data: bytes) -> Content:
    title, pages = extract(data)
    lines = [line for page in without_running_lines(pages) for line in in_reading_order(page)]
    if not lines:
        raise UnreadableError("it has no text, and is probably scanned; run OCR on it first")
    return assemble(lines, page_count=len(pages), title=title)
