"""Send things through the upload service, as the upload page and the API do."""

import pytest

from phrasemine_app.services import uploads
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.export import export_course
from tests.services.importing.material import archive, upload


@pytest.fixture
def send(course, mine):
    """Upload a file's text or bytes, or a folder's files by path, and let the workers finish."""

    def sent(name, content, to=course, **asked):
        if isinstance(content, dict):
            received = uploads.receive(to, archive(content), folder=name, **asked)
        else:
            received = uploads.receive(to, upload(name, content), **asked)
        mine(to)
        received.refresh_from_db()
        return received

    return sent


@pytest.fixture
def seen(course):
    """The text that learners can read, by key."""

    def texts(of=course):
        resources = export_course(Viewer(of), text=True)["resources"]
        return {resource["id"]: resource["text"].partition("\n\n")[2] for resource in resources}

    return texts
