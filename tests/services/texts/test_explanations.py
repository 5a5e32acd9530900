import pytest

from phrasemine_app.models import ResourceText
from phrasemine_app.services import work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.selectors.resources import related
from phrasemine_app.services.texts import explanations


@pytest.fixture
def long_lessons(course, add_lesson, mine, monkeypatch):
    monkeypatch.setattr(explanations, "LONG_TEXT", 0)
    for number in range(3):
        add_lesson("cells", number)
    mine(course)
    return course


def explained(course):
    placement = course.placements.get(resource__key="cells-0")
    return [each.phrases for each in related(Viewer(course), placement)]


def test_an_idle_worker_finds_the_phrases_so_that_no_page_has_to(long_lessons, monkeypatch):
    course = long_lessons
    expected = explained(course)
    assert work.courses_owed_work() == [course.pk]
    work.take_turn(course.pk)
    assert work.courses_owed_work() == []
    explanations._FOUND.clear()
    monkeypatch.delattr(explanations, "shared_phrases")
    assert explained(course) == expected != [[]] * len(expected)


def test_an_edit_takes_its_old_phrases_away_and_brings_new_ones(long_lessons):
    course = long_lessons
    work.finish(course)
    edited = course.resources.filter(key="cells-0")
    edited.update(title="Notes", body="The protein synthesis needs a ribosome. " * 9)
    work.finish(course)
    stored = ResourceText.objects.get(resource__in=edited).shared_phrases.values()
    assert {phrase.lower() for own in stored for phrase in own} == {"protein synthesis", "ribosome"}
