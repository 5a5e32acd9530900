import random
from statistics import fmean

import numpy as np
import pytest

from benchmarks.corpus import Corpus, Document
from benchmarks.learners.browsing import Plan, foreseen, halved, simulate
from benchmarks.learners.terms import WITH_INTERESTS, WITHOUT_INTERESTS, Term, found_well, teach
from benchmarks.measures import f_measure
from phrasemine_app.engine.learners import grouping
from phrasemine_app.engine.learners.grouping import Resource
from phrasemine_app.engine.learners.interests import History
from phrasemine_app.engine.structures.hierarchy import Hierarchy

TOPICS, EACH = 24, 5
COURSE = [Resource(n, [1 + n // EACH]) for n in range(TOPICS * EACH)]
CHAPTERS = [range(start, start + EACH) for start in range(0, len(COURSE), EACH)]
OUT_OF_ORDER = [
    COURSE[at] for chapter in random.Random(0).sample(CHAPTERS, TOPICS) for at in chapter
]


def history(opens, bookmarks=(), stated=None):
    """`opens` are pairs of a day and a resource, or resources that were opened on one day."""
    pairs = {(each[1], each[0]) if isinstance(each, tuple) else (each, 0) for each in opens}
    weights = {resource: 1.0 for resource, _ in pairs} | (stated or {})
    return History(
        sorted(pairs), list(bookmarks), stated or {}, weights if len(weights) > 1 else {}
    )


def group(histories, before=None, course=COURSE):
    before = before or Hierarchy()
    return grouping.group(course, dict(enumerate(histories)), before, max(before.parent, default=0))


def finest(hierarchy):
    members = hierarchy.members()
    return sorted(sorted(members[each]) for each in set(hierarchy.home.values()))


def browsers(count, width):
    """Learner n keeps to run n % 4 of `width` topics, but for one stray click."""
    chance, span = random.Random(0), width * EACH
    runs = (range(n % 4 * span, (n % 4 + 1) * span) for n in range(count))
    return [history([*chance.sample(run, 4), chance.randrange(len(COURSE))]) for run in runs]


def undated(students):
    return [history([resource for _, resource in each.clicks]) for each in students]


def followers(seed=0):
    return teach(CHAPTERS, Term("Followers"), seed)


@pytest.mark.parametrize("term", WITHOUT_INTERESTS, ids=lambda term: term.name)
def test_a_class_that_only_follows_the_syllabus_has_no_groups(term):
    runs = 20 if term.name == "Followers" else 4
    classes = (teach(CHAPTERS, term, seed) for seed in range(runs))
    found = [group([history(each.clicks) for each in some]).hierarchy.parent for some in classes]
    assert sum(map(bool, found)) <= runs // 20


@pytest.mark.parametrize(
    "term", [t for t in WITH_INTERESTS if t.extra and t.learners >= 60], ids=lambda term: term.name
)
def test_planted_interests_are_found_among_followers(term):
    def score(students):
        found = group([history(each.clicks) for each in students])
        return found_well(students, finest(found.hierarchy))

    assert fmean(score(teach(CHAPTERS, term, seed)) for seed in range(2)) >= 0.85


def test_cramming_is_no_interest_where_it_hides_the_weeks_reading():
    for diligence, seed in ((0.7, 211), (0.7, 213), (0.3, 201), (0.3, 212)):
        students = teach(CHAPTERS, Term("Cramming", cramming=True, diligence=diligence), seed)
        assert group([history(each.clicks) for each in students]).hierarchy == Hierarchy()


@pytest.mark.parametrize("course", [COURSE, OUT_OF_ORDER], ids=["in order", "out of order"])
@pytest.mark.parametrize("how", [{}, {"cramming": True}, {"late_cohort": 0.5}], ids=str)
def test_followers_whose_log_has_one_date_have_no_groups(course, how):
    students = teach(CHAPTERS, Term("Followers", **how), 0)
    assert group(undated(students), course=course).hierarchy == Hierarchy()


def test_a_log_with_one_date_still_shows_optional_reading_and_picked_topics():
    students = teach(CHAPTERS, Term("Optional reading", interests=4, optional=True), 0)
    assert found_well(students, finest(group(undated(students)).hierarchy)) > 0.8
    histories = undated(followers())
    picked = [each._replace(stated=dict.fromkeys(CHAPTERS[7], 1.0)) for each in histories[:8]]
    assert finest(group(picked + histories[8:]).hierarchy) == [list(range(8))]


@pytest.mark.parametrize("how", [{"self_paced": True}, {"late_cohort": 0.5}], ids=str)
def test_the_order_of_reading_is_found_when_the_outline_has_another(how):
    students = teach(CHAPTERS, Term("Followers", interests=4, **how), 0)
    found = group([history(each.clicks) for each in students], course=OUT_OF_ORDER)
    assert found_well(students, finest(found.hierarchy)) >= 0.85


def test_the_few_who_have_an_interest_are_the_only_group_and_its_evidence_says_why():
    students = [each.clicks for each in followers()]
    for clicks in students[:6]:
        clicks += [(day, 100 + day % EACH) for day in range(3, 50, 4)]
    found = group(list(map(history, students)))
    [members], [facts] = finest(found.hierarchy), found.facts.values()
    assert set(range(6)) <= set(members)
    assert len(members) <= 7
    whole, *resources = facts.evidence
    assert {each.resource for each in resources} == {*range(100, 105)}
    assert (whole.resource, whole.times > 3) == (None, True)
    assert set(found.interests[0]) >= {*range(100, 105)}
    assert sum(bool(found.interests[at]) for at in range(6, 60)) <= 3


def test_followers_are_grouped_by_the_topics_that_they_pick():
    picks = [dict.fromkeys(CHAPTERS[n % 3 * 7], 1.0) if n < 15 else None for n in range(60)]
    found = group(
        [history(each.clicks, stated=p) for each, p in zip(followers(), picks, strict=True)]
    )
    picked = [[at for at in some if at < 15] for some in finest(found.hierarchy)]
    assert picked == [list(range(first, 15, 3)) for first in range(3)]


def test_interests_that_are_too_few_to_prove_alone_are_proven_together():
    picks = [dict.fromkeys(CHAPTERS[n % 2 * 12], 1.0) for n in range(6)]
    assert finest(group([history([], stated=each) for each in picks]).hierarchy) == [
        [0, 2, 4],
        [1, 3, 5],
    ]


def test_most_followers_are_grouped_by_the_coursework_that_they_bookmark():
    def score(students):
        histories = [
            history(each.clicks, [(r, day) for day, r in each.clicks if r // 10 == 1 + n % 3 * 2])
            for n, each in enumerate(students)
        ]
        return f_measure([n % 3 for n in range(60)], finest(group(histories).hierarchy))

    term = Term("Followers", dropouts=0)
    assert fmean(score(teach(CHAPTERS, term, seed)) for seed in range(3)) > 0.7


def test_groups_foresee_what_members_open_next_far_better_than_the_whole_class_does():
    corpus = Corpus("course", [Document(f"{each.topics[0]:02}", text="") for each in COURSE])
    earlier, later = halved(simulate(corpus, Plan(600, 8, "three chapters", median=4), 0))
    homes = group([history(enumerate(clicks)) for clicks in earlier]).hierarchy.home
    ours = foreseen([homes.get(at, -1 - at) for at in range(len(earlier))], earlier, later)
    assert ours > 3 * foreseen([0] * len(earlier), earlier, later)


@pytest.mark.parametrize("width", [1, 6])
def test_groups_are_as_wide_as_the_interests(width):
    found = finest(group(browsers(200, width)).hierarchy)
    assert f_measure([n % 4 for n in range(200)], found) > 0.97


def test_groups_keep_their_numbers_when_the_class_doubles():
    before = group(browsers(100, 2)).hierarchy
    after = group(browsers(200, 2), before).hierarchy
    assert all(after.home[learner] == number for learner, number in before.home.items())


@pytest.mark.parametrize("count", [0, 1, 2, 300])
@pytest.mark.parametrize("course", [COURSE, COURSE[:2], COURSE[:1], []], ids=len)
def test_what_everyone_does_is_no_interest(count, course):
    assert group([history([0, 1])] * count, course=course).hierarchy == Hierarchy()


def test_clicks_at_random_make_no_group():
    chance = random.Random(0)
    clicks = [chance.sample(range(len(COURSE)), chance.randint(1, 8)) for _ in range(400)]
    assert group(list(map(history, clicks))).hierarchy == Hierarchy()


def test_a_learner_who_is_like_no_one_is_forced_into_no_group():
    assert 40 not in group([*browsers(40, 1), history([100, 101])]).hierarchy.home


def test_no_resource_that_only_one_or_two_have_read_is_shown_or_suggested():
    readers = [history([100, 101, 102, 103 + n // 2]) for n in range(4)]
    found = group([*readers, *browsers(40, 1)])
    facts = found.facts[found.hierarchy.home[0]]
    assert facts.favourites == [each.resource for each in facts.evidence[1:]] == [100, 101, 102]


@pytest.mark.parametrize("by", ["section", "embedding"])
def test_more_than_twelve_groups_are_gathered_by_the_outline_or_by_meaning(by):
    subjects = [each.id // EACH % 4 for each in COURSE]
    values = {
        "section": [[str(subject)] for subject in subjects],
        "embedding": [np.eye(4, dtype="<f2")[subject].tobytes() for subject in subjects],
    }
    course = [each._replace(**{by: value}) for each, value in zip(COURSE, values[by], strict=True)]
    hierarchy = group([history(CHAPTERS[n % TOPICS]) for n in range(240)], course=course).hierarchy
    members = hierarchy.members()
    assert len(finest(hierarchy)) == TOPICS
    gathered = [{n % 4 for n in members[top]} for top in hierarchy.children()[None]]
    assert sorted(map(sorted, gathered)) == [[0], [1], [2], [3]]
