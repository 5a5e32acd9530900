"""EPUB 2 and 3, in the order of the spine."""

import posixpath
import re
from functools import cache, partial
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from phrasemine_app.formats import office, xml
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.characters import decode, tidy
from phrasemine_app.formats.document import Asset, Document, Limits, ReadError, Withheld, check_size
from phrasemine_app.formats.headings import slug, unnumbered
from phrasemine_app.formats.markup.documents import document_from_html
from phrasemine_app.formats.markup.extraction import starts_under
from phrasemine_app.formats.markup.parsing import BREAKING, parse, remove, substitute
from phrasemine_app.formats.markup.pictures import picture
from phrasemine_app.formats.markup.sanitising import is_relative
from phrasemine_app.formats.readers import html
from phrasemine_app.formats.readers.hiding.css import with_imports

_UNREAD = r'nav, [role="doc-pagebreak"], [epub\:type~="pagebreak"]'
_NOTE_MARKS = r'a[epub\:type~="noteref"], a[role="doc-noteref"]'
_DEEPEST_IMPORT = 2
_EMPTY_TAG = re.compile(r"<(?!br\b)([a-zA-Z]\w*)((?:\s[^<>]*)?)/>")
_HEADING = re.compile(r"<(/?)h([1-5])(?=[ >])")


def read(data: bytes, limits: Limits) -> Document:
    archive = office.open_container(data, limits)
    rootfile = archive.xml("META-INF/container.xml").find(".//{*}rootfile")
    name = archive.locate(xml.attribute(rootfile, "full-path"))
    package, folder = archive.xml(name), posixpath.dirname(name)
    entries = {entry.get("id"): entry for entry in package.iterfind("{*}manifest/{*}item")}
    titles = _chapter_titles(archive, list(entries.values()), folder)
    spine = (entries.get(each.get("idref")) for each in package.iterfind("{*}spine/{*}itemref"))
    members = [
        archive.locate(entry.get("href", ""), folder)
        for entry in spine
        if entry is not None and "html" in entry.get("media-type", "") and not _is_contents(entry)
    ]
    if not _encrypted(archive).isdisjoint(members):
        raise ReadError("The book is locked by DRM. Upload a copy without it.")
    book = _Book(archive, members)
    markup = "".join(book.page(member, titles.get(member, "")) for member in book.anchors)
    title = xml.text(package, "metadata/title")
    return document_from_html(
        markup, kind="document", title=title, assets=book.assets, withheld=book.withheld
    )


class _Book:
    """Makes a book's pages into pieces of one document, and gathers their pictures."""

    def __init__(self, archive: Archive, members: list[str]) -> None:
        self.anchors = {member: f"page{number}" for number, member in enumerate(members, 1)}
        self.assets: dict[str, Asset] = {}
        self.withheld: set[Withheld] = set()
        self._archive = archive
        self._load_sheet = cache(partial(_style_sheet, archive))
        self._picture_url = cache(self._hold)
        self._held = 0

    def page(self, member: str, title: str) -> str:
        archive, folder = self._archive, posixpath.dirname(member)
        # To an HTML parser, XHTML's `<title/>` or `<script/>` would stay open and swallow the page.
        source = html.unprefixed(decode(archive.read(member, archive.limits.text_size)))
        root, hidden = html.parse_text(
            _EMPTY_TAG.sub(r"<\1\2></\1>", source),
            partial(self._load_sheet, folder),
            partial(_prepare, title),
        )
        self.withheld |= hidden
        remove(root.css("script, style"))
        for node in root.css("img[src], svg image, object[data]"):
            for name, url in node.attributes.items():
                if name in ("src", "data", "href", "xlink:href") and is_relative(url or ""):
                    self._show(node, name, self._picture_url(archive.locate(url or "", folder)))
        for node in root.css(":is([id], a[name], a[href]):not(svg, svg *)"):
            self._relink(node, member)
        for mark in root.css(_NOTE_MARKS):
            if mark.css_first("sup") is None and not (mark.parent and mark.parent.tag == "sup"):
                substitute(mark, f"<sup>{mark.html}</sup>")
        markup = _headed(root, title) if title else root.inner_html
        return f'<div id="{self.anchors[member]}">{markup}</div>'

    def _hold(self, member: str) -> str:
        archive = self._archive
        asset = picture(archive.read(member)) if member in archive.members else None
        if asset is None:
            return ""
        self._held += len(asset.data)
        check_size(self._held, archive.limits.file_size, "The book with its pictures")
        self.assets[asset.name] = asset
        return f"asset:{asset.name}"

    def _show(self, node: LexborNode, attribute: str, url: str) -> None:
        if node.tag == "img":
            node.attrs[attribute] = url
        else:  # a cover is often a picture in an SVG frame, from which it could not be loaded
            frame = node.parent if node.tag == "image" else node
            while frame and frame.tag not in ("svg", "object"):
                frame = frame.parent
            (frame or node).insert_before(parse(f'<img src="{url}">').css("img")[0])
            remove([node])

    def _relink(self, node: LexborNode, member: str) -> None:
        """Name an anchor after its page, and point a link at an anchor so named."""
        given = node.attributes
        if name := given.get("id") or given.get("name"):
            node.attrs["id"] = f"{self.anchors[member]}-{name}"
        if node.tag == "a" and is_relative(url := given.get("href") or ""):
            path, _, fragment = url.partition("#")
            target = self._archive.locate(path, posixpath.dirname(member)) if path else member
            anchor = self.anchors.get(target)
            node.attrs["href"] = "#" + "-".join(filter(None, (anchor, anchor and fragment)))


def _prepare(title: str, tree: LexborHTMLParser) -> None:
    remove(tree.css(_UNREAD))  # first, for a hidden page number is nothing withheld
    # Publishers hide an opening heading that the contents, or the next heading, shows anyway.
    headings = tree.css("h1, h2")[:2]
    said = [tidy(heading.text()) for heading in headings]
    if said and said[0] in (title, *said[1:]):
        heading = headings[0]
        heading.attrs["class"], heading.attrs["style"] = "", "display: block !important"


def _style_sheet(archive: Archive, folder: str, url: str, depth: int = 0) -> str:
    """A style sheet of the book, after those that it imports."""
    name = archive.locate(url, folder)
    if name not in archive.members or depth > _DEEPEST_IMPORT:
        return ""
    sheet = archive.read(name, archive.limits.text_size).decode("utf-8-sig", "replace")
    return with_imports(
        sheet, partial(_style_sheet, archive, posixpath.dirname(name), depth=depth + 1)
    )


def _headed(root: LexborNode, title: str) -> str:
    """Open a chapter with a top heading, however its publisher marked the title up."""
    markup = root.inner_html or ""
    opening = [(node, block) for node, block in starts_under(root) if block][:3]
    if not opening or any(block.depth == 1 for _, block in opening):
        return markup
    node, first = opening[0]
    if slug(unnumbered(first.text)) == slug(unnumbered(title)):
        while node.tag not in BREAKING and node.parent:
            node = node.parent
        if tidy(node.text()) == first.text and node.parent and not node.css_first("img"):
            anchors = "".join(f'<a id="{escape(each.id or "")}"></a>' for each in node.css("[id]"))
            substitute(node, anchors)
    lowered = _HEADING.sub(lambda tag: f"<{tag[1]}h{int(tag[2]) + 1}", root.inner_html or "")
    return f"<h1>{escape(title)}</h1>{lowered}"


def _chapter_titles(archive: Archive, entries: list[xml.Element], folder: str) -> dict[str, str]:
    """The title that the book's table of contents gives to each file that starts a chapter."""
    titles: dict[str, str] = {}
    for entry in entries:
        name = archive.locate(entry.get("href", ""), folder)
        if not _is_contents(entry) or name not in archive.members:
            continue
        if name.endswith(".ncx"):
            links = [
                (xml.attribute(point.find("{*}content"), "src"), xml.text(point, "navLabel/text"))
                for point in archive.xml(name).iterfind("{*}navMap/{*}navPoint")
            ]
        else:
            contents = parse(decode(archive.read(name))).css(
                r'nav[epub\:type~="toc"] > ol > li > a'
            )
            links = [(link.attributes.get("href") or "", link.text()) for link in contents]
        for url, label in links:
            if title := tidy(label):
                titles.setdefault(archive.locate(url, posixpath.dirname(name)), title)
    return titles


def _is_contents(entry: xml.Element) -> bool:
    return "nav" in entry.get("properties", "").split() or "dtbncx" in entry.get("media-type", "")


def _encrypted(archive: Archive) -> set[str]:
    """Return the encrypted members. A book without DRM may still list its fonts there."""
    name = "META-INF/encryption.xml"
    if name not in archive.members:
        return set()
    references = archive.xml(name).iter("{*}CipherReference")
    return {archive.locate(reference.get("URI", "")) for reference in references}
