import random

import numpy as np
import pytest
from scipy import sparse

from benchmarks.measures import f_measure
from phrasemine_app.engine.contract import codec
from phrasemine_app.engine.learners.grouping import Grouping
from phrasemine_app.engine.learners.interest_model import Resources
from phrasemine_app.engine.structures.hierarchy import Hierarchy

TOPICS, EACH = 24, 5


def resources():
    """Each has a word of its own and one of its topic, so words link no two topics."""
    count = TOPICS * EACH
    topics = np.arange(count) // EACH
    rows = np.hstack([np.eye(count), np.eye(TOPICS)[topics]]) / 2**0.5
    vectors = sparse.csr_matrix(rows, dtype=np.float32)
    return Resources(list(range(count)), vectors, vectors, topics)


def readers(count, width, first=0):
    """Learner n keeps to run n % 4 of `width` topics, but for one stray click."""
    chance, span = random.Random(first), width * EACH
    return {
        n: dict.fromkeys(
            [*chance.sample(range(n % 4 * span, (n % 4 + 1) * span), 4), chance.randrange(120)], 1.0
        )
        for n in range(first, first + count)
    }


def fit(learners, before=None):
    before = before or Hierarchy()
    return Grouping.fit(resources(), learners, before, max(before.parent, default=0))


@pytest.mark.parametrize("width", [1, 6])
def test_groups_are_as_wide_as_the_interests(width):
    hierarchy = fit(readers(200, width)).hierarchy
    finest = [hierarchy.members()[group] for group in set(hierarchy.home.values())]
    assert f_measure([n % 4 for n in range(200)], finest) > 0.97


def test_a_stored_grouping_goes_on_as_a_live_one():
    live = fit(readers(100, 2))
    restored = codec.load(codec.dump(live), Grouping)
    for update in (readers(5, 2, first=98), {3: {}, 999: {}}, {4: {5000: 1.0}}):
        live.update(update)
        restored.update(update)
        assert live.hierarchy == restored.hierarchy
    assert {3, 4}.isdisjoint(live.hierarchy.home)
    assert live.hierarchy.home[101] == live.hierarchy.home[1]


def test_groups_keep_their_numbers_when_the_class_doubles():
    before = fit(readers(100, 2)).hierarchy
    after = fit(readers(200, 2), before).hierarchy
    assert all(after.home[learner] == group for learner, group in before.home.items())


@pytest.mark.parametrize(("count", "grouped"), [(1, 0), (2, 2), (300, 300)])
def test_learners_who_did_the_very_same_are_one_group(count, grouped):
    hierarchy = fit({n: {0: 1.0, 1: 1.0} for n in range(count)}).hierarchy
    assert (len(hierarchy.home), len(hierarchy.parent)) == (grouped, min(grouped, 1))


def test_a_learner_who_is_like_no_one_is_forced_into_no_group():
    learners = {n: {n % 5: 1.0, (n + 1) % 5: 1.0} for n in range(20)} | {99: {100: 1.0, 101: 1.0}}
    assert fit(learners).hierarchy.home.keys() == set(range(20))


def test_a_favourite_is_never_what_only_one_or_two_have_read():
    grouping = fit({n: {0: 1.0, 1: 1.0, 2 + n // 2: 1.0} for n in range(6)})
    [group_stats] = grouping.stats(grouping.hierarchy.parent).values()
    assert group_stats.favourites == [0, 1]


def test_three_who_share_an_interest_are_not_lost_to_a_stray_click_in_a_popular_one():
    many = {n: {n % 4 * EACH + step: 1.0 for step in (n % 5, (n + 1) % 5)} for n in range(40)}
    few = {100 + n: {100 + n: 1.0, 101 + n: 1.0, n * EACH: 1.0} for n in range(3)}
    hierarchy = fit(many | few).hierarchy
    assert set(hierarchy.members()[hierarchy.home[100]]) == few.keys()


def test_a_course_of_one_topic_groups_its_readers():
    one = resources()._replace(topics=np.zeros(TOPICS * EACH, int))
    assert Grouping.fit(one, readers(20, 1), Hierarchy(), 0).hierarchy.home.keys() == set(range(20))


def test_more_than_twelve_groups_are_gathered_by_their_words():
    count = TOPICS * EACH
    topics = np.arange(count) // EACH
    rows = np.hstack([np.eye(count), np.eye(TOPICS)[topics], np.eye(4)[topics // 6] / 2]) / 1.5
    vectors = sparse.csr_matrix(rows, dtype=np.float32)
    learners = {n: {n % TOPICS * EACH + step: 1.0 for step in range(EACH)} for n in range(240)}
    found = Resources(list(range(count)), vectors, vectors, topics)
    hierarchy = Grouping.fit(found, learners, Hierarchy(), 0).hierarchy
    members = hierarchy.members()
    assert len(set(hierarchy.home.values())) == TOPICS
    subjects = [{n % TOPICS // 6 for n in members[top]} for top in hierarchy.children()[None]]
    assert sorted(map(sorted, subjects)) == [[0], [1], [2], [3]]
