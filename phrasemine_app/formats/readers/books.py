"""Splits a long document into parts, at its chapters and sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from msgspec.structs import replace

from phrasemine_app.blocks import Block
from phrasemine_app.formats.document import Document, Part
from phrasemine_app.formats.headings import LABEL, Keys, slug, unnumbered
from phrasemine_app.formats.markup import passages

# Lengths are bytes of UTF-8: about six to an English word, and about as many to a Chinese one.
_WORD = 6
BOOK = 12_000 * _WORD
"""A longer document is a book. Papers and articles are shorter."""
_CHAPTER = 1_500 * _WORD
"""A longer chapter is split at its headings."""
_SECTION = 250 * _WORD
"""A shorter section has too few words to be given a topic, and stays with its neighbour."""
_UNBROKEN = 6_000 * _WORD
"""A longer text without headings is cut between paragraphs."""

_LINK = re.compile(r' href="#([^"<>]*)"(?=[^<>]*>)')
_VOLUME = re.compile(r"(?:part|unit|book|volume|teil|parte|partie|unidad) ", re.IGNORECASE)
_STATEMENT = re.compile(
    r"(?:theorem|lemma|proposition|corollary|definition|remark|example|figure|table|satz|korollar|"
    r"folgerung|bemerkung|beispiel|abbildung|teorema|lema|definición|ejemplo|théorème|lemme|"
    r"définition|exemple) \d|"
    r"(?:proof|solution|beweis|demostración|démonstration|preuve)[.:]?$",
    re.IGNORECASE,
)
"""Set like a heading, but it opens no section."""
_NAVIGATION = re.compile(
    r"(?:table of |brief )?contents|(?:subject )?index|list of (?:figures|tables)|inhalt|"
    r"(?:inhalts|stichwort|symbol|abbildungs)verzeichnis|[ií]ndice(?: \w+)?|contenidos?|"
    r"table des matières|sommaire|sumário|目录|目錄|索引",
    re.IGNORECASE,
)


@dataclass
class _Section:
    path: tuple[str, ...]
    """The headings that it comes under, outermost first."""
    blocks: list[Block]
    length: int
    cut_from: tuple[str, ...] | None = None
    """For a piece of a long text without headings, the path of that text."""

    @property
    def headings(self) -> tuple[str, ...]:
        return self.path if self.cut_from is None else self.cut_from


def split(document: Document) -> Document:
    """Return a book with its `parts`, and a shorter document as it is."""
    if _length(document.blocks) < BOOK:
        return document
    whole = _without_labels(passages.divide(document.html))
    blocks = _without_navigation([passage.block for passage in whole if passage.block])
    pieces = list(_divide(_Section((), blocks, _length(blocks))))
    if len(pieces) < 2:
        return document
    title_page = not pieces[0].path and pieces[0].length < _SECTION
    front = pieces.pop(0).blocks if title_page else []
    keys = Keys()
    parts = []
    volumes = {p.headings[0] for p in pieces if len(p.headings) > 2 and _VOLUME.match(p.path[0])}
    for piece in pieces:
        path = [unnumbered(title) for title in piece.path]
        key = keys.claim("/".join(map(slug, path[-2:])) or "opening")
        if len(path) < 2 and (not path or path[0].startswith("(")):
            path.insert(0, document.title)
        elif len(path) > 2:  # a section is named with its chapter, however deep it lies
            path = [path[1 if _VOLUME.match(piece.path[0]) else 0], path[-1]]
        title = ": ".join(dict.fromkeys(path)).replace(": (", " (")
        first, *rest = piece.blocks
        own_heading = first.kind == "heading" and (first.text,) == piece.path[-1:]
        text = rest if own_heading and rest else piece.blocks
        chapter = piece.headings[: 2 if volumes.intersection(piece.headings[:1]) else 1]
        parts.append(Part(key, title, text, first.place, chapter))
    front_html, *shares = _shares(whole, front, pieces, parts)
    parts = [replace(part, html=html) for part, html in zip(parts, shares, strict=True)]
    return replace(document, blocks=front, html=front_html, parts=parts)


def _shares(
    whole: list[passages.Passage], front: list[Block], pieces: list[_Section], parts: list[Part]
) -> list[str]:
    """Return the HTML of a book's front and of each part, with the links between them."""
    # Blocks are told apart by identity, since two may have the same text.
    openers = {id(piece.blocks[0]) for piece in pieces}
    kept = {id(block) for blocks in (front, *(part.blocks for part in parts)) for block in blocks}
    shares: list[list[passages.Passage]] = [[]]
    homes: dict[str, int] = {}
    for passage in whole:
        if id(passage.block) in openers:
            shares.append([])
        if passage.block is None or id(passage.block) in kept:
            shares[-1].append(passage)
        homes.update(dict.fromkeys(passage.anchors, len(shares) - 1))

    keys = ["", *(quote(part.key, safe="") for part in parts)]

    def linked(number: int, share: list[passages.Passage]) -> str:
        def link(found: re.Match[str]) -> str:
            home = homes.get(found[1], number)
            if home == number:
                return found[0]
            return f' href="part:{keys[home]}#{found[1]}"' if home else ""

        return _LINK.sub(link, passages.join(share))

    return [linked(number, share) for number, share in enumerate(shares)]


def _divide(whole: _Section) -> Iterator[_Section]:
    if whole.length <= _CHAPTER:
        yield whole
    elif len(sections := _merged(_sections(whole), whole)) > 1:
        for section in sections:
            yield from _divide(section) if section.path != whole.path else _cut(section)
    else:
        yield from _cut(whole)


def _sections(whole: _Section) -> list[_Section]:
    """Divide at the outermost level that has several headings: a lone one is a title."""
    depths = sorted(b.depth for b in whole.blocks if _opens_section(b, whole))
    if not depths or len(whole.path) > 5:
        return [whole]
    depth = depths[min(1, len(depths) - 1)]
    sections = [_Section(whole.path, [], 0)]
    for block in whole.blocks:
        if block.depth <= depth and _opens_section(block, whole):
            sections.append(_Section((*whole.path, block.text), [], 0))
        sections[-1].blocks.append(block)
    for section in sections:
        section.length = _length(section.blocks)
    return [section for section in sections if section.blocks]


def _opens_section(block: Block, whole: _Section) -> bool:
    if not block.depth or block.text in whole.path:
        return False
    return not (whole.path and _STATEMENT.match(block.text))  # a book may be all examples


def _merged(sections: list[_Section], whole: _Section) -> list[_Section]:
    """Join each short section to a neighbour, and name them after the fullest one."""
    # A book's own chapters stand alone even when short, unless it is made of tiny entries.
    chapters = not whole.path and whole.length > len(sections) * _SECTION
    least = _SECTION // 5 if chapters else _SECTION
    merged: list[_Section] = []
    fullest = 0
    for section in sections:
        # What stands before a book's first chapter has no path, and is no part of that chapter.
        last = merged[-1] if merged and merged[-1].path else None
        if last and (last.length < least or (not chapters and _fits(section, last))):
            if section.length > fullest:
                last.path, fullest = section.path, section.length
            last.blocks += section.blocks
            last.length += section.length
        else:
            merged.append(section)
            fullest = section.length
    if len(merged) > 1 and merged[-1].length < least:
        tail = merged.pop()
        merged[-1].blocks += tail.blocks
        merged[-1].length += tail.length
    return merged


def _fits(section: _Section, last: _Section) -> bool:
    """Whether a short section may join the one before without making that too long."""
    return section.length < _SECTION and last.length + section.length < 3 * _SECTION


def _cut(whole: _Section) -> Iterator[_Section]:
    if whole.length <= _UNBROKEN:
        yield whole
        return
    share = whole.length / round(whole.length / (_UNBROKEN / 2))
    pieces: list[_Section] = []
    done = 0
    for block in whole.blocks:
        if done >= share * len(pieces):
            name = f"{unnumbered(whole.path[-1])} " if whole.path else ""
            path = (*whole.path[:-1], f"{name}({len(pieces) + 1})")
            pieces.append(_Section(path, [], 0, whole.path))
        size = _length([block])
        pieces[-1].blocks.append(block)
        pieces[-1].length += size
        done += size
    yield from pieces


def _without_labels(whole: list[passages.Passage]) -> list[passages.Passage]:
    """Make one heading of "Chapter 6" and the "Strings" below it, and of a heading said twice."""
    kept: list[passages.Passage] = []
    at = 0
    for passage in whole:
        last, block = kept[at].block if kept else None, passage.block
        if (
            last
            and block
            and last.kind == block.kind == "heading"
            and (LABEL.fullmatch(last.text.rstrip(".:")) or last.text == unnumbered(block.text))
        ):
            heading = replace(block, depth=min(last.depth, block.depth))
            kept[at] = replace(passage, block=heading, anchors=kept[at].anchors + passage.anchors)
        else:
            at = len(kept) if block else at
            kept.append(passage)
    return kept


def _without_navigation(blocks: list[Block]) -> list[Block]:
    """Drop the contents and the index, which name every topic and explain none."""
    kept: list[Block] = []
    start = 0
    while start < len(blocks):
        first, end = blocks[start], start + 1
        if first.kind == "heading" and _NAVIGATION.fullmatch(first.text):
            while end < len(blocks) and not 0 < blocks[end].depth <= first.depth:
                end += 1
            # A book on databases has a real section called "Index": that one has sentences.
            sentences = [b for b in blocks[start:end] if len(b.text) > 80 and b.text[-1] in ".。"]
            if _length(sentences) * 4 < _length(blocks[start:end]):
                start = end
                continue
        kept += blocks[start:end]
        start = end
    return kept


def _length(blocks: list[Block]) -> int:
    return sum(len(block.text.encode()) for block in blocks)
