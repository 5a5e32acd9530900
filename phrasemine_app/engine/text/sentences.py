"""Splits text into sentences with NLTK's Punkt, which needs no downloaded model for this."""

import re
from functools import cache
from typing import Any

UNSPACED = ("zh", "ja")
"""Languages with no space between sentences."""

_ABBREVIATIONS = "al approx ca cf dr e.g eq etc fig i.e mr mrs ms no p.ej prof sr sra st u.s vs z.b"
_ABBREVIATED = frozenset(_ABBREVIATIONS.split())
_NOT_ABBREVIATED = "".join(rf"(?<!\b(?i:{re.escape(each)})\.)" for each in sorted(_ABBREVIATED))
_SURE_STOP = re.compile(rf"\.(?<=[a-z][a-z]\.|\w[) ]\.|\d\d\.){_NOT_ABBREVIATED} (?=[A-Z])")
_INNER_STOP = re.compile(r"[.?!][\"'”’»)\]}]*\s")
_AFTER_CJK_STOP = re.compile(r"(?<=[。！？])")


def split(text: str, language: str) -> list[str]:
    """Split a text into sentences.

    >>> split("Ask Dr. Who. He knows.", "en")
    ['Ask Dr. Who.', 'He knows.']
    """
    if language in UNSPACED:
        return _AFTER_CJK_STOP.split(text)
    # Punkt is slow, so it is asked only about the stops that could be those of abbreviations.
    sentences, start = [], 0
    for end in (*(stop.end() for stop in _SURE_STOP.finditer(text)), len(text)):
        piece, start = text[start:end].strip(), end
        if _INNER_STOP.search(piece):
            sentences += _punkt().tokenize(piece)
        elif piece:
            sentences.append(piece)
    return sentences


@cache
def _punkt() -> Any:
    # NLTK loads most of SciPy, which a process that only serves pages must be spared.
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types = _ABBREVIATED
    return PunktSentenceTokenizer(parameters)
