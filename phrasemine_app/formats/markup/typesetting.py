"""Finds the formulas of a web page, however its tool left them, and makes each one MathML."""

import re
import unicodedata
from html import escape
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from phrasemine_app.formats.markup import formulas
from phrasemine_app.formats.markup.parsing import (
    body_of,
    classes,
    parse,
    prose_texts,
    remove,
    substitute,
)

_TYPESETTERS = ("mwe-math", "katex", "MathJax", "math/tex")
_TYPESET = (
    ".mwe-math-element, .katex, mjx-container, script[type^='math/tex'], .MathJax_Preview, "
    ".MathJax, .MathJax_SVG, .MathJax_CHTML"
)
MAY_HOLD_TEX = re.compile(r"\\(?:[(\[]|begin\{)|\$\$|\[(?:mathjax|latex|tex)")
_MAY_DRAW_TEX = ("equation", "tex", "math", "TeX", "formula")
_DELIMITED = re.compile(
    # None may hold its own opening, so that one that is never closed costs little.
    r"\\\((?P<inline>(?:(?!\\\().)+?)\\\)"
    r"|\\\[(?P<display>(?:(?!(?<!\\)\\\[).)+?)\\\]"
    r"|(?<!\$)\$\$(?P<dollars>[^$]+)\$\$(?!\$)"
    r"|\[(?P<tag>mathjaxinline|mathjax|latex|tex)\](?P<tagged>(?:(?!\[(?P=tag)\]).)+?)\[/(?P=tag)\]"
    rf"|(?P<whole>{formulas.ENVIRONMENT})",
    re.DOTALL,
)
_TEX_SIGN = re.compile(r"\\[a-zA-Z]{2}|\^|_\{")
_PROSE = re.compile(r"[^\W\d_]{3,} +[^\W\d_]{3}")
_MOST_LINES, _MOST_JOINED = 40, 3000
_PICTURES = {"equation_image", "texrender", "latex", "math", "tex", "formulaInl", "formulaDsp"}
_TEX_IN_URL = re.compile(r"codecogs\.com/\w+\.(?:latex|image)\?(.+)|/equation_images/([^?]+)")
_WIRIS = str.maketrans("«»¨§`", "<>\"&'")
_GREEK = re.compile("[α-ω]")


def undouble(root: LexborNode, markup: str) -> None:
    """Leave one copy of each formula that MediaWiki, KaTeX or MathJax has both drawn and hidden.

    This comes before hidden text is removed, which would take the copy that can be read.
    """
    if not any(name in markup for name in _TYPESETTERS):
        return
    has_sources = bool(root.css_first("script[type^='math/tex']"))
    for node in reversed(root.css(_TYPESET)):
        if node.tag == "script":
            source = node.text().replace("% <![CDATA[", "").replace("%]]>", "")  # kramdown's
            display = "display" in (node.attributes["type"] or "")
            node.replace_with(rf"\[{source}\]" if display else rf"\({source}\)")
        elif has_sources and any(name.startswith("MathJax") for name in classes(node)):
            remove([node])
        elif math := node.css_first("math"):
            if node.css_first(".mwe-math-mathml-display") and _stands_alone(node):
                math.attrs["display"] = "block"
            node.inner_html = math.html or ""
        elif node.tag == "mjx-container" and not node.css_first("svg"):
            node.inner_html = '<code class="tex"></code>'  # its letters are in a style sheet


def typeset(
    root: LexborNode, markup: str, macros: formulas.Macros | None = None, strictly: bool = False
) -> None:
    """Convert the TeX between MathJax's delimiters, and that of pictures of equations.

    With `strictly`, what is between the delimiters stays text unless it is plainly sound TeX.
    """
    if "<img" in markup and any(hint in markup for hint in _MAY_DRAW_TEX):
        for picture in root.css("img"):
            _redraw(picture)
    if not MAY_HOLD_TEX.search(markup) and "math/tex" not in markup and "&#92;" not in markup:
        return
    known = macros or formulas.Macros()

    def converted(found: re.Match[str]) -> str:
        tex = found[found.lastgroup or 0]
        doubtful = strictly or (found["dollars"] and _PROSE.search(tex))
        if doubtful and not _TEX_SIGN.search(tex):
            return escape(found[0])
        inline = found["inline"] or found["tag"] in ("mathjaxinline", "latex", "tex")
        formula = formulas.mathml(known.expanded(tex), display=not inline)
        is_noise = strictly and ('"' in tex or "%" in tex or not formula.startswith("<math"))
        return escape(found[0]) if is_noise else formula

    joined: set[int] = set()
    for node in prose_texts(root, MAY_HOLD_TEX):
        if node.mem_id in joined:
            continue
        text, pieces, done = _with_its_lines(node, joined), [], 0
        for found in _DELIMITED.finditer(text):
            pieces += [escape(text[done : found.start()]), converted(found)]
            done = found.end()
        if pieces:
            substitute(node, "".join(pieces) + escape(text[done:]))


def _with_its_lines(first: LexborNode, joined: set[int]) -> str:
    """Return a node's text, with the lines of a last formula that an editor broke with `br`.

    Those lines are removed, and added to `joined`.
    """
    own = text = first.text_content or ""
    rest: list[LexborNode] = []
    node = first.next
    while MAY_HOLD_TEX.search(_DELIMITED.sub("", text)):
        is_line = node and (node.tag == "br" or node.is_text_node)
        if not (node and is_line) or len(rest) > _MOST_LINES or len(text) > _MOST_JOINED:
            return own
        rest.append(node)
        text += node.text_content or " "
        node = node.next
    joined.update(node.mem_id for node in rest)
    remove(rest)
    return text


def _redraw(picture: LexborNode) -> None:
    """Replace a picture of an equation, as Canvas, Moodle or Sphinx make, with its source."""
    given, names = picture.attributes, classes(picture)
    if source := given.get("data-mathml"):
        if math := body_of(parse(source.translate(_WIRIS))).css_first("math"):
            picture.replace_with(math)
        return
    described = _PICTURES.intersection(names) or any("mwe-math" in name for name in names)
    in_url = _TEX_IN_URL.search(given.get("src") or "")
    tex = (
        given.get("data-equation-content")
        or (described and (given.get("alt") or "").removeprefix("LaTeX: "))
        or (in_url and unquote(unquote(in_url[1] or in_url[2])).replace("&space;", " "))
    )
    if tex and (markup := formulas.mathml(tex)).startswith("<math"):
        math = body_of(parse(markup)).css("math")[0]
        # Its description names its Greek letters, and that is how they are searched for.
        math.attrs["data-text"] = _GREEK.sub(_named, formulas.linear(math)).strip()
        picture.replace_with(math)


def _named(letter: re.Match[str]) -> str:
    name = unicodedata.name(letter[0]).split()[-1].lower().replace("lamda", "lambda")
    before, after = letter.string[: letter.start()][-1:], letter.string[letter.end() :][:1]
    return " " * before.isalpha() + name + " " * after.isalpha()


def _stands_alone(node: LexborNode) -> bool:
    return not any(near and near.text().strip() for near in (node.prev, node.next))
