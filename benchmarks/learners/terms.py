"""Simulate a class that is taught a syllabus over a term, with or without planted interests.

It is written from what learners do, and takes nothing from the model that groups them: they lag,
skip weeks, catch up, read again, wander off and drop out.
"""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

WEEKS = 12


class Student(NamedTuple):
    interest: int | None
    clicks: list[tuple[int, int]]
    """Each a day and a document, in order."""


@dataclass(frozen=True)
class Term:
    name: str
    learners: int = 60
    diligence: float = 0.7
    """The mean share of a week's reading that a learner opens. Learners differ widely."""
    dropouts: float = 0.2
    self_paced: bool = False
    cramming: bool = False
    """In the three days before each of two exams, most revise in one of three ways."""
    late_cohort: float = 0
    """The share who start four weeks late, and so have not finished."""
    visitors: float = 0
    """The share who make one click, or now and then a few, on what is being taught."""
    interests: int = 0
    interested: float = 1
    """The share of the learners who have one."""
    width: int = 1
    """Of an interest, in chapters."""
    extra: float = 8
    """The mean number of clicks that a learner adds in their interest, on any day."""
    keen: bool = False
    """They open nearly all of their interest when it is taught."""
    optional: bool = False
    """The interests are chapters that are not taught."""


WITHOUT_INTERESTS = [
    Term("Followers"),
    Term("Followers who open little", diligence=0.3),
    Term("300 followers", learners=300),
    Term("Each at their own pace", self_paced=True, diligence=0.5),
    Term("Cramming", cramming=True),
    Term("Cramming by those who open little", cramming=True, diligence=0.3),
    Term("Most drop out", dropouts=0.6),
    Term("Two cohorts", late_cohort=0.5),
    Term("Mostly single clicks", learners=300, visitors=0.9),
]
WITH_INTERESTS = [
    Term("Followers", interests=4),
    Term("Half have no interest", learners=100, interests=4, interested=0.5),
    Term("Followers who open little", diligence=0.3, interests=4),
    Term("300 followers", learners=300, interests=6, width=2),
    Term("Each at their own pace", self_paced=True, diligence=0.5, interests=4),
    Term("Cramming", cramming=True, interests=4),
    Term("Two cohorts", late_cohort=0.5, interests=4),
    Term("Mostly single clicks", learners=300, visitors=0.8, interests=4),
    Term("20 followers", learners=20, interests=2),
    Term("Optional reading", interests=4, optional=True),
    Term("No extra clicks", diligence=0.3, dropouts=0, interests=4, width=3, extra=0, keen=True),
]


def teach(chapters: Sequence[Sequence[int]], term: Term, seed: int) -> list[Student]:
    """Simulate a term over these chapters' documents, which are taught in the order given."""
    chance, width = random.Random(seed), term.width
    runs = [[*chain(*chapters[at : at + width])] for at in range(0, len(chapters), width)]
    interests = chance.sample([run for run in runs if len(run) >= 4], term.interests)
    untaught = {*chain(*interests)} if term.optional else set()
    syllabus = [document for document in chain(*chapters) if document not in untaught]
    appeal = {document: chance.uniform(0.6, 1.3) for document in syllabus}
    students = []
    for _ in range(term.learners):
        if chance.random() < term.visitors:
            students.append(Student(None, sorted(_visit(chance, syllabus))))
            continue
        has_one = interests and (term.interested == 1 or chance.random() < term.interested)
        interest = chance.randrange(term.interests) if has_one else None
        liked = [] if interest is None else interests[interest]
        students.append(Student(interest, sorted(_study(chance, term, syllabus, appeal, liked))))
    return students


def found_well(students: Sequence[Student], groups: Collection[Collection[int]]) -> float:
    """Return the F-measure of groups against the planted interests.

    A learner who has none counts against any group that they are put in.
    """
    score = 0.0
    sizes = Counter(each.interest for each in students if each.interest is not None)
    for interest, size in sizes.items():
        hits = (sum(students[at].interest == interest for at in some) for some in groups)
        scores = (2 * n / (size + len(some)) for n, some in zip(hits, groups, strict=True))
        score += size * max(scores, default=0)
    return score / sizes.total()


def _reading(syllabus: list[int], week: int) -> list[int]:
    return syllabus[len(syllabus) * week // WEEKS : len(syllabus) * (week + 1) // WEEKS]


def _visit(chance: random.Random, syllabus: list[int]) -> Iterator[tuple[int, int]]:
    day = chance.randrange(7 * WEEKS)
    for _ in range(chance.choices([1, 2, 3], [8, 2, 1])[0]):
        yield day, chance.choice(_reading(syllabus, day // 7) or syllabus)


def _study(
    chance: random.Random,
    term: Term,
    syllabus: list[int],
    appeal: dict[int, float],
    liked: list[int],
) -> list[tuple[int, int]]:
    diligence = chance.betavariate(6 * term.diligence, 6 * (1 - term.diligence))
    start = 28 * (chance.random() < term.late_cohort)
    pace = 7.0
    if term.self_paced:
        start, pace = chance.randrange(30), 7 * chance.lognormvariate(0, 0.5)
    end = 7 * WEEKS
    if chance.random() < term.dropouts:
        end = min(end, start + chance.randint(7, 42))
    clicks = []
    for week in range(WEEKS):
        if chance.random() < 0.08:
            continue
        late = chance.randint(7, 28) if chance.random() < 0.08 else chance.expovariate(1 / 2)
        for document in _reading(syllabus, week):
            keen = term.keen and document in liked
            if chance.random() < (0.9 if keen else diligence * appeal[document]):
                day = int(start + pace * week + late + chance.uniform(0, 4))
                clicks.append((day, document))
                if chance.random() < 0.15:
                    clicks.append((day + 1 + int(chance.expovariate(1 / 6)), document))
    anywhere = [chance.choice(syllabus) for _ in range(int(chance.expovariate(1 / 3)))]
    own = chance.choices(liked, k=round(chance.uniform(0.5, 1.5) * term.extra)) if liked else []
    clicks += [(chance.randrange(start, end), document) for document in anywhere + own]
    for exam in (WEEKS // 2, WEEKS) if term.cramming else ():
        examined = syllabus[: len(syllabus) * exam // WEEKS]
        count = int(len(examined) * chance.random() ** 2)
        ways = [chance.sample(examined, count), examined[:count], examined[::-1][:count], []]
        clicks += [(7 * exam - chance.randint(1, 3), each) for each in chance.choice(ways)]
    return [click for click in clicks if click[0] < end]
