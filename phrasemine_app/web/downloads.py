"""Send an uploaded file so that a browser never runs it in the site's origin."""

from django.db.models.fields.files import FieldFile
from django.http import FileResponse, Http404


def download(stored: FieldFile, filename: str) -> FileResponse:
    """Send a stored file. A PDF opens in the browser's viewer, and any other is only saved."""
    try:
        file = stored.open("rb")
    except FileNotFoundError:
        raise Http404 from None
    opens = filename.lower().endswith(".pdf")
    return FileResponse(
        file,
        as_attachment=not opens,
        filename=filename,
        content_type="application/pdf" if opens else "application/octet-stream",
        headers={
            "X-Content-Type-Options": "nosniff",
            # Browsers will not start their PDF viewer in a sandbox.
            "Content-Security-Policy": "script-src 'none'" if opens else "sandbox",
        },
    )
