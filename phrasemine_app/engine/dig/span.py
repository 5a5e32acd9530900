"""Where a phrase occurs in a document, packed into one integer so that arrays can hold it."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from phrasemine_app.engine.structures.arrays import Ints

Number = TypeVar("Number", int, Ints)

MOST_TOKENS = 7
"""The longest span. Its size takes three bits, and `capitalised` the fourth."""


@dataclass(slots=True)
class Span(Generic[Number]):
    """A run of tokens, or an array of runs. Packed spans sort by their starts.

    >>> span = Span(Span.pack(start=20, size=3, capitalised=True))
    >>> span.start, span.size, span.capitalised
    (20, 3, 1)
    """

    packed: Number

    @staticmethod
    def pack(start: Number, size: Number, capitalised: Number) -> Number:
        """Return the integer that stands for a span, which is what the engine stores."""
        return start << 4 | capitalised << 3 | size

    @property
    def start(self) -> Number:
        """The position of its first token in the document."""
        return self.packed >> 4

    @property
    def size(self) -> Number:
        """The number of its tokens, stop words included."""
        return self.packed & MOST_TOKENS

    @property
    def capitalised(self) -> Number:
        """1 in a heading or at the start of a sentence, where capitals mean nothing, else 0."""
        return self.packed >> 3 & 1
