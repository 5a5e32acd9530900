"""Documents in the old Word format or in RTF, which LibreOffice converts to OpenDocument."""

from msgspec.structs import replace

from phrasemine_app.formats import office
from phrasemine_app.formats.document import Document, Limits, Notice, ReadError
from phrasemine_app.formats.readers.office import docx, odt, rtf
from phrasemine_app.formats.readers.office.libreoffice import libreoffice


def read(data: bytes, limits: Limits) -> Document:
    """Read a document by its content, since Word opens all three formats under either name."""
    if data.startswith(b"PK"):
        return docx.read(data, limits)
    if data.startswith(office.COMPOUND_FILE):
        source, lost = "MS Word 97", 0
    elif (data := data.removeprefix(b"\xef\xbb\xbf").lstrip()).startswith(b"{\\rt"):
        source, (data, lost) = "Rich Text Format", rtf.prepared(data)
    else:
        raise ReadError("The file is not a Word or RTF document. Open it, and save it as DOCX.")
    with libreoffice(limits, "DOCX") as converter:
        document = odt.read(converter.convert(data, source, "odt"), limits)
    lost += sum(notice.count for notice in document.notices if notice.kind == "picture")
    others = [notice for notice in document.notices if notice.kind != "picture"]
    return replace(document, notices=(*others, *[Notice("picture", lost)] * bool(lost)))
