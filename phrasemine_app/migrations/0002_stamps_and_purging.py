import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("phrasemine_app", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="WithheldLabel",
            fields=[
                (
                    "topic",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="phrasemine_app.topic",
                    ),
                ),
                ("text", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="correction",
            name="joined",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="indexsegment",
            name="stamp",
            # The form that segments have had until now, so that search goes on working.
            field=models.CharField(default="e7e5c608e9ef375f", max_length=16),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="miningstate",
            name="purge_due",
            field=models.DateTimeField(db_index=True, null=True),
        ),
        migrations.AddField(
            model_name="topic",
            name="last_members",
            field=models.JSONField(default=list),
        ),
        migrations.AddIndex(
            model_name="snapshotpart",
            index=models.Index(fields=["course", "tag"], name="phrasemine_snapshot_tags"),
        ),
    ]
