"""An instructor's corrections. Each is stored as an input to the engine, and can be undone.

A request that makes no sense raises `ValidationError`, with a message fit for a form. One that
repeats a standing correction returns that, so that a double click makes only one.
"""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import msgspec
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from phrasemine_app.engine.contract.corrections import (
    Ban,
    Distinct,
    Hide,
    Merge,
    Move,
    Pin,
    Rename,
    Reorder,
    Split,
    Subject,
    Summarise,
    applicable,
    new_numbers,
    with_members,
)
from phrasemine_app.models import Correction, Course, MiningState, Placement, Resource, Topic
from phrasemine_app.models.fields import storable
from phrasemine_app.models.resources import MIRRORS
from phrasemine_app.services.topics import history, tree
from phrasemine_app.services.topics.recording import (
    Kind,
    in_force,
    locked,
    members,
    next_number,
    queue_mining,
    record,
    reference,
    store_ranks,
    words,
)

SUMMARY_LENGTH = 1000


@transaction.atomic
def rename(topic: Topic, name: str, author: Any = None) -> Correction:
    topic, name = locked(topic), words(name)
    last = in_force(topic.course_id, Kind.RENAME).filter(topic=topic).last()
    if last and last.data["name"] == name:
        return last
    return record(topic.course_id, Rename(reference(topic), name), author, topic)


@transaction.atomic
def hide(topic: Topic, author: Any = None, *, unpublish: bool = False) -> Correction:
    """Keep a topic, and those below it, from learners. Their resources stay readable by default."""
    MiningState.lock(topic.course_id)
    correction = in_force(topic.course_id, Kind.HIDE).filter(topic=topic).last()
    if correction is None:
        topic = locked(topic)
        correction = record(topic.course_id, Hide(reference(topic)), author, topic)
    if unpublish and (live := Topic.objects.filter(pk=topic.pk, retired=False).first()):
        resources = Resource.objects.filter(pk__in=members(live).values("pk"))
        if resources.filter(MIRRORS | Q(part_of__origin__gt="")).exists():
            raise ValidationError(
                _(
                    "Some of its resources come from elsewhere on the site, and can be unpublished "
                    "only there. Do that first, or hide the topic alone."
                )
            )
        resources.unpublish()
    return correction


@transaction.atomic
def merge(topic: Topic, into: Topic, author: Any = None) -> Correction:
    MiningState.lock(topic.course_id)
    if Topic.objects.filter(pk=topic.pk, retired=True).exists():
        for made in in_force(topic.course_id, Kind.MERGE).filter(topic=into):
            if made.data["topic"]["number"] == topic.number:
                return made
    topic, into = locked(topic), locked(into)
    if into.course_id != topic.course_id or into.path.startswith(topic.path):
        raise ValidationError(
            _("Choose another topic of this course, and not one inside this one.")
        )
    if topic.concealed and not into.concealed:
        raise ValidationError(
            _("This topic is hidden, and merging it there would show it. Undo the hiding first.")
        )
    return record(topic.course_id, Merge(reference(topic), reference(into)), author, into)


@transaction.atomic
def split(topic: Topic, resources: Iterable[Resource], author: Any = None) -> Correction:
    """Make a new topic beside this one from some of its resources."""
    MiningState.lock(topic.course_id)
    chosen = {resource.pk for resource in resources}
    last = in_force(topic.course_id, Kind.SPLIT, Kind.MERGE, Kind.PIN).last()
    same = last and (last.kind, last.topic_id) == (Kind.SPLIT, topic.pk)
    if last and same and set(last.data["part"]["members"]) == chosen:
        return last
    topic = locked(topic)
    whole = reference(topic)
    if not chosen or not chosen < set(whole.members):
        raise ValidationError(_("Choose some of the topic's resources, but not all of them."))
    concealed = members(topic).filter(topic__concealed=True).values_list("pk", flat=True)
    if not (topic.concealed or chosen.isdisjoint(concealed)):
        raise ValidationError(
            _("Some of those are in a hidden topic, and a split would show them. Leave them out.")
        )
    part = Subject(next_number(topic.course_id), tuple(sorted(chosen)))
    return record(topic.course_id, Split(whole, part), author, topic)


@transaction.atomic
def pin(resource: Resource, topic: Topic, author: Any = None) -> Correction:
    """Move a resource to a topic, or keep it where it is."""
    topic = locked(topic)
    if resource.course_id != topic.course_id:
        raise ValidationError(_("Choose a topic of the resource's own course."))
    concealed = Placement.objects.filter(pk=resource.pk, topic__concealed=True).exists()
    if concealed and not topic.concealed:
        raise ValidationError(
            _("It is in a hidden topic, and moving it there would show it. Undo the hiding first.")
        )
    moves = in_force(topic.course_id, Kind.PIN, Kind.SPLIT)
    last = moves.filter(Q(resource=resource) | Q(kind=Kind.SPLIT)).last()
    if last and (last.kind, last.topic_id) == (Kind.PIN, topic.pk):
        return last
    instruction = Pin(resource.pk, reference(topic), concealed)
    return record(topic.course_id, instruction, author, topic, resource)


@transaction.atomic
def ban(course: Course, phrase: str, author: Any = None) -> Correction:
    MiningState.lock(course.pk)
    phrase = words(phrase)
    for made in in_force(course.pk, Kind.BAN):
        if made.data["phrase"].casefold() == phrase.casefold():
            return made
    return record(course.pk, Ban(phrase), author)


@transaction.atomic
def summarise(topic: Topic, text: str, author: Any = None) -> Correction:
    """Show the instructor's summary of a topic or, with no text, the mined one again."""
    topic, text = locked(topic), " ".join(storable(text).split())
    last = in_force(topic.course_id, Kind.SUMMARISE).filter(topic=topic).last()
    if last and last.data["text"] == text:
        return last
    if len(text) > SUMMARY_LENGTH or not (text or last):
        raise ValidationError(_("Type a summary, in at most %d characters.") % SUMMARY_LENGTH)
    return record(topic.course_id, Summarise(reference(topic), text), author, topic)


@transaction.atomic
def distinguish(resource: Resource, author: Any = None) -> Correction:
    """Say that a resource which is marked as a duplicate is not one."""
    MiningState.lock(resource.course_id)
    if made := in_force(resource.course_id, Kind.DISTINCT).filter(resource=resource).last():
        return made
    placement = Placement.objects.filter(pk=resource.pk).first()
    if not (placement and placement.duplicate_of_id):
        raise ValidationError(_("That resource is not marked as a duplicate."))
    instruction = Distinct(resource.pk, placement.duplicate_of_id)
    return record(resource.course_id, instruction, author, resource=resource)


@transaction.atomic
def undo(correction: Correction) -> None:
    course_id = correction.course_id
    MiningState.lock(course_id)
    if not in_force(course_id, correction.kind).filter(pk=correction.pk).update(undone=True):
        return
    correction.refresh_from_db()
    own = Topic.objects.filter(corrections=correction)
    topic = own.filter(retired=False)
    earlier = in_force(course_id, correction.kind).filter(topic=correction.topic_id)
    later = list(in_force(course_id, *Kind.values).filter(pk__gt=correction.pk))
    match instruction := correction.instruction:
        case Rename():
            named = in_force(course_id, Kind.RENAME, Kind.CREATE).filter(topic=correction.topic_id)
            topic.update(name=last.data["name"] if (last := named.last()) else "")
        case Summarise():
            own.update(written_summary=last.data["text"] if (last := earlier.last()) else "")
        case Hide() if not earlier.exists():
            _show(course_id, topic)
        case Merge(moved) | Move(moved):
            _release(set(moved.members), later)
        case Pin(resource):
            _release({resource}, later)
        case Reorder():
            _put_back(instruction, later)
    if correction.kind in (Kind.MOVE, Kind.REORDER):
        store_ranks(course_id)
    history.pass_on_labels(correction)
    if new_numbers(instruction):
        _undo_dependants(correction, later)
    queue_mining(correction)


def note_joined(course_id: int, joined: Mapping[int, list[int]]) -> None:
    """Have the corrections that hide these topics hold the resources that have joined them."""
    for hide in in_force(course_id, Kind.HIDE) if joined else ():
        if new := joined.get(hide.data["topic"]["number"]):
            hide.joined = sorted({*hide.joined, *new})
            hide.save(update_fields=["joined"])


def relink(course_id: int) -> None:
    """Point corrections at the resources that have come back under their old ids."""
    corrections = Correction.objects.filter(course=course_id)
    pins = list(
        corrections.filter(kind__in=[Kind.PIN, Kind.DISTINCT], resource=None).values_list(
            "pk", "data"
        )
    )
    wanted = [data["resource"] for _, data in pins]
    back = Resource.objects.filter(course=course_id).only("pk").in_bulk(wanted)
    for pk, data in pins:
        if data["resource"] in back:
            corrections.filter(pk=pk).update(resource=data["resource"])


def conceals_unseen(course_id: int, seen: Iterable[int]) -> bool:
    """Whether something has been concealed by a correction that the engine has not had."""
    unseen = (
        in_force(course_id, Kind.HIDE, Kind.MERGE, Kind.MOVE)
        .filter(mined=False)
        .exclude(pk__in=seen)
    )
    return unseen.filter(topic__concealed=True).exists()


def _show(course_id: int, topic: QuerySet[Topic]) -> None:
    """Unhide a topic, unless it holds what another correction hides. A worker then parts them."""
    concealed = Placement.objects.filter(course=course_id, topic__concealed=True)
    before = set(concealed.values_list("pk", flat=True))
    topic.update(hidden=False)
    tree.recount(course_id)
    shown = before.difference(concealed.values_list("pk", flat=True))
    for hide in in_force(course_id, Kind.HIDE):
        if not shown.isdisjoint((*hide.data["topic"]["members"], *hide.joined)):
            topic.update(hidden=True)
            tree.recount(course_id)
            return


def _undo_dependants(correction: Correction, later: list[Correction]) -> None:
    """Undo what was done to the topics that an undone correction made."""
    standing = Correction.objects.filter(course=correction.course_id, undone=False)
    alive = list(applicable(each.instruction for each in standing))
    for each in later:
        if each.kind != Kind.CREATE and each.instruction not in alive:
            undo(each)


def _release(moved: Set[int], later: list[Correction]) -> None:
    """Stop later corrections from holding resources where an undone one had brought them."""

    def without(held: tuple[int, ...]) -> tuple[int, ...]:
        # A topic with no others is the one that was moved, or lies inside it.
        return tuple(pk for pk in held if pk not in moved) or held

    for each in later:
        if each.kind not in (Kind.HIDE, Kind.SPLIT, Kind.REGRAIN):
            each.data = msgspec.to_builtins(with_members(each.instruction, without))
            each.save(update_fields=["data"])


def _put_back(undone: Reorder, later: list[Correction]) -> None:
    """Return a topic to its former place in the later orders of its siblings."""
    for each in later:
        if isinstance(step := each.instruction, Reorder) and undone.number in step.order:
            if step.number == undone.number:
                return
            order = [number for number in step.order if number != undone.number]
            at = order.index(undone.followed) + 1 if undone.followed in order else 0
            each.data["order"] = [*order[:at], undone.number, *order[at:]]
            each.save(update_fields=["data"])
