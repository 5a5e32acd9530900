"""Find what pages quote from resources: their summaries and definitions, and topics' summaries.

No topic depends on these. So a large batch leaves them to `QUOTE` rows, and its topics show sooner.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract.changes import Changes, Phrase, TopicState
from phrasemine_app.engine.outline.names import read_name
from phrasemine_app.engine.pipeline import Engine
from phrasemine_app.engine.text.summary import passages, summarise
from phrasemine_app.models import Placement, Resource
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.jobs.leases import OUTAGE
from phrasemine_app.services.mining.definitions import Found, find_definitions
from phrasemine_app.services.mining.summaries import Lead, outdated, summarise_topics
from phrasemine_app.services.texts.store import load_blocks, split_title
from phrasemine_app.services.topics.phrases import NO_PHRASE

logger = logging.getLogger(__name__)

AT_ONCE = 300
"""The most resources that one batch quotes, which is a second's work or two."""


@dataclass
class Quotations:
    resource_summaries: dict[int, str] = field(default_factory=dict)
    topic_summaries: dict[int, Phrase] = field(default_factory=dict)
    """By topic number."""
    definitions: dict[int, Found] = field(default_factory=dict)
    owed: list[int | None] = field(default_factory=list)
    """What is left for later: resources, and None for the topics."""


def quote_changes(
    course_id: int, engine: Engine, changes: Changes, rewritten: set[int], *, rebanned: bool
) -> Quotations:
    """Quote what an update has changed or, if that is much, only take down what no longer stands.

    `rewritten` has the resources that were added or edited. A change of bans concerns them all.
    """
    fallen, every = outdated(course_id, changes), engine.report.topics.values()
    topics = [t for t in every if t.number in fallen or not rewritten.isdisjoint(t.leads)]
    resources = sorted(engine.resources if rebanned else rewritten)
    if len({*resources, *_leads(topics)}) > AT_ONCE:
        return Quotations({}, dict.fromkeys(fallen, NO_PHRASE), owed=[None, *resources])
    keyphrases = {pk: changes.keyphrases.get(pk, ()) for pk in resources}
    return _quote(course_id, engine, keyphrases, topics)


def quote_owed(course_id: int, engine: Engine, batch: Sequence[queue.Task]) -> Quotations:
    """Quote what a batch of `QUOTE` rows names."""
    placed = Placement.objects.values_list("pk", "keyphrases")
    keyphrases = dict(filter_in(placed, pk__in=queue.resource_ids(batch) & engine.resources))
    has_topics = any(task.resource_id is None for task in batch)
    topics = list(engine.report.topics.values()) if has_topics else []
    return _quote(course_id, engine, keyphrases, topics)


def _quote(
    course_id: int,
    engine: Engine,
    keyphrases: Mapping[int, Sequence[str]],
    topics: Sequence[TopicState],
) -> Quotations:
    """Quote these topics, and the resources that are given with their keyphrases."""
    found, leading, leads = Quotations(), _leads(topics), {}
    for pk, title, kind, blocks in _load({*keyphrases, *leading}):
        language, spoken = engine.dig.languages[pk], kind == Resource.Kind.CAPTIONS
        try:
            offered = passages(blocks, language, spoken=spoken)
        except OUTAGE:
            raise
        except Exception:  # All topics are quoted together, and one text must not stop them.
            logger.exception("Resource %s could not be quoted", pk)
            offered = []
        if pk in leading:
            leads[pk] = Lead(title, kind, language, offered)
        if pk in keyphrases:
            found.resource_summaries[pk] = summarise(title, offered, keyphrases[pk], language)
            found.definitions[pk] = find_definitions(
                title, blocks, language, engine.bans, spoken=spoken
            )
    if topics:
        found.topic_summaries = summarise_topics(course_id, engine, topics, leads)
    return found


def _leads(topics: Iterable[TopicState]) -> set[int]:
    return {pk for topic in topics for pk in topic.leads}


def _load(ids: Iterable[int]) -> Iterator[tuple[int, str, str, list[Block]]]:
    """Load resources, each with the subject that its title names, or else that its section does."""
    rows = Resource.objects.values_list("pk", "title", "kind", "section")
    described = {pk: rest for pk, *rest in filter_in(rows, pk__in=ids)}
    for pk, blocks in load_blocks(described):
        title, kind, section = described[pk]
        names = (split_title(title, blocks, kind)[1], *section[-1:])
        yield pk, next(filter(None, (read_name(name).subject for name in names)), ""), kind, blocks
