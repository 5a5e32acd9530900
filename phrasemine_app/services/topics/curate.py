"""An instructor's corrections. Each is stored as an input to the engine, and can be undone.

A request that makes no sense raises `ValidationError`, with a message fit for a form. One that
repeats a standing correction returns that, so that a double click makes only one.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, Min, Q, QuerySet
from django.utils.translation import gettext as _

from phrasemine_app.engine.contract import corrections
from phrasemine_app.engine.contract.corrections import (
    Ban,
    Hide,
    Merge,
    Pin,
    Regrain,
    Rename,
    Split,
    Subject,
)
from phrasemine_app.models import Correction, Course, MiningState, Placement, Resource, Topic
from phrasemine_app.models.fields import storable
from phrasemine_app.models.resources import MIRRORS
from phrasemine_app.models.topics import PHRASE_LENGTH
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.topics import bans, tree

Kind = Correction.Kind


@transaction.atomic
def rename(topic: Topic, name: str, author: Any = None) -> Correction:
    topic, name = _locked(topic), _words(name)
    last = _in_force(topic.course_id, Kind.RENAME).filter(topic=topic).last()
    if last and last.data["name"] == name:
        return last
    return _record(topic.course_id, Rename(_reference(topic), name), author, topic)


@transaction.atomic
def hide(topic: Topic, author: Any = None, *, unpublish: bool = False) -> Correction:
    """Keep a topic, and those below it, from learners. Their resources stay readable by default."""
    MiningState.lock(topic.course_id)
    correction = _in_force(topic.course_id, Kind.HIDE).filter(topic=topic).last()
    if correction is None:
        topic = _locked(topic)
        correction = _record(topic.course_id, Hide(_reference(topic)), author, topic)
    if unpublish and (live := Topic.objects.filter(pk=topic.pk, retired=False).first()):
        resources = Resource.objects.filter(pk__in=_members(live).values("pk"))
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
        for made in _in_force(topic.course_id, Kind.MERGE).filter(topic=into):
            if made.data["topic"]["number"] == topic.number:
                return made
    topic, into = _locked(topic), _locked(into)
    if into.course_id != topic.course_id or into.path.startswith(topic.path):
        raise ValidationError(
            _("Choose another topic of this course, and not one inside this one.")
        )
    if topic.concealed and not into.concealed:
        raise ValidationError(
            _("This topic is hidden, and merging it there would show it. Undo the hiding first.")
        )
    return _record(topic.course_id, Merge(_reference(topic), _reference(into)), author, into)


@transaction.atomic
def split(topic: Topic, resources: Iterable[Resource], author: Any = None) -> Correction:
    """Make a new topic beside this one from some of its resources."""
    MiningState.lock(topic.course_id)
    chosen = {resource.pk for resource in resources}
    last = _in_force(topic.course_id, Kind.SPLIT, Kind.MERGE, Kind.PIN).last()
    same = last and (last.kind, last.topic_id) == (Kind.SPLIT, topic.pk)
    if last and same and set(last.data["part"]["members"]) == chosen:
        return last
    topic = _locked(topic)
    whole = _reference(topic)
    if not chosen or not chosen < set(whole.members):
        raise ValidationError(_("Choose some of the topic's resources, but not all of them."))
    concealed = _members(topic).filter(topic__concealed=True).values_list("pk", flat=True)
    if not (topic.concealed or chosen.isdisjoint(concealed)):
        raise ValidationError(
            _("Some of those are in a hidden topic, and a split would show them. Leave them out.")
        )
    lowest = Topic.objects.filter(course=topic.course_id).aggregate(n=Min("number"))["n"]
    splits = Correction.objects.filter(course=topic.course_id, kind=Kind.SPLIT)
    number = min(0, lowest, *(split.data["part"]["number"] for split in splits)) - 1
    part = Subject(number, tuple(sorted(chosen)))
    return _record(topic.course_id, Split(whole, part), author, topic)


@transaction.atomic
def pin(resource: Resource, topic: Topic, author: Any = None) -> Correction:
    """Move a resource to a topic, or keep it where it is."""
    topic = _locked(topic)
    if resource.course_id != topic.course_id:
        raise ValidationError(_("Choose a topic of the resource's own course."))
    concealed = Placement.objects.filter(pk=resource.pk, topic__concealed=True).exists()
    if concealed and not topic.concealed:
        raise ValidationError(
            _("It is in a hidden topic, and moving it there would show it. Undo the hiding first.")
        )
    moves = _in_force(topic.course_id, Kind.PIN, Kind.SPLIT)
    last = moves.filter(Q(resource=resource) | Q(kind=Kind.SPLIT)).last()
    if last and (last.kind, last.topic_id) == (Kind.PIN, topic.pk):
        return last
    instruction = Pin(resource.pk, _reference(topic), concealed)
    return _record(topic.course_id, instruction, author, topic, resource)


@transaction.atomic
def ban(course: Course, phrase: str, author: Any = None) -> Correction:
    MiningState.lock(course.pk)
    phrase = _words(phrase)
    for made in _in_force(course.pk, Kind.BAN):
        if made.data["phrase"].casefold() == phrase.casefold():
            return made
    return _record(course.pk, Ban(phrase), author)


@transaction.atomic
def regrain(
    course: Course, *, finer: bool, author: Any = None, after: int | None = None
) -> Correction:
    """Ask for finer or broader topics throughout the course.

    `after` is the `last_step` that the asker knows of. The same step made since is their repeat.
    """
    MiningState.lock(course.pk)
    instruction, last = Regrain(1 if finer else -1), _in_force(course.pk, Kind.REGRAIN).last()
    if last and after is not None and last.pk > after and last.instruction == instruction:
        return last
    return _record(course.pk, instruction, author)


def last_step(course: Course, *, mined: bool = False) -> int:
    """Return the id of the latest request for broader or finer topics (or latest mined), or 0."""
    steps = _in_force(course.pk, Kind.REGRAIN)
    return (steps.filter(mined=True) if mined else steps).aggregate(last=Max("pk"))["last"] or 0


@transaction.atomic
def undo(correction: Correction) -> None:
    course_id = correction.course_id
    MiningState.lock(course_id)
    if not _in_force(course_id, correction.kind).filter(pk=correction.pk).update(undone=True):
        return
    correction.refresh_from_db()
    topic = Topic.objects.filter(corrections=correction, retired=False)
    last = _in_force(course_id, correction.kind).filter(topic=correction.topic_id).last()
    if correction.kind == Kind.RENAME:
        topic.update(name=last.data["name"] if last else "")
    elif correction.kind == Kind.HIDE and last is None:
        _show(course_id, topic)
    queue.enqueue(course_id, queue.Job.MINE)


def note_joined(course_id: int, joined: Mapping[int, list[int]]) -> None:
    """Have the corrections that hide these topics hold the resources that have joined them."""
    for hide in _in_force(course_id, Kind.HIDE) if joined else ():
        if new := joined.get(hide.data["topic"]["number"]):
            hide.joined = sorted({*hide.joined, *new})
            hide.save(update_fields=["joined"])


def relink(course_id: int) -> None:
    """Point pins at the resources that have come back under their old ids."""
    corrections = Correction.objects.filter(course=course_id)
    pins = list(corrections.filter(kind=Kind.PIN, resource=None).values_list("pk", "data"))
    wanted = [data["resource"] for _, data in pins]
    back = Resource.objects.filter(course=course_id).only("pk").in_bulk(wanted)
    for pk, data in pins:
        if data["resource"] in back:
            corrections.filter(pk=pk).update(resource=data["resource"])


def conceals_unseen(course_id: int, seen: Iterable[int]) -> bool:
    """Whether something has been concealed by a correction that the engine has not had."""
    unseen = _in_force(course_id, Kind.HIDE, Kind.MERGE).filter(mined=False).exclude(pk__in=seen)
    return unseen.filter(topic__concealed=True).exists()


def show_at_once(correction: Correction) -> None:
    """Apply a correction to the pages as far as that needs no engine. A commit may repeat it."""
    course_id = correction.course_id
    live = Topic.objects.filter(course=course_id, retired=False)
    match correction.instruction:
        case Rename(named, name):
            live.filter(number=named.number).update(name=name)
        case Hide(named):
            live.filter(number=named.number).update(hidden=True)
            tree.recount(course_id)
        case Merge(named, target):
            source = Topic.objects.filter(course=course_id, number=named.number).first()
            into = live.filter(number=target.number).first()
            if source and into and source.pk not in into.ancestor_ids:
                Placement.objects.filter(topic=source).update(topic=into)
                live.filter(parent=source).update(parent=into)
                tree.retire({source.pk: into.pk})
                tree.recount(course_id, [into.pk])
        case Ban(phrase):
            bans.remove_phrase(course_id, phrase)


def _record(
    course_id: int,
    instruction: corrections.Correction,
    author: Any,
    topic: Topic | None = None,
    resource: Resource | None = None,
) -> Correction:
    correction = Correction.objects.create(
        course_id=course_id,
        kind=type(instruction).__name__.lower(),
        data=msgspec.to_builtins(instruction),
        topic=topic,
        resource=resource,
        author=author,
    )
    show_at_once(correction)
    queue.enqueue(course_id, queue.Job.MINE)
    return correction


def _locked(topic: Topic) -> Topic:
    """Lock the course and fetch the topic afresh, since the instructor's page may be old."""
    MiningState.lock(topic.course_id)
    current = Topic.objects.filter(pk=topic.pk, retired=False).first()
    if current is None:
        raise ValidationError(_("That topic has since been merged or emptied. Reload the page."))
    return current


def _show(course_id: int, topic: QuerySet[Topic]) -> None:
    """Unhide a topic, unless it holds what another correction hides. A worker then parts them."""
    concealed = Placement.objects.filter(course=course_id, topic__concealed=True)
    before = set(concealed.values_list("pk", flat=True))
    topic.update(hidden=False)
    tree.recount(course_id)
    shown = before.difference(concealed.values_list("pk", flat=True))
    for hide in _in_force(course_id, Kind.HIDE):
        if not shown.isdisjoint((*hide.data["topic"]["members"], *hide.joined)):
            topic.update(hidden=True)
            tree.recount(course_id)
            return


def _reference(topic: Topic) -> Subject:
    return Subject(topic.number, tuple(_members(topic).order_by("pk").values_list("pk", flat=True)))


def _members(topic: Topic) -> QuerySet[Placement]:
    below = Topic.objects.filter(course=topic.course_id, path__startswith=topic.path)
    return Placement.objects.filter(topic__in=below, resource__published=True)


def _in_force(course_id: int, *kinds: str) -> QuerySet[Correction]:
    return Correction.objects.filter(course=course_id, kind__in=kinds, undone=False)


def _words(text: str) -> str:
    words = " ".join(storable(text).split())
    if not any(map(str.isalnum, words)) or len(words) > PHRASE_LENGTH:
        raise ValidationError(_("Type some words, in at most %d characters.") % PHRASE_LENGTH)
    return words
