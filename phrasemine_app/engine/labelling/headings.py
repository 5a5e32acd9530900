"""Finds the noun phrases in resources' titles, headings and section names."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.labelling.excerpts import TOKENS_READ, Excerpts
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.analysis import MARKS, Level
from phrasemine_app.engine.text.masking import NUMERAL_ONE
from phrasemine_app.engine.text.noun_phrases import noun_phrases

_HEADINGS_OF_EACH, _LONGEST_HEADING = 8, 24
_TITLE, _HEADING, _PART = 1.0, 0.4, 0.5
"""How far a document is about a phrase that it has in such a place, or as part of one."""

Sections = Callable[[int], Sequence[str]]
"""Gives the subjects that the names of a document's sections state."""


class Headed(NamedTuple):
    """A noun phrase in one of a document's headings."""

    stems: tuple[int, ...]
    tokens: tuple[str, ...]
    weight: float
    is_whole: bool
    """It is all that the heading says."""
    in_title: bool


def read_headings(excerpts: Excerpts, sections: Sections) -> list[list[Headed]]:
    """Return the phrases of each row of the excerpts. A section's name counts as a title does."""
    dig, headings = excerpts.dig, _headings(excerpts)
    stem_ids, found = dig.vocabulary.stem_ids, []
    for row, document in enumerate(excerpts.documents):
        language, own = dig.languages[document], []
        named = [(tuple(words.split(name, language)), None) for name in sections(document)]
        for tokens, level in (*named, *headings[row][:_HEADINGS_OF_EACH]):
            weight = _HEADING if level == Level.HEADING else _TITLE
            for phrase, stems, is_whole in _stemmed_phrases(tokens, language):
                ids = tuple([stem_ids.get(stem, -1) for stem in stems])
                if -1 not in ids:
                    share = 1 if is_whole else _PART
                    own.append(Headed(ids, phrase, weight * share, is_whole, level == Level.TITLE))
        found.append(own)
    return found


@lru_cache(maxsize=20_000)
def _stemmed_phrases(
    tokens: tuple[str, ...], language: str
) -> list[tuple[tuple[str, ...], list[str], bool]]:
    """Return the tokens and stems of each noun phrase in a heading, and whether it is whole."""
    stems = [words.stem(NUMERAL_ONE if token == "I" else token, language) for token in tokens]
    return [
        (tokens[start:end], [s for s in stems[start:end] if s not in words.NO_CONTENT], is_whole)
        for start, end, is_whole in noun_phrases(tokens, language)
    ]


def _headings(excerpts: Excerpts) -> dict[int, list[tuple[tuple[str, ...], int]]]:
    """Return the tokens and level of each row's title and headings, with breaks for boilerplate."""
    vocabulary, forms = excerpts.dig.vocabulary, excerpts.forms
    is_kept = np.zeros(len(forms), bool)
    is_kept[excerpts.token_at] = True
    shown = np.where(is_kept | (vocabulary.stem_of[forms] < 0), forms, -1)
    headings = defaultdict(list)
    for row, start, end in _stretches(excerpts):
        if is_kept[start:end].any():
            level, *own = shown[start:end].tolist()
            tokens = tuple([vocabulary.forms[form] if form >= 0 else "·" for form in own])
            headings[row].append((tokens, level))
    return headings


def _stretches(excerpts: Excerpts) -> Iterator[tuple[int, int, int]]:
    """Yield the row and the bounds of each title or heading that is short and was read whole."""
    forms, bounds = excerpts.forms, excerpts.bounds
    starts = np.flatnonzero(forms < len(MARKS))
    ends, rows = np.append(starts[1:], len(forms)), bounds.searchsorted(starts, "right") - 1
    wanted = (forms[starts] >= Level.HEADING) & (ends - starts <= _LONGEST_HEADING)
    wanted &= ends - bounds[rows] < TOKENS_READ
    return zip(*(each[wanted].tolist() for each in (rows, starts, ends)), strict=True)
