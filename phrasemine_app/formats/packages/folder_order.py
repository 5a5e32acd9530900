"""The order in which a folder's files are taught."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise

import yaml

from phrasemine_app.formats.archives import Archive
from phrasemine_app.formats.characters import decode
from phrasemine_app.formats.document import ReadError
from phrasemine_app.formats.packages.source import natural_order
from phrasemine_app.formats.readers import front_matter
from phrasemine_app.formats.reading import READERS, extension

_OPENING = re.compile(r"(?i)(?:_?index|readme)\.\w+")
_LONGEST_LIST = 100_000


def in_order(archive: Archive, names: Iterable[str]) -> list[str]:
    """Sort each folder: its index page, then what a list or a weight places, then by name."""
    names = list(names)
    ranks = {**dict(_weights(archive, names)), **_listed(archive, names)}

    def key(name: str) -> list[tuple[object, ...]]:
        steps = name.split("/")
        paths = ("/".join(steps[:depth]) for depth in range(1, min(len(steps), 50) + 1))
        return [
            (not _OPENING.fullmatch(step), ranks.get(path, float("inf")), natural_order(step), step)
            for step, path in zip(steps, paths, strict=False)
        ]

    return sorted(names, key=key)


def _weights(archive: Archive, names: list[str]) -> Iterator[tuple[str, float]]:
    """Yield the weight in each page's front matter. An index page's is that of its folder."""
    for name in names:
        if READERS.get(extension(name)) == "markdown":
            with suppress(ReadError):
                text = decode(archive.read(name, archive.limits.text_size))
                if (weight := front_matter.split(text)[0].weight) is not None:
                    folder, filename = posixpath.split(name)
                    yield folder if _OPENING.fullmatch(filename) else name, weight


def _listed(archive: Archive, names: list[str]) -> dict[str, float]:
    """Rank the files that a Jupyter Book or a Carpentries lesson lists, and their folders."""
    by_stem = {posixpath.splitext(name)[0]: name for name in names}
    ranks: dict[str, float] = {}
    for name in names:
        folder, filename = posixpath.split(name)
        if filename in ("_toc.yml", "config.yaml"):
            for entry in _entries(archive, name):
                path = posixpath.normpath(posixpath.join(folder, entry))
                path = path if path in archive.members else by_stem.get(path, "")
                while len(path) > len(folder):
                    ranks.setdefault(path, len(ranks))
                    path = posixpath.dirname(path)
    return ranks


def _entries(archive: Archive, name: str) -> list[str]:
    """The paths in a table of contents. One that cannot be read has none."""
    with suppress(ReadError, yaml.YAMLError, RecursionError):
        # As a stream of values, since aliases can make a small file into a huge tree.
        events = yaml.parse(decode(archive.read(name, _LONGEST_LIST)), yaml.BaseLoader)
        values = [event.value for event in events if isinstance(event, yaml.ScalarEvent)]
        if name.endswith("config.yaml"):
            return [f"episodes/{value}" for value in values]
        return [value for key, value in pairwise(values) if key in ("root", "file")]
    return []
