"""The links in an export's pages: where they lead, and what learners can reach by them."""

import re
from collections.abc import Callable, Iterable, Mapping

from selectolax.lexbor import LexborNode

from phrasemine_app.formats import references
from phrasemine_app.formats.access import CLOSED, OPEN, Access
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.packages.item import Item
from phrasemine_app.formats.packages.source import reworded
from phrasemine_app.formats.readers import html


def rewritten(page: Item, link: re.Pattern[str], target: Callable[[re.Match[str]], str]) -> Item:
    """Return a page with relative URLs in place of the links in its export's own syntax.

    `target` gives the path that a link means. If that is "", the link is left empty.
    """

    def url(found: re.Match[str]) -> str:
        path = target(found)
        return path and references.relative(page.path, path)

    return reworded(page, lambda markup: link.sub(url, markup))


def urls(markup: str) -> list[str]:
    """Return the URLs that a page visibly links to or embeds."""
    try:
        tree, _ = html.parse_text(markup)
    except ReadError:
        return []  # the page will fail by itself
    nodes = filter(_is_visible, tree.css("[href], [src], object[data]"))
    found = (node.attributes.get(name) for node in nodes for name in ("href", "src", "data"))
    return [url.strip() for url in found if url]


def _is_visible(node: LexborNode) -> bool:
    """Whether a link has something to press. Editors leave empty ones behind a deleted link."""
    return node.tag != "a" or bool(node.text().strip() or node.css_first("img, svg, i[class]"))


def reachable(
    starts: Iterable[str], links: Mapping[str, Iterable[str]], own: Mapping[str, Access]
) -> dict[str, Access]:
    """When each page can be reached from one of `starts`, through pages that are then open."""
    reached = {start: own.get(start, OPEN) for start in starts}
    waiting = dict.fromkeys(reached)
    while waiting:
        page, _ = waiting.popitem()
        for target in links.get(page, ()):
            before = reached.get(target, CLOSED)
            reached[target] = before | (reached[page] & own.get(target, OPEN))
            if reached[target] != before:
                waiting[target] = None
    return reached
