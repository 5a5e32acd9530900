"""Takes hidden and deleted content out of the XML of a Word document."""

import re
from collections.abc import Iterator
from functools import reduce
from operator import xor

from phrasemine_app.formats import office, xml
from phrasemine_app.formats.document import Withheld
from phrasemine_app.formats.readers.hiding import marks

_OFF = ("0", "false", "off")
_WHITE = "FFFFFF"
_TABLE_TAGS = ("tc", "tr", "tbl")
_LONGEST_CHAIN = 100
MOST_PARAGRAPHS_ON_A_PAGE = 40
_PAGE_STARTS = ("{*}lastRenderedPageBreak", "{*}pageBreakBefore", "{*}sectPr")
_STYLED = ("{*}vanish", "{*}color", "{*}rStyle", "{*}pStyle", "{*}tblStyle")
_EDGES = {"firstRow": 0x20, "lastRow": 0x40, "firstCol": 0x80, "lastCol": 0x100}
"""The parts that a table style may format apart, and the bit of `tblLook` that turns each on."""


def switch(properties: xml.Element | None, tag: str) -> bool | None:
    """Whether an on/off property is on, or None if it is not set."""
    element = None if properties is None else properties.find(f"{{*}}{tag}")
    return None if element is None else xml.attribute(element, "val") not in _OFF


def value(parent: xml.Element | None, tag: str) -> str:
    return "" if parent is None else xml.attribute(parent.find(f"{{*}}{tag}"), "val")


def remove_hidden(parts: list[xml.Element], styles: list[xml.Element]) -> set[Withheld]:
    """Remove what these parts hide or style as a solution, and say what kinds there were."""
    formatting = _Formatting(styles)
    coloured = any(
        xml.attribute(page, "color") != _WHITE
        for p in parts
        for page in p.iterfind("{*}background")
    )
    withheld: set[Withheld] = set()
    for part in parts:
        backed = set(part.iter("{*}p") if coloured else _paragraphs_over_drawings(part))
        hidden = [*_deleted(part), *_hidden_drawings(part), *formatting.hidden_runs(part, backed)]
        withheld.update(["hidden"] if office.clear(hidden) else [])
        withheld.update(["solutions"] if office.clear(formatting.solutions(part)) else [])
    return withheld


def _deleted(part: xml.Element) -> Iterator[xml.Element]:
    for mark in part.iter("{*}del", "{*}moveFrom", "{*}cellDel", "{*}hidden"):
        properties = mark.getparent()
        if properties is None or xml.local(properties) not in ("trPr", "tcPr"):
            yield mark
        elif (
            xml.attribute(mark, "val") not in _OFF and (owner := properties.getparent()) is not None
        ):
            yield owner


def _hidden_drawings(part: xml.Element) -> Iterator[xml.Element]:
    for name in part.iter("{*}docPr", "{*}cNvPr"):
        if name.get("hidden") in ("1", "true") and (drawing := name.getparent()) is not None:
            is_wrapped = xml.local(drawing).startswith("nv")  # as a picture's name is
            yield next(drawing.iterancestors(), drawing) if is_wrapped else drawing
    for picture in part.iter("{*}pict", "{*}object"):
        yield from (s for s in picture.iter("*") if re.search("visibility: ?hidden", _css(s)))


def _paragraphs_over_drawings(part: xml.Element) -> Iterator[xml.Element]:
    """Yield the paragraphs of each page that has a drawing behind its text, such as a cover."""
    page: list[xml.Element] = []
    has_drawing = False
    for element in part.iter("{*}p", "{*}anchor", "{*}pict", "{*}br", *_PAGE_STARTS):
        tag = xml.local(element)
        if tag == "p":
            page.append(element)
        has_drawing |= _is_behind_text(element)
        breaks = f"{{*}}{tag}" in _PAGE_STARTS or xml.attribute(element, "type") == "page"
        if breaks or len(page) > MOST_PARAGRAPHS_ON_A_PAGE:
            # The paragraph that a break is in goes with the next page, unless it ends a section.
            ended = len(page) if tag == "sectPr" else len(page) - 1
            yield from page[:ended] if has_drawing else ()
            page, has_drawing = page[ended:], False
    yield from page if has_drawing else ()


def _is_behind_text(element: xml.Element) -> bool:
    if xml.local(element) != "pict":
        return element.get("behindDoc") in ("1", "true")
    is_watermark = element.find(".//{*}textpath") is not None
    return not is_watermark and any("z-index:-" in _css(shape) for shape in element)


def _css(shape: xml.Element) -> str:
    return shape.get("style") or ""


class _Formatting:
    """Resolves a run's properties through the style hierarchy (ECMA-376 Part 1, 17.7)."""

    def __init__(self, roots: list[xml.Element]) -> None:
        styles = [style for root in roots for style in root.iterfind("{*}style")]
        self._styles = {xml.attribute(style, "styleId"): style for style in styles}
        self._default_ids = {
            xml.attribute(style, "type"): xml.attribute(style, "styleId")
            for style in styles
            if xml.attribute(style, "default") not in ("", *_OFF)
        }
        self._defaults = [p for root in roots for p in root.iterfind("{*}docDefaults/*/{*}rPr")]
        concealing = {key for key, style in self._styles.items() if _may_conceal(style)}
        self._hiding_styles = {key for key in self._styles if concealing & self._chain(key).keys()}

    def solutions(self, part: xml.Element) -> list[xml.Element]:
        """Return the paragraphs, runs and tables whose style has a name such as "Solution"."""
        named = {k for k, s in self._styles.items() if marks.is_solution_style(value(s, "name"))}
        keys = {key for key in self._styles if named & self._chain(key).keys()}
        return [
            owner
            for mark in (part.iter("{*}pStyle", "{*}rStyle", "{*}tblStyle") if keys else ())
            if xml.attribute(mark, "val") in keys
            for owner in list(mark.iterancestors())[1:2]
        ]

    def hidden_runs(self, part: xml.Element, backed: set[xml.Element]) -> list[xml.Element]:
        """Return the runs that vanish, or that are white and not in a `backed` paragraph."""
        # Resolving every run would be slow, and few have anything in their styles that conceals.
        holders = [
            owner
            for mark in part.iter(*_STYLED)
            if _conceals(mark) or xml.attribute(mark, "val") in self._hiding_styles
            for owner in list(mark.iterancestors())[1:2]
        ]
        if any(map(_may_conceal, self._defaults)) or self._hiding_styles & {
            *self._default_ids.values()
        }:
            holders = [part]
        runs = dict.fromkeys(run for holder in holders for run in holder.iter("{*}r"))
        return [run for run in runs if self._is_hidden(run, backed)]

    def _is_hidden(self, run: xml.Element, backed: set[xml.Element]) -> bool:
        paragraph = next(run.iterancestors("{*}p"), run)
        direct = run.findall("{*}rPr")
        # An equation's run has two `rPr`, and Word's own is the last.
        character = self._applied(value(direct[-1] if direct else None, "rStyle"), "character")
        outer = self._applied(value(paragraph.find("{*}pPr"), "pStyle"), "paragraph")
        table, conditional = self._table_styles(paragraph)
        levels = [
            [properties for style in chain for properties in style.iterfind("{*}rPr")]
            for chain in (character, outer, conditional + table)
        ]
        vanishes = _first_switch(direct)
        if vanishes is None:
            # A toggle property: each kind of style that turns it on reverses it.
            toggled = reduce(xor, (bool(_first_switch(level)) for level in levels))
            vanishes = bool(_first_switch(self._defaults)) or toggled
        if vanishes or paragraph in backed:
            return vanishes
        layers = [*direct, *(layer for level in levels for layer in level), *self._defaults]
        if next(filter(None, (value(layer, "color") for layer in layers)), "").upper() != _WHITE:
            return False
        around = [
            p for holder in run.iterancestors() for p in holder if xml.local(p).endswith("Pr")
        ]
        in_box = next(run.iterancestors("{*}txbxContent"), None) is not None
        return not (in_box or any(map(_is_shaded, [*direct, *character, *outer, *table, *around])))

    def _table_styles(self, paragraph: xml.Element) -> tuple[list[xml.Element], list[xml.Element]]:
        """The styles of the table around a paragraph, and their parts for its row and column."""
        cell, row, table = (next(paragraph.iterancestors(f"{{*}}{t}"), None) for t in _TABLE_TAGS)
        if cell is None or row is None or table is None:
            return [], []
        styles = self._applied(value(table.find("{*}tblPr"), "tblStyle"), "table")
        look = table.find("{*}tblPr/{*}tblLook")
        edges = {
            edge
            for edge in _EDGES
            for own in [row if edge.endswith("Row") else cell]
            if next(own.itersiblings(own.tag, preceding=edge.startswith("first")), None) is None
            and _is_turned_on(look, edge)
        }
        parts = (part for style in styles for part in style.iterfind("{*}tblStylePr"))
        return styles, [part for part in parts if xml.attribute(part, "type") in edges]

    def _applied(self, key: str, kind: str) -> list[xml.Element]:
        known = key if key in self._styles else self._default_ids.get(kind)
        return [*self._chain(known).values()]

    def _chain(self, key: str | None) -> dict[str, xml.Element]:
        return style_chain(self._styles, key)


def style_chain(styles: dict[str, xml.Element], key: str | None) -> dict[str, xml.Element]:
    """Return a style and those that it is based on, nearest first, by their ids."""
    chain: dict[str, xml.Element] = {}
    while key and key in styles and key not in chain and len(chain) < _LONGEST_CHAIN:
        chain[key] = styles[key]
        key = value(chain[key], "basedOn")
    return chain


def _is_turned_on(look: xml.Element | None, edge: str) -> bool:
    if stated := xml.attribute(look, edge.replace("Col", "Column")):
        return stated not in _OFF
    bits = xml.attribute(look, "val")
    return not re.fullmatch("[0-9A-Fa-f]{1,4}", bits) or bool(int(bits, 16) & _EDGES[edge])


def _first_switch(layers: list[xml.Element]) -> bool | None:
    return next((on for layer in layers if (on := switch(layer, "vanish")) is not None), None)


def _conceals(mark: xml.Element) -> bool:
    return xml.local(mark) == "vanish" or xml.attribute(mark, "val").upper() == _WHITE


def _may_conceal(style: xml.Element) -> bool:
    return any(map(_conceals, style.iter("{*}vanish", "{*}color")))


def _is_shaded(properties: xml.Element) -> bool:
    """Whether these properties put a colour behind the letters, or a line around them."""
    for mark in properties.iter("{*}shd", "{*}highlight", "{*}textOutline", "{*}textFill"):
        if xml.local(mark) != "shd":
            if xml.attribute(mark, "val") not in ("none", "white"):
                return True
        elif xml.attribute(mark, "fill").upper() not in ("", "AUTO", _WHITE) or xml.attribute(
            mark, "val"
        ) not in ("", "clear", "nil"):
            return True
    return False
