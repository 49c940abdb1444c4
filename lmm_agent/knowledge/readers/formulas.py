"""Equations as people type them on one line, from MathML and from Office's OMML."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from lmm_agent.knowledge.superscripts import lowered, raised

Element = Any

OMML = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_ATOM = re.compile(r"(?:\d+(?:[.,]\d+)*|[^\W\d_][^\W_]*|.)[⁰¹²³⁴-⁹₀-₉]*|\([^()]*\)[⁰¹²³⁴-⁹]*")
_RELATION = re.compile(r" ?([=<>≤≥≠≈]+) ?")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2062, 0x2065), "") | {0x2061: " "}
_STYLED_LETTER = re.compile("[\U0001d400-\U0001d7ff\u210e]")
_ACCENTS = {"^": "\u0302", "ˆ": "\u0302", "~": "\u0303", "˜": "\u0303", "˙": "\u0307"}
_ACCENTS |= {"¯": "\u0304", "‾": "\u0304", "―": "\u0304", "→": "\u20d7"}
_UNSHOWN = frozenset({"annotation", "annotation-xml", "mphantom", "del", "moveFrom"})


class _Fraction(str):
    """Text that needs brackets if something is written against it."""


class _Scripted(str):
    """Text that ends in "^n" or "_n", which the next letter would seem to continue."""


def from_mathml(math: Element) -> str:
    """The text of a ``<math>`` element."""
    return _finished(_mathml(math))


def from_omml(math: Element) -> str:
    """The text of an ``m:oMath`` or ``m:oMathPara`` element."""
    return _finished(_omml(math))


def _finished(text: str) -> str:
    text = _STYLED_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
    text = " ".join(_RELATION.sub(r" \1 ", text.translate(_INVISIBLE_OPERATORS)).split())
    # The whole part of a mixed number may stand just before the equation.
    return f" {text}" if re.match(r"\d+/", text) else text


def _name(element: Element) -> str:
    return re.split("[}:]", str(element.tag))[-1]


def _mathml(element: Element) -> str:
    name = _name(element)
    if name in _UNSHOWN:
        return ""
    parts = [_mathml(child) for child in element]
    match name, parts:
        case "mfrac", [top, bottom]:
            has_bar = not re.fullmatch(r"0[a-z]*", element.get("linethickness", ""))
            return _fraction(top, bottom) if has_bar else f"{top}; {bottom}"
        case "msup" | "mover", [base, above]:
            return _with_scripts(base, "", above, is_over=name == "mover")
        case "msub" | "munder", [base, below]:
            return _with_scripts(base, below, "")
        case "msubsup" | "munderover", [base, below, above]:
            return _with_scripts(base, below, above)
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "msqrt", _:
            return _root(_row(parts), "")
        case "mfenced", _:
            separator = element.get("separators", ",").strip()[:1]
            return f"{element.get('open', '(')}{separator.join(parts)}{element.get('close', ')')}"
        case "mtable" | "mtr" | "mlabeledtr" | "mmultiscripts" | "mspace", _:
            return {"mtable": "; ", "mtr": ", "}.get(name, " ").join(parts) or " "
    text = (element.text or "") if name == "mtext" else (element.text or "").strip()
    is_word = name == "mi" and len(text) > 1
    return _Scripted(text) if is_word else _row([text, *parts])


def _omml(element: Element) -> str:
    name = _name(element)

    def part(child: str) -> str:
        return _row(map(_omml, element.findall(OMML + child)))

    def setting(child: str, default: str) -> str:
        found = element.find(f"{OMML}{name}Pr/{OMML}{child}")
        return default if found is None else str(found.get(f"{OMML}val", ""))

    match name:
        case "f":
            top, bottom = part("num"), part("den")
            return f"{top}; {bottom}" if setting("type", "") == "noBar" else _fraction(top, bottom)
        case "sSup" | "sSub" | "sSubSup" | "limLow" | "limUpp":
            below, above = (part("lim"), "") if name == "limLow" else (part("sub"), part("lim"))
            return _with_scripts(part("e"), below, above or part("sup"))
        case "sPre":
            return _row([_with_scripts("", part("sub"), part("sup")), part("e")])
        case "rad":
            return _root(part("e"), part("deg"))
        case "nary" | "func":
            sign = part("fName") or _with_scripts(setting("chr", "∫"), part("sub"), part("sup"))
            operand = part("e")
            return f"{sign}{'' if operand.startswith('(') else ' '}{operand}"
        case "acc" | "bar":
            accent = setting("chr", "^" if name == "acc" else "¯")
            return _with_scripts(part("e"), "", accent, is_over=True)
        case "d":
            inside = setting("sepChr", "|").join(map(_omml, element.findall(f"{OMML}e")))
            return f"{setting('begChr', '(')}{inside}{setting('endChr', ')')}"
    parts = [element.text or ""] if name == "t" else []
    parts += [_omml(child) for child in element if _name(child) not in _UNSHOWN]
    separator = {"m": "; ", "eqArr": "; ", "oMathPara": "; ", "mr": ", "}.get(name)
    return separator.join(filter(None, parts)) if separator else _row(parts)


def _row(parts: Iterable[str]) -> str:
    """Parts side by side, kept apart wherever they would read as something else."""
    shown = [part for part in parts if part]
    if len(shown) == 1:
        return shown[0]
    text = ""
    for index, part in enumerate(shown):
        following = shown[index + 1][0] if index + 1 < len(shown) else " "
        runs_on = following.isalnum() or following in "(√"
        if isinstance(part, _Fraction):
            is_mixed_number = text[-1:].isdecimal() and part.replace("/", "").isdecimal()
            is_tight = runs_on or text[-1:].isalnum() or text[-1:] in ("/", "÷")
            text += f" {part}" if is_mixed_number else f"({part})" if is_tight else part
            text += " " if is_mixed_number and runs_on else ""
        else:
            text += f"{part} " if isinstance(part, _Scripted) and following.isalnum() else part
    return text


def _grouped(text: str) -> str:
    text = text.strip()
    return text if not text or _ATOM.fullmatch(text) else f"({text})"


def _fraction(top: str, bottom: str) -> str:
    is_product = re.fullmatch(r"[^\W\d_]{2}", bottom)  # a/bc would be (a/b)c.
    return _Fraction(f"{_grouped(top)}/{f'({bottom})' if is_product else _grouped(bottom)}")


def _root(base: str, degree: str) -> str:
    return f"{'' if degree in ('', '2') else f' {raised(degree)}'}√({base})"


def _with_scripts(base: str, below: str, above: str, *, is_over: bool = False) -> str:
    if is_over and (above in _ACCENTS or (len(above) == 1 and unicodedata.combining(above))):
        return _grouped(base) + _ACCENTS.get(above, above)
    text = _grouped(base) + (f"_{below}" if below.isalpha() else lowered(below))
    text += f"^{above}" if above == "∞" else raised(above)
    return _Scripted(text)
