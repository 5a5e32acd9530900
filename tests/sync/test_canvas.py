"""The Canvas connector, over HTTP."""

from hashlib import md5

import pytest
from django.core.files.base import ContentFile

from phrasemine_app.models import Activity, Illustration, Platform
from phrasemine_app.models.provenance import export_digest
from phrasemine_app.services import uploads
from phrasemine_app.services.selectors.lms import Addresses
from testkit.samples import zipped
from testkit.service import TOKEN
from tests.sync.conftest import attend, launch, shown, sync
from tests.sync.test_moodle import picture

LATER = "2999-01-01T00:00:00Z"


def listed_page(canvas, title, body="<p>The membrane holds the cell.</p>", item=(), **fields):
    page = canvas.add_page(title, body, **fields)
    canvas.add_item("Page", title, page_url=page["url"], **dict(item))
    return page


def titles(visit):
    return [str(each) for each in visit.course.resources.filter(published=True).order_by("pk")]


def test_a_first_launch_fills_the_course_from_every_page_of_every_list(canvas):
    notes, cell = canvas.add_file("notes.txt", b"Ribosomes."), canvas.add_file("a.png", picture())
    canvas.add_file("unused.png", picture())
    canvas.add_module("Cells")
    files = f"{canvas.url}/courses/12/files"
    body = (
        f'<p>See <a href="{files}/{notes["id"]}?verifier=v&amp;wrap=1">the notes</a> and '
        f'<a href="/courses/12/pages/loose">this</a><img src="{files}/{cell["id"]}/preview"></p>'
    )
    osmosis = listed_page(canvas, "Osmosis", body)
    canvas.add_item("SubHeader", "Work")
    essay = canvas.add(canvas.assignments, name="Essay", description="<p>Write.</p>")
    canvas.add_item("Assignment", "Essay", content_id=essay["id"])
    canvas.add(canvas.assignments, name="Quiz", description="No.", submission_types=["online_quiz"])
    atlas = canvas.add_item("ExternalUrl", "Atlas", external_url="https://example.org/atlas")
    talk = canvas.add(canvas.discussion_topics, title="Talk", message="<p>Discuss.</p>")
    canvas.add(canvas.discussion_topics, title="A learner's", message="<p>Help!</p>")
    canvas.add_item("Discussion", "Talk", content_id=talk["id"])
    canvas.add_page("Loose", "<p>In no module.</p>")
    canvas.course["syllabus_body"] = "<p>The plan.</p>"
    canvas.bend("/pages?", b"403 Forbidden (Rate Limit Exceeded)", 403, times=2)

    stands = sync(teacher := launch(canvas))
    assert (stands.error, stands.gaps) == ("", [])
    rows = list(teacher.course.resources.filter(published=True).order_by("position"))
    assert [each.section for each in rows] == [["Cells"], *[["Cells", "Work"]] * 3, [], [], []]
    in_canvas = Addresses(teacher.course)
    assert [in_canvas.of(each).removeprefix(f"{canvas.url}/courses/12/") for each in rows] == [
        *(f"pages/page_id:{osmosis['id']}", f"assignments/{essay['id']}"),
        *(f"modules/items/{atlas['id']}", f"discussion_topics/{talk['id']}"),
        *("assignments/syllabus", f"pages/page_id:{canvas.pages[1]['id']}", f"files/{notes['id']}"),
    ]
    page = rows[0].file.read().decode()
    assert 'href="../web_resources/notes.txt"' in page
    assert 'href="loose.html"' in page
    assert Illustration.objects.get().reference == "../web_resources/a.png"
    # The files came from the store, which was not given the token.
    assert [each.headers["Authorization"] for each in canvas.store.asked] == [None, None]
    assert not any(TOKEN in each.url for each in canvas.store.asked)
    assert canvas.count("courses/99") == 0

    sync(teacher)
    assert (len(canvas.store.asked), canvas.count(f"page_id:{osmosis['id']}")) == (2, 3)


def test_only_what_every_learner_may_open_is_published(canvas):
    first = canvas.add_module("Open")
    listed_page(canvas, "Open")
    listed_page(canvas, "Draft", published=False)
    listed_page(canvas, "Item unpublished", item={"published": False})
    listed_page(canvas, "For some", dates={"only_visible_to_overrides": True})
    listed_page(canvas, "Later for some", dates={"overrides": [{"unlock_at": LATER}]})
    listed_page(canvas, "Not for one", dates={"overrides": [{"unassign_item": True}]})
    for name, fields in {
        "Unpublished": {"published": False},
        "Later": {"unlock_at": LATER},
        "After another": {"prerequisite_module_ids": [first["id"]]},
        "For a section": {"dates": {"only_visible_to_overrides": True}},
    }.items():
        canvas.add_module(name, **fields)
        listed_page(canvas, f"In {name}")
    canvas.add_module("In turn", require_sequential_progress=True)
    listed_page(canvas, "Step one", item={"completion_requirement": {"type": "must_view"}})
    listed_page(canvas, "Step two")
    canvas.add(canvas.assignments, name="Closed", description="No.", lock_at="2001-01-01T00:00:00Z")
    canvas.add_file("locked.txt", b"No.", locked=True)
    canvas.add_file("unlisted.txt", b"No.", hidden=True)
    canvas.add(canvas.folders, full_name="course files/keys", locked=True)
    inner = canvas.add(canvas.folders, full_name="course files/keys/old", locked=False)
    canvas.add_file("key.txt", b"No.", folder_id=inner["id"])
    canvas.add_file("free.txt", b"Yes.")
    sync(teacher := launch(canvas))
    assert titles(teacher) == ["Open", "Step one", "free.txt"]
    assert teacher.course.resources.exclude(opens=None).count() == 2

    canvas.tabs[4]["hidden"] = True  # Files
    sync(teacher)
    assert titles(teacher) == ["Open", "Step one"]


def test_edits_are_followed_and_a_replaced_file_keeps_its_resource(canvas):
    canvas.add_module("Cells")
    edited, hidden = listed_page(canvas, "Edited"), listed_page(canvas, "Hidden")
    canvas.add_page("Deleted", "<p>Words.</p>")
    canvas.add_file("notes.txt", b"Old.")
    sync(teacher := launch(canvas))
    before = teacher.course.resources.get(key__startswith="file")
    edited.update(body="<p>New words.</p>", updated_at="2")
    hidden["published"] = False
    canvas.pages.pop(), canvas.files.pop()
    canvas.add_file("notes.txt", b"New.")  # Canvas gives it a new id
    sync(teacher)
    page, file = teacher.course.resources.filter(published=True).order_by("pk")
    assert b"New words." in page.file.read()
    assert (file.pk, file.file.read()) == (before.pk, b"New.")


def test_no_failure_changes_anything(canvas, start):
    canvas.add_module("Cells")
    for title in "ABC":
        listed_page(canvas, title)
    good, elsewhere = sync(teacher := launch(canvas)), start()
    refused = {"errors": [{"message": "user not authorized to perform that action"}]}
    unsaid = [{"id": 1, "name": "Cells", "items_count": 0, "items": []}]
    failures = [
        ("not accept the token", "/tabs", refused, {"status": 401, "WWW-Authenticate": "Bearer"}),
        ("user not authorized", "/files", refused, {"status": 401}),
        ("fewer requests", "/pages?", b"403 Forbidden (Rate Limit Exceeded)", {"status": 403}),
        ("fewer requests", "/pages?", b"", {"status": 429, "Retry-After": "3600"}),
        ("status 500", "&page=2", b"", {"status": 500}),
        ("left items out", "/items", [], {}),
        ("which modules are published", "/modules?", unsaid, {}),
        ("incomplete", "date_details", {"id": 1}, {}),
        ("not among this LMS's", "/pages?", [], {"Link": f'<{elsewhere.url}/2>; rel="next"'}),
    ]
    for words, asked, content, answer in failures:
        canvas.bends.clear()
        canvas.bend(asked, content, **answer)
        canvas.bend("modules/1/date_details", {"only_visible_to_overrides": False})
        failed = sync(teacher)
        assert words in failed.error
        assert (failed.succeeded, shown(teacher)) == (good.succeeded, ["A", "B", "C"])
    assert elsewhere.asked == []


def test_a_redirect_that_comes_back_does_not_bring_the_token_back(canvas):
    file = canvas.add_file("notes.txt", b"Notes.")
    canvas.store.bends.clear()
    canvas.store.bend("/stored", b"", 302, Location=f"{canvas.url}/api/v1/users/self")
    assert "notes.txt" in sync(launch(canvas)).gaps[0]
    asked = {each.path: each.headers["Authorization"] for each in canvas.asked}
    assert asked[f"/files/{file['id']}/download"] == f"Bearer {TOKEN}"
    assert asked["/api/v1/users/self"] is None


@pytest.mark.parametrize("erased", [False, True])
def test_a_completion_with_no_date_is_recorded_once_and_not_after_an_erasure(canvas, erased):
    canvas.add_module("Cells")
    for title in "ABC":
        listed_page(canvas, title)
    canvas.users, canvas.done = {"ada": 8}, {8: canvas.modules[0]["items"][2:]}
    teacher, learner = launch(canvas), attend(canvas, "ada")
    attend(canvas, "gone")
    if erased:
        learner.post("interests/erase/")
    sync(teacher)
    Activity.objects.update(day=730_000)
    teacher.post("lms/", do="sync")
    assert sync(teacher).completion_error == ""
    assert [each.resource.title for each in Activity.objects.all()] == ([] if erased else ["C"])


def test_an_uploaded_cartridge_links_back_with_no_token(canvas):
    Platform.objects.update(sealed_token="", product="", client_id="70000000000042")
    canvas.login = lambda client, login=canvas.login: login(client, client_id="70000000000042")
    canvas.claims = lambda claims=canvas.claims: claims() | {"aud": "70000000000042"}
    course = launch(canvas).course
    own = export_digest(f"canvas:AbC/g{md5(b'course_70000000000012').hexdigest()}")
    found = [
        Addresses(course).of(course.resources.create(source_course=digest, source_path=path))
        for digest, path in [
            (own, "wiki_content/the-cell.html"),
            (own, "web_resources/week 1/a.pdf"),
            (export_digest("canvas:AbC/another"), "wiki_content/the-cell.html"),
        ]
    ]
    home = f"{canvas.url}/courses/12"
    file = f"{home}/file_contents/course%20files/week%201/a.pdf"
    assert found == [f"{home}/pages/the-cell", file, ""]


def test_an_uploaded_cartridge_is_taken_over_though_its_ids_are_others(canvas, mine):
    teacher = launch(canvas)
    paths = {"g1": "wiki_content/osmosis.html", "g2": "web_resources/notes.txt"}
    listed = "".join(
        f'<resource identifier="{key}" type="webcontent" href="{path}"/>'
        for key, path in paths.items()
    )
    members = {
        "imsmanifest.xml": f"<manifest><resources>{listed}</resources></manifest>",
        "course_settings/course_settings.xml": '<course identifier="g0"/>',
        paths["g1"]: "<html><title>Osmosis</title><body><p>Water moves.</p></body></html>",
        paths["g2"]: "Ribosomes.",
    }
    uploads.receive(teacher.course, ContentFile(zipped(members), "course.imscc"))
    mine(teacher.course)
    ids = list(teacher.course.resources.order_by("pk").values_list("pk", flat=True))
    page = canvas.add_page("Osmosis", "<p>Water moves across.</p>")
    file = canvas.add_file("notes.txt", b"Ribosomes.")
    sync(teacher)
    keys = dict(teacher.course.resources.filter(published=True).values_list("pk", "key"))
    assert keys == {ids[0]: f"page_{page['id']}", ids[1]: f"file_{file['id']}"}
