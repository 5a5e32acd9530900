"""The order in which a folder's files are taught, and the section of each."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import inf

from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.packages.folders.toc import listed_files
from phrasemine_app.formats.packages.source import natural_order
from phrasemine_app.formats.readers import front_matter
from phrasemine_app.formats.reading import READERS, extension
from phrasemine_app.formats.sections import Section

_OPENING = re.compile(r"(?i)(?:_?index|readme)\.\w+")
_DEEPEST = 50

_Place = tuple[str, ...]
"""A file's section and then its name, or the start of that."""


def outline(archive: Archive, names: Iterable[str]) -> dict[str, Section]:
    """Return the section of each file, in the order taught.

    A file's section is its folder, unless a table of contents puts it in a part. Each section has
    any unlisted index page first, then what a table or a weight places, and then the rest by name.
    """
    names = list(names)
    places = {name: tuple(name.split("/")) for name in names}
    ranks: dict[_Place, float] = {tuple(p.split("/")): w for p, w in _weights(archive, names)}
    listed: dict[_Place, float] = {}
    for name, (folder, parts) in listed_files(archive, names).items():
        above = tuple(filter(None, folder.split("/")))
        if parts:
            places[name] = (*above, *parts, name)  # a part may hold several `index.md`
        for depth in range(len(above), min(len(places[name]), _DEEPEST)):
            listed.setdefault(places[name][: depth + 1], len(listed))
    ranks |= listed

    def step_key(place: _Place) -> tuple[object, ...]:
        step = place[-1]
        opens = place not in listed and _OPENING.fullmatch(step)
        return not opens, ranks.get(place, inf), natural_order(step), step

    def key(name: str) -> list[tuple[object, ...]]:
        return [step_key(places[name][:at]) for at, _ in enumerate(places[name][:_DEEPEST], 1)]

    return {name: places[name][:-1] for name in sorted(names, key=key)}


def _weights(archive: Archive, names: list[str]) -> Iterator[tuple[str, float]]:
    """Yield the weight in each page's front matter. An index page's is that of its folder."""
    for name in names:
        if READERS.get(extension(name)) == "markdown":
            with suppress(ReadError):
                text = decode(archive.read(name, archive.limits.text_size))
                if (weight := front_matter.split(text)[0].weight) is not None:
                    folder, filename = posixpath.split(name)
                    yield folder if _OPENING.fullmatch(filename) else name, weight
