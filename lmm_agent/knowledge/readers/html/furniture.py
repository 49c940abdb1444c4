"""The main content of a page, without navigation and footers.

A page that marks its main content is taken at its word. Furniture is known by its element, its
role, its class or by being made of links, and everything else is kept: losing a sentence costs
more than keeping a stray one.
"""

from __future__ import annotations

import re

from lxml import etree

from lmm_agent.knowledge.readers.html.elements import HEADINGS, Element, length_of, names, text_of

_NEVER_SHOWN = names("head script style template svg canvas iframe object select textarea rt")
_FURNITURE = names("nav footer menu dialog search noscript")
_FURNITURE_ROLES = names("navigation banner contentinfo complementary search menu menubar dialog")
_FURNITURE_NAME = re.compile(
    r"(?:(?:site|page|main|top|left|right|global|doc|docs|mw|md|wy)[-_]?)?"
    r"(?:nav|navbar|navbox|navigation|navheader|navfooter|menu|footer|sidebar|sphinxsidebar|"
    r"breadcrumbs?|masthead|toc|pagination|related|share|social|comments|ads?|advert|newsletter|"
    r"cookies?[-_](?:banner|notice|consent)|skip[-_]link|headerlink|editsection|linenos?|"
    r"sr-only|visually-hidden)(?:[-_](?:bar|links|menu|wrapper|container))?",
    re.IGNORECASE,
)
_CONTENT_UNLESS_LINKED = names("menu navigation related share social comments")
"""A restaurant's menu has no links."""
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_MAX_LINK_SHARE = 0.8


def main_content(page: Element) -> Element:
    """The element that holds the content. The furniture inside it is emptied in place."""
    etree.strip_elements(page, *_NEVER_SHOWN, with_tail=False)
    root = _marked_content(page)
    _clear_furniture(root, whole=length_of(root), in_content=root is not page)
    return root


def _marked_content(page: Element) -> Element:
    marked = [e for e in page.xpath("//main | //*[@role='main']") if not _is_hidden(e)]
    if marked and length_of(main := max(marked, key=length_of)):
        return main
    articles = page.xpath("//article[not(ancestor::article)]")
    return (
        articles[0] if len(articles) == 1 and 2 * length_of(articles[0]) > length_of(page) else page
    )


def _clear_furniture(parent: Element, *, whole: int, in_content: bool) -> None:
    for element in parent:
        if _is_furniture(element, whole, in_content):
            element.clear(keep_tail=True)
        elif len(element):
            inside = in_content or element.tag in ("article", "section")
            _clear_furniture(element, whole=whole, in_content=inside)


def _is_furniture(element: Element, whole: int, in_content: bool) -> bool:
    tag = element.tag
    if tag in _FURNITURE or _is_hidden(element) or element.get("role") in _FURNITURE_ROLES:
        return True
    if tag == "a" and element.get("href", "").startswith("#"):  # A permalink's "¶" or "#".
        return not any(map(str.isalnum, text_of(element)))
    if tag == "sup":  # A citation's "[12]".
        return element.find("a") is not None and text_of(element).startswith("[")
    if tag == "button":  # Unless it is the question of a folding FAQ.
        return element.get("aria-expanded") is None and element.getparent().tag not in HEADINGS
    if not in_content and tag in ("header", "aside"):
        return element.find(".//h1") is None
    if _is_named_furniture(element):
        return element.find(".//h1") is None and 2 * length_of(element) < whole
    return not in_content and tag in ("div", "ul", "p", "td", "table") and _is_menu(element)


def _is_hidden(element: Element) -> bool:
    """Whether it stays out of sight. Scripts show a hidden body or tab as a matter of course."""
    if element.tag == "body" or element.get("role") == "tabpanel":
        return False
    if element.get("hidden") == "until-found":
        return False
    return element.get("hidden") is not None or bool(_HIDING_STYLE.search(element.get("style", "")))


def _is_named_furniture(element: Element) -> bool:
    labels = element.get("class", "").split()
    # The id of a section is made from its heading, which may well be "Navigation".
    is_section = element.tag == "section" or "section" in labels
    if element.tag in ("div", "ul", "table", "td") and not is_section:
        labels.append(element.get("id", ""))
    if labels and element.find(".//a") is None:
        labels = [label for label in labels if label.lower() not in _CONTENT_UNLESS_LINKED]
    return element.tag not in HEADINGS and any(map(_FURNITURE_NAME.fullmatch, labels))


def _is_menu(element: Element) -> bool:
    """Whether it is little but links. A table's cell is judged only if it holds a list of them."""
    links = element.findall(".//a[@href]")
    if len(links) < 2 or element.find(".//h1") is not None or element.find(".//th") is not None:
        return False
    linked = sum(map(length_of, links))
    return linked > _MAX_LINK_SHARE * length_of(element) and (element.tag != "td" or len(links) > 4)
