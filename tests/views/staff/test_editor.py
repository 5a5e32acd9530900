"""The topic editor's forms. Its keys and its script are tested in the browser."""

import pytest

from phrasemine_app.models import Correction, Placement
from tests.views.filled import address, filled_course


@pytest.fixture
def do(it, as_staff):
    def post(action, **fields):
        return as_staff.post(
            address("editor_change", it.course), {"do": action, **fields}, follow=True
        )

    return post


def test_several_resources_move_together_and_one_undo_takes_them_back(it, do):
    own = do("create", text="Revision").context["opened"]
    moved = do("pin", other=own.address, resource=[it.stray.pk, it.work.pk])
    assert "in “Revision”, and 1 other" in moved.text
    assert own.placements.count() == 2
    do(f"undo {moved.context['outcomes'][0].extra_tags}")
    assert not own.corrections.filter(kind="pin", undone=False).exists()


def test_none_moves_if_one_may_not(it, do):
    do("hide", topic=it.energy.address)
    refused = do("pin", other=it.cells.address, resource=[it.stray.pk, it.work.pk])
    assert "would show it" in refused.text
    assert Placement.objects.get(pk=it.stray.pk).topic is None


def test_a_duplicate_can_be_cleared(it, as_staff, do):
    assert "Not a duplicate" in as_staff.get(address("editor", it.course)).text
    assert do("distinct", resource=it.copy.pk).context["duplicates"] == []


def test_a_written_summary_is_on_the_topics_page_as_text(it, do, as_learner):
    def page():
        return as_learner.get(address("topic", it.course, it.cells.address)).text

    do("summarise", topic=it.cells.address, text="<b>Life</b>")
    assert "&lt;b&gt;Life" in page()
    do("summarise", topic=it.cells.address, text="")
    assert it.cells.summary in page()


def test_an_empty_topic_of_ones_own_has_pages_for_staff_only(it, do, as_staff, as_learner):
    own = do("create", text="Revision").context["opened"]
    pages = [address("course", it.course), address("topic", it.course, own.address)]
    assert all("Revision" in as_staff.get(url).text for url in pages)
    assert not any("Revision" in as_learner.get(url).text for url in pages)


def test_a_wrong_request_changes_nothing(it, do):
    other = filled_course("other")
    for action in ("", "rename", "move", "merge", "pin", "distinct", "reorder \0", "undo ² x"):
        for topic in ("", "\0", other.cells.address):
            answer = do(action, topic=topic, other=topic, text="x", resource=other.copy.pk)
            assert answer.status_code == 200
    do(f"undo {other.correction.pk}")
    do("show", topic="\0")
    assert list(Correction.objects.filter(undone=False)) == [it.correction, other.correction]
