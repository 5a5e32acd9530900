"""Suggest what a learner might open next, and say why."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from heapq import nlargest
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from phrasemine_app.engine.learners.interests import STATED, weigh
from phrasemine_app.models import Activity, Interest, Learner, Resource, Topic
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer, prepared_for_viewer
from phrasemine_app.services.caching import cached_each
from phrasemine_app.services.learners.weighing import InterestWeights, Weighed, current_topic
from phrasemine_app.services.prepared import prepared

_SOURCES = 30
_CANDIDATES = 500
_GROUP_WEIGHT = 2.0
_SAME_REASON = 0.6
"""Each suggestion with the same reason as an earlier one counts for this much less."""


class Suggestion(NamedTuple):
    resource: Resource
    home: Topic | None
    reason: str


def suggestions(viewer: Viewer, limit: int = 5) -> list[Suggestion]:
    """Suggest resources, best first. Staff, and learners who opted out or are idle, get none."""
    learner = next(iter(_recorded(viewer)), None)
    if learner is None:
        return []
    weigher = InterestWeights(viewer.course, viewer.edition)
    [(_pk, weighed)] = weigher.weigh([learner.pk])
    seen = set(_seen(learner.pk))
    scores: dict[int, float] = defaultdict(float)
    reasons: dict[int, tuple[float, str]] = {}
    for reason, weight, resources in _candidates(viewer, learner, weighed, weigher):
        for rank, pk in enumerate(pk for pk in resources if pk not in seen):
            scores[pk] += (score := weight / (rank + 2))
            reasons[pk] = max(reasons.get(pk, (0, "")), (score, reason))

    best = nlargest(_CANDIDATES, scores, key=scores.__getitem__)
    removed = tuple(
        topic.path
        for interest in weighed.stated
        if interest.kind == Interest.Kind.REMOVED and (topic := current_topic(interest))
    )
    allowed = {
        pk
        for pk, (unit, *_parts) in selectors.topics.placed(viewer, best).items()
        if unit.id == pk and not (unit.is_duplicate or unit.path.startswith(removed))
    }
    given: Counter[str] = Counter()
    for pk in filter(allowed.__contains__, best):
        scores[pk] *= _SAME_REASON ** given[reasons[pk][1]]
        given[reasons[pk][1]] += 1
    chosen = nlargest(limit, sorted(allowed), key=scores.__getitem__)
    fetch = partial(selectors.topics.placements_by_id, viewer)
    found = cached_each(viewer, "placements", chosen, fetch)
    rows = selectors.resources.with_homes(
        viewer, (found[pk].resource for pk in chosen if pk in found)
    )
    return [Suggestion(resource, home, reasons[resource.pk][1]) for resource, home in rows]


@prepared_for_viewer
def _recorded(viewer: Viewer) -> QuerySet[Learner]:
    learner = viewer.own_learner().filter(opted_out=False)
    return learner.select_related("group").only("group__favourites")


@prepared
def _seen(learner: int) -> QuerySet[Activity, int]:
    return Activity.objects.filter(learner=learner).values_list("resource", flat=True)


def _candidates(
    viewer: Viewer, learner: Learner, weighed: Weighed, weigher: InterestWeights
) -> Iterator[tuple[str, float, list[int]]]:
    """Yield each reason to suggest, with its weight and its resources, the best first."""
    because = {
        Activity.Kind.VIEW: _("Like “%(title)s”, which you opened"),
        Activity.Kind.COMPLETE: _("Like “%(title)s”, which you finished"),
        Activity.Kind.BOOKMARK: _("Like “%(title)s”, which you bookmarked"),
    }
    did = {signal[:2] for signal in weighed.signals}
    weights = weigh(weighed.signals)
    strongest = nlargest(_SOURCES, weights, key=weights.__getitem__)
    for pk, (title, related) in sorted(selectors.resources.nearest(viewer, strongest).items()):
        kind = next(kind for kind in reversed(because) if (pk, kind) in did)
        yield because[kind] % {"title": title}, weights[pk], related
    for interest in weighed.stated:
        if interest.kind == Interest.Kind.TYPED:
            reason = _("Matches your interest “%(text)s”") % {"text": interest.text}
            yield reason, STATED, interest.matches
        elif interest.kind == Interest.Kind.FOLLOWED and (topic := current_topic(interest)):
            reason = _("In “%(topic)s”, which you follow") % {"topic": topic.title}
            yield reason, STATED, weigher.leading(topic)
    if learner.group:
        reason = _("Popular with learners who share your interests")
        yield reason, _GROUP_WEIGHT, learner.group.favourites
