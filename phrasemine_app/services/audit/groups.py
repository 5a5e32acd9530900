"""Compare a course's profiles and groups with its activity. Work still owed is no fault."""

from collections.abc import Iterator

from phrasemine_app.models import Course, Learner
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.audit.faults import Fault, fault_in
from phrasemine_app.services.learners import schedule
from phrasemine_app.services.learners.weighing import InterestWeights


def faults(course: Course) -> Iterator[Fault]:
    # This one holds at every moment, whatever is owed.
    left = course.learners.filter(opted_out=True).values_list("pk", "group", "active", "shares")
    kept = (pk for pk, *profile in left if any(profile))
    yield from fault_in("Learners who opted out but have a profile or a group", kept)

    if not schedule.outdated().filter(course=course).exists():
        yield from _groups(course)
        if not course.pending.exists():  # until then the pages' topics run ahead of the profiles
            yield from _profiles(course)


def _groups(course: Course) -> Iterator[Fault]:
    groups = course.groups.values_list("number", flat=True)
    finest = groups.filter(children=None)
    yield from fault_in("Groups that have no learners", finest.filter(learners=None))
    unfounded = (n for n, evidence in finest.values_list("number", "evidence") if not evidence)
    yield from fault_in("Groups that have no evidence", unfounded)
    yield from fault_in("Groups that lie too deep", groups.filter(parent__parent__isnull=False))


def _profiles(course: Course) -> Iterator[Fault]:
    learners, weigher = Viewer(course, is_staff=True).learners().order_by(), InterestWeights(course)
    shown = {row[0]: row[1:] for row in learners.values_list("pk", "active", "shares", "group")}
    wrong = set()
    for pk, weighed in weigher.weigh(sorted(shown)):
        active, shares, group = shown[pk]
        topics = {weigher.homes[unit] for unit in weighed.weights}
        unread = {topic for topic, _ in shares} - topics
        if active != weighed.active or unread or (group and not active):
            wrong.add(pk)
    # Read last, so that whoever was active during the check is seen to be owed work.
    current = learners.filter(progress=Learner.Progress.CURRENT).values_list("pk", flat=True)
    yield from fault_in(
        "Learners whose profile does not follow from their activity", wrong.intersection(current)
    )
