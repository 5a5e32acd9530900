import io
import zipfile

import pytest
from django.core.files.base import ContentFile

from phrasemine_app.models import Pending, Upload
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services import importing, selectors, uploads, work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.resources import ingest, reading
from tests.conftest import lesson_text


def zipped(name, files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return ContentFile(data.getvalue(), name)


def catalogue(name, *keys):
    return ContentFile("\n".join(["id,text", *(f"{key},On {key}." for key in keys)]).encode(), name)


def shown(course):
    viewer = Viewer(course, is_staff=True)
    return selectors.uploads.progress_of_uploads(viewer, list(selectors.uploads.uploads(viewer)))


def test_a_draft_passes_each_stage_and_shows_the_topic_it_would_join(mined_course, mine, home):
    uploads.receive(mined_course, ContentFile(lesson_text("cells", 9).encode(), "cells.txt"))
    stages = [shown(mined_course)[0].stage]
    for step in (uploads.unpack_next, reading.read_batch, work.take_turn):
        step(mined_course.pk)
        stages.append(shown(mined_course)[0].stage)
    assert stages == ["queued", "queued", "mining", "mined"]
    [row] = shown(mined_course)
    assert row.document.topics == [home("cells-0")]
    assert not row.document.resource.published
    assert not Viewer(mined_course).uploads().exists()


def test_a_package_waits_unopened_for_the_sweep_and_its_original_is_kept(course, mine):
    package = zipped("week.zip", {"a.md": "Tides.", "b.md": "Glaciers.", "c.pdf": "Cut."})
    upload = uploads.receive(course, package, publish=True)
    assert not course.resources.exists()
    assert work.courses_owed_work() == [course.pk]
    mine(course)
    [row] = shown(course)
    assert (row.stage, row.counts["all"], row.counts["failed"]) == ("mined", 3, 1)
    assert upload.file.size == package.size
    assert course.resources.filter(published=True, state="ready").count() == 2


def test_a_package_past_the_time_limit_fails_alone_and_can_be_tried_again(course, mine, settings):
    settings.PHRASEMINE = {"LIMITS": {"seconds": 0.001}}
    upload = uploads.receive(course, catalogue("list.csv", *range(5000)))
    uploads.unpack_next(course.pk)
    upload.refresh_from_db()
    assert "longer than the limit" in upload.error
    assert not course.resources.exists()
    settings.PHRASEMINE = {}
    uploads.retry(upload)
    uploads.unpack_next(course.pk)
    assert course.resources.count() == 5000


def test_a_damaged_file_does_not_replace_a_sound_one_and_both_are_kept(course, mine):
    for content in (b"Tides.", "é".encode() + b"\xe9 tides"):
        uploads.receive(course, ContentFile(content, "a.txt"))
        mine(course)
    assert [row.stage for row in shown(course)] == ["failed", "mined"]
    assert "was not replaced" in shown(course)[0].upload.error
    assert shown(course)[0].upload.file.size == 9
    assert course.resources.get().file.size == 6


def test_a_file_past_its_limit_is_refused_unstored(course, settings):
    settings.PHRASEMINE = {"LIMITS": {"file_size": 3}}
    upload = uploads.receive(course, ContentFile(b"Tides.", "a.pdf"))
    assert (upload.state, bool(upload.file)) == ("failed", False)
    assert "limit of 3 bytes" in upload.error


def test_an_upload_that_kills_its_worker_does_not_stop_the_next(course, mine, monkeypatch):
    real = importing.import_upload

    def deadly(course, name, *args, **options):
        if name == "deadly.zip":
            raise SystemExit
        return real(course, name, *args, **options)

    monkeypatch.setattr(importing, "import_upload", deadly)
    uploads.receive(course, ContentFile(b"x", "deadly.zip"))
    uploads.receive(course, ContentFile(b"Tides.", "a.txt"))
    for _ in range(queue.MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            uploads.unpack_next(course.pk)
        assert uploads.unpack_next(course.pk) is None
        Pending.objects.update(leased_until=None)
    mine(course)
    assert [row.stage for row in shown(course)] == ["mined", "failed"]


def test_a_new_export_under_another_name_marks_what_has_gone_until_it_returns(course, mine):
    def gone_after(*upload):
        uploads.receive(course, catalogue(*upload))
        mine(course)
        return [resource.key for resource in course.resources.filter(gone=True)]

    assert gone_after("may.csv", "a", "b", "c", "d") == []
    assert gone_after("errata.csv", "a") == []
    assert gone_after("june.csv", "a", "b", "c") == ["d"]
    assert shown(course)[0].counts["missing"] == 1
    assert gone_after("june.csv", "a", "b", "d") == ["c"]
    ingest.keep(course.resources.all())
    assert gone_after("june.csv", "a", "b", "d") == []
    assert course.resources.count() == 4


def test_no_stored_file_outlives_its_use(course, mine, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        sent = [
            uploads.receive(course, file)
            for file in (
                ContentFile(b"Tides.", "a.txt"),
                *(catalogue("b.csv", *k) for k in ("x", "xy")),
            )
        ]
        mine(course)
    assert [upload_storage().exists(upload.file.name) for upload in sent] == [False, False, True]
    assert Upload.objects.count() == 2
    with django_capture_on_commit_callbacks(execute=True):
        course.delete()
    assert not upload_storage().exists(sent[2].file.name)
