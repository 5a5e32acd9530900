"""What staff decided outlasts the next import, and what is in doubt stays hidden."""

import json
from datetime import timedelta
from xml.sax.saxutils import escape

import pytest
from django.utils import timezone

from phrasemine_app import host
from phrasemine_app.models import Revision
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services import uploads
from phrasemine_app.services.copying import copy_course
from phrasemine_app.services.importing import import_paths
from phrasemine_app.services.resources import ingest, publishing, revisions
from phrasemine_app.services.topics import curate
from tests.conftest import SUBJECTS, lesson_text
from tests.services.importing.material import (
    ANSWERS,
    DUNES,
    ICE,
    TIDES,
    TIDES_2,
    moodle,
    table,
    upload,
)

FOLDER = {"tides.md": TIDES, "dunes.md": DUNES, "answers.md": ANSWERS}


@pytest.mark.parametrize("answers", [ANSWERS, f"{ANSWERS} The fourth is slate."])
@pytest.mark.parametrize("route", ["service", "orm"])
def test_what_staff_unpublished_stays_unpublished(course, send, seen, answers, route):
    send("term", FOLDER, publish=True)
    chosen = course.resources.filter(key="answers.md")
    ingest.unpublish(chosen) if route == "service" else chosen.update(published=False)
    again = send("term", FOLDER | {"answers.md": answers}, publish=True)
    assert again.remarks[-1] == "Not published, since staff had unpublished it: answers.md."
    send("answers.md", answers, publish=True)
    ingest.publish(ingest.publishable(course.resources.all()))
    assert seen().keys() == {"tides.md", "dunes.md"}


@pytest.mark.parametrize(
    ("name", "prefix", "answers"),
    [("term", "", "exam/answers.md"), ("all", "term/", "term/answers.md"), ("b", "", "answers.md")],
)
@pytest.mark.parametrize("text", [f"{ANSWERS} Well done.", ANSWERS.replace("the ", "a ", 3)])
def test_nor_is_it_published_once_it_has_moved_and_changed(
    course, send, seen, name, prefix, answers, text
):
    send("term", FOLDER, publish=True)
    ingest.unpublish(course.resources.filter(key="answers.md"))
    others = {f"{prefix}tides.md": TIDES, f"{prefix}dunes.md": DUNES}
    send(name, others | {answers: text}, publish=True)
    assert seen().keys() == {"tides.md", "dunes.md"}


@pytest.mark.parametrize("first", [ANSWERS, f"---\ndraft: true\n---\n{ANSWERS}"])
@pytest.mark.parametrize("in_folder", [True, False])
def test_a_refused_version_does_not_publish_the_old_one(send, seen, first, in_folder):
    for text, publish in ((first, False), ("", True)):
        sent = ("term", FOLDER | {"answers.md": text}) if in_folder else ("answers.md", text)
        send(*sent, publish=publish)
    assert "answers.md" not in seen()


def test_a_source_that_opens_a_new_version_does_not_open_the_old(course, send, seen):
    columns = "id,title,text,published"
    send("list.csv", table((1, "Quiz", f"{DUNES} {ANSWERS}", "no"), columns=columns), publish=True)
    ingest.edit_resource(course.resources.get(), body=f"{DUNES} Now. {ANSWERS}")
    send("list.csv", table((1, "Quiz", DUNES, "yes"), columns=columns), publish=True)
    assert seen() == {}


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("term (1)", FOLDER | {"answers.md": f"{ANSWERS} And slate."}),
        ("term", {"ice.md": ICE, "answers.md": ANSWERS}),
    ],
)
def test_what_was_deleted_stays_out_of_a_renamed_or_partial_folder(course, send, name, folder):
    send("term", FOLDER, publish=True)
    ingest.delete(course.resources.filter(key="answers.md"))
    assert "Left out" in send(name, folder, publish=True).remarks[0]


def test_a_list_of_files_undoes_no_more_than_their_folder_would(course, seen, mine, tmp_path):
    def import_all():
        import_paths(course, sorted(tmp_path.iterdir()), publish=True)
        mine(course)

    for name, text in FOLDER.items():
        (tmp_path / name).write_text(text)
    import_all()
    ingest.delete(course.resources.filter(key="answers.md"))
    ingest.edit_resource(course.resources.get(key="tides.md"), file=upload("tides.md", TIDES_2))
    import_all()
    assert seen() == {"tides.md": TIDES_2, "dunes.md": DUNES}


def test_a_file_that_calls_itself_a_draft_is_one_on_every_route(course, send, seen, mine):
    draft = f"---\npublished: false\n---\n{ANSWERS}"
    send("tides.md", TIDES, publish=True)
    ingest.edit_resource(course.resources.get(), file=upload("tides.md", draft))
    ingest.add_from_form(course, file=upload("answers.md", draft))
    ingest.publish(ingest.publishable(course.resources.all()))
    mine(course)
    assert seen() == {}


def test_a_draft_that_no_one_has_reviewed_is_published_when_that_is_asked_for(send, seen):
    send("term", FOLDER)
    send("term", FOLDER, publish=True)
    assert seen() == FOLDER


@pytest.mark.parametrize(
    "answers", [{"answers.md": ANSWERS}, {"answers.md": ICE}, {"old/answers.md": ANSWERS}]
)
def test_what_staff_deleted_stays_out_until_they_ask_for_it(course, send, seen, answers):
    send("term", FOLDER, publish=True)
    ingest.delete(course.resources.filter(key="answers.md"))
    folder = {"tides.md": TIDES, "dunes.md": DUNES, **answers}
    for _ in range(2):
        again = send("term", folder, publish=True)
        assert again.remarks == [f"Left out, since staff had deleted it: {min(answers)}."]
        assert (course.resources.count(), bool(again.file)) == (2, ANSWERS not in folder.values())
    send("term", folder, publish=True, restore_deleted=True)
    assert seen() == folder


def test_a_deleted_page_stays_out_of_exports_under_new_names(course, send, seen):
    send("may.mbz", moodle({1: TIDES, 2: ANSWERS}), publish=True)
    ingest.delete(course.resources.filter(key="page_2"))
    for name, text in (("june.mbz", ICE), ("july.mbz", DUNES)):
        send(name, moodle({1: TIDES, 2: text}), publish=True)
        assert seen() == {"page_1": TIDES}


def test_deleting_a_resource_discards_every_stored_file_that_holds_it(
    course, send, django_capture_on_commit_callbacks
):
    send("term", FOLDER)
    package = send("term", FOLDER | {"tides.md": TIDES_2})
    tides = course.resources.get(key="tides.md")
    names = [package.file.name, tides.file.name, tides.revisions.get().file.name]
    with django_capture_on_commit_callbacks(execute=True):
        ingest.delete(tides)
    assert not any(map(upload_storage().exists, names))
    assert "tides" not in repr(list(course.tombstones.values()))


def test_no_earlier_original_outlives_a_deleted_resource_or_revision(course, send):
    for name, text in (("may.mbz", ANSWERS), ("june.mbz", ICE)):
        send(name, moodle({1: TIDES, 2: text}))
    assert [each.name for each in course.uploads.exclude(file="")] == ["june.mbz"]
    revisions.delete(Revision.objects.all())
    assert not course.uploads.exclude(file="").exists()


def test_a_typed_title_and_link_outlast_a_new_version(course, send):
    send("term", FOLDER, publish=True)
    tides = course.resources.get(key="tides.md")
    ingest.edit_resource(tides, title="Why the sea moves", url="https://example.org/sea")
    send("term", FOLDER | {"tides.md": TIDES_2, "dunes.md": f"# Sand\n\n{DUNES}"}, publish=True)
    tides.refresh_from_db()
    assert (tides.title, tides.url) == ("Why the sea moves", "https://example.org/sea")
    assert tides.text.blocks[0].text == TIDES_2
    assert course.resources.get(key="dunes.md").title == "Sand"


def test_a_title_that_no_one_typed_follows_its_source(course, send):
    send("list.csv", table((1, "Tides", TIDES), (2, "Dunes", DUNES)), publish=True)
    ingest.edit_resource(course.resources.get(key="2"), title="Deserts")
    send("list.csv", table((1, "The tides", TIDES), (2, "Sand", DUNES)), publish=True)
    assert dict(course.resources.values_list("key", "title")) == {"1": "The tides", "2": "Deserts"}


def test_an_edit_stays_and_a_change_in_its_source_waits_for_review(course, send, seen):
    send("list.csv", table((1, "Tides", f"{TIDES} {ANSWERS}")), publish=True)
    ingest.edit_resource(course.resources.get(), body=TIDES)
    again = send("list.csv", table((1, "Tides", f"{TIDES_2} {ANSWERS}")), publish=True)
    assert (again.waiting, seen()) == (1, {"1": TIDES})


def test_uploading_the_earlier_file_after_a_replacement_brings_it_back(course, send, seen):
    send("notes.txt", TIDES, publish=True)
    ingest.edit_resource(course.resources.get(), file=upload("other.txt", DUNES))
    assert send("notes.txt", TIDES, publish=True).updated == 1
    assert seen() == {"notes.txt": TIDES}


@pytest.mark.parametrize("as_folder", [True, False])
def test_corrections_hold_when_files_are_deleted_and_uploaded_again(
    course, send, mine, home, as_folder
):
    def send_all():
        if as_folder:
            return send("term", lessons, publish=True)
        for name, text in lessons.items():
            uploads.receive(course, upload(name, text), publish=True)
        return mine(course)

    lessons = {f"{s}{n}.txt": lesson_text(s, n) for s in SUBJECTS for n in range(5)}
    send_all()
    curate.rename(home("cells0.txt"), "Life")
    curate.pin(course.resources.get(key="motion0.txt"), home("cells0.txt"))
    curate.hide(home("markets0.txt"))
    course.resources.filter(key="cells4.txt").update(restricted=True)
    mine(course)
    before = set(course.resources.values_list("pk", "key", "restricted"))
    ingest.delete(course.resources.all())
    mine(course)
    send_all()
    assert set(course.resources.values_list("pk", "key", "restricted")) == before
    assert (home("motion0.txt").title, home("markets0.txt").concealed) == ("Life", True)


def test_a_copy_has_the_queued_uploads_the_revisions_and_the_deletions(course, send, seen, mine):
    send("term", FOLDER, publish=True)
    send("tides.md", TIDES_2)
    ingest.delete(course.resources.filter(key="answers.md"))
    uploads.receive(course, upload("ice.txt", ICE), publish=True)
    copy = copy_course(course, "next", "Next term")
    mine(course)
    mine(copy)
    assert copy.resources.get(key="tides.md").revisions.get().waiting
    send("term", FOLDER, to=copy, publish=True)
    assert seen(copy) == seen() == {"tides.md": TIDES, "dunes.md": DUNES, "ice.txt": ICE}


def test_what_a_later_export_lacks_is_withdrawn_and_can_be_restored(course, send, seen):
    send("may.mbz", moodle({1: TIDES, 2: DUNES, 3: ICE}), publish=True)
    later = send("june.mbz", moodle({1: TIDES}))
    assert later.remarks == ["No longer in the source, so unpublished: Page 2, Page 3."]
    assert seen().keys() == {"page_1"}
    ingest.keep(course.resources.filter(key="page_2"))
    send("july.mbz", moodle({1: TIDES, 3: ICE}))
    assert seen().keys() == {"page_1", "page_2"}
    send("july.mbz", moodle({1: TIDES, 2: DUNES, 3: ICE}), publish=True)
    assert seen().keys() == {"page_1", "page_2", "page_3"}


def test_a_folder_or_a_backup_of_one_section_withdraws_nothing(send, seen):
    send("term", FOLDER, publish=True)
    send("all.mbz", moodle({1: TIDES, 2: DUNES}), publish=True)
    send("term", {"tides.md": TIDES})
    send("section.mbz", moodle({2: DUNES}, kind="section"))
    assert len(seen()) == 5


def test_what_the_source_comes_to_hide_is_unpublished_even_unasked(course, send, seen):
    send("term", FOLDER, publish=True)
    send("term", FOLDER | {"answers.md": f"---\ndraft: true\n---\n{ANSWERS}"})
    assert "answers.md" not in seen()
    send("term", FOLDER)
    assert "answers.md" not in seen()
    send("term", FOLDER, publish=True)
    assert seen() == FOLDER


@pytest.mark.parametrize("publish", [True, False])
def test_a_sources_dates_open_and_close_a_resource(course, send, seen, monkeypatch, publish):
    def seen_after(days):
        monkeypatch.setattr(publishing.timezone, "now", lambda: start + timedelta(days=days))
        host.mine(course)
        return "page_1" in seen()

    start = timezone.now()
    dates = [
        {"type": "date", "d": sign, "t": int((start + timedelta(days=days)).timestamp())}
        for sign, days in ((">=", 2), ("<", 4))
    ]
    rule = escape(json.dumps({"op": "&", "c": dates}))
    module = f"<visible>1</visible><availability>{rule}</availability>"
    send("term.mbz", moodle({1: TIDES}, module=module), publish=publish)
    assert [seen_after(days) for days in (1, 3, 5)] == [False, publish, False]


@pytest.mark.parametrize("name", ["gradebook.xlsx", "marks.pdf"])
def test_what_failed_is_never_published(course, send, seen, name):
    send("term", {name: "not what its name says", "tides.md": TIDES}, publish=True)
    failed = course.resources.filter(state="failed")
    assert (ingest.publish(failed), failed.update(published=True)) == (0, 1)
    assert seen().keys() == {"tides.md"}


def test_a_failure_is_published_as_asked_once_a_retry_reads_it(course, send, seen, mine, settings):
    settings.PHRASEMINE = {"LIMITS": {"text_size": 10}}
    send("tides.md", TIDES, publish=True)
    assert seen() == {}
    settings.PHRASEMINE = {}
    ingest.retry(course.resources.all())
    mine(course)
    assert seen() == {"tides.md": TIDES}


def test_a_backup_with_learners_data_is_imported_but_not_kept(send, seen):
    users = {"users.xml": "<users><user id='3'><username>sam</username></user></users>"}
    private = send("term.mbz", moodle({1: TIDES}, more=users), publish=True)
    assert (bool(private.file), seen()) == (False, {"page_1": TIDES})
    assert private.remarks == ["The original is not kept, since it holds learners' data."]
    for name in ("cut.mbz", "cut.zip"):
        assert not send(name, moodle({1: TIDES}, more=users)[:-30]).file
    assert send("term.mbz", moodle({1: TIDES})).file
