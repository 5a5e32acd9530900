"""What instructors see of a course's groups. Sizes and labels follow the members as they stand."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from phrasemine_app.engine.learners.interests import Weights
from phrasemine_app.models import Group, Learner, Topic
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners.public_topics import PublicTopics, Theme, are_nested

_THEMES = 3
_KEYPHRASES = 6
_SECOND_IN_LABEL = 0.6


@dataclass
class GroupSummary:
    """A group as it is shown."""

    group: Group
    size: int
    totals: Weights
    """For each topic, the mean share of a member's interest at or below it."""
    themes: list[Theme]
    label: str = ""
    keyphrases: list[str] = field(default_factory=list)
    finer: list["GroupSummary"] = field(default_factory=list)


class Member(NamedTuple):
    learner: Learner
    shared: list[Topic]
    """The topics that they have in common with their group."""
    other: list[Topic]
    """Their interests beyond it."""


class Groups:
    """A course's groups as one viewer may see them. For a learner there are none."""

    def __init__(self, viewer: Viewer) -> None:
        self.viewer = viewer
        self.public = PublicTopics(viewer.course)

    @cached_property
    def by_number(self) -> dict[int, GroupSummary]:
        """The broad and the fine groups by number, largest first."""
        summaries = _summaries(self.public, self.viewer.groups(), self.viewer.learners())
        return {summary.group.number: summary for summary in summaries}

    @property
    def broad(self) -> list[GroupSummary]:
        return [each for each in self.by_number.values() if each.group.parent_id is None]

    @property
    def finest(self) -> list[GroupSummary]:
        return [each for each in self.by_number.values() if not each.finer]

    def learners(self, summary: GroupSummary) -> QuerySet[Learner]:
        inside = [each.group for each in summary.finer or [summary]]
        return self.viewer.learners().filter(group__in=inside)

    def ungrouped(self, *, active: bool) -> QuerySet[Learner]:
        """The learners who are like no group or, if not `active`, who have too little activity."""
        return self.viewer.learners().filter(group=None, active=active)

    def members(
        self, learners: Iterable[Learner], summary: GroupSummary | None = None
    ) -> list[Member]:
        """Pair learners with their shared and other topics. One who is not active has none."""
        members = []
        for learner in learners:
            mine = self.public.totals(learner.shares)
            ours = summary.totals if summary else {}
            common = {pk: min(share, ours[pk]) for pk, share in mine.items() if ours.get(pk)}
            shared = [theme.topic for theme in self.public.themes(common, 2)]
            own = [theme.topic for theme in self.public.themes(mine, _THEMES)]
            other = [t for t in own if not any(are_nested(t, topic) for topic in shared)]
            members.append(Member(learner, shared, other))
        return members


def own_group(viewer: Viewer) -> str | None:
    """Describe a learner's group by its topics, which says nothing of anyone in it."""
    learner = viewer.own_learner().exclude(group=None).select_related("group").first()
    if learner is None or learner.group is None or viewer.lapsed:
        return None
    members = Viewer(viewer.course, is_staff=True).learners().filter(group=learner.group)
    summaries = _summaries(PublicTopics(viewer.course), [learner.group], members)
    return summaries[0].label if summaries else None


def exported(viewer: Viewer) -> list[dict[str, Any]]:
    """The finest groups, with their learners' keys."""
    keys = defaultdict(list)
    for group, key in viewer.learners().exclude(group=None).values_list("group", "key"):
        keys[group].append(key)
    return [
        {"id": str(each.group.number), "label": each.label, "learners": keys[each.group.pk]}
        for each in (Groups(viewer).finest if keys else ())
    ]


def _summaries(
    public: PublicTopics, groups: Iterable[Group], learners: QuerySet[Learner]
) -> list[GroupSummary]:
    found = {group.pk: group for group in groups}
    sizes: Counter[int] = Counter()
    sums: dict[int, Weights] = {pk: defaultdict(float) for pk in found}

    def add(pk: int | None, size: int, shares: Iterable[tuple[int, float]]) -> None:
        if pk in found:
            sizes[pk] += size
            totals = sums[pk]
            for topic, share in shares:
                totals[topic] += share

    members = learners.exclude(group=None).order_by().values_list("group", "shares")
    for home, shares in members.iterator():
        add(home, 1, shares)
    for pk, size in list(sizes.items()):
        add(found[pk].parent_id, size, sums[pk].items())
    summaries = {}
    for pk in sorted(sizes, key=lambda pk: (-sizes[pk], found[pk].number)):
        totals = public.totals((topic, total / sizes[pk]) for topic, total in sums[pk].items())
        summaries[pk] = GroupSummary(found[pk], sizes[pk], totals, public.themes(totals, _THEMES))
    for summary in summaries.values():
        if parent := summaries.get(summary.group.parent_id or 0):
            parent.finer.append(summary)
    _label(list(summaries.values()), public)
    return list(summaries.values())


def _label(summaries: list[GroupSummary], public: PublicTopics) -> None:
    """Label the groups, distinctly among the finest and among the broad."""
    selectors.topics.with_keyphrases(
        {theme.topic for each in summaries for theme in each.themes}, _KEYPHRASES
    )
    finest: dict[str, GroupSummary] = {}
    broad: dict[str, GroupSummary] = {}
    for each in sorted(summaries, key=lambda each: (bool(each.finer), each.group.number)):
        least = _SECOND_IN_LABEL * each.themes[0].share if each.themes else 0
        main: list[Any] = [theme.topic for theme in each.themes[:2] if theme.share >= least]
        in_turn = chain.from_iterable(zip_longest(*(topic.phrases for topic in main)))
        each.keyphrases = list(dict.fromkeys(filter(None, in_turn)))[:_KEYPHRASES]
        taken = broad if each.finer else finest
        each.label = _distinct([topic.title for topic in main], each, taken, public)
        taken[each.label] = each
        if each.group.parent_id is None:
            broad[each.label] = each


def _distinct(
    titles: list[str], each: GroupSummary, taken: dict[str, GroupSummary], public: PublicTopics
) -> str:
    """Make a label that is not taken, by adding a distinguishing topic or the group's number."""
    label = " · ".join(titles)
    if rival := taken.get(label):
        lead = {pk: share - rival.totals.get(pk, 0) for pk, share in each.totals.items()}
        apart = public.themes({pk: more for pk, more in lead.items() if more > 0}, _THEMES)
        extra = [theme.topic.title for theme in apart if theme.topic.title not in titles]
        label = " · ".join([*titles[:1], *extra[:1]])
    if label and label not in taken:
        return label
    numbered = _("Group %(number)d") % {"number": each.group.number}
    return f"{label} ({numbered})" if label else numbered
