"""Tells the folded content that a reader can open, such as a tab, from what is hidden for good."""

import re
from collections import defaultdict
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from phrasemine_app.formats.readers.hiding import marks

_PANEL = re.compile(
    r"(?:^|[\s_-])(?:accordion|collapse|collapsible|tab-?(?:pane|panel|content)|tabs-panel|"
    r"carousel-item|(?:my)?slides?|mathml)(?:$|[\s_-])",
    re.IGNORECASE,
)
_TOGGLE = re.compile(r"accordion|collaps|toggle|expand|show|reveal|Sibling|\.next\(", re.IGNORECASE)
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "popovertarget", "commandfor")
_CONTROLS = ", ".join(['a[href^="#"]', "[onclick]", *(f"[{name}]" for name in _POINTERS)])
_QUOTED_NAME = re.compile(r"""["']#?([\w-]+)["']""")
_LOOKUP = re.compile(
    r"""(?:(ById)|(ByClassName)|querySelector(?:All)?|\$|jQuery)\(\s*["']([#.]?[\w-]+)["']"""
)


class Disclosures:
    """The accordions, tabs, `<details>` and show buttons of one page."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree

    def can_open(self, node: LexborNode) -> bool:
        """Whether the page gives its reader a way to show this element."""
        given = node.attributes
        classes = given.get("class") or ""
        if given.get("hidden") == "until-found" or given.get("role") == "tabpanel":
            return True
        if _PANEL.search(classes) or self._controls_of(node):
            return True
        own = (f".{name}" for name in classes.split() if name not in marks.HIDING_CLASSES)
        return not self._scripted.isdisjoint([f"#{node.id}", *own])

    def is_solution(self, node: LexborNode) -> bool:
        """Whether a folded element's own names, or the label that opens it, mark a solution."""
        names = [node.id or "", *(node.attributes.get("class") or "").split()]
        controls = self._controls_of(node)
        if node.tag == "details":
            controls += [child for child in node.iter() if child.tag == "summary"]
        labels = (
            c.text(separator=" ").strip() or c.attributes.get("value") or "" for c in controls
        )
        return any(map(marks.is_mark, names)) or any(map(marks.is_mark, labels))

    def _controls_of(self, node: LexborNode) -> list[LexborNode]:
        controls = self._controls.get(node.id or "", [])[:5]
        before = node.prev
        while before is not None and not before.is_element_node:
            before = before.prev
        # A box that opens when it is pressed has its label first, and then what it shows.
        box = node.parent.attributes.get("onclick") if node.parent else None
        if before is not None and (_is_toggle(before) or _TOGGLE.search(box or "")):
            controls.append(before)
        return controls

    @cached_property
    def _controls(self) -> dict[str, list[LexborNode]]:
        """The links and buttons that name each id."""
        controls = defaultdict(list)
        for control in self._tree.css(_CONTROLS):
            given = control.attributes
            named = " ".join(given.get(name) or "" for name in ("href", *_POINTERS)).split()
            for name in named + _QUOTED_NAME.findall(given.get("onclick") or ""):
                if name := name.removeprefix("#"):
                    controls[name].append(control)
        return controls

    @cached_property
    def _scripted(self) -> set[str]:
        """The `#id`s and `.class`es that scripts look up, if the page has something to press."""
        if not self._tree.css_first("button, [onclick], input[type=button]"):
            return set()
        scripts = " ".join(script.text() for script in self._tree.css("script"))
        return {
            ("#" if by_id else "." if by_class else "") + name
            for by_id, by_class, name in _LOOKUP.findall(scripts)
        }


def is_panel(node: LexborNode, classes: str) -> bool:
    """Whether a style sheet that we do not have, such as Bootstrap's, may fold this element."""
    return node.tag == "details" or bool(classes and _PANEL.search(classes))


def _is_toggle(node: LexborNode) -> bool:
    """Whether this is a control, or the heading of one, that opens the element after it."""
    given = node.attributes
    if any(name in given for name in ("href", *_POINTERS)) and given.get("href") != "#":
        return False
    names = f"{given.get('class') or ''} {given.get('onclick') or ''}"
    pressed = node.tag in ("button", "a") or "onclick" in given or "header" in names
    return "aria-expanded" in given or (pressed and bool(_TOGGLE.search(names)))
