import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("phrasemine_app", "0011_file_parts_of_books"),
    ]

    operations = [
        migrations.CreateModel(
            name="Reorganisation",
            fields=[
                (
                    "course",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="phrasemine_app.course",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("previewing", "Previewing"),
                            ("ready", "Ready"),
                            ("outdated", "Outdated"),
                            ("applying", "Applying"),
                            ("failed", "Failed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("preview", models.JSONField(null=True)),
                ("previewed", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AlterField(
            model_name="pending",
            name="job",
            field=models.CharField(
                choices=[
                    ("unpack", "Unpack"),
                    ("read", "Read"),
                    ("mine", "Mine"),
                    ("withdraw", "Withdraw"),
                    ("rebuild", "Rebuild"),
                    ("snapshot", "Snapshot"),
                    ("preview", "Preview"),
                    ("reorganise", "Reorganise"),
                ],
                max_length=10,
            ),
        ),
    ]
