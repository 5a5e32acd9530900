"""Fill in, for resources that are already stored, what imports and readers now record."""

import re
from contextlib import suppress
from hashlib import sha256
from itertools import product
from pathlib import PurePosixPath
from typing import Any

from django.db import migrations
from django.db.models import F, Q

PLAIN_FILES = Q(file__iregex=r"\.(txt|text|srt)$")
BATCH = 1000


def unpublish_failures(apps: Any, schema_editor: Any) -> None:
    """Each is published again if a retry can read it."""
    resources = apps.get_model("phrasemine_app", "Resource").objects
    resources.filter(state="failed", published=True).update(published=False, approved=True)


def keep_back_imported_drafts(apps: Any, schema_editor: Any) -> None:
    """Take every imported draft for one that staff unpublished.

    Nothing stored says which drafts those were, and in doubt a resource stays hidden.
    """
    resources = apps.get_model("phrasemine_app", "Resource").objects
    drafts = resources.filter(origin="", part_of=None, published=False, held=False)
    drafts.exclude(digest="").exclude(state="failed").update(approved=False)


def describe_sources(apps: Any, schema_editor: Any) -> None:
    resources = apps.get_model("phrasemine_app", "Resource").objects
    ids = list(resources.filter(origin="").exclude(digest="").values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        rows = list(resources.filter(pk__in=ids[start : start + BATCH]))
        for row in rows:
            row.source_key = re.sub(r" \(\d+\)$", "", row.key.removeprefix(f"{row.source}/"))
            _describe(row)
        resources.bulk_update(rows, ["source_key", "source_title", "source_url", "edited"], 200)
    uploads = apps.get_model("phrasemine_app", "Upload").objects
    uploads.filter(state="imported", resource=None).update(source=F("name"))


def _describe(row: Any) -> None:
    """Find by its digest what its source gave it. Whatever else it has, staff gave it."""
    data, filenames = b"", {""}
    if row.file:
        filenames = {PurePosixPath(name).name for name in (row.source_key, row.file.name)}
        with suppress(OSError), row.file.open("rb") as file:
            data = file.read()
    for title, filename, url in product({row.title, ""}, filenames, {row.url, ""}):
        labels = [title, filename, row.format, url, "", len(row.body)]
        if sha256(f"{labels}{row.body}".encode() + data).hexdigest() == row.digest:
            row.source_title, row.source_url = title, url
            return
    row.edited = row.state != "failed"


def read_again(apps: Any, schema_editor: Any) -> None:
    """Have workers read all that may hide something. Until then, its file is for staff only."""
    resources = apps.get_model("phrasemine_app", "Resource").objects
    pending = apps.get_model("phrasemine_app", "Pending")
    sound = resources.filter(part_of=None).exclude(state="failed")
    sound.filter(PLAIN_FILES, state="ready").update(withheld=[])
    stale = sound.exclude(file="", format="text").order_by("pk")
    pending.objects.bulk_create(
        (
            pending(course_id=course, resource_id=pk, job="read")
            for course, pk in stale.values_list("course", "pk")
        ),
        BATCH,
    )


class Migration(migrations.Migration):
    dependencies = [("phrasemine_app", "0004_revisions_and_provenance")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (unpublish_failures, keep_back_imported_drafts, describe_sources, read_again)
    ]
