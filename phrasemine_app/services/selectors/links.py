"""Give addresses to a document's pictures, and to its links to the files that came with it."""

import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping
from html import escape
from urllib.parse import unquote

from django.utils.translation import gettext as _
from selectolax.lexbor import LexborNode

from phrasemine_app.formats import references
from phrasemine_app.formats.document import Notice
from phrasemine_app.formats.markup.parsing import substitute
from phrasemine_app.models import Resource
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.resources.renditions import HELD

Address = Callable[..., str]
"""Gives the URL of a "resource", its "media" or a "picture" of it, from that word and its ids."""

_PART = "part:"
_SOURCES = (".md", ".ipynb", ".Rmd", ".qmd", ".mkd", ".rst", ".html", ".htm")
"""A link to a page of a generated site means the file that the page is made from."""
_INDEXES = ("index.html", "index.htm", "index.md", "README.md")


def resolve(viewer: Viewer, resource: Resource, root: LexborNode, address: Address) -> list[Notice]:
    """Rewrite the URLs under `root`, and return notices of what the viewer cannot be given.

    It makes a query each for pictures, files and parts, and only if the HTML names any.
    """
    nodes = [(node, _url(node)) for node in root.css("img, a[href]")]
    relative = {url for _node, url in nodes if references.normalised(url)}
    pictures = _pictures(viewer, resource) if relative else {}
    wanted = {url for url in relative if references.normalised(url) not in pictures}
    whole = (resource.part_of or resource) if wanted else resource
    files = files_of(viewer, {whole: wanted})[whole] if wanted else {}
    parts = _parts(viewer, resource) if any(url.startswith(_PART) for _node, url in nodes) else {}
    missing_pictures, missing_links = set(), set()
    for node, url in reversed(nodes):  # a picture before the link around it
        path, sign, fragment = url.partition("#")
        reference, target = references.normalised(url), files.get(url)
        if name := url.removeprefix(HELD) if url.startswith(HELD) else pictures.get(reference):
            node.attrs["src" if node.tag == "img" else "href"] = address(
                "picture", resource.pk, name
            )
        elif node.tag == "img" and target and target.kind == Resource.Kind.PICTURE:
            node.attrs["src"] = address("media", target.pk)
        elif node.tag == "img":
            if not url.startswith("data:"):
                missing_pictures.add(url)
                substitute(
                    node, _absent(node.attributes.get("alt") or posixpath.basename(reference))
                )
        elif target and target.is_recording and node.attributes.get("class") == "media":
            substitute(node, _player(target, address("media", target.pk)))
        elif target or (target := parts.get(unquote(path.removeprefix(_PART)))):
            page = target.host_url or address("resource", target.pk)
            node.attrs["href"] = f"{page}{sign}{fragment}"
        elif reference or url.startswith(_PART) or url.lstrip().startswith("?"):
            missing_links.add(path)
            del node.attrs["href"]
            node.attrs["class"], node.attrs["title"] = (
                "pm-unlinked",
                _("This link leads nowhere here."),
            )
    notices = (
        Notice("missing_picture", len(missing_pictures)),
        Notice("missing_link", len(missing_links)),
    )
    return [notice for notice in notices if notice.count]


def _url(node: LexborNode) -> str:
    return node.attributes.get("src" if node.tag == "img" else "href") or ""


def _pictures(viewer: Viewer, resource: Resource) -> dict[str, str]:
    """Return the names of the pictures that came with a resource, by their references."""
    rows = viewer.illustrations().filter(resource=resource.part_of_id or resource.pk)
    return dict(rows.values_list("reference", "digest"))


def files_of(
    viewer: Viewer, urls: Mapping[Resource, Collection[str]]
) -> dict[Resource, dict[str, Resource]]:
    """Find the visible resources that each upload's relative URLs lead to, in its own source."""
    choices = {
        (whole, url): list(_paths(references.resolve(whole.source_path, url)))
        for whole, own in urls.items()
        for url in own
        if whole.source and whole.source_path
    }
    beside = viewer.resources().filter(source__in={whole.source for whole, _url in choices})
    rows = beside.filter(part_of=None).only("source", "source_path", "kind", "title", "host_url")
    every = {path for paths in choices.values() for path in paths}
    # Of two with one path, the one that the source still holds comes last.
    matches = filter_in(rows.order_by("-gone", "-pk"), source_path__in=every)
    by_path = {(each.source, each.source_path): each for each in matches}
    found: dict[Resource, dict[str, Resource]] = {whole: {} for whole in urls}
    for (whole, url), paths in choices.items():
        if target := next(filter(None, (by_path.get((whole.source, p)) for p in paths)), None):
            found[whole][url] = target
    return found


def _paths(path: str) -> Iterator[str]:
    """Yield the paths that a link to `path` may mean, the likeliest first."""
    if path:
        yield path
    stem, suffix = posixpath.splitext(path)
    if path and suffix in ("", *_SOURCES):
        yield from (stem + each for each in _SOURCES)
    if not suffix:
        yield from (posixpath.join(path, name) for name in _INDEXES)


def _parts(viewer: Viewer, resource: Resource) -> dict[str, Resource]:
    """Return the visible parts of a resource's book, by their keys in that book."""
    of_book = Resource.objects.filter(part_of=resource.part_of_id or resource.pk).values("pk")
    rows = viewer.resources().filter(pk__in=of_book).only("key", "host_url")
    return {
        part.key[at + 1 :]: part for part in rows for at, sign in enumerate(part.key) if sign == "#"
    }


def _absent(description: str) -> str:
    words = _("Missing picture: %s") % description if description else _("Missing picture")
    return f'<span class="pm-absent">{escape(words)}</span> '


def _player(recording: Resource, url: str) -> str:
    given = f'src="{escape(url)}" aria-label="{escape(recording.title)}"'
    return f'<{recording.kind} controls preload="metadata" {given}></{recording.kind}>'
