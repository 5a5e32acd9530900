"""Takes out of a parsed page all that it hides, comments on or marks as a solution.

All HTML comes this way before it is read or drawn, so that its text and its page cannot disagree.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from phrasemine_app.formats.document import Withheld
from phrasemine_app.formats.markup.parsing import is_note, notes_under, remove
from phrasemine_app.formats.readers.hiding import css, marks
from phrasemine_app.formats.readers.hiding.disclosure import Disclosures, is_panel
from phrasemine_app.formats.readers.hiding.regions import SolutionRegions

SheetLoader = Callable[[str], str]
"""Gives the text of the style sheet at a URL."""

_UNRENDERED = {"script", "style", "template", "noscript", "title"}
_MEDIA = {"img", "svg", "iframe", "video", "audio", "embed", "object", "canvas"}
_FOR_SCREEN_READERS = {
    *("sr-only", "visually-hidden", "visuallyhidden", "screenreader-only", "screen-reader-text"),
    *("accesshide", "sr"),
}
_SHOWN_ON_SOME_SCREENS = re.compile(r"\b(?:d-(?:sm|md|lg|x+l)-|(?:sm|md|lg|2?xl):)(?!none|hidden)")
_NAVIGATION_ROLES = {"navigation", "search", "banner", "contentinfo", "menu", "menubar"}
_NAVIGATION_NAME = re.compile(r"(?:^|[\s_-])(?:nav|navbar|menu|skip|cookie)(?:$|[\s_-])")
_TOOL_COMMENT = re.compile(
    r"\[(?:if|endif)\b|\?|\[CDATA|(?:Start|End)Fragment|/?wp:|saved from url|"
    r"(?:prettier|markdownlint|vale|cspell)\b|#(?:end)?region\b|"
    r"(?:more|toc|tocstop)$",
    re.IGNORECASE,
)
_LAYOUT_COMMENT = re.compile(
    # A few words that name a part of the page, such as "Main content" or "End of the banner".
    r"[\s=*-]*+(?:(?:/|end )[\w .#-]{0,30}|(?:[\w.#&-]+ ){0,3}(?:header|footer|head|body|main|"
    r"content|nav|navbar|navigation|menu|sidebar|banner|hero|logo|section|container|wrapper|row|"
    r"column|card|modal|form|button|link|title|question|tag|meta|css|js|javascript|jquery|"
    r"bootstrap|script|style|stylesheet|font|icon|favicon|analytic)s?(?: (?:start|begin|end)s?)?)"
    r"[\s=*-]*+$",
    re.IGNORECASE,
)
_PAINTED = re.compile(
    r"(?:^|[\s_-])(?:bg|background|dark|inverse|btn|button|badge|alert|banner|hero|header|jumbotron|"
    r"primary|secondary|success|danger|black|blue|green|red|navy|purple|teal)(?:$|[\s_-])",
    re.IGNORECASE,
)
"""The classes that are likely to colour the background, in a style sheet that we do not have."""
_EXPORTED_COMMENT = (
    'p:has(> a[href^="#cmnt_ref"]), a[href^="#cmnt"], '  # Google Docs
    'div[style*="mso-element:comment"], div.msocomtxt, p:has(a[href^="#_msoanchor_"]), '  # Word
    'a[href^="#_msocom_"], a.msocomanchor, '
    "a.comment-indicator + comment"  # LibreOffice
)
_PICTURE = 'img:not([width="0"]):not([width="1"])'
_UNKNOWN = "unknown"


class _Context(NamedTuple):
    """What an element inherits."""

    invisible: bool = False
    unreadable: bool = False
    colour: str = "#000000"
    background: str = css.WHITE
    in_navigation: bool = False
    in_example: bool = False
    in_drawing: bool = False
    listing: int | None = None
    variables: css.Style = {}

    @property
    def hides_text(self) -> bool:
        if self.in_drawing:  # its letters are scaled with it, and are painted by `fill`
            return self.invisible
        # Transparent letters over a gradient are a way to paint them with it.
        blends = self.colour in (self.background, "transparent") and "(" not in self.background
        return self.invisible or self.unreadable or blends


def remove_hidden(tree: LexborHTMLParser, load_sheet: SheetLoader | None = None) -> set[Withheld]:
    """Remove what is not for learners, and say what kinds there were. Speaker's notes stay."""
    return _Pruner(tree, load_sheet).prune()


def is_authored(comment: str) -> bool:
    """Whether an HTML comment holds an author's words, and not a tool's instruction."""
    is_layout = _LAYOUT_COMMENT.match(comment) and not marks.mentions_solution(comment)
    return bool(re.search(r"\w", comment)) and not (
        is_layout or _TOOL_COMMENT.match(comment.strip())
    )


class _Pruner:
    def __init__(self, tree: LexborHTMLParser, load_sheet: SheetLoader | None) -> None:
        self.withheld: set[Withheld] = set()
        self._tree = tree
        self._disclosures = Disclosures(tree)
        self._cascade = css.Cascade(
            tree, _sheets(tree, load_sheet), self._disclosures.added_classes
        )
        self._links_out = not load_sheet and bool(tree.css_first("link[rel~=stylesheet]"))
        # A fragment, or a page with no style of its own, takes its looks from the site it is on.
        whole = tree.css_first("head > title, head > meta") and tree.css_first("style")
        self._has_every_sheet = bool(load_sheet) or bool(
            whole and not self._links_out and not tree.css_first("script[src]")
        )
        self._comments = set(_exported_comments(tree))
        self._regions = SolutionRegions(tree.html or "")
        # Nothing is removed until all is judged: a panel's label may itself be removed.
        self._unwanted: list[LexborNode] = []
        self._emptied: list[LexborNode] = []
        """Once their text is gone, these would still tell a URL, an id or a number of steps."""

    def prune(self) -> set[Withheld]:
        root = self._tree.root
        page = _Context(background=_UNKNOWN if self._links_out else css.WHITE)
        waiting = [(root.parent.child, page)] if root and root.parent else []
        while waiting:
            node, context = waiting.pop()
            if node is None:
                continue
            waiting.append((node.next, context))
            if node.is_text_node:
                self._text(node, context)
            elif node.is_comment_node:
                self._comment(node, context)
            elif node.is_element_node and (inner := self._element(node, context)):
                if node.tag in _MEDIA and inner.invisible:
                    self._drop(node, "hidden")
                    continue
                if self._regions.inside or (node.tag == "a" and inner.hides_text):
                    self._emptied += [] if inner.in_drawing else [node]
                is_drawing = node.tag == "svg"
                waiting.append(
                    (node.child, inner._replace(in_drawing=True) if is_drawing else inner)
                )
        remove(self._unwanted)
        for node in reversed(self._emptied):
            if all(map(_is_space, node.iter(include_text=True))):
                node.decompose(recursive=False)
        if self._regions.found:
            self.withheld.add("solutions")
        if any(map(_has_content, notes_under(self._tree))):
            self.withheld.add("notes")
        return self.withheld

    def _text(self, node: LexborNode, context: _Context) -> None:
        text = node.text_content or ""
        quoted = _is_quoted(node) and not self._regions.inside
        kept = text if quoted else self._regions.outside(text, context.listing)
        if context.hides_text and not text.isspace():
            self._drop(node, None if context.in_navigation else "hidden")
        elif kept != text:
            if kept:
                node.insert_before(kept)
            self._drop(node, None)

    def _comment(self, node: LexborNode, context: _Context) -> None:
        text = (node.html or "").removeprefix("<!--").removesuffix("-->")
        was_inside = self._regions.inside
        self._regions.outside(text, context.listing)
        is_a_tools = context.in_navigation or context.in_drawing
        if was_inside == self._regions.inside and is_authored(text) and not is_a_tools:
            in_formula = node.parent and node.parent.tag in ("mi", "mo")  # names its character
            self.withheld.update(() if in_formula else ["comments"])
        self._unwanted.append(node)

    def _element(self, node: LexborNode, context: _Context) -> _Context | None:
        """Judge one element, and give what its children inherit, unless none need be judged."""
        tag, given = node.tag, node.attributes
        if tag in _UNRENDERED:
            return None
        if node.mem_id in self._comments:
            return self._drop(node, "comments")
        if context.in_drawing and self._regions.inside:
            self._regions.outside(node.text())  # the delimiter that ends it may be in here
            return self._drop(node, None)
        if tag in _MEDIA and (self._regions.inside or context.invisible):
            return self._drop(node, "hidden" if context.invisible else None)
        style = self._cascade.style(node, given.get("style"))
        if not (given or style or tag in ("details", "dialog", "nav", "pre")):
            return context
        style, variables = css.with_variables(style, context.variables)
        classes = (given.get("class") or "").lower()
        context = _enclosed(context._replace(variables=variables), node, classes)
        if tag in ("html", "body"):  # a page that hides all of itself does so while it loads
            colours = {name: style[name] for name in style.keys() & {"color", "background"}}
            return self._styled(context, node, colours)
        names = (given.get("class") or "").split()
        if _FOR_SCREEN_READERS.intersection(classes.split()) or style.get("mso-hide") == "screen":
            return self._drop(node, None)
        if not context.in_example and any(map(marks.is_solution_style, names)):
            return self._drop(node, "solutions")
        if given.get("data-visibility") == "hidden":  # reveal.js takes the slide out of its deck
            return self._drop(node, "hidden")
        if is_note(node):  # a slide show's own style sheet hides them
            return context
        marked = _is_marked_hidden(node, classes)
        inner = self._styled(context, node, style)
        folded = marked or css.hides_box(style) or (inner.hides_text and not context.hides_text)
        if folded or tag == "details" or is_panel(node):
            if not context.in_navigation and self._disclosures.is_solution(node):
                return self._drop(node, "solutions")
            if folded and self._disclosures.can_open(node):
                return context
        if not folded:
            return inner
        style = self._cascade.style(node, given.get("style"), opened=True)
        style, _ = css.with_variables(style, variables)
        if "transition" in style and self._disclosures.has_scripts:  # a script fades it in
            style.pop("opacity", None)
        if marked or css.hides_box(style):
            return self._drop(node, None if context.in_navigation else "hidden")
        return self._styled(context, node, style)

    def _styled(self, context: _Context, node: LexborNode, style: css.Style) -> _Context:
        """The context within an element, by the properties that its children may set again."""
        given = node.attributes
        colour = style.get("color") or css.colour(given.get("color") or given.get("text") or "")
        background = style.get("background") or css.colour(given.get("bgcolor") or "")
        if background in ("", "transparent"):
            # What lies behind it may be set by a sheet that we do not have, or be another element.
            unsure = "background" in given or (
                _PAINTED.search(given.get("class") or "") and not self._has_every_sheet
            )
            positioned = style.get("position") in ("absolute", "fixed")
            background = _UNKNOWN if unsure or positioned else context.background
        elif background == context.colour and not (colour or self._has_every_sheet):
            background = _UNKNOWN
        if not colour and node.tag == "a":
            colour = "link"
        visibility = style.get("visibility", "inherit")
        return context._replace(
            invisible=visibility in ("hidden", "collapse")
            or (context.invisible and visibility != "visible"),
            unreadable=css.is_unreadable(style.get("font-size", ""), context.unreadable),
            colour=context.colour if colour in ("", "inherit") else colour,
            background=background,
        )

    def _drop(self, node: LexborNode, kind: Withheld | None) -> _Context | None:
        self._unwanted.append(node)
        if kind and kind not in self.withheld and _has_content(node):
            self.withheld.add(kind)
        return None


def _sheets(tree: LexborHTMLParser, load_sheet: SheetLoader | None) -> Iterator[str]:
    for node in tree.css("style, link[rel~=stylesheet][href]"):
        given = node.attributes
        unused = "alternate" in (given.get("rel") or "")
        if unused or (node.parent and node.parent.tag == "noscript"):
            continue
        if css.is_for_screens(given.get("media") or ""):
            if node.tag == "style":
                sheet = node.text().replace("<![CDATA[", "").replace("]]>", "")
                yield css.with_imports(sheet, load_sheet) if load_sheet else sheet
            elif load_sheet:
                yield load_sheet(given.get("href") or "")


def _exported_comments(tree: LexborHTMLParser) -> Iterator[int]:
    """The elements in which a word processor's HTML holds reviewers' comments and their marks."""
    for node in tree.css(_EXPORTED_COMMENT):
        parent = node.parent
        # A comment of several paragraphs has its mark in the first, and a `<div>` to itself.
        opens = node.tag == "p" and parent and parent.tag == "div" and next(parent.iter()) == node
        yield parent.mem_id if opens and parent else node.mem_id


def _enclosed(context: _Context, node: LexborNode, classes: str) -> _Context:
    given = node.attributes
    # A wrapper of the whole page may be called "has-menu", but it is no list or link.
    named = node.tag in ("ul", "ol", "a", "li") and _NAVIGATION_NAME.search(classes)
    if node.tag == "nav" or given.get("role") in _NAVIGATION_ROLES or named:
        return context._replace(in_navigation=True)
    if node.tag == "pre":
        return context._replace(listing=node.mem_id)
    names = f"{classes} {given.get('data-type')}"
    if node.tag != "body" and ("example" in names or "faq" in f"{names} {node.id}".lower()):
        return context._replace(in_example=True)
    return context


def _is_marked_hidden(node: LexborNode, classes: str) -> bool:
    given, names = node.attributes, classes.split()
    if "hidden" in given or "msodel" in names or (node.tag == "dialog" and "open" not in given):
        return True
    return not (marks.HIDING_CLASSES.isdisjoint(names) or _SHOWN_ON_SOME_SCREENS.search(classes))


def _is_quoted(text: LexborNode) -> bool:
    """Whether a text is a piece of code that a sentence mentions."""
    code = text.parent
    return bool(code and code.tag == "code" and code.parent and code.parent.tag != "pre")


def _is_space(node: LexborNode) -> bool:
    return node.is_text_node and not (node.text_content or "").strip()


def _has_content(node: LexborNode) -> bool:
    if node.is_text_node:
        return bool(re.search(r"\w", node.text_content or ""))
    return bool(re.search(r"\w", node.text()) or node.css_first(_PICTURE))
