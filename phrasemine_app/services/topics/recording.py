"""Store a correction, and show it on the pages before the engine has had it."""

from typing import Any

import msgspec
from django.core.exceptions import ValidationError
from django.db.models import Min, Q, QuerySet
from django.utils.translation import gettext as _

from phrasemine_app.engine.contract import corrections
from phrasemine_app.engine.contract.corrections import (
    Ban,
    Create,
    Distinct,
    Hide,
    Merge,
    Move,
    Pin,
    Regroup,
    Rename,
    Reorder,
    Subject,
    Summarise,
)
from phrasemine_app.engine.structures.hierarchy import Uncorrected
from phrasemine_app.models import Correction, MiningState, Overlap, Placement, Resource, Topic
from phrasemine_app.models.bulk import update_rows
from phrasemine_app.models.fields import storable
from phrasemine_app.models.topics import PHRASE_LENGTH
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.topics import bans, history, tree

Kind = Correction.Kind


def record(
    course_id: int,
    instruction: corrections.Correction,
    author: Any,
    topic: Topic | None = None,
    resource: Resource | None = None,
) -> Correction:
    """Store a correction and queue its mining. The caller holds the course's lock."""
    if not Correction.objects.filter(course=course_id).exists():
        history.store_tree(course_id, Uncorrected(history.shown_tree(course_id)))
    kind = Kind.REGRAIN if isinstance(instruction, Regroup) else type(instruction).__name__.lower()
    correction = Correction.objects.create(
        course_id=course_id,
        kind=kind,
        data=msgspec.to_builtins(instruction),
        topic=topic,
        resource=resource,
        author=author,
    )
    history.remember_labels(correction, _affected(course_id, instruction))
    show_at_once(correction)
    queue_mining(correction)
    return correction


def queue_mining(correction: Correction) -> None:
    """Have the engine take up a correction, or its undoing."""
    # Only a resource that is mined again is tested for being a duplicate.
    retested = correction.resource_id if correction.kind == Kind.DISTINCT else None
    queue.enqueue(correction.course_id, queue.Job.MINE, {None, retested})


def show_at_once(correction: Correction) -> None:
    """Apply a correction to the pages as far as that needs no engine. A commit may repeat it."""
    course_id = correction.course_id
    live = Topic.objects.filter(course=course_id, retired=False)

    def found(subject: Subject | None) -> Topic | None:
        return live.filter(number=subject.number).first() if subject else None

    match correction.instruction:
        case Rename(named, name):
            live.filter(number=named.number).update(name=name)
        case Summarise(named, text):
            live.filter(number=named.number).update(written_summary=text)
        case Hide(named):
            live.filter(number=named.number).update(hidden=True)
            tree.recount(course_id)
        case Merge(named, target):
            source = Topic.objects.filter(course=course_id, number=named.number).first()
            if source and (into := found(target)) and source.pk not in into.ancestor_ids:
                Placement.objects.filter(topic=source).update(topic=into)
                live.filter(parent=source).update(parent=into)
                tree.retire({source.pk: into.pk})
                tree.recount(course_id, [into.pk])
        case Pin(resource, target, concealed) if into := found(target):
            homes = tree.homes_of([resource])
            if into.concealed or not concealed:
                Placement.objects.filter(pk=resource).update(topic=into)
                Overlap.objects.filter(resource=resource, topic=into).delete()
                tree.recount(course_id, {into.pk, *homes})
        case Create(made, name, under):
            values = {"name": name, "parent": found(under), "retired": False, "successor": None}
            Topic.objects.update_or_create(course_id=course_id, number=made.number, defaults=values)
            tree.recount(course_id)
        case Move(named, under) if topic := found(named):
            parent = found(under)
            if not under or (parent and not parent.path.startswith(topic.path)):
                live.filter(pk=topic.pk).update(parent=parent)
                store_ranks(course_id)
        case Reorder():
            store_ranks(course_id)
        case Distinct(resource):
            Placement.objects.filter(pk=resource).update(duplicate_of=None)
        case Ban(phrase):
            bans.remove_phrase(course_id, phrase)


def store_ranks(course_id: int) -> None:
    """Rank topics as the standing corrections order them. One that has moved since has no rank."""
    ranks: dict[int, int] = {}
    for correction in in_force(course_id, Kind.REORDER, Kind.MOVE):
        match correction.instruction:
            case Reorder(order=order):
                ranks.update((number, at) for at, number in enumerate(order))
            case Move(topic):
                ranks.pop(topic.number, None)
    rows = Topic.objects.filter(course=course_id).values_list("pk", "number", "rank")
    update_rows(Topic, ["rank"], [(ranks.get(n), pk) for pk, n, was in rows if ranks.get(n) != was])
    tree.recount(course_id)


def locked(topic: Topic) -> Topic:
    """Lock the course and fetch the topic afresh, since the instructor's page may be old."""
    MiningState.lock(topic.course_id)
    current = Topic.objects.filter(pk=topic.pk, retired=False).first()
    if current is None:
        raise ValidationError(_("That topic has since been merged or emptied. Reload the page."))
    return current


def reference(topic: Topic) -> Subject:
    return Subject(topic.number, tuple(members(topic).order_by("pk").values_list("pk", flat=True)))


def members(topic: Topic) -> QuerySet[Placement]:
    below = Topic.objects.filter(course=topic.course_id, path__startswith=topic.path)
    return Placement.objects.filter(topic__in=below, resource__published=True)


def in_force(course_id: int, *kinds: str) -> QuerySet[Correction]:
    return Correction.objects.filter(course=course_id, kind__in=kinds, undone=False)


def next_number(course_id: int) -> int:
    """Return the number for the next topic that a correction makes. These count down from -1."""
    lowest = Topic.objects.filter(course=course_id).aggregate(n=Min("number"))["n"] or 0
    makers = Correction.objects.filter(course=course_id, kind__in=[Kind.SPLIT, Kind.REGRAIN])
    made = (number for each in makers for number in corrections.new_numbers(each.instruction))
    return min(0, lowest, *made) - 1


def words(text: str) -> str:
    """Tidy a name or a phrase, and refuse one that is empty or too long."""
    tidied = " ".join(storable(text).split())
    if not any(map(str.isalnum, tidied)) or len(tidied) > PHRASE_LENGTH:
        raise ValidationError(_("Type some words, in at most %d characters.") % PHRASE_LENGTH)
    return tidied


def _affected(course_id: int, instruction: corrections.Correction) -> QuerySet[Topic]:
    """Return the topics that a correction names, or whose labels it may change."""
    live = Topic.objects.filter(course=course_id, retired=False)
    named = Q(number__in=[topic.number for topic in corrections.subjects(instruction)])
    match instruction:
        case Ban() | Regroup():
            return live
        case Rename(name=name) | Create(name=name):
            return live.filter(named | Q(label__iexact=name))
        case Reorder(number):
            return live.filter(number=number)
        case Pin(resource):
            named |= Q(pk__in=tree.homes_of([resource]))
    # A topic that loses its resources or its subtopics goes, and so may those above it.
    return live.filter(pk__in=[pk for t in live.filter(named) for pk in (t.pk, *t.ancestor_ids)])
