"""Tells the folded content that a reader can open, such as a tab, from what is hidden for good."""

import re
from collections import defaultdict
from functools import cached_property
from string import digits

from selectolax.lexbor import LexborHTMLParser, LexborNode

from phrasemine_app.formats.readers.hiding import marks

_PANEL = re.compile(
    r"(?:^|[\s_-])(?:accordion|collapse|collapsible|tab-?(?:pane|panel|content)|tabs-panel|"
    r"carousel-item)(?:$|[\s_-])",
    re.IGNORECASE,
)
_PAGE = re.compile(r"(?:^|[\s_-])(?:(?:my)?slides?|page|step|screen)(?:$|[\s\d_-])", re.IGNORECASE)
_NEXT = re.compile(r"next|continue|weiter|siguiente|suivant|pr[oó]xim|avanti|volgende|[›»❯→]", re.I)
_SHOWN_UNASKED = re.compile(r"mathml|elementor-invisible", re.IGNORECASE)
"""A formula's second copy, and what an animation library brings in as the reader scrolls."""
_TOGGLE = re.compile(r"accordion|collaps|toggle|expand|show|reveal|Sibling|\.next\(", re.IGNORECASE)
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "popovertarget", "commandfor")
_CONTROLS = ", ".join(['a[href^="#"]', "[onclick]", *(f"[{name}]" for name in _POINTERS)])
_QUOTED_NAME = re.compile(r"""["']#?([\w-]+)["']""")
_BUTTONS = "button, [onclick], input[type=button], [role=tab], [data-toggle], [data-bs-toggle]"
_SCRIPTED = {"onclick", "aria-expanded", "data-toggle", "data-bs-toggle", *_POINTERS}
"""The attributes that make a link open its target, and not just scroll to it."""
_LOOKUP = re.compile(
    r"(?:(ById)|(ByClassName)|querySelector(?:All)?|\$|jQuery)"
    r"""\(\s*["'`](?:\w+(?=[#.]))?([#.]?[\w-]+)(?:(["']\s*\+|\$\{)|["'`])"""
)
_ADDED_CLASS = re.compile(r"""(?:classList\.(?:add|toggle)|(?:add|toggle)Class)\(\s*["']([\w-]+)""")
_MOST_ADDED_CLASSES = 100


class Disclosures:
    """The accordions, tabs, `<details>` and show buttons of one page."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self._scripts = " ".join(script.text() for script in tree.css("script"))
        self.has_scripts = bool(tree.css_first("script"))
        self.added_classes = set(_ADDED_CLASS.findall(self._scripts)[:_MOST_ADDED_CLASSES])

    def can_open(self, node: LexborNode) -> bool:
        """Whether the page gives its reader a way to show this element."""
        given = node.attributes
        classes = given.get("class") or ""
        if given.get("hidden") == "until-found" or _SHOWN_UNASKED.search(classes):
            return True
        controls = self._controls_of(node)
        if is_panel(node) and (controls or self._buttons):
            return True
        if not all(map(_only_scrolls, controls)) or (_PAGE.search(classes) and self._has_next):
            return True
        own = (f".{name}" for name in classes.split() if name not in marks.HIDING_CLASSES)
        numbered = f"#{(node.id or '').rstrip(digits)}+"
        return not self._scripted.isdisjoint([f"#{node.id}", numbered, *own])

    def is_solution(self, node: LexborNode) -> bool:
        """Whether a folded element's own names, or the label that opens it, mark a solution."""
        names = [node.id or "", *(node.attributes.get("class") or "").split()]
        controls = self._controls_of(node)
        if node.tag == "details":
            controls += [child for child in node.iter() if child.tag == "summary"]
        labels = (
            c.text(separator=" ").strip() or c.attributes.get("value") or "" for c in controls
        )
        return any(map(marks.is_solution_name, names)) or any(map(marks.is_solution_label, labels))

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
    def _buttons(self) -> list[LexborNode]:
        return self._tree.css(_BUTTONS)

    @cached_property
    def _has_next(self) -> bool:
        """Whether a script can turn the page when the reader presses a button such as "Next"."""
        words = (f"{b.text(deep=False)} {b.attributes.values()}" for b in self._buttons)
        return self.has_scripts and any(map(_NEXT.search, words))

    @cached_property
    def _scripted(self) -> set[str]:
        """The `#id`s and `.class`es that scripts look up, if the page has something to press.

        A name that a script completes with a number, as in `"page" + n`, ends in `+`.
        """
        return {
            ("#" if by_id else "." if by_class else "") + name + ("+" if numbered else "")
            for by_id, by_class, name, numbered in _LOOKUP.findall(self._scripts)
            if self._buttons
        }


def is_panel(node: LexborNode) -> bool:
    """Whether a style sheet that we do not have, such as Bootstrap's, may fold this element."""
    given = node.attributes
    return given.get("role") == "tabpanel" or bool(_PANEL.search(given.get("class") or ""))


def _only_scrolls(control: LexborNode) -> bool:
    given = control.attributes
    return len(given.get("href") or "") > 1 and _SCRIPTED.isdisjoint(given)


def _is_toggle(node: LexborNode) -> bool:
    """Whether this is a control, or the heading of one, that opens the element after it."""
    given = node.attributes
    if any(name in given for name in ("href", *_POINTERS)) and given.get("href") != "#":
        return False
    names = f"{given.get('class') or ''} {given.get('onclick') or ''}"
    pressed = node.tag in ("button", "a") or "onclick" in given or "header" in names
    return "aria-expanded" in given or (pressed and bool(_TOGGLE.search(names)))
