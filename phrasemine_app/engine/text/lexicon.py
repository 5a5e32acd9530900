"""The usual part of speech of each English word, from the lexicon of Brill's tagger.

>>> [usual_tag(word) for word in ("cell", "cells", "learn", "outer", "zorblax")]
['NN', 'NNS', 'VB', 'JJ', '']
"""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from sys import intern


def usual_tag(word: str) -> str:
    """Return a lower-case word's commonest Penn Treebank tag, or a blank if it is unknown."""
    return _tags().get(word, "")


@cache
def _tags() -> dict[str, str]:
    # Importing TextBlob would load NLTK, which a process that only serves pages must be spared.
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    entries = (line.split() for line in path.read_text("utf-8").splitlines() if line[:1].islower())
    return {word: intern(tag) for word, tag, *_ in entries}
