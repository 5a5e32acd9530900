"""Passages that recur across a course, such as footers and licences, and so say nothing."""

from collections.abc import Container, Iterable, Sequence
from enum import IntEnum
from itertools import compress
from typing import NamedTuple

import msgspec
import numpy as np

from phrasemine_app.engine.dig.token_table import TokenTable
from phrasemine_app.engine.structures.arrays import (
    Bools,
    Floats,
    Ints,
    mix,
    ranges,
    row_ids,
    run_sizes,
    run_starts,
)
from phrasemine_app.engine.structures.key_counts import KeyCounts
from phrasemine_app.engine.structures.ragged_array import RaggedArray
from phrasemine_app.engine.text.analysis import Level

# In content words.
_SHORT, _LONG = 2, 4
_RUN, _MARGIN = 3, 25
# In texts, and in shares of them.
_FEW, _SEVERAL, _SMALL = 4, 6, 15
_MANY, _NEARLY_ALL = 0.4, 0.8
# In shares of a document's words.
_LEAST_OWN = 0.05
"""A document with less of its own than this is a version of another, and keeps all its text."""
_LEAST_OWN_AMONG_FEW = 0.4
"""The corresponding share if the passages that it shares are in only a few texts."""


class _Kind(IntEnum):
    """The last two bits of a passage's key. `Boilerplate._limit` says how common each must be."""

    SHORT_SENTENCE = 0
    LONG_SENTENCE = 1
    """Or a generic one, such as "Learning objectives", or a text's first, such as its author."""
    RUN = 2
    """Three words in a row near either end of a text: part of a header or footer that varies."""
    TITLE_WORD = 3


class _Passages(NamedTuple):
    start: Ints
    """In the token table."""
    size: Ints
    key: Ints

    def only(self, kept: Bools) -> "_Passages":
        return _Passages(self.start[kept], self.size[kept], self.key[kept])


class Boilerplate(msgspec.Struct):
    """Counts the distinct texts that hold each passage."""

    course_title: list[tuple[int, ...]] = []
    """Its stems, in each language. It is boilerplate however seldom it occurs."""
    spread: KeyCounts = msgspec.field(default_factory=KeyCounts)
    bodies: RaggedArray = msgspec.field(default_factory=lambda: RaggedArray.of(np.int32))
    """The passages of each distinct text, by its digest. Copies share a body, and count once."""
    body_of: dict[int, int] = {}
    copies: dict[int, int] = {}
    """How many documents have each body."""

    def learn(self, documents: Sequence[int], tokens: TokenTable) -> tuple[list[int], TokenTable]:
        """Count new documents.

        Returns the older ones that turn out to hold boilerplate, and the token table without any.
        """
        found, texts = _passages(tokens), len(self.bodies)
        ids = self.spread.ids(found.key)
        before = self.spread.at(ids)
        self._count(documents, _digests(tokens, len(documents)), tokens.row[found.start], ids)
        spread = self.spread.at(ids)
        was_rare = (before > 0) & (before < self._limit(found.key, texts))
        crossed = ids[was_rare & (spread >= self._limit(found.key, len(self.bodies)))]
        return self._holders(crossed, set(documents)), self._without(found, spread, tokens)

    def forget(self, documents: Iterable[int]) -> None:
        for digest in map(self.body_of.pop, documents):
            self.copies[digest] -= 1
            if not self.copies[digest]:
                self.spread.add(self.bodies.row(digest)[0], -1)
                self.bodies.drop([digest])
                del self.copies[digest]

    def strip(self, tokens: TokenTable) -> TokenTable:
        """Remove the boilerplate from a token table."""
        found = _passages(tokens)
        return self._without(found, self.spread.of(found.key), tokens)

    def _count(self, documents: Sequence[int], digests: list[int], rows: Ints, ids: Ints) -> None:
        """Count the passages of new texts. `rows` has the document of each passage."""
        self.body_of.update(zip(documents, digests, strict=True))
        is_new = np.zeros(len(documents), bool)
        for row, digest in enumerate(digests):
            is_new[row] = digest not in self.copies
            self.copies[digest] = self.copies.get(digest, 0) + 1
        pairs = np.sort((rows.astype(np.int64) << 32 | ids)[is_new[rows]])
        pairs = pairs[run_starts(pairs)]
        bounds = np.append(pairs.searchsorted(is_new.nonzero()[0] << 32), len(pairs))
        self.bodies.put([*compress(digests, is_new)], bounds, pairs & 0xFFFFFFFF)
        self.spread.add(pairs & 0xFFFFFFFF, 1)

    def _holders(self, passages: Ints, beside: Container[int]) -> list[int]:
        if not len(passages):
            return []
        digests = [*self.bodies]
        sizes, held = self.bodies.gather(digests)
        holding = {digests[at] for at in row_ids(sizes)[np.isin(held, passages)].tolist()}
        return [d for d, digest in self.body_of.items() if digest in holding and d not in beside]

    def _without(self, found: _Passages, spread: Floats, tokens: TokenTable) -> TokenTable:
        texts = len(self.bodies)
        common = spread >= self._limit(found.key, texts)
        widespread = common & (spread >= _MANY * texts)
        everywhere = _cover(found.only(widespread), tokens) | self._title_in(tokens)
        if (runs := found.key[common & (found.key & 3 == _Kind.RUN)]).size:
            all_runs = _runs(tokens, np.arange(len(tokens.stem)))
            everywhere |= _cover(all_runs.only(np.isin(all_runs.key, runs)), tokens)
        among_few = _cover(found.only(common & ~widespread), tokens) & ~everywhere
        if not (everywhere | among_few).any():
            return tokens

        def words(marked: Bools) -> Floats:
            return np.bincount(tokens.row, marked).clip(1e-9)

        own = words(~everywhere & ~among_few) / words(~everywhere)
        among_few &= (own >= _LEAST_OWN_AMONG_FEW)[tokens.row]
        own = words(~everywhere) / np.bincount(tokens.row).clip(1)
        everywhere &= (own >= _LEAST_OWN)[tokens.row]
        return tokens.only(~(everywhere | among_few))

    def _title_in(self, tokens: TokenTable) -> Bools:
        """Mark the course's title. A title of one word is marked only in titles and headings."""
        marked = np.zeros(len(tokens.stem), bool)
        for stems in self.course_title:
            starts = np.flatnonzero(tokens.stem[: max(0, len(marked) - len(stems) + 1)] == stems[0])
            indices = starts[:, None] + np.arange(len(stems))
            whole = (tokens.stem[indices] == stems).all(axis=1)
            whole &= (tokens.level[starts] >= Level.HEADING) | (len(stems) > 1)
            marked[indices[whole]] = True
        return marked

    @staticmethod
    def _limit(keys: Ints, texts: int) -> Floats:
        limits = {
            _Kind.SHORT_SENTENCE: max(min(_FEW, max(3, texts)), _MANY * texts),
            _Kind.LONG_SENTENCE: min(_FEW if texts > _SMALL else 3, max(2, texts // 2 + 1)),
            _Kind.RUN: max(_FEW, _NEARLY_ALL * texts),
            _Kind.TITLE_WORD: max(_SEVERAL, _NEARLY_ALL * texts),
        }
        return np.take([limits[kind] for kind in _Kind], keys & 3)


def _passages(tokens: TokenTable) -> _Passages:
    starts = run_starts(tokens.sentence)
    size = run_sizes(starts, len(tokens.stem))
    generic = 2 * np.add.reduceat(tokens.generic, starts, dtype=np.int32) >= size
    position = np.arange(len(tokens.stem)) - np.repeat(starts, size)
    body = np.flatnonzero(tokens.level == Level.BODY)
    is_byline = np.isin(starts, body[run_starts(tokens.row[body])])
    key = np.add.reduceat(mix(position << 32, tokens.stem), starts) & ~3 | (
        (size >= _LONG) | generic | is_byline
    )
    # A short emphasised stretch is a key term, and those are meant to recur.
    counted = size >= np.where(tokens.level[starts] == Level.EMPHASIS, _LONG, _SHORT)
    sentences = _Passages(starts, size, key).only(counted)

    near_an_end = np.ones(len(tokens.row), bool)
    near_an_end[_MARGIN:-_MARGIN] = tokens.row[: -2 * _MARGIN] != tokens.row[2 * _MARGIN :]
    titled = np.flatnonzero(tokens.level == Level.TITLE)
    title_words = _Passages(titled, np.ones_like(titled), mix(titled * 0, tokens.stem[titled]) | 3)
    kinds = (sentences, _runs(tokens, near_an_end.nonzero()[0]), title_words)
    return _Passages._make(map(np.concatenate, zip(*kinds, strict=True)))


def _runs(tokens: TokenTable, starts: Ints) -> _Passages:
    starts = starts[starts + _RUN <= len(tokens.stem)]
    starts = starts[tokens.row[starts] == tokens.row[starts + _RUN - 1]]
    key: Ints = np.zeros(len(starts), np.int64)
    for step in range(_RUN):
        key = mix(key, tokens.stem[starts + step])
    return _Passages(starts, np.full(len(starts), _RUN), key & ~3 | int(_Kind.RUN))


def _cover(passages: _Passages, tokens: TokenTable) -> Bools:
    """Mark the words that lie in any of the passages."""
    marked = np.zeros(len(tokens.stem), bool)
    marked[ranges(passages.start, passages.size)] = True
    return marked


def _digests(tokens: TokenTable, documents: int) -> list[int]:
    """Hash each text without its title, unless the title is all that it has."""
    has_body = np.bincount(tokens.row, tokens.level != Level.TITLE, documents) > 0
    counted = (tokens.level != Level.TITLE) | ~has_body[tokens.row]
    digests = np.zeros(documents, np.int64)
    np.add.at(digests, tokens.row[counted], mix(np.zeros(1, np.int64), tokens.stem[counted]))
    return [*digests.tolist()]
