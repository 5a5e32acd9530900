import pytest

from phrasemine_app.models import Resource
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.search import search


@pytest.fixture
def add(course, mine):
    """Save published resources, given as `title=text`, and mine them."""

    def added(fields=None, **texts):
        fields = {"course": course, "published": True, **(fields or {})}
        for title, body in texts.items():
            Resource.objects.create(key=title, title=title, body=body, **fields)
        mine(fields["course"])

    return added


@pytest.fixture
def found(course):
    return lambda text, **view: [hit.resource.key for hit in search(Viewer(course, **view), text)]
