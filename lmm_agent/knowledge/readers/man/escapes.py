"""What roff's escapes print."""

from __future__ import annotations

import re
import unicodedata

from lmm_agent.knowledge.superscripts import lowered, raised

NAME = r"(?:\(..|\[[^\]]{0,60}\]|.)"
"""The three ways to name a string, register, font or glyph."""

_ESCAPE = re.compile(
    rf"""\\(?: (?P<glyph> \(.. | \[[^\]]{{0,60}}\] | C'[^']{{0,60}}' )
    | [fFmMgkVY]{NAME}
    | s(?: [-+]?(?: \(\d\d | \[[^\]]{{0,20}}\] | '[^']{{0,20}}' ) | [-+]\d | [123]\d | \d )
    | (?P<measured>[hvwlLDxXbRSHNoZAB]) (?P<mark>.)
      (?P<argument>(?:\\w'[^']*'|.){{0,200}}?) (?P=mark)
    | (?P<single>.?) )""",
    re.VERBOSE,
)
_SCRIPT = re.compile(r"\\u(?P<up>.{1,60}?)\\d|\\d(?P<down>.{1,60}?)\\u")
_SINGLES = {"e": "\\", "E": "\\", "t": "\t", "'": "'", "_": "_"} | dict.fromkeys(" ~0", " ")
_SINGLES |= dict.fromkeys("&%|^:/,)acdpruz{}", "")
_LISTED = """
    aq ' dq " lq “ rq ” oq ‘ cq ’ Bq „ bq ‚ Fo « Fc » fo ‹ fc › ga ` aa ´ ha ^ ti ~ a~ ~ a^ ^ at @
    sh # Do $ rs \\ sl / ba | bv | br | or | ul _ ru _ lB [ rB ] lC { rC } la < ra > em — en – hy -
    mi - pl + eq = mu × tmu × di ÷ tdi ÷ +- ± t+- ± <= ≤ >= ≥ != ≠ == ≡ ~= ≈ ~~ ≈ ap ∼ << ≪ >> ≫
    ** * no ¬ if ∞ sr √ is ∫ pd ∂ mo ∈ ca ∩ cu ∪ AN ∧ OR ∨ de ° fm ′ sd ″ mc µ %0 ‰ 12 ½ 14 ¼ 34 ¾
    S1 ¹ S2 ² S3 ³ -> → <- ← <> ↔ ua ↑ da ↓ rA ⇒ lA ⇐ hA ⇔ bu • ci ○ sq □ pc · md · dg † dd ‡
    sc § ps ¶ co © rg ® tm ™ OK ✓ ct ¢ Po £ Eu € eu € Ye ¥ r! ¡ r? ¿ ss ß ae æ AE Æ oe œ OE Œ
    /o ø /O Ø /l ł /L Ł Sd ð -D Ð Tp þ TP Þ ff ff fi fi fl fl Fi ffi Fl ffl
"""
_GLYPHS = dict(zip(_LISTED.split()[::2], _LISTED.split()[1::2], strict=True))
for _latin, _greek in zip("abgdezyhiklmncoprstufxqw", "αβγδεζηθικλμνξοπρστυφχψω", strict=True):
    _GLYPHS |= {f"*{_latin}": _greek, f"*{_latin.upper()}": _greek.upper()}
_ACCENTS = dict(zip("'`^:~,ov", "\u0301\u0300\u0302\u0308\u0303\u0327\u030a\u030c", strict=True))
_CODE_POINTS = re.compile(r"u((?:10|0?[0-9A-F])?[0-9A-F]{4}(?:_[0-9A-F]{4})*)")


def bare(name: str) -> str:
    """A name without the brackets that an escape puts around it."""
    return name[1:] if name[0] == "(" else name[1:-1] if name[0] == "[" else name


def printed(text: str) -> str:
    """``text`` without changes of font and place, and with each glyph as its character."""
    if "\\" not in text:
        return text
    if "\\u" in text:
        text = _SCRIPT.sub(_script, text)
    return _ESCAPE.sub(_printed, text)


def _script(found: re.Match[str]) -> str:
    words = _ESCAPE.sub(_printed, found["up"] or found["down"])
    return (raised if found["up"] else lowered)(words).replace("\\", "\\e")


def _printed(escape: re.Match[str]) -> str:
    if name := escape["glyph"]:
        return _glyph(name[2:-1] if name[0] == "C" else bare(name))
    if escape["measured"] == "N":
        return _glyph(f"char{escape['argument']}")
    if escape["measured"]:
        return " " if escape["measured"] == "h" and escape["argument"][:1] != "-" else ""
    return _SINGLES.get(escape["single"], escape["single"] or "")


def _glyph(name: str) -> str:
    if name in _GLYPHS:
        return _GLYPHS[name]
    if codes := _CODE_POINTS.fullmatch(name):
        letters = "".join(chr(int(code, 16)) for code in codes[1].split("_"))
    elif re.fullmatch(r"char\d{1,3}", name):
        letters = chr(int(name[4:]))
    else:
        letters = name[1] + _ACCENTS[name[0]] if len(name) == 2 and name[0] in _ACCENTS else ""
    return unicodedata.normalize("NFC", letters)
