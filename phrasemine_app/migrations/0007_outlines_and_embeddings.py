from typing import Any

from django.db import migrations, models


def keep_present_topics(apps: Any, schema_editor: Any) -> None:
    """A course that already has topics keeps them until its staff organise it again."""
    with_topics = apps.get_model("phrasemine_app", "Topic").objects.values("course")
    apps.get_model("phrasemine_app", "Course").objects.filter(pk__in=with_topics).update(
        words_only=True
    )


class Migration(migrations.Migration):
    dependencies = [
        ("phrasemine_app", "0006_leases_and_team_members"),
    ]

    operations = [
        migrations.AddField(
            model_name="course",
            name="words_only",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="resource",
            name="section",
            field=models.JSONField(blank=True, default=list, verbose_name="section"),
        ),
        migrations.AddField(
            model_name="resourcetext",
            name="embedding",
            field=models.BinaryField(default=b""),
        ),
        migrations.AddField(
            model_name="resourcetext",
            name="embedding_model",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="topic",
            name="position",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.RunPython(keep_present_topics, migrations.RunPython.noop),
    ]
