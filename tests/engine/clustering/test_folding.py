"""A large collection is shown with its small topics undivided."""

import pytest

from phrasemine_app.engine.clustering import folding
from phrasemine_app.engine.clustering.folding import choose_folded, fold, largest_folded
from phrasemine_app.engine.structures.hierarchy import Hierarchy
from tests.engine.lessons import Course, lesson


def tree(first_leaf=2):
    """Topic 1 holds 2 and 3. Topic 2 has leaves 4 and 5, and topic 3 the larger 6 and 7."""
    sizes = {4: first_leaf, 5: 2, 6: 10, 7: 10}
    homes = {100 * leaf + n: leaf for leaf, size in sizes.items() for n in range(size)}
    return Hierarchy({1: None, 2: 1, 3: 1, 4: 2, 5: 2, 6: 3, 7: 3}, homes)


def test_only_a_large_collection_is_folded_and_finer_topics_fold_less():
    assert largest_folded(1000, 0) == 0
    assert 0 < largest_folded(2000, 1) < largest_folded(2000, 0) < largest_folded(20_000, 0)


def test_a_small_topic_takes_in_all_that_is_below_it():
    shown = fold(tree(), choose_folded(tree(), None, 4))
    assert shown.parent == {1: None, 2: 1, 3: 1, 6: 3, 7: 3}
    assert shown.members()[2] == [400, 401, 500, 501]


@pytest.mark.parametrize(("first_leaf", "folded"), [(4, {2}), (5, set())])
def test_a_folded_topic_opens_only_when_it_is_far_too_large(first_leaf, folded):
    assert choose_folded(tree(first_leaf), {2}, 4) == folded


def test_a_topic_that_is_shown_divided_stays_so():
    assert choose_folded(tree(), set(), 100) == set()


def test_folded_topics_come_through_a_save_and_a_rebuild(monkeypatch):
    entries = {n: lesson(n) for n in range(60)}
    divided = len(Course(entries).topics)
    monkeypatch.setattr(folding, "_SMALL_COLLECTION", -600)
    course = Course(entries)
    shown = course.labels(), course.homes()
    assert len(course.topics) < divided
    course.update({0: lesson(0)})
    assert (course.labels(), course.homes()) == shown
    course.rebuild(entries)
    assert (course.labels(), course.homes()) == shown


def test_folded_topics_do_not_come_apart_after_a_rebuild(monkeypatch):
    monkeypatch.setattr(folding, "_SMALL_COLLECTION", -600)
    entries = {n: lesson(n) for n in range(60)}
    course = Course(entries)
    course.rebuild(entries)
    homes = course.homes()
    assert course.engine.clustering.folded
    course.update(entries)
    assert course.homes() == homes
