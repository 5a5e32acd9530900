"""Join the learners whom logs named by their id in the LMS to the accounts that launches made."""

import time
from datetime import date
from typing import Any

from django.db import migrations

MOODLE_USER = "moodle:"


def join_learners(apps: Any, schema_editor: Any) -> None:
    def rows(model: str) -> Any:
        return apps.get_model("phrasemine_app", model).objects

    for link in rows("CourseLink").select_related("deployment"):
        course, learners = link.course_id, rows("Learner").filter(course=link.course_id)
        roles = dict(rows("Membership").filter(course=course).values_list("user", "role"))
        own = {learner.user_id: learner for learner in learners.exclude(user=None)}
        identities = rows("Identity").filter(platform=link.deployment.platform_id)
        users = dict(identities.values_list("subject", "user"))
        changed = 0
        for double in learners.filter(user=None, simulated=False):
            user = users.get(double.key.removeprefix(MOODLE_USER))
            if user in own:
                _merge(own[user], double)
            if user in own or roles.get(user) == "instructor":
                changed += double.delete()[0]
        if link.synced:
            strangers = learners.filter(user=None, key__startswith=MOODLE_USER)
            changed += strangers.update(enrolled=True)
        if changed:
            rows("Group").filter(course=course).update(favourites=[])


def _merge(learner: Any, double: Any) -> None:
    """Move a double's events and seats, but for what either of them had silenced."""
    if double.opted_out:
        double.silences[-1][1] = time.time()
    learner.silences = double.silences + learner.silences
    learner.save(update_fields=["silences"])
    if learner.opted_out:
        return
    heard = double.activity.all()
    for span in learner.silences:
        days = [date(1970, 1, 1).toordinal() + int(moment // 86_400) for moment in span]
        heard = heard.exclude(day__range=days)
    events = heard.values("resource_id", "kind", "day", "received")
    moved = [heard.model(learner=learner, **event) for event in events]
    heard.model.objects.bulk_create(moved, ignore_conflicts=True)
    seated = list(learner.team_memberships.values_list("team_set", flat=True))
    double.team_memberships.exclude(team_set__in=seated).update(learner=learner)


class Migration(migrations.Migration):
    dependencies = [("phrasemine_app", "0023_observers_and_logs")]

    operations = [migrations.RunPython(join_learners, migrations.RunPython.noop)]
