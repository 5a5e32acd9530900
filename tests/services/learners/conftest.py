from datetime import UTC, datetime

import pytest

from phrasemine_app.formats.activity.events import Event, Person
from phrasemine_app.services.access import viewer_for
from phrasemine_app.services.learners import activity

MONDAY = datetime(2024, 3, 4, 9, tzinfo=UTC)


@pytest.fixture
def me(mined_course, learner):
    return viewer_for(learner, mined_course)


@pytest.fixture
def staff(mined_course, instructor):
    return viewer_for(instructor, mined_course)


@pytest.fixture
def opens(mined_course):
    """Record that a learner opened resources, by their keys."""

    def record(learner, *keys, kind="view", time=MONDAY):
        rows = [(key, Event(Person.known_as(learner), key, time, kind)) for key in keys]
        return activity.record_rows(mined_course, rows)

    return record


@pytest.fixture
def a_class(opens):
    """Six readers of each subject, with keys such as `cells0`. Each has missed one lesson."""
    for subject in ("cells", "markets", "motion"):
        for number in range(6):
            opens(f"{subject}{number}", *(f"{subject}-{n}" for n in range(5) if n != number % 5))


@pytest.fixture
def mined_course(distinct_lessons):
    return distinct_lessons
