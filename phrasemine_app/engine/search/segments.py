"""A segment: where each term stands in some resources. It is written once and never changed.

Its terms are sorted and cut into leaves of a few kilobytes, so that a query reads only a few.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from phrasemine_app.engine.contract.schema import schema_digest

LEVEL_BITS = 3
MOST_RESOURCES = 1 << (16 - LEVEL_BITS)
"""A resource's index in its segment and a level share two bytes."""


class Contents(msgspec.Struct, frozen=True, array_like=True):
    """What every query needs of a segment. Each array has an item for each resource."""

    languages: dict[str, int]
    """How many resources are in each."""
    words: int
    first_terms: list[str]
    """Of each leaf."""
    ids: memoryview  # int64
    versions: memoryview  # uint32
    language_numbers: bytes  # indices in `languages`
    lengths: memoryview  # uint32
    title_lengths: memoryview  # uint32

    def entries(self) -> Iterator[tuple[int, int]]:
        """Yield each resource's id and version."""
        return zip(self.ids.cast("q"), self.versions.cast("I"), strict=True)


class Leaf(msgspec.Struct, frozen=True, array_like=True):
    """Neighbouring terms. Term `n` has the items from `bounds[n]` to `bounds[n + 1]`.

    The last leaves list spellings. They have no positions, and each holder is a resource's index.
    """

    terms: list[str]
    bounds: memoryview  # uint32
    positions: memoryview  # uint32
    holders: memoryview  # uint16


INDEX_STAMP = schema_digest(Contents, Leaf)
"""A segment that was stored with another is never read."""


class Occurrences(NamedTuple):
    positions: Sequence[int]
    """Rising, and counted in words through the whole segment, with a gap between blocks."""
    holders: Sequence[int]
    """For each, its resource's index in the segment, followed by `LEVEL_BITS` for its level."""


@dataclass
class Segment:
    """A segment's contents and those of its leaves that have been fetched, by number."""

    contents: Contents
    leaves: dict[int, Leaf] = field(default_factory=dict)

    def leaf_numbers(self, first: str, last: str) -> range:
        """The leaves that would hold the terms from `first` to `last`."""
        firsts = self.contents.first_terms
        return range(max(0, bisect_right(firsts, first) - 1), bisect_right(firsts, last))

    def terms(self, first: str, last: str) -> list[str]:
        """List the terms from `first` to `last`."""
        found = []
        for terms in (self.leaves[number].terms for number in self.leaf_numbers(first, last)):
            found += terms[bisect_left(terms, first) : bisect_right(terms, last)]
        return found

    def occurrences(self, first: str, last: str) -> Iterator[Occurrences]:
        """Yield the occurrences of each term from `first` to `last`."""
        for number in self.leaf_numbers(first, last):
            leaf = self.leaves[number]
            bounds = leaf.bounds.cast("I")
            for at in range(bisect_left(leaf.terms, first), bisect_right(leaf.terms, last)):
                own = slice(bounds[at], bounds[at + 1])
                yield Occurrences(leaf.positions.cast("I")[own], leaf.holders.cast("H")[own])

    def holders(self, terms: Sequence[str]) -> Sequence[int]:
        """Return the resource and level of each occurrence of the terms in a row."""
        found = [each for term in terms for each in self.occurrences(term, term)]
        if len(found) < len(terms):
            return ()
        rarest, *others = sorted(range(len(found)), key=lambda at: len(found[at].positions))
        if not others:
            return found[rarest].holders
        found_at = dict(zip(*found[rarest], strict=True))
        for at in others:
            shift = at - rarest
            shared = _among([position + shift for position in found_at], found[at].positions)
            found_at = {position - shift: found_at[position - shift] for position in shared}
        return list(found_at.values())


def _among(sought: list[int], positions: Sequence[int]) -> Iterable[int]:
    """Intersect sorted positions, by binary search if those sought are few."""
    if len(positions) < 20 * len(sought):
        return set(sought).intersection(positions)
    last = len(positions) - 1
    return [each for each in sought if positions[bisect_left(positions, each, 0, last)] == each]
