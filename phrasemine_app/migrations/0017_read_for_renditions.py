"""Have workers read the stored files and marked-up texts again, to give them their HTML."""

from typing import Any

from django.db import migrations

BATCH = 1000


def read_again(apps: Any, schema_editor: Any) -> None:
    resources = apps.get_model("phrasemine_app", "Resource").objects
    pending = apps.get_model("phrasemine_app", "Pending")
    queued = set(pending.objects.filter(job="read").values_list("resource_id", flat=True))
    sound = resources.filter(part_of=None).exclude(state="failed")
    stale = sound.exclude(file="", format="text").order_by("pk").values_list("course", "pk")
    pending.objects.bulk_create(
        (
            pending(course_id=course, resource_id=pk, job="read")
            for course, pk in stale
            if pk not in queued
        ),
        BATCH,
    )


class Migration(migrations.Migration):
    dependencies = [("phrasemine_app", "0016_renditions")]

    operations = [migrations.RunPython(read_again, migrations.RunPython.noop)]
