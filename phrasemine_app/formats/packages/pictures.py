"""Find the pictures that a page shows, among the files that came with it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from html import unescape

from msgspec.structs import replace

from phrasemine_app.formats import attachments, references
from phrasemine_app.formats.access import OPEN, Access
from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.packages.item import Item, Picture
from phrasemine_app.formats.packages.precautions import sounds_private
from phrasemine_app.formats.reading import READERS, extension

_MARKUP = ("markdown", "webpage", "notebook", "sources.rst", "sources.tex")
"""The readers of the formats that keep their pictures in other files."""
_REFERENCE = re.compile(
    # In a notebook each quotation mark has a backslash before it.
    r"""\b(?:src|href|data|poster) ?= ?(?:\\?"([^"<>\n]{1,500}?)\\?"|'([^'<>\n]{1,500})'"""
    r"""|([^\s"'<>]{1,500}))"""
    r"|\](?:\(|:) *(?:<([^<>\n]{1,500})>|((?:[^\s()\"\\]|\([^\s()]{0,50}\)){1,500}))"  # Markdown
    r"|(?:\b(?:image|figure)::|\{(?:image|figure)\}) *([^\s\"\\]{1,500})"  # Sphinx and MyST
    r"|\\includegraphics\*?\s{0,9}(?:\[[^\]]{0,200}\])?\s{0,9}\{([^{}]{1,500})\}"
    r"|include_graphics\([\"']([^\"'\n]{1,500})",  # knitr
    re.IGNORECASE,
)
_MOST_NAMESAKES = 500


class Pictures:
    """The pictures of a folder or an export, and which of them its pages have shown so far."""

    def __init__(
        self,
        archive: Archive,
        members: Mapping[str, str] | None = None,
        access: Callable[[str], Access] = lambda member: OPEN,
    ) -> None:
        """`members` gives the member at each path, where an export stores files by other names."""
        self._archive, self._access = archive, access
        self._members = {name: name for name in archive.members} if members is None else members
        self._by_stem: defaultdict[str, list[str]] = defaultdict(list)
        for suffix in attachments.PICTURES:
            for path in self._members:
                if path.lower().endswith(suffix):
                    self._by_stem[_stem(posixpath.basename(path))].append(path)

    def shown_among(self, paths: Iterable[str]) -> set[str]:
        """The paths of the pictures that any of these files refers to."""
        shown: set[str] = set()
        for path in filter(_is_markup, paths if self._by_stem else ()):
            with suppress(ReadError):
                data = self._archive.read(self._members[path])
                shown.update(self._shown_by(Item(path, "", path, data, path=path)).values())
        return shown

    def _shown_by(self, page: Item) -> dict[str, str]:
        """The path of each picture that a page refers to, by its reference."""
        urls = _urls(page) if self._by_stem and not page.error else ()
        found = {references.normalised(url): self._find(page.path, url) for url in urls}
        return {reference: path for reference, path in found.items() if path}

    def illustrated(self, page: Item) -> Item:
        """Return the item with the pictures that it refers to. An unreadable one is left out."""
        pictures = []
        for reference, path in self._shown_by(page).items():
            with suppress(ReadError):
                data = self._archive.read(member := self._members[path])
                state = self._access(member).at_present()
                pictures.append(Picture(reference, posixpath.basename(path), data, *state))
        return replace(page, pictures=tuple(pictures)) if pictures else page

    def _find(self, base: str, url: str) -> str:
        """The picture at a URL or else, as a site's generator may move files, the likeliest.

        That is the only one of its name whose path ends most like the URL. LaTeX and Pandoc name
        a picture without its extension, or by that of its version for print. One in a folder
        such as `solutions` is taken only if the URL or the page is in that folder too.
        """
        wanted = references.resolve(base, url)
        suffix = extension(wanted)
        if suffix in attachments.PICTURES and wanted in self._members:
            return wanted
        namesakes = self._by_stem.get(_stem(posixpath.basename(wanted)), [])[:_MOST_NAMESAKES]
        if suffix in attachments.PICTURES:
            namesakes = [path for path in namesakes if extension(path) == suffix]
        elif suffix not in ("", ".eps"):
            return ""
        named = {*wanted.split("/"), *base.split("/")}
        namesakes = [
            path
            for path in namesakes
            if not any(sounds_private(step) for step in path.split("/")[:-1] if step not in named)
        ]
        likeness = {_stem(path): _shared_steps(_stem(path), _stem(wanted)) for path in namesakes}
        best = max(likeness.values(), default=0)
        if sum(shared == best for shared in likeness.values()) != 1:
            return ""
        return next(path for path in namesakes if likeness[_stem(path)] == best)


def _is_markup(name: str) -> bool:
    return READERS.get(extension(name)) in _MARKUP


def _urls(page: Item) -> Iterator[str]:
    """Whatever a page may refer to, even in hidden text. Only what is shown is ever served."""
    text = "" if page.format == "text" else page.body
    if _is_markup(page.filename):
        with suppress(ReadError):
            text = decode(page.data)
    for found in _REFERENCE.finditer(text):
        url = unescape(found[found.lastindex or 0])
        if extension(references.normalised(url)) or not _is_link(found):
            yield url


def _is_link(found: re.Match[str]) -> bool:
    """Whether a reference is a plain link. With no extension, that leads to a page."""
    if found[0].startswith("]("):
        before = found.string[max(found.start() - 1000, 0) : found.start()]
        return not before.rpartition("[")[0].endswith("!")
    return found[0].lower().startswith(("href", "]"))


def _stem(path: str) -> str:
    return posixpath.splitext(path)[0].casefold()


def _shared_steps(first: str, second: str) -> int:
    return len(
        posixpath.commonprefix([f"/{first}".split("/")[::-1], f"/{second}".split("/")[::-1]])
    )
