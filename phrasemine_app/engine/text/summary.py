"""A short extractive summary: the sentences of a text that say most about its keyphrases."""

from collections.abc import Sequence
from textwrap import shorten

from phrasemine_app.blocks import Block
from phrasemine_app.engine.text.sentences import UNSPACED, split

_LONGEST = 300
_ENOUGH = 140
_FULL = 60
"""Bytes. A shorter sentence counts for less."""
_BLOCKS_READ = 40
_CHARACTERS_READ = 900
_REFERS_BACK = tuple(
    f"{word} " for word in ("it", "its", "this", "these", "that", "they", "such", "but", "so", "he")
)


def summarise(blocks: Sequence[Block], phrases: Sequence[str], language: str) -> str:
    """Pick one or two sentences from a paragraph that is early and rich in the phrases.

    The phrases come best first. The summary is empty if the text has no prose.
    """
    wanted = [(phrase.lower(), 1 / (rank + 2)) for rank, phrase in enumerate(phrases)]

    def worth(text: str, position: int) -> float:
        lower = text.lower()
        about = 0.05 + sum([weight for phrase, weight in wanted if phrase in lower])
        refers_back = lower.startswith(_REFERS_BACK)
        fullness = 1 if len(text) >= _FULL else min(1, len(text.encode()) / _FULL)
        return about / (1 + refers_back) * fullness**2 / (1 + position / 3)

    prose = [block for block in blocks[:_BLOCKS_READ] if block.kind not in ("heading", "code")]
    if not prose:
        return ""
    best = max(
        range(len(prose)),
        key=lambda at: worth(prose[at].text[:_LONGEST], at) / (1 + (prose[at].kind != "paragraph")),
    )
    text = " ".join(prose[best].text[:_CHARACTERS_READ].split())
    if len(text) <= _ENOUGH:
        return text
    sentences = split(text, language)
    if len(prose[best].text) > _CHARACTERS_READ:
        sentences = sentences[:-1] or sentences
    at = max(
        range(len(sentences)),
        key=lambda at: worth(sentences[at], at) / (1 + 2 * sentences[at].endswith(("?", ":"))),
    )
    summary = str(sentences[at])
    both = ("" if language in UNSPACED else " ").join(sentences[at : at + 2])
    if len(summary) < _ENOUGH and len(both) <= _LONGEST and not both.endswith(":"):
        return both
    if len(summary) > _LONGEST and " " in summary[:_LONGEST]:
        return shorten(summary, _LONGEST, placeholder="…")
    return summary[:_LONGEST]
