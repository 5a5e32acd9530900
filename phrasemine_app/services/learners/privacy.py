"""A learner's say over their data: stop the recording, take a copy, or erase it."""

from datetime import date
from typing import Any

from django.db import transaction
from django.utils import timezone

from phrasemine_app.models import Activity, Interest, Learner, TeamMember
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import groups, own_profile, roster, schedule
from phrasemine_app.services.learners.weighing import current_topic


@transaction.atomic
def opt_out(learner: Learner) -> None:
    """Stop recording a learner, and take them out of every group, team and view. Data is kept."""
    roster.gather(learner)
    learner.refresh_from_db(from_queryset=Learner.objects.select_for_update())
    if not learner.opted_out:
        now = timezone.now().timestamp()
        learner.silences.append([now, now])
    roster.forget(learner)
    learner.opted_out, learner.group, learner.shares, learner.active = True, None, [], False
    learner.save()
    learner.team_memberships.all().delete()
    schedule.start_afresh(learner.course_id)


@transaction.atomic
def erase(learner: Learner) -> None:
    """Opt a learner out and delete their data. The key stays, so that no old log brings it back."""
    opt_out(learner)
    learner.activity.all().delete()
    learner.interests.all().delete()
    learner.name = learner.username = learner.email = ""
    learner.silences = [[0, timezone.now().timestamp()]]
    learner.save()


@transaction.atomic
def opt_in(learner: Learner) -> None:
    """Record a learner again from now. What they did meanwhile is never taken, even if imported."""
    learner.refresh_from_db(from_queryset=Learner.objects.select_for_update())
    if learner.opted_out:
        learner.silences[-1][1] = timezone.now().timestamp()
        learner.opted_out = False
        roster.describe_from_account(learner).save()
        schedule.changed(learner.course_id, [learner.pk])


def account_deleting(user: Any) -> None:
    """Delete an account's learners, linked to it yet or not, and the groupings that hold them."""
    for learner in roster.learners_of_account(user):
        roster.delete(learner)


def own_data(viewer: Viewer) -> dict[str, Any]:
    """Export all that is kept of the viewer in a course, without naming what they may not see."""
    rows = roster.own_rows(viewer)
    learner = rows[0] if rows else Learner()
    activity = Activity.objects.filter(learner__in=rows)
    stated = Interest.objects.filter(learner__in=rows).select_related("topic__successor")
    memberships = TeamMember.objects.filter(learner__in=rows, team_set__saved=True)
    opened = viewer.resources().filter(pk__in=activity.values("resource"))
    titles = dict(opened.values_list("pk", "title"))
    topics = {topic.pk: topic.title for topic in viewer.topics()}
    events = activity.order_by("day", "pk").values_list("resource", "kind", "day")
    return {
        "course": viewer.course.title,
        "learner": {name: getattr(learner, name) for name in ("key", "name", "username", "email")},
        "opted_out": learner.opted_out,
        "activity": [
            {"resource": titles.get(pk), "kind": kind, "day": date.fromordinal(day).isoformat()}
            for pk, kind, day in events
        ],
        "stated": [
            {
                "kind": interest.kind,
                "about": topics.get(topic.pk) if topic else interest.text,
                "since": interest.created.isoformat(),
            }
            for interest in stated.order_by("pk")
            for topic in [current_topic(interest)]
        ],
        "interests": [
            {"topic": interest.topic.title, "share": round(interest.share, 2)}
            for interest in own_profile.profile(viewer).interests
        ],
        "group": groups.own_group(viewer),
        "teams": [
            {"set": name, "team": team}
            for name, team in memberships.values_list("team_set__name", "team")
        ],
    }
