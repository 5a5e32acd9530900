"""Test whether a text holds a phrase, without the engine, so that a web process can ask."""

import re
import unicodedata

_BETWEEN_WORDS = re.compile(r"[\W_]+")
# Chinese, Japanese and Thai put no spaces between words, so each character stands alone.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


def folded(text: str) -> str:
    """Lower a text's words and put each between spaces, so that `in` matches whole words only."""
    plain = _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text).casefold())
    return _BETWEEN_WORDS.sub(" ", f" {plain} ")
