"""The openings of the resources that one update labels, each read once for all its topics."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.dig.graph import DIG, STEM_BITS
from phrasemine_app.engine.labelling.word_classes import uses
from phrasemine_app.engine.structures.arrays import (
    Bools,
    Floats,
    Ints,
    best_of_each,
    bounds_of,
    numbered,
    ranges,
)
from phrasemine_app.engine.text.analysis import Level
from phrasemine_app.engine.text.generic_words import Use

NO_STEM = -9
TOKENS_READ = 2500
_TITLE, _HEADING, _OPENING, _FREQUENT = 0.65, 0.18, 0.3, 0.3
"""What each kind of stress adds to a word's prominence in a text."""
_OPENING_WORDS = 60
"""The credit for a word's first use falls by a factor of e over this many content words."""
_FREQUENT_SHARE = 0.015
_MOST_PROMINENT = 16


class _Cells(NamedTuple):
    """An element for each stem of each row."""

    key: Ints
    """The row and the stem, in rising order."""
    prominence: Floats
    in_title: Bools
    is_free: Bools
    """It can stand alone."""


class Excerpts:
    """A token table without boilerplate, and what grammar and stress say of each word in it.

    A *row* is a document's index in `documents`, and a *place* is a word's index in the table.
    """

    def __init__(self, dig: DIG, documents: Sequence[int]) -> None:
        self.dig, self.documents = dig, documents
        self.row_of = {document: row for row, document in enumerate(documents)}
        self.bounds, self.forms = dig.openings(documents, TOKENS_READ)
        """Every token, whether a content word or not, and where each row's tokens start."""
        self.tokens = tokens = dig.words_in(self.bounds, self.forms)
        self._first_place = tokens.row.searchsorted(np.arange(len(documents) + 1))
        self.use = use = uses(tokens, dig.vocabulary)
        adjacent = tokens.follows & (tokens.gap == 0)
        self.has_modifier = adjacent & np.roll(use != Use.NEVER, 1)
        self.modifies = np.roll(adjacent & (use < Use.NOT_LAST), -1)
        self.may_be_head = ~self.modifies & (use < Use.NOT_LAST)
        self.in_compound = self.has_modifier & np.roll(use != Use.NOT_LAST, 1)
        self.in_heading = tokens.level >= Level.HEADING
        self.is_capitalised = tokens.opens | self.in_heading
        self.prose = np.where(tokens.level == Level.CODE, NO_STEM, tokens.stem)
        self.following = np.append(np.where(tokens.joined, tokens.stem, NO_STEM)[1:], NO_STEM)
        """The stem that each word's phrase goes on with."""
        self.token_at = self.bounds[tokens.row] + tokens.position
        """Each word's index in `forms`."""

    def places(self, rows: Ints) -> Ints:
        """Return the places of all the words of some rows."""
        starts = self._first_place[rows]
        return ranges(starts, self._first_place[rows + 1] - starts)

    def prominence(self, stems: Ints, rows: Ints) -> tuple[Floats, Bools]:
        """Return the (stems, rows) array of how far each text is about each word, from 0 to 1.

        Also returns whether the text's title has the word.
        """
        # Row by row, since keys that lie together are found faster.
        cells, wanted = self._cells, rows[:, None] << STEM_BITS | stems
        at = cells.key.searchsorted(wanted)
        is_found = cells.key[at] == wanted
        return (cells.prominence[at] * is_found).T, (cells.in_title[at] & is_found).T

    def most_prominent(self, rows: Ints, count: int) -> list[int]:
        """Return the stems that some texts are most about, of those that can stand alone."""
        bounds, stems, stress = self._prominent
        at = ranges(bounds[rows], bounds[rows + 1] - bounds[rows])
        distinct, which = np.unique(stems[at], return_inverse=True)
        best = np.argsort(-np.bincount(which, stress[at]), kind="stable")[:count]
        return [*distinct[best].tolist()]

    @cached_property
    def _prominent(self) -> tuple[Ints, Ints, Floats]:
        """The bounds of each row's most prominent free words, their stems and their prominence."""
        cells = self._cells
        keys, stress = cells.key[cells.is_free], cells.prominence[cells.is_free]
        best = best_of_each(keys >> STEM_BITS, stress, _MOST_PROMINENT)
        rows, stems = np.divmod(keys[best], 1 << STEM_BITS)
        return bounds_of(np.bincount(rows, minlength=len(self.documents))), stems, stress[best]

    @cached_property
    def _cells(self) -> _Cells:
        tokens = self.tokens
        cells, cell = numbered(tokens.row.astype(np.int64) << STEM_BITS | tokens.stem)
        counted = self.use != Use.NEVER

        def total(weights: Floats | Bools) -> Floats:
            return np.asarray(np.bincount(cell, weights * counted, len(cells)), float)

        body = tokens.level == Level.BODY
        sizes = np.bincount(tokens.row, body, len(self.documents))
        depth = body.cumsum() - (sizes.cumsum() - sizes)[tokens.row]
        counts, in_title = total(body), total(tokens.level == Level.TITLE) > 0
        stress = (
            _TITLE * in_title
            + _HEADING * total(tokens.level == Level.HEADING).clip(max=1)
            + _OPENING * total(body * np.exp(-depth / _OPENING_WORDS)).clip(max=1)
            + _FREQUENT * counts / (counts + 2 + _FREQUENT_SHARE * sizes[cells >> STEM_BITS])
        )
        is_free = (total(self.use == Use.FREE) > 0) & (stress > 0)
        # A last cell that matches nothing, so that there is always one to look at.
        return _Cells(*map(np.append, (cells, stress, in_title, is_free), (2**62, 0, False, False)))
