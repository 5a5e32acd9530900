"""Tables that are data and not catalogues. They are attachments, unless they are about learners."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from itertools import islice

from msgspec.structs import replace

from phrasemine_app.formats import office, publication
from phrasemine_app.formats.document import Document, Limits, ReadError, Withheld
from phrasemine_app.formats.headings import slug
from phrasemine_app.formats.packages import catalogue, learner_data, tables
from phrasemine_app.formats.readers.hiding import marks
from phrasemine_app.formats.reading import extension, read_file

_LEARNER = r"(?:student|learner|pupil|candidate|participant|user|alumno|aluno|étudiant|élève)s?"
_NAME = re.compile(
    rf"(?:(?:{_LEARNER}|first|last|full|given|family|sur|vor|nach|user)-?)?names?|{_LEARNER}"
    r"|nombre|apellidos?|nom|prénom|nome|cognome|naam"
)
_IDENTIFIER = re.compile(
    rf"e-?mail(?:-ad+ress?e?)?|correo(?:-electrónico)?|courriel|{_LEARNER}-?(?:id|number|no|e-?mail)"
    r"|sis-(?:user|login)-id|id-number|matrikelnummer|matrícula"
)
_RESULT = re.compile(
    r"(?:^|-)(?:grades?|marks?|scores?|points|attendance|quiz|exam|test|midterm|final|homework|hw"
    r"|assignment|essay|feedback|note|notas?|punkte|calificación|voto|cijfer)\d*(?:-|$)"
)
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_HIDDEN = re.compile(
    rb"""<(?:\w+:)?(?:sheet|row|col)\s[^<>]*?\b(?:state=.(?:veryH|h)idden|hidden=.(?:1|true))"""
)
_SHEET_NAME = re.compile(r'<(?:\w+:)?sheet\s[^<>]*?\bname="([^"]*)"')
_SENTENCE = 4
"""Words."""
_ROWS_CHECKED = 2000
_ABOUT_LEARNERS = (
    "It looks like a class list or a gradebook, and learners' data is not imported. "
    "If it is teaching data, take out the names and addresses."
)


def read(name: str, data: bytes, limits: Limits) -> Document:
    """Read a table as an attachment, noting what it hides. One about learners is refused."""
    document = read_file(name, data, limits)
    openings = list(_openings(name, data, limits))
    if any(learner_data.is_log(rows[: tables.HEADER_WITHIN]) for rows in openings):
        raise ReadError("It is a log of learners' activity. Upload it on the Logs page.")
    if any(map(_is_about_learners, openings)):
        raise ReadError(_ABOUT_LEARNERS)
    withheld = _withheld(data, limits) if extension(name) == ".xlsx" else set()
    if any(map(_has_drafts, openings)):
        withheld.add("hidden")
    return replace(document, withheld=frozenset(withheld))


def as_csv(data: bytes, limits: Limits, most_rows: int | None = None) -> bytes:
    """Return the rows of a workbook's visible sheets as one CSV file."""
    rows = (cells for sheet in catalogue.sheets(".xlsx", data, limits, len) for _, cells in sheet)
    text = StringIO()
    csv.writer(text).writerows(islice((r for r in rows if isinstance(r, list)), most_rows))
    return text.getvalue().encode()


def _openings(name: str, data: bytes, limits: Limits) -> Iterator[list[list[str]]]:
    for sheet in catalogue.sheets(name, data, limits, len):
        yield [cells for _, cells in islice(sheet, _ROWS_CHECKED) if isinstance(cells, list)]


def _is_about_learners(rows: list[list[str]]) -> bool:
    """Whether a table has e-mail addresses, or names with identifiers, results or nothing else."""
    if sum(any(map(_EMAIL.fullmatch, map(str.strip, cells))) for cells in rows) > 1:
        return True
    for cells in rows[:-1][: tables.HEADER_WITHIN]:
        columns = [slug(cell) for cell in cells if cell.strip()]
        others = [column for column in columns if not _NAME.fullmatch(column)]
        identified = any(map(_IDENTIFIER.fullmatch, others))
        has_results = any(map(_RESULT.search, others))
        if len(others) < len(columns):
            only_names = set(others) <= {"id", "group", "class", "team"}
            if identified or has_results or (only_names and cells is rows[0]):
                return True
        elif identified and has_results:
            return True
    return False


def _has_drafts(rows: list[list[str]]) -> bool:
    """Whether a table of texts marks some as unpublished, as a catalogue would."""
    has_texts = any(len(cell.split()) >= _SENTENCE for cells in rows for cell in cells)
    marked = (publication.access(zip(rows[0], cells, strict=False)) for cells in rows[1:])
    return has_texts and any(access.is_closed for access in marked)


def _withheld(data: bytes, limits: Limits) -> set[Withheld]:
    """What a workbook holds that its reader would not see at first."""
    archive = office.open_container(data, limits)
    found: set[Withheld] = set()
    for name in archive.members:
        if re.search(r"(?i)comments?\d*\.xml$", name):
            found.add("comments")
        elif re.search(r"(?:workbook|worksheets/[^/]+)\.xml$", name):
            part = archive.read(name)
            sheets = _SHEET_NAME.findall(part.decode(errors="replace")) if "book" in name else []
            if _HIDDEN.search(part):
                found.add("hidden")
            if any(map(marks.is_solution_label, sheets)):
                found.add("solutions")
    return found
