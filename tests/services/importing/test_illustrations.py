"""Attachments, and the pictures that pages show, through an import and the ones after it."""

from phrasemine_app.models import Illustration
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.copying import copy_course
from phrasemine_app.services.resources import ingest, revisions
from tests.services.importing.material import TIDES

PAGE = f"{TIDES}\n\n![Bulges](fig/moon.png)"


def pictures(course):
    found = {}
    for each in Viewer(course).illustrations():
        with each.file.open("rb") as file:
            found[each.reference] = file.read()
    return found


def test_a_picture_is_seen_copied_and_deleted_with_its_page(
    course, send, django_capture_on_commit_callbacks
):
    send("term", {"w1/tides.md": PAGE, "w1/fig/moon.png": "old", "w1/heights.csv": "t,m\n1,2"})
    stored = set(course.resources.values_list("source_path", "kind", "state"))
    assert stored == {("w1/tides.md", "page", "ready"), ("w1/heights.csv", "attachment", "ready")}
    assert pictures(course) == {}
    ingest.publish(course.resources.all())
    copy = copy_course(course, "next", "Next")
    assert pictures(course) == pictures(copy) == {"fig/moon.png": b"old"}
    name = Illustration.objects.first().file.name
    with django_capture_on_commit_callbacks(execute=True):
        ingest.delete(course.resources.all())
        copy.delete()
    assert not upload_storage().exists(name)


def test_a_changed_picture_of_a_published_page_waits_for_review(course, send):
    def sent(picture):
        return send("term", {"tides.md": PAGE, "fig/moon.png": picture})

    send("term", {"tides.md": PAGE, "fig/moon.png": "old"}, publish=True)
    assert (sent("old").unchanged, sent("wrong").waiting, sent("new").waiting) == (1, 1, 1)
    assert pictures(course) == {"fig/moon.png": b"old"}
    revisions.accept_for(course.resources.all())
    assert pictures(course) == {"fig/moon.png": b"new"}
    sent("wrong")
    revisions.turn_down_for(course.resources.all())
    assert Illustration.objects.count() == 1


def test_two_folders_attachments_of_one_name_stay_apart(course, send):
    for week in ("1", "2"):
        send(f"week {week}", {"data.csv": f"t,m\n{week},2", "map.png": week}, publish=True)
    assert course.resources.filter(published=True).count() == 4
    assert send("tides.csv", "t,m\n9,9").resource.kind == "attachment"
