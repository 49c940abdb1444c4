"""PDF, which stores where glyphs stand and nothing of what they form.

``extraction`` asks PDFium for each page's lines and form fields, ``furniture`` drops page numbers
and running headers, ``columns`` gives the reading order, ``tables`` and ``entries`` find rows and
terms, and ``paragraphs`` makes the blocks.
"""

from __future__ import annotations

from dataclasses import replace

from lmm_agent.knowledge.readers.content import Content, UnreadableError, damage_note, textless_note
from lmm_agent.knowledge.readers.pdf.columns import in_reading_order
from lmm_agent.knowledge.readers.pdf.extraction import extract
from lmm_agent.knowledge.readers.pdf.furniture import without_furniture
from lmm_agent.knowledge.readers.pdf.paragraphs import assemble


def read(data: bytes) -> Content:
    title, pages = extract(data)
    bodies = without_furniture([page.lines for page in pages])
    lines = [line for body in bodies for line in in_reading_order(body)]
    damaged = [number for number, page in enumerate(pages, 1) if page.is_damaged]
    if damaged and not lines:
        raise UnreadableError("it is damaged, or not a PDF")
    if not lines:
        raise UnreadableError("it has no text, and is probably scanned; run OCR on it first")
    textless = [
        number
        for number, (page, body) in enumerate(zip(pages, bodies, strict=True), 1)
        # A scan may have a stamped number.
        if not (page.lines or page.is_damaged) or (page.has_picture and not body)
    ]
    content = assemble(lines, page_count=len(pages), title=title)
    return replace(content, notes=textless_note("page", textless) + damage_note("page", damaged))
