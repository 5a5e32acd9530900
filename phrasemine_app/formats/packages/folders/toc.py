"""Reads the tables of contents that book and site builders keep beside their pages."""

import posixpath
import re
from collections.abc import Callable, Collection, Container, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

import yaml

from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.reading import READERS, extension
from phrasemine_app.formats.sections import MAX_DEPTH, Section, shortened
from phrasemine_app.formats.titles import title_from_name

_LONGEST, _LONGEST_IN_ALL = 100_000, 300_000
"""In bytes, of one table and of all those in a folder. YAML is slow to parse."""
_LONGEST_ENTRY, _DEEPEST_BRACKETS = 1000, 30
_DAMAGED = (ReadError, yaml.YAMLError, RecursionError, ValueError, OverflowError)
"""PyYAML raises the last two for an escape that is no character."""
_PAGES = (".md", ".ipynb", ".rst")
"""What Jupyter Book takes a path without an extension for, in the order that it tries them."""
_Entries = Iterator[tuple[str, Section]]
"""Paths as a table of contents writes them, each with the parts of the book that hold it."""

_HEADING = re.compile(r"#+ +(.+)")
_PART = re.compile(rb"(?:\xef\xbb\xbf)?\s*# \((?:PART|APPENDIX)(?:\\?\*)?\) ([^{\r\n]+)")
_LINK = re.compile(r"( *)(?:(?:[-*+]|\d+\.) +)?\[(.*?)\]\(<?([^>#]*)")
"""It is matched against a line without its closing bracket."""
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class Listed(NamedTuple):
    """A file's place in a table of contents."""

    folder: str
    """The one that the table is in."""
    parts: Section


def listed_files(archive: Archive, names: Collection[str]) -> dict[str, Listed]:
    """Return the files that any table of contents lists, in order. A damaged one lists none."""
    tables = [name for name in names if posixpath.basename(name) in _TABLES]
    files, spent = set(names), 0
    found: dict[str, Listed] = {}
    for name in sorted(tables, key=lambda name: name.count("/")):
        folder, filename = posixpath.split(name)
        with suppress(*_DAMAGED):
            data = archive.read(name, _LONGEST)
            if (spent := spent + len(data)) > _LONGEST_IN_ALL:
                break
            own: dict[str, Listed] = {}
            for entry, parts in _TABLES[filename](decode(data)):
                if (path := _file(entry, folder, files)) and path not in found and path not in own:
                    own[path] = Listed(folder, shortened(parts[:MAX_DEPTH]))
            found |= _in_bookdown_parts(own, archive) if filename == "_bookdown.yml" else own
    return found


def _file(entry: str, folder: str, files: Container[str]) -> str | None:
    """Return the file that an entry names. A table has no say over those outside its folder."""
    path = posixpath.join(folder, posixpath.normpath(entry.lstrip("/")))
    return next(filter(files.__contains__, (path + ending for ending in ("", *_PAGES))), None)


def _jupyter_book(text: str) -> _Entries:
    return _walk(_parsed(text), ("root", "file"), _named_by("caption", "part"))


def _quarto(text: str) -> _Entries:
    """A book's chapters or a site's sidebar. A part is named by a title, or by its own page."""
    settings = _fields(_parsed(text))
    book, site = (_fields(settings.get(key)) for key in ("book", "website"))
    for node in (book.get("chapters"), book.get("appendices"), site.get("sidebar")):
        yield from _walk(node, ("", "part", "href", "file"), _named_by("part", "section"))


def _carpentries(text: str) -> _Entries:
    episodes = _walk(_fields(_parsed(text)).get("episodes"), ("",), _named_by())
    return ((f"episodes/{path}", ()) for path, _ in episodes)


def _bookdown(text: str) -> _Entries:
    return _walk(_fields(_parsed(text)).get("rmd_files"), ("",), _named_by())


def _in_bookdown_parts(files: dict[str, Listed], archive: Archive) -> Iterator[tuple[str, Listed]]:
    """In bookdown, a page that opens with `# (PART) Name` starts a part."""
    parts: Section = ()
    for path, listed in files.items():
        if found := _PART.match(archive.read(path, archive.limits.text_size)):
            parts = shortened([decode(found[1])])
        yield path, listed._replace(parts=parts)


def _mkdocs(text: str) -> _Entries:
    """Each entry of `nav` is a path, or a title with a path or with more entries."""
    settings = _fields(_parsed(text))
    pages = _text(settings.get("docs_dir")) or "docs"

    def name(fields: dict[str, yaml.Node]) -> str:
        return next((key for key, node in fields.items() if not _text(node)), "")

    return ((f"{pages}/{path}", parts) for path, parts in _walk(settings.get("nav"), None, name))


def _summary(text: str) -> _Entries:
    """The list of links of mdBook and GitBook. A heading or a link with others below is a part."""
    text = _COMMENT.sub("", text).expandtabs(4).strip()
    lines = [line.rstrip() for line in text.splitlines()]
    part: Section = ()
    links: list[tuple[int, str, str, Section]] = []
    for line in lines[1:] if text.startswith("# ") else lines:  # without its title
        if heading := _HEADING.match(line):
            part = (heading[1][:_LONGEST_ENTRY],)
        elif line.startswith("---"):
            part = ()
        elif line.endswith(")") and (link := _LINK.match(line[:-1])):
            links.append((len(link[1]), link[2], unquote(link[3]), part))
    above: list[tuple[int, str]] = []
    for at, (indent, title, path, part) in enumerate(links):
        above = [each for each in above if each[0] < indent]
        if at + 1 < len(links) and links[at + 1][0] > indent:
            above.append((indent, title))
        yield path, (*part, *(name for _, name in above))


class _Loader(yaml.BaseLoader):
    """Refuses deep brackets, since PyYAML's time grows with the square of their depth."""

    def fetch_flow_collection_start(self, token: type[yaml.Token]) -> None:
        if self.flow_level > _DEEPEST_BRACKETS:
            raise yaml.YAMLError
        super().fetch_flow_collection_start(token)


def _parsed(text: str) -> yaml.Node | None:
    """Parse YAML as nodes, since its aliases could make a small file into huge Python values."""
    node: yaml.Node | None = yaml.compose(text, _Loader)
    return node


def _fields(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return {_text(key): value for key, value in pairs}


def _text(node: yaml.Node | None) -> str:
    return node.value[:_LONGEST_ENTRY] if isinstance(node, yaml.ScalarNode) else ""


def _named_by(*keys: str) -> Callable[[dict[str, yaml.Node]], str]:
    def name(fields: dict[str, yaml.Node]) -> str:
        given = next(filter(None, (_text(fields.get(key)) for key in keys)), "")
        return title_from_name(given) if extension(given) in READERS else given

    return name


def _walk(
    top: yaml.Node | None,
    path_keys: Collection[str] | None,
    name_of: Callable[[dict[str, yaml.Node]], str],
) -> _Entries:
    """Yield the texts under some keys, or under any. The key of a list's own item is blank.

    `name_of` gives the name of the part that a mapping stands for, if it stands for one.
    """
    seen: set[int] = set()

    def visit(node: yaml.Node, key: str, parts: Section) -> _Entries:
        if _text(node) and (path_keys is None or key in path_keys):
            yield _text(node), parts
        elif id(node) not in seen:
            seen.add(id(node))
            for item in node.value if isinstance(node, yaml.SequenceNode) else ():
                yield from visit(item, "", parts)
            name = name_of(fields := _fields(node))
            for field, value in fields.items():
                yield from visit(value, field, (*parts, name) if name else parts)

    return visit(top, "", ()) if top else iter(())


_TABLES: dict[str, Callable[[str], _Entries]] = {
    "_toc.yml": _jupyter_book,
    "_quarto.yml": _quarto,
    "_bookdown.yml": _bookdown,
    "config.yaml": _carpentries,
    "mkdocs.yml": _mkdocs,
    "SUMMARY.md": _summary,
}
