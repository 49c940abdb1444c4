"""Web pages.

``inline`` turns what is shown in a line into plain words, ``furniture`` picks out the content, and
``blocks`` writes it down.
"""

from __future__ import annotations

import webencodings
from bs4.dammit import EncodingDetector
from lxml import etree

from lmm_agent.knowledge.readers.content import Content, ContentBuilder, UnreadableError, printable
from lmm_agent.knowledge.readers.html.blocks import write_blocks
from lmm_agent.knowledge.readers.html.elements import text_of
from lmm_agent.knowledge.readers.html.furniture import main_content
from lmm_agent.knowledge.readers.html.inline import simplify


def declared_encoding(data: bytes) -> str | None:
    """What the page's ``<meta>`` says. A page whose tag can be read as ASCII is not UTF-16."""
    name = EncodingDetector.find_declared_encoding(data, is_html=True)
    found = webencodings.lookup(name or "")
    return name if found and not found.name.startswith("utf-16") else None


def read(text: str) -> Content:
    builder = ContentBuilder()
    title = write_page(text, builder)
    if not builder.offset and "<script" in text.lower():
        raise UnreadableError("it has no text until its scripts run; save it from a browser")
    return builder.build(title=title)


def write_page(text: str, builder: ContentBuilder) -> str:
    """Append a page's content to ``builder``, and return its title."""
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    page = etree.fromstring(text.encode(errors="replace"), parser)
    if page is None:
        return ""
    title = printable(page.findtext("head/title") or "")
    try:
        simplify(page)
        root = main_content(page)
        write_blocks(root, builder)
    except RecursionError:
        raise UnreadableError("it is damaged: its elements are nested too deeply") from None
    # A <title> usually adds the site's name to the page's own heading.
    heading = next((printable(text_of(h)) for h in root.iter("h1", "h2")), "")
    return heading if heading and title.startswith(heading) else title
