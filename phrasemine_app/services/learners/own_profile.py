"""A learner's own profile: read it in plain words, and add to it or take from it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from phrasemine_app.models import Activity, Course, Interest, Learner, Placement, Topic
from phrasemine_app.models.fields import storable
from phrasemine_app.models.learners import INTEREST_LENGTH
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer, prepared_for_viewer
from phrasemine_app.services.learners import roster, schedule
from phrasemine_app.services.learners.public_topics import PublicTopics, are_nested
from phrasemine_app.services.learners.weighing import InterestWeights, Weighed, current_topic
from phrasemine_app.services.search import search
from phrasemine_app.services.selectors.topics import Branch

Kind = Interest.Kind
MOST_TYPED, MOST_TO_PICK = 20, 36
THEMES = 6
_MATCHES, _CLOSE_TO_BEST = 6, 0.5


@dataclass(frozen=True)
class TopicInterest:
    """One interest, and why the learner is thought to have it."""

    topic: Topic
    """With its `phrases`."""
    share: float
    opened: int
    done: int
    bookmarked: int
    followed: bool
    followed_near: list[Topic]
    """The topics inside it, or around it, that they follow."""
    typed: list[str]


@dataclass(frozen=True)
class Profile:
    opted_out: bool = False
    active: bool = False
    """There is enough to go by for a group."""
    interests: list[TopicInterest] = field(default_factory=list)
    followed: list[Topic] = field(default_factory=list)
    removed: list[Topic] = field(default_factory=list)
    typed: list[Interest] = field(default_factory=list)
    """Each with `matches` cut to those that may be seen."""


def profile(viewer: Viewer) -> Profile:
    """Work out the viewer's profile as of this moment, without waiting for a worker."""
    learner = viewer.own_learner().first() or next(iter(roster.own_rows(viewer)), None)
    if learner is None or learner.opted_out:
        return Profile(opted_out=learner is not None)
    if viewer.lapsed:  # no topic may be shown
        return Profile(typed=list(learner.interests.filter(kind=Kind.TYPED)))
    weigher, public = InterestWeights(viewer.course), PublicTopics(viewer.course)
    [(_pk, weighed)] = weigher.weigh([learner.pk])
    themes = public.themes(public.totals(weigher.shares(weighed.weights)), THEMES)
    selectors.topics.with_keyphrases([theme.topic for theme in themes], 6)

    def stated(kind: str) -> list[Topic]:
        topics = (current_topic(each) for each in weighed.stated if each.kind == kind)
        return list(dict.fromkeys(t for t in topics if t and t.pk in public.topics))

    followed = stated(Kind.FOLLOWED)
    typed = [each for each in weighed.stated if each.kind == Kind.TYPED]
    for interest in typed:
        interest.matches = weigher.units(interest.matches)
    interests = [_topic_interest(*theme, weighed, weigher, followed) for theme in themes]
    interests.sort(key=lambda interest: -interest.share)
    return Profile(False, weighed.active, interests, followed, stated(Kind.REMOVED), typed)


def follows(viewer: Viewer, topic: Topic) -> bool | None:
    """Whether the viewer follows a topic, or None if nothing is recorded of them."""
    if not viewer.learns:
        return None
    row = next(iter(_following(viewer, [topic.pk], [*topic.ancestor_ids, topic.pk])), None)
    return None if row and row[0] else bool(row and row[1])


def unread(viewer: Viewer, placements: QuerySet[Placement]) -> QuerySet[Placement]:
    """Keep the placements that the viewer has not opened, bookmarked or done."""
    mine = Activity.objects.filter(learner__in=viewer.own_learner(), resource=OuterRef("pk"))
    return placements.exclude(Exists(mine))


@transaction.atomic
def set_stance(viewer: Viewer, topic: Topic, kind: str | None) -> None:
    """Follow a topic, remove it from the viewer's interests or, with no `kind`, undo either.

    Nothing in a removed topic is counted, suggested or followed until the removal is undone.
    """
    if learner := roster.recording_learner(viewer):
        stances = learner.interests.filter(_about([topic.pk]))
        was_removed = stances.filter(kind=Kind.REMOVED).delete()[0]
        if kind == Kind.FOLLOWED or not (kind or was_removed):
            stances.delete()
        if kind:
            learner.interests.create(kind=kind, topic=topic)
        schedule.changed(viewer.course.pk, [learner.pk])


@transaction.atomic
def follow_all(viewer: Viewer, topics: Iterable[Topic]) -> None:
    """Follow several topics in one step."""
    for topic in topics:
        set_stance(viewer, topic, Kind.FOLLOWED)


def may_pick(viewer: Viewer) -> bool:
    """Whether to offer the viewer topics to follow, as to a learner who has stated no interest."""
    return viewer.learns and not _past_picking(viewer)


def topics_to_pick(viewer: Viewer, tops: list[Topic]) -> list[Branch]:
    """List the topics to offer: the top ones, and theirs if they are few."""
    below = list(viewer.topics().filter(parent__in=tops)[: MOST_TO_PICK + 1])
    below = below if len(tops) + len(below) <= MOST_TO_PICK else []
    return [Branch(top, [t for t in below if t.parent_id == top.pk]) for top in tops]


@transaction.atomic
def add_interest(viewer: Viewer, text: str) -> Interest | None:
    """Add an interest in the learner's words. Raises `ValidationError` for none, or too many."""
    text = " ".join(storable(text).split())
    if not 0 < len(text) <= INTEREST_LENGTH:
        message = _("Type a few words, of %(most)d characters at most.")
        raise ValidationError(message % {"most": INTEREST_LENGTH})
    if not (learner := roster.recording_learner(viewer)):
        return None
    typed = list(learner.interests.filter(kind=Kind.TYPED))
    for interest in typed:
        if interest.text.casefold() == text.casefold():
            return interest
    if len(typed) >= MOST_TYPED:
        raise ValidationError(
            _("You have typed %(most)d. Remove one first.") % {"most": MOST_TYPED}
        )
    schedule.changed(viewer.course.pk, [learner.pk])
    matches = matching(viewer.course, text)
    return learner.interests.create(kind=Kind.TYPED, text=text, matches=matches)


@transaction.atomic
def delete_interest(viewer: Viewer, pk: int) -> None:
    """Delete an interest that the viewer typed."""
    if learner := roster.recording_learner(viewer):
        learner.interests.filter(pk=pk, kind=Kind.TYPED).delete()
        schedule.changed(viewer.course.pk, [learner.pk])


def matching(course: Course, text: str) -> list[int]:
    """Ids of the resources that best match a typed interest, among those that all may see."""
    ranked = search(Viewer(course), text, by_meaning=False).ranked[:_MATCHES]
    return [each.id for each in ranked if each.score >= _CLOSE_TO_BEST * ranked[0].score]


@prepared_for_viewer
def _following(viewer: Viewer, topic: list[int], path: list[int]) -> QuerySet[Learner, Any]:
    """Whether they opted out, and whether they follow a topic that no later removal covers."""
    later = Interest.objects.filter(learner=OuterRef("learner"), pk__gt=OuterRef("pk"))
    removed = later.filter(_about(path), kind=Kind.REMOVED)
    mine = Interest.objects.filter(_about(topic), learner=OuterRef("pk"), kind=Kind.FOLLOWED)
    return viewer.own_learner().values_list("opted_out", Exists(mine.exclude(Exists(removed))))


@prepared_for_viewer
def _past_picking(viewer: Viewer) -> QuerySet[Learner, Any]:
    stated = Exists(Interest.objects.filter(learner=OuterRef("pk")))
    return viewer.own_learner().filter(stated | Q(opted_out=True)).values_list("pk")


def _about(topic_ids: Collection[int]) -> Q:
    return Q(topic__in=topic_ids) | Q(topic__retired=True, topic__successor__in=topic_ids)


def _topic_interest(
    topic: Topic, share: float, weighed: Weighed, weigher: InterestWeights, followed: list[Topic]
) -> TopicInterest:
    def inside(resources: list[int]) -> bool:
        return any(weigher.path(unit).startswith(topic.path) for unit in weigher.units(resources))

    kinds = [kind for pk, kind in {signal[:2] for signal in weighed.signals} if inside([pk])]
    return TopicInterest(
        topic,
        share,
        opened=kinds.count(Activity.Kind.VIEW),
        done=kinds.count(Activity.Kind.COMPLETE),
        bookmarked=kinds.count(Activity.Kind.BOOKMARK),
        followed=topic in followed,
        followed_near=[each for each in followed if each != topic and are_nested(topic, each)],
        typed=[each.text for each in weighed.stated if each.text and inside(each.matches)],
    )
