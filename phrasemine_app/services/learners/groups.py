"""What instructors see of a course's groups. Sizes and labels follow the course as it stands."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from phrasemine_app.engine.learners.interests import Evidence, Weights
from phrasemine_app.models import Group, Learner, Resource, Topic
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners.public_topics import PublicTopics, Theme, are_nested

_THEMES = 3
_KEYPHRASES = 6
_SECOND_IN_LABEL = 0.6
_NAMEABLE = 0.5
"""The share of a group's subject that must lie in visible topics for those to name it."""


class Finding(NamedTuple):
    """A resource that a group opens far more than the rest of the class does."""

    resource: Resource
    evidence: Evidence


@dataclass
class GroupSummary:
    """A group as it is shown."""

    group: Group
    size: int
    totals: Weights
    """For each topic, the mean share of a member's interest at or below it."""
    themes: list[Theme]
    """The topics of what its members choose beyond the rest of the class, which name it."""
    overall: Evidence | None = None
    """For all the resources of its interest together. A broad group has none."""
    findings: list[Finding] = field(default_factory=list)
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
        _add_evidence(summaries, self.public)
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
        """The learners with no shared interest or, if not `active`, with too little activity."""
        return self.viewer.learners().filter(group=None, active=active)

    def members(
        self, learners: Iterable[Learner], summary: GroupSummary | None = None
    ) -> list[Member]:
        """Pair learners with their shared and other topics. One who is not active has none."""
        members = []
        for learner in learners:
            mine = self.public.totals(learner.shares)
            ours = summary.totals if summary and summary.themes else {}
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
    subjects: dict[int, Weights] = {pk: defaultdict(float) for pk in found}
    members = learners.exclude(group=None).order_by().values_list("group", "shares")
    for home, shares in members.iterator():
        if home in found:
            sizes[home] += 1
            _add(sums[home], shares)
    homes = public.homes({pk for group in found.values() for pk, _ in group.subject})
    for pk, size in list(sizes.items()):
        _add(subjects[pk], ((homes.get(r) or 0, size * share) for r, share in found[pk].subject))
        if (broad := found[pk].parent_id) in found:
            sizes[broad] += size
            _add(sums[broad], sums[pk].items())
            _add(subjects[broad], subjects[pk].items())
    summaries = {}
    for pk in sorted(sizes, key=lambda pk: (-sizes[pk], found[pk].number)):
        totals, subject = (
            public.totals((topic, total / sizes[pk]) for topic, total in each[pk].items())
            for each in (sums, subjects)
        )
        # Or else the stray clicks that are left of a hidden subject would name it.
        is_nameable = sum(subject.get(top.pk, 0) for top in public.tops) >= _NAMEABLE
        themes = public.themes(subject, _THEMES) if is_nameable else []
        summaries[pk] = GroupSummary(found[pk], sizes[pk], totals, themes)
    for summary in summaries.values():
        if parent := summaries.get(summary.group.parent_id or 0):
            parent.finer.append(summary)
    _label(list(summaries.values()), public)
    return list(summaries.values())


def _add(totals: Weights, shares: Iterable[tuple[int, float]]) -> None:
    for topic, share in shares:
        totals[topic] += share


def _add_evidence(summaries: list[GroupSummary], public: PublicTopics) -> None:
    """Give each group its evidence, less any resource that has been withdrawn since."""
    rows = {each.group.pk: [*map(Evidence._make, each.group.evidence)] for each in summaries}
    ids = {row.resource for some in rows.values() for row in some if row.resource}
    titled = public.viewer.resources().only("title", "key", "course", "host_url")
    resources = {each.pk: each for each in filter_in(titled, pk__in=ids)}
    for each in summaries:
        each.overall, rest = next(iter(rows[each.group.pk]), None), rows[each.group.pk][1:]
        each.findings = [
            Finding(resources[row.resource], row) for row in rest if row.resource in resources
        ]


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
