"""Copy a course for the next term: its resources, topics and corrections, but not its learners."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import msgspec
from django.db import transaction

from phrasemine_app.engine.contract.changes import Phrase
from phrasemine_app.engine.contract.corrections import with_members
from phrasemine_app.models import (
    Alias,
    Correction,
    Course,
    HeldPicture,
    Illustration,
    Membership,
    MiningState,
    PassageVectors,
    Placement,
    Rendition,
    Resource,
    ResourceText,
    Revision,
    Role,
    Tombstone,
    Topic,
    Upload,
)
from phrasemine_app.models.bulk import chunks, insert_rows, update_rows
from phrasemine_app.services import uploads
from phrasemine_app.services.courses import create_course
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.resources import renditions, revisions
from phrasemine_app.services.topics import history, phrases, tree

Ids = Mapping[Any, int]
"""The copies' ids by their originals'."""


@transaction.atomic
def copy_course(course: Course, slug: str, title: str) -> Course:
    """Copy a course. Its topic pages work at once, and a queued rebuild brings the rest."""
    state = MiningState.lock(course.pk)
    copy = create_course(slug, title, course.language)
    if state:
        MiningState.objects.filter(course=copy).update(
            found_language=state.found_language, language_sample=state.language_sample
        )
    instructors = course.memberships.filter(role=Role.INSTRUCTOR).values_list("user", "role")
    insert_rows(Membership, ["user", "role"], instructors, course=copy.pk)
    resources = _copy_resources(course, copy)
    _copy_history(course, copy, resources)
    _copy_illustrations(course, resources)
    _copy_renditions(course, resources)
    _copy_vectors(course, copy, resources)
    aliases = course.aliases.values_list("resource", "key", "name")
    named = [(resources[pk], *rest) for pk, *rest in aliases]
    insert_rows(Alias, ["resource", "key", "name"], named, course=copy.pk)
    copy_topics(course, copy, resources)
    for job in (queue.Job.READ, queue.Job.MINE):
        owed = queue.owed(course.pk, job)
        queue.enqueue(copy.pk, job, sorted({resources[pk] for pk in owed if pk in resources}))
    queue.enqueue(copy.pk, queue.Job.REBUILD)
    _copy_waiting_uploads(course, copy)
    return copy


def copy_topics(course: Course, copy: Course, resources: Ids) -> None:
    """Give a course with no topics another's, with their corrections, over these resources."""
    topics = _copy_topics(course, copy, resources)
    fields = ["centrality", "keyphrases", "summary"]
    placements = course.placements.values_list("resource", "topic", *fields)
    insert_rows(
        Placement,
        ["resource", "topic", *fields],
        [
            (resources[pk], topics.get(topic), *rest)
            for pk, topic, *rest in placements
            if pk in resources
        ],
        course=copy.pk,
    )
    tree.recount(copy.pk, set(topics.values()))
    _copy_corrections(course, copy, resources, topics)


def _copy_resources(course: Course, copy: Course) -> Ids:
    own = {"id", "course", "part_of", "created", "origin", "host_url"}
    fields = [field.name for field in Resource._meta.concrete_fields if field.name not in own]
    originals = list(course.resources.order_by("pk").values_list("pk", "key", "part_of"))
    for some in chunks((pk for pk, _, _ in originals), 500):
        rows = Resource.objects.filter(pk__in=some).order_by("pk").values_list(*fields)
        insert_rows(Resource, fields, rows, course=copy.pk)
    by_key = dict(copy.resources.values_list("key", "pk"))
    ids = {pk: by_key[key] for pk, key, _ in originals}
    parts = [(ids[upload], ids[pk]) for pk, _, upload in originals if upload]
    update_rows(Resource, ["part_of"], parts)
    fields = ["resource", "version", "packed_blocks", "packed_staff_blocks", "analysis", "stamp"]
    fields += ["embedding", "embedding_model"]
    for some in chunks(ids, 500):
        texts = ResourceText.objects.filter(pk__in=some).values_list(*fields)
        insert_rows(ResourceText, fields, [(ids[pk], *rest) for pk, *rest in texts])
    return ids


def _copy_illustrations(course: Course, resources: Ids) -> None:
    fields = ["reference", "file", "digest", "held", "opens", "closes", "waiting"]
    rows = Illustration.objects.filter(resource__course=course).values_list("resource", *fields)
    insert_rows(Illustration, ["resource", *fields], [(resources[pk], *rest) for pk, *rest in rows])


def _copy_renditions(course: Course, resources: Ids) -> None:
    for model, own in ((Rendition, renditions.Packed), (HeldPicture, renditions.Held)):
        fields = ["resource", *own._fields]
        rows = model.objects.filter(resource__course=course)
        for some in chunks(rows.values_list("pk", flat=True), 100):
            values = rows.filter(pk__in=some).values_list(*fields)
            insert_rows(model, fields, [(resources[pk], *rest) for pk, *rest in values])


def _copy_vectors(course: Course, copy: Course, resources: Ids) -> None:
    fields = ["resource", "version", "model", "digests", "spans", "vectors"]
    rows = PassageVectors.objects.filter(course=course).values_list(*fields).iterator(500)
    insert_rows(
        PassageVectors, fields, ((resources[pk], *rest) for pk, *rest in rows), course=copy.pk
    )


def _copy_history(course: Course, copy: Course, resources: Ids) -> None:
    """Copy the revisions, and the tombstones that keep deleted resources out of the next import."""
    fields = [*revisions.FIELDS, "waiting", "digest", "created"]
    rows = Revision.objects.filter(resource__course=course).order_by("pk")
    copies = ((resources[pk], *rest) for pk, *rest in rows.values_list("resource", *fields))
    insert_rows(Revision, ["resource", *fields], copies)
    fields = ["version", "source", "key_digest", "digest", "approved", "restricted"]
    deleted = course.tombstones.filter(upload_id=None).order_by("pk").values_list(*fields)
    insert_rows(Tombstone, fields, deleted, course=copy.pk)


def _copy_waiting_uploads(course: Course, copy: Course) -> None:
    """Queue the waiting uploads in the copy too. What they already added is found unchanged."""
    fields = ["name", "is_folder", "file", "publish", "restore_deleted"]
    waiting = course.uploads.filter(state__in=uploads.WAITING).order_by("pk").values_list(*fields)
    insert_rows(Upload, fields, waiting, course=copy.pk)
    queue.enqueue(copy.pk, queue.Job.UNPACK, [None] * len(waiting))


def _copy_topics(course: Course, copy: Course, resources: Ids) -> Ids:
    fields = ["number", "address", "name", "hidden", "retired", "histogram", "rank"]
    fields += ["written_summary"]
    insert_rows(Topic, fields, course.topics.values_list(*fields), course=copy.pk)
    by_number = dict(copy.topics.values_list("number", "pk"))
    links = list(course.topics.values_list("pk", "number", "parent", "successor"))
    ids: Ids = {pk: by_number[number] for pk, number, _, _ in links}
    rows = [(ids.get(parent), ids.get(successor), ids[pk]) for pk, _, parent, successor in links]
    update_rows(Topic, ["parent", "successor"], rows)

    def copied(phrase: Phrase) -> Phrase:
        return Phrase(phrase.text, _mapped(phrase.sources, resources))

    wordings = {}
    for pk, was in phrases.load_wordings(ids).items():
        wordings[ids[pk]] = wording = was.filtered(copied)
        wording.summary = copied(was.summary)
    phrases.store_wordings(wordings, {})
    return ids


def _copy_corrections(course: Course, copy: Course, resources: Ids, topics: Ids) -> None:
    ids = {}
    for correction in course.corrections.filter(undone=False):
        instruction = correction.instruction
        data = msgspec.to_builtins(with_members(instruction, partial(_mapped, ids=resources)))
        if "resource" in data and data["resource"] not in resources:
            continue
        data |= {name: resources.get(data[name], 0) for name in {"resource", "original"} & {*data}}
        ids[correction.pk] = Correction.objects.create(
            course=copy,
            kind=correction.kind,
            data=data,
            topic_id=topics.get(correction.topic_id),
            resource_id=resources.get(correction.resource_id),
            author_id=correction.author_id,
            created=correction.created,
        ).pk
    history.copy(course.pk, copy.pk, ids, resources)


def _mapped(originals: Iterable[int], ids: Ids) -> tuple[int, ...]:
    return tuple(ids[pk] for pk in originals if pk in ids)
