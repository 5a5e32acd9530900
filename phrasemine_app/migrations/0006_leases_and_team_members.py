"""Give every lease and stored state the same fields, rename `Seat`, and add the sparse indexes.

Stored groupings are dropped. The next sweep makes them again, and the groups keep their numbers.
"""

from typing import Any

from django.db import migrations, models

from phrasemine_app.models.fields import SparseIndex

SPARSE_INDEXES = [
    ("resource", "part_of", "phrasemine_parts"),
    ("resourcetext", "likely_topic", "phrasemine_likely_topics"),
    ("placement", "duplicate_of", "phrasemine_originals"),
    ("topic", "successor", "phrasemine_successors"),
]
HOLDER: Any = models.CharField(blank=True, editable=False, max_length=16)
UNTIL: Any = models.DateTimeField(editable=False, null=True)
KIND: Any = models.CharField(default="engine", max_length=10)


def drop_site_indexes(apps: Any, schema_editor: Any) -> None:
    """Drop the indexes that the example site used to make for itself on SQLite."""
    for model, field, _ in SPARSE_INDEXES if schema_editor.connection.vendor == "sqlite" else ():
        schema_editor.execute(f"DROP INDEX IF EXISTS phrasemine_app_{model}_{field}_set")


class Migration(migrations.Migration):
    dependencies = [("phrasemine_app", "0005_describe_stored_resources")]

    operations = [
        migrations.RenameField("pending", "claim", "holder"),
        migrations.RenameField("pending", "claimed_until", "leased_until"),
        migrations.AlterField("pending", "holder", HOLDER.clone()),
        migrations.AlterField("pending", "leased_until", UNTIL.clone()),
        migrations.RemoveField("miningstate", "fence"),
        migrations.AddField("miningstate", "holder", HOLDER.clone()),
        migrations.AlterField("miningstate", "leased_until", UNTIL.clone()),
        migrations.RemoveField("groupingstate", "fence"),
        migrations.AddField("groupingstate", "holder", HOLDER.clone()),
        migrations.AlterField("groupingstate", "leased_until", UNTIL.clone()),
        migrations.AddField("courselink", "holder", HOLDER.clone()),
        migrations.AddField("courselink", "leased_until", UNTIL.clone()),
        migrations.DeleteModel("GroupingPart"),
        migrations.RenameField("groupingstate", "version", "stamp"),
        migrations.AlterField(
            "groupingstate", "stamp", models.CharField(blank=True, max_length=64)
        ),
        migrations.AddField(
            "groupingstate", "fingerprint", models.CharField(blank=True, max_length=128)
        ),
        migrations.AddField(
            "groupingstate", "snapshot_revision", models.PositiveBigIntegerField(default=0)
        ),
        migrations.AddField("snapshotpart", "kind", KIND.clone()),
        migrations.AddField("loggedupdate", "kind", KIND.clone()),
        # Each new constraint comes first, since MySQL needs an index on a foreign key throughout.
        migrations.AddConstraint(
            "loggedupdate",
            models.UniqueConstraint(fields=("course", "kind", "revision"), name="phrasemine_log"),
        ),
        migrations.RemoveConstraint("loggedupdate", "phrasemine_one_revision"),
        migrations.RenameModel("Seat", "TeamMember"),
        migrations.AlterField(
            "teammember",
            "learner",
            models.ForeignKey("phrasemine_app.learner", models.CASCADE, "team_memberships"),
        ),
        migrations.AlterField(
            "teammember",
            "team_set",
            models.ForeignKey("phrasemine_app.teamset", models.CASCADE, "members", db_index=False),
        ),
        migrations.AddConstraint(
            "teammember",
            models.UniqueConstraint(fields=("team_set", "learner"), name="phrasemine_one_team"),
        ),
        migrations.RemoveConstraint("teammember", "phrasemine_one_seat"),
        migrations.RunPython(drop_site_indexes, migrations.RunPython.noop),
        *(
            migrations.AddIndex(model, SparseIndex(fields=[field], name=name))
            for model, field, name in SPARSE_INDEXES
        ),
    ]
