"""The one test of whether a text holds a phrase: `folded(phrase) in folded(text)`.

The engine uses it to find a phrase's sources, and a save uses it to check them after an edit.
"""

import re
import unicodedata

_BETWEEN_WORDS = re.compile(r"[\W_]+")
# Chinese, Japanese and Thai put no spaces between words, so each character stands alone.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


def folded(text: str) -> str:
    """Put each word in lower case between spaces, so that `in` matches whole words only."""
    if text.isascii() and text.isalnum():  # as most single words are
        return f" {text.lower()} "
    plain = _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text).casefold())
    return _BETWEEN_WORDS.sub(" ", f" {plain} ")
