"""The Moodle connector, over HTTP: what it reads, and what it makes of errors."""

import time
from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone
from PIL import Image

from phrasemine_app.lti import roster
from phrasemine_app.models import Activity, Fetched, Illustration, Pending, Revision
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.resources import publishing
from phrasemine_app.sync import following
from testkit.moodle import error
from testkit.samples import zipped
from tests.sync.conftest import attend, launch, shown, sync

SOON = int(time.time()) + 86_400
IN_A_GROUP = {"op": "!&", "c": [{"type": "group", "id": 1}]}


def page(moodle, name, text="<p>The membrane holds the cell.</p>", **fields):
    return moodle.add("page", name, record={"content": text}, **fields)


def picture():
    Image.new("RGB", (40, 40)).save(data := BytesIO(), "PNG")
    return data.getvalue()


def test_a_first_launch_fills_the_course_with_every_kind_of_material(moodle, monkeypatch):
    monkeypatch.setattr("phrasemine_app.sync.moodle.activities.ENTRIES_AT_ONCE", 2)
    notes = moodle.add("resource", "Notes", files={"ünï notes.txt": b"Ribosomes make protein."})
    text = (
        '<p><span class="multilang" lang="en">Osmosis</span><span class="multilang" lang="de">'
        f'Osmose</span> <a href="{moodle.url}/mod/resource/view.php?id={notes.id}">notes</a>'
        '<img src="@@PLUGINFILE@@/a%20cell.png" alt="A cell"></p>'
    )
    osmosis = page(moodle, "Osmosis", text, files={"a cell.png": picture()})
    moodle.add("url", "Atlas", record={"externalurl": "https://example.org/atlas"})
    holder = moodle.add("subsection", "More")
    moodle.add_section("Extras").holder = holder
    book = moodle.add("book", "Guide", inner=[("One", "<p>Open.</p>", 0), ("Two", "<p>No.</p>", 1)])
    moodle.add_section("Work", "<p>Tasks for the term.</p>")
    moodle.add("folder", "Sheets", files={"week/a.txt": b"First sheet."})
    moodle.add("assign", "Essay", record={"intro": "Write on cells.", "activity": "Be brief."})
    terms = [("Pore", "A hole.", True), ("Mine", "A learner's.", False), ("Wall", "A side.", True)]
    glossary = moodle.add("glossary", "Terms", inner=terms)
    moodle.add("lesson", "Walk", inner=[("Start", "<p>Begin.</p>", 20), ("Asked", "Why?", 3)])
    moodle.add("lesson", "Unwritten")
    teacher = launch(moodle)
    assert "being filled from Moodle" in teacher.get().text
    assert "HX-Refresh" not in teacher.get("lms/progress/")

    assert sync(teacher).gaps == []
    assert shown(teacher) == [
        *("Notes", "Osmosis", "Atlas", "Guide: One", "Work", ""),
        *("Essay", "Essay", "Terms", "Walk: Start"),
    ]
    rows = {each.key: each for each in teacher.course.resources.all()}
    assert rows[f"{book.key}/1"].section == ["Cells", "Extras", "Guide"]
    assert rows[f"{book.key}/1"].body == "<p>Open.</p>"
    assert "Osmose" not in rows[osmosis.key].body
    assert f'href="{notes.key}/%C3%BCn%C3%AF%20notes.txt"' in rows[osmosis.key].body
    assert Illustration.objects.get().reference == f"{osmosis.key}/a cell.png"
    entries = "<dl><dt>Pore</dt><dd>A hole.</dd><dt>Wall</dt><dd>A side.</dd></dl>"
    assert rows[f"{glossary.key}/entries"].body == entries
    assert teacher.get("lms/progress/")["HX-Refresh"] == "true"
    assert "Last good sync" in teacher.get("dashboard/").text
    chapter = attend(moodle).get(f"resources/{rows[f'{book.key}/1'].pk}/").text
    assert f'href="{moodle.url}/mod/book/view.php?id={book.id}&amp;chapterid=1"' in chapter


@pytest.mark.parametrize("sees_hidden", [False, True])
def test_only_what_every_learner_may_open_is_published(moodle, sees_hidden):
    moodle.sees_hidden = sees_hidden
    page(moodle, "Open")
    page(moodle, "Hidden", visible=False)
    page(moodle, "Not for a group", availability=IN_A_GROUP)
    later = {"op": "&", "c": [{"type": "date", "d": ">=", "t": SOON}]}
    page(moodle, "Later", availability=later, is_met=False)
    locked = {"usepassword": True, "password": "sesame"} if sees_hidden else {"intro": None}
    moodle.add("lesson", "Locked", record=locked, inner=[("Start", "<p>Begin.</p>", 20)])
    restricted = moodle.add_section("Restricted", "<p>Words.</p>")
    restricted.conditions, restricted.is_met = "Not available unless: You belong to A", sees_hidden
    page(moodle, "In a restricted section")
    moodle.add_section("Hidden section", "<p>Words.</p>").visible = False
    page(moodle, "In a hidden section")
    sync(teacher := launch(moodle))
    assert shown(teacher) == ["Open"]
    dated = teacher.course.resources.exclude(opens=None)
    assert [each.opens.timestamp() for each in dated] == [SOON] * sees_hidden


@pytest.mark.parametrize("sees_hidden", [False, True])
def test_edits_hiding_and_deleting_are_followed_and_only_changes_are_fetched(moodle, sees_hidden):
    moodle.sees_hidden = sees_hidden
    edited, deleted = page(moodle, "Edited"), page(moodle, "Deleted", "<p>Other words.</p>")
    hidden = moodle.add("resource", "Hidden", files={"key.txt": b"The answers."})
    moodle.add("resource", "Kept", files={"kept.txt": b"The same."})
    sync(teacher := launch(moodle))
    resources = teacher.course.resources
    resources.update(withheld=[])
    original = f"resources/{resources.get(key=hidden.key).pk}/original/"
    assert (learner := attend(moodle)).get(original).status_code == 200
    Pending.objects.all().delete()

    sync(teacher)
    assert not Pending.objects.exists()
    assert (moodle.count("pluginfile"), moodle.count("mod_page_get")) == (2, 1)

    moodle.edit(edited, record={"content": "<p>New words.</p>"})
    moodle.delete(deleted)
    hidden.visible = False
    sync(teacher)
    assert shown(teacher) == ["Edited", "Kept"]
    assert learner.get(original).status_code == 404
    read = resources.filter(pk__in=Pending.objects.filter(job="read").values("resource_id"))
    assert [each.body for each in read] == ["<p>New words.</p>"]
    assert moodle.count("pluginfile") == 2

    hidden.visible = True
    sync(teacher)
    assert shown(teacher) == ["Edited", "Hidden", "Kept"]
    assert (resources.count(), Revision.objects.count()) == (4, 1)


def test_hiding_the_last_open_activity_withdraws_it(moodle):
    only = page(moodle, "Only")
    sync(teacher := launch(moodle))
    only.visible = False
    assert (sync(teacher).error, shown(teacher)) == ("", [])


def test_no_failure_of_the_outline_changes_anything(moodle):
    page(moodle, "Stays")
    good = sync(teacher := launch(moodle))
    emptied = [each | {"modules": []} for each in moodle.core_course_get_contents({})]
    failures = [
        ("does not accept the token", error("invalidtoken"), {}),
        ("Refused: … is wrong", error("other", f"Refused: {moodle.service_token} is wrong"), {}),
        ("status 503", b"Down for maintenance", {"status": 503}),
        ("status 429", b"", {"status": 429}),
        ("status 302", b"", {"status": 302, "Location": "/login"}),
        ("cannot be read", b"<html>Sign in</html>", {}),
        ("cut short", b"[]", {"Content-Length": 900}),
        ("empty outline", [], {}),
        ("two lists of the course differ", emptied, {}),
        ("incomplete", [{"id": 1}], {}),
    ]
    for words, content, answer in failures:
        moodle.bends.clear()
        moodle.bend("core_course_get_contents", content, **answer)
        failed = sync(teacher)
        assert words in failed.error
        assert (failed.succeeded, shown(teacher)) == (good.succeeded, ["Stays"])
    assert "The last good sync with Moodle was" in teacher.get("dashboard/").text
    moodle.bends.clear()
    moodle.bend("core_course_get_contents", b"", 429, times=2)
    assert sync(teacher).error == ""


@pytest.mark.parametrize(
    ("words", "content"),
    [
        ("get_pages_by_courses", {"pages": [], "warnings": [{"warningcode": "1"}]}),
        ("get_pages_by_courses", error("nopermissions")),
        ("pluginfile", {"error": "No access", "errorcode": "accessexception"}),
        ("pluginfile", b"<html>Sign in</html>"),
    ],
)
def test_what_cannot_be_had_stays_for_a_day_but_closes_when_moodle_closes_it(
    moodle, words, content
):
    moodle.sees_hidden = True
    if words == "pluginfile":
        kept, hidden = (
            moodle.add("resource", n, files={"a.zip": zipped({"a.txt": n})}) for n in "AB"
        )
        change = {"files": {"a.zip": zipped({"a.txt": "new"})}}
    else:
        kept, hidden = page(moodle, "A"), page(moodle, "B")
        change = {"record": {"content": "new"}}
    sync(teacher := launch(moodle))
    moodle.edit(kept, **change)
    moodle.edit(hidden, visible=False, **change)
    moodle.add("url", "Added", record={"externalurl": "https://example.org/"})
    moodle.bend(words, content)

    assert sync(teacher).gaps
    stale, closed, added = teacher.course.resources.order_by("pk")
    assert [each.published for each in (stale, closed, added)] == [True, False, True]
    assert (stale.version, stale.gone) == (1, False)
    assert abs(stale.closes - timezone.now() - timedelta(days=1)) < timedelta(minutes=1)

    teacher.course.resources.filter(pk=stale.pk).update(closes=timezone.now())
    publishing.follow_dates()
    sync(teacher)
    assert shown(teacher) == ["Added"]

    moodle.bends.clear()
    teacher.post("lms/", do="sync")
    assert sync(teacher).gaps == []
    stale.refresh_from_db()
    assert (stale.published, stale.closes, stale.version) == (True, None, 2)


def test_slow_downloads_go_on_in_the_next_sync_and_hold_up_no_withdrawal(moodle, monkeypatch):
    monkeypatch.setattr("phrasemine_app.sync.export.FETCHING_SECONDS", 1e-9)
    monkeypatch.setattr("phrasemine_app.tasks.work_gets_done", lambda: True)
    first = moodle.add("resource", "A", files={"a.txt": b"A"})
    moodle.add("resource", "B", files={"b.txt": b"B"})
    begun = sync(teacher := launch(moodle))
    assert (begun.succeeded, shown(teacher)) == (None, [])
    assert begun.due <= timezone.now()
    assert "1 file has been fetched" in teacher.get("lms/progress/").text
    assert sync(teacher).asked is None

    first.visible = False
    for name in "CD":
        moodle.add("resource", name, files={"new.txt": name.encode()})
    assert (sync(teacher).gaps, shown(teacher)) == ([], ["B", "C"])
    sync(teacher)
    assert shown(teacher) == ["B", "C", "D"]
    assert Fetched.objects.count() == 3


def test_a_text_cannot_make_the_token_fetch_another_courses_file(moodle):
    section = moodle.sections[0]
    own = moodle.file_url(f"/7/course/section/{section.id}/plan.txt", b"The plan.")
    secret = moodle.file_url("/999/mod_resource/content/0/exam.txt", b"The exam.")
    climbing = own.replace("plan.txt", "%2E%2E/../../../999/mod_resource/content/0/exam.txt")
    urls = own, secret, climbing, own.replace("plan", "dead")
    section.summary = "".join(f'<a href="{url}">A link</a>' for url in urls)
    assert sync(teacher := launch(moodle)).gaps == []
    assert [each.filename for each in teacher.course.resources.exclude(file="")] == ["plan.txt"]
    assert moodle.count("exam.txt") == 0


def test_completions_are_recorded_once_with_their_dates(moodle, monkeypatch):
    monkeypatch.setattr("phrasemine_app.sync.completion.SECONDS", 0)
    done, failed, old = (page(moodle, name, name) for name in ("Done", "Failed", "Old"))
    book = moodle.add("book", "Guide", inner=[("One", "<p>A.</p>", 0), ("Two", "<p>B.</p>", 0)])
    then = int(time.time()) - 3 * 86_400
    states = [(done, 1, then), (failed, 3, then), (old, 1, 10**9), (book, 2, then)]
    moodle.enrolled, moodle.done = {5, 7}, {5: states, 7: states}
    teacher = launch(moodle)
    for subject in "657":  # 6 is suspended
        attend(moodle, subject)
    teacher.course.learners.filter(user__phrasemine_identity__subject="7").update(opted_out=True)
    for _ in range(5):
        stands = sync(teacher)
    assert moodle.count("completion_status") == 2
    assert stands.completion_due > timezone.now()
    recorded = Activity.objects.values_list("learner__name", "resource__title", "kind", "day")
    titles = ("Done", "Guide: One", "Guide: Two")
    assert sorted(recorded) == [("User 5", t, "complete", Activity.day_of(then)) for t in titles]


def test_a_teacher_whom_the_roster_calls_a_learner_is_made_an_instructor(moodle):
    teacher = launch(moodle)
    moodle.roles[4], moodle.enrolled = "teacher", {5}
    sync(teacher)
    moodle.serve("/roster", {"members": [{"user_id": n, "roles": ["Learner"]} for n in "45"]})
    moodle.serve("/token", {"access_token": "granted"})
    teacher.link.roster_url = f"{moodle.url}/roster"
    roster.sync(teacher.link, teacher.course.memberships.get().user)
    following.sync_if_due(teacher.link.pk)
    roles = teacher.course.memberships.values_list("user__phrasemine_identity__subject", "role")
    assert dict(roles) == {"3": "instructor", "4": "instructor", "5": "learner"}
    assert Viewer(teacher.course, is_staff=True).learners().count() == 1
