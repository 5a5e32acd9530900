"""The slow half of mining: gather a batch's inputs and run the engine. It changes no page."""

import time
from dataclasses import dataclass, field
from functools import partial

from phrasemine_app.engine.contract.changes import Changes, ResourceState
from phrasemine_app.engine.contract.corrections import Correction
from phrasemine_app.engine.contract.filing import Filing
from phrasemine_app.engine.labelling.meaning import Embed
from phrasemine_app.engine.pipeline import Engine, Entry, Update
from phrasemine_app.engine.search.building import build
from phrasemine_app.models import Course, MiningState, Resource, WithheldLabel
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.jobs.progress import Reporter
from phrasemine_app.services.jobs.snapshots import Record
from phrasemine_app.services.mining import engines
from phrasemine_app.services.mining.filings import load_filings
from phrasemine_app.services.mining.inheriting import Succession, new_engine
from phrasemine_app.services.mining.quoting import Quotations, quote_changes, quote_owed
from phrasemine_app.services.mining.search_index import IndexChanges, to_index
from phrasemine_app.services.texts import model
from phrasemine_app.services.texts.embeddings import embed, load_embeddings
from phrasemine_app.services.texts.language import language_of
from phrasemine_app.services.texts.store import Analysed, load_analysed
from phrasemine_app.services.topics import history, withdrawal
from phrasemine_app.services.topics.reorganising import Preview

BATCH_CHARACTERS = 150_000_000
_LOADED, _INDEXED, _UPDATED = 0.03, 0.15, 0.85
"""Roughly what share of a large batch's time has passed after each step."""


@dataclass
class Outcome:
    """The result of mining a batch, which holds all that its commit writes."""

    language: str
    done: list[queue.Task]
    embedder: model.Embedder | None = None
    """The site's model when the batch began."""
    postponed: list[queue.Task] = field(default_factory=list)
    again: list[int | None] = field(default_factory=list)
    """Resources, or None for the corrections, that need a second step."""
    versions: dict[int, int] = field(default_factory=dict)
    previews: dict[int, int | None] = field(default_factory=dict)
    engine: Engine | None = None
    record: Record | None = None
    """None if the engine had nothing to do."""
    whole: bool = False
    """The engine is new, so its changes list everything."""
    entered: list[int] = field(default_factory=list)
    changes: Changes = field(default_factory=Changes)
    quotations: Quotations = field(default_factory=Quotations)
    index: IndexChanges = field(default_factory=IndexChanges)
    first_seen: list[int] = field(default_factory=list)
    """Corrections that the engine has now had for the first time."""
    released: list[int] = field(default_factory=list)
    """Undone corrections that it has now let go of."""
    afresh: bool = False
    """The course is organised again, so the new engine inherits only addresses."""
    proposal: Preview | None = None
    """What that would give. A batch that asks for it changes nothing else."""


def compute(
    course: Course, state: MiningState, batch: list[queue.Task], report: Reporter
) -> Outcome:
    outcome = Outcome(language_of(course, state), batch, model.current())
    jobs = {task.job for task in batch}
    outcome.afresh = queue.Job.REORGANISE in jobs
    if outcome.afresh or queue.Job.PREVIEW in jobs:
        course.words_only = False  # in its row only once the new topics are committed
    if queue.Job.PREVIEW in jobs:
        outcome.proposal = _propose(course, outcome)
        return outcome
    if queue.Job.QUOTE in jobs:
        if engine := engines.store.take(state):
            outcome.engine, outcome.quotations = engine, quote_owed(course.pk, engine, batch)
        else:  # It has to be rebuilt first.
            outcome.done, outcome.postponed, outcome.again = [], batch, [None]
        return outcome
    # The stored engine may be what fails, so no resource is blamed until a new one has failed too.
    asked = queue.is_last_try(batch) or outcome.afresh or queue.Job.REBUILD in jobs
    engine = None if asked or state.language != outcome.language else engines.store.take(state)
    outcome.whole = engine is None
    if engine is not None and all(task.job == queue.Job.SNAPSHOT for task in batch):
        outcome.engine = engine
        outcome.record = engines.store.snapshot(state, engine)._replace(is_change=False)
        return outcome
    loaded = _load_all(course, outcome) if engine is None else _load_batch(outcome)
    outcome.versions = {pk: resource.version for pk, resource in loaded.items()}
    report(_LOADED)
    mined = None if engine is None else len(engine.resources) - len(batch)
    sources, dropped = to_index(course.pk, loaded, outcome.language, mined)
    outcome.index = IndexChanges(build(sources), dropped)
    report(_INDEXED)
    outcome.engine = _mine(course, state, engine, loaded, outcome, report)
    return outcome


def _mine(
    course: Course,
    state: MiningState,
    engine: Engine | None,
    loaded: dict[int, Analysed],
    outcome: Outcome,
    report: Reporter,
) -> Engine:
    """Bring the engine, or else a new one, up to date with the loaded resources."""
    entries, wordless = _entries(course, loaded, outcome)
    removed: list[int] = []
    edited: set[int] = set()
    succession = Succession(course, entries.keys()) if outcome.afresh else None
    if engine is None:
        engine = succession.engine if succession else new_engine(course, entries.keys())
    else:
        removed = _removals(engine, entries, outcome)
        edited = _edited(engine, entries, outcome).difference(removed)

    corrected = any(t.resource_id is None and t.job != queue.Job.SNAPSHOT for t in outcome.done)
    if entries or removed or edited or outcome.whole or corrected:
        refiled = _refiled(course, engine, {*entries, *removed}) if corrected else {}
        corrections = _corrections(course, state, outcome)
        # A topic is not renamed for having had another moved under it.
        moves = course.corrections.filter(kind="move", mined=False).values_list("pk", flat=True)
        restored = history.former_labels(
            [*outcome.released, *(moves if outcome.first_seen else ())]
        )
        update = Update(entries, removed, corrections, course.title, refiled, restored)
        start, banned = time.thread_time(), engine.bans.phrases
        outcome.changes = engine.update(
            update, _embed(outcome), lambda share: report(_INDEXED + share * (_UPDATED - _INDEXED))
        )
        report(_UPDATED)
        seconds = time.thread_time() - start
        outcome.entered = list(entries)
        if succession:
            succession.add_retired(outcome.changes)
        if outcome.first_seen:
            _restate(course, engine, outcome.changes)
        if corrected:
            edited |= _sources_of_withheld_labels(course, engine)
        if edited:
            engine.restate(outcome.changes, edited)
        outcome.record = engines.record(state, engine, update, seconds, outcome.whole)
        rewritten, rebanned = {*entries, *edited}, engine.bans.phrases != banned
        outcome.quotations = quote_changes(
            course.pk, engine, outcome.changes, rewritten, rebanned=rebanned
        )
    _add_unmined(outcome, wordless)
    if engine.resources:
        outcome.previews = {
            pk: engine.preview(resource.analysis)
            for pk, resource in loaded.items()
            if not resource.published and resource.analysis is not None
        }
    return engine


def _entries(
    course: Course, loaded: dict[int, Analysed], outcome: Outcome
) -> tuple[dict[int, Entry], set[int]]:
    """Return the published resources as the engine takes them, and those that have no content."""
    filings = load_filings(course, loaded)
    embedder = None if course.words_only else outcome.embedder
    embeddings = load_embeddings(course.pk, embedder, loaded) if embedder else {}
    entries = {
        pk: Entry(resource.analysis, resource.restricted, filings.get(pk), embeddings.get(pk, b""))
        for pk, resource in loaded.items()
        if resource.published and resource.analysis is not None
    }
    wordless = {pk for pk, entry in entries.items() if not entry.analysis.has_content}
    entries = {pk: entry for pk, entry in entries.items() if pk not in wordless}
    return entries, wordless


def _propose(course: Course, outcome: Outcome) -> Preview:
    """Mine the course afresh in an engine that is then thrown away, and describe its topics."""
    entries, _ = _entries(course, _load_all(course, outcome), outcome)
    corrections = [each.instruction for each in course.corrections.filter(undone=False)]
    succession = Succession(course, entries.keys())
    succession.engine.update(Update(entries, [], corrections, course.title), _embed(outcome))
    return succession.preview()


def _embed(outcome: Outcome) -> Embed | None:
    """Return what embeds candidate labels. The engine asks only if it has resources' vectors."""
    return partial(embed, outcome.embedder) if outcome.embedder else None


def _refiled(course: Course, engine: Engine, in_update: set[int]) -> dict[int, Filing]:
    """Return the filings that have changed, of the resources that the update does not bring."""
    known = engine.outline.filings
    stored = load_filings(course, known.keys() - in_update)
    return {pk: filing for pk, filing in stored.items() if filing != known[pk]}


def _sources_of_withheld_labels(course: Course, engine: Engine) -> set[int]:
    """A move takes a label off the pages even if it is undone before the engine sees it."""
    withheld = WithheldLabel.objects.filter(topic__course=course)
    topics = map(engine.report.topics.get, withheld.values_list("topic__number", flat=True))
    return {pk for topic in topics if topic and topic.label for pk in topic.label.sources}


def _restate(course: Course, engine: Engine, changes: Changes) -> None:
    """Report every topic and moved resource, to overwrite what a correction wrote on a guess."""
    changes.topics = list(engine.report.topics.values())
    homes = dict(course.placements.values_list("pk", "topic__number"))
    listed = {state.id for state in changes.resources}
    changes.resources += [
        state
        for pk, state in engine.report.resources.items()
        if pk not in listed and homes.get(pk) != state.home
    ]


def _add_unmined(outcome: Outcome, wordless: set[int]) -> None:
    """Report the resources that the engine does not hold. One with no content is unplaced."""
    changes = outcome.changes
    changes.removed = sorted(queue.resource_ids(outcome.done).difference(outcome.entered))
    for pk in wordless:
        changes.resources.append(ResourceState(pk, None))
        changes.keyphrases[pk], outcome.quotations.resource_summaries[pk] = (), ""


def _load_batch(outcome: Outcome) -> dict[int, Analysed]:
    """Load the batch's resources up to a bound on memory, and postpone the rest."""
    loaded, characters = {}, 0
    for resource in load_analysed(sorted(queue.resource_ids(outcome.done)), outcome.language):
        loaded[resource.id] = resource
        characters += len(resource.analysis.text) if resource.analysis else 0
        if characters > BATCH_CHARACTERS:
            batch = outcome.done
            outcome.done = [task for task in batch if (task.resource_id or 0) <= resource.id]
            outcome.postponed = [task for task in batch if (task.resource_id or 0) > resource.id]
            break
    return loaded


def _load_all(course: Course, outcome: Outcome) -> dict[int, Analysed]:
    """Load the batch and every other published resource, but those still waiting to be mined."""
    loaded = _load_batch(outcome)
    published = Resource.objects.filter(course=course, published=True)
    ids = set(published.values_list("pk", flat=True)) - queue.owed(course.pk)
    ids |= set(course.placements.values_list("pk", flat=True))
    others = load_analysed(sorted(ids - loaded.keys()), outcome.language)
    return dict(sorted((loaded | {resource.id: resource for resource in others}).items()))


def _removals(engine: Engine, entries: dict[int, Entry], outcome: Outcome) -> list[int]:
    """List the resources to remove. One that was withdrawn and is back returns in the next batch.

    That takes two steps, as its phrases are off the pages and the engine reports only changes.
    """
    for pk in queue.resource_ids([task for task in outcome.done if task.job == queue.Job.WITHDRAW]):
        if pk in entries and pk in engine.resources and not entries[pk].restricted:
            del entries[pk]
            outcome.again.append(pk)
    return sorted(
        pk for pk in queue.resource_ids(outcome.done) - entries.keys() if pk in engine.resources
    )


def _edited(engine: Engine, entries: dict[int, Entry], outcome: Outcome) -> set[int]:
    """Find the resources whose words an edit may have taken off the pages, unseen by the engine."""
    uploads = queue.resource_ids(outcome.done) - entries.keys()
    return {pk for pk in (*entries, *withdrawal.parts_of(uploads)) if pk in engine.resources}


def _corrections(course: Course, state: MiningState, outcome: Outcome) -> list[Correction]:
    """List the corrections to apply. One undone before the engine saw it takes two steps."""
    in_force = []
    rebuilt = outcome.whole and state.revision > 0 and not outcome.afresh
    for correction in course.corrections.all():
        waits = correction.undone or (correction.kind == "regrain" and not correction.mined)
        if rebuilt and waits:
            # A rebuilt engine keeps the topics as they are, so a change takes a second step.
            in_force += [correction.instruction] if correction.mined else []
            outcome.again.append(None)
            continue
        if correction.undone and correction.mined:
            outcome.released.append(correction.pk)
            continue
        in_force.append(correction.instruction)
        if not correction.mined:
            outcome.first_seen.append(correction.pk)
            if correction.undone:
                outcome.again.append(None)
    return in_force
