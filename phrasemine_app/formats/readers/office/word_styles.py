"""Resolves a Word document's styles and numbering into how each paragraph and run is set."""

import re
from collections import defaultdict
from typing import NamedTuple

from phrasemine_app.formats import xml
from phrasemine_app.formats.readers.hiding.word import style_chain, switch, value
from phrasemine_app.formats.readers.office import fonts
from phrasemine_app.formats.readers.office.flow import PLAIN, Look, Marker, ParagraphKind
from phrasemine_app.formats.readers.office.numbering import DEEPEST, Count, Level

_CODE = re.compile(r"source ?code|\bcode\b|preformatted|verbatim")
_NAVIGATION = re.compile(r"toc |table of figures|index \d")
_KINDS: dict[str, ParagraphKind] = {
    "title": "title",
    "source code": "listing",
    **dict.fromkeys(("quote", "intense quote", "block text"), "quote"),
}
_TOKENS = {
    **dict.fromkeys(("keywordtok", "controlflowtok", "importtok"), "k"),
    **dict.fromkeys(("stringtok", "chartok", "verbatimstringtok", "specialstringtok"), "s"),
    **dict.fromkeys(("decvaltok", "basentok", "floattok"), "m"),
    "commenttok": "c",
    "builtintok": "nb",
    "functiontok": "nf",
}
"""The character styles with which Pandoc colours code."""
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
_NUMBER_STYLES = {
    **{"bullet": "", "none": "none", "decimalZero": "01", "lowerLetter": "a", "upperLetter": "A"},
    **{"lowerRoman": "i", "upperRoman": "I"},
}


class Type(NamedTuple):
    look: Look = PLAIN
    font: str = ""


class Style(NamedTuple):
    """What a paragraph is, by its style and its own properties."""

    key: str = ""
    kind: ParagraphKind = "paragraph"
    depth: int = 0
    is_navigation: bool = False
    list_id: str = ""
    level: int | None = None


class Styles:
    def __init__(self, roots: list[xml.Element]) -> None:
        held = (style for root in roots for style in root.iterfind("{*}style"))
        self._elements = {xml.attribute(style, "styleId"): style for style in held}
        self._paragraphs: dict[str, Style] = {}
        self._types: dict[tuple[str, str], Type] = {}

    def paragraph(self, properties: xml.Element | None) -> Style:
        key = value(properties, "pStyle")
        if key not in self._paragraphs:
            style = Style(key)
            for element in self._lineage(key):
                style = _named(_shaped(style, element.find("{*}pPr")), _name(element))
            self._paragraphs[key] = style
        return _shaped(self._paragraphs[key], properties)

    def run(self, paragraph: Style, properties: xml.Element | None) -> Type:
        keys = paragraph.key, value(properties, "rStyle")
        if keys not in self._types:
            found = Type()
            # What a heading's or a quotation's style sets, its element shows.
            outer = self._lineage(keys[0]) if paragraph.kind == "paragraph" else []
            for element in [*outer, *self._lineage(keys[1])]:
                look, font = _set(found, element.find("{*}rPr"))
                name = _name(element)
                is_code = look.monospaced or bool(_CODE.search(name))
                found = Type(look._replace(monospaced=is_code, token=_TOKENS.get(name, "")), font)
            self._types[keys] = found
        return _set(self._types[keys], properties)

    def _lineage(self, key: str) -> list[xml.Element]:
        """A style after those that it is based on."""
        return [*style_chain(self._elements, key).values()][::-1]


def _name(style: xml.Element) -> str:
    # Word translates the ids of its built-in styles, but not their names.
    return value(style, "name").lower()


def _named(style: Style, name: str) -> Style:
    style = style._replace(is_navigation=bool(_NAVIGATION.match(name)))
    if level := re.fullmatch(r"heading ([1-9])", name):
        return style._replace(kind="heading", depth=int(level[1]))
    if name in _KINDS or _CODE.search(name):
        return style._replace(kind=_KINDS.get(name, "code"))
    return style._replace(kind="paragraph") if style.kind == "title" else style


def _shaped(style: Style, properties: xml.Element | None) -> Style:
    for element in () if properties is None else properties:
        tag = xml.local(element)
        if tag == "outlineLvl" and 0 <= (level := xml.number(element, "val")) < 9:
            style = style._replace(kind="heading", depth=level + 1)
        elif tag == "outlineLvl" and style.kind == "heading":
            style = style._replace(kind="paragraph", depth=0)
        elif tag == "numPr":
            style = style._replace(list_id=value(element, "numId") or style.list_id)
            if (given := element.find("{*}ilvl")) is not None:
                style = style._replace(level=min(max(xml.number(given, "val"), 0), DEEPEST))
    return style


def _set(inherited: Type, properties: xml.Element | None) -> Type:
    look, font = inherited
    for element in () if properties is None else properties:
        match tag := xml.local(element):
            case "b":
                look = look._replace(bold=bool(switch(properties, tag)))
            case "i":
                look = look._replace(italic=bool(switch(properties, tag)))
            case "strike" | "dstrike" if switch(properties, tag) or tag == "strike":
                look = look._replace(struck=bool(switch(properties, tag)))
            case "u":
                look = look._replace(underlined=xml.attribute(element, "val") not in ("", "none"))
            case "vertAlign":
                look = look._replace(script=_SCRIPTS.get(xml.attribute(element, "val"), ""))
            case "rFonts" if face := xml.attribute(element, "ascii"):
                look, font = look._replace(monospaced=fonts.is_monospaced(face)), face
    return Type(look, font)


class Numbering:
    """Counts a document's numbered paragraphs in their order (ECMA-376 Part 1, 17.9)."""

    def __init__(self, roots: list[xml.Element]) -> None:
        def by_id(tag: str) -> dict[str, xml.Element]:
            found = (element for root in roots for element in root.iterfind(f"{{*}}{tag}"))
            return {xml.attribute(element, f"{tag}Id"): element for element in found}

        self._instances, self._definitions = by_id("num"), by_id("abstractNum")
        self._by_style = {value(each, "styleLink"): key for key, each in self._definitions.items()}
        self._counts: defaultdict[str, Count] = defaultdict(Count)
        self._lists: dict[str, _List] = {}

    def marker(self, style: Style) -> Marker | None:
        if style.list_id in ("", "0"):
            return None
        if style.list_id not in self._lists:
            self._lists[style.list_id] = self._list(style.list_id)
        count, levels, by_style, restarts = self._lists[style.list_id]
        level = by_style.get(style.key, 0) if style.level is None else style.level
        if level in restarts:
            count.resume(level, restarts.pop(level))
        return count.advance(levels, level, spelled=style.kind == "heading")

    def _list(self, key: str) -> "_List":
        instance = self._instances.get(key)
        name = value(instance, "abstractNumId")
        if linked := value(self._definitions.get(name), "numStyleLink"):
            name = self._by_style.get(linked, name)
        # The instances of one definition count on from one another.
        found = _List(self._counts[name], {}, {}, {})
        for holder in (self._definitions.get(name), instance):
            for element in () if holder is None else holder.iter("{*}lvl", "{*}startOverride"):
                if xml.local(element) == "lvl":
                    found.levels[level := xml.number(element, "ilvl")] = _level(element)
                    found.by_style[value(element, "pStyle") or "-"] = min(max(level, 0), DEEPEST)
                else:
                    level = xml.number(element.getparent(), "ilvl")
                    found.restarts[level] = xml.number(element, "val")
        return found


class _List(NamedTuple):
    counted: Count
    levels: dict[int, Level]
    by_style: dict[str, int]
    """The level that each paragraph style is tied to."""
    restarts: dict[int, int]
    """The number at which each level starts when it is first used."""


def _level(element: xml.Element) -> Level:
    restart = element.find("{*}lvlRestart")
    return Level(
        number_style(xml.attribute(element.find(".//{*}numFmt"), "val")),
        value(element, "lvlText"),
        xml.number(element.find("{*}start"), "val"),
        DEEPEST if restart is None else xml.number(restart, "val") - 1,
        bool(switch(element, "isLgl")),
    )


def number_style(name: str) -> str:
    """Return the style of a `numFmt`. Other scripts' numerals and number words become digits."""
    return _NUMBER_STYLES.get(name, "1")
