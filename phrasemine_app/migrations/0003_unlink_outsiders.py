"""Part accounts from the learners that they were given by name, in courses that they are not in."""

from typing import Any

from django.conf import settings
from django.db import migrations

DEFAULT_POLICY = "phrasemine_app.services.access.Policy"


def unlink_outsiders(apps: Any, schema_editor: Any) -> None:
    # A host's own policy may have members with no membership.
    if getattr(settings, "PHRASEMINE", {}).get("ACCESS_POLICY", DEFAULT_POLICY) != DEFAULT_POLICY:
        return
    learners = apps.get_model("phrasemine_app", "Learner").objects
    memberships = apps.get_model("phrasemine_app", "Membership").objects
    for learner in learners.filter(enrolled=False, user__isnull=False).select_related("user"):
        if not memberships.filter(course=learner.course_id, user=learner.user_id).exists():
            # Its name and address were filled in from the account before anything else.
            user = vars(learner.user)
            if learner.name == f"{user.get('first_name', '')} {user.get('last_name', '')}".strip():
                learner.name = ""
            if learner.email == user.get("email"):
                learner.email = ""
            learner.user = None
            learner.save(update_fields=["user", "name", "email"])


class Migration(migrations.Migration):
    dependencies = [("phrasemine_app", "0002_stamps_and_purging")]

    operations = [migrations.RunPython(unlink_outsiders, migrations.RunPython.noop)]
