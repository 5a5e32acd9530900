"""Mark the accounts that the demo used to list in a file of the data folder."""

import json
from typing import Any

from django.conf import settings
from django.db import migrations
from django.db.models import Q


def mark_listed_accounts(apps: Any, schema_editor: Any) -> None:
    listing = settings.DATA_DIR / "demo_accounts.json"
    made = json.loads(listing.read_text()) if listing.exists() else {}
    users = apps.get_model(settings.AUTH_USER_MODEL).objects
    for name, given in made.items():
        # The hash finds an account that was renamed.
        for user in users.filter(Q(username=name) | Q(password=given["hash"])):
            apps.get_model("elearning_site", "DemoAccount").objects.get_or_create(
                user=user, defaults={"password": given["password"], "checked_hash": given["hash"]}
            )


class Migration(migrations.Migration):
    dependencies = [("elearning_site", "0002_demo_accounts")]

    operations = [migrations.RunPython(mark_listed_accounts, migrations.RunPython.noop)]
