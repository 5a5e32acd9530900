"""Divides a text into the passages that the sentence model embeds.

Cuts follow the author's paragraphs, so an edit changes only the passages next to it.
"""

import re
from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

from phrasemine_app.blocks import Block

SHORTEST, LONGEST = 300, 900
"""In characters. Shorter blocks are joined, and a longer one is cut between its sentences."""
TOKENS = 256
"""How much of a passage the model reads."""
SENTENCE_END = re.compile(r"""[.!?؟।]["'”’)]*\s+(?![a-z])|[。！？]""")

_LONGEST_TITLE = 120


class Span(NamedTuple):
    """From `start` in block `first` to `end` in block `last`."""

    first: int
    start: int
    last: int
    end: int

    def stretches(self, blocks: Sequence[Block]) -> Iterator[tuple[int, int, int]]:
        """Yield the number of each block in it, with where its share starts and ends."""
        for at in range(self.first, min(self.last + 1, len(blocks))):
            end = self.end if at == self.last else len(blocks[at].text)
            yield at, self.start if at == self.first else 0, end


class Passage(NamedTuple):
    """The values of a `Span`, and how near that is to a query."""

    span: Sequence[int]
    cosine: float


def passages(title: str, blocks: Sequence[Block]) -> list[tuple[Span, str]]:
    """Return each passage with what is embedded of it. A text with no blocks has only its title.

    >>> passages("Tides", [Block("Causes", "heading"), Block("The Moon pulls.")])
    [(Span(first=0, start=0, last=1, end=15), 'Tides. Causes The Moon pulls.')]
    """

    def text(span: Span) -> str:
        body = " ".join(blocks[at].text[start:end] for at, start, end in span.stretches(blocks))
        return ". ".join(filter(None, [title[:_LONGEST_TITLE], body]))

    return [(span, text(span)) for span in list(_spans(blocks)) or [Span(0, 0, 0, 0)]]


def _spans(blocks: Sequence[Block]) -> Iterator[Span]:
    held, size = None, 0
    for at, block in enumerate(blocks):
        for start, end in cuts(block.text):
            if held and (size >= SHORTEST or _opens_section(blocks, at, start)):
                yield held
                held, size = None, 0
            held = held._replace(last=at, end=end) if held else Span(at, start, at, end)
            size += end - start
    if held:
        yield held


def _opens_section(blocks: Sequence[Block], at: int, start: int) -> bool:
    return not start and blocks[at].kind == "heading" and blocks[at - 1].kind != "heading"


def cuts(text: str) -> Iterator[tuple[int, int]]:
    """Cut a text into stretches of about one length, after a sentence or else after a word."""
    start = 0
    while (left := len(text) - start) > LONGEST:
        ideal = start + left // ceil(left / LONGEST)
        ends = [end.end() for end in SENTENCE_END.finditer(text, start + SHORTEST, start + LONGEST)]
        spaced = text.rfind(" ", start + SHORTEST, ideal) + 1 or ideal
        end = min(ends, key=lambda end: abs(end - ideal), default=spaced)
        yield start, end
        start = end
    if left:
        yield start, len(text)
