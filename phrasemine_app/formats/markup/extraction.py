"""Takes the blocks from a document's HTML, which are what is mined and searched."""

import re
from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from phrasemine_app.blocks import Block, BlockKind
from phrasemine_app.formats.markup import formulas
from phrasemine_app.formats.markup.parsing import BREAKING, classes, is_note
from phrasemine_app.formats.markup.writer import BlockWriter

UNSHOWN = {
    *("script", "style", "template", "noscript", "title", "svg", "iframe", "object", "noframes"),
    *("video", "audio", "canvas", "select", "textarea", "annotation", "annotation-xml"),
}
"""The elements whose content is neither shown nor mined."""
_SILENT = {*UNSHOWN, "rt", "rp", "-comment", None}
_SHAPES: dict[str, tuple[BlockKind, int]] = {
    **{f"h{depth}": ("heading", depth) for depth in range(1, 7)},
    **dict.fromkeys(("li", "tr", "dd"), ("item", 0)),
    "dt": ("term", 0),
    "pre": ("code", 0),
}
_EMPHASISING = {"b", "strong", "i", "em", "dfn", "dt", "mark"}
UNMINED = {
    "code": {"tex", "markup"},
    "div": {"output", "references"},
    "a": {"media"},
    "i": {"media"},
    "b": {"label"},
    "cite": {"speaker"},
}
"""The classes with which each of these elements is shown, but gives no text."""
_WHOLE = {"img", "math", "sup", "sub", *UNMINED}
"""The elements that may be read as a whole, and not by their children."""
_LONGEST_SCRIPT = 30
PLACE = re.compile(r"[a-z]{1,20}=[0-9]{1,20}")
_ORDINAL = re.compile(r"st|nd|rd|th|e|er|re|ère|ème|[oaºª]s?")
_ROMAN = [
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l")),
    *((40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
]

Start = tuple[LexborNode, Block | None]
"""The first text or picture of a block, with that block. Pictures alone make no block."""


class _State(NamedTuple):
    """What an element's children inherit."""

    kind: BlockKind = "paragraph"
    depth: int = 0
    place: str = ""
    labels: Iterator[str] | None = None
    """The numbers or letters that are left for the items of a numbered list."""


def blocks_under(root: LexborNode) -> list[Block]:
    return [block for _, block in starts_under(root) if block]


def starts_under(root: LexborNode) -> list[Start]:
    """Return each block, and each run of pictures between blocks, with the node that opens it."""
    return _Walk().through(root)


class _Walk:
    def __init__(self) -> None:
        self._starts: list[Start] = []
        self._writer = BlockWriter()
        self._state = _State()
        self._first: LexborNode | None = None
        self._label = ""

    def through(self, root: LexborNode) -> list[Start]:
        write, emphasised = self._writer.write, False
        # For each open element: its next sibling, the state outside it if it ends a block, and
        # whether the text outside it is emphasised.
        above: list[tuple[LexborNode | None, _State | None, bool]] = [(None, self._state, False)]
        node = root.child
        while above:
            if node is None:
                node, outer, emphasised = above.pop()
                if outer:
                    self._end()
                    self._state = outer
            elif (tag := node.tag) == "-text":
                text = node.text_content or ""
                if self._first is None and text.strip():
                    self._first = node
                write(text, emphasised)
                node = node.next
            elif tag in _SILENT or (tag in _WHOLE and self._read_whole(node, emphasised)):
                node = node.next
            else:
                above.append((node.next, self._state if tag in BREAKING else None, emphasised))
                if tag in BREAKING:
                    self._end()
                    self._enter(node, tag)
                if tag in _EMPHASISING:
                    emphasised = True
                elif tag == "br":
                    write("\n")
                elif tag in ("td", "th"):
                    self._writer.start_cell()
                node = node.child
        return self._starts

    def _end(self) -> None:
        kind, depth, place, _ = self._state
        block = self._writer.end(kind, depth, place)
        if block and self._label:
            if kind == "item":
                block = replace(block, text=f"{self._label}. {block.text}")
            self._label = ""
        if self._first is not None:
            self._starts.append((self._first, block))
            self._first = None

    def _enter(self, node: LexborNode, tag: str) -> None:
        kind, depth, place, labels = self._state
        if tag in _SHAPES:
            if kind != "note":
                kind, depth = _SHAPES[tag]
            if tag in ("li", "tr"):
                self._label = next(labels) if labels and tag == "li" else ""
        elif tag in ("ol", "ul"):
            labels = _labels(node) if tag == "ol" else None
        elif tag == "section":
            given = node.attributes.get("data-place") or ""
            place = given if PLACE.fullmatch(given) else place
        elif tag == "aside" and is_note(node):
            kind, depth = "note", 0
        else:
            return
        self._state = _State(kind, depth, place, labels)

    def _read_whole(self, node: LexborNode, emphasised: bool) -> bool:
        """Write an element whose text is not simply its children's, and say if it was one."""
        tag = node.tag
        if tag in UNMINED and UNMINED[tag].isdisjoint(classes(node)):
            return False
        if tag == "div":
            self._end()
        if self._first is None:
            self._first = node
        last = self._writer.last
        following = (node.next.text_content or "") if node.next else ""
        if tag == "math":
            text = node.attributes.get("data-text") or formulas.linear(node)
            apart = node.attributes.get("display") == "block" or last.isalnum()
            text = " " * apart + text + " " * (following[:4].isalpha() and len(following) > 3)
        elif tag in ("sup", "sub") and "mark" not in classes(node):
            text = node.text()
            if len(text) > _LONGEST_SCRIPT or not (last.isalnum() or last in (")", "]", "|")):
                return False  # it is small print, or it stands before its symbol, as in ¹⁴C
            if not (tag == "sup" and _ORDINAL.fullmatch(text) and last.isdecimal()):
                script = formulas.raised(text) if tag == "sup" else formulas.lowered(text)
                text = script + text[len(text.rstrip()) :]
        else:
            text = " " if tag != "sup" or following[:1].isalnum() else ""
        self._writer.write(text, emphasised)
        if tag == "div":
            self._end()
        return True


def _labels(numbered: LexborNode) -> Iterator[str]:
    """Yield the numbers or letters that a browser puts before the items of an `ol`."""
    given = numbered.attributes
    items = [child for child in numbered.iter() if child.tag == "li"]
    step, style = -1 if "reversed" in given else 1, given.get("type") or "1"
    number = _integer(given.get("start"), len(items) if step < 0 else 1)
    for item in items:
        number = _integer(item.attributes.get("value"), number)
        label = str(number)
        if style in "aA" and 0 < number <= 26:
            label = chr(ord("a") + number - 1)
        elif style in "iI" and 0 < number < 4000:
            label = roman(number)
        yield label.upper() if style.isupper() else label
        number += step
    yield from repeat("")


def _integer(given: str | None, default: int) -> int:
    return int(given) if given and re.fullmatch(r"-?[0-9]{1,9}", given) else default


def roman(number: int) -> str:
    numeral = ""
    for value, letters in _ROMAN:
        times, number = divmod(number, value)
        numeral += letters * times
    return numeral
