"""Documents in the old Word format or in RTF, which LibreOffice converts to OpenDocument."""

import re

from phrasemine_app.formats import office
from phrasemine_app.formats.document import Document, Limits, ReadError
from phrasemine_app.formats.readers.office import docx, odt
from phrasemine_app.formats.readers.office.libreoffice import libreoffice

_FIELD = re.compile(
    rb"\\fldinst(?:(?=(?:[\s{}]|\\[a-z]+-?\d*){0,40}+"
    rb"((?:HYPERLINK|SYMBOL|TOC) (?:[^\\{}]|\\\\){0,2000})))?"
)


def read(data: bytes, limits: Limits) -> Document:
    """Read a document by its content, since Word opens all three formats under either name."""
    if data.startswith(b"PK"):
        return docx.read(data, limits)
    if data.startswith(office.COMPOUND_FILE):
        source = "MS Word 97"
    elif (data := data.removeprefix(b"\xef\xbb\xbf").lstrip()).startswith(b"{\\rt"):
        source, data = "Rich Text Format", _FIELD.sub(_harmless, data)
    else:
        raise ReadError("The file is not a Word or RTF document. Open it, and save it as DOCX.")
    with libreoffice(limits, "DOCX") as converter:
        return odt.read(converter.convert(data, source, "odt"), limits)


def _harmless(field: re.Match[bytes]) -> bytes:
    """Set an RTF field's instruction aside, since some make LibreOffice take in another file.

    The field still shows its last result. Links, symbols and tables of contents stay as they are.
    """
    return rb"\fldinst %b}{\*\unread " % (field[1] or b"UNREAD")
