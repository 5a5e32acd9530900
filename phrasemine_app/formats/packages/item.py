"""The types that a package is read into: `Package`, `Item` and `Listing`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from typing import Literal

import msgspec
from msgspec.structs import replace

from phrasemine_app.formats.access import CLOSED, OPEN, Access, between
from phrasemine_app.formats.attachments import TABLES
from phrasemine_app.formats.document import TextFormat
from phrasemine_app.formats.sections import Section, shortened

ARCHIVES = (".zip", ".imscc", ".mbz", ".tar.gz", ".tgz", ".tar")
CATALOGUES = (".jsonl", ".ndjson", ".jsonl.gz", *TABLES)


class Listing(msgspec.Struct, frozen=True):
    """A course export or a catalogue. Unlike a folder, it lists its items under ids of its own."""

    kind: Literal["export", "catalogue"]
    path: str = ""
    """Where it is in a folder or an archive. Blank if it is the whole package."""
    course: str = ""
    """The same in every export of one course and in no other's. Blank if the format cannot tell."""
    partial: bool = False
    """It holds only some of its course, such as one section, or some of it could not be read.

    `open_package` can say the latter only from the item that failed onwards. `open_isolated` has
    read them all, and says it in every item.
    """


class Picture(msgspec.Struct, frozen=True):
    """A file that a page shows. Its locks are its own, apart from those of the page."""

    reference: str
    """The page's URL for it, as `references.normalised` gives that."""
    filename: str
    data: bytes
    hidden: bool = False
    opens: datetime | None = None
    closes: datetime | None = None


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
    """The http(s) URL of an item that is a link. `body` then holds its description."""
    hidden: bool = False
    """The source closes it to students at present, by a flag, a condition or a date."""
    opens: datetime | None = None
    """For a hidden item that only a date keeps closed, that date."""
    closes: datetime | None = None
    """The date, still to come, on which the source closes it."""
    section: Section = ()
    """The names of the sections or folders that hold it, outermost first."""
    listing: Listing | None = None
    id: str = ""
    """Its id in its listing. Its `key` may also say where the listing is."""
    error: str = ""
    """Why the item cannot be read. `data` holds the original, unless too large or an archive."""
    former_heading: str = ""
    """The HTML that a site may have stored before this `body`, from before it kept sections."""
    path: str = ""
    """Where it is in its package. Its relative URLs start there, and others' lead there."""
    pictures: tuple[Picture, ...] = ()
    is_doubtful: bool = False
    """It is `hidden` only because it may be private."""

    def digest(self) -> str:
        """A digest of its content. Resources store it, so it must not change between releases."""
        labels = [self.title, self.filename, self.format, self.url, self.error, len(self.body)]
        digest = sha256(f"{labels}{self.body}".encode(errors="surrogatepass"))
        digest.update(self.data)
        return digest.hexdigest()

    @property
    def access(self) -> Access:
        return CLOSED if self.hidden and not self.opens else between(self.opens, self.closes)

    def under(self, *names: str) -> "Item":
        """Return the item with these names put before those of its section."""
        return replace(self, section=shortened((*names, *self.section))) if any(names) else self

    def within(self, access: Access) -> "Item":
        """Return the item, open only when both its own access and `access` allow it."""
        if access is OPEN:
            return self
        hidden, opens, closes = (access & self.access).at_present()
        return replace(self, hidden=hidden, opens=opens, closes=closes)


@dataclass(frozen=True)
class Export:
    """What the reader of a course export gives. See `Listing` for `course` and `partial`."""

    title: str
    items: Iterator[Item]
    course: str = ""
    partial: bool = False


@dataclass
class Package:
    title: str
    """The course's title, if the package states one."""
    items: Iterable[Item]
    """In reading order, each read as it is asked for. A package past a limit raises `ReadError`."""
    has_learner_data: bool = False
    """It holds learners' names, work, grades or logs, or an archive that could not be checked.

    `open_package` finds the archives inside as their items are read, so ask after the last one.
    """
    passed_over: list[str] = field(default_factory=list)
    """The paths of a folder's tooling and spare pictures. Ask after the last item."""
