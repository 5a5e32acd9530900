"""Give the files of a folder their paths, so that links between them lead somewhere."""

from typing import Any

from django.db import migrations
from django.db.models import F


def set_paths(apps: Any, schema_editor: Any) -> None:
    resources = apps.get_model("phrasemine_app", "Resource").objects
    files = resources.filter(part_of=None, source_listing="", source_course="").exclude(file="")
    files.update(source_path=F("source_key"))


class Migration(migrations.Migration):
    dependencies = [("phrasemine_app", "0014_attachments_and_illustrations")]

    operations = [migrations.RunPython(set_paths, migrations.RunPython.noop)]
