"""Send an uploaded file so that a browser never runs it in the site's origin."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models.fields.files import FieldFile
from django.http import FileResponse, Http404

from phrasemine_app.services import storage


@contextmanager
def found_in_storage() -> Iterator[None]:
    """Enclose the opening of a stored file. A lost one is a 404, and an outage an `OutageError`."""
    try:
        with storage.reached():
            yield
    except FileNotFoundError:
        raise Http404 from None


def download(stored: FieldFile, filename: str) -> FileResponse:
    """Send a stored file. A PDF opens in the browser's viewer, and any other is only saved."""
    opens = filename.lower().endswith(".pdf")
    with found_in_storage():  # a remote storage is read only when the response measures the file
        return FileResponse(
            stored.open("rb"),
            as_attachment=not opens,
            filename=filename,
            content_type="application/pdf" if opens else "application/octet-stream",
            headers={
                "X-Content-Type-Options": "nosniff",
                # Browsers will not start their PDF viewer in a sandbox.
                "Content-Security-Policy": "script-src 'none'" if opens else "sandbox",
            },
        )
