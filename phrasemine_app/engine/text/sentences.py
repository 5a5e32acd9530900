"""Text to sentences, by NLTK's Punkt, which needs no downloaded model for this."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

UNSPACED = ("zh", "ja")
"""Languages with no space between sentences."""

_ABBREVIATIONS = "al approx ca cf dr e.g eq etc fig i.e mr mrs ms no p.ej prof sr sra st u.s vs z.b"
_ABBREVIATED = frozenset(_ABBREVIATIONS.split())
_AFTER_CJK_STOP = re.compile(r"(?<=[。！？])")
_STOP_BEFORE_WORD = re.compile(r"[.?!] (?=\w)")
_INNER_STOP = re.compile(r"[.?!]\W")


def split(text: str, language: str) -> list[str]:
    """
    >>> split("Ask Dr. Who. He knows.", "en")
    ['Ask Dr. Who.', 'He knows.']
    """
    if language in UNSPACED:
        return _AFTER_CJK_STOP.split(text)
    sentences: list[str] = []
    for start, end in pairwise([0, *_plain_ends(text), None]):
        if piece := text[start:end].rstrip():
            sentences += _punkt().tokenize(piece) if _INNER_STOP.search(piece) else [piece]
    return sentences


def _plain_ends(text: str) -> Iterator[int]:
    """Most stops stand between two plain words. Punkt takes each such for an end, but slowly."""
    for stop in _STOP_BEFORE_WORD.finditer(text):
        word = text[text.rfind(" ", 0, stop.start()) + 1 : stop.start()]
        if len(word) > 1 and word.isalpha() and word.lower() not in _ABBREVIATED:
            yield stop.end()


@cache
def _punkt() -> Any:
    # NLTK loads most of SciPy, which a process that only serves pages must be spared.
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types = _ABBREVIATED
    return PunktSentenceTokenizer(parameters)
