"""The files that stay drafts until staff have looked at them, where no export gives their locks."""

import re

from msgspec.structs import replace

from phrasemine_app.formats import attachments
from phrasemine_app.formats.access import CLOSED
from phrasemine_app.formats.document import Limits, ReadError
from phrasemine_app.formats.packages import spreadsheets
from phrasemine_app.formats.packages.item import Item
from phrasemine_app.formats.readers.hiding import marks
from phrasemine_app.formats.reading import extension, is_attachment

_LESSONS = attachments.suffixes("""
    .pdf .docx .pptx .ppsx .odt .epub .html .htm .xhtml .md .markdown .txt .text .rst .ipynb .srt
    .vtt .doc .rtf .ppt .pps .odp
""")
"""The usual forms of a lesson, in whose name "Solutions" is as likely to be a subject."""
_PRIVATE = re.compile(
    r"\b(?:solns|sols|keys?|rubrics?|instructors?|teachers?|staff|private|hidden|secrets?"
    r"|credentials?|passwords?|tokens?|config|(?:auto)?grader|grading|gradebook|grades(?! \d)|marks"
    r"|scores|roster|class ?list|students|participants|attendance|enrol+ments?|submissions?)\b"
    r"|solution|answer|secret"
)
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+|\d+")
_EMAIL = re.compile(rb"\w@[\w-]{1,60}\.[a-z]{2}")
_SEARCHED = 200_000
_SEVERAL = 3


def checked(file: Item, limits: Limits, folder: str = "") -> Item:
    """Return a loose file, which is in `folder`, closed if staff should look at it first."""
    if attachments.is_table(file.filename):
        try:
            spreadsheets.read(file.filename, file.data, limits)
        except ReadError as error:
            return replace(file, error=str(error))
    if _needs_review(f"{folder}/{file.path}", file.data):
        return replace(file.within(CLOSED), is_doubtful=True)
    return file


def sounds_private(name: str) -> bool:
    """Whether the name of a file or a folder speaks of solutions, secrets or learners' data."""
    words = " ".join(_WORD.findall(name)).lower()
    return bool(_PRIVATE.search(words)) or marks.mentions_solution(words)


def _needs_review(path: str, data: bytes) -> bool:
    """Whether a file may hold solutions, secrets or learners' data, or cannot be checked."""
    suffix = extension(path)
    if suffix in _LESSONS:
        return False
    if any(map(sounds_private, path.removesuffix(suffix).split("/"))):
        return True
    if (
        not is_attachment(path)
        or attachments.is_picture(suffix)
        or suffix in attachments.RECORDINGS
    ):
        return False
    return not attachments.is_known(suffix) or len(_EMAIL.findall(data[:_SEARCHED])) >= _SEVERAL
