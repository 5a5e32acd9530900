"""Finds the interests that several learners share, on evidence that chance would not give.

Coursework is set aside, and what learners chose is clustered by co-reading. A cluster is an
interest if the class's activity is far less likely without it. Since clusters are fitted to the
same choices that test them, they are also sought in choices that are drawn at random, and must beat
the best there.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from phrasemine_app.engine.learners import co_reading, coursework
from phrasemine_app.engine.learners.co_reading import Likeness
from phrasemine_app.engine.learners.likelihood import Choices, Diligence
from phrasemine_app.engine.learners.mixture import Mixture
from phrasemine_app.engine.learners.opens import Opens, alike, pair
from phrasemine_app.engine.structures.arrays import Bools, Floats, Ints, Sparse, sample

FEWEST_MEMBERS = 3

_CLICK = 0.25
"""A lighter weight is a share of a followed topic or of a book, and no choice of that resource."""
_AGAIN = 0.6
"""Choosing a resource on n days counts as n to this power."""
_SAMPLE, _MOST_CLUSTERS = 3000, 300
_IDLE_CHOICES = 0.5
"""Each learner is taken to have made this many more choices, wherever the class reads."""
_ONE_STRAY = 1.4
"""One who does coursework must choose more than this in an interest to be said to share it."""
_DOUBT = 10.0
_MERGE_COST, _MERGE_TRIES, _MOST_MERGES = 3.0, 3, 20
_BEYOND_RANDOM = 1.25
_UNDATED = 3.0
"""With no dates, followers must open an interest so many times as often as their peers."""
_MISFIT = 0.6
"""Some coursework always passes for choice. An interest needs this many more nats, times the square
root of the number of learners who do coursework."""


class Activity(NamedTuple):
    """What a class has done."""

    opens: Opens
    bookmarks: Opens
    stated: Choices
    """Follows and typed interests, shared among their resources."""
    active: Bools
    """For each learner, whether they have done enough to be grouped."""


class Interests(NamedTuple):
    cluster: Ints
    """For each resource."""
    main: Ints
    """For each learner, the cluster that is their interest, or -1."""
    chosen: Sparse
    """(learners, resources): their own choices, and any notable surplus of coursework."""
    own: Sparse
    """The same, without the surplus."""


def find(activity: Activity, likeness: Likeness, topics: Ints) -> Interests:
    """Find each learner's main interest. `topics` has each resource's, numbered from 0."""
    beyond = _BeyondCoursework(activity, topics)
    cluster = _clusters(beyond.chosen, likeness, topics)
    cluster, mixture = _widened(cluster, beyond)
    margin = _MISFIT * np.sqrt(np.count_nonzero(beyond.is_follower & activity.active))
    if mixture.keep_proven(margin):
        mixture.keep_proven(margin, _BEYOND_RANDOM * _best_at_random(beyond, likeness, topics))
    inside = (beyond.chosen @ co_reading.membership(cluster)).toarray()
    touched = inside > _ONE_STRAY * beyond.is_follower[:, None]
    main = np.full(len(activity.active), -1)
    main[activity.active] = mixture.likeliest(touched[activity.active])
    # A popular interest's own readers made its resources look like anyone's choice.
    again = beyond.mixture_given(cluster, main)
    again.keep(mixture.clusters)
    main[activity.active] = again.likeliest(touched[activity.active])
    if not coursework.has_dates(activity.opens):
        main[_only_thorough(activity, cluster, main, beyond.is_follower)] = -1
    main[np.bincount(main + 1)[main + 1] < FEWEST_MEMBERS] = -1
    return Interests(cluster, main, beyond.chosen, beyond.choices.matrix())


class _BeyondCoursework:
    """What learners did beyond their coursework, and what chance would have had them do."""

    def __init__(self, activity: Activity, topics: Ints) -> None:
        opens, bookmarks, stated, self.active = activity
        work = coursework.find(opens, topics)
        self._opens, self._points = opens, (opens.day // 7, opens.progress())
        self._own = np.flatnonzero(~work.is_coursework & self.active[opens.learner])
        own = opens.only(self._own)
        weight = alike(pair(own.learner, own.resource)) ** (_AGAIN - 1)
        # Several new resources in a week, among those that they had passed, may be catching up.
        behind = opens.firsts()[self._own] & work.covers(own)
        weight[behind] /= alike(pair(own.learner, own.day // 7)[behind])
        self.choices = Choices(
            np.append(own.learner, stated.learner),
            np.append(own.resource, stated.resource),
            np.append(weight, stated.weight),
            opens.shape,
        )
        """Those that have a day come first."""
        self.is_follower = np.bincount(work.done.learner, minlength=opens.shape[0]) > 0
        """For each learner, whether they have done any coursework."""
        self._diligences = [
            Diligence(done, work)
            for done in (work.done, bookmarks)
            if len(done.day) and len(work.done.day)
        ]
        self.chosen = self.choices.matrix()
        for each in self._diligences:
            self.chosen += each.notable(_most_chosen(topics, opens.counts())).counts()

        self.usual = self._likely(self.choices)
        """How likely each resource is as anyone's choice."""

    def mixture(self, cluster: Ints) -> Mixture:
        """Test some clusters. A choice says little if others at that point read the same one."""
        where, shares = cluster[self._opens.resource], _summed(self.usual, cluster)
        by_chance = shares[cluster[self.choices.resource]]
        dated = by_chance[: len(self._own)]
        for point in self._points:
            there = self._opens.share_of_others(point, where, shares[where], _DOUBT)
            np.maximum(dated, there[self._own], out=dated)
        return self._mixture(cluster, by_chance)

    def mixture_given(self, cluster: Ints, main: Ints) -> Mixture:
        """Weigh choices against the stray ones alone, which knowing learners' interests allows."""
        learner, resource, weight, _ = self.choices
        stray = self.choices._replace(weight=weight * (cluster[resource] != main[learner]))
        return self._mixture(cluster, _summed(self._likely(stray), cluster)[cluster[resource]])

    def _mixture(self, cluster: Ints, by_chance: Floats) -> Mixture:
        ratios = self.choices.log_ratios(cluster, by_chance)
        for each in self._diligences:
            ratios += each.log_ratios(cluster)
        return Mixture(ratios[self.active, :_MOST_CLUSTERS])

    def _likely(self, choices: Choices) -> Floats:
        """Return each resource's share of some choices, in which every learner has the same say."""
        learner, resource, weight, (learners, resources) = choices
        read = np.bincount(self._opens.resource, minlength=resources) + 0.5
        made = np.bincount(learner, weight, learners) + _IDLE_CHOICES
        shares = (_IDLE_CHOICES / made[self.active]).sum() * read / read.sum()
        shares += np.bincount(resource, weight / made[learner], resources)
        return np.asarray(shares / shares.sum())


def _only_thorough(activity: Activity, cluster: Ints, main: Ints, is_follower: Bools) -> Bools:
    """Mark the members of groups that a log with no dates cannot prove.

    There, revising a part of the syllabus or leaving before the rest looks just like choosing it.
    So followers must open their interest far more than those who have read as much in all. One who
    has bookmarked or stated it needs no such proof.
    """
    inside, opens = co_reading.membership(cluster), activity.opens.counts()
    opened, totals = sparse.csc_matrix(opens @ inside), opens.getnnz(axis=1)
    said = sparse.csc_matrix((activity.bookmarks.counts() + activity.stated.matrix()) @ inside)
    found = np.zeros(len(main), bool)
    for interest in np.unique(main[main >= 0]):
        members, counts = main == interest, opened[:, interest].toarray().ravel()
        busiest = np.sort(totals[~members])[-FEWEST_MEMBERS:].min(initial=totals.max())
        peers = ~members & (totals >= min(np.median(totals[members]), busiest))
        is_far_more = peers.any() and counts[members].mean() >= _UNDATED * counts[peers].mean()
        if is_follower[members].mean() > 0.5 and not is_far_more:
            found |= members & (said[:, interest].toarray().ravel() == 0)
    return found


def _summed(shares: Floats, cluster: Ints) -> Floats:
    return np.asarray(np.bincount(cluster, shares), float)


def _clusters(chosen: Sparse, likeness: Likeness, topics: Ints) -> Ints:
    clicks = (chosen >= _CLICK).astype(np.float32)
    readers = np.flatnonzero(clicks.getnnz(axis=1)).tolist()
    if len(readers) < FEWEST_MEMBERS:
        return _most_chosen(topics, chosen)
    found = co_reading.find(clicks[sample(readers, _SAMPLE)], likeness, topics)
    return _most_chosen(found, chosen)


def _most_chosen(cluster: Ints, chosen: Sparse) -> Ints:
    """Number clusters by how many learners chose them. Past the most, all share the last number."""
    learners = (chosen @ co_reading.membership(cluster)).getnnz(axis=0)
    ranks = np.argsort(-learners, kind="stable").argsort()
    return np.asarray(ranks.clip(max=_MOST_CLUSTERS)[cluster])


def _widened(cluster: Ints, beyond: _BeyondCoursework) -> tuple[Ints, Mixture]:
    """Merge clusters while that makes the activity likelier. Co-reading sees only the choices."""
    mixture = beyond.mixture(cluster)
    for _ in range(_MOST_MERGES):
        for kept, gone in mixture.rivals(_MERGE_TRIES):
            wider = np.where(cluster == gone, kept, cluster)
            wider -= (gone < wider) & (wider < _MOST_CLUSTERS)
            if (
                trial := beyond.mixture(wider)
            ).log_likelihood > mixture.log_likelihood + _MERGE_COST:
                cluster, mixture = wider, trial
                break
        else:
            break
    return cluster, mixture


def _best_at_random(beyond: _BeyondCoursework, likeness: Likeness, topics: Ints) -> float:
    """Return the best cluster's score in a class that makes as many choices, all by chance."""
    usual, choices = beyond.usual, beyond.choices
    drawn = np.random.default_rng(0).choice(len(usual), len(choices.resource), p=usual)
    choices = choices._replace(resource=drawn)
    cluster = _clusters(choices.matrix(), likeness, topics)
    ratios = choices.log_ratios(cluster, _summed(usual, cluster)[cluster[drawn]])
    return float(Mixture(ratios[beyond.active]).scores().max())
