"""Summarise the resources and topics that an update has changed."""

from collections import defaultdict
from collections.abc import Mapping

from phrasemine_app.engine.contract.changes import Changes, Phrase
from phrasemine_app.engine.text.summary import summarise
from phrasemine_app.models import Citation, Topic
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.services.mining.numbers import ids_of
from phrasemine_app.services.texts.store import load_blocks
from phrasemine_app.services.topics.phrases import NO_PHRASE, Wording, load_wordings

HEAD = 3
"""A topic's summary stands while its lead and this many of its first keyphrases do."""
TERSE = 40
"""Characters. A link's "Read this page." is too short, with no keyphrase, to describe a topic."""


def summarise_resources(changes: Changes, languages: Mapping[int, str]) -> dict[int, str]:
    """Summarise the added and edited resources, which `languages` lists with their languages."""
    return {
        pk: summarise(blocks, changes.keyphrases.get(pk, ()), languages[pk])
        for pk, blocks in load_blocks(languages)
    }


def summarise_topics(
    course_id: int, changes: Changes, languages: Mapping[int, str], course_language: str
) -> dict[int, Phrase]:
    """Write new summaries, by topic number, for the topics that need one."""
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
            informative = len(text) > TERSE or any(
                phrase.lower() in text.lower() for phrase in phrases
            )
            summaries[number] = Phrase(text if informative else "", (lead,))
    return summaries


def _led_by(resources: Mapping[int, object]) -> dict[int, int]:
    """Ids by number of the topics whose summaries come from these resources."""
    cited = Citation.objects.exclude(topic=None).values_list("topic", flat=True)
    citing = filter_in(cited, resource_id__in=resources)
    rows = filter_in(Topic.objects.values_list("number", "pk", "summary_source"), pk__in=citing)
    return {number: pk for number, pk, lead in rows if lead in resources}
