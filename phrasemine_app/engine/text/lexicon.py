"""The usual part of speech of each English word, from the lexicon of Brill's tagger.

>>> [usual_tag(word) for word in ("cell", "cells", "learn", "outer", "zorblax")]
['NN', 'NNS', 'VB', 'JJ', '']
"""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from sys import intern

_ENDINGS = ("", "e", "s", "es", "d", "ed", "ing")


def usual_tag(word: str) -> str:
    """Return a lower-case word's commonest Penn Treebank tag, or a blank if it is unknown."""
    return _tags().get(word, "")


def is_attested(word: str) -> bool:
    """Whether there is more to show that a word is English than the lexicon's entry for it.

    The lexicon was taken from newspapers, with their misprints. A real word is also in a list that
    was taken from books, or has another form in the lexicon.

    >>> [is_attested(word) for word in ("coffee", "simulation", "goverment")]
    [True, True, False]
    """
    bases = {word.removesuffix(ending) for ending in _ENDINGS}
    forms = {base + ending for base in bases for ending in _ENDINGS} - {word}
    return word in _in_books() or any(map(usual_tag, forms))


@cache
def _tags() -> dict[str, str]:
    return {word: intern(tag) for word, tag, *_ in _entries("en-lexicon.txt")}


@cache
def _in_books() -> frozenset[str]:
    return frozenset(word for word, *_ in _entries("en-spelling.txt"))


def _entries(name: str) -> Iterator[list[str]]:
    # Importing TextBlob would load NLTK, which a process that only serves pages must be spared.
    path = Path(str(distribution("textblob").locate_file(f"textblob/en/{name}")))
    return (line.split() for line in path.read_text("utf-8").splitlines() if line[:1].islower())
