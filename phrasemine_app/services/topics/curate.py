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
from phrasemine_app.models.bulk import chunks, select_values
from phrasemine_app.models.resources import MIRRORS
from phrasemine_app.models.topics import PHRASE_LENGTH
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.resources import ingest
from phrasemine_app.services.topics import bans, tree

Kind = Correction.Kind


@transaction.atomic
def rename(topic: Topic, name: str, author: Any = None) -> Correction:
    topic, name = _locked(topic), _words(name)
    last = _standing(topic.course_id, Kind.RENAME).filter(topic=topic).last()
    if last and last.data["name"] == name:
        return last
    return _record(topic.course_id, Rename(_subject(topic), name), author, topic)


@transaction.atomic
def hide(topic: Topic, author: Any = None, *, unpublish: bool = False) -> Correction:
    """Keep a topic, and those below it, from learners. Their resources stay readable by default."""
    MiningState.lock(topic.course_id)
    correction = _standing(topic.course_id, Kind.HIDE).filter(topic=topic).last()
    if correction is None:
        topic = _locked(topic)
        correction = _record(topic.course_id, Hide(_subject(topic)), author, topic)
    if unpublish and (live := Topic.objects.filter(pk=topic.pk, retired=False).first()):
        resources = Resource.objects.filter(pk__in=_members(live).values("pk"))
        if resources.filter(MIRRORS | Q(part_of__origin__gt="")).exists():
            raise ValidationError(
                _(
                    "Some of its resources come from elsewhere on the site, and can be unpublished "
                    "only there. Do that first, or hide the topic alone."
                )
            )
        for some in chunks(resources.values_list("pk", flat=True)):
            ingest.unpublish(Resource.objects.filter(pk__in=some))
    return correction


@transaction.atomic
def unhide(topic: Topic) -> None:
    """With any hidden topics that were merged into it."""
    hides = _standing(topic.course_id, Kind.HIDE)
    merged = _standing(topic.course_id, Kind.MERGE).values_list("data", flat=True)
    absorbed = Q(topic__successor=topic, topic__number__in=[m["topic"]["number"] for m in merged])
    for correction in hides.filter(Q(topic=topic) | absorbed).order_by("-topic__retired"):
        undo(correction)


@transaction.atomic
def merge(topic: Topic, into: Topic, author: Any = None) -> Correction:
    MiningState.lock(topic.course_id)
    if Topic.objects.filter(pk=topic.pk, retired=True).exists():
        for made in _standing(topic.course_id, Kind.MERGE).filter(topic=into):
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
    return _record(topic.course_id, Merge(_subject(topic), _subject(into)), author, into)


@transaction.atomic
def split(topic: Topic, resources: Iterable[Resource], author: Any = None) -> Correction:
    """Make a new topic beside this one from some of its resources."""
    MiningState.lock(topic.course_id)
    chosen = {resource.pk for resource in resources}
    last = _standing(topic.course_id, Kind.SPLIT, Kind.MERGE, Kind.PIN).last()
    same = last and (last.kind, last.topic_id) == (Kind.SPLIT, topic.pk)
    if last and same and set(last.data["part"]["members"]) == chosen:
        return last
    topic = _locked(topic)
    whole = _subject(topic)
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
    moves = _standing(topic.course_id, Kind.PIN, Kind.SPLIT)
    last = moves.filter(Q(resource=resource) | Q(kind=Kind.SPLIT)).last()
    if last and (last.kind, last.topic_id) == (Kind.PIN, topic.pk):
        return last
    instruction = Pin(resource.pk, _subject(topic), concealed)
    return _record(topic.course_id, instruction, author, topic, resource)


move = pin


@transaction.atomic
def ban(course: Course, phrase: str, author: Any = None) -> Correction:
    MiningState.lock(course.pk)
    phrase = _words(phrase)
    for made in _standing(course.pk, Kind.BAN):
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
    instruction, last = Regrain(1 if finer else -1), _standing(course.pk, Kind.REGRAIN).last()
    if last and after is not None and last.pk > after and last.instruction == instruction:
        return last
    return _record(course.pk, instruction, author)


def last_step(course: Course, *, mined: bool = False) -> int:
    """The id of the latest request for broader or finer topics, or of the latest mined, or 0."""
    steps = _standing(course.pk, Kind.REGRAIN)
    return (steps.filter(mined=True) if mined else steps).aggregate(last=Max("pk"))["last"] or 0


@transaction.atomic
def undo(correction: Correction) -> None:
    course_id = correction.course_id
    MiningState.lock(course_id)
    if not _standing(course_id, correction.kind).filter(pk=correction.pk).update(undone=True):
        return
    correction.refresh_from_db()
    topic = Topic.objects.filter(corrections=correction, retired=False)
    last = _standing(course_id, correction.kind).filter(topic=correction.topic_id).last()
    if correction.kind == Kind.RENAME:
        topic.update(name=last.data["name"] if last else "")
    elif correction.kind == Kind.HIDE and last is None:
        _show(course_id, topic)
    queue.enqueue(course_id, queue.Job.MINE)


def note_joined(course_id: int, joined: Mapping[int, list[int]]) -> None:
    """Have the corrections that hide these topics hold the resources that have joined them."""
    for hide in _standing(course_id, Kind.HIDE) if joined else ():
        if new := joined.get(hide.data["topic"]["number"]):
            hide.joined = sorted({*hide.joined, *new})
            hide.save(update_fields=["joined"])


def relink(course_id: int) -> None:
    """Point pins at the resources that have come back under their old ids."""
    corrections = Correction.objects.filter(course=course_id)
    pins = list(corrections.filter(kind=Kind.PIN, resource=None).values_list("pk", "data"))
    wanted = [data["resource"] for _, data in pins]
    back = select_values(Resource, "pk", course=course_id, pk__in=wanted)
    for pk, data in pins:
        if data["resource"] in back:
            corrections.filter(pk=pk).update(resource=data["resource"])


def conceals_unseen(course_id: int, seen: Iterable[int]) -> bool:
    """Whether something has been concealed by a correction that the engine has not had."""
    unseen = _standing(course_id, Kind.HIDE, Kind.MERGE).filter(mined=False).exclude(pk__in=seen)
    return unseen.filter(topic__concealed=True).exists()


def show_at_once(correction: Correction) -> None:
    """Do what needs no engine. A commit that has not seen the correction does it again."""
    course_id = correction.course_id
    live = Topic.objects.filter(course=course_id, retired=False)
    match correction.instruction:
        case Rename(subject, name):
            live.filter(number=subject.number).update(name=name)
        case Hide(subject):
            live.filter(number=subject.number).update(hidden=True)
            tree.recount(course_id)
        case Merge(subject, target):
            source = Topic.objects.filter(course=course_id, number=subject.number).first()
            into = live.filter(number=target.number).first()
            if source and into and source.pk not in into.ancestor_ids:
                Placement.objects.filter(topic=source).update(topic=into)
                live.filter(parent=source).update(parent=into)
                tree.retire({source.pk: into.pk})
                tree.recount(course_id, [into.pk])
        case Ban(phrase):
            bans.strike(course_id, phrase)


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
    """The topic as it is now, which may not be as the instructor's page showed it."""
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
    for hide in _standing(course_id, Kind.HIDE):
        if not shown.isdisjoint((*hide.data["topic"]["members"], *hide.joined)):
            topic.update(hidden=True)
            tree.recount(course_id)
            return


def _subject(topic: Topic) -> Subject:
    return Subject(topic.number, tuple(_members(topic).order_by("pk").values_list("pk", flat=True)))


def _members(topic: Topic) -> QuerySet[Placement]:
    below = Topic.objects.filter(course=topic.course_id, path__startswith=topic.path)
    return Placement.objects.filter(topic__in=below, resource__published=True)


def _standing(course_id: int, *kinds: str) -> QuerySet[Correction]:
    return Correction.objects.filter(course=course_id, kind__in=kinds, undone=False)


def _words(text: str) -> str:
    words = " ".join(text.replace("\0", "").split())
    if not any(map(str.isalnum, words)) or len(words) > PHRASE_LENGTH:
        raise ValidationError(_("Type some words, in at most %d characters.") % PHRASE_LENGTH)
    return words
