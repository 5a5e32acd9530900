"""Takes hidden and deleted content out of the XML of an OpenDocument text or presentation."""

from typing import NamedTuple

from phrasemine_app.formats import xml
from phrasemine_app.formats.document import Withheld
from phrasemine_app.formats.readers.hiding import marks
from phrasemine_app.formats.readers.hiding.word import MOST_PARAGRAPHS_ON_A_PAGE

_FAMILIES = {
    **dict.fromkeys(("p", "h"), "paragraph"),
    **dict.fromkeys(("span", "a"), "text"),
    **{name: name for name in ("section", "table", "table-row", "table-cell")},
}
_DRAWINGS = {"frame", "custom-shape", "g", "rect", "ellipse"}
_UNSEEN = ("none", "printer")
_BLANK = ("", "transparent", "#ffffff")
_LONGEST_CHAIN = 100


class _Appearance(NamedTuple):
    """What a style says of whether text can be seen. None is for what it leaves as it is."""

    hidden: bool | None = None
    white: bool | None = None
    shaded: bool | None = None
    solution: bool | None = None

    def over(self, outer: "_Appearance") -> "_Appearance":
        return _Appearance(*(b if a is None else a for a, b in zip(self, outer, strict=True)))


def remove_hidden(body: xml.Element, styles: list[xml.Element]) -> set[Withheld]:
    """Remove what is not shown of a body, and say what kinds there were."""
    pruner = _Pruner(styles)
    pruner.prune(body, _Appearance(shaded=any(map(_has_page_colour, styles))))
    # Headers and footers are not read, but the file still holds what they hide.
    for page in (page for root in styles for page in root.iter("{*}master-page")):
        pruner.prune(page, _Appearance(shaded=True))
    return pruner.withheld


def remove_hidden_shapes(roots: list[xml.Element]) -> bool:
    """Remove the shapes and layers that a presentation hides, and say whether there were any."""
    layers = {
        xml.attribute(layer, "name")
        for root in roots
        for layer in root.iter("{*}layer")
        if xml.attribute(layer, "display") in _UNSEEN
    }
    hidden = [
        shape
        for root in roots
        for page in root.iter("{*}page", "{*}master-page")
        for shape in page.iterdescendants()
        if xml.local(shape) != "layer"
        and (xml.attribute(shape, "display") in _UNSEEN or xml.attribute(shape, "layer") in layers)
    ]
    for shape in hidden:
        xml.remove(shape)
    return bool(hidden)


class _Pruner:
    def __init__(self, roots: list[xml.Element]) -> None:
        self.withheld: set[Withheld] = set()
        self._styles = {
            (xml.attribute(style, "family"), xml.attribute(style, "name")): style
            for root in roots
            for style in root.iter("{*}style", "{*}default-style")
        }
        self._looks: dict[tuple[str, str], _Appearance] = {}
        self._backed = 0
        """How many more paragraphs may lie over the last drawing that is behind the text."""

    def prune(self, element: xml.Element, outer: _Appearance) -> None:
        tag = xml.local(element)
        look = outer
        if tag in _FAMILIES:
            look = self._look(_FAMILIES[tag], xml.attribute(element, "style-name")).over(outer)
        elif tag in _DRAWINGS:
            look = _Appearance(shaded=True)
        self._follow_backdrop(element, tag)
        unseen = look.hidden or (look.white and not (look.shaded or self._backed > 0))
        anchored = tag == "note" or tag in _DRAWINGS
        if tag == "annotation":
            self._drop(element, "comments")
        elif look.solution:
            self._drop(element, "solutions")
        elif tag == "deletion" or _is_hidden(element, tag) or (outer.hidden and anchored):
            self._drop(element, "hidden")
        else:
            if unseen:
                if any(map(str.strip, [element.text or "", *(c.tail or "" for c in element)])):
                    self.withheld.add("hidden")
                element.text = None
            for child in element:
                self.prune(child, look)
                if unseen:
                    child.tail = None

    def _follow_backdrop(self, element: xml.Element, tag: str) -> None:
        key = xml.attribute(element, "style-name")
        if tag in _DRAWINGS and self._has("graphic", key, "run-through", "background"):
            self._backed = MOST_PARAGRAPHS_ON_A_PAGE
        elif tag in ("p", "h") and not self._has("paragraph", key, "break-before", "page"):
            self._backed -= 1
        elif tag in ("p", "h", "soft-page-break"):
            self._backed = 0

    def _has(self, family: str, key: str, name: str, value: str) -> bool:
        """Whether a style itself sets a property to this value."""
        style = self._styles.get((family, key))
        return style is not None and any(xml.attribute(group, name) == value for group in style)

    def _drop(self, element: xml.Element, kind: Withheld) -> None:
        for record in list(element.iter("{*}creator", "{*}date")):  # who made it, and when
            record.text = None
        text = "".join(map(str, element.itertext())) + xml.attribute(element, "string-value")
        if text.strip() or next(element.iter("{*}image", "{*}object"), None) is not None:
            self.withheld.add(kind)
        element.text = None
        del element[:]

    def _look(self, family: str, name: str) -> _Appearance:
        if (family, name) not in self._looks:
            look, key = _Appearance(), name
            for _ in range(_LONGEST_CHAIN):
                style = self._styles.get((family, key), self._styles.get(("", key)))
                if style is not None:
                    look = look.over(_own_appearance(style))
                if not key:  # the family's default style, which has no name
                    break
                key = xml.attribute(style, "parent-style-name")
            self._looks[family, name] = look
        return self._looks[family, name]


def _own_appearance(style: xml.Element) -> _Appearance:
    font = style.find("{*}text-properties")
    display, colour = xml.attribute(font, "display"), xml.attribute(font, "color").lower()
    if xml.attribute(style.find("{*}table-properties"), "display") == "false":
        display = "none"
    return _Appearance(
        display != "true" if display else None,
        colour == "#ffffff" if colour else None,
        any(map(_is_shaded, style)) or None,
        marks.is_solution_style(xml.attribute(style, "name")) or None,
    )


def _is_hidden(element: xml.Element, tag: str) -> bool:
    """Whether an element is hidden by itself. A condition that is not known to fail hides it."""
    if tag in ("p", "h"):
        return any(map(_holds, element.iter("{*}hidden-paragraph")))
    if tag == "hidden-text":
        return _holds(element)
    display = xml.attribute(element, "display")
    if display == "condition":
        return _holds(element)
    return display in _UNSEEN or xml.attribute(element, "visibility") == "collapse"


def _holds(field: xml.Element) -> bool:
    condition = xml.attribute(field, "condition").rpartition(":")[2].strip().lower()
    stated = xml.attribute(field, "is-hidden")
    return stated == "true" if stated else condition not in ("0", "false")


def _is_shaded(properties: xml.Element) -> bool:
    return (
        xml.attribute(properties, "background-color").lower() not in _BLANK
        or xml.attribute(properties, "fill") not in ("", "none")
        or bool(xml.attribute(properties.find("{*}background-image"), "href"))
    )


def _has_page_colour(root: xml.Element) -> bool:
    return any(
        map(_is_shaded, root.iter("{*}page-layout-properties", "{*}drawing-page-properties"))
    )
