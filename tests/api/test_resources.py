import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.conftest import lesson_text


def notes(text="# Cells\n\nThe cell membrane.", name="notes.md"):
    return SimpleUploadedFile(name, text.encode())


def test_a_resource_goes_from_a_request_to_its_topic(mined_course, staff, student, mine, home):
    fields = {"title": "Ribosomes", "body": lesson_text("cells", 9), "published": True}
    made = staff.send("POST", "resources/", fields)
    assert (made.status_code, made.json()["state"]) == (201, "pending")
    assert staff.get("status/")["working"]
    mine(mined_course)
    assert not staff.get("status/")["working"]

    path = f"resources/{made.json()['id']}/"
    seen = student.get(path)
    assert seen["topic"]["id"] == home(seen["key"]).address
    assert student.get(f"{path}topics/")[0] == seen["topic"]
    assert seen in student.all(f"topics/{seen['topic']['id']}/resources/")
    nearest = student.get(f"{path}related/")[0]
    assert nearest["resource"]["key"].startswith("cells")
    assert nearest["phrases"]
    assert student.get(f"{path}text/")["body"] is None
    assert staff.get(f"{path}text/")["body"] == fields["body"]


def test_putting_a_key_adds_once_and_then_changes_only_what_is_sent(course, staff, mine):
    path, fields = "keys/week 1/café.md", {"title": "Cells", "body": "Cells.", "published": True}
    assert staff.send("PUT", path, fields).status_code == 201
    mine(course)
    assert staff.send("PUT", path, fields).json()["state"] == "ready"
    assert not course.pending.exists()
    assert staff.send("PUT", path, {"body": "Tissues."}).status_code == 200
    rows = course.resources.values_list("key", "title", "body", "published")
    assert list(rows) == [("week 1/café.md", "Cells", "Tissues.", True)]
    assert staff.send("DELETE", path).status_code == 204
    assert not course.resources.exists()


def test_a_file_and_a_text_take_each_other_s_place(course, staff, mine):
    made = staff.send("PUT", "keys/a", form={"file": notes(), "published": "true"}).json()
    mine(course)
    path = f"resources/{made['id']}/"
    assert staff.get(path)["title"] == "Cells"
    assert staff.send("GET", f"{path}file/").getvalue() == notes().read()
    staff.send("PATCH", path, {"body": "Only typed words."})
    mine(course)
    assert staff.get(f"{path}text/")["blocks"][0]["text"] == "Only typed words."
    assert staff.send("GET", f"{path}file/").status_code == 404


@pytest.mark.parametrize(
    ("sent", "status", "cause"),
    [
        ({"data": {"titel": "Cells"}}, 400, "titel"),
        ({"data": {"title": "Cells"}}, 400, "needs a text"),
        ({"form": {"body": "a" * 3_000_000}}, 413, "exceeded"),
        ({"data": {"published": "yes"}}, 400, "published"),
        ({"data": {"body": "Cells", "link": "javascript:alert(1)"}}, 400, "valid URL"),
        ({"data": {"body": "Cells", "key": "cells-0"}}, 400, "already exists"),
        ({"data": '{"title": "\\ud800"}'}, 400, "JSON"),
        ({"data": "[" * 100_000}, 413, "limit"),
        ({"data": "[" * 40_000}, 400, "JSON"),
        ({"form": {"file": notes(), "body": "Cells"}}, 400, "not both"),
        ({"form": {"file": notes(name="setup.exe")}}, 400, ".exe"),
        ({"form": {"file": "notes.md"}}, 400, "file"),
        ({"form": {"file": [notes(), notes()]}}, 400, "only once"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(
    course, add_lesson, staff, settings, sent, status, cause
):
    settings.PHRASEMINE = {"LIMITS": {"text_size": 50_000}}
    add_lesson("cells", 0)
    response = staff.send("POST", "resources/", **sent)
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert course.resources.count() == 1


def test_parts_and_a_host_s_rows_are_not_changed_here(course, add_lesson, staff):
    whole = add_lesson("cells", 0, origin="school.lesson:1", published=False)
    for resource in (whole, add_lesson("cells", 1, part_of=whole, published=False)):
        path = f"resources/{resource.pk}/"
        assert staff.send("PATCH", path, {"published": True}).status_code == 400
        assert staff.send("DELETE", path).status_code == 400
    assert course.resources.filter(published=False).count() == 2


def test_an_import_is_followed_to_its_end(course, staff, mine):
    rows = [{"id": f"c{n}", "title": "Cells", "text": lesson_text("cells", n)} for n in range(3)]
    catalogue = notes("\n".join(map(json.dumps, rows)), "term.jsonl")
    sent = staff.send("POST", "uploads/", form={"file": catalogue, "publish": "true"})
    assert (sent.status_code, sent.json()["stage"]) == (202, "queued")
    staff.send("POST", "uploads/", form={"file": notes("Not a PDF", "scan.pdf")})
    mine(course)
    scan, term = staff.all("uploads/")
    assert (term["stage"], term["added"], term["failed"]) == ("mined", 3, 0)
    assert (scan["stage"], bool(scan["error"])) == ("failed", True)
    imported = staff.all("resources/", source="term.jsonl", published="true")
    assert [resource["key"] for resource in imported] == ["c0", "c1", "c2"]
    assert staff.send("POST", f"resources/{scan['resource']}/retry/").json()["state"] == "pending"


def test_a_change_that_would_leave_nothing_is_refused(course, staff):
    staff.send("PUT", "keys/cells", {"body": "Cells."})
    assert "needs a text" in staff.send("PUT", "keys/cells", {"body": " "}).json()["detail"]
    assert course.resources.get().body == "Cells."
    assert staff.send("PUT", "keys/cells", {"link": "cells"}).json()["detail"].count("URL") == 1


def test_a_section_is_a_list_and_places_a_resource_at_its_end(course, staff):
    for key, section in (("a", ["One", "In / Out"]), ("b", ["Two"]), ("c", ["One"])):
        staff.send("POST", "resources/", {"key": key, "body": "Tides.", "section": section})
    found = [(each["key"], each["section"]) for each in staff.all("resources/")]
    assert found == [("a", ["One", "In / Out"]), ("c", ["One"]), ("b", ["Two"])]
    path = f"resources/{course.resources.get(key='a').pk}/"
    assert staff.send("PATCH", path, {"position": 5000}).json()["position"] == 5000
    assert staff.send("PATCH", path, form={"section": ["A", "B"]}).json()["section"] == ["A", "B"]
    for bad in ("One", ["a"] * 11):
        refused = staff.send("PATCH", path, {"section": bad})
        assert (refused.status_code, "section" in refused.json()["detail"]) == (400, True)
