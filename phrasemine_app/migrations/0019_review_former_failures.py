"""Keep a retry from publishing the files that failed only because their type was not read."""

from typing import Any

from django.db import migrations
from django.db.models import Q


def ask_again(apps: Any, schema_editor: Any) -> None:
    """They may be solutions or class lists, which no one expected their import to publish."""
    resources = apps.get_model("phrasemine_app", "Resource").objects
    unread = Q(error__startswith="Files of type") | Q(error__startswith="The table has no header")
    resources.filter(unread, state="failed", approved=True).update(approved=None)


class Migration(migrations.Migration):
    dependencies = [("phrasemine_app", "0018_drawn_pages")]

    operations = [migrations.RunPython(ask_again, migrations.RunPython.noop)]
