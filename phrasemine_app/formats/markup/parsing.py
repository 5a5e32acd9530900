"""Parses HTML within limits, and edits the parsed tree."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from phrasemine_app.formats.document import ReadError

BREAKING = {
    *("p", "div", "section", "article", "main", "aside", "header", "footer", "nav", "blockquote"),
    *("ul", "ol", "dl", "table", "caption", "figure", "figcaption", "details", "summary", "hr"),
    *("address", "center", "form", "fieldset", "legend", "li", "tr", "dt", "dd", "pre"),
    *("h1", "h2", "h3", "h4", "h5", "h6"),
}
"""The elements that stand on lines of their own."""
_LITERAL = {"pre", "code", "kbd", "samp", "tt", "script", "style", "textarea", "math", "svg"}

# HTML's parsing rules take time quadratic in each of these, and no real page comes near them.
_MOST = 5000
"""Tags open at once, options in lists, or attributes in a tag."""
_MOST_SEARCHING = 200_000_000
"""Open tags, summed over all tags: each may make the parser look through those that are open."""
_TAG = re.compile(r"<(/?)([a-zA-Z]\w*+)([^<>]*+)>")
_OPENING_TAG = re.compile(r"<[a-zA-Z][^>]*")
_SELF_ENDING = {
    *("p", "li", "td", "th", "tr", "dd", "dt", "br", "hr", "wbr", "img", "input", "meta", "link"),
    *("col", "source", "area"),
}


def check_shape(markup: str) -> None:
    """Refuse HTML so deep or so malformed that parsing it would take quadratic time."""
    if markup.count("<") > _MOST and _is_too_deep(markup):
        raise ReadError(f"The HTML nests over {_MOST:,} tags. Close its open tags, or split it.")
    for tag in _OPENING_TAG.findall(markup) if len(markup) > 20 * _MOST else ():
        if len(tag) > _MOST and len(re.sub(r'="[^"]*"', " ", tag).split()) > _MOST:
            raise ReadError(f"A tag in the HTML has over {_MOST:,} attributes. Close it with >.")


def _is_too_deep(markup: str) -> bool:
    opened: Counter[str] = Counter()
    depth = searching = 0
    for tag in _TAG.finditer(markup):
        name = tag[2].lower()
        if tag[1]:
            if opened[name] and name != "option":
                opened[name] -= 1
                depth -= 1
        elif name not in _SELF_ENDING and (name in BREAKING or not tag[3].endswith("/")):
            opened[name] += 1
            depth += 1
        searching += depth
        if depth > _MOST or searching > _MOST_SEARCHING:
            return True
    return False


def parse(markup: str) -> LexborHTMLParser:
    check_shape(markup)
    return LexborHTMLParser(markup)


def remove(nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):  # inner ones first
        node.decompose(recursive=False)


def body_of(tree: LexborHTMLParser) -> LexborNode:
    """Return a page's body, or an empty one if it is a set of frames."""
    return tree.body or body_of(LexborHTMLParser(""))


def substitute(node: LexborNode, markup: str, inside: bool = False) -> None:
    """Put the nodes of some HTML in a node's place, or those `inside` its one element."""
    root = body_of(LexborHTMLParser(f"<body>{markup}"))
    for new in list((root.child if inside and root.child else root).iter(include_text=True)):
        node.insert_before(new)
    node.decompose(recursive=False)


def prose_texts(root: LexborNode, pattern: re.Pattern[str]) -> list[LexborNode]:
    """Return the text nodes that have a pattern and are not code or a formula, in order."""
    found = []
    waiting = [root.child]
    while waiting:
        if (node := waiting.pop()) is None:
            continue
        waiting.append(node.next)
        if node.is_text_node and pattern.search(node.text_content or ""):
            found.append(node)
        elif node.is_element_node and node.tag not in _LITERAL:
            waiting.append(node.child)
    return found


def classes(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def is_note(node: LexborNode) -> bool:
    """Whether an element holds a slide's speaker's notes."""
    if node.tag not in ("aside", "div"):
        return False
    names = classes(node)
    aside = node.tag == "aside" or node.attributes.get("role") == "note"
    return "speaker-notes" in names or (aside and "notes" in names)


def notes_under(root: LexborHTMLParser | LexborNode) -> list[LexborNode]:
    return list(filter(is_note, root.css("[class*=notes]")))
