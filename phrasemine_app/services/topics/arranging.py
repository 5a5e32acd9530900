"""The corrections that shape the tree: add, move and reorder topics, or make all broader or finer.

They are refused and repeated as those in `curate` are.
"""

from collections import Counter
from itertools import count
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, Q
from django.utils.translation import gettext as _

from phrasemine_app.engine import regrouping
from phrasemine_app.engine.contract.corrections import Create, Move, Regroup, Reorder, Subject
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from phrasemine_app.models import Correction, Course, MiningState, Topic
from phrasemine_app.services.access import TOPIC_ORDER
from phrasemine_app.services.topics import history
from phrasemine_app.services.topics.recording import (
    Kind,
    in_force,
    locked,
    next_number,
    record,
    reference,
    words,
)

DEEPEST = 20
"""The most levels that moving and adding topics may make."""


@transaction.atomic
def create(course: Course, name: str, under: Topic | None = None, author: Any = None) -> Correction:
    """Add an empty topic. Learners see it once it has resources."""
    MiningState.lock(course.pk)
    name, under = words(name), _parent(course.pk, under)
    same = Q(topic__name=name, topic__parent=under, topic__retired=False)
    if made := in_force(course.pk, Kind.CREATE).filter(same).last():
        return made
    number = next_number(course.pk)
    instruction = Create(Subject(number, ()), name, reference(under) if under else None)
    correction = record(course.pk, instruction, author)
    correction.topic = course.topics.get(number=number)
    correction.save(update_fields=["topic"])
    return correction


@transaction.atomic
def move(topic: Topic, under: Topic | None, author: Any = None) -> Correction:
    """Put a topic, with all that it holds, under another or at the top."""
    topic, under = locked(topic), _parent(topic.course_id, under)
    if under and under.path.startswith(topic.path):
        raise ValidationError(_("Choose another topic, and not one inside this one."))
    if topic.parent == under:
        if made := in_force(topic.course_id, Kind.MOVE).filter(topic=topic).last():
            return made
        raise ValidationError(_("The topic is already there."))
    if topic.parent and topic.parent.concealed and not (under and under.concealed):
        raise ValidationError(
            _("It is in a hidden topic, and moving it there would show it. Undo the hiding first.")
        )
    instruction = Move(reference(topic), reference(under) if under else None)
    return record(topic.course_id, instruction, author, topic)


@transaction.atomic
def reorder(topic: Topic, before: Topic | None, author: Any = None) -> Correction:
    """Put a topic just before one of its siblings or, with none, after them all."""
    topic = locked(topic)
    siblings = Topic.objects.filter(course=topic.course_id, parent=topic.parent_id, retired=False)
    numbers = dict(siblings.order_by(*TOPIC_ORDER).values_list("pk", "number"))
    if before and (before == topic or before.pk not in numbers):
        raise ValidationError(_("Choose another topic that has the same parent."))
    order = [number for number in numbers.values() if number != topic.number]
    order.insert(order.index(before.number) if before else len(order), topic.number)
    if order == (was := [*numbers.values()]):
        if made := in_force(topic.course_id, Kind.REORDER).filter(topic=topic).last():
            return made
        raise ValidationError(_("The topic is already there."))
    followed = [None, *was][was.index(topic.number)]
    return record(topic.course_id, Reorder(topic.number, tuple(order), followed), author, topic)


@transaction.atomic
def regrain(
    course: Course, *, finer: bool, author: Any = None, after: int | None = None
) -> Correction:
    """Make topics finer or broader throughout the course, or say that nothing can change.

    `after` is the `last_step` that the asker knows of. The same step made since is their repeat.
    """
    MiningState.lock(course.pk)
    last = in_force(course.pk, Kind.REGRAIN).last()
    if last and after is not None and last.pk > after and last.is_finer == finer:
        return last
    tree, numbers = _coming_tree(course), count(next_number(course.pk), -1)
    related = dict(course.placements.values_list("pk", "related"))
    if finer:
        copies = course.placements.exclude(duplicate_of=None).values_list("pk", "duplicate_of")
        if divisions := regrouping.finer(tree, related, dict(copies), numbers):
            return record(course.pk, Regroup(divisions=divisions), author)
        raise ValidationError(_("The topics cannot be made finer. None has enough to divide."))
    if groups := regrouping.broader(tree, related, _kept(course), _units(course, tree), numbers):
        return record(course.pk, Regroup(groups=groups), author)
    raise ValidationError(
        _(
            "The topics cannot be made broader. Those that are left are unrelated, are units of "
            "the outline, or have your corrections."
        )
    )


def last_step(course: Course, *, mined: bool = False) -> int:
    """Return the id of the latest request for broader or finer topics (or latest mined), or 0."""
    steps = in_force(course.pk, Kind.REGRAIN)
    return (steps.filter(mined=True) if mined else steps).aggregate(last=Max("pk"))["last"] or 0


def _parent(course_id: int, under: Topic | None) -> Topic | None:
    if under is None:
        return None
    under = locked(under)
    if under.course_id != course_id:
        raise ValidationError(_("Choose a topic of this course."))
    if len(under.ancestor_ids) + 1 >= DEEPEST:
        raise ValidationError(_("That topic is too deep in the tree to have subtopics."))
    return under


def _coming_tree(course: Course) -> Hierarchy:
    """Return the tree as it will be once a worker has taken the steps that wait."""
    tree = history.shown_tree(course.pk)
    for waiting in in_force(course.pk, Kind.REGRAIN).filter(mined=False):
        if isinstance(step := waiting.instruction, Regroup):
            regrouping.apply(step, tree)
    return tree


def _kept(course: Course) -> set[int]:
    """Return the numbers of the topics that an instructor has named, described or hidden."""
    plain = Q(name="", written_summary="", concealed=False)
    return set(course.topics.exclude(plain).values_list("number", flat=True))


def _units(course: Course, tree: Hierarchy) -> set[int]:
    """Return the topics that are much the same as a section of the outline."""
    if course.words_only:
        return set()
    sections = [
        (tree.home.get(pk), tuple(section[:depth]))
        for pk, section in course.placements.values_list("pk", "resource__section")
        for depth in range(1, len(section) + 1)
    ]
    sizes, filed = tree.sizes(), Counter(section for _, section in sections)
    return {
        topic
        for (topic, section), shared in Counter(sections).items()
        if topic is not None and 2 * shared > filed[section] and 4 * shared > sizes[topic]
    }
