"""Symbol fonts, in which the letter "m" is stored and a "μ" is shown."""

from __future__ import annotations

import re
from functools import cache

_PRIVATE_USE = 0xF000
"""Windows adds this to the codes of a symbol font."""

_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟ", 0x20)),
    **dict(enumerate("ΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x50)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉", 0xA0)),
    **dict(enumerate("∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xD0)),
}
# Of the picture fonts, only the signs that say something. The rest serve as bullets.
_WINGDINGS = {
    **dict(zip(b'"(*JKLopqrx\xa8', "✂☎✉☺😐☹☐☐☐☐☒☐", strict=True)),
    **dict(zip(b"\xab\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xef\xf0\xf3", "★←→↑↓←→↑↓⇦⇨⬄", strict=True)),
    **dict(enumerate("✗✓☒☑", 0xFB)),
    **dict(enumerate("⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x80)),
}
_WINGDINGS_2 = dict(zip(b"OPQRST\xa3", "✗✓☒☑☒☒☐", strict=True))
_WEBDINGS = dict(zip(b"acr", "✓☐✗", strict=True))
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings2": _WINGDINGS_2,
    "wingdings3": {},
    "webdings": _WEBDINGS,
}
_DECORATION = re.compile(r"\A[a-z]{6}\+|[\s\"']|(?:mt|-?regular)\Z")
"""What a PDF or a style sheet adds to a font's name."""


def is_symbol_font(font: str) -> bool:
    return bool(_translation(font))


def in_font(text: str, font: str) -> str:
    """The characters that ``text`` shows when it is set in ``font``."""
    table = _translation(font)
    return text.translate(table) if table else text


@cache
def _table(name: str) -> dict[int, str]:
    signs = {code: _FONTS[name].get(code, "•") for code in range(0x21, 0x100)} | {0x20: " "}
    return signs | {_PRIVATE_USE + code: sign for code, sign in signs.items()} | {0xA0: " "}


def _translation(font: str) -> dict[int, str]:
    name = _DECORATION.sub("", font.lower())
    return _table(name) if name in _FONTS else {}
