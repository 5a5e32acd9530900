"""EPUB 2 and 3, in the order of the spine."""

import posixpath
import re
from functools import cache, partial

from msgspec.structs import replace

from phrasemine_app.blocks import Block
from phrasemine_app.formats import office, xml
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.characters import decode, tidy
from phrasemine_app.formats.document import Document, Limits, ReadError, Withheld
from phrasemine_app.formats.headings import slug, unnumbered
from phrasemine_app.formats.markup.documents import blocks_from_tree
from phrasemine_app.formats.markup.parsing import body_of, parse, remove
from phrasemine_app.formats.readers.hiding.css import with_imports
from phrasemine_app.formats.readers.hiding.html import SheetLoader, remove_hidden

_UNREAD = r'nav, [role="doc-pagebreak"], [epub\:type~="pagebreak"], [epub\:type~="noteref"]'
_DEEPEST_IMPORT = 2
_EMPTY_TAG = re.compile(r"<(?!br\b)([a-zA-Z]\w*)((?:\s[^<>]*)?)/>")


def read(data: bytes, limits: Limits) -> Document:
    archive = office.open_container(data, limits)
    rootfile = archive.xml("META-INF/container.xml").find(".//{*}rootfile")
    name = archive.locate(xml.attribute(rootfile, "full-path"))
    package, folder = archive.xml(name), posixpath.dirname(name)
    entries = {entry.get("id"): entry for entry in package.iterfind("{*}manifest/{*}item")}
    chapters = _chapter_titles(archive, list(entries.values()), folder)
    encrypted = _encrypted(archive)
    load_sheet = cache(partial(_style_sheet, archive))
    blocks: list[Block] = []
    withheld: set[Withheld] = set()
    for reference in package.iterfind("{*}spine/{*}itemref"):
        entry = entries.pop(reference.get("idref"), None)
        if entry is None or "html" not in entry.get("media-type", "") or _is_contents(entry):
            continue
        member = archive.locate(entry.get("href", ""), folder)
        if member in encrypted:
            raise ReadError("The book is locked by DRM. Upload a copy without it.")
        page, hidden = _read_page(
            archive.read(member, limits.text_size),
            chapters.get(member, ""),
            partial(load_sheet, posixpath.dirname(member)),
        )
        withheld |= hidden
        blocks += _headed(page, chapters[member]) if member in chapters and page else page
    return Document(tidy(xml.text(package, "metadata/title")), blocks, withheld=frozenset(withheld))


def _read_page(
    data: bytes, title: str, load_sheet: SheetLoader
) -> tuple[list[Block], frozenset[Withheld]]:
    # To an HTML parser, XHTML's `<title/>` or `<script/>` would stay open and swallow the page.
    tree = parse(_EMPTY_TAG.sub(r"<\1\2></\1>", decode(data)))
    remove(tree.css(_UNREAD))  # first, for a hidden page number is nothing withheld
    # Publishers hide an opening heading that the contents, or the next heading, shows anyway.
    headings = tree.css("h1, h2")[:2]
    said = [tidy(heading.text()) for heading in headings]
    if said and said[0] in (title, *said[1:]):
        heading = headings[0]
        heading.attrs["class"], heading.attrs["style"] = "", "display: block !important"
    withheld = remove_hidden(tree, load_sheet)
    return blocks_from_tree(body_of(tree)), frozenset(withheld)


def _style_sheet(archive: Archive, folder: str, url: str, depth: int = 0) -> str:
    """A style sheet of the book, after those that it imports."""
    name = archive.locate(url, folder)
    if name not in archive.members or depth > _DEEPEST_IMPORT:
        return ""
    sheet = archive.read(name, archive.limits.text_size).decode("utf-8-sig", "replace")
    return with_imports(
        sheet, partial(_style_sheet, archive, posixpath.dirname(name), depth=depth + 1)
    )


def _headed(page: list[Block], title: str) -> list[Block]:
    """Open a chapter with a top heading, however its publisher marked the title up."""
    if any(block.depth == 1 for block in page[:3]):
        return page
    said = slug(unnumbered(page[0].text)) == slug(unnumbered(title))
    rest = (replace(b, depth=b.depth + 1) if b.depth else b for b in page[1 if said else 0 :])
    return [Block(title, "heading", depth=1), *rest]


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
