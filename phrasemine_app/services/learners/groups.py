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
from phrasemine_app.services.learners.subjects import Subjects, Theme, in_line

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
        self.subjects = Subjects(viewer.course)

    @cached_property
    def by_number(self) -> dict[int, GroupSummary]:
        """Broad and fine, largest first."""
        portraits = _portraits(self.subjects, self.viewer.groups(), self.viewer.learners())
        return {portrait.group.number: portrait for portrait in portraits}

    @property
    def broad(self) -> list[GroupSummary]:
        return [each for each in self.by_number.values() if each.group.parent_id is None]

    @property
    def finest(self) -> list[GroupSummary]:
        return [each for each in self.by_number.values() if not each.finer]

    def learners(self, portrait: GroupSummary) -> QuerySet[Learner]:
        inside = [each.group for each in portrait.finer or [portrait]]
        return self.viewer.learners().filter(group__in=inside)

    def ungrouped(self, *, active: bool) -> QuerySet[Learner]:
        """Those who are like no group or, if not `active`, those with too little activity."""
        return self.viewer.learners().filter(group=None, active=active)

    def members(
        self, learners: Iterable[Learner], portrait: GroupSummary | None = None
    ) -> list[Member]:
        """With what each shares with the group. One click is a log and no interest, so it is kept
        back: a learner with too little activity has no topics here."""
        members = []
        for learner in learners:
            mine = self.subjects.totals(learner.shares)
            ours = portrait.totals if portrait else {}
            common = {pk: min(share, ours[pk]) for pk, share in mine.items() if ours.get(pk)}
            shared = [theme.topic for theme in self.subjects.themes(common, 2)]
            own = [theme.topic for theme in self.subjects.themes(mine, _THEMES)]
            other = [t for t in own if not any(in_line(t, topic) for topic in shared)]
            members.append(Member(learner, shared, other))
        return members


def own_group(viewer: Viewer) -> str | None:
    """What a learner's group is about. It is told in topics, and says nothing of anyone in it."""
    learner = viewer.own_learner().exclude(group=None).select_related("group").first()
    if learner is None or learner.group is None:
        return None
    members = Viewer(viewer.course, is_staff=True).learners().filter(group=learner.group)
    portraits = _portraits(Subjects(viewer.course), [learner.group], members)
    return portraits[0].label if portraits else None


def exported(viewer: Viewer) -> list[dict[str, Any]]:
    """The finest groups, with their learners' keys."""
    keys = defaultdict(list)
    for group, key in viewer.learners().exclude(group=None).values_list("group", "key"):
        keys[group].append(key)
    return [
        {"id": str(each.group.number), "label": each.label, "learners": keys[each.group.pk]}
        for each in (Groups(viewer).finest if keys else ())
    ]


def _portraits(
    subjects: Subjects, groups: Iterable[Group], learners: QuerySet[Learner]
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
    portraits = {}
    for pk in sorted(sizes, key=lambda pk: (-sizes[pk], found[pk].number)):
        totals = subjects.totals((topic, total / sizes[pk]) for topic, total in sums[pk].items())
        portraits[pk] = GroupSummary(found[pk], sizes[pk], totals, subjects.themes(totals, _THEMES))
    for portrait in portraits.values():
        if parent := portraits.get(portrait.group.parent_id or 0):
            parent.finer.append(portrait)
    _label(list(portraits.values()), subjects)
    return list(portraits.values())


def _label(portraits: list[GroupSummary], subjects: Subjects) -> None:
    """Labels differ among the finest groups, and among the broad. The oldest has first claim."""
    selectors.topics.with_keyphrases(
        {theme.topic for each in portraits for theme in each.themes}, _KEYPHRASES
    )
    finest: dict[str, GroupSummary] = {}
    broad: dict[str, GroupSummary] = {}
    for each in sorted(portraits, key=lambda each: (bool(each.finer), each.group.number)):
        least = _SECOND_IN_LABEL * each.themes[0].share if each.themes else 0
        main: list[Any] = [theme.topic for theme in each.themes[:2] if theme.share >= least]
        in_turn = chain.from_iterable(zip_longest(*(topic.phrases for topic in main)))
        each.keyphrases = list(dict.fromkeys(filter(None, in_turn)))[:_KEYPHRASES]
        taken = broad if each.finer else finest
        each.label = _distinct([topic.title for topic in main], each, taken, subjects)
        taken[each.label] = each
        if each.group.parent_id is None:
            broad[each.label] = each


def _distinct(
    titles: list[str], each: GroupSummary, taken: dict[str, GroupSummary], subjects: Subjects
) -> str:
    """A label that is taken gains the topic that sets this group apart, or else its number."""
    label = " · ".join(titles)
    if rival := taken.get(label):
        lead = {pk: share - rival.totals.get(pk, 0) for pk, share in each.totals.items()}
        apart = subjects.themes({pk: more for pk, more in lead.items() if more > 0}, _THEMES)
        extra = [theme.topic.title for theme in apart if theme.topic.title not in titles]
        label = " · ".join([*titles[:1], *extra[:1]])
    if label and label not in taken:
        return label
    numbered = _("Group %(number)d") % {"number": each.group.number}
    return f"{label} ({numbered})" if label else numbered
