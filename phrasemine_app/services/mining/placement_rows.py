"""Write the placements and overlaps that an update changed."""

from phrasemine_app.engine.contract.changes import ResourceState
from phrasemine_app.models import Definition, Mention, Overlap, Placement, Topic
from phrasemine_app.models.bulk import delete_rows, filter_in, insert_rows, update_rows
from phrasemine_app.services.mining.computing import Outcome
from phrasemine_app.services.mining.numbers import ids_of, surviving
from phrasemine_app.services.texts import explanations
from phrasemine_app.services.topics import tree

_POSITION = ["topic", "centrality", "related", "duplicate_of"]


def store_placements(course_id: int, outcome: Outcome) -> set[int]:
    """Write an outcome's placements, and return the topics whose members have changed."""
    changes, summaries = outcome.changes, outcome.quotations.resource_summaries
    states = {state.id: state for state in changes.resources}
    listed = {*states, *changes.keyphrases, *outcome.entered}
    removed = set(changes.removed) - listed
    if outcome.whole:
        placed = Placement.objects.filter(course=course_id).values_list("pk", flat=True)
        removed |= set(placed) - listed
    touched = _remove(removed)

    present = surviving([*listed, *(state.duplicate_of for state in states.values())])
    placed_now = Placement.objects.values_list("pk", "topic")
    homes = dict(filter_in(placed_now, pk__in={*listed, *summaries}))
    numbers = (number for state in states.values() for number in (state.home, *state.also))
    topics = ids_of(Topic, course_id, numbers)
    added, moved = [], []
    for pk in sorted(listed & present):
        if pk in homes and pk not in states:
            continue
        state = states.get(pk) or ResourceState(pk, None)
        home = topics.get(state.home)
        original = state.duplicate_of if state.duplicate_of in present else None
        position = (home, state.centrality, state.related, original)
        if pk in homes:
            moved.append((*position, pk))
        else:
            added.append((pk, *position, changes.keyphrases.get(pk, ()), summaries.get(pk, "")))
        if outcome.whole or home != homes.get(pk):
            touched |= {topic for topic in (home, homes.get(pk)) if topic is not None}
    insert_rows(
        Placement, ["resource", *_POSITION, "keyphrases", "summary"], added, course=course_id
    )
    update_rows(Placement, _POSITION, moved)
    explanations.renew({*states, *outcome.entered})
    rephrased = [(phrases, pk) for pk, phrases in changes.keyphrases.items() if pk in homes]
    update_rows(Placement, ["keyphrases"], rephrased)
    update_rows(Placement, ["summary"], [(s, pk) for pk, s in summaries.items() if pk in homes])

    delete_rows(Overlap, resource__in=states.keys() & homes.keys())
    overlaps = [(pk, topics[n]) for pk in states.keys() & present for n in states[pk].also]
    insert_rows(Overlap, ["resource", "topic"], overlaps)
    return touched


def _remove(resource_ids: set[int]) -> set[int]:
    homes = tree.homes_of(resource_ids)
    for model in (Placement, Overlap, Mention, Definition):
        delete_rows(model, resource__in=resource_ids)
    return homes
