"""HTML as an author wrote it, without what it hides."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from phrasemine_app.blocks import Block
from phrasemine_app.formats.document import Withheld
from phrasemine_app.formats.markup.documents import blocks_from_tree
from phrasemine_app.formats.markup.parsing import body_of, parse
from phrasemine_app.formats.readers.hiding.html import SheetLoader, remove_hidden

Shown = tuple[LexborNode, frozenset[Withheld]]
"""The element that holds what learners may see, and the kinds of thing that were left out."""


def parse_text(markup: str) -> Shown:
    return shown(parse(markup))


def shown(tree: LexborHTMLParser, load_sheet: SheetLoader | None = None) -> Shown:
    withheld = remove_hidden(tree, load_sheet)
    return body_of(tree), frozenset(withheld)


def read_blocks(markup: str) -> list[Block]:
    return blocks_from_tree(parse_text(markup)[0])
