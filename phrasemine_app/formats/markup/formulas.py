"""Converts TeX to MathML, and MathML to a line of text such as `3/4` or `10^8`."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import tostring

from selectolax.lexbor import LexborNode

_LONGEST_TEX = 10_000
_DEEPEST = 40
_NOT_TYPESET = re.compile(r"\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag)\b")
_TEX_COMMENT = re.compile(r"(?<![\\\d])%.*")
_WRAPPER = re.compile(r"\\(?:begin|end)\{(?:equation|displaymath|math)\*?\}")
_ALIGNED = re.compile(
    r"(?<=\\begin\{|..\\end\{)(?:aligned|align|eqnarray|gather(?:ed)?|multline)\*?"
)
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_GROUP = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}"
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|def|(DeclareMathOperator))\*?\s*\{?(\\[a-zA-Z]+)\}?"
    rf"\s*(?:\[([1-9])\]|(?:#([1-9]))+)?\s*{_GROUP}"
)
_ARGUMENT = re.compile(rf"\s*(?:{_GROUP}|(\\[a-zA-Z]+|\S))")
_DEFINING = re.compile(r"\\(?:newcommand|newenvironment|def|DeclareMathOperator)(?![a-zA-Z])")
"""The converter expands these without limit, so it is given none."""
_BLANK = re.compile(r"phantom|\{white\}")
"""A formula with these may hide an answer, which its source would show."""
_MOST_EXPANSIONS = 100

ENVIRONMENT = (
    r"\\begin\{(?P<name>(?:equation|align|alignat|eqnarray|gather|multline|displaymath|cases|"
    r"[pbv]?matrix|array|aligned)\*?)\}(?:(?!\\begin\{(?P=name)\})[^\0]){1,5000}?\\end\{(?P=name)\}"
)
"""The pattern of a displayed formula that needs no delimiters."""

_TOKENS = {"mi", "mn", "mo", "mtext", "ms"}
_UNSPOKEN = {"annotation", "annotation-xml", "none", "mprescripts"}
_SCRIPTS = {
    **dict.fromkeys(("msub", "munder"), "_"),
    **dict.fromkeys(("msup", "mover"), "^"),
    **dict.fromkeys(("msubsup", "munderover"), "_^"),
}
_ACCENTS = {
    **dict.fromkeys("^ˆ\u0302", "\u0302"),
    **dict.fromkeys("¯‾―_\u0304\u0305", "\u0304"),
    **dict.fromkeys("~˜\u0303", "\u0303"),
    **dict.fromkeys("˙\u0307", "\u0307"),
    **dict.fromkeys("¨\u0308", "\u0308"),
    **dict.fromkeys("→\u20d7⏞⏟︷︸", ""),
}
_RAISED_ALREADY = re.compile(r"[′″‴'*°†‡+−®™©-]+")
_ATOM = re.compile(r"[\d.,]+|[^\W\d_]{3,}|.[\u0300-\u036f]?(?:\d+|_\w)?(?<![-−+]\d)|\([^()]*\)")
"""What needs no brackets: a number, a word, a symbol with its index, or what has them."""
_FACTOR = re.compile(rf"[√dΔ∂]?(?:{_ATOM.pattern})(?:\^\w+|!|\([^()]*\))?")
_STYLED_LETTER = re.compile("[\U0001d400-\U0001d7ff\u210e]")


class Macros:
    """The commands that a document's formulas have defined so far."""

    def __init__(self) -> None:
        self._defined: dict[str, tuple[int, str]] = {}

    def expanded(self, tex: str) -> str:
        """Learn a formula's definitions, and return the rest of it in standard commands."""
        if len(tex) > _LONGEST_TEX:
            return tex
        tex = _DEFINITION.sub(self._define, tex)
        for _ in range(_MOST_EXPANSIONS if self._defined else 0):
            used = next((each for each in _COMMAND.finditer(tex) if each[0] in self._defined), None)
            if used is None or len(tex) > _LONGEST_TEX:
                break
            (count, body), end = self._defined[used[0]], used.end()
            for number in range(1, count + 1):
                if (argument := _ARGUMENT.match(tex, end)) and len(body) <= _LONGEST_TEX:
                    body = body.replace(f"#{number}", argument[1] or argument[2] or "", 20)
                    end = argument.end()
            tex = f"{tex[: used.start()]} {body} {tex[end:]}"
        return tex

    def _define(self, definition: re.Match[str]) -> str:
        is_operator, name, count, last, body = definition.groups()
        body = rf"\operatorname{{{body}}}" if is_operator else body
        self._defined[name] = int(count or last or 0), body
        return ""


def without_comments(tex: str) -> str:
    return _TEX_COMMENT.sub("", tex)


def mathml(tex: str, display: bool = False) -> str:
    """Return a TeX formula as MathML, or else as `<code class="tex">` with its source."""
    if not (source := without_comments(tex).strip()):
        return ""
    is_tame = len(source) <= _LONGEST_TEX and not _DEFINING.search(source)
    converted = _converted(source, display) if is_tame else None
    return (
        converted or f'<code class="tex">{"" if _BLANK.search(source) else escape(source)}</code>'
    )


@lru_cache(maxsize=2048)  # a text names the same few variables again and again
def _converted(tex: str, display: bool) -> str | None:
    from latex2mathml.converter import convert_to_element
    from latex2mathml.symbols_parser import convert_symbol

    tex = re.sub(r"\\(?:bm|pmb)\b", r"\\boldsymbol", tex).replace("\xa0", " ")
    tex = _ALIGNED.sub("align*", _WRAPPER.sub("", _NOT_TYPESET.sub("", tex)))
    try:
        root = convert_to_element(tex, display="block" if display else "inline")
        for element in root.iter():
            # It writes characters as references, and passes unknown commands through.
            element.text = unescape(element.text or "")
            if element.text.startswith("\\") and len(element.text) > 1:
                if not (code := convert_symbol(element.text)):  # it leaves one after \big
                    return None
                element.text = chr(int(code, 16))
            elif _COMMAND.search(element.text):
                return None
        return tostring(root, encoding="unicode", short_empty_elements=False)
    except MemoryError:
        raise
    except Exception:  # it has a dozen errors with no common base, and raises built-in ones too
        return None


def linear(node: LexborNode, depth: int = 0) -> str:
    """Return a MathML element as one line of text."""
    tag = node.tag or ""
    if tag in _UNSPOKEN:
        return ""
    if tag in _TOKENS or depth > _DEEPEST:
        text = _STYLED_LETTER.sub(lambda m: unicodedata.normalize("NFKC", m[0]), node.text())
        text = text.strip(" \t\n")
        return text if tag == "mtext" else text.strip().replace("∗", "*")
    children = [child for child in node.iter() if child.is_element_node]
    if not children:
        return " " if tag == "mspace" else node.text()
    parts = [linear(child, depth + 1) for child in children]
    if tag in _SCRIPTS and len(parts) == len(_SCRIPTS[tag]) + 1:
        return _scripted(tag, [part.strip() for part in parts], children[0].tag in _TOKENS)
    if tag == "mfrac" and len(parts) == 2:
        if re.fullmatch(r"0[a-z]*", node.attributes.get("linethickness") or ""):
            return ", ".join(parts)  # a binomial coefficient
        return "/".join(_grouped(part, _FACTOR) for part in parts)
    if tag == "mroot" and len(parts) == 2:
        return f"{_grouped(parts[0])}^(1/{_grouped(parts[1])})"
    if tag in ("mtable", "mtr", "mlabeledtr"):
        return ("; " if tag == "mtable" else " ").join(filter(str.strip, parts))
    row = _row(zip(children, parts, strict=True))
    return f"√{_grouped(row)}" if tag == "msqrt" else row


def raised(text: str) -> str:
    """Return a superscript as it is written on the line: `^8`, `^(n+1)` or `′`."""
    text = text.strip().replace("∘", "°")
    if not text or _RAISED_ALREADY.fullmatch(text):
        return text
    return f"^{text}" if re.fullmatch(r"[-−+]?[\d.]+|\d[-−+]", text) else f"^{_grouped(text)}"


def lowered(text: str) -> str:
    """Return a subscript as it is written on the line: the `2` of `H2O`, or `_i`."""
    text = text.strip()
    return text if not text or text.isdecimal() else f"_{_grouped(text)}"


def _scripted(tag: str, parts: list[str], is_one_symbol: bool) -> str:
    base, *scripts = parts
    if tag in ("mover", "munder") and scripts[0] in _ACCENTS:
        return base + (_ACCENTS[scripts[0]] if len(base) == 1 else "")
    text = base if is_one_symbol or base[-1:] in ")]}|" else _grouped(base)
    for sign, script in zip(_SCRIPTS[tag], scripts, strict=True):
        if sign == "^":
            text += raised(script)
        else:  # a number's base must not be taken for its last digit
            text += lowered(script) if base[-1:].isalpha() else f"_{_grouped(script)}"
    return text


def _row(parts: Iterable[tuple[LexborNode, str]]) -> str:
    """Join a row, with a space only where two of its parts would run into one word or number."""
    pieces: list[str] = []
    was_plain = True
    for node, text in parts:
        if not (text := text.translate({0x2061: " ", 0x2062: "", 0x2063: "", 0x2064: " "})):
            continue
        is_word = node.tag != "mn" and len(text) > 1 and text[:2].isalpha()
        starts_plain = not (is_word or (text[0].isdecimal() and node.tag != "mn"))
        touching = pieces and pieces[-1][-1].isalnum() and text[0].isalnum()
        pieces.append(f" {text}" if touching and not (was_plain and starts_plain) else text)
        was_plain = not is_word and (node.tag in _TOKENS or text.isalnum())
    return "".join(pieces)


def _grouped(text: str, also: re.Pattern[str] = _ATOM) -> str:
    text = text.strip()
    return text if not text or _ATOM.fullmatch(text) or also.fullmatch(text) else f"({text})"
