"""Documents as paths of content words: the form in which the DIG and CorePhrase read them."""

from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.dig.vocabulary import (
    ARTICLE,
    BREAK,
    END,
    JOINER,
    STOP,
    VERB_CUE,
    Vocabulary,
)
from phrasemine_app.engine.structures.arrays import Bools, Ints, opens_run, run_sizes
from phrasemine_app.engine.text.analysis import MARKS
from phrasemine_app.engine.text.generic_words import Use


class TokenTable(NamedTuple):
    """The content words of several documents in reading order, an array element for each."""

    row: Ints
    """Which of the documents the word is in."""
    position: Ints
    """Its position among that document's tokens."""
    form: Ints
    stem: Ints
    level: Ints
    generic: Bools
    """The word lists say that it names no topic by itself."""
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

    def only(self, kept: Bools) -> "TokenTable":
        """Keep only the marked words. No path crosses the gaps that this leaves."""
        if kept.all():
            return self
        unbroken, at = np.append(False, kept[:-1]), kept.nonzero()[0]
        whole = self._replace(follows=self.follows & unbroken, joined=self.joined & unbroken)
        return TokenTable._make(column.take(at) for column in whole)


def levels(forms: Ints) -> Ints:
    """Return each token's `Level`, which is that of the last mark before it."""
    marks = (forms < len(MARKS)).nonzero()[0]
    return forms[marks].astype(np.int8).repeat(run_sizes(marks, len(forms)))


def token_table(bounds: Ints, forms: Ints, vocabulary: Vocabulary) -> TokenTable:
    """Build the table from texts that `Vocabulary.encode` has encoded."""
    stems = vocabulary.stem_of.take(forms)
    at = (stems >= 0).nonzero()[0]

    def count_before(tokens: Bools) -> Ints:
        return tokens.cumsum(dtype=np.int32).take(at)

    def none_since_last_word(tokens: Bools) -> Bools:
        return ~opens_run(count_before(tokens))

    words = np.diff(at.searchsorted(bounds))
    form, before = forms.take(at), stems.take(at - 1)
    parted = stems <= STOP
    parted[1:] |= (stems[1:] == ARTICLE) & (stems[:-1] >= 0)
    gap = at.astype(np.int32)
    gap[1:] -= gap[:-1] + 1
    return TokenTable(
        row=np.arange(len(words), dtype=np.int32).repeat(words),
        position=(at - bounds[:-1].repeat(words)).astype(np.int32),
        form=form,
        stem=stems.take(at),
        level=levels(forms).take(at),
        generic=vocabulary.use.take(form) > Use.VAGUE,
        sentence=count_before(stems == END),
        follows=none_since_last_word(stems <= BREAK),
        gap=gap,
        joined=none_since_last_word(parted),
        introduced=(before == JOINER) | (before == ARTICLE),
        after_verb_cue=before == VERB_CUE,
        opens=before == END,
    )
