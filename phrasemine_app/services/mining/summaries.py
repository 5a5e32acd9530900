"""Summaries of the resources and topics that an update has changed."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager

from phrasemine_app.engine.contract.changes import Changes, Phrase
from phrasemine_app.engine.text.summary import Subject, summarise, summarise_all
from phrasemine_app.models import Citation, ResourceText, Topic
from phrasemine_app.models.bulk import (
    select_rows,
    select_values,
)
from phrasemine_app.services.jobs.aside import aside
from phrasemine_app.services.mining.numbers import ids_of
from phrasemine_app.services.texts.store import load_blocks
from phrasemine_app.services.topics.phrases import NO_PHRASE, Wording, load_wordings

HEAD = 3
"""A topic's summary stands while its lead and this many of its first keyphrases do."""
TERSE = 40
"""Characters. A link's "Read this page." is too short, with no keyphrase, to describe a topic."""


def summarising_resources(
    changes: Changes, languages: Mapping[int, str]
) -> AbstractContextManager[Callable[[], dict[int, str]]]:
    """`languages` has the language of each resource that was added or edited."""
    subjects = {
        pk: Subject(packed, changes.keyphrases.get(pk, ()), languages[pk])
        for pk, packed in select_rows(ResourceText, ["pk", "packed_blocks"], pk__in=languages)
    }
    return aside(summarise_all, subjects, sum(len(s.packed_blocks) for s in subjects.values()))


def summarise_topics(
    course_id: int, changes: Changes, languages: Mapping[int, str], course_language: str
) -> dict[int, Phrase]:
    """New summaries by topic number, for those topics that need one."""
    ids = ids_of(Topic, course_id, [topic.number for topic in changes.topics])
    unreported = _led_by(languages)
    for number in (*(topic.number for topic in changes.topics), *changes.retired):
        unreported.pop(number, None)
    stored = load_wordings([*ids.values(), *unreported.values()])

    summaries = {}
    by_lead = defaultdict(list)
    for topic in changes.topics:
        was = stored.get(ids.get(topic.number, 0)) or Wording()
        phrases = [phrase.text for phrase in topic.keyphrases]
        same_head = set(phrases[:HEAD]) == {phrase.text for phrase in was.keyphrases[:HEAD]}
        if topic.lead is None:
            summaries[topic.number] = NO_PHRASE
        elif topic.lead in languages or was.summary.sources != (topic.lead,) or not same_head:
            summaries[topic.number] = NO_PHRASE  # unless the lead's text is still there
            by_lead[topic.lead].append((topic.number, phrases))
    for number, pk in unreported.items():
        for lead in stored[pk].summary.sources:
            by_lead[lead].append((number, [phrase.text for phrase in stored[pk].keyphrases]))
    for lead, blocks in load_blocks(by_lead):
        for number, phrases in by_lead[lead]:
            text = summarise(blocks, phrases, languages.get(lead, course_language))
            telling = len(text) > TERSE or any(phrase.lower() in text.lower() for phrase in phrases)
            summaries[number] = Phrase(text if telling else "", (lead,))
    return summaries


def _led_by(resources: Mapping[int, object]) -> dict[int, int]:
    """Ids by number of the topics whose summaries come from these resources."""
    citing = select_values(Citation, "topic", resource_id__in=resources) - {None}
    rows = select_rows(Topic, ["number", "pk", "summary_source"], pk__in=citing)
    return {number: pk for number, pk, lead in rows if lead in resources}
