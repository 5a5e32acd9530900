"""Give the parts of stored books their sections, from titles of the form "Chapter: Section"."""

from typing import Any

from django.db import migrations

LONGEST_NAME = 255


def file_parts(apps: Any, schema_editor: Any) -> None:
    resources = apps.get_model("phrasemine_app", "Resource").objects
    books = resources.filter(parts__isnull=False).distinct().values_list("pk", "title")
    for pk, title in list(books):
        parts = list(resources.filter(part_of=pk).only("title", "section"))
        for part in parts:
            chapter = part.title.partition(": ")[0]
            # What is in no chapter is titled after its book.
            in_chapter = part.title != title and not part.title.startswith(f"{title} (")
            part.source_section = [chapter[:LONGEST_NAME]] if in_chapter else []
            part.section = [title[:LONGEST_NAME], *part.source_section]
        resources.bulk_update(parts, ["section", "source_section"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [("phrasemine_app", "0010_alternative_labels")]
    operations = [migrations.RunPython(file_parts, migrations.RunPython.noop)]
