"""Write the topics that an update changed."""

from dataclasses import replace

from django.utils import timezone

from phrasemine_app.models import Topic, WithheldLabel
from phrasemine_app.models.bulk import delete_rows, filter_in, insert_rows, set_rows, update_rows
from phrasemine_app.models.topics import PHRASE_LENGTH, new_address
from phrasemine_app.services.mining.computing import Outcome
from phrasemine_app.services.mining.numbers import ids_of
from phrasemine_app.services.topics import tree
from phrasemine_app.services.topics.phrases import (
    NO_PHRASE,
    cite_topics,
    load_wordings,
    store_wordings,
)

_SHAPE = ["parent", "hidden", "retired", "successor"]
_FIELDS = [*_SHAPE, "name", "histogram", "changed"]


def store_topics(course_id: int, outcome: Outcome) -> bool:
    """Write an outcome's topics, and return whether the shape of the tree changed."""
    topics = {topic.number: topic for topic in outcome.changes.topics}
    summaries = outcome.quotations.topic_summaries
    retired = {n: successor for n, successor in outcome.changes.retired.items() if n not in topics}
    if outcome.whole:
        live = Topic.objects.filter(course=course_id, retired=False)
        unlisted = set(live.values_list("number", flat=True)) - topics.keys()
        retired = dict.fromkeys(unlisted) | retired
    parents = [topic.parent for topic in topics.values()]
    wanted = [*topics, *parents, *retired, *retired.values(), *summaries]
    ids = ids_of(Topic, course_id, wanted)
    if new := [number for number in topics if number not in ids]:
        rows = [(number, new_address()) for number in new]
        insert_rows(Topic, ["number", "address"], rows, course=course_id)
        ids |= ids_of(Topic, course_id, new)

    old = load_wordings(ids[number] for number in {*topics, *summaries})
    wordings = {pk: replace(wording) for pk, wording in old.items()}
    for number, summary in summaries.items():
        wordings[ids[number]].summary = summary
    described = [ids[number] for number in (*topics, *retired) if number in ids]
    before = filter_in(Topic.objects.values_list("pk", *_FIELDS), pk__in=described)
    stored = {row[0]: row[1:] for row in before}
    now, changed, reshaped = timezone.now(), [], bool(new or retired)
    for number, topic in topics.items():
        pk = ids[number]
        wording, was = wordings[pk], stored[pk]
        wording.label, wording.keyphrases = topic.label or NO_PHRASE, list(topic.keyphrases)
        wording.alternatives = list(topic.alternatives)
        shape = (ids.get(topic.parent), topic.hidden, False, None)
        moved = shape != was[: len(_SHAPE)]
        is_news = moved or was[-1] is None or wording.label.text != old[pk].label.text
        row = (
            *shape,
            topic.name[:PHRASE_LENGTH],
            list(topic.histogram),
            now if is_news else was[-1],
        )
        if row != was:
            changed.append((*row, pk))
        reshaped |= moved
        if was[_SHAPE.index("retired")]:
            set_rows(Topic, {"last_members": []}, pk=pk)
    update_rows(Topic, _FIELDS, changed)
    store_wordings(wordings, old)
    delete_rows(WithheldLabel, pk__in=described)
    last = outcome.changes.last_members
    update_rows(Topic, ["last_members"], [(last[n], ids[n]) for n in last if n in ids])
    if outcome.whole:
        # The others have just been cited.
        cite_topics({pk: w for pk, w in wordings.items() if w.sources == old[pk].sources})
    # An emptied topic leads to its parent. One that a merge has retired already keeps its way.
    tree.retire(
        {
            ids[number]: ids.get(successor) or stored[ids[number]][0] or stored[ids[number]][3]
            for number, successor in retired.items()
            if number in ids
        }
    )
    return reshaped
