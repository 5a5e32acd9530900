"""Makes a `Document` of a reader's HTML: sanitises it, and takes the blocks from it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from html import escape
from itertools import groupby

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from phrasemine_app.blocks import Block
from phrasemine_app.formats.characters import mend, tidy
from phrasemine_app.formats.document import Asset, Document, Kind, Notice, Withheld
from phrasemine_app.formats.markup import media, normalising
from phrasemine_app.formats.markup.extraction import blocks_under
from phrasemine_app.formats.markup.highlighting import highlight
from phrasemine_app.formats.markup.parsing import body_of, notes_under, parse, remove
from phrasemine_app.formats.markup.sanitising import sanitise

_ASSET = re.compile(r' src="asset:([0-9a-f]+)"')

_AROUND = {"item": "<ul>{}</ul>", "term": "<dl>{}</dl>", "note": '<aside class="notes">{}</aside>'}


def document_from_html(
    markup: str,
    *,
    kind: Kind,
    title: str = "",
    assets: Mapping[str, Asset] = {},
    notices: Iterable[Notice] = (),
    withheld: Iterable[Withheld] = (),
) -> Document:
    """Make a document of HTML from which its reader has left out what the author hid.

    The package's docstring gives the form. Make each asset with `pictures.picture`, and key it by
    its `name`. An `img` with no source, or one that names no asset, becomes its description and a
    notice, so a reader need not count those. Assets that the HTML does not show are dropped.
    Change a document's blocks only by changing its HTML.
    """
    root = body_of(parse(f"<body>{markup}"))
    return document_from_tree(
        root, kind=kind, title=title, assets=assets, notices=notices, withheld=withheld
    )


def document_from_tree(
    root: LexborNode,
    *,
    kind: Kind,
    title: str = "",
    assets: Mapping[str, Asset] = {},
    notices: Iterable[Notice] = (),
    withheld: Iterable[Withheld] = (),
    inline: bool = False,
) -> Document:
    """Do as `document_from_html` with what is in a parsed element, which it changes.

    With `inline`, pictures are kept as `data:` URLs and not as assets.
    """
    held = _prepared(root, assets, inline)
    for formula in root.css("code.tex"):
        held.lose(formula, "formula")
    highlight(root)
    counts = Counter(held.lost)
    for notice in notices:
        counts[notice.kind, notice.place] += notice.count
    merged = tuple(Notice(what, count, place) for (what, place), count in counts.items())
    document = Document(tidy(title), [], kind, [], frozenset(withheld), "", held.assets, merged)
    return with_html(document, sanitise(mend(root.inner_html or "")))


def blocks_from_tree(root: LexborNode) -> list[Block]:
    """Return the blocks that `document_from_tree` would, without the cost of making the HTML."""
    _prepared(root, {}, inline=False)
    return blocks_under(root)


def with_html(document: Document, html: str) -> Document:
    """Return a document with this safe HTML, its blocks, and only the assets that it shows."""
    blocks = blocks_under(body_of(LexborHTMLParser(f"<body>{html}")))
    assets = {name: document.assets[name] for name in asset_names(html) if name in document.assets}
    return replace(document, html=html, blocks=blocks, assets=assets)


def asset_names(html: str) -> list[str]:
    """Return the names of the assets that a document's HTML shows, in order and once each."""
    return list(dict.fromkeys(_ASSET.findall(html)))


def without_notes(html: str) -> str:
    """Return a document's HTML without its speaker's notes."""
    if 'class="notes"' not in html:
        return html
    root = body_of(LexborHTMLParser(f"<body>{html}"))
    remove(notes_under(root))
    return root.inner_html or ""


def blocks_html(blocks: Iterable[Block]) -> str:
    """Return safe HTML that gives these blocks, for a text that was stored without any."""
    pieces = []
    for place, there in groupby(blocks, lambda block: block.place):
        inner = ""
        for kind, run in groupby(there, lambda block: block.kind):
            inner += _AROUND.get(kind, "{}").format("".join(map(_element, run)))
        pieces.append(
            f'<section data-place="{escape(place)}">{inner}</section>' if place else inner
        )
    return "".join(pieces)


def _element(block: Block) -> str:
    pieces, rest = [], block.text
    for stretch in block.emphasis:
        before, found, after = rest.partition(stretch)
        if found:
            pieces.append(f"{escape(before)}<strong>{escape(found)}</strong>")
            rest = after
    heading = f"h{min(max(block.depth, 1), 6)}"
    tag = {"heading": heading, "item": "li", "term": "dt", "code": "pre"}.get(block.kind, "p")
    return f"<{tag}>{''.join(pieces)}{escape(rest)}</{tag}>"


def _prepared(root: LexborNode, assets: Mapping[str, Asset], inline: bool) -> media.Media:
    held = media.Media(assets, inline)
    media.unlink_previews(root)
    for node in reversed(root.css(f"{normalising.SELECTOR}, {media.SELECTOR}")):  # inner ones first
        if node.tag in media.TAGS:
            held.settle(node)
        elif node.mem_id != root.mem_id:
            normalising.normalise(node)
    return held
