from copy import deepcopy

import pytest

from phrasemine_app.engine.contract.corrections import (
    Ban,
    Hide,
    Merge,
    Pin,
    Regrain,
    Rename,
    Split,
    Subject,
)
from tests.engine.lessons import entry, lesson, sample_course

LATER = range(3, 60, 6)
FIRST = [number for number in range(60) if number not in LATER]


@pytest.fixture
def course():
    return sample_course(FIRST)


def subject(course, number):
    return Subject(number, course.members(number))


def rebuilt(course):
    new = deepcopy(course)
    new.rebuild({number: lesson(number) for number in course.resources})
    return new


def arrive(course):
    for number in LATER:
        course.update({number: lesson(number)})


def test_a_rebuild_keeps_every_address_name_home_and_parent(course):
    arrive(course)
    new = rebuilt(course)
    assert (new.homes(), new.labels()) == (course.homes(), course.labels())
    assert all(new.topics[n].parent == topic.parent for n, topic in course.topics.items())


def test_a_name_outlasts_arrivals_a_rebuild_and_a_new_grain(course):
    leaf, top = course.home(0), list(course.lineage(course.home(20)))[-1]
    course.correct(Rename(subject(course, leaf), "Week one"), Rename(subject(course, top), "Money"))
    arrive(course)
    course = rebuilt(course)
    course.correct(Regrain(-1), Regrain(-1))
    assert (course.labels()[leaf], course.labels()[top]) == ("Week one", "Money")
    assert 0 in course.members(leaf)
    assert 20 in course.members(top)


def test_a_merged_topic_redirects_and_does_not_return_until_the_merge_is_undone(course):
    a, b = course.home(0), course.home(16)
    labels, members = course.labels(), course.members(b)
    assert course.correct(Merge(subject(course, b), subject(course, a))).retired[b] == a
    course.update({15: lesson(15), 100: lesson(16, "More on the same")})
    assert b not in course.topics
    assert course.home(100) == a
    assert course.labels()[course.home(50)] == labels[course.home(50)]
    course.update(removed=[100])
    course = rebuilt(course)
    assert b not in course.topics
    course.undo()
    assert set(members) <= set(course.members(b))
    assert list(course.lineage(b))[-1] == list(course.lineage(course.home(22)))[-1]


def test_a_topic_can_be_merged_into_its_own_subtopic(course):
    leaf, *_, top = course.lineage(course.home(0))
    members = course.members(top)
    course.correct(Merge(subject(course, top), subject(course, leaf)))
    assert (course.topics[leaf].parent, course.members(leaf)) == (None, members)


def test_a_split_makes_a_named_sibling_that_later_resources_can_join(course):
    topic = course.home(0)
    homes, (first, second, *rest) = course.homes(), course.members(topic)
    course.correct(Split(subject(course, topic), Subject(-1, (first, second))))
    assert (course.members(-1), course.members(topic)) == ((first, second), tuple(rest))
    assert course.topics[-1].parent == course.topics[topic].parent
    assert course.labels()[-1] not in (None, course.labels()[topic])
    assert rebuilt(course).members(-1) == (first, second)
    course.undo()
    assert (course.homes(), course.redirects[-1]) == (homes, topic)


def test_a_pinned_resource_stays_through_edits_and_a_rebuild(course):
    home, target = course.home(0), course.home(50)
    course.correct(Pin(0, subject(course, target)))
    course.update({0: lesson(0, "Revised")})
    assert course.home(0) == target
    course = rebuilt(course)
    assert course.home(0) == target
    course.undo()
    assert course.home(0) == home


def test_a_hidden_topic_stays_hidden(course):
    topic = course.home(0)
    course.correct(Hide(subject(course, topic)))
    arrive(course)
    assert [n for n, state in rebuilt(course).topics.items() if state.hidden] == [topic]


def test_a_part_split_from_a_hidden_topic_is_hidden(course):
    topic = subject(course, course.home(0))
    course.correct(Hide(topic), Split(topic, Subject(-1, topic.members[:2])))
    assert course.topics[-1].hidden


def test_undoing_a_split_undoes_what_was_done_to_the_part(course):
    homes, topic = course.homes(), subject(course, course.home(0))
    part = Subject(-1, topic.members[:2])
    course.correct(Split(topic, part), Rename(part, "Part"), Pin(50, part))
    del course.corrections[0]
    course.update()
    assert course.homes() == homes


def test_what_was_hidden_in_a_young_course_stays_hidden_as_it_grows():
    order = sorted(range(60), key=lambda number: number * 7 % 60)
    course = sample_course(order[:15])
    hidden = subject(course, course.home(order[5]))
    course.correct(Hide(hidden))
    for number in order[15:]:
        course.update({number: lesson(number)})
        assert set(hidden.members) <= set(course.members(hidden.number))


def test_a_duplicate_follows_its_pinned_original(course):
    course.correct(Pin(0, subject(course, course.home(50))))
    course.update({100: lesson(0)})
    assert course.home(100) == course.home(50)


def test_lifting_a_ban_brings_the_labels_back(course):
    labels = course.labels()
    course.correct(Ban("energy"))
    assert "energy" not in course.words() + str(course.keyphrases).lower()
    course.undo()
    assert course.labels() == labels


def test_a_banned_phrase_goes_in_every_inflection_and_returns_on_undo(course):
    def shown():
        return (course.words() + str(course.keyphrases).lower()).replace("'", " ").split()

    assert {"cell", "cells"} & set(shown())
    course.correct(Ban("CELLS"))
    assert not {"cell", "cells"} & set(shown())
    assert all(course.labels().values())
    course.undo()
    assert {"cell", "cells"} & set(shown())


def test_topics_get_broader_and_undo_brings_the_addresses_back(course):
    homes = course.homes()
    course.correct(Regrain(-1))
    assert len(set(course.homes().values())) < len(set(homes.values()))
    course.undo()
    assert course.homes() == homes


def test_topics_get_finer_and_every_resource_keeps_a_home():
    course = sample_course()
    homes = course.homes()
    course.correct(Regrain(1), Regrain(1))
    assert len(set(course.homes().values())) > len(set(homes.values()))
    assert all(course.homes().values())


def test_a_ban_covers_words_that_the_course_first_meets_later(course):
    course.correct(Ban("zymurgy"))
    course.update({900: entry("Zymurgy", "Zymurgy, home-zymurgy, barley. Home-zymurgy, barley.")})
    assert course.keyphrases[900] == ("barley",)


def test_a_name_that_is_another_topics_label_changes_that_label_alone(course):
    before = course.labels()
    renamed, other = sorted(set(course.homes().values()))[:2]
    course.correct(Rename(subject(course, renamed), before[other]))
    changed = {number for number, label in course.labels().items() if label != before[number]}
    assert changed - {renamed} == {other}
