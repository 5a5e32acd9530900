"""What every reader returns, the error that it raises, and the limits that it keeps to."""

from hashlib import sha256
from typing import Literal

import msgspec

from phrasemine_app.blocks import Block
from phrasemine_app.formats.attachments import AttachmentKind

Kind = (
    Literal["page", "document", "slides", "captions", "notebook", "link", "code"] | AttachmentKind
)
TextFormat = Literal["text", "markdown", "html"]
Withheld = Literal["notes", "comments", "hidden", "solutions"]
"""Speaker's notes, reviewers' comments, hidden or deleted content, and marked solutions."""
NoticeKind = Literal[
    "picture",  # damaged, missing from its file, or in a format that browsers do not show
    "formula",  # shown as its source, or not at all
    "drawing",  # a chart or diagram that is drawn from shapes
    "media",  # a video or a sound that cannot be played
    "interactive",  # something that needs a script, a plug-in or another program
    "output",  # what a notebook's cell printed is so long that its middle is left out
    "scan",  # a page that is a picture, whose words were not read
    "missing_picture",  # a picture in another file, which the viewer cannot be given
    "missing_link",  # the same for a link. Readers give neither, since they see only one file
]

MB = 1024 * 1024


class ReadError(Exception):
    """A file cannot be read. The message says why and what to do, in words fit for a page."""


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The most that a reader accepts. Sizes are in bytes."""

    file_size: int = 200 * MB
    """One document or catalogue."""
    text_size: int = 32 * MB
    """One text, Markdown, HTML or caption file, one catalogue row, or the text of a document."""
    package_size: int = 4096 * MB
    """A course export or archive as it is uploaded."""
    unpacked_size: int = 8192 * MB
    """All that a package holds, with the archives inside it."""
    expansion: int = 200
    """How many times its own size an archive may unpack to, once that is over 64 MB."""
    members: int = 100_000
    """Files in a package, with the archives inside it."""
    rows: int = 1_000_000
    """Rows in a catalogue."""
    nesting: int = 3
    """Archives within archives, counting the outermost."""
    seconds: float = 600
    """Time to read one document."""
    memory: int = 2048 * MB
    """Memory to read one document."""


DEFAULT_LIMITS = Limits()


class Asset(msgspec.Struct, frozen=True):
    """A picture that a file holds. `markup.pictures.picture` makes one that is safe to serve."""

    media_type: str
    data: bytes

    @property
    def name(self) -> str:
        """A digest of its bytes, by which a document's HTML refers to it as `asset:NAME`."""
        return sha256(self.data).hexdigest()[:32]


class Notice(msgspec.Struct, frozen=True):
    """Something in a file that could not be read or shown. The page puts it into words."""

    kind: NoticeKind
    count: int = 1
    place: str = ""


class Page(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True):
    """A page of a PDF, or a slide, that can be drawn as a picture."""

    number: int
    """As in its place, `page=12` or `slide=3`."""
    width: int
    height: int
    withheld: Withheld | Literal[""] = ""
    """What is on it that is not for learners. Any annotation counts as a comment."""
    text_from: int = 0
    """The number of the page on which its first paragraph starts, or 0 if it has no text."""
    repeated: bool = False
    """Whether some of its text is read only from the next page, which has it too."""
    holders: int = 1
    """How many of a book and its parts have it among their pages."""


class Part(msgspec.Struct, frozen=True):
    """A chapter or section of a long book."""

    key: str
    """Unique in its book, and made from titles, so that it stays when pages are renumbered."""
    title: str
    blocks: list[Block]
    place: str = ""
    """Where the part starts, as a URL fragment such as `page=12`, if the format has places."""
    section: tuple[str, ...] = ()
    """The heading of its chapter, after that of the book's part or unit if it has those."""
    html: str = ""
    """Its share of the book's HTML. Its pictures are among the book's assets."""
    pages: tuple[Page, ...] = ()


class Document(msgspec.Struct, frozen=True):
    """One file or typed text. A book's own `blocks` and `html` are what is in none of its parts."""

    title: str
    blocks: list[Block]
    kind: Kind = "document"
    parts: list[Part] = []
    withheld: frozenset[Withheld] = frozenset()
    """What the file holds that is not for learners. Of these, only notes are in `blocks`."""
    html: str = ""
    """Safe HTML in the form that `formats.markup` describes. The blocks are taken from it."""
    assets: dict[str, Asset] = {}
    """The pictures that its HTML and its parts' HTML show, by name."""
    notices: tuple[Notice, ...] = ()
    pages: tuple[Page, ...] = ()
    """The pages that show it as it was laid out, if its format has those."""


_TOO_LARGE = "Split it into smaller ones, or put it elsewhere and add a link to it."


def check_size(size: int, limit: int, what: str = "The file") -> None:
    if size > limit:
        amount = f"{limit / MB:,.0f} MB" if limit >= MB else f"{limit:,} bytes"
        raise ReadError(f"{what} is larger than the limit of {amount}. {_TOO_LARGE}")
