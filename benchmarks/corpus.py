"""A labelled corpus, read from JSON Lines, gzipped or not.

Each line has a `label` and one of `html`, `text` and `counts` (term to frequency, as CLUTO's
collections come). It may have a `title`, the `book` that its label is a chapter of, and the
`key_terms` that its authors list.
"""

import gzip
import random
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Literal

import msgspec

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.pipeline import Entry
from phrasemine_app.engine.text.analysis import analyse
from phrasemine_app.engine.text.languages import DEFAULT_LANGUAGE, main_language
from phrasemine_app.formats.reading import read_text

_CONSONANTS = str.maketrans("0123456789", "bfghkpqvwx")


class Document(msgspec.Struct):
    label: str | int
    title: str = ""
    text: str | None = None
    html: str | None = None
    counts: dict[str, float] | None = None
    book: str = ""
    key_terms: list[str] = []

    def __post_init__(self) -> None:
        if self.text is None and self.html is None and self.counts is None:
            raise ValueError("A document needs `text`, `html` or `counts`")

    @property
    def format(self) -> Literal["html", "text"]:
        return "html" if self.html else "text"

    @property
    def body(self) -> str:
        return self.html or self.text or ""


@dataclass
class Corpus:
    name: str
    documents: list[Document]
    """A document's id is its index here."""

    @property
    def counted(self) -> bool:
        """It came as term counts, and so has no phrases and no real words."""
        return all(document.counts is not None for document in self.documents)

    @cached_property
    def classes(self) -> list[tuple[str, str]]:
        """Each document's book and label."""
        return [(document.book, str(document.label)) for document in self.documents]

    @cached_property
    def language(self) -> str:
        texts = (document.text or document.body for document in self.documents)
        return (None if self.counted else main_language(texts)) or DEFAULT_LANGUAGE

    @cached_property
    def blocks(self) -> list[list[Block]]:
        return [read_text(d.body, d.format, d.title or "-").blocks for d in self.documents]

    @cached_property
    def entries(self) -> dict[int, Entry]:
        """The documents as a site with no sentence model would hand them to the engine."""
        return {
            key: Entry(analyse(document.title, self.blocks[key], self.language), filing=Filing(key))
            for key, document in enumerate(self.documents)
        }


def read(path: Path, seed: int | None = 1) -> Corpus:
    """Read a corpus in an order that the seed picks, or with no seed in the file's own order."""
    documents = []
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            try:
                documents += [msgspec.json.decode(line, type=Document)] if line.strip() else []
            except msgspec.DecodeError as error:
                raise ValueError(f"{path}, line {number}: {error}") from None
    if not documents:
        raise ValueError(f"{path} has no documents")
    _write_out_counts(documents)
    if seed is not None:
        random.Random(seed).shuffle(documents)
    return Corpus(path.name.removesuffix(".gz").removesuffix(".jsonl"), documents)


def _write_out_counts(documents: list[Document]) -> None:
    """Give each term a word that no stemmer changes, in a sentence of its own."""
    numbers = count()
    words: dict[str, str] = defaultdict(lambda: f"{next(numbers):06}".translate(_CONSONANTS))
    for document in documents:
        if document.counts is not None and not document.body:
            counts = document.counts.items()
            document.text = " ".join(f"{words[t]}." for t, n in counts for _ in range(round(n)))
