"""Summarise the resources and topics that an update has changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract.changes import Changes, Phrase, TopicState
from phrasemine_app.engine.outline.names import read_name
from phrasemine_app.engine.pipeline import Engine
from phrasemine_app.engine.text.summary import Passage, passages, summarise
from phrasemine_app.engine.text.words import content_stems
from phrasemine_app.models import Resource, Topic
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.services.mining.numbers import ids_of
from phrasemine_app.services.texts.store import load_blocks, split_title
from phrasemine_app.services.topics.phrases import Wording, load_wordings

HEAD = 3
"""A topic's summary stands while its label, its source and this many of its keyphrases do."""
WEIGHTS: dict[str, float] = {Resource.Kind.SLIDES: 0.4, Resource.Kind.CAPTIONS: 0.25}
"""Prose, which has the weight 1, reads better than these."""
FIRST_TAUGHT, INTRODUCTION = 1.5, 3.0
NAMED, NAMED_IF_BROAD = 0.5, 0.75
"""The share of a label's words that a passage must hold, unless it is from the introduction."""
LEAST_SCORE = 0.4


class Source(NamedTuple):
    """A resource that a summary may quote."""

    title: str
    kind: str
    blocks: list[Block]

    @property
    def spoken(self) -> bool:
        return self.kind == Resource.Kind.CAPTIONS


class Lead(NamedTuple):
    """What a resource has to offer a topic's summary."""

    title: str
    kind: str
    language: str
    passages: list[Passage]


def summarise_resources(changes: Changes, languages: Mapping[int, str]) -> dict[int, str]:
    """Summarise the added and edited resources, which `languages` lists with their languages."""
    return {
        pk: summarise(
            it.title, it.blocks, changes.keyphrases.get(pk, ()), languages[pk], spoken=it.spoken
        )
        for pk, it in load_sources(languages)
    }


def summarise_topics(
    course_id: int, engine: Engine, changes: Changes, rewritten: Iterable[int]
) -> dict[int, Phrase]:
    """Write summaries, by topic number, for the topics that need one. No two get the same.

    `rewritten` has the resources that were added or edited.
    """
    due = _outdated(course_id, engine, changes, set(rewritten))
    if not due:
        return {}
    languages = engine.dig.languages
    leads = {
        pk: Lead(
            it.title, it.kind, languages[pk], passages(it.blocks, languages[pk], spoken=it.spoken)
        )
        for pk, it in load_sources({pk for topic in due for pk in topic.leads})
    }
    broad = {topic.parent for topic in engine.report.topics.values()}
    offers = [
        (score, topic.number, summary)
        for topic in due
        for score, summary in _scored(topic, leads, is_broad=topic.number in broad)
    ]
    # With nothing to quote, a topic still names the resource that stands for it.
    summaries = {topic.number: Phrase("", topic.leads[:1]) for topic in due}
    standing = Topic.objects.filter(course=course_id, retired=False).values_list(
        "number", "summary"
    )
    taken = {text for n, text in standing if n in engine.report.topics and n not in summaries}
    for _, number, summary in sorted(offers, key=lambda offer: -offer[0]):
        if not summaries[number].text and summary.text not in taken:
            summaries[number] = summary
            taken.add(summary.text)
    return summaries


def _outdated(
    course_id: int, engine: Engine, changes: Changes, rewritten: set[int]
) -> list[TopicState]:
    """List the topics that have a rewritten lead, or whose summary no longer stands."""
    ids = ids_of(Topic, course_id, [topic.number for topic in changes.topics])
    stored, due = load_wordings(ids.values()), {}
    for topic in changes.topics:
        was = stored.get(ids.get(topic.number, 0)) or Wording()
        head, old_head = ({p.text for p in each.keyphrases[:HEAD]} for each in (topic, was))
        quotes_a_lead = not set(topic.leads).isdisjoint(was.summary.sources)
        if not quotes_a_lead or head != old_head or _label(topic) != was.label.text:
            due[topic.number] = topic
    topics = engine.report.topics.values()
    return [t for t in topics if t.number in due or not rewritten.isdisjoint(t.leads)]


def _scored(
    topic: TopicState, leads: Mapping[int, Lead], *, is_broad: bool
) -> Iterator[tuple[float, Phrase]]:
    """Score those of the leads' passages that are about a topic as a whole."""
    earliest = filter(leads.__contains__, topic.earliest)
    introduction = next((pk for pk in earliest if _introduces(leads[pk], _label(topic))), None)
    for pk in filter(leads.__contains__, topic.leads):
        lead = leads[pk]
        texts = (_label(topic), lead.title, *(phrase.text for phrase in topic.keyphrases))
        label, title, *phrases = (content_stems(text, lead.language) for text in texts)
        weight = WEIGHTS.get(lead.kind, 1) * (1 + _share(label, title) / 2)
        weight *= FIRST_TAUGHT if pk in topic.earliest[:1] else 1
        for at, passage in enumerate(lead.passages, 1):
            score, naming = weight * passage.weight, passage.naming(label)
            if pk == introduction:
                yield score * INTRODUCTION * (2 + naming) / at, Phrase(passage.text, (pk,))
            elif _is_about(passage, label, is_broad=is_broad):
                score *= naming + passage.mentions(phrases) / 2
                if score >= LEAST_SCORE:
                    yield score, Phrase(passage.text, (pk,))


def _is_about(passage: Passage, label: Sequence[str], *, is_broad: bool) -> bool:
    """Whether a passage names a label. It must open with a broad one, which many only mention."""
    if is_broad:
        return _share(label, passage.stems) >= NAMED_IF_BROAD and passage.stems[0] in label
    return _share(label, passage.stems) >= NAMED


def _introduces(lead: Lead, label: str) -> bool:
    """Whether a resource's title is the label, with at most such words as "Introduction to"."""
    wanted, title = (content_stems(text, lead.language) for text in (label, lead.title))
    others = [w for w in lead.title.split() if set(content_stems(w, lead.language)) - {*wanted}]
    return _share(wanted, title) == 1 and not read_name(" ".join(others)).subject


def _share(wanted: Sequence[str], stems: Sequence[str]) -> float:
    return sum(stem in stems for stem in wanted) / max(1, len(wanted))


def _label(topic: TopicState) -> str:
    return topic.label.text if topic.label else ""


def load_sources(ids: Iterable[int]) -> Iterator[tuple[int, Source]]:
    """Load resources, each with the subject that its title names, or else that its section does."""
    rows = Resource.objects.values_list("pk", "title", "kind", "section")
    described = {pk: rest for pk, *rest in filter_in(rows, pk__in=ids)}
    for pk, blocks in load_blocks(described):
        title, kind, section = described[pk]
        names = (split_title(title, blocks, kind)[1], *section[-1:])
        subject = next(filter(None, (read_name(name).subject for name in names)), "")
        yield pk, Source(subject, kind, blocks)
