"""Text to sentences, by NLTK's Punkt, which needs no downloaded model for this."""

import re
from functools import cache
from typing import Any

from phrasemine_app.engine.private_import import import_privately

UNSPACED = ("zh", "ja")
"""Languages with no space between sentences."""

_ABBREVIATIONS = "al approx ca cf dr e.g eq etc fig i.e mr mrs ms no p.ej prof sr sra st u.s vs z.b"
_AFTER_CJK_STOP = re.compile(r"(?<=[。！？])")
_PLAIN_STOP = re.compile(r"([A-Za-z]{2,})[.?!] \w")


def split(text: str, language: str) -> list[str]:
    """
    >>> split("Ask Dr. Who. He knows.", "en")
    ['Ask Dr. Who.', 'He knows.']
    """
    return _AFTER_CJK_STOP.split(text) if language in UNSPACED else _splitter().tokenize(text)


@cache
def _splitter() -> Any:
    # NLTK's `__init__` loads the whole toolkit and most of SciPy, which takes half a second.
    punkt = import_privately("nltk.tokenize.punkt")
    parameters = punkt.PunktParameters()
    parameters.abbrev_types = abbreviations = set(_ABBREVIATIONS.split())
    splitter = punkt.PunktSentenceTokenizer(parameters)
    judge = splitter.text_contains_sentbreak

    def ends_sentence(context: str) -> bool:
        """Most stops follow a plain word, and Punkt is slow to say that they end a sentence."""
        plain = _PLAIN_STOP.match(context)
        return bool(plain and plain[1].lower() not in abbreviations) or judge(context)

    splitter.text_contains_sentbreak = ends_sentence
    return splitter
