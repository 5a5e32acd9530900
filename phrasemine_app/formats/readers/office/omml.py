"""Converts the formulas of Word and PowerPoint (OMML, ECMA-376 Part 1, 22.1) to MathML Core."""

import re
import unicodedata
from collections.abc import Iterator
from html import escape
from itertools import groupby

from phrasemine_app.formats import xml
from phrasemine_app.formats.readers.office import fonts

_OFF = ("0", "false", "off")
_TOKEN = re.compile(r"(\d+(?:\.\d+)*|\.\d+)|([^\W\d_]+)|(\s+)|(.)")
_ALPHABETS = {"script": "SCRIPT", "fraktur": "FRAKTUR", "double-struck": "DOUBLE-STRUCK"}
_WEIGHTS = {"b": "BOLD", "bi": "BOLD ITALIC"}
_SIGNS = str.maketrans(
    {"-": "−", "'": "′", "\u2061": " ", **dict.fromkeys("\u200b\u2062\u2063", "")}
)
_SPACE = '<mspace width="0.2em"></mspace>'
_SPACING_ACCENTS = str.maketrans(
    "\u0300\u0301\u0302\u0303\u0304\u0305\u0306\u0307\u0308\u030c\u20d6\u20d7\u20e1",
    "`´^~¯¯˘˙¨ˇ←→↔",
)
"""Browsers set a combining accent beside its letter."""
_INTEGRALS = "∫∬∭∮∯∰"
_SCRIPTS = {"sSub": ("sub",), "sSup": ("sup",), "sSubSup": ("sub", "sup")}


def mathml(formula: xml.Element) -> str:
    """Convert an `oMath` element, or an `oMathPara` of several. An empty one gives ""."""
    is_block = xml.local(formula) == "oMathPara"
    opening = '<math display="block">' if is_block else "<math>"
    lines = formula.iter("{*}oMath") if is_block else [formula]
    return "".join(f"{opening}{''.join(_items(line))}</math>" for line in lines if _has_text(line))


def _has_text(element: xml.Element) -> bool:
    return any((text.text or "").strip() for text in element.iter("{*}t"))


def _row(parent: xml.Element | None) -> str:
    items = [] if parent is None else list(_items(parent))
    return items[0] if len(items) == 1 else f"<mrow>{''.join(items)}</mrow>"


def _items(parent: xml.Element) -> Iterator[str]:
    # Editors cut one number or word into several runs.
    for style, elements in groupby(parent, _run_style):
        if style is not None:
            yield from _tokens("".join(map(_text, elements)), *style)
            continue
        for element in elements:
            is_gone = any(True for _ in element.iter("{*}del", "{*}vanish"))
            if not xml.local(element).endswith("Pr") and (_has_text(element) or not is_gone):
                yield from _structure(element)


def _run_style(run: xml.Element) -> tuple[str, str] | None:
    """Return a run's style and alphabet, or None for what is not a run."""
    if xml.local(run) != "r":
        return None
    is_text = _is_on(run.find("{*}rPr/{*}nor"))
    style, alphabet = (xml.attribute(run.find(f"{{*}}rPr/{{*}}{t}"), "val") for t in ("sty", "scr"))
    return "text" if is_text else style, alphabet


def _text(run: xml.Element) -> str:
    return "".join(
        fonts.word_symbol(piece) if xml.local(piece) == "sym" else piece.text or ""
        for piece in run.iter("{*}t", "{*}sym")
    )


def _tokens(text: str, style: str, alphabet: str) -> Iterator[str]:
    if style == "text":
        yield _element("mtext", text.replace(" ", "\xa0"))
        return
    for number, word, space, sign in _TOKEN.findall(text.translate(_SIGNS)):
        if number:
            yield _element("mn", number)
        elif space:
            yield _SPACE
        elif sign in tuple("()[]{}|‖/"):
            yield f'<mo stretchy="false">{sign}</mo>'
        elif sign:
            yield _element("mi" if sign in "∞∅%" else "mo", sign)
        elif face := _ALPHABETS.get(alphabet) or _WEIGHTS.get(style):
            yield from (_element("mi", _styled(letter, face)) for letter in word)
        elif style == "p":
            yield f'<mi mathvariant="normal">{word}</mi>'
        else:
            yield from (_element("mi", letter) for letter in word)


def _styled(letter: str, face: str) -> str:
    """Return a letter in a mathematical alphabet, since browsers ignore `mathvariant`."""
    name = re.sub(r"LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    for prefix in (f"MATHEMATICAL {face}", face.replace("FRAKTUR", "BLACK-LETTER")):
        try:
            return unicodedata.lookup(f"{prefix} {name}")
        except KeyError:
            continue
    return letter


def _structure(element: xml.Element) -> Iterator[str]:
    tag = xml.local(element)

    def part(name: str) -> str:
        return _row(element.find(f"{{*}}{name}"))

    def setting(name: str, default: str = "") -> str:
        found = element.find(f"{{*}}{tag}Pr/{{*}}{name}")
        return default if found is None else xml.attribute(found, "val")

    def filled(name: str) -> bool:
        found, hide = element.find(f"{{*}}{name}"), element.find(f"*/{{*}}{name}Hide")
        return found is not None and _has_text(found) and not _is_on(hide)

    match tag:
        case "f" if setting("type") == "lin":
            yield f'<mrow>{part("num")}<mo stretchy="false">/</mo>{part("den")}</mrow>'
        case "f":
            bar = ' linethickness="0"' * (setting("type") == "noBar")
            yield f"<mfrac{bar}>{part('num')}{part('den')}</mfrac>"
        case "rad" if filled("deg"):
            yield _around("mroot", part("e"), part("deg"))
        case "rad":
            yield _around("msqrt", part("e"))
        case "sSub" | "sSup" | "sSubSup":
            yield _around(f"m{tag[1:].lower()}", part("e"), *map(part, _SCRIPTS[tag]))
        case "sPre":
            scripts = ("<mprescripts></mprescripts>", part("sub"), part("sup"))
            yield _around("mmultiscripts", part("e"), *scripts)
        case "d":
            held = _sign(setting("sepChr", "|")).join(map(_row, element.iterfind("{*}e")))
            yield _around(
                "mrow", _sign(setting("begChr", "(")), held, _sign(setting("endChr", ")"))
            )
        case "nary":
            sign, limits = setting("chr") or "∫", [name for name in ("sub", "sup") if filled(name)]
            beside = setting("limLoc", "subSup" if sign in _INTEGRALS else "") == "subSup"
            names = limits if beside else [{"sub": "under", "sup": "over"}[n] for n in limits]
            limited = _around(f"m{''.join(names)}", _sign(sign), *map(part, limits))
            yield _around("mrow", limited if limits else _sign(sign), part("e"))
        case "func":
            yield _around("mrow", part("fName"), _SPACE, part("e"))
        case "limLow" | "limUpp":
            yield _around("munder" if tag == "limLow" else "mover", part("e"), part("lim"))
        case "acc":
            accent = (setting("chr") or "\u0302").translate(_SPACING_ACCENTS)
            yield f'<mover accent="true">{part("e")}{_sign(accent)}</mover>'
        case "bar" | "groupChr":
            is_over = setting("pos") == "top"
            sign = setting("chr", "⏟") if tag == "groupChr" else "‾" if is_over else "_"
            stretched = f'<mo stretchy="true">{escape(sign)}</mo>'
            yield _around("mover" if is_over else "munder", part("e"), stretched)
        case "m":
            yield _table([list(row.iterfind("{*}e")) for row in element.iterfind("{*}mr")])
        case "eqArr":
            for text in element.iter("{*}t"):  # an ampersand marks where the lines align
                text.text = (text.text or "").replace("&", "")
            yield _table([[line] for line in element.iterfind("{*}e")])
        case "borderBox":
            yield f'<menclose notation="box">{part("e")}</menclose>'
        case "phant" if setting("show") in _OFF:
            yield '<mspace width="1em"></mspace>'
        case _:  # a box, a tracked insertion or some other wrapper
            yield from _items(element)


def _table(rows: list[list[xml.Element]]) -> str:
    lines = (_around("mtr", *(_around("mtd", _row(cell)) for cell in row)) for row in rows)
    return _around("mtable", *lines)


def _is_on(switch: xml.Element | None) -> bool:
    return switch is not None and xml.attribute(switch, "val") not in _OFF


def _sign(sign: str) -> str:
    return _element("mo", sign) if sign else ""


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text, False)}</{tag}>"


def _around(tag: str, *children: str) -> str:
    return f"<{tag}>{''.join(children)}</{tag}>"
