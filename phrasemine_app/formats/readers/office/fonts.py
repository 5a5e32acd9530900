"""Tells what a font's name says of its text: that it is code, or that its letters are symbols."""

import re
from functools import lru_cache

from phrasemine_app.formats import xml

_MONOSPACED = re.compile(
    r"courier|consol|mono(?!type|ton)|menlo|monaco|\bcode\b|typewriter|fixedsys", re.IGNORECASE
)
_PRIVATE = 0xF000
"""Office keeps a symbol font's character at its code in the font, or at this much more."""
_UNKNOWN = "▯"
_SYMBOL = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    0x60: "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉",
    0xD0: "∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭",
}
"""Adobe's Symbol encoding, in stretches that start at these codes."""
_WINGDINGS = {
    0x20: " ✏✂✁",
    0x28: "☎✆✉",
    0x3F: "✍",
    0x43: "👍👎☜☞☝☟",
    0x4A: "☺😐☹",
    0x6C: "●❍■□☐❑❒⬧⧫◆❖⬥⌧",
    0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿",
    0x9E: "·•▪○",
    0xA7: "▪◻",
    0xAB: "★",
    0xD8: "➢",
    0xDF: "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⇔⇕",
    0xFB: "✗✓☒☑",
}
"""Those of its signs that are used in text."""


def is_monospaced(font: str) -> bool:
    return bool(_MONOSPACED.search(font))


def as_unicode(text: str, font: str, symbol_font: str = "") -> str:
    """Return text as it looks in its font: in Symbol, `m` is `μ`.

    `symbol_font` is a second font, for only the characters in Unicode's private area.
    """
    table = _table(font, True) or _table(symbol_font, False)
    return text.translate(table) if table else text


def word_symbol(symbol: xml.Element) -> str:
    """Return the character of a `w:sym` element."""
    code = xml.attribute(symbol, "char")
    if not re.fullmatch("[0-9A-Ca-cEFef][0-9A-Fa-f]{3}|[0-9A-Fa-f]{2}", code):
        return _UNKNOWN
    sign = as_unicode(chr(int(code, 16)), xml.attribute(symbol, "font"))
    return sign if sign.isprintable() else _UNKNOWN


@lru_cache(maxsize=256)
def _table(font: str, with_letters: bool) -> dict[int, str]:
    name = font.strip("'\" ").lower()
    if not re.fullmatch(r"symbol(?: ?mt)?|w(?:ing|eb)dings(?: \d)?", name):
        return {}
    stretches = _SYMBOL if name.startswith("symbol") else _WINGDINGS if name == "wingdings" else {}
    signs = dict.fromkeys(range(0x21, 0x100), _UNKNOWN) | {0x20: " "}
    for start, stretch in stretches.items():
        signs.update(enumerate(stretch, start))
    private = {_PRIVATE + code: sign for code, sign in signs.items()}
    return private | signs | {0xA0: "\xa0"} if with_letters else private
