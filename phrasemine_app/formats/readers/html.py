"""Parses HTML and turns its elements into blocks."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser, LexborNode

from phrasemine_app.blocks import Block, BlockKind
from phrasemine_app.formats.document import Document, ReadError, Withheld
from phrasemine_app.formats.readers.hiding.html import is_note, remove_hidden
from phrasemine_app.formats.readers.writer import BlockWriter

_Shape = tuple[BlockKind, int]

_SHAPES: dict[str, _Shape] = {
    **{f"h{depth}": ("heading", depth) for depth in range(1, 7)},
    **dict.fromkeys(("li", "tr", "dt", "dd"), ("item", 0)),
    "pre": ("code", 0),
}
_NOTE: _Shape = ("note", 0)
_BREAKING = {
    *("p", "div", "section", "article", "main", "aside", "header", "footer", "nav", "blockquote"),
    *("ul", "ol", "dl", "table", "caption", "figure", "figcaption", "details", "summary", "hr"),
    *("address", "center", "form", "fieldset", "legend"),
    *_SHAPES,
}
_EMPHASISING = {"b", "strong", "i", "em", "dfn", "mark"}
_SPACING = {"br": "\n", "td": " ", "th": " ", "img": " "}
_SILENT = {
    *("script", "style", "template", "noscript", "title", "svg", "math", "iframe", "object"),
    *("video", "audio", "canvas", "select", "textarea", "button", "rt", "rp", "noframes"),
}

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
        elif name not in _SELF_ENDING and (name in _BREAKING or not tag[3].endswith("/")):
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


def parse_shown(markup: str) -> tuple[LexborHTMLParser, frozenset[Withheld]]:
    """Parse a page without what it hides, and say what kinds of thing that was."""
    tree = parse(markup)
    return tree, frozenset(remove_hidden(tree))


def read_document(markup: str) -> Document:
    tree, withheld = parse_shown(markup)
    return Document("", blocks_under(tree.body), "page", withheld=withheld)


def read_blocks(markup: str) -> list[Block]:
    return read_document(markup).blocks


def blocks_under(root: LexborNode | None) -> list[Block]:
    writer = BlockWriter()
    shape: _Shape = ("paragraph", 0)
    emphasised = False
    # For each open element: its next sibling, whether it ends a block, and the state outside it.
    above: list[tuple[LexborNode | None, bool, _Shape, bool]] = []
    node = root.child if root else None
    while node is not None or above:
        if node is None:
            node, breaking, outer, emphasised = above.pop()
            if breaking:
                writer.end(*shape)
            shape = outer
            continue
        tag = node.tag
        if tag == "-text":
            writer.write(node.text_content or "", emphasised)
            node = node.next
        elif tag in _SILENT or tag is None:
            node = node.next
        else:
            breaking = tag in _BREAKING
            above.append((node.next, breaking, shape, emphasised))
            if breaking:
                writer.end(*shape)
                if shape != _NOTE:
                    shape = _NOTE if is_note(node) else _SHAPES.get(tag, shape)
            elif tag in _EMPHASISING:
                emphasised = True
            elif tag in _SPACING:
                writer.write(_SPACING[tag])
            node = node.child
    writer.end()
    return writer.blocks
