"""Mends the words that were broken over a line."""

import re

from phrasemine_app.formats import characters

BREAK = "\ufffe"
"""Stands for a hyphen that ends a line, as it does in PDFium."""

_BROKEN = re.compile(rf"(?<!\w)(\w*){BREAK} ?(?=(\w*))")
_HYPHENATED = ("well", "self", "half")
"""These keep their hyphen before anything longer than a suffix."""
_ADVERBS = ("ally", "fully", "ously", "ively", "ently", "ighly")
"""So does a word that ends thus, since no longer word starts with it."""


class Hyphens:
    """Tells "cor-pus" from "long-term" by how the same document spells them elsewhere."""

    def __init__(self, text: str) -> None:
        whole = characters.mend(re.sub(rf"{BREAK} ?", "_", text).lower())
        self._words = {word.strip(".,;:!?()“”\"'") for word in set(whole.split())}

    def mend(self, text: str) -> str:
        return _BROKEN.sub(self._joined, text) if BREAK in text else text

    def _joined(self, broken: re.Match[str]) -> str:
        head, tail = (characters.mend(half).lower() for half in broken.groups())
        if head + tail in self._words:
            return broken[1]
        if tail in ("and", "or", "und", "oder"):  # "pre- and post-war"
            return f"{broken[1]}- "
        compound = (
            f"{head}-{tail}" in self._words
            or not (broken[2][:1].islower() or (broken[1] + broken[2]).isupper())
            or (min(len(head), len(tail)) > 3 and head in self._words and tail in self._words)
            or (head.endswith(_ADVERBS) and len(tail) > 4)  # "fully-grown"
            or (head in _HYPHENATED and len(tail) > 4)
        )
        return f"{broken[1]}-" if compound else broken[1]
