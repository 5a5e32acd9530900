"""A folder goes in as an upload would, and its pages come out."""

import pytest
from selectolax.lexbor import LexborHTMLParser

from phrasemine_app.services import uploads
from phrasemine_app.services.resources import reading
from tests.services.importing.material import archive
from tests.views.filled import address, client_of


@pytest.fixture
def read(course):
    """Read whatever is queued. Nothing is mined, since these pages need no topics."""

    def work():
        while reading.read_batch(course.pk) is not None:
            pass

    return work


@pytest.fixture
def send(course, read):
    """Upload a folder's files, and return the course's resources by their paths."""

    def sent(files, publish=True):
        uploads.receive(course, archive(files), folder="term", publish=publish)
        uploads.unpack_next(course.pk)
        read()
        return {each.source_path or each.title: each for each in course.resources.all()}

    return sent


@pytest.fixture
def as_learner(learner):
    return client_of(learner)


@pytest.fixture
def as_staff(instructor):
    return client_of(instructor)


@pytest.fixture
def page(as_learner):
    def opened(resource, client=as_learner, **query):
        response = client.get(address("resource", resource.course, resource.pk), query)
        assert response.status_code == 200
        return LexborHTMLParser(response.text)

    return opened
