from collections import defaultdict

from phrasemine_app.services.access import Viewer
from phrasemine_app.services.export import export_course
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.topics.ordering import in_order


def ordered(**folders):
    """Order the topics of a course whose folders hold resources of these topics, a letter each."""
    places = defaultdict(lambda: defaultdict(list))
    letters = [(name, letter) for name, held in folders.items() for letter in held]
    for position, (name, letter) in enumerate(letters):
        places[ord(letter)]["course.zip", name].append(position)
    return "".join(map(chr, in_order(dict(sorted(places.items(), reverse=True)))))


def test_a_stray_resource_does_not_move_its_topic():
    assert ordered(one="caaaa", two="bbbb", three="ccca") == "abc"
    assert ordered(one="baaaa", two="bbbb") == "ab"


def test_parallel_folders_are_compared_one_at_a_time():
    assert ordered(book="abbbcddd", slides="abcd", talks="aaaaabccccc") == "abcd"


def test_a_topic_that_one_folder_lacks_is_placed_by_another():
    assert ordered(book="bcde", slides="abde", talks="aaaaaaacde") == "abcde"
    assert ordered(book="abcde", talks="aaaaabbbbb") == "abcde"


def test_one_folder_of_exams_does_not_overrule_the_units():
    assert ordered(one="aaa", two="bbb", three="ccc", four="ddd", exams="dbca") == "abcd"


def test_an_empty_topic_comes_last():
    assert in_order({1: {}, 2: {("",): [5]}, 3: {("",): [2]}}) == [3, 2, 1]


def test_topics_and_their_resources_follow_positions_even_by_words_alone(mined_course, mine):
    course = mined_course
    course.words_only = True
    course.save()
    for subjects in (["motion", "cells", "markets"], ["markets", "motion", "cells"]):
        keys = [f"{subject}-{number}" for subject in subjects for number in (3, 1, 4, 0, 2)]
        for position, key in enumerate(keys):
            course.resources.filter(key=key).update(position=position)
        queue.enqueue(course.pk, queue.Job.MINE)
        mine(course)
        topics = export_course(Viewer(course))["topics"]
        assert [key for topic in topics for key in topic["resources"]] == keys
