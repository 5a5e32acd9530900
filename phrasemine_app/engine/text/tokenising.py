"""Many texts as numbers at once.

Most of what stands between two spaces has been seen before, so each such run is looked up whole,
and only the distinct ones are split into tokens.

>>> from phrasemine_app.engine.text.analysis import analyse
>>> found = tokenise([analyse("Cells, cells", [], "en"), analyse("Cells", [], "en")])
>>> found.forms["en"][len(MARKS):], found.numbers.tolist(), found.bounds.tolist()
(['Cells', ',', 'cells'], [4, 5, 6, 7, 4, 5], [0, 4, 6])
"""

import struct
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from phrasemine_app.engine.structures.arrays import Ints, bounds_of, spans
from phrasemine_app.engine.structures.parallel import thread_map
from phrasemine_app.engine.structures.ragged_array import RaggedArray
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.analysis import MARKS, Analysis

_RUNS_AT_ONCE = 100_000


class Tokens(NamedTuple):
    forms: dict[str, list[str]]
    """For each language, the `MARKS` and then each distinct token as written."""
    numbers: Ints
    """For each token, its form's place among those of all the languages in turn."""
    bounds: Ints
    """Where each text starts, and the last one ends."""


def tokenise(analyses: Sequence[Analysis]) -> Tokens:
    by_language = defaultdict(list)
    for at, analysis in enumerate(analyses):
        by_language[analysis.language].append(at)
    forms: dict[str, list[str]] = {}
    texts = RaggedArray.of(np.int32)
    for language, places in by_language.items():
        earlier = sum(map(len, forms.values()))
        forms[language], numbers, bounds = _split([analyses[at].text for at in places], language)
        if len(by_language) == 1:
            return Tokens(forms, numbers, bounds)
        texts.put(places, bounds, numbers + earlier)
    sizes, numbers = texts.gather(range(len(analyses)))
    return Tokens(forms, numbers, bounds_of(sizes))


def _split(texts: Sequence[str], language: str) -> tuple[list[str], Ints, Ints]:
    runs: dict[str, int] = defaultdict(count().__next__)
    by_text = [_numbers(runs, text.split()) for text in texts]
    forms = defaultdict(count(len(MARKS)).__next__, zip((words.AFTER_RUN, *MARKS), count(-1)))
    tokens = _numbers(forms, words.split_runs(runs, language))

    ends = np.flatnonzero(tokens < 0)  # of each distinct run among the tokens
    sizes = np.diff(ends, prepend=-1) - 1
    starts = ends - sizes

    def spell_out(some: list[Ints]) -> tuple[Ints, Ints]:
        """How many tokens each of some texts has, and those tokens."""
        in_order = np.concatenate(some, dtype=np.intp)
        counts = sizes.take(in_order)
        bounds = bounds_of(counts)[bounds_of(np.array([*map(len, some)]))]
        return np.diff(bounds), tokens.take(spans(starts.take(in_order), counts))

    step = 1 + _RUNS_AT_ONCE * len(texts) // max(1, sum(map(len, by_text)))
    parts = [by_text[at : at + step] for at in range(0, len(texts), step)]
    lengths, numbers = map(np.concatenate, zip(*thread_map(spell_out, parts), strict=True))
    return list(forms)[1:], numbers, bounds_of(lengths)


def _numbers(numbering: dict[str, int], strings: list[str]) -> Ints:
    """`struct` takes Python's integers faster than NumPy does."""
    return np.frombuffer(
        struct.pack(f"{len(strings)}i", *map(numbering.__getitem__, strings)), np.int32
    )
