"""SRT and WebVTT captions, joined into paragraphs that keep the time at which they start."""

import re
from collections.abc import Iterator
from html import unescape

from phrasemine_app.formats.characters import decode, tidy
from phrasemine_app.formats.document import Document, Limits, ReadError, Withheld
from phrasemine_app.formats.markup.writer import BlockWriter

_TIMING = re.compile(r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:]\d+)?\s*-->")
_MARKUP = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt|\d+:\d+)\b[^<>]*>|\{\\[^{}]*\}", re.I)
# Sounds, such as "[Music]", and changes of speaker, such as ">> PROFESSOR:".
_NOT_SPEECH = re.compile(r"(?<!\w)\[[^\W\d][\w ]{2,30}\]|♪|^(?:>> |- )?(?:[A-Z][A-Z .]{3,30}:)?")
_NOTE = re.compile(r"(?:\n[ \t]*\n|\AWEBVTT.*\n)NOTE(?=\s)(.*(?:\n.*\S.*)*)")
_TOOL_NOTE = re.compile(
    r"(?:confidence|duration|language|recognizability|paragraph)\b\W*\S*|[\da-f-]{36}|", re.I
)
"""What a transcription service notes beside its cues."""
_SHORTEST, _LONGEST = 250, 900
"""In characters: a paragraph ends with the first sentence past one, or else at the other."""


def read(data: bytes, limits: Limits) -> Document:
    text = decode(data)
    if "-->" not in text:
        raise ReadError("The file has no timed captions. Export it again as SRT or VTT.")
    writer = BlockWriter()
    length = 0
    previous = ""
    for start, line in _lines(text):
        line = tidy(_NOT_SPEECH.sub("", unescape(_MARKUP.sub("", line))))
        if not line or line == previous:  # automatic captions show each line again as it rolls up
            continue
        previous = line
        if not length:
            writer.place = f"t={start}"
        writer.write(f"{line} ")
        length += len(line)
        if length > _LONGEST or (length > _SHORTEST and line[-1] in ".?!。？！"):
            writer.end()
            length = 0
    writer.end()
    commented = any(not _TOOL_NOTE.fullmatch(note.strip()) for note in _NOTE.findall(text))
    withheld: set[Withheld] = {"comments"} if commented else set()
    return Document("", writer.blocks, "captions", withheld=frozenset(withheld))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Each spoken line with its cue's second. Headers, notes, styles and cue names are left out."""
    lines = [line.strip() for line in text.split("\n")]
    filled = [(number, line) for number, line in enumerate(lines) if line]
    start: int | None = None
    for (number, line), (_, following) in zip(filled, [*filled[1:], (0, "")], strict=False):
        opens_block = number == 0 or not lines[number - 1]
        if timing := _TIMING.match(line):
            hours, minutes, seconds = (int(part or 0) for part in timing.groups())
            start = hours * 3600 + minutes * 60 + seconds
        elif opens_block and re.match(r"(?:NOTE|STYLE|REGION)(?:\s|$)", line):
            start = None
        elif start is not None:
            touches = bool(following) and lines[number + 1] == following
            # A number that stands apart from the next timing, and under its own, is speech.
            names_cue = (opens_block or touches) if line.isdecimal() else (opens_block and touches)
            if not (names_cue and _TIMING.match(following)):
                yield start, line
