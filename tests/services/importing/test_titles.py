"""The titles that resources take from their files' names."""

import pytest

from phrasemine_app.services.resources import ingest
from tests.services.importing.material import DUNES, TIDES, upload


@pytest.mark.parametrize(
    ("typed", "title"), [({}, "Dunes & wind (part 2)"), ({"title": "Coasts"}, "Coasts")]
)
def test_a_title_from_a_name_follows_its_file_and_a_typed_one_stays(
    course, send, mine, typed, title
):
    resource = send("tides_Q&A_v2 (1).txt", TIDES).resource
    assert resource.title == "Tides Q&A"
    ingest.edit_resource(resource, **typed)
    ingest.edit_resource(resource, file=upload("dunes & wind (part 2).txt", DUNES))
    mine(course)
    assert course.resources.get().title == title
