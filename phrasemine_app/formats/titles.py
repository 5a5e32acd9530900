"""Titles for the files that have none but their names."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from phrasemine_app.formats.characters import tidy

_INNER_EXTENSION = re.compile(r"(?i)\.(?:docx?|pptx?|od[tp]|pdf|txt|md|tex|ipynb|mp4|srt|csv|tar)$")
_COPY_MARK = re.compile(
    r"(?i)^(?:copy of|microsoft (?:word|powerpoint) -) "
    r"|(?: ?\(\d{1,2}\)| - copy| \(copy\)| compressed| v\d{1,2}(?: final)?|(?-i: FINAL))+$"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_GLUED_NUMBER = re.compile(r"(?i)\b(week|lecture|lesson|chapter|unit|lab|part|module)(?=\d)")
_JOINING_HYPHEN = re.compile(r"(?<!\d)-+|-+(?!\d)")
"""Any but that of a date or a range."""
_RENDITION = re.compile(r"(?i)(?<=.)(?:\.(?:transcript|cc|captions)|_\d{3,4}x\d{3,4})$")
_ZOOM_START = re.compile(r"^GMT(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)\d\d[_ ](.+)")


def without_rendition(stem: str) -> str:
    """Drop the ending that tells the files of one recording apart, such as a video's size."""
    return _RENDITION.sub("", stem)


def title_from_name(name: str) -> str:
    """Make a title from a file's name.

    >>> title_from_name("notes/week3_cell_division_v2 (1).docx.PDF")
    'Week 3 cell division'
    """
    stem = _INNER_EXTENSION.sub("", PurePosixPath(name.removesuffix(".gz")).stem)[:1000]
    stem = _ZOOM_START.sub(r"\6 \1-\2-\3 \4:\5 GMT", without_rendition(stem))
    words = re.sub("_+", " ", unquote(stem) if "%20" in stem else stem)
    if " " not in words:
        words = _CAMEL_HUMP.sub(" ", words) if "-" not in words else _JOINING_HYPHEN.sub(" ", words)
    words = _GLUED_NUMBER.sub(r"\1 ", tidy(words))
    if any(map(str.isalpha, bare := _COPY_MARK.sub("", words))):
        words = bare
    first = words.partition(" ")[0]  # "pH" and "mRNA" keep their case
    return (words[0].upper() + words[1:] if first.islower() else words) or name


def is_name_of(title: str, name: str) -> bool:
    """Whether a title says no more than a file's name, whatever became of its punctuation."""
    path = PurePosixPath(name)
    return _letters(title) in map(_letters, (path.name, path.stem, title_from_name(name)))


def is_stored_as(name: str, stored: str) -> bool:
    """Whether two paths end in one name, apart from the punctuation that a storage drops."""
    return _letters(PurePosixPath(name).name) == _letters(PurePosixPath(stored).name)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
