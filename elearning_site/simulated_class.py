"""A made-up class for the demo. Each learner is named and flagged as simulated."""

import random
from datetime import timedelta

from django.utils import timezone

from phrasemine_app.formats.activity.events import Event, Person, Row
from phrasemine_app.models import Course
from phrasemine_app.services import work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners.activity import record_rows

LEARNERS, DAYS = 72, 84
STRAY = 0.15
_KINDS = {"view": 8, "complete": 2, "bookmark": 1}


def add_simulated_class(course: Course) -> None:
    """Record learners who each read mostly one topic or two. No one opens the smallest topic."""
    chance, viewer, now = random.Random(1), Viewer(course), timezone.now()
    members = (viewer.members(topic).values_list("resource__key") for topic in viewer.topics())
    topics = sorted(filter(None, ([key for (key,) in keys] for keys in members)), key=len)[1:]
    if len(topics) < 2:
        return
    rows: list[Row] = []
    for number in range(1, LEARNERS + 1):
        key = f"simulated-{number:02}"
        person = Person(key, f"Simulated learner {number:02}", key)
        first, second = topics[number % len(topics)], chance.choice(topics)
        busiest = DAYS * (number % len(topics) + 0.5) / len(topics)
        for _ in range(round(chance.lognormvariate(1.7, 0.8)) or 1):
            topic = chance.choice(topics) if chance.random() < STRAY else first
            resource = chance.choice(second if chance.random() < STRAY else topic)
            [kind] = chance.choices(list(_KINDS), list(_KINDS.values()))
            time = now - timedelta(days=chance.triangular(0, DAYS, busiest))
            rows.append((key, Event(person, resource, time, kind)))
    record_rows(course, rows, simulated=True)
    work.group(course)
