"""Delete the stored groupings, which held every learner's profile and are no longer read."""

from typing import Any

from django.db import migrations


def drop_groupings(apps: Any, schema_editor: Any) -> None:
    for model in ("SnapshotPart", "LoggedUpdate"):
        apps.get_model("phrasemine_app", model).objects.filter(kind="grouping").delete()


class Migration(migrations.Migration):
    dependencies = [("phrasemine_app", "0029_evidence_teams_and_searches")]

    operations = [migrations.RunPython(drop_groupings, migrations.RunPython.noop)]
