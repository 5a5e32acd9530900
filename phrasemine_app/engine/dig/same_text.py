"""Decides whether two documents are the same text, by how much their maximal matches cover.

The matches run over all words, since two exercises may differ only in their numbers, and across
line breaks, which depend on the file's format.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.dig.token_table import levels
from phrasemine_app.engine.dig.vocabulary import END
from phrasemine_app.engine.structures.arrays import Bools, Ints
from phrasemine_app.engine.text.analysis import Level

_LEAST_COVERED = 0.8
_LEAST_OWN_COVERED = 0.5
"""Of the words that are not boilerplate, so that a long licence makes no two texts the same."""
_SHORTEST_MATCH = 3
"""The matches that are this long or longer cover the same words as the shared runs this long."""
_MOST_TIMES_LONGER = 3
"""In tokens. It rules out most pairs without reading them."""
_BASE = 2**21 + 17
_OTHER_TITLE = 30
"""Different titles count as this many unmatched words. A short item, such as a link with a stock
instruction, is known by its title, while a long text is the same under any."""


class _Text(NamedTuple):
    title: list[int]
    words: Ints
    """The spelling of each word, those of the title included."""
    positions: Ints
    """Of each word among the document's tokens."""
    runs: Ints
    """A key for each run of `_SHORTEST_MATCH` words."""
    sorted_runs: Ints


class SameText:
    """A test of pairs of documents, valid until the graph next changes."""

    def __init__(self, dig: DIG) -> None:
        self._dig = dig
        self._text = cache(self._read)

    def __call__(self, first: int, second: int) -> bool:
        sizes = self._dig.texts.sizes[first], self._dig.texts.sizes[second]
        if max(sizes) > _MOST_TIMES_LONGER * min(sizes):
            return False
        a, b = self._text(first), self._text(second)
        unmatched = 0 if a.title == b.title else _OTHER_TITLE
        needed = [_LEAST_COVERED * (len(text.words) + unmatched) for text in (a, b)]
        if (a.title, a.words.tobytes()) == (b.title, b.words.tobytes()):
            return True
        if min(len(a.words), len(b.words)) < max(*needed, _SHORTEST_MATCH):
            return False
        return all(
            np.count_nonzero(covered := _covered(text, other)) >= least
            and self._covers_own_words(document, covered)
            for document, text, other, least in zip(
                (first, second), (a, b), (b, a), needed, strict=True
            )
        )

    def _read(self, document: int) -> _Text:
        [forms], vocabulary = self._dig.texts.row(document), self._dig.vocabulary
        level = levels(forms)
        # An emphasised stretch repeats words of its block.
        positions = np.flatnonzero(
            (vocabulary.stem_of[forms] != END) & (level != Level.EMPHASIS.value)
        )
        words = vocabulary.spelling_of[forms[positions]]
        wide = words.astype(np.int64)
        runs = (wide[:-2] * _BASE + wide[1:-1]) * _BASE + wide[2:]
        title = words[level[positions] == Level.TITLE.value].tolist()
        return _Text(title, words, positions, runs, np.sort(runs))

    def _covers_own_words(self, document: int, covered: Bools) -> bool:
        own = covered[np.isin(self._text(document).positions, self._dig.paths(document).position)]
        return bool(own.sum() >= _LEAST_OWN_COVERED * len(own))


def _covered(text: _Text, other: _Text) -> Bools:
    """Mark the words of a text that lie in a match with another."""
    shared = other.sorted_runs.take(other.sorted_runs.searchsorted(text.runs), mode="clip")
    return np.asarray(np.convolve(shared == text.runs, np.ones(_SHORTEST_MATCH, bool)))
