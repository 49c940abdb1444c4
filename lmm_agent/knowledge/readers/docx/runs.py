"""The words that a paragraph shows, run by run."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from lmm_agent.knowledge.readers.docx.properties import Element, Styles, W, find, is_on, value
from lmm_agent.knowledge.readers.formulas import OMML, from_omml
from lmm_agent.knowledge.readers.symbols import in_font, is_symbol_font
from lmm_agent.knowledge.superscripts import lowered, raised

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OFF = ("0", "false", "off")
_LEAST_RISE = 4  # Half points.
_MAX_SCRIPT_CHARS = 4
_SCRIPTS = {"superscript": raised, "subscript": lowered}


class TextRun(NamedTuple):
    """Text in one look. ``note`` is the kind and id of the footnote or endnote that it cites."""

    text: str
    is_bold: bool = False
    script: str = ""
    note: tuple[str, str] | None = None


def runs_of(paragraph: Element, styles: Styles) -> list[TextRun]:
    """The runs without what is deleted, struck out or hidden. Fields give their results."""
    runs = _Paragraph(paragraph, styles).runs()
    joined = []
    # Word splits a run anywhere, even between the sign and the digit of a power.
    for look, group in groupby(runs, key=lambda run: run[1:]):
        text = "".join(run.text for run in group)
        is_bold, script, note = look
        joined.append(TextRun(_SCRIPTS.get(script, str)(text), is_bold, script, note))
    return joined


def text_of(runs: list[TextRun]) -> str:
    return "".join(run.text for run in runs)


class _Paragraph:
    def __init__(self, paragraph: Element, styles: Styles) -> None:
        self.paragraph = paragraph
        self.styles = styles
        self.base = _look(styles.chain(value(paragraph, "pPr/pStyle")))
        self.in_field_code: list[bool] = []

    def runs(self) -> Iterator[TextRun]:
        for element in find(self.paragraph, "r", f"{OMML}oMath", f"{OMML}oMathPara"):
            if element.tag != f"{W}r":
                yield TextRun(from_omml(element))
                continue
            look = self.base | _look([element, *self.styles.chain(value(element, "rPr/rStyle"))])
            if not any(_is_set(look, name) for name in ("vanish", "strike", "dstrike")):
                yield from self._contents(element, look)

    def _contents(self, run: Element, look: dict[str, Element]) -> Iterator[TextRun]:
        fonts = look.get("rFonts", {})
        font = fonts.get(f"{W}ascii") or fonts.get(f"{W}hAnsi") or ""
        script = look.get("vertAlign", {}).get(f"{W}val") or _shifted(run, look)
        for child in run:
            name = str(child.tag).removeprefix(W)
            if name in ("footnoteReference", "endnoteReference"):
                yield TextRun("", note=(name.removesuffix("Reference"), child.get(f"{W}id")))
            elif name == "fldChar":
                yield TextRun(self._field(child))
            elif not any(self.in_field_code) and (text := _characters(name, child, font)):
                yield TextRun(text, _is_set(look, "b"), script if script in _SCRIPTS else "")

    def _field(self, mark: Element) -> str:
        """Follow a field's parts. A check box or a drop-down list has its state in the mark."""
        kind = mark.get(f"{W}fldCharType")
        self.in_field_code[-1:] = {
            "begin": [*self.in_field_code[-1:], True],
            "separate": [False],
        }.get(kind, [])
        if (box := mark.find(f"{W}ffData/{W}checkBox")) is not None:
            state = "default" if value(box, "checked") is None else "checked"
            return "☒ " if is_on([box], state) else "☐ "
        if (choices := mark.find(f"{W}ffData/{W}ddList")) is not None:
            index = int(value(choices, "result") or value(choices, "default") or 0)
            return "".join(e.get(f"{W}val") for e in choices.findall(f"{W}listEntry")[index:][:1])
        return ""


def _look(owners: list[Element]) -> dict[str, Element]:
    """The run properties by name. The first owner to set one wins."""
    return {
        str(setting.tag).removeprefix(W): setting
        for owner in reversed(owners)
        for settings in owner.iterchildren(f"{W}rPr")
        for setting in settings
    }


def _shifted(run: Element, look: dict[str, Element]) -> str:
    """LibreOffice, and some writers, make a power by raising a few small characters."""
    rise = look.get("position", {}).get(f"{W}val", "")
    words = (run.findtext(f"{W}t") or "").split()
    if not rise.removeprefix("-").isdecimal() or abs(int(rise)) < _LEAST_RISE or "sz" not in look:
        return ""
    if len(words) != 1 or len(words[0]) > _MAX_SCRIPT_CHARS:
        return ""
    return "subscript" if rise.startswith("-") else "superscript"


def _is_set(look: dict[str, Element], switch: str) -> bool:
    return switch in look and look[switch].get(f"{W}val") not in _OFF


def _characters(name: str, element: Element, font: str) -> str:
    if name == "t":
        return in_font(element.text or "", font)
    if name == "sym":
        font, character = element.get(f"{W}font", font), chr(int(element.get(f"{W}char"), 16))
        # In an ordinary font, Word still writes a code as if the font were a symbol font.
        is_shifted = "\uf020" <= character <= "\uf0ff" and not is_symbol_font(font)
        return chr(ord(character) & 0xFF) if is_shifted else in_font(character, font)
    if name == "ruby":
        return "".join(t.text or "" for t in element.iterfind(f"{W}rubyBase//{W}t"))
    return _CHARACTERS.get(name, "")
