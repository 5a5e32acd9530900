"""Choose the summaries of topics, from the passages that their leading resources offer."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from phrasemine_app.engine.contract.changes import Changes, Phrase, TopicState
from phrasemine_app.engine.outline.names import read_name
from phrasemine_app.engine.pipeline import Engine
from phrasemine_app.engine.text.summary import Passage
from phrasemine_app.engine.text.words import content_stems
from phrasemine_app.models import Resource, Topic
from phrasemine_app.services.mining.numbers import ids_of
from phrasemine_app.services.topics.phrases import Wording, load_wordings

HEAD = 3
"""A topic's summary stands while its label, its source and this many of its keyphrases do."""
WEIGHTS: dict[str, float] = {Resource.Kind.SLIDES: 0.4, Resource.Kind.CAPTIONS: 0.25}
"""Prose, which has the weight 1, reads better than these."""
FIRST_TAUGHT, INTRODUCTION = 1.5, 3.0
NAMED, NAMED_IF_BROAD = 0.5, 0.75
"""The share of a label's words that a passage must hold, unless it is from the introduction."""
LEAST_SCORE = 0.4


class Lead(NamedTuple):
    """What a resource has to offer a topic's summary."""

    title: str
    kind: str
    language: str
    passages: list[Passage]


def summarise_topics(
    course_id: int, engine: Engine, due: Sequence[TopicState], leads: Mapping[int, Lead]
) -> dict[int, Phrase]:
    """Write summaries for these topics, by their numbers. No two of a course get the same."""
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


def outdated(course_id: int, changes: Changes) -> set[int]:
    """Return the numbers of the changed topics whose summary no longer stands."""
    ids = ids_of(Topic, course_id, [topic.number for topic in changes.topics])
    stored, due = load_wordings(ids.values()), set()
    for topic in changes.topics:
        was = stored.get(ids.get(topic.number, 0)) or Wording()
        head, old_head = ({p.text for p in each.keyphrases[:HEAD]} for each in (topic, was))
        quotes_a_lead = not set(topic.leads).isdisjoint(was.summary.sources)
        if not quotes_a_lead or head != old_head or _label(topic) != was.label.text:
            due.add(topic.number)
    return due


def _scored(
    topic: TopicState, leads: Mapping[int, Lead], *, is_broad: bool
) -> Iterator[tuple[float, Phrase]]:
    """Score those of the leads' passages that are about a topic as a whole."""
    earliest = filter(leads.__contains__, topic.earliest)
    introduction = next((pk for pk in earliest if _introduces(leads[pk], _label(topic))), None)
    texts = (_label(topic), *(phrase.text for phrase in topic.keyphrases))
    stems_in = cache(lambda language: [content_stems(text, language) for text in texts])
    for pk in filter(leads.__contains__, topic.leads):
        lead = leads[pk]
        (label, *phrases), title = stems_in(lead.language), content_stems(lead.title, lead.language)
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
