"""Builds segments from analyses, by one sort of all their words."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, count, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.search.segments import (
    LEVEL_BITS,
    MOST_RESOURCES,
    Contents,
    Leaf,
    Segment,
)
from phrasemine_app.engine.search.terms import spelling_terms, terms_of
from phrasemine_app.engine.structures.arrays import ranges, run_sizes
from phrasemine_app.engine.text.analysis import MARKS, Analysis, Level
from phrasemine_app.engine.text.tokenising import Tokens, tokenise

LARGEST = 1 << 21
"""A segment's size, roughly in tokens, unless one resource is larger."""
LEAF_OCCURRENCES = 2048

_SMALLEST_RESOURCE = LARGEST // MOST_RESOURCES
_CHARACTERS_PER_TOKEN = 4
_GAP = ""
"""The term of a mark. It takes up a position, so that no phrase runs from block to block."""


class Source(NamedTuple):
    id: int
    version: int
    analysis: Analysis


class Packed(NamedTuple):
    """A segment, ready to store."""

    size: int
    resources: int
    contents: bytes
    leaves: list[bytes]

    def opened(self) -> Segment:
        """Return it as search reads it, with all its leaves."""
        leaves = {number: codec.load(data, Leaf) for number, data in enumerate(self.leaves)}
        return Segment(codec.load(self.contents, Contents), leaves)


def build(sources: list[Source]) -> list[Packed]:
    """Index resources in as few segments as will hold them."""
    segments = []
    held: list[Source] = []
    total = 0
    for source in sources:
        size = max(_SMALLEST_RESOURCE, len(source.analysis.text) // _CHARACTERS_PER_TOKEN)
        if held and total + size > LARGEST:
            segments.append(_segment(held, total))
            held, total = [], 0
        held.append(source)
        total += size
    return [*segments, _segment(held, total)] if held else []


def _segment(sources: Sequence[Source], size: int) -> Packed:
    ids, versions, analyses = zip(*sources, strict=True)
    found = tokenise(analyses)
    holders, spelled = _holders(found)
    spellings = _spelling_leaves(found, holders >> LEVEL_BITS)
    terms, words, counts = _words(found.numbers, spelled)
    holders = np.repeat(holders, counts)

    # Each key is a term and then a position, so one sort gives every term its rising positions.
    keys = words.astype(np.uint64) << np.uint64(32)
    keys |= np.arange(len(words), dtype=np.uint64)
    keys.sort()
    bounds = np.searchsorted(keys, np.arange(1, len(terms) + 1, dtype=np.uint64) << np.uint64(32))
    positions = keys[bounds[0] :].astype(np.uint32)
    holders = holders[positions]
    leaves = _leaves(terms[1:], bounds - bounds[0], positions, holders, LEAF_OCCURRENCES)
    leaves += spellings
    by_level = np.bincount(holders, minlength=len(ids) << LEVEL_BITS).reshape(len(ids), -1)
    spoken = [analysis.language for analysis in analyses]
    languages = dict(Counter(spoken))
    contents = Contents(
        languages=languages,
        words=len(positions),
        first_terms=[leaf.terms[0] for leaf in leaves],
        ids=np.array(ids, np.int64).data,
        versions=np.array(versions, np.uint32).data,
        language_numbers=bytes(map(list(languages).index, spoken)),
        lengths=by_level.sum(axis=1).astype(np.uint32).data,
        title_lengths=by_level[:, Level.TITLE].astype(np.uint32).data,
    )
    return Packed(size, len(ids), codec.dump(contents), list(map(codec.dump, leaves)))


def _leaves(
    terms: list[str],
    bounds: NDArray[Any],
    positions: NDArray[Any],
    holders: NDArray[Any],
    size: int,
) -> list[Leaf]:
    """Cut sorted terms into leaves of about `size` occurrences."""
    cuts = [*np.unique(bounds[:-1] // size, return_index=True)[1].tolist(), len(terms)]
    return [
        Leaf(
            terms[start:end],
            (bounds[start : end + 1] - bounds[start]).astype(np.uint32).data,
            positions[bounds[start] : bounds[end]].data,
            holders[bounds[start] : bounds[end]].data,
        )
        for start, end in pairwise(cuts)
    ]


def _spelling_leaves(found: Tokens, rows: NDArray[Any]) -> list[Leaf]:
    """List the resources that hold each spelling, given the resource of each token."""
    pairs = _distinct(found.numbers.astype(np.int64) << 16 | rows)
    spelled = list(map(spelling_terms, chain.from_iterable(found.forms.values())))
    terms, words, counts = _words(pairs >> 16, spelled)
    pairs = _distinct(words.astype(np.int64) << 16 | np.repeat(pairs & 0xFFFF, counts))
    bounds = np.searchsorted(pairs, np.arange(len(terms) + 1) << 16)
    holders = (pairs & 0xFFFF).astype(np.uint16)
    # A slip is compared with all words of about its length, so these leaves are larger.
    return _leaves(terms, bounds, np.zeros(0, np.uint32), holders, 8 * LEAF_OCCURRENCES)


def _distinct(keys: NDArray[Any]) -> NDArray[Any]:
    keys.sort()
    return keys[np.diff(keys, prepend=-1) > 0]


def _holders(found: Tokens) -> tuple[NDArray[Any], list[tuple[str, ...]]]:
    """Return each token's holder, and each form's terms."""
    spelled: list[tuple[str, ...]] = []
    levels: list[int] = []  # of each form that is a mark
    for language, forms in found.forms.items():
        spelled += [(_GAP,)] * len(MARKS)
        spelled += (terms_of(form, language) for form in forms[len(MARKS) :])
        levels += [*Level, *[-1] * (len(forms) - len(MARKS))]

    # A mark's level holds until the next mark. Every analysis starts with one.
    level = np.array(levels, np.int8).take(found.numbers)
    marks = np.flatnonzero(level >= 0)
    row_ids = np.searchsorted(found.bounds[1:], marks, side="right")
    stretches = (row_ids << LEVEL_BITS | level[marks]).astype(np.uint16)
    return np.repeat(stretches, run_sizes(marks, len(level))), spelled


def _words(
    forms: NDArray[Any], spelled: Sequence[tuple[str, ...]]
) -> tuple[list[str], NDArray[Any], NDArray[Any]]:
    """Return the sorted terms, each word's index among them, and each token's number of words."""
    every = list(chain.from_iterable(spelled))
    terms = sorted(set(every))
    indices = np.fromiter(map(dict(zip(terms, count())).__getitem__, every), np.int32)
    sizes = np.fromiter(map(len, spelled), np.int32)
    counts = sizes.take(forms)
    starts = np.cumsum(sizes, dtype=np.int32) - sizes
    return terms, indices.take(ranges(starts.take(forms), counts)), counts
