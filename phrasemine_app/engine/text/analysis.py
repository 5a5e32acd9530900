"""One resource's text as the engine takes it, independent of any course."""

import re
from collections.abc import Sequence
from enum import IntEnum

import msgspec

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract.schema import schema_digest
from phrasemine_app.engine.text import words
from phrasemine_app.engine.text.languages import DEFAULT_LANGUAGE, detect


class Level(IntEnum):
    """How prominent a stretch of text is: the DIG's levels of significance."""

    CODE = 0
    BODY = 1
    EMPHASIS = 2
    HEADING = 3
    TITLE = 4


MARKS = tuple(chr(1 + level) for level in Level)
"""Tokens that open a stretch of text at each level."""

_MARK = re.compile("|".join(MARKS))
_BLOCK_LEVELS = {"heading": Level.HEADING, "code": Level.CODE}
_SAMPLE_BLOCKS = 30


class Analysis(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A resource's language, and its text with the prominence of each stretch marked."""

    language: str
    text: str
    """The title, then each block followed by its emphasised stretches. Each starts with a mark."""

    def tokens(self, characters: int | None = None) -> list[str]:
        """Return the tokens of the text, or of its first `characters`."""
        return words.split_spaced(self.text[:characters], self.language)

    @property
    def title(self) -> str:
        end = _MARK.search(self.text, 1)
        return self.text[1 : end.start() if end else None].strip()

    @property
    def has_content(self) -> bool:
        """Whether some token is neither a stop word nor punctuation."""
        tokens = (t for run in self.text.split() for t in words.split_spaced(run, self.language))
        return any(words.stem(token, self.language) not in words.NO_CONTENT for token in tokens)


ANALYSER_VERSION = f"3/{words.STEMMER_VERSION}/{schema_digest(Analysis)}"
"""Raise the number when the same text would get another analysis."""


def analyse(title: str, blocks: Sequence[Block], course_language: str) -> Analysis:
    """Find a text's language, and mark how prominent each stretch of it is.

    >>> analyse("Laws of Motion", [Block("Motion needs no force.")], "en")
    Analysis(language='en', text='\\x05 Laws of Motion \\x02 Motion needs no force.')
    """
    expected = course_language or DEFAULT_LANGUAGE
    # From the middle, since a preface or a licence may be in another language.
    middle = blocks[len(blocks) // 3 :][:_SAMPLE_BLOCKS]
    prose = [block.text for block in (*middle, *blocks[:_SAMPLE_BLOCKS]) if block.kind != "code"]
    language = detect(" ".join([*dict.fromkeys(prose), title]), expected) or expected
    return analyse_in(language, title, blocks)


def analyse_in(language: str, title: str, blocks: Sequence[Block]) -> Analysis:
    """Analyse a text whose language is known."""
    stretches = [(Level.TITLE, title)]
    for block in blocks:
        stretches.append((_BLOCK_LEVELS.get(block.kind, Level.BODY), block.text))
        stretches += [(Level.EMPHASIS, text) for text in block.emphasis]
    marked = " ".join(f"{MARKS[level]} {_MARK.sub(' ', text)}" for level, text in stretches)
    return Analysis(language, words.spaced(marked))
