"""The report beside the activity that made it, on a course that is written into the tables."""

from datetime import date

import pytest

from phrasemine_app import host
from phrasemine_app.models import Activity, Learner, Resource
from phrasemine_app.services.learners import privacy
from tests.views.filled import add_placed, add_read, add_topic, address, client_of

MONDAY = date(2024, 3, 4)


@pytest.fixture
def lessons(course):
    """Six weeks of four lessons, each week a topic."""
    topics = [add_topic(course, f"Topic {week}", size=4) for week in range(1, 7)]
    return [
        add_placed(course, f"Lesson {at}", topics[at // 4], section=[f"Week {1 + at // 4}"])
        for at in range(24)
    ]


@pytest.fixture
def reads(course, lessons):
    """Have a learner open lessons, each in its own week."""

    def record(key, numbers):
        learner = Learner.objects.create(course=course, key=key)
        days = ((lessons[at], MONDAY.toordinal() + 7 * (at // 4)) for at in numbers)
        Activity.objects.bulk_create(
            Activity(learner=learner, resource=lesson, kind="view", day=day) for lesson, day in days
        )
        return learner

    return record


@pytest.fixture
def a_class(reads):
    """Nine are in week 5, and all but one passed over week 2 and lesson 13. Two have stopped."""
    for number in range(9):
        reads(f"on{number}", [at for at in range(19) if not number or at not in (4, 5, 6, 7, 13)])
    reads("early", range(4))
    reads("later", [*range(4), *range(8, 12)])
    reads("never", [])


@pytest.fixture
def report(course, instructor):
    return lambda: host.report(course, instructor)


def test_it_says_how_far_the_class_has_come_and_who_stopped_when(a_class, report):
    found = report()
    assert [(found.name(s), s.worked, s.here, s.stopped) for s in found.pace.steps] == [
        ("Week 1", 11, 0, 1),
        ("Week 2", 1, 0, 0),
        ("Week 3", 10, 0, 1),
        ("Week 4", 9, 0, 0),
        ("Week 5", 9, 9, 0),
        ("Week 6", 0, 0, 0),
    ]
    assert [(each.key, week, place) for each, week, place in found.stopped()] == [
        ("later", date(2024, 3, 18), "Week 3"),
        ("early", MONDAY, "Week 1"),
    ]
    assert (found.pace.active, found.not_started) == (9, 1)


def test_what_was_passed_over_is_told_from_what_is_still_to_come(a_class, report):
    found = report()
    listed = [*found.overlooked_topics, *found.overlooked_resources]
    assert [(str(item), readers) for item, readers, _ in listed] == [
        ("Topic 2", 1),
        ("Lesson 13", 1),
    ]
    assert list(map(str, found.unopened)) == ["Topic 6"]


def test_one_who_came_to_the_end_has_not_stopped(reads, report):
    reads("through", range(24))
    Activity.objects.update(day=MONDAY.toordinal())
    reads("behind", [12])
    assert (report().pace.finished, report().stopped()) == (1, [])


def test_a_holiday_in_which_one_learner_reads_is_told_from_dropping_out(
    a_class, reads, course, instructor
):
    def page():
        return client_of(instructor).get(address("attention", course)).text

    assert "If a holiday began" not in page()
    reads("keen", [20]).activity.update(day=MONDAY.toordinal() + 60)
    assert "If a holiday began" in page()


def test_opting_out_takes_a_learner_out_and_no_learner_gets_a_report(a_class, report, learner):
    privacy.opt_out(gone := Learner.objects.get(key="early"))
    assert [each.learner.key for each in report().stopped()] == ["later"]
    assert host.report(gone.course, learner) is None


def test_an_outline_with_no_sections_is_cut_into_runs(a_class, report):
    Resource.objects.update(section=[])
    found = report()
    assert found.name(found.pace.steps[0]) == "From “Lesson 0”"
    assert sum(len(step.resources) for step in found.pace.steps) == 24


def test_opening_a_long_uploads_contents_page_reads_none_of_its_topics(
    course, lessons, reads, instructor
):
    book = add_read(course, "A book")
    Resource.objects.filter(pk__in=[each.pk for each in lessons]).update(part_of=book)
    learner, staff = reads("ana", [0]), client_of(instructor)
    before = staff.get(address("attention", course)).context["unopened"]
    learner.activity.create(resource=book, kind="view", day=MONDAY.toordinal())
    page = staff.get(address("attention", course))
    assert (page.context["unopened"], len(before)) == (before, 5)
    assert [series.total for series in page.context["series"]] == [1, 0, 0, 0, 0, 0]
    assert "Every topic has had a reader" not in page.text
