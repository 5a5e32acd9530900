"""A storage that is down, a full disk or a time limit costs time, and fails nothing."""

import errno
from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

import pytest
from celery.exceptions import SoftTimeLimitExceeded
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, InMemoryStorage, storages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.db import OperationalError
from django.test import Client
from django.utils import timezone

from phrasemine_app import tasks
from phrasemine_app.models import Pending
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services import api_tokens, uploads, work
from phrasemine_app.services.jobs import heartbeat, queue
from phrasemine_app.services.resources import ingest, reading
from tests.views.filled import address

FULL = OSError(errno.ENOSPC, "No space left on device")


class ServiceUnavailableError(Exception):
    """As a bucket's client raises, which is no `OSError`."""


def lesson():
    return ContentFile(b"Cells divide by mitosis.", "cells.txt")


@pytest.fixture
def break_storage(monkeypatch):
    """Make a method of the storage raise, and return the function that mends it."""

    def make(method, error):
        def broken(*args, **options):
            raise error

        sound = getattr(FileSystemStorage, method)
        monkeypatch.setattr(FileSystemStorage, method, broken)

        def mend():
            monkeypatch.setattr(FileSystemStorage, method, sound)
            Pending.objects.update(leased_until=None)

        return mend

    return make


def test_reading_waits_for_the_storage_and_holds_up_nothing_else(course, break_storage):
    filed = ingest.add_resource(course, file=lesson())
    typed = ingest.add_resource(course, title="Typed", body="Roots take up water.")
    mend = break_storage("_open", ServiceUnavailableError())
    for _ in range(queue.MAX_ATTEMPTS + 1):
        reading.read_batch(course.pk)
        assert reading.read_batch(course.pk) is None
        assert queue.owed(course.pk, queue.Job.MINE) == {typed.pk}
        Pending.objects.update(leased_until=None)
    mend()
    reading.read_batch(course.pk)
    filed.refresh_from_db()
    assert (filed.error, filed.text.blocks[0].text) == ("", "Cells divide by mitosis.")


def test_after_a_day_the_storage_is_named_as_the_cause(course, break_storage):
    filed = ingest.add_resource(course, file=lesson())
    break_storage("_open", ServiceUnavailableError())
    Pending.objects.update(created=timezone.now() - queue.PATIENCE - timedelta(minutes=1))
    reading.read_batch(course.pk)
    filed.refresh_from_db()
    assert (filed.state, filed.error) == ("failed", "The storage of files could not be reached.")


@pytest.mark.parametrize(
    ("method", "error", "cause"),
    [("_open", ServiceUnavailableError(), "could not be reached"), ("_save", FULL, "disk is full")],
)
def test_an_upload_waits_and_says_why(course, client, break_storage, method, error, cause):
    heartbeat.beat()
    uploads.receive(course, lesson())
    mend = break_storage(method, error)
    uploads.unpack_next(course.pk)
    upload, health = course.uploads.get(), client.get("/health/").json()
    assert (upload.state, upload.attempts, health["working"]) == ("queued", 0, False)
    assert cause in upload.error
    assert cause in health["fault"]
    assert uploads.unpack_next(course.pk) is None
    mend()
    uploads.unpack_next(course.pk)
    assert list(course.uploads.values_list("state", "error")) == [("imported", "")]


def test_a_time_limit_leaves_an_upload_to_be_tried_again(course, break_storage):
    uploads.receive(course, lesson())
    mend = break_storage("_open", SoftTimeLimitExceeded())
    with pytest.raises(SoftTimeLimitExceeded):
        uploads.unpack_next(course.pk)
    mend()
    uploads.unpack_next(course.pk)
    assert course.uploads.get().state == "imported"


def test_every_task_has_time_limits_of_its_own():
    ours = [task for name, task in tasks.sweep.app.tasks.items() if name.startswith("phrasemine.")]
    assert {task.soft_time_limit for task in ours} == {tasks.DAY}


def test_a_full_disk_gets_a_page_or_json_that_says_so(course, instructor, client, break_storage):
    break_storage("_save", FULL)
    bearer = {"Authorization": f"Bearer {api_tokens.issue(instructor, 'test')}"}
    sent = {"file": SimpleUploadedFile("cells.txt", b"Cells divide.")}
    answer = client.post(f"/api/v1/courses/{course.slug}/uploads/", sent, headers=bearer)
    assert (answer.status_code, answer.json()) == (503, {"detail": "The server's disk is full."})
    client.force_login(instructor)
    page = client.post(address("upload", course), {"files": lesson()})
    assert (page.status_code, "disk is full" in page.text) == (503, True)


def test_a_download_during_an_outage_says_so(course, client, instructor, break_storage):
    photo = ingest.add_resource(course, file=ContentFile(b"PNG", "cell.png"))
    client.force_login(instructor)
    break_storage("_open", ServiceUnavailableError())
    for name in ("original", "media", "api:resource_file"):
        answer = client.get(address(name, course, photo.pk))
        assert (answer.status_code, "could not be reached" in answer.text) == (503, True)


def test_health_tells_of_a_database_with_no_room(course, client, monkeypatch):
    def full(course_id):
        raise OperationalError('could not extend file "base/5/9": No space left on device')

    monkeypatch.setattr(work, "take_turn", full)
    with pytest.raises(OperationalError):
        tasks.mine_course(course.pk)
    assert client.get("/health/").json()["working"] is False


def test_a_full_temporary_folder_is_named_too(course, instructor, monkeypatch, settings):
    def full(*_):
        raise FULL

    monkeypatch.setattr(TemporaryFileUploadHandler, "receive_data_chunk", full)
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 1
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    client.force_login(instructor)
    client.get(address("upload", course))
    sent = {"csrfmiddlewaretoken": client.cookies["csrftoken"].value, "files": lesson()}
    page = client.post(address("upload", course), sent)
    assert (page.status_code, "disk is full" in page.text) == (503, True)


def test_an_import_that_fills_the_disk_gives_the_room_back(
    transactional_db, course, settings, tmp_path, monkeypatch
):
    def stored():
        return [path for path in tmp_path.rglob("*") if path.is_file()]

    def save_until_full(*args):
        name = save(*args)
        if len(stored()) > 3:
            raise FULL
        return name

    settings.MEDIA_ROOT, save = tmp_path, FileSystemStorage._save
    with ZipFile(archive := BytesIO(), "w") as package:
        for number in range(5):
            package.writestr(f"{number}.txt", f"Lesson {number} is about cells.")
    uploads.receive(course, ContentFile(archive.getvalue(), "all.zip"))
    monkeypatch.setattr(FileSystemStorage, "_save", save_until_full)
    uploads.unpack_next(course.pk)
    assert "disk is full" in course.uploads.get().error
    assert stored() == [tmp_path / course.uploads.get().file.name]


def test_a_file_that_cannot_be_deleted_does_not_fail_the_delete(
    transactional_db, course, break_storage, caplog
):
    filed = ingest.add_resource(course, file=lesson())
    break_storage("delete", PermissionError("Read-only"))
    ingest.delete(filed)
    assert not course.resources.exists()
    assert "Read-only" in caplog.text


class Bucket(InMemoryStorage):
    max_memory_size = 0


def test_a_bucket_spools_to_disk_for_the_app_alone(settings):
    settings.STORAGES = {**settings.STORAGES, "bucket": {"BACKEND": f"{__name__}.Bucket"}}
    settings.PHRASEMINE = {"STORAGE": "bucket"}
    assert upload_storage().max_memory_size > storages["bucket"].max_memory_size == 0
