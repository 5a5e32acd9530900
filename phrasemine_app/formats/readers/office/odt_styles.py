"""Resolves an OpenDocument text's styles into how each paragraph, span and list is set."""

import re
from typing import NamedTuple

from phrasemine_app.formats import xml
from phrasemine_app.formats.readers.office import fonts
from phrasemine_app.formats.readers.office.flow import Look, ParagraphKind
from phrasemine_app.formats.readers.office.numbering import DEEPEST, Level

OUTLINE = "outline-style"
"""Stands for the name of the list style that numbers the headings."""
_LONGEST_CHAIN = 100
_KINDS: dict[str, ParagraphKind] = {
    "Title": "title",
    "Quotations": "quote",
    "Source_20_Code": "listing",
    **dict.fromkeys(("Preformatted_20_Text", "HTML_20_Preformatted"), "code"),
}


class Style(NamedTuple):
    names: tuple[str, ...]
    """Its own name, and then those of the styles that it is based on."""
    properties: dict[str, str]

    @property
    def kind(self) -> ParagraphKind:
        return next((_KINDS[name] for name in self.names[:2] if name in _KINDS), "paragraph")

    @property
    def is_navigation(self) -> bool:
        return any(re.fullmatch(r"Contents_20_\d+", name) for name in self.names[:2])

    def over(self, look: Look, font: str) -> tuple[Look, str]:
        """Return the look and font that this style gives to text that had these."""
        given = self.properties
        if weight := given.get("font-weight"):
            look = look._replace(bold=weight in ("bold", "600", "700", "800", "900"))
        if slant := given.get("font-style"):
            look = look._replace(italic=slant != "normal")
        if line := given.get("text-underline-style"):
            look = look._replace(underlined=line != "none" and not look.href)
        if line := given.get("text-line-through-style"):
            look = look._replace(struck=line != "none")
        if position := given.get("text-position"):
            is_raised = re.match(r"super|0*[1-9]", position)
            is_lowered = re.match(r"sub|-0*[1-9]", position)
            look = look._replace(script="sup" if is_raised else "sub" if is_lowered else "")
        if face := given.get("font-name"):
            look, font = look._replace(monospaced=fonts.is_monospaced(face)), face
        return look, font


class Styles:
    def __init__(self, roots: list[xml.Element]) -> None:
        self._elements: dict[tuple[str, str], xml.Element] = {}
        self._faces: dict[str, str] = {}
        self._resolved: dict[tuple[str, str], Style] = {}
        self.lists: dict[str, dict[int, Level]] = {}
        for root in roots:
            for element in root.iter(
                "{*}style", "{*}font-face", "{*}list-style", "{*}outline-style"
            ):
                tag, name = xml.local(element), xml.attribute(element, "name")
                if tag == "style":
                    self._elements[xml.attribute(element, "family"), name] = element
                elif tag == "font-face":
                    self._faces[name] = xml.attribute(element, "font-family")
                else:
                    levels = {_depth(level): _level(level) for level in element}
                    keys = (name, OUTLINE) if tag == OUTLINE else (name,)
                    self.lists |= dict.fromkeys(filter(None, keys), levels)

    def of(self, element: xml.Element, family: str) -> Style:
        name = xml.attribute(element, "style-name")
        if (family, name) not in self._resolved:
            self._resolved[family, name] = self._resolve(family, name)
        return self._resolved[family, name]

    def _resolve(self, family: str, name: str) -> Style:
        names: list[str] = []
        properties: dict[str, str] = {}
        while name and len(names) < _LONGEST_CHAIN:
            names.append(name)
            style = self._elements.get((family, name), self._elements.get(("", name)))
            if style is None:
                break
            holders = [style, *style.iterchildren("{*}text-properties", "{*}graphic-properties")]
            own = {str(k).rpartition("}")[2]: str(v) for each in holders for k, v in each.items()}
            if face := own.get("font-name") or own.get("font-family"):
                own["font-name"] = self._faces.get(face) or face
            properties = own | properties
            name = own.get("parent-style-name", "")
        return Style(tuple(names), properties)


def _depth(level: xml.Element) -> int:
    return min(max(xml.number(level, "level") - 1, 0), DEEPEST)


def _level(level: xml.Element) -> Level:
    if xml.local(level) not in ("list-level-style-number", "outline-level-style"):
        return Level()
    given, last = xml.attribute(level, "num-format"), _depth(level) + 1
    first = max(last - max(xml.number(level, "display-levels"), 1), 0) + 1
    numbers = ".".join(f"%{at}" for at in range(first, last + 1)) if given else ""
    start = xml.number(level, "start-value") if xml.attribute(level, "start-value") else 1
    return Level(
        given if given in ("a", "A", "i", "I") else "1" if given else "none",
        xml.attribute(level, "num-prefix") + numbers + xml.attribute(level, "num-suffix"),
        start,
    )
