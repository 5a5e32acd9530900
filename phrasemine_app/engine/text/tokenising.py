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

from phrasemine_app.engine.structures.arrays import Ints, bounds_of, joined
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
        numbers = count(sum(map(len, forms.values())))
        number_of = defaultdict(numbers.__next__, zip(MARKS, numbers, strict=False))
        for at, analysis in enumerate(analyses):
            if analysis.language == language:
                texts[at] = np.fromiter(map(number_of.__getitem__, analysis.tokens()), np.int32)
        forms[language] = list(number_of)
    in_order = [texts[at] for at in range(len(analyses))]
    sizes = np.fromiter(map(len, in_order), np.intp)
    return Tokens(forms, joined(in_order, np.int32), bounds_of(sizes))
