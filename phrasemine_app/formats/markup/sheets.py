"""Divides a document's HTML into the sheets that a page shows one at a time."""

import re
from collections.abc import Iterator
from itertools import count

import msgspec
from selectolax.lexbor import LexborHTMLParser

from phrasemine_app.formats.markup import passages
from phrasemine_app.formats.markup.extraction import blocks_under
from phrasemine_app.formats.markup.parsing import body_of

SHEET_CHARACTERS = 300_000
"""Of HTML. A browser lays out this much at once without a wait."""

_HEADING = re.compile(r"<h([1-6])[ >]")
_HEADING_TAG = re.compile(r'<(/?)h([1-6])(?=[ >])|<(?:[^>"]|"[^"]*")*+>')
_LONGEST_HEADING = 120


class Heading(msgspec.Struct, frozen=True, array_like=True):
    text: str
    level: int
    """From 2, since the page's title is its one `h1`."""
    anchor: str


class Sheet(msgspec.Struct, frozen=True, array_like=True):
    html: str
    headings: list[Heading]


def divide(html: str) -> list[Sheet]:
    """Divide HTML between its blocks, and give each heading a level under `h1` and an id."""
    numbers = count(1)
    return [_sheet(piece, numbers) for piece in _pieces(_demoted(html))]


def _demoted(html: str) -> str:
    """Put each heading one level below the heading that it comes under, or else at level 2."""
    above: list[str] = []

    def renumbered(tag: re.Match[str]) -> str:
        if not tag[2]:
            return tag[0]
        if not tag[1]:
            above[:] = [*(level for level in above if level < tag[2]), tag[2]]
        return f"<{tag[1]}h{min(len(above) + 1, 6)}"

    return _HEADING_TAG.sub(renumbered, html) if _HEADING.search(html) else html


def _pieces(html: str) -> list[str]:
    if len(html) <= SHEET_CHARACTERS:
        return [html]
    runs: list[list[passages.Passage]] = [[]]
    size = 0
    for passage in passages.divide(html):
        is_heading = passage.block is not None and passage.block.kind == "heading"
        if size >= SHEET_CHARACTERS * (0.75 if is_heading else 1):
            runs.append([])
            size = 0
        runs[-1].append(passage)
        size += len(passage.markup)
    return [passages.join(run) for run in runs] if len(runs) > 1 else [html]


def _sheet(html: str, numbers: Iterator[int]) -> Sheet:
    if not _HEADING.search(html):
        return Sheet(html, [])
    root = body_of(LexborHTMLParser(f"<body>{html}"))
    aside = {node.mem_id for node in root.css(":is(aside, details, table, .output) *")}
    headings = []
    for node in root.css("h2, h3, h4, h5, h6"):
        if node.mem_id not in aside and (text := " ".join(b.text for b in blocks_under(node))):
            node.attrs["id"] = anchor = node.id or f"heading-{next(numbers)}"
            text = text if len(text) <= _LONGEST_HEADING else f"{text[:_LONGEST_HEADING]}…"
            headings.append(Heading(text, int(str(node.tag)[1]), anchor))
    return Sheet(root.inner_html or "", headings)
