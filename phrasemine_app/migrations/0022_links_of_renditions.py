"""Keep the links of each rendition, so that the review page can count the dead ones."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("phrasemine_app", "0021_glossary"),
    ]

    operations = [
        migrations.AddField(
            model_name="rendition",
            name="links",
            field=models.JSONField(default=list),
        ),
    ]
