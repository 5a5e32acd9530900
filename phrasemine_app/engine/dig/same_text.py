"""Decides whether two documents are the same text, by how much their maximal matches cover.

The matches run over all words, since two exercises may differ only in their numbers, and across
line breaks, which depend on the file's format.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.dig.graph import DIG
from phrasemine_app.engine.dig.matches import MOST_REPEATS, maximal_matches
from phrasemine_app.engine.dig.token_table import levels
from phrasemine_app.engine.dig.vocabulary import END
from phrasemine_app.engine.structures.arrays import Bools, Ints
from phrasemine_app.engine.text.analysis import Level

_LEAST_COVERED = 0.8
_LEAST_OWN_COVERED = 0.5
"""Of the words that are not boilerplate, so that a long licence makes no two texts the same."""
_SHORTEST_MATCH = 3
_OTHER_TITLE = 30
"""Different titles count as this many unmatched words. A short item, such as a link with a stock
instruction, is known by its title, while a long text is the same under any."""


class _Text(NamedTuple):
    title: list[int]
    words: Ints
    """The spelling of each word, those of the title included."""
    positions: Ints
    """Of each word among the document's tokens."""


class SameText:
    """A test of pairs of documents, valid until the graph next changes."""

    def __init__(self, dig: DIG) -> None:
        self._dig = dig
        self._text = cache(self._read)

    def __call__(self, first: int, second: int) -> bool:
        a, b = self._text(first), self._text(second)
        unmatched = 0 if a.title == b.title else _OTHER_TITLE
        needed = [_LEAST_COVERED * (len(text.words) + unmatched) for text in (a, b)]
        if (a.title, a.words.tobytes()) == (b.title, b.words.tobytes()):
            return True
        # Two upper bounds rule out most pairs without matching them.
        if min(len(a.words), len(b.words)) < max(needed):
            return False
        if np.isin(a.words, b.words).sum() < needed[0]:
            return False
        return all(
            covered.sum() >= least and self._covers_own_words(document, covered)
            for document, covered, least in zip(
                (first, second), _covered(a.words, b.words), needed, strict=True
            )
        )

    def _read(self, document: int) -> _Text:
        [forms], vocabulary = self._dig.texts.row(document), self._dig.vocabulary
        level = levels(forms)
        # An emphasised stretch repeats words of its block.
        positions = np.flatnonzero((vocabulary.stem_of[forms] != END) & (level != Level.EMPHASIS))
        words = vocabulary.spelling_of[forms[positions]]
        return _Text(words[level[positions] == Level.TITLE].tolist(), words, positions)

    def _covers_own_words(self, document: int, covered: Bools) -> bool:
        own = covered[np.isin(self._text(document).positions, self._dig.paths(document).position)]
        return bool(own.sum() >= _LEAST_OWN_COVERED * len(own))


def _covered(a: Ints, b: Ints) -> tuple[Bools, Bools]:
    """Mark the words of each text that lie in a match with the other."""
    in_a, in_b = np.zeros(len(a), bool), np.zeros(len(b), bool)
    matches = maximal_matches(
        a.tolist(), [True] * len(a), b.tolist(), [True] * len(b), MOST_REPEATS
    )
    for first, second, length in matches:
        if length >= _SHORTEST_MATCH:
            in_a[first : first + length] = in_b[second : second + length] = True
    return in_a, in_b
