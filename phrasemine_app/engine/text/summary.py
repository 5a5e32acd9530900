"""A short extractive summary: the statements in a text that say most about its subject."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from phrasemine_app.blocks import Block
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.sentences import UNSPACED, split
from phrasemine_app.engine.text.statements import Role, announces_objectives, role

_LONGEST = 300
_ENOUGH = 140
"""Bytes. A shorter summary takes the next sentence too."""
_BLOCKS_READ, _CHARACTERS_READ, _CANDIDATES = 40, 1200, 8
_SUBJECT_WORDS = 3
"""A sentence is about what it names in this many of its first content words."""
_WEIGHTS = {Role.DEFINITION: 1.5, Role.STATEMENT: 1, Role.OVERVIEW: 0.5}
_LIST_ITEM, _MID_PARAGRAPH = 0.5, 0.7
_WITH_FIGURES = 0.7
_FIGURES = re.compile(r"\d[.,]\d|[%$€£]")
"""These mostly belong to an example."""


class Passage(NamedTuple):
    """One or two sentences that can be read on their own."""

    text: str
    stems: tuple[str, ...]
    """Of its first sentence."""
    weight: float
    """1 for a plain statement that opens its text."""

    def naming(self, phrase: Sequence[str]) -> float:
        """Return the share of a phrase's stems that it holds, doubled for those in its subject."""
        subject = self.stems[: _SUBJECT_WORDS + len(phrase) - 1]
        return sum((s in self.stems) + (s in subject) for s in phrase) / max(1, len(phrase))

    def mentions(self, phrases: Sequence[Sequence[str]]) -> float:
        """Return a weight for the phrases that it holds whole. They come best first."""
        held = (at for at, phrase in enumerate(phrases) if set(phrase).issubset(self.stems))
        return sum(self.naming(phrases[at]) / (at + 3) for at in held)


def summarise(title: str, offered: Sequence[Passage], phrases: Sequence[str], language: str) -> str:
    """Pick one of a text's `passages` that is about its title or phrases, or nothing if none is."""
    if not offered:
        return ""
    subject, *wanted = (words.content_stems(text, language) for text in (title, *phrases))
    scored = [
        (passage.weight * (0.3 + about), passage.text)
        for passage in offered
        if (about := passage.naming(subject) + passage.mentions(wanted))
    ]
    return max(scored, key=lambda pair: pair[0], default=(0, ""))[1]


def passages(blocks: Sequence[Block], language: str, *, spoken: bool = False) -> list[Passage]:
    """List the first passages of a text that could be a summary."""
    return list(islice(_passages(blocks, language, spoken), _CANDIDATES))


def _passages(blocks: Sequence[Block], language: str, spoken: bool) -> Iterator[Passage]:
    found = 0
    for position, block in enumerate(_prose(blocks, language)):
        sentences = split(" ".join(block.text[:_CHARACTERS_READ].split()), language)
        if len(block.text) > _CHARACTERS_READ:
            sentences.pop()
        roles = [role(each, language, spoken=spoken or block.kind == "note") for each in sentences]
        for at, text in enumerate(sentences):
            if roles[at] not in _WEIGHTS or len(text) > _LONGEST:
                continue
            if at and sentences[at - 1].endswith(("?", "？")) and roles[at] is Role.STATEMENT:
                continue  # An answer needs its question.
            weight = (_MID_PARAGRAPH if at else 1) / (1 + found / 5 + position / 10)
            weight *= _WEIGHTS[roles[at]] * (_WITH_FIGURES if _FIGURES.search(text) else 1)
            weight *= 1 if block.kind == "paragraph" else _LIST_ITEM
            stems = words.content_stems(text, language)
            both = ("" if language in UNSPACED else " ").join(sentences[at : at + 2])
            follows = set(roles[at + 1 : at + 2]) - {Role.UNFIT}
            if follows and len(text.encode()) < _ENOUGH and len(both) <= _LONGEST:
                text = both
            found += 1
            yield Passage(text, stems, weight)


def _prose(blocks: Sequence[Block], language: str) -> Iterator[Block]:
    """Yield a text's first blocks, without headings, code and lists of learning objectives."""
    lead_in = ""
    for block in blocks[:_BLOCKS_READ]:
        if block.kind != "item":
            lead_in = block.text[-_ENOUGH:]
        elif announces_objectives(lead_in, language):
            continue
        if block.kind not in ("heading", "code") and block.text.strip():
            yield block
