"""HTML as an author wrote it: without what it hides, in one language, and with MathML formulas."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from phrasemine_app.blocks import Block
from phrasemine_app.formats.document import Withheld
from phrasemine_app.formats.markup import languages, typesetting
from phrasemine_app.formats.markup.documents import blocks_from_tree
from phrasemine_app.formats.markup.formulas import Macros
from phrasemine_app.formats.markup.parsing import body_of, parse
from phrasemine_app.formats.readers.hiding.html import SheetLoader, remove_hidden

_PREFIX = re.compile(r"<(/?)(?:m|mml|math|svg):")

Shown = tuple[LexborNode, frozenset[Withheld]]
"""The element that holds what learners may see, and the kinds of thing that were left out."""


def parse_text(
    markup: str,
    load_sheet: SheetLoader | None = None,
    prepare: Callable[[LexborHTMLParser], None] | None = None,
    macros: Macros | None = None,
) -> Shown:
    """Parse a page. `prepare` may read or change it before anything is left out.

    `macros` are those of TeX that the earlier pages of its document have defined.
    """
    tree = parse(languages.without_other_tags(unprefixed(markup)))
    if prepare:
        prepare(tree)
    typesetting.undouble(body_of(tree), markup)
    withheld = remove_hidden(tree, load_sheet)
    body = body_of(tree)
    languages.remove_other_spans(body, markup)
    typesetting.typeset(body, markup, macros)
    return body, frozenset(withheld)


def unprefixed(markup: str) -> str:
    """Drop the prefixes that XML gives to MathML and SVG, as in `<m:math>`. HTML knows none."""
    return _PREFIX.sub(r"<\1", markup) if ":math" in markup or ":svg" in markup else markup


def read_blocks(markup: str) -> list[Block]:
    return blocks_from_tree(parse_text(markup)[0])
