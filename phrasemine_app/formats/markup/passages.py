"""Divides a document's safe HTML at its blocks, and joins any of them into HTML again."""

import re
from collections.abc import Iterable
from html import escape

import msgspec
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from phrasemine_app.blocks import Block
from phrasemine_app.formats.markup.extraction import starts_under
from phrasemine_app.formats.markup.parsing import body_of

_CUT = "\uffff"
"""It is no character, so no text needs it."""
_TAG = re.compile(r'<(/?)([a-z][\w-]*)(?:[^>"]|"[^"]*")*+>')
_ID = re.compile(r' id="([^"]*)"')
_VOID = {"br", "hr", "img", "col", "wbr"}

_Open = tuple[tuple[int, str, str], ...]
"""The open elements, outermost first, each with a number of its own, its name and its tag."""


class Passage(msgspec.Struct, frozen=True, gc=False):
    """The stretch of HTML that gives one block, or that shows only pictures or a cell's output."""

    block: Block | None
    markup: str
    before: _Open
    after: _Open
    anchors: tuple[str, ...] = ()
    """The ids in it."""

    def reworded(self, text: str) -> "Passage":
        """Return it with only this text, in the element that its kind of block calls for."""
        assert self.block
        tag = {"code": "pre", "heading": f"h{self.block.depth}"}.get(self.block.kind, "p")
        markup = f"<{tag}>{escape(text)}</{tag}>"
        inner = self.before[-1][1] if self.before else ""
        if inner in ("ul", "ol"):
            markup = f"<li>{escape(text)}</li>"
        elif inner in ("tbody", "thead", "tfoot", "table"):
            markup = f"<tr><td>{escape(text)}</td></tr>"
        # The slide or the notes that it opens are its own too.
        opened = self.after[len(_shared(self.before, self.after)) :]
        around = tuple(each for each in opened if each[1] in ("section", "aside"))
        around += tuple((-1, name, tag) for name, tag in _enclosing(self.markup, around))
        return replace(self, markup=markup, before=self.before + around, after=self.before + around)


def divide(html: str) -> list[Passage]:
    """Divide the HTML of a `Document` into passages, whose blocks are the document's."""
    root = body_of(LexborHTMLParser(f"<body>{html.replace(_CUT, '')}"))
    if not (starts := starts_under(root)):
        return []
    for node in [_outermost(node) for node, _ in starts[1:]]:
        node.insert_before(_CUT)
    passages = []
    opened: _Open = ()
    count = 0
    stretches = (root.inner_html or "").split(_CUT)
    for (_, block), markup in zip(starts, stretches, strict=True):
        before, anchors = opened, []
        for tag in _TAG.finditer(markup):
            if tag[1]:
                opened = opened[:-1]
                continue
            anchors += _ID.findall(tag[0])
            if tag[2] not in _VOID:
                opened = (*opened, (count := count + 1, tag[2], tag[0]))
        passages.append(Passage(block, markup, before, opened, tuple(anchors)))
    return passages


def join(passages: Iterable[Passage]) -> str:
    """Join passages in order, closing and opening the elements that those left out did."""
    pieces = []
    opened: _Open = ()
    for passage in (*passages, Passage(None, "", (), ())):
        if passage.before != opened:
            shared = len(_shared(opened, passage.before))
            pieces += [f"</{name}>" for _, name, _ in reversed(opened[shared:])]
            pieces += [tag for _, _, tag in passage.before[shared:]]
        pieces.append(passage.markup)
        opened = passage.after
    return "".join(pieces)


def without_first_block(html: str) -> str:
    """Return a document's HTML without its opening heading, but with any picture in that."""
    root = body_of(LexborHTMLParser(f"<body>{html}"))
    for heading in root.css(":is(h1, h2, h3, h4, h5, h6):not(.output *, .notes *)"):
        if any(block for _, block in starts_under(heading)):
            for picture in heading.css("img"):
                heading.insert_before(picture)
            heading.decompose()
            break
    return (root.inner_html or "").strip()


def _outermost(node: LexborNode) -> LexborNode:
    """Return the outermost element that a node opens, or else the node itself."""
    while (parent := node.parent) and parent.tag != "body":
        earlier = node.prev
        while earlier and _is_blank(earlier):
            earlier = earlier.prev
        if earlier:
            break
        node = parent
    # An empty anchor belongs to what follows it.
    while (earlier := node.prev) and earlier.tag in ("a", "span", "-text") and _is_blank(earlier):
        node = earlier
    return node


def _is_blank(node: LexborNode) -> bool:
    if node.is_text_node:
        return not (node.text_content or "").strip()
    return not (node.css_first("img, math, sup, sub, .tex, .output") or node.text().strip())


def _shared(one: _Open, other: _Open) -> _Open:
    pairs = enumerate(zip(one, other, strict=False))
    return one[: next((n for n, (a, b) in pairs if a != b), min(len(one), len(other)))]


def _enclosing(markup: str, known: _Open) -> list[tuple[str, str]]:
    """Return the sections and asides that a passage opens and also closes."""
    found = [
        (t[2], t[0]) for t in _TAG.finditer(markup) if not t[1] and t[2] in ("section", "aside")
    ]
    return found[len(known) :]
