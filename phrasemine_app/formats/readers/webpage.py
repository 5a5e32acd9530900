"""An HTML file, which may be a page saved from a site with its navigation around it."""

import re
from collections.abc import Callable, Iterator
from html import escape

from selectolax.lexbor import LexborNode

from phrasemine_app.formats.characters import decode, tidy
from phrasemine_app.formats.document import Document, Limits, Withheld
from phrasemine_app.formats.markup.documents import document_from_tree
from phrasemine_app.formats.markup.parsing import prose_texts, remove, substitute
from phrasemine_app.formats.readers import front_matter, html
from phrasemine_app.formats.readers.hiding.templates import page_without_tagged

_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+)")
_SITE = re.compile(r"https?://[^/?#\s]+")
_TEMPLATE_TAG = re.compile(r"(\{%[^{}]{1,300}%\}|\{\{[<% -]*[a-zA-Z/.][^{}]{1,300}\}\})")
_UNSEEN = "script, style, noscript, template"
_NAVIGATION = (
    "nav, [role=navigation], [role=search], [role=banner], [role=contentinfo], [role=menu], "
    "[role=dialog], .headerlink, .mw-editsection, .mw-cite-backlink, .mw-jump, "
    ".mw-jump-link, td.linenos, td.rouge-gutter, pre .linenos, pre .lineno"
)
_CONTENT = (
    "#mw-content-text, [itemprop=articleBody]",
    "article",
    "main, [role=main]",
    "#content, #main, #main-content",
)
_BOILERPLATE = re.compile(
    r"(?:^|[\s_-])(?:navbar|navbox|breadcrumbs?|footer|printfooter|masthead|catlinks|noprint|"
    r"cookie-?(?:banner|consent|notice)|advert|newsletter)(?:$|[\s_-])",
    re.IGNORECASE,
)
# These are also ordinary words of lessons, and an id is often made from a heading: "menu-costs".
_BOILERPLATE_UNLESS_PROSE = re.compile(
    r"(?:^|[\s_-])(?:nav|navigation|menu|toc|skip|share|sharing|pagination|ads)(?:$|[\s_-])",
    re.IGNORECASE,
)
_HOLDERS = {"footer", "header", "aside", "div", "section", "ul", "ol", "table", "p", "a"}
_MOST_NESTED_TESTS = 20
"""Each test reads all that is inside an element, so deeper elements count as content."""


def read(data: bytes, limits: Limits) -> Document:
    title, content, withheld = extract(decode(data))
    return document_from_tree(content, kind="page", title=title, withheld=withheld)


def extract(text: str) -> tuple[str, LexborNode, frozenset[Withheld]]:
    """Return a page's title, the element with its content, and the kinds of thing that it hid."""
    front, markup = front_matter.split(text)
    markup, cut = page_without_tagged(markup)
    body, withheld = html.parse_text(markup)
    named = body.parser.css_first("title:not(svg *)")
    title = (tidy(named.text()) if named else "") or front.title
    _link_to_its_site(body, markup)
    if "{%" in markup or "{{" in markup:
        _set_tags_apart(body)
    return title, _content(body), withheld | cut | front.withheld


def _link_to_its_site(body: LexborNode, markup: str) -> None:
    """Complete the links that a saved page makes from the root of the site that it came from."""
    named = body.parser.css_first("base[href^=http], link[rel=canonical][href^=http]")
    saved = _SAVED_FROM.search(markup[:1000])
    site = _SITE.match((named.attributes["href"] or "") if named else saved[1] if saved else "")
    for link in body.css("a[href^='/']:not([href^='//'])") if site else ():
        link.attrs["href"] = f"{site and site[0]}{link.attributes['href']}"


def _set_tags_apart(body: LexborNode) -> None:
    """Remove the tags of a site's templates, but show one that a sentence mentions as markup."""
    for node in prose_texts(body, _TEMPLATE_TAG):
        pieces = [escape(piece) for piece in _TEMPLATE_TAG.split(node.text_content or "")]
        is_mentioned = (
            node.parent and node.parent.tag in ("p", "li") and any(map(str.strip, pieces[::2]))
        )
        pieces[1::2] = [
            f'<code class="markup">{tag}</code>' if is_mentioned else " " for tag in pieces[1::2]
        ]
        substitute(node, "".join(pieces))


def _content(content: LexborNode) -> LexborNode:
    """Return the element with a page's content, less its boilerplate."""
    remove(content.css(_UNSEEN))
    remove(content.css(_NAVIGATION))
    whole = _length(content)
    for selector in _CONTENT:
        found = content.css(selector)
        if len(found) == 1 and _length(found[0]) > whole / 2:
            content = found[0]
            break
    remove(list(_boilerplate(content)))
    for cited in content.css("div.reflist, div.mw-references-wrap"):
        cited.attrs["class"] = "references"
    return content


def _boilerplate(content: LexborNode) -> Iterator[LexborNode]:
    # A wrapper may be called "has-menu", so nothing that holds much of the text is boilerplate.
    most = _length(content) / 2
    waiting = [(content, 0)]
    while waiting:
        parent, tested = waiting.pop()
        for node in parent.iter():
            test = _test_for(node) if node.tag in _HOLDERS else None
            if test and test(node) and _length(node) < most:
                yield node
            elif (nested := tested + bool(test)) < _MOST_NESTED_TESTS:
                waiting.append((node, nested))


def _test_for(node: LexborNode) -> Callable[[LexborNode], bool] | None:
    """Return the test for boilerplate that an element's tag or names call for, if any."""
    attributes = node.attributes
    names = f"{attributes.get('id') or ''} {attributes.get('class') or ''}"
    if node.tag == "footer" or (node.tag != "section" and _BOILERPLATE.search(names)):
        return lambda _: True
    if node.tag != "section" and _BOILERPLATE_UNLESS_PROSE.search(names):
        return _is_not_prose
    # A sidebar or header may hold a lesson's key points, so it goes only if it is mostly links.
    if node.tag in ("aside", "header") or "sidebar" in names.lower() or "header" in names.lower():
        return _is_mostly_links
    return None


def _is_not_prose(node: LexborNode) -> bool:
    sentences = any(p.text().rstrip().endswith((".", "。")) for p in node.css("p"))
    return not sentences or _is_mostly_links(node)


def _is_mostly_links(node: LexborNode) -> bool:
    return sum(map(_length, node.css("a[href]"))) > _length(node) / 2


def _length(node: LexborNode) -> int:
    return len(node.text(strip=True))
