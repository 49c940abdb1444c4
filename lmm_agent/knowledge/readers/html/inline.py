"""What a line shows beyond its letters: strikes, powers, equations and filled form controls."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from lmm_agent.knowledge.readers.content import printable
from lmm_agent.knowledge.readers.formulas import from_mathml
from lmm_agent.knowledge.readers.html.elements import Element, names, text_of
from lmm_agent.knowledge.readers.symbols import in_font, is_symbol_font
from lmm_agent.knowledge.superscripts import lowered, raised

_EFFECT = re.compile(
    r"text-decoration(?:-line)?\s*:[^;]*(?P<s>line-through)"
    r"|vertical-align\s*:\s*(?:(?P<sup>super)|(?P<sub>sub))",
    re.IGNORECASE,
)
_FONT = re.compile(r"(?<![\w-])font-family\s*:([^;,]*)", re.IGNORECASE)
_CLASS_SELECTOR = re.compile(r"\s*[a-z]*\.([\w-]+)\s*")
_BY_TAG = {"s": "s", "del": "s", "strike": "s", "sup": "sup", "sub": "sub"}
_BY_CLASS = dict.fromkeys(
    # The last is KaTeX's second copy of an equation, which is drawn from loose glyphs.
    ("line-through", "text-decoration-line-through", "strike", "strikethrough", "katex-html"),
    "s",
)
_NO_VALUE = names("hidden password submit reset button image file search color range")
_FORM_TAGS = names("form fieldset label li p td th dd")


def simplify(page: Element) -> None:
    """Rewrite these in place as the plain words that they mean. Struck-out text is emptied."""
    for math in list(page.iter("math", "m:math", "mml:math")):
        _equation(math)
    for control in list(page.iter("input", "select", "textarea")):
        _control(control)
    by_class = _BY_CLASS | _class_effects(page)
    for element in reversed(list(page.iter())):  # Inner ones first.
        style = element.get("style")
        if (font := _font_of(element, style)) and is_symbol_font(font):
            _rewrite(element, partial(in_font, font=font))
        effect = _BY_TAG.get(element.tag) or (style and _effect_of(style))
        if not effect and (classes := element.get("class")):
            effect = next((by_class[name] for name in classes.split() if name in by_class), None)
        if effect == "s":
            element.clear(keep_tail=True)
        elif effect and element.tag not in ("td", "th", "tr", "div", "p"):
            _rewrite(element, raised if effect == "sup" else lowered)


def _effect_of(style: str) -> str | None:
    return found.lastgroup if (found := _EFFECT.search(style)) else None


def _font_of(element: Element, style: str | None) -> str:
    if style and (found := _FONT.search(style)):
        return found[1]
    return str(element.get("face", "")) if element.tag == "font" else ""


def _class_effects(page: Element) -> dict[str, str]:
    """What the page's own style sheet does to a class, as in a word processor's export."""
    effects: dict[str, str] = {}
    for sheet in page.iter("style"):
        for rule in (sheet.text or "").split("}"):
            selectors, _, style = rule.rpartition("{")
            if effect := _effect_of(style):
                found = map(_CLASS_SELECTOR.fullmatch, selectors.split(","))
                effects |= {name[1]: effect for name in found if name}
    return effects


def _rewrite(element: Element, change: Callable[[str], str]) -> None:
    text = text_of(element)
    if (changed := change(text)) != text:
        # A footnote's mark keeps the link that holds it.
        holder = next((inner for inner in element.iter() if inner.text == text), element)
        _show(holder, f"{' ' * text[0].isspace()}{printable(changed)}{' ' * text[-1].isspace()}")


def _show(element: Element, text: str) -> None:
    del element[:]
    element.text = text


def _equation(math: Element) -> None:
    text = from_mathml(math)
    before = " " * (text.startswith(" ") or math.get("display") == "block")
    _show(math, before + printable(text) + " " * (math.get("display") == "block"))
    # MediaWiki hides the equation, and shows a picture of it.
    if "mathml" in (parent := math.getparent()).get("class", ""):
        parent.attrib.pop("style", None)


def _control(control: Element) -> None:
    kind = control.get("type", "text").lower()
    if control.tag == "select":
        value = ", ".join(map(text_of, control.xpath(".//option[@selected][not(@value='')]")))
    elif control.tag == "textarea":
        value = text_of(control)
    elif kind in ("checkbox", "radio"):
        # Outside a form or a line of text, a box is a theme's switch for a tab or a menu.
        is_shown = control.getparent().tag in _FORM_TAGS or control.xpath("ancestor::form")
        value = ("☐" if control.get("checked") is None else "☒") if is_shown else ""
    else:
        value = "" if kind in _NO_VALUE else control.get("value", "")
    if value := printable(value):
        control.tag = "span"
        _show(control, f" {value} ")
