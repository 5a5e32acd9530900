"""Replacing a resource, by the pages and the admin, as staff and learners see it."""

import pytest
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from phrasemine_app.services import uploads
from phrasemine_app.services.resources import ingest
from testkit import samples
from tests.services.importing.material import DUNES, TIDES, TIDES_2, TIDES_3, upload
from tests.views.filled import address, client_of


@pytest.fixture
def staff(instructor):
    return client_of(instructor)


@pytest.fixture
def send(course, mine):
    def sent(name, content, **asked):
        uploads.receive(course, upload(name, content), **asked)
        mine(course)
        return course.resources.get(key=name)

    return sent


@pytest.fixture
def read(course, learner, mine):
    """What a learner gets at one of a resource's addresses, once workers have finished."""

    def got(resource, page="resource"):
        mine(course)
        return (
            client_of(learner).get(address(page, course, resource.pk)).getvalue().decode("latin1")
        )

    return got


def deck_with_notes(text):
    return samples.pptx([samples.shape(text)], notes={0: "Look quizzical."})


def filled_in(response):
    """What a browser would post from a page's form, untouched."""
    form = LexborHTMLParser(response.text).css_first("form:has([name=shown])")
    values = {node.attributes["name"]: node.text() for node in form.css("textarea")}
    for box in (
        node.attributes for node in form.css("input[name]:not([type=file], [type=submit])")
    ):
        if box["type"] != "checkbox":
            values[box["name"]] = box.get("value") or ""
        elif "checked" in box:
            values[box["name"]] = "on"
    chosen = form.css("option[selected]")
    return values | {node.parent.attributes["name"]: node.attributes["value"] for node in chosen}


def test_learners_keep_the_old_version_until_the_new_is_accepted(course, send, staff, read):
    notes = send("notes.txt", TIDES, publish=True)
    for text in (TIDES_2, TIDES_3, TIDES_3):
        send("notes.txt", text)
    assert TIDES in read(notes)
    assert read(notes, "original") == TIDES
    assert "1 new version is waiting" in staff.get(address("upload", course)).text
    waiting = notes.revisions.get(waiting=True)
    compared = LexborHTMLParser(staff.get(address("revision", course, waiting.pk)).text)
    changes = [node.text() for node in compared.css("del, ins")]
    assert changes == [f"Removed: {TIDES}", f"Added: {TIDES_3}"]
    staff.post(address("review", course), {"action": "accept-all"})
    assert TIDES_3 in read(notes)
    assert {each.file.read().decode() for each in notes.revisions.all()} == {TIDES, TIDES_2}


def test_asking_to_publish_accepts_the_version_that_was_waiting(send, read):
    notes = send("notes.txt", TIDES, publish=True)
    send("notes.txt", TIDES_2)
    send("notes.txt", TIDES_2, publish=True)
    assert (read(notes, "original"), notes.revisions.count()) == (TIDES_2, 1)


def test_an_earlier_version_is_restored_once_by_a_double_click(course, send, staff, read):
    notes = send("notes.txt", TIDES, publish=True)
    send("notes.txt", TIDES_2, publish=True)
    asked = {"action": "restore", "revision": notes.revisions.get().pk}
    for _ in range(2):
        assert staff.post(address("revise", course, notes.pk), asked).status_code == 302
    assert read(notes, "original") == TIDES
    assert notes.revisions.get().file.read().decode() == TIDES_2


def test_an_edit_takes_its_removed_words_off_the_page_with_no_worker(course, send, learner):
    notes = send("notes.txt", f"{TIDES} Zanzibar.", publish=True)
    ingest.edit_resource(notes, file=upload("notes.txt", TIDES))
    api = reverse("phrasemine:api:resource_text", args=[course.slug, notes.pk])
    for url in (address("resource", course, notes.pk), api):
        assert "zanzibar" not in client_of(learner).get(url).text.lower()


@pytest.mark.parametrize("where", ["page", "admin"])
def test_a_form_left_open_saves_only_what_was_changed_in_it(add_lesson, admin_client, where):
    lesson = add_lesson("cells", 0, body=f"{TIDES}\n\n{DUNES}\n")
    url = address("edit", lesson.course, lesson.pk)
    if where == "admin":
        url = reverse("admin:phrasemine_app_resource_change", args=[lesson.pk])
    form = filled_in(admin_client.get(url))
    ingest.edit_resource(lesson, published=False, body=DUNES)
    assert admin_client.post(url, form | {"title": "Sand"}).status_code == 302
    lesson.refresh_from_db()
    assert (lesson.title, lesson.body, lesson.published) == ("Sand", DUNES, False)


@pytest.mark.parametrize("where", ["page", "admin"])
@pytest.mark.parametrize("has_file", [True, False])
def test_a_double_click_adds_one_resource(course, admin_client, where, has_file):
    url = address("add", course)
    if where == "admin":
        url = reverse("admin:phrasemine_app_resource_add")
    for text in (TIDES, TIDES, DUNES):
        content = {"file": upload("a.txt", text)} if has_file else {"body": text}
        form = {"course": course.pk, "format": "text", "position": 0, **content}
        assert admin_client.post(url, form).status_code == 302
    assert course.resources.count() == 2


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"file": ("notes.pdf", "%PDF")}, "damaged"),
        ({"file": ("notes.zip", "PK")}, "many resources"),
        ({"file-clear": "on"}, "needs a text"),
        ({"key": "other.txt"}, "has this key"),
    ],
)
def test_the_admin_refuses_what_would_spoil_a_resource(send, admin_client, read, change, reason):
    notes, _ = send("notes.txt", TIDES, publish=True), send("other.txt", DUNES)
    url = reverse("admin:phrasemine_app_resource_change", args=[notes.pk])
    change = {name: upload(*value) if name == "file" else value for name, value in change.items()}
    assert reason in admin_client.post(url, filled_in(admin_client.get(url)) | change).text
    assert read(notes, "original") == TIDES


def test_the_admin_keeps_the_file_that_it_replaces(send, admin_client, read):
    notes = send("notes.txt", TIDES, publish=True)
    url = reverse("admin:phrasemine_app_resource_change", args=[notes.pk])
    admin_client.post(url, filled_in(admin_client.get(url)) | {"file": upload("b.txt", DUNES)})
    assert read(notes, "original") == DUNES
    assert notes.revisions.get().file.read().decode() == TIDES


def test_notes_and_their_file_are_for_staff_until_opened(course, send, staff, read, learner):
    def learner_has():
        page = "quizzical" in read(deck).lower()
        found = client_of(learner).get(address("search", course), {"q": "quizzical"}).text
        file = client_of(learner).get(address("original", course, deck.pk)).status_code == 200
        return page, f"/resources/{deck.pk}/" in found, file

    deck = send("deck.pptx", deck_with_notes(TIDES), publish=True)
    assert learner_has() == (False, False, False)
    assert "quizzical" in staff.get(address("resource", course, deck.pk)).text
    assert staff.get(address("original", course, deck.pk)).status_code == 200
    share = address("share", course, deck.pk)
    staff.post(share, {"notes": "open"})
    assert learner_has() == (True, True, True)
    staff.post(share, {"notes": "close", "file": "open"})
    assert learner_has() == (False, False, True)
    send("deck.pptx", deck_with_notes(TIDES_2), publish=True)
    assert learner_has() == (False, False, False)


def test_a_file_cannot_be_downloaded_before_it_has_been_read(course, learner):
    resource = ingest.add_resource(course, file=upload("a.md", TIDES), published=True)
    assert client_of(learner).get(address("original", course, resource.pk)).status_code == 404
