"""Carry last term's topics and corrections over to a course that was copied in the LMS.

The copy has new ids there, and has been filled here already. So its resources stay, and the
earlier course's topics are laid over those of them that it had too.
"""

from collections import Counter, defaultdict

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from phrasemine_app.models import Correction, Course, CourseLink, Interest, MiningState, Resource
from phrasemine_app.models.bulk import insert_records
from phrasemine_app.services import access, copying
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.importing import pairing
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.jobs.leases import FREE
from phrasemine_app.services.learners import schedule
from phrasemine_app.services.resources import revisions
from phrasemine_app.services.topics import withdrawal

MOST_COMPARED = 10
"""How many of a teacher's courses, from the newest, are compared with this one."""

_OF_A_DRAFT = (
    *(*revisions.FIELDS, "section", "position", "restricted", "digest"),
    *("source", "source_title", "source_url", "source_section", "source_path"),
)


def earlier_course(viewer: Viewer, link: CourseLink) -> Course | None:
    """Find the course that this one seems a copy of, unless this one has corrections already.

    It is a course of the same platform that has corrections, and that the viewer teaches.
    """
    course = viewer.course
    if link.starts_afresh or viewer.user is None or course.corrections.exists():
        return None
    corrected = Exists(Correction.objects.filter(course=OuterRef("pk"), undone=False))
    theirs = access.courses_for(viewer.user).filter(corrected, pk__lt=course.pk)
    others = list(
        theirs.filter(lti_link__deployment__platform=link.platform).order_by("-pk")[:MOST_COMPARED]
    )
    new = pairing.marks_of(_wholes(course)) if others else {}
    for other in others:
        old, role = pairing.marks_of(_wholes(other)), access.viewer_for(viewer.user, other)
        if (
            role
            and role.is_staff
            and pairing.are_one_course(len(pairing.pair(old, new)), len(old), len(new))
        ):
            return other
    return None


@transaction.atomic
def carry_over(earlier: Course, link: CourseLink) -> None:
    """Replace a course's topics with an earlier course's, and give it that one's corrections."""
    course = link.course
    MiningState.lock_all([earlier.pk, course.pk])
    if course.corrections.exists():  # the button was pressed twice
        return
    ids = pairing.pair(pairing.marks_of(_wholes(earlier)), pairing.marks_of(_wholes(course)))
    ids |= _parts(earlier, course, ids)
    ids |= _add_drafts(earlier, link, ids)
    stances = _stances(course)
    MiningState.objects.filter(course=course).update(**FREE)  # no worker may commit the old topics
    course.placements.all().delete()
    course.topics.all().delete()
    copying.copy_topics(earlier, course, ids)
    _restore(course, stances)
    # Last term's labels and summaries may quote what is hidden now, or has been rewritten.
    mine = course.resources.values_list("pk", flat=True)
    withdrawal.withdraw(list(mine.exclude(published=True, restricted=False)))
    withdrawal.check_quotations(shown := list(mine.filter(published=True)), shown)
    queue.enqueue(course.pk, queue.Job.REBUILD)
    schedule.rebuild(course)


def _wholes(course: Course) -> QuerySet[Resource]:
    return course.resources.filter(part_of=None)


def _parts(earlier: Course, course: Course, wholes: dict[int, int]) -> dict[int, int]:
    """Pair the parts of paired documents by the ends of their keys, which name their headings."""
    old, new = (
        {
            (whole, key.rpartition("#")[2]): pk
            for pk, whole, key in each.resources.exclude(part_of=None).values_list(
                "pk", "part_of", "key"
            )
        }
        for each in (earlier, course)
    )
    found = {pk: new.get((wholes.get(whole, 0), name)) for (whole, name), pk in old.items()}
    return {pk: other for pk, other in found.items() if other}


def _add_drafts(earlier: Course, link: CourseLink, paired: dict[int, int]) -> dict[int, int]:
    """Add as drafts the earlier course's other exported resources, and return their new ids.

    The LMS may be hiding them until later in the term. Each then takes its corrected place.
    """
    exported = _wholes(earlier).exclude(source_course="").exclude(state=Resource.State.FAILED)
    rows = exported.filter(placement__isnull=False).values("pk", *_OF_A_DRAFT)
    drafts = {f"earlier/{row['pk']}": row for row in rows if row["pk"] not in paired}
    originals = {key: row.pop("pk") for key, row in drafts.items()}
    records = [row | {"key": key} for key, row in drafts.items()]
    insert_records(
        Resource, records, course=link.course_id, gone=True, source_course=link.source_course
    )
    added = link.course.resources.filter(key__startswith="earlier/").values_list("key", "pk")
    ids = {originals[key]: pk for key, pk in added if key in originals}
    queue.enqueue(link.course_id, queue.Job.READ, sorted(ids.values()))
    return ids


def _stances(course: Course) -> list[tuple[Interest, list[int]]]:
    """List the topics that learners follow or have removed, each with its resources."""
    members = defaultdict(list)
    for pk, path in course.placements.exclude(topic=None).values_list("pk", "topic__path"):
        for topic in path.split("/")[:-1]:
            members[int(topic)].append(pk)
    return [
        (each, members[each.topic_id or 0])
        for each in Interest.objects.filter(topic__course=course)
    ]


def _restore(course: Course, stances: list[tuple[Interest, list[int]]]) -> None:
    """Move each stance to the topic that holds most of its resources."""
    homes = dict(course.placements.exclude(topic=None).values_list("pk", "topic"))
    for stance, members in stances:
        for topic, _count in Counter(homes[pk] for pk in members if pk in homes).most_common(1):
            said = {"kind": stance.kind, "created": stance.created}
            Interest.objects.get_or_create(said, learner_id=stance.learner_id, topic_id=topic)
