"""Store what is uploaded at once, and import it on a worker."""

import logging
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from phrasemine_app.conf import options
from phrasemine_app.formats import outages
from phrasemine_app.formats.characters import tidy
from phrasemine_app.formats.document import ReadError, check_size
from phrasemine_app.formats.packages import size_limit
from phrasemine_app.models import Course, MiningState, Pending, Upload
from phrasemine_app.models.bulk import atomic_retried
from phrasemine_app.models.uploads import NAME_LENGTH
from phrasemine_app.services import importing, logs, storage
from phrasemine_app.services.jobs import heartbeat, queue
from phrasemine_app.services.jobs.leases import OUTAGE, Lease
from phrasemine_app.services.resources import files, ingest

logger = logging.getLogger(__name__)

WAITING = (Upload.State.QUEUED, Upload.State.UNPACKING)
MOST_REFUSALS = 5
PRIVATE = gettext_lazy("The original is not kept, since it holds learners' data.")
MAY_BE_PRIVATE = gettext_lazy("The original is not kept, since it may hold learners' data.")


def receive(
    course: Course,
    file: "File[Any]",
    *,
    folder: str = "",
    publish: bool = False,
    restore_deleted: bool = False,
) -> Upload:
    """Queue a document or a package, unopened. With `folder`, `file` is an archive of that folder.

    A file past its limit is not stored, and its upload is failed.
    """
    upload = Upload(course=course, name=folder, is_folder=bool(folder))
    upload.publish, upload.restore_deleted = publish, restore_deleted
    return _queue(upload, file)


def receive_log(course: Course, file: "File[Any]", date_order: str = "") -> Upload:
    """Queue a log of learners' activity."""
    return _queue(Upload(course=course, is_log=True, date_order=date_order), file)


def _queue(upload: Upload, file: "File[Any]") -> Upload:
    name = upload.name or PurePosixPath(file.name or "").name
    upload.name = name = tidy(name)[-NAME_LENGTH:] or "file"
    limits = options().limits
    try:
        check_size(file.size, limits.package_size if upload.is_folder else size_limit(name, limits))
    except ReadError as error:
        upload.state, upload.error = Upload.State.FAILED, str(error)
        upload.save()
        return upload
    upload.file = storage.save(upload, "original", file)
    with transaction.atomic():
        MiningState.lock(upload.course_id)
        upload.save()
        queue.enqueue(upload.course_id, queue.Job.UNPACK)
    return upload


@transaction.atomic
def retry(upload: Upload) -> None:
    """Unpack a failed upload again, or read again the document that it became."""
    MiningState.lock(upload.course_id)
    failed = Upload.objects.filter(pk=upload.pk, state=Upload.State.FAILED).exclude(file="")
    if failed.update(state=Upload.State.QUEUED, error="", attempts=0):
        queue.enqueue(upload.course_id, queue.Job.UNPACK)
    elif upload.resource:
        ingest.retry(upload.resource)


@atomic_retried
def discard(uploads: QuerySet[Upload]) -> None:
    """Delete uploads and their originals. The resources that came from them stay."""
    files.discard(uploads.values_list("file", flat=True))
    uploads.delete()


def unpack_next(course_id: int) -> int | None:
    """Import a course's oldest waiting upload. Returns 1, or None if none could be had.

    One worker at a time does this for a course, so that two versions of a file arrive in order.
    """
    owed = Pending.objects.filter(course=course_id, job=queue.Job.UNPACK)
    if not owed.exists():
        return None
    waiting = Upload.objects.filter(course=course_id, state__in=WAITING)
    with transaction.atomic():
        MiningState.lock(course_id)
        if owed.filter(leased_until__gt=timezone.now()).exists():
            return None
        upload, task = waiting.order_by("pk").first(), owed.order_by("pk").first()
        if upload is None or task is None:
            owed.delete()
            return None
        row = Upload.objects.filter(pk=upload.pk)
        row.update(state=Upload.State.UNPACKING, attempts=F("attempts") + 1, error="")
        lease = Lease(owed.filter(pk=task.pk))
        lease.take()
    with lease.renewed():
        outcome = _tried(upload, since=task.created)
    with transaction.atomic():
        MiningState.lock(course_id)
        if outcome["state"] == Upload.State.QUEUED:
            if lease.rows.exists():
                row.update(**outcome)
                # Every row that is owed, so that no later upload overtakes it or tries at once.
                queue.postpone(owed)
        elif lease.rows.delete()[0] and row.update(**outcome):
            _clear_away(upload, outcome)
    return 1


def _tried(upload: Upload, since: datetime) -> dict[str, Any]:
    """The values that the upload's row takes. An outage leaves it queued."""
    failed = {"state": Upload.State.FAILED}
    if upload.attempts >= queue.MAX_ATTEMPTS:
        return failed | {"error": _("Unpacking it stopped the worker each time. Split it.")}
    try:
        with storage.on_disk(upload.file.name or "") as path:
            return _import_log(upload, path) or _import(upload, path)
    except Exception as error:
        reason = outages.reason_of(error)
        if isinstance(error, OUTAGE) and not reason:
            raise  # It is taken again once its lease runs out.
        logger.exception("Upload %s could not be imported", upload.pk)
    if reason:
        heartbeat.report(reason)
    if reason and since > timezone.now() - queue.PATIENCE:
        waits = _("%s It will be tried again shortly.") % reason
        return {"state": Upload.State.QUEUED, "attempts": upload.attempts, "error": waits}
    unknown = _("It could not be imported. Try again, or ask an admin to see the worker's log.")
    return failed | {"error": reason or unknown}


def _import(upload: Upload, path: Path) -> dict[str, Any]:
    failed = {"state": Upload.State.FAILED}
    try:
        asked = importing.Options(upload.publish, upload.restore_deleted)
        with path.open("rb") as file:
            report = importing.import_upload(
                upload.course, upload.name, file, asked, is_folder=upload.is_folder
            )
    except ReadError as error:
        with path.open("rb") as file:
            if importing.may_be_backup(upload.name, file):
                return failed | {"error": str(error), "file": "", "remarks": [str(MAY_BE_PRIVATE)]}
        return failed | {"error": str(error)}
    refusals = [
        _("%(key)s was not replaced: %(reason)s") % {"key": key, "reason": reason}
        for key, reason in report.refused.items()
    ]
    counts = ("added", "updated", "waiting", "unchanged")
    outcome = {
        "state": Upload.State.IMPORTED,
        "error": " ".join(refusals[:MOST_REFUSALS]),
        "source": report.source,
        "remarks": report.remarks(),
        **{name: len(getattr(report, name)) for name in counts},
    }
    if report.superseded:
        discard(upload.course.uploads.filter(source=report.source))
    if report.has_learner_data:
        return outcome | {"file": "", "remarks": [*report.remarks(), str(PRIVATE)]}
    if report.source:
        # The original would bring back the words of what staff deleted.
        return outcome | {"file": ""} if report.has_deleted_words else outcome
    if refusals:
        return outcome | failed
    resource = upload.course.resources.filter(key__in=report.keys).first()
    return outcome | {"resource": resource, "file": ""}


def _import_log(upload: Upload, path: Path) -> dict[str, Any]:
    """Import an upload if it is a log, wherever it was dropped. Its file is never kept."""
    if not upload.is_log and (upload.is_folder or not logs.is_log(path, upload.name)):
        return {}
    outcome = {"is_log": True, "file": "", "state": Upload.State.FAILED}
    try:
        receipt = logs.record(upload.course, path, upload.name, upload.date_order)
    except ReadError as error:
        return outcome | {"error": str(error)}
    outcome["remarks"] = logs.remarks(receipt)
    if receipt.added or receipt.repeated or receipt.ignored:
        return outcome | {"state": Upload.State.IMPORTED}
    return outcome | {"error": _("None of its rows could be used.")}


def _clear_away(upload: Upload, outcome: dict[str, Any]) -> None:
    """Discard the earlier uploads of the same document, and an original that is not to be kept."""
    if outcome.get("resource"):
        discard(upload.course.uploads.filter(resource=outcome["resource"], pk__lt=upload.pk))
    if "file" in outcome:
        files.discard([upload.file.name or ""])
