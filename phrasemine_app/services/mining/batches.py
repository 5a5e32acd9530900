"""Mine one batch: take the lease, compute outside any transaction, and commit if it still holds."""

import logging
from collections import defaultdict

from django.core.exceptions import ImproperlyConfigured
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from phrasemine_app.models import Correction, MiningState, Pending, Resource, ResourceText, Topic
from phrasemine_app.models.bulk import delete_rows, set_rows, update_rows
from phrasemine_app.services.jobs import events, progress, queue
from phrasemine_app.services.jobs.leases import OUTAGE, Lease
from phrasemine_app.services.mining import engines, passage_vectors, quoting
from phrasemine_app.services.mining.computing import Outcome, compute
from phrasemine_app.services.mining.concept_rows import store_concepts
from phrasemine_app.services.mining.definitions import store_definitions
from phrasemine_app.services.mining.numbers import ids_of
from phrasemine_app.services.mining.placement_rows import store_placements
from phrasemine_app.services.mining.search_index import drop_outdated, store_index
from phrasemine_app.services.mining.topic_rows import store_topics
from phrasemine_app.services.resources import publishing
from phrasemine_app.services.topics import (
    curate,
    history,
    ordering,
    recording,
    reorganising,
    tree,
    withdrawal,
)

logger = logging.getLogger(__name__)

REORDERED_FROM = 0.001
"""A batch of less than this share of a course leaves the topics' order to the next snapshot."""


def mine_batch(course_id: int) -> int | None:
    """Mine some of a course's pending work. Returns how many resources, or None if it had none.

    A batch that fails stays pending, and is taken again, in the end in smaller pieces.
    """
    if not queue.holds(course_id, *queue.MINING):
        return None
    lease = Lease(MiningState.objects.filter(pk=course_id))
    with transaction.atomic():
        state = MiningState.lock(course_id)
        if state is None or not lease.take(progress=0):
            return None
        if not (batch := _next_batch(course_id)):
            lease.release()
            return None
        if queue.is_exhausted(batch):
            _give_up(state, batch[0])
            lease.release()
            return 0
        queue.count_attempt(batch)
        if batch[0].job == queue.Job.PREVIEW:
            reorganising.begin_preview(course_id)
        course = state.course
    try:
        with lease.renewed():
            outcome = compute(course, state, batch, progress.reporter(lease))
            committed = _commit(lease, course_id, outcome)
    except OUTAGE:
        queue.reconnect()
        with transaction.atomic():
            if lease.release():
                queue.refund_attempt(batch)
        raise
    except (ImproperlyConfigured, KeyboardInterrupt):
        # No fault of the resources, so the attempt does not count against them.
        if lease.release():
            queue.requeue(batch)
        raise
    except Exception:
        # With no lease to give up, the course was deleted or taken over, which explains the error.
        if lease.release():
            logger.exception("Mining failed in course %s", course_id)
        return 0
    if committed is None:
        return None
    if outcome.engine is not None:
        engines.store.keep(committed, outcome.engine)
    is_aside = batch[0].job in (queue.Job.PREVIEW, queue.Job.QUOTE)
    if not is_aside and (outcome.record is None or outcome.record.is_change):
        events.mined(course, queue.resource_ids(outcome.done))
    return len(queue.resource_ids(outcome.done))


def _next_batch(course_id: int) -> list[queue.Task]:
    """Choose the rows to work on.

    A preview waits for the other urgent jobs, so that it shows all there is. Quoting comes last.
    """
    pending = Pending.objects.filter(course=course_id)
    ordinary = [job for job in queue.MINING if job not in (queue.Job.PREVIEW, queue.Job.QUOTE)]
    if batch := queue.next_batch(pending.filter(job__in=ordinary)):
        return batch
    if queue.holds(course_id, queue.Job.PREVIEW) and not queue.holds(course_id, *queue.INTAKE):
        return queue.next_batch(pending.filter(job=queue.Job.PREVIEW))
    return queue.next_batch(pending.filter(job=queue.Job.QUOTE), quoting.AT_ONCE)


@transaction.atomic
def _commit(lease: Lease, course_id: int, outcome: Outcome) -> MiningState | None:
    if not lease.release() or (state := MiningState.lock(course_id)) is None:
        logger.warning("The lease on course %s was lost, so a batch is dropped", course_id)
        return None
    if outcome.record and curate.conceals_unseen(course_id, outcome.first_seen):
        # The engine may have moved the hidden resources into view, so it works the batch again.
        queue.requeue([*outcome.done, *outcome.postponed])
        queue.wake(course_id)
        return None
    queue.clear(outcome.done)
    if outcome.proposal is not None:
        reorganising.store_preview(course_id, outcome.proposal)
        return state
    if outcome.afresh:
        reorganising.finish(course_id)
    queue.requeue(outcome.postponed)
    queue.enqueue(course_id, queue.Job.MINE, outcome.again)
    if owed := outcome.quotations.owed:
        queued = queue.owed(course_id, queue.Job.QUOTE)
        queue.enqueue(course_id, queue.Job.QUOTE, [pk for pk in owed if pk not in queued])
    _store_changes(course_id, outcome)
    store_index(course_id, outcome.index)
    if outcome.record is not None:
        engines.store.commit(state, outcome.record)
        # Another model may have been installed meanwhile, and must not take over these embeddings.
        state.stamp = engines.stamp_with(outcome.embedder)
        if outcome.record.is_change:
            if state.language not in ("", outcome.language):
                passage_vectors.look_again(course_id)
            state.language, state.mined, state.error = outcome.language, timezone.now(), ""
    if outcome.engine and state.replay_seconds > engines.longest_replay(outcome.engine):
        # With no wake-up: this worker, which holds the engine, looks for another batch anyway.
        Pending.objects.create(course_id=course_id, job=queue.Job.SNAPSHOT)
    likely = ids_of(Topic, course_id, outcome.previews.values())
    previews = [(likely.get(number), pk) for pk, number in outcome.previews.items()]
    update_rows(ResourceText, ["likely_topic"], previews)
    _mark_ready(course_id, outcome.versions)
    state.save()
    return state


def _store_changes(course_id: int, outcome: Outcome) -> None:
    reshaped = store_topics(course_id, outcome) or outcome.whole
    touched = store_placements(course_id, outcome)
    if outcome.whole:
        touched |= set(Topic.objects.filter(course=course_id).values_list("pk", flat=True))
    store_concepts(course_id, outcome.changes.concepts, outcome.whole)
    store_definitions(course_id, outcome.quotations.definitions)
    if reshaped or touched:
        tree.recount(course_id, touched, reshaped=reshaped)
    if not reshaped and _calls_for_order(outcome):
        ordering.reorder(course_id)

    # The engine has not seen what was withdrawn, edited, moved or corrected while it worked.
    withdrawal.withdraw(queue.owed(course_id, queue.Job.WITHDRAW))
    if edited := queue.owed(course_id, queue.Job.READ, queue.Job.MINE):
        withdrawal.check_quotations(_quoted(outcome) & (edited | withdrawal.parts_of(edited)))
    if Pending.objects.filter(course=course_id, job=queue.Job.MINE, resource_id=None).exists():
        labels = (topic.label for topic in outcome.changes.topics if topic.label)
        withdrawal.check_sources({source for label in labels for source in label.sources})
    if Correction.objects.filter(course=course_id).exists():
        _follow_corrections(course_id, outcome)


def _calls_for_order(outcome: Outcome) -> bool:
    """Whether to put the topics in order again, which reads the position of every resource."""
    tasks = [task for task in outcome.done if task.job != queue.Job.QUOTE]
    size = len(outcome.engine.resources) if outcome.engine else 0
    return len(tasks) > REORDERED_FROM * size or any(task.resource_id is None for task in tasks)


def _follow_corrections(course_id: int, outcome: Outcome) -> None:
    curate.note_joined(course_id, outcome.changes.joined)
    curate.relink(course_id)
    corrections = Correction.objects.filter(course=course_id)
    if outcome.first_seen:
        corrections.filter(pk__in=outcome.first_seen).update(mined=True)
    if outcome.released:
        corrections.filter(pk__in=outcome.released).delete()
    if outcome.engine and outcome.record:
        history.store_tree(course_id, outcome.engine.uncorrected if corrections.exists() else None)
    for correction in corrections.filter(mined=False, undone=False):
        recording.show_at_once(correction)


def _quoted(outcome: Outcome) -> set[int]:
    """The resources whose words the commit puts on the pages."""
    changes, quoted = outcome.changes, outcome.quotations
    phrases = [*quoted.topic_summaries.values(), *(term.phrase for term in changes.concepts.terms)]
    phrases += [p for topic in changes.topics for p in (topic.label, *topic.keyphrases) if p]
    sources = (source for phrase in phrases for source in phrase.sources)
    return {*changes.keyphrases, *quoted.definitions, *sources}


def _mark_ready(course_id: int, versions: dict[int, int]) -> None:
    """Mark as ready the resources that are still as they were mined, and owe no other work."""
    by_version = defaultdict(list)
    for pk in versions.keys() - queue.owed(course_id):
        by_version[versions[pk]].append(pk)
    ready, pending = {"state": Resource.State.READY}, Resource.State.PENDING
    for version, ids in by_version.items():
        set_rows(Resource, ready, pk__in=ids, version=version, state=pending)


def _give_up(state: MiningState, task: queue.Task) -> None:
    """End a task that failed every attempt: fail its resource, try a rebuild, or drop it."""
    if task.job == queue.Job.MINE and task.resource_id is not None:
        reason = _("Mining it failed each time. Split it, or ask an admin to see the worker's log.")
        publishing.mark_failed({task.resource_id: reason})
        queue.requeue([task], queue.Job.WITHDRAW)
    elif task.job in (queue.Job.PREVIEW, queue.Job.REORGANISE):
        queue.clear([task])
        reorganising.fail(state.pk)
    elif task.job == queue.Job.QUOTE:
        queue.clear([task])
    elif task.job != queue.Job.REBUILD:
        queue.requeue([task], queue.Job.REBUILD)
    else:
        queue.clear([task])
        delete_rows(Pending, course=state.pk, job=queue.Job.QUOTE)  # they need an engine
        state.delete_stored()
        # With the stamp, so that the next upgrade tries again and the next sweep does not.
        state.snapshot, state.stamp = "", engines.current_stamp()
        drop_outdated(state.pk)
        state.error = _("The course could not be rebuilt. The worker's log says why.")
        state.save(update_fields=["snapshot", "stamp", "error"])
