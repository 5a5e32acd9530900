"""A made-up class for the demo. Each learner is named and flagged as simulated.

It is nine weeks into a term of twelve. Most follow the outline, some with an interest besides. A
few have stopped, a few never began, and nearly all pass over one topic and one resource.
"""

import random
from collections.abc import Iterator
from datetime import timedelta
from itertools import chain

from django.utils import timezone

from phrasemine_app.formats.activity.events import Event, Person, Row
from phrasemine_app.models import Course
from phrasemine_app.services import work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import roster, searches, teams
from phrasemine_app.services.learners.activity import record_rows
from phrasemine_app.services.search import search

LEARNERS, NEVER_BEGAN = 72, 3
WEEKS, TODAY = 12, 62
DROPOUTS, INTERESTED = 0.17, 0.75
QUERIES = {"exam timetable": 9, "crispr": 5, "bitcoin": 4, "energy worked examples": 6, "regex": 2}
"""Each with how many learners search for it. No one opens a result."""
_KINDS = {"view": 12, "complete": 3, "bookmark": 1}


def add_simulated_class(course: Course) -> None:
    """Record the class's activity and searches, group it, and save a set of teams."""
    chance, viewer, now = random.Random(1), Viewer(course), timezone.now()
    syllabus = list(viewer.resources().order_by("position", "pk").values_list("key", flat=True))
    members = (viewer.members(topic).values_list("resource__key") for topic in viewer.topics())
    topics = [[key for (key,) in keys] for keys in members if keys]
    if len(topics) < 4:
        return
    passed_over = {*topics[1], syllabus[len(syllabus) // 2 - 3]}
    # No one has an interest in the last topics, so that some have had no reader yet.
    interests = topics[:-2][::2]
    keys = {number: f"simulated-{number:02}" for number in range(1, LEARNERS + 1)}
    people = [Person(key, f"Simulated learner {n:02}", key) for n, key in keys.items()]
    roster.learners_of(course, people, simulated=True)
    rows: list[Row] = []
    for number, person in enumerate(people[:-NEVER_BEGAN]):
        liked = interests[number % len(interests)] if chance.random() < INTERESTED else []
        last = chance.randint(6, 40) if chance.random() < DROPOUTS else TODAY
        anywhere = [*chain(*topics[:-2])]
        own = chance.choices(liked, k=chance.randint(6, 12)) if liked else []
        extra = [(chance.randint(0, last), key) for key in own + chance.choices(anywhere, k=2)]
        for day, key in [*_coursework(chance, syllabus, passed_over), *extra]:
            [kind] = chance.choices(list(_KINDS), list(_KINDS.values()))
            if day <= last:
                rows.append((person.key, Event(person, key, now - timedelta(TODAY - day), kind)))
    record_rows(course, rows, simulated=True)
    for text, askers in QUERIES.items():
        found = bool(search(viewer, text))
        for person in people[:askers]:
            searches.count(course, text, person.key, found=found, listed=found)
    work.group(course)
    teams.build(Viewer(course, is_staff=True), "Study teams", 6, "mixed", saved=True)


def _coursework(
    chance: random.Random, syllabus: list[str], passed_over: set[str]
) -> Iterator[tuple[int, str]]:
    diligence, lag = chance.uniform(0.5, 0.95), chance.expovariate(1 / 3)
    for at, key in enumerate(syllabus):
        if chance.random() < (0.08 if key in passed_over else diligence):
            yield round(7 * WEEKS * at / len(syllabus) + lag + chance.uniform(0, 2)), key
