"""Documents as paths of content words: the form in which the DIG and CorePhrase read them."""

from collections.abc import Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.analysis import MARKS
from phrasemine_app.engine.arrays import Bools, Ints, joined
from phrasemine_app.engine.generic_words import Use
from phrasemine_app.engine.vocabulary import ARTICLE, BREAK, END, JOINER, STOP, VERB_CUE, Vocabulary

_PART = 80_000


class Walk(NamedTuple):
    """The content words of several documents in reading order, an array element for each."""

    row: Ints
    """Which of the documents the word is in."""
    position: Ints
    """Its place among that document's tokens."""
    form: Ints
    stem: Ints
    level: Ints
    generic: Bools
    """The word lists say that it names no subject by itself."""
    sentence: Ints
    """Rises with each sentence or block."""
    follows: Bools
    """No punctuation parts it from the word before, so an edge of the DIG leads here."""
    gap: Ints
    """How many tokens lie between it and the word before."""
    joined: Bools
    """It follows, and any words between are joiners."""
    introduced: Bools
    """An article or a preposition comes just before it, as is usual for a noun phrase."""
    after_verb_cue: Bools
    opens: Bools
    """It is the first token of its sentence, so a capital letter means nothing."""

    def only(self, kept: Bools) -> "Walk":
        """The walk with some words left out. No path crosses the place where they were."""
        if kept.all():
            return self
        unbroken = np.roll(kept, 1)
        whole = self._replace(follows=self.follows & unbroken, joined=self.joined & unbroken)
        return Walk._make(column[kept] for column in whole)

    def within(self, part: slice) -> "Walk":
        return Walk._make(column[part] for column in self)

    def parts(self) -> list[slice]:
        """Stretches of whole documents, each small enough for a processor's cache."""
        starts = self.row.searchsorted(self.row[_PART::_PART]).tolist()
        return [*starmap(slice, pairwise([*dict.fromkeys([0, *starts]), len(self.row)]))]


def walk(texts: Sequence[Ints], vocabulary: Vocabulary) -> Walk:
    """Each text is an array of form ids that starts with a mark."""
    forms = joined(texts, np.int32)
    stems = vocabulary.stem_of[forms]
    at = np.flatnonzero(stems >= 0)

    def count_before(tokens: Bools) -> Ints:
        return np.cumsum(tokens, dtype=np.int32)[at]

    def none_since_last_word(tokens: Bools) -> Bools:
        return np.asarray(np.diff(count_before(tokens), prepend=-1) == 0)

    starts = np.cumsum([0, *map(len, texts)])
    row = np.repeat(np.arange(len(texts), dtype=np.int32), np.diff(at.searchsorted(starts)))
    is_mark = forms < len(MARKS)
    follows = none_since_last_word(stems <= BREAK)
    before = stems[at - 1]
    parted = stems <= STOP
    parted[1:] |= (stems[1:] == ARTICLE) & (stems[:-1] >= 0)
    return Walk(
        row=row,
        position=(at - starts[row]).astype(np.int32),
        form=forms[at],
        stem=stems[at],
        level=forms[is_mark].astype(np.int8)[count_before(is_mark) - 1],
        generic=vocabulary.use[forms[at]] > Use.FREE,
        sentence=count_before(stems == END),
        follows=follows,
        gap=(np.diff(at, prepend=-1) - 1).astype(np.int32),
        joined=none_since_last_word(parted),
        introduced=(before == JOINER) | (before == ARTICLE),
        after_verb_cue=before == VERB_CUE,
        opens=before == END,
    )
