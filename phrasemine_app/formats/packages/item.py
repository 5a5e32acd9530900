"""What a package is made of."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import msgspec

from phrasemine_app.formats.document import TextFormat

ARCHIVES = (".zip", ".imscc", ".mbz", ".tar.gz", ".tgz", ".tar")
CATALOGUES = (".jsonl", ".ndjson", ".jsonl.gz", ".csv", ".tsv", ".xlsx")


class Listing(msgspec.Struct, frozen=True):
    """A course export or a catalogue. Unlike a folder, it lists its items under ids of its own."""

    kind: Literal["export", "catalogue"]
    path: str = ""
    """Where it is in a folder or an archive. Blank if it is the whole package."""
    course: str = ""
    """The same in every export of one course and in no other's. Blank if the format cannot tell."""
    partial: bool = False
    """It says that it holds only some of its course, such as one section."""


class Item(msgspec.Struct, frozen=True):
    """One resource of a package: a file (`filename`), or else a text or link (`body`, `url`)."""

    key: str
    """Unique in its package, and the same in the next export of it."""
    title: str = ""
    """The package's name for the item. If it is empty, the document's own title serves."""
    filename: str = ""
    data: bytes = b""
    body: str = ""
    format: TextFormat = "text"
    url: str = ""
    """The http(s) address of an item that is a link. `body` then holds its description."""
    hidden: bool = False
    """The source closes it to students at present, by a flag, a condition or a date."""
    opens: datetime | None = None
    """For a hidden item that only a date keeps closed, that date."""
    closes: datetime | None = None
    """The date, still to come, on which the source closes it."""
    listing: Listing | None = None
    id: str = ""
    """Its id in its listing. Its `key` may also say where the listing is."""
    error: str = ""
    """Why the item cannot be read. `data` still holds the original, if it is within the limits."""


@dataclass(frozen=True)
class Package:
    title: str
    """The course's title, if the package states one."""
    items: Iterator[Item]
    """In reading order, each read as it is asked for. A package past a limit raises `ReadError`."""
