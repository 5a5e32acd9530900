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
FIRST_TAUGHT, INTRODUCTION = 1.5, 4.0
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


def summarise_resources(changes: Changes, languages: Mapping[int, str]) -> dict[int, str]:
    """Summarise the added and edited resources, which `languages` lists with their languages."""
    return {
        pk: summarise(
            it.title, it.blocks, changes.keyphrases.get(pk, ()), languages[pk], spoken=it.spoken
        )
        for pk, it in _sources(languages)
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
    read = {
        pk: (
            source._replace(blocks=[]),
            passages(source.blocks, languages[pk], spoken=source.spoken),
        )
        for pk, source in _sources({lead for topic in due for lead in topic.leads})
    }
    broad = {topic.parent for topic in engine.report.topics.values()}
    offers = [
        (score, topic.number, Phrase(passage.text, (lead,)))
        for topic in due
        for lead in filter(read.__contains__, topic.leads)
        for score, passage in _scored(
            topic,
            lead,
            *read[lead],
            languages[lead],
            NAMED_IF_BROAD if topic.number in broad else NAMED,
        )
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
    topic: TopicState,
    lead: int,
    source: Source,
    found: list[Passage],
    language: str,
    least_named: float,
) -> Iterator[tuple[float, Passage]]:
    """Score those of a lead's passages that are about a topic as a whole."""
    label, title = (content_stems(text, language) for text in (_label(topic), source.title))
    phrases = [content_stems(phrase.text, language) for phrase in topic.keyphrases]
    weight, in_title = WEIGHTS.get(source.kind, 1), _share(label, title)
    if lead == topic.first_taught:
        # An introduction's title is the label, with at most such words as "Introduction to".
        others = [
            word for word in source.title.split() if set(content_stems(word, language)) - {*label}
        ]
        if in_title == 1 and not read_name(" ".join(others)).subject:
            for at, passage in enumerate(found, 1):
                yield (
                    INTRODUCTION * weight * passage.weight * (2 + passage.naming(label)) / at,
                    passage,
                )
            return
        weight *= FIRST_TAUGHT
    for passage in found:
        about = passage.naming(label) + passage.mentions(phrases) / 2
        score = weight * (1 + in_title / 2) * passage.weight * about
        if _share(label, passage.stems) >= least_named and score >= LEAST_SCORE:
            yield score, passage


def _share(wanted: Sequence[str], stems: Sequence[str]) -> float:
    return sum(stem in stems for stem in wanted) / max(1, len(wanted))


def _label(topic: TopicState) -> str:
    return topic.label.text if topic.label else ""


def _sources(ids: Iterable[int]) -> Iterator[tuple[int, Source]]:
    """Load resources, each with the subject that its title names, or else that its section does."""
    rows = Resource.objects.values_list("pk", "title", "kind", "section")
    described = {pk: rest for pk, *rest in filter_in(rows, pk__in=ids)}
    for pk, blocks in load_blocks(described):
        title, kind, section = described[pk]
        names = (split_title(title, blocks, kind)[1], *section[-1:])
        subject = next(filter(None, (read_name(name).subject for name in names)), "")
        yield pk, Source(subject, kind, blocks)
