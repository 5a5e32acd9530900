"""Numbers the tokens of many texts, for the DIG and the search index to work on as arrays.

>>> from phrasemine_app.engine.text.analysis import analyse
>>> found = tokenise([analyse("Cells, cells", [], "en"), analyse("Cells", [], "en")])
>>> found.forms["en"][len(MARKS):], found.numbers.tolist(), found.bounds.tolist()
(['Cells', ',', 'cells'], [4, 5, 6, 7, 4, 5], [0, 4, 6])
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.structures.arrays import Ints, bounds_of, joined, ranges
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.analysis import MARKS, Analysis


class Tokens(NamedTuple):
    """The tokens of several texts, end to end."""

    forms: dict[str, list[str]]
    """For each language, the `MARKS` and then each distinct token as written."""
    numbers: Ints
    """For each token, its form's index among those of all the languages in turn."""
    bounds: Ints
    """Where each text starts, and the last one ends."""


def tokenise(analyses: Sequence[Analysis]) -> Tokens:
    """Split the texts into tokens, and give each distinct token of each language a number."""
    forms: dict[str, list[str]] = {}
    texts: dict[int, Ints] = {}
    for language in dict.fromkeys(analysis.language for analysis in analyses):
        own = {at: each.text for at, each in enumerate(analyses) if each.language == language}
        first = sum(map(len, forms.values()))
        forms[language], numbers, bounds = _tokenise([*own.values()], language)
        texts.update(zip(own, np.split(numbers + first, bounds[1:-1]), strict=True))
    in_order = [texts[at] for at in range(len(analyses))]
    sizes = np.fromiter(map(len, in_order), np.intp)
    return Tokens(forms, joined(in_order, np.int32), bounds_of(sizes))


def _tokenise(texts: Sequence[str], language: str) -> tuple[list[str], Ints, Ints]:
    """Tokenise texts of one language.

    No token holds a space, and most runs between spaces recur, so each run is split only once.
    """
    run_of: dict[str, int] = defaultdict(count().__next__)
    each_text = [np.fromiter(map(run_of.__getitem__, text.split()), np.int32) for text in texts]
    runs = joined(each_text, np.int32)

    number_of = defaultdict(count(len(MARKS)).__next__, zip(MARKS, count()))
    number_of[words.END_OF_RUN] = -1
    tokens = words.split_runs(run_of, language)
    numbers = np.fromiter(map(number_of.__getitem__, tokens), np.int32, len(tokens))
    del number_of[words.END_OF_RUN]
    ends = np.flatnonzero(numbers < 0).astype(np.int32)
    sizes = np.diff(ends, prepend=np.int32(-1)) - 1
    starts, sizes = (ends - sizes)[runs], sizes[runs]
    first_runs = bounds_of(np.fromiter(map(len, each_text), np.intp))
    return list(number_of), numbers[ranges(starts, sizes)], bounds_of(sizes)[first_runs]
