"""The CSS cascade, for the few properties that can put text out of sight."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode
from tinycss2.color3 import parse_color

from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.readers.hiding.selectors import select

Style = dict[str, str]
"""Values by property, in lower case. A colour is `#rrggbb` or `transparent`."""

_Declared = tuple[Style, Style]
"""The normal declarations and the important ones."""

WHITE = "#ffffff"
_OFFSETS = ("left", "top", "right", "margin-left", "margin-top", "text-indent")
_SIZES = ("height", "max-height", "width", "max-width")
_PROPERTIES = {
    *("display", "visibility", "content-visibility", "opacity", "font-size", "color", "background"),
    *("overflow", "position", "transform", "clip", "clip-path", "animation", "mso-hide"),
    "transition",
    *_OFFSETS,
    *_SIZES,
}
_ALIASES = {
    **dict.fromkeys(("background-color", "background-image"), "background"),
    **dict.fromkeys(("overflow-x", "overflow-y"), "overflow"),
    "animation-name": "animation",
    "font": "font-size",
}
_ZERO = re.compile(r"(?:0++\.?0*+|\.0+)(?:[a-z]*|%)")
_TINY = re.compile(r"(?:0?\.\d+|1)p[xt]")
_FAR_OFF = re.compile(r"-\d{4,}(?:\.\d+)?p[xt]|-\d{3,}(?:\.\d+)?(?:r?em|vw|vh)")
_CLIPPED = re.compile(r"rect\((?:[01](?:px)?[, ]*){4}\)|inset\((?:50|100)%\)|circle\(0\w*\)")
_STATE = re.compile(
    r":(?:hover|focus(?:-within|-visible)?|active|checked|target)\b|"
    r"\.(?:is-)?(?:active|show|shown|open|opened|visible|expanded|current|present|selected|in)"
    r"(?![\w-])|\[(?:open|aria-(?:expanded|selected))[^\]]*\]"
)
"""The part of a selector that comes true when a reader points at something or opens it."""
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,\s*(.*))?\)")
_MOST_MATCHING = 100_000_000
"""Selectors times elements: each selector is tried on the whole page."""
_DAMAGED = "A style nests too deeply or has an impossible number. Correct or remove it."
_MOST_NESTING = 8
_MOST_IMPORTS = 20
_IMPORT = re.compile(r"""@import\s*(?:url\()?["']?([^"'()\s;]+)["']?\)?([^;@]*);""")


class Rule(NamedTuple):
    selector: str
    specificity: tuple[int, int, int]
    normal: Style
    important: Style
    conditional: bool
    """Whether it holds only on some screens."""


class Cascade:
    """The style that a page's sheets and `style` attributes give to each of its elements."""

    def __init__(self, tree: LexborHTMLParser, sheets: Iterable[str], states: set[str]) -> None:
        """`states` are the classes that the page's scripts add to its elements."""
        state = re.compile("|".join([_STATE.pattern, *(rf"\.{name}(?![\w-])" for name in states)]))
        self._loaded: defaultdict[int, list[_Declared]] = defaultdict(list)
        self._opened: defaultdict[int, list[_Declared]] = defaultdict(list)
        rules = [rule for sheet in sheets for rule in _parse_sheet(sheet)]
        if (
            rules
            and sum(1 + rule.selector.count(" ") for rule in rules) * len(tree.css("*"))
            > _MOST_MATCHING
        ):
            raise ReadError("The page has too many style rules for its size. Split it up.")
        for rule in sorted(rules, key=lambda rule: rule.specificity):
            declared = (rule.normal, rule.important)
            at_rest = state.sub("", rule.selector)
            changes = rule.conditional or at_rest != rule.selector
            for node in () if rule.conditional else select(tree, rule.selector):
                self._loaded[node.mem_id].append(declared)
                if not changes:
                    self._opened[node.mem_id].append(declared)
            # A selector that ends in a bare state, such as `.active`, would match every element.
            if changes and at_rest[-1:] not in " >+~":
                in_any_state = state.sub(":is(*)", rule.selector)
                showing = (_showing(rule.normal), _showing(rule.important))
                for node in select(tree, in_any_state) if any(showing) else ():
                    self._opened[node.mem_id].append(showing)

    def style(self, node: LexborNode, inline: str | None, opened: bool = False) -> Style:
        """The style as the page loads, or, if `opened`, with all shown that its rules can show."""
        layers = (self._opened if opened else self._loaded).get(node.mem_id, [])
        if inline:
            layers = [*layers, _parse_inline(inline)]
        style: Style = {}
        for importance in (0, 1) if layers else ():
            for layer in layers:
                style |= layer[importance]
        return style


def with_variables(style: Style, inherited: Style) -> tuple[Style, Style]:
    """Return a style with each `var()` looked up, and the variables that its children inherit."""
    own = {name: value for name, value in style.items() if name.startswith("--")}
    variables = inherited | own if own else inherited
    resolved = {}
    for name in style.keys() - own.keys():
        value = style[name]
        for _ in range(_MOST_NESTING):
            if not (used := _VARIABLE.fullmatch(value)):
                break
            value = variables.get(used[1]) or used[2] or value
        resolved[name] = colour(value) if name in ("color", "background") else value
    return resolved, variables


def hides_box(style: Style) -> bool:
    """Whether a style takes an element out of sight with all that is in it."""
    if style.get("display") == "none" or style.get("content-visibility") == "hidden":
        return True
    if style.get("mso-hide") == "all":
        return True
    if style.get("animation", "none") != "none":  # it fades or slides in
        return False
    flat = any(_ZERO.fullmatch(style.get(name, "")) for name in _SIZES)
    return bool(
        _ZERO.fullmatch(style.get("opacity", ""))
        or (flat and style.get("overflow") in ("hidden", "clip"))
        or style.get("transform") == "scale(0)"
        or any(_FAR_OFF.fullmatch(style.get(name, "")) for name in _OFFSETS)
        or _CLIPPED.fullmatch(style.get("clip") or style.get("clip-path", ""))
    )


def is_unreadable(font_size: str, inherited: bool) -> bool:
    """Whether type of this size is too small to see, given whether that of its parent is."""
    if _ZERO.fullmatch(font_size) or _TINY.fullmatch(font_size):
        return True
    return inherited and bool(re.fullmatch(r"[\d.]+(?:em|ex|%)|inherit|smaller|larger|", font_size))


@lru_cache(1024)
def colour(value: str) -> str:
    """A colour in one spelling, or `value` itself if it is something else, such as a picture."""
    # A number with an exponent can overflow, and no author writes a colour so.
    plain = 0 < len(value) < 100 and not re.search(r"\(.*\de[\d+]", value)
    parsed = parse_color(value) if plain else None
    if parsed is None or isinstance(parsed, str):
        return "transparent" if value in ("none", "initial") else value
    if not parsed.alpha:
        return "transparent"
    return "#" + "".join(f"{round(min(max(part, 0), 1) * 255):02x}" for part in parsed[:3])


def is_for_screens(media: str) -> bool | None:
    """Whether a media query holds on every screen or on none. None if that depends."""
    queries = [" ".join(query.lower().split()) for query in media.split(",")]
    if {"", "all", "screen", "only screen", "not print"} & set(queries):
        return True
    return None if any("(" in query and "print" not in query for query in queries) else False


def with_imports(sheet: str, load: Callable[[str], str]) -> str:
    """A style sheet after those that it imports for screens."""
    imports = _IMPORT.findall(sheet)[:_MOST_IMPORTS]
    return "\n".join([*(load(name) for name, media in imports if is_for_screens(media)), sheet])


def _showing(style: Style) -> Style:
    """The declarations that cannot hide anything."""
    return {
        name: value
        for name, value in style.items()
        if not hides_box({name: value}) and value not in ("hidden", "0", "transparent")
    }


@lru_cache(8)  # the pages of a book share their sheets
def _parse_sheet(sheet: str) -> list[Rule]:
    try:
        return list(_rules(tinycss2.parse_stylesheet(sheet, True, True), "", False, 0))
    except (RecursionError, ValueError):
        raise ReadError(_DAMAGED) from None


def _rules(nodes: list[Any], parent: str, conditional: bool, depth: int) -> Iterator[Rule]:
    for node in nodes if depth < _MOST_NESTING else ():
        if node.type == "at-rule" and node.content is not None:
            holds: bool | None = node.lower_at_keyword in ("supports", "layer")
            if node.lower_at_keyword == "media":
                holds = is_for_screens(tinycss2.serialize(node.prelude))
            if holds is not False:
                inner = tinycss2.parse_blocks_contents(node.content, True, True)
                yield from _rules(inner, parent, conditional or not holds, depth + 1)
        elif node.type == "qualified-rule":
            inner = tinycss2.parse_blocks_contents(node.content, True, True)
            normal, important = _declarations(inner)
            selectors = [_nested(selector, parent) for selector in _selectors(node.prelude)]
            for selector in selectors if normal or important else ():
                yield Rule(selector, _specificity(selector), normal, important, conditional)
            yield from _rules(inner, ", ".join(selectors)[:2000], conditional, depth + 1)


def _selectors(prelude: list[Any]) -> list[str]:
    selectors = [""]
    for token in prelude:
        if token == ",":
            selectors.append("")
        else:
            selectors[-1] += token.serialize()
    # An HTML parser keeps the prefix of XHTML's `epub:type` as part of the attribute's name.
    return [re.sub(r"\[(\w+)\|(?!=)", r"[\1\\:", selector.strip()) for selector in selectors]


def _nested(selector: str, parent: str) -> str:
    if not parent:
        return selector
    outer = f":is({parent})" if "," in parent else parent
    return (selector if "&" in selector else f"& {selector}").replace("&", outer, 2)


def _specificity(selector: str) -> tuple[int, int, int]:
    bare = re.sub(r"\[[^\[\]]*\]", ".a", re.sub(r":(?:not|is|has)\(|:where\([^()]*", " ", selector))
    signs = re.findall(r"([#.:]?)[\w-]+", bare)
    return signs.count("#"), signs.count(".") + signs.count(":"), signs.count("")


@lru_cache(4096)
def _parse_inline(style: str) -> _Declared:
    try:
        return _declarations(tinycss2.parse_blocks_contents(style, True, True))
    except (RecursionError, ValueError):
        raise ReadError(_DAMAGED) from None


def _declarations(nodes: list[Any]) -> _Declared:
    styles: _Declared = ({}, {})
    for node in nodes:
        if node.type != "declaration":
            continue
        name = _ALIASES.get(node.lower_name, node.lower_name)
        if name not in _PROPERTIES and not name.startswith("--"):
            continue
        style, value = styles[node.important], tinycss2.serialize(node.value).strip().lower()
        if node.lower_name == "font":
            sizes = (t for t in node.value if t.type in ("dimension", "percentage") or _is_zero(t))
            value = next((size.serialize() for size in sizes), "medium")
        elif name == "background":
            # A picture and a colour are declared apart, and either one may be what is seen.
            if name in style and (colour(value) == "transparent" or "(" in style[name]):
                continue
            value = colour(value)
        elif name == "color":
            value = "#000000" if value == "initial" else colour(value)
        style[name] = value
    return styles


def _is_zero(token: Any) -> bool:
    return bool(token.type == "number" and not token.value)
