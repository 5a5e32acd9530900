"""A folder of an archive, as the reader of one kind of package sees it."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape

from msgspec.structs import replace

from phrasemine_app.formats import attachments
from phrasemine_app.formats.access import OPEN, Access
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.characters import decode, tidy
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.headings import unnumbered
from phrasemine_app.formats.packages.item import Item
from phrasemine_app.formats.packages.tooling import is_tooling
from phrasemine_app.formats.reading import LANGUAGES, READERS, extension, is_draft
from phrasemine_app.formats.xml import Element, parse

_BRIEF = 500
"""Characters of text, below which an item says too little about itself."""


@dataclass(frozen=True)
class Source:
    archive: Archive
    unpack: Callable[[Item], Iterator[Item]]
    """Turns an item into the items inside it, if its file is itself an archive."""

    def xml(self, name: str) -> Element:
        return parse(self.archive.read(name, self.archive.limits.text_size), name)

    def optional_xml(self, name: str) -> Element | None:
        return self.xml(name) if name in self.archive.members else None

    def text(self, name: str) -> str:
        return decode(self.archive.read(name, self.archive.limits.text_size))

    def file(
        self, member: str, key: str, title: str = "", access: Access = OPEN, path: str = ""
    ) -> Iterator[Item]:
        """The items that a file gives: one, or several for a zip. `path` is its name for links."""
        path = path or member
        item = Item(key, title, posixpath.basename(path), path=path)
        try:
            data = self.archive.read(member)
        except ReadError as error:
            yield replace(item, error=str(error)).within(access)
        else:
            hidden = is_draft(item.filename, data, self.archive.limits)
            yield from self.unpack(replace(item, data=data, hidden=hidden).within(access))


def is_document(name: str) -> bool:
    """Whether a file has prose to read, unlike an attachment or a program."""
    return extension(name) in READERS and extension(name) not in LANGUAGES


def is_decoration(name: str) -> bool:
    """Whether a file of an export is, unless it is offered by itself, only a part of some page."""
    suffix = extension(name)
    return attachments.is_picture(suffix) or suffix in (".js", ".mjs") or is_tooling(name)


def is_page(name: str) -> bool:
    return READERS.get(extension(name)) == "webpage"


def web_url(text: str) -> str:
    """Return `text` as an http or https URL, or "" if it is none, such as `javascript:`."""
    url = text.strip().replace(" ", "%20")
    if url.lower().startswith("www."):
        url = f"https://{url}"
    return url if re.fullmatch(r"(?i)https?://\S+", url) and url.isprintable() else ""


def natural_order(name: str) -> list[tuple[str, int]]:
    """Return a sort key that puts "week 2" before "week 10"."""
    pieces = re.findall(r"(\D*)(\d{0,9})", name.casefold())
    return [(letters, int(digits or -1)) for letters, digits in pieces]


def is_set(flag: object) -> bool:
    """Whether a flag that closes something is on. It is, unless it plainly says that it is off."""
    return str(flag).strip(' "\n').lower() not in ("", "false", "0", "none", "null")


def as_page(item: Item, section: str) -> Item:
    """Give a page that is only a video some text, and a brief page its `former_heading`."""
    if item.filename or item.error or item.format != "html" or len(visible(item.body)) > _BRIEF:
        return item
    name = unnumbered(tidy(section))
    heading = f"<h2>{escape(name)}</h2>" if any(map(str.isalpha, name)) else ""
    if not (visible(item.body) or item.url):
        item = replace(item, body=f"<p>{escape(item.title)}</p>{item.body}")
    return replace(item, former_heading=heading)


def reworded(page: Item, change: Callable[[str], str]) -> Item:
    """Return an item with its markup changed, whether that is its body or its file."""
    if not is_page(page.filename):
        return page if page.format == "text" else replace(page, body=change(page.body))
    try:
        markup = decode(page.data)
    except ReadError:
        return page  # it will fail by itself
    changed = change(markup)
    return page if changed == markup else replace(page, data=changed.encode(errors="replace"))


def visible(markup: str) -> str:
    """Roughly the text of some HTML, for telling whether there is much of it."""
    return re.sub(r"<[^<>]*>|&\w+;", "", markup).strip()
