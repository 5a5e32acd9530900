"""What every reader returns, the error that it raises, and the limits that it keeps to."""

from typing import Literal

import msgspec

from phrasemine_app.blocks import Block

Kind = Literal["page", "document", "slides", "captions", "notebook", "link"]
TextFormat = Literal["text", "markdown", "html"]
Withheld = Literal["notes", "comments", "hidden", "solutions"]
"""Speaker's notes, reviewers' comments, hidden or deleted content, and marked solutions."""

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


class Document(msgspec.Struct, frozen=True):
    """One file or typed text. A book with `parts` has in `blocks` only what is in none of them."""

    title: str
    blocks: list[Block]
    kind: Kind = "document"
    parts: list[Part] = []
    withheld: frozenset[Withheld] = frozenset()
    """What the file holds that is not for learners. Of these, only notes are in `blocks`."""


def check_size(size: int, limit: int, what: str = "The file") -> None:
    if size > limit:
        amount = f"{limit / MB:,.0f} MB" if limit >= MB else f"{limit:,} bytes"
        raise ReadError(f"{what} is larger than the limit of {amount}. Split it into smaller ones.")
