"""Record the activities that learners have completed in the LMS, a few learners at each sync."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from phrasemine_app.conf import options
from phrasemine_app.formats.activity.events import Event, Row
from phrasemine_app.lti.admission import promote
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import Activity, CourseLink, Following, Identity, Learner
from phrasemine_app.services import access
from phrasemine_app.services.importing.following import followed
from phrasemine_app.services.learners import activity
from phrasemine_app.sync.connector import Connector

EVERY = timedelta(hours=1)
SECONDS = 10.0
"""Of each sync. The LMS takes a request for each learner, so a large class takes several syncs."""
MOST_REFUSALS = 5
"""In a row. One learner may be suspended, but so many mean that the token lacks a right."""


def record_some(following: Following, connector: Connector) -> None:
    """Go on with the round of the class, or start one if that is due.

    A round starts by finding the teachers who are taken for learners.
    """
    if following.completion_due and following.completion_due > timezone.now():
        return
    link, deadline = following.link, time.monotonic() + SECONDS
    row = Following.objects.filter(pk=link.pk)
    if not following.completion_after:
        with suppress(LtiError):  # the next round asks again
            promote(link, connector.teachers())
    keys, answered = _keys_by_activity(link), False
    rows: list[Row] = []
    refusals: list[str] = []
    outcome = {"completion_after": 0, "completion_due": timezone.now() + EVERY}
    for learner, person in launched_learners(link, after=following.completion_after):
        try:
            if (user_id := connector.user_id(person)) is not None:
                rows += _rows(learner, person, keys, connector, user_id)
            refusals, answered = [], True
        except LtiError as refusal:
            refusals.append(str(refusal))
        if len(refusals) == MOST_REFUSALS and not answered:
            break
        if time.monotonic() > deadline:
            outcome = {"completion_after": learner.pk}
            break
    activity.record_rows(link.course, rows)
    row.update(**outcome, completion_error="" if answered else "".join(refusals[-1:]))


def launched_learners(link: CourseLink, after: int = 0) -> list[tuple[Learner, Identity]]:
    """List the learners whom the course's LMS has named, less those who have opted out."""
    learners = access.Viewer(link.course, is_staff=True).learners().defer("shares")
    theirs = learners.filter(user__phrasemine_identity__platform=link.platform, pk__gt=after)
    rows = theirs.select_related("user__phrasemine_identity").order_by("pk")
    return [(each, each.user.phrasemine_identity) for each in rows if each.user]


def _keys_by_activity(link: CourseLink) -> dict[str, list[str]]:
    """The keys of each activity's open resources, such as a book's chapters."""
    found = defaultdict(list)
    shown = followed(link.course, link.source_course).filter(published=True)
    for source_key, key in shown.values_list("source_key", "key"):
        found[source_key.partition("/")[0]].append(key)
    return found


def _rows(
    learner: Learner,
    person: Identity,
    keys: dict[str, list[str]],
    connector: Connector,
    user_id: int,
) -> Iterator[Row]:
    now, kind = timezone.now(), Activity.Kind.COMPLETE.value
    # One that has expired here would otherwise be recorded again for as long as the LMS has it.
    earliest = now - timedelta(days=options().activity_days)
    known = set(learner.activity.filter(kind=kind).values_list("resource__key", flat=True))
    who = access.person(person.user, learner.course)
    for done in connector.completions(user_id):
        # With no date, it may be from before the learner erased their data or opted in again.
        if done.time > earliest if done.time else not learner.silences:
            for key in set(keys.get(done.activity, ())) - known:
                yield key, Event(who, key, done.time or now, kind)
