"""Opens a PDF with PDFium, or says why it cannot be opened."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pypdfium2

from phrasemine_app.formats.document import ReadError

_PDFIUM = threading.Lock()
"""PDFium is not thread-safe."""


@contextmanager
def opened(source: bytes | Path) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(source)) as pdf:
            yield pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise ReadError("The PDF is protected by a password. Save it without one.") from None
        raise ReadError(
            "The PDF is damaged or cut short. Save or download it again, and upload the new copy."
        ) from None
