"""The files that a Moodle backup stores for what teachers wrote, and the links that name them."""

import re
from collections import defaultdict
from collections.abc import Callable
from html import escape
from typing import NamedTuple

from phrasemine_app.formats import references, xml
from phrasemine_app.formats.document import TextFormat
from phrasemine_app.formats.packages import links
from phrasemine_app.formats.packages.item import Item
from phrasemine_app.formats.packages.moodle.access import field
from phrasemine_app.formats.packages.source import Source, is_set, natural_order
from phrasemine_app.formats.readers import markdown

_OFFERED = {
    ("mod_resource", "content"),
    ("mod_folder", "content"),
    ("mod_assign", "introattachment"),
    ("mod_scorm", "package"),
    ("mod_imscp", "backup"),
    ("mod_h5pactivity", "package"),
}
"""The file areas that an activity offers as they are."""
_IN_TEXTS = {
    ("course", "section"): "section_{}",
    ("mod_page", "content"): "",
    ("mod_hvp", "content"): "",
    ("mod_assign", "activityattachment"): "/instructions",
    ("mod_book", "chapter"): "/{}",
    ("mod_lesson", "page_contents"): "/{}",
    ("mod_glossary", "entry"): "/entries/{}",
}
"""The file areas that a text refers to. With a file's item id, each says which text that is."""
_OWN_FILE = re.compile(r"(?:@@|%40%40)PLUGINFILE(?:@@|%40%40)(?=/)")
_ELSEWHERE = re.compile(r"(?:\$|%24)@([A-Z0-9_]{1,50})((?:\*\d{1,18}){0,3})@(?:\$|%24)")
_PLACEHOLDER = re.compile(r'(<div[^<>]{0,200}"h5p-placeholder"[^<>]{0,200}>)\s*(@@[^<>\s"]+)')


class File(NamedTuple):
    path: str
    """Within its area, from a slash."""
    member: str
    item_id: str
    is_main: bool
    text: str | None
    """The end of the key of the text that it belongs to, or None if it is offered by itself."""

    @property
    def owner(self) -> str | None:
        """The end of the key of the item that shows its text. A glossary's entries are one item."""
        return "/entries" if (self.text or "").startswith("/entries/") else self.text


def by_context(source: Source) -> defaultdict[str, list[File]]:
    """The files of each activity's context, in order. The sections' files are under ""."""
    found: defaultdict[str, list[File]] = defaultdict(list)
    if "files.xml" not in source.archive.members:
        return found
    for file in xml.stream(source.archive.read("files.xml"), "files.xml", "file"):
        name, digest, item_id = (field(file, tag) for tag in ("filename", "contenthash", "itemid"))
        area = field(file, "component"), field(file, "filearea")
        is_intro = area[0].startswith("mod_") and area[1] == "intro"
        if name != "." and (is_intro or area in _OFFERED or area in _IN_TEXTS):
            text = None if area in _OFFERED else _IN_TEXTS.get(area, "").format(item_id)
            path, member = field(file, "filepath") + name, f"files/{digest[:2]}/{digest}"
            context = "" if area[0] == "course" else field(file, "contextid")
            found[context].append(
                File(path, member, item_id, is_set(field(file, "sortorder")), text)
            )
    for files in found.values():
        files.sort(key=lambda file: natural_order(file.path))
    return found


def as_html(text: str, format: TextFormat) -> str:
    if format == "markdown":
        return markdown.render(text)[0]
    return escape(text) if format == "text" else text


def with_own_links(text: str, base: str, folder: str) -> str:
    """Return the text at the path `base` with relative URLs for its files, in `folder`."""
    text = _PLACEHOLDER.sub(r'\1<a href="\2">H5P</a>', text)
    return _OWN_FILE.sub(references.relative(base, folder), text)


def with_course_links(item: Item, target: Callable[[str, list[str]], str]) -> Item:
    """Return an item with relative URLs for the activities that it links to.

    `target` gives the path for a kind of link and its ids. A link that has none is left empty.
    """
    return links.rewritten(item, _ELSEWHERE, lambda link: target(link[1], link[2].split("*")[1:]))


def linked(text: Item) -> set[str]:
    """The paths that a text visibly links to."""
    urls = links.urls(as_html(text.body, text.format))
    return {references.resolve(text.path, url) for url in urls}
