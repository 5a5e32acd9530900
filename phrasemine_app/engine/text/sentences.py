"""Splits text into sentences with NLTK's Punkt, which needs no downloaded model for this."""

import re
from functools import cache
from typing import Any

UNSPACED = ("zh", "ja")
"""Languages with no space between sentences."""

_ABBREVIATIONS = "al approx ca cf dr e.g eq etc fig i.e mr mrs ms no p.ej prof sr sra st u.s vs z.b"
_ABBREVIATED = frozenset(_ABBREVIATIONS.split())
_AFTER_CJK_STOP = re.compile(r"(?<=[。！？])")


def split(text: str, language: str) -> list[str]:
    """Split a text into sentences.

    >>> split("Ask Dr. Who. He knows.", "en")
    ['Ask Dr. Who.', 'He knows.']
    """
    if language in UNSPACED:
        return _AFTER_CJK_STOP.split(text)
    return list(_punkt().tokenize(text))


@cache
def _punkt() -> Any:
    # NLTK loads most of SciPy, which a process that only serves pages must be spared.
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    parameters = PunktParameters()
    parameters.abbrev_types = _ABBREVIATED
    return PunktSentenceTokenizer(parameters)
