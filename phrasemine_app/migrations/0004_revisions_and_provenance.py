import django.db.models.deletion
import django.utils.timezone
import phrasemine_app.models.fields
import phrasemine_app.models.resources
import phrasemine_app.models.uploads
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("phrasemine_app", "0003_unlink_outsiders"),
    ]

    operations = [
        migrations.AddField(
            model_name="resource",
            name="approved",
            field=models.BooleanField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="resource",
            name="closes",
            field=models.DateTimeField(db_index=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="resource",
            name="edited",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="resource",
            name="file_shared",
            field=models.BooleanField(
                default=False,
                help_text="Needed only for a file with notes, comments, solutions or hidden content.",
                verbose_name="learners may download the original file",
            ),
        ),
        migrations.AddField(
            model_name="resource",
            name="notes_shared",
            field=models.BooleanField(
                default=False, verbose_name="learners see the speaker's notes"
            ),
        ),
        migrations.AddField(
            model_name="resource",
            name="opens",
            field=models.DateTimeField(db_index=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="resource",
            name="source_course",
            field=models.CharField(blank=True, editable=False, max_length=64),
        ),
        migrations.AddField(
            model_name="resource",
            name="source_key",
            field=models.CharField(blank=True, editable=False, max_length=500),
        ),
        migrations.AddField(
            model_name="resource",
            name="source_listing",
            field=models.CharField(blank=True, editable=False, max_length=500),
        ),
        migrations.AddField(
            model_name="resource",
            name="source_title",
            field=models.CharField(blank=True, editable=False, max_length=500),
        ),
        migrations.AddField(
            model_name="resource",
            name="source_url",
            field=models.CharField(blank=True, editable=False, max_length=2000),
        ),
        migrations.AddField(
            model_name="resource",
            name="withheld",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="resourcetext",
            name="packed_staff_blocks",
            field=models.BinaryField(null=True),
        ),
        migrations.AddField(
            model_name="upload",
            name="remarks",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="upload",
            name="restore_deleted",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="upload",
            name="source",
            field=phrasemine_app.models.fields.ExactCharField(blank=True, max_length=255),
        ),
        migrations.AddField(
            model_name="upload",
            name="waiting",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="upload",
            name="file",
            field=models.FileField(
                blank=True,
                db_index=True,
                storage=phrasemine_app.models.resources.upload_storage,
                upload_to=phrasemine_app.models.uploads.original_path,
            ),
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(blank=True, max_length=500)),
                ("body", models.TextField(blank=True)),
                ("format", models.CharField(max_length=10)),
                (
                    "file",
                    models.FileField(
                        blank=True,
                        db_index=True,
                        max_length=255,
                        storage=phrasemine_app.models.resources.upload_storage,
                        upload_to="",
                    ),
                ),
                ("url", models.CharField(blank=True, max_length=2000)),
                ("waiting", models.BooleanField(default=False)),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "resource",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="phrasemine_app.resource",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("resource_id", models.BigIntegerField(null=True)),
                ("version", models.PositiveIntegerField()),
                ("upload_id", models.BigIntegerField(null=True)),
                ("source", models.CharField(blank=True, max_length=255)),
                ("key_digest", models.CharField(max_length=64)),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("approved", models.BooleanField(null=True)),
                ("restricted", models.BooleanField()),
                (
                    "course",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tombstones",
                        to="phrasemine_app.course",
                    ),
                ),
            ],
        ),
    ]
