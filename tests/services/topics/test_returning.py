"""Corrections and addresses come back with resources that are made again under their old ids."""

import pytest
from django.utils import timezone

from phrasemine_app.models import MiningState, Resource
from phrasemine_app.services import work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.mining import mine_batch
from phrasemine_app.services.resources import reading
from phrasemine_app.services.topics import curate
from phrasemine_app.services.topics.descriptions import described


@pytest.fixture
def mined_course(distinct_lessons):
    return distinct_lessons


@pytest.fixture
def delete_and_purge(course, mine):
    """Returns the fields that bring each resource back."""

    def delete(resources):
        fields = ("pk", "course_id", "key", "title", "body", "format", "published", "version")
        fields += ("source", "section", "position")
        rows = [row | {"version": row["version"] + 1} for row in resources.values(*fields)]
        resources.delete()
        mine(course)
        MiningState.objects.update(purge_due=timezone.now())
        assert work.courses_owed_work() == [course.pk]
        mine(course)
        return rows

    return delete


def standing(course):
    fields = ("pk", "topic__address", "topic__name", "topic__concealed")
    return set(course.placements.values_list(*fields))


def listed(course):
    return [
        (c.pk, c.topic_id, c.resource_id, said)
        for c, said, _ in described(course.corrections.all())
    ]


CORRECTIONS = {
    "none": lambda get, home: None,
    "rename": lambda get, home: curate.rename(home("cells-0"), "Life"),
    "hide": lambda get, home: curate.hide(home("cells-0")),
    "merge": lambda get, home: curate.merge(home("cells-0"), home("motion-0")),
    "merge into": lambda get, home: curate.merge(home("motion-0"), home("cells-0")),
    "pin": lambda get, home: curate.pin(get(key="cells-0"), home("motion-0")),
    "pin to": lambda get, home: curate.pin(get(key="motion-0"), home("cells-0")),
    "split": lambda get, home: curate.split(
        home("cells-0"), [get(key="cells-0"), get(key="cells-1")]
    ),
}


@pytest.mark.parametrize("deleted", ["cells", ""], ids=["topic", "course"])
@pytest.mark.parametrize("kind", CORRECTIONS)
def test_a_correction_applies_again(mined_course, home, mine, delete_and_purge, kind, deleted):
    course, uncorrected = mined_course, standing(mined_course)
    correction = CORRECTIONS[kind](course.resources.get, home)
    mine(course)
    before, corrections = standing(course), listed(course)
    for row in delete_and_purge(course.resources.filter(key__startswith=deleted)):
        Resource.objects.create(**row)
    mine(course)
    assert standing(course) == before
    assert [each[:3] for each in listed(course)] == [each[:3] for each in corrections]
    assert not any("Untitled" in each[3] or "deleted" in each[3] for each in listed(course))
    assert integrity.faults(course) == []
    if correction:
        curate.undo(correction)
        mine(course)
        assert standing(course) == uncorrected


def test_each_is_hidden_from_its_first_moment(
    mined_course, home, add_lesson, mine, delete_and_purge
):
    topic = home("cells-0")
    curate.hide(topic)
    add_lesson("cells", 7)
    mine(mined_course)
    for row in delete_and_purge(mined_course.resources.filter(key__startswith="cells"))[::-1]:
        Resource.objects.create(**row)
        reading.read_batch(mined_course.pk)
        mine_batch(mined_course.pk)
        assert home(row["key"]).concealed
    assert Viewer(mined_course, is_staff=True).topic_at(topic.address).count == 6


def test_a_whole_corrected_course_comes_back(sample_course, mine, delete_and_purge):
    course = sample_course
    for resource in course.resources.select_related("text"):
        body = "\n\n".join(block.text for block in resource.text.blocks)
        course.resources.filter(pk=resource.pk).update(body=body, file="", format="text")
    mine(course)
    a, b, c, d, e = course.topics.filter(own_size__gt=2).order_by("number")[:5]
    curate.rename(a, "Week 1")
    curate.hide(b)
    curate.merge(c, d)
    curate.split(e, course.resources.filter(placement__topic=e)[:2])
    mine(course)
    corrected = {a.address, b.address, d.address, course.topics.get(number=-1).address}
    before = {row for row in standing(course) if row[1] in corrected}
    for row in delete_and_purge(course.resources.all()):
        Resource.objects.create(**row)
    mine(course)
    after = standing(course)
    assert {row for row in after if row[3]} >= {row for row in before if row[3]}
    assert {row[1:] for row in after} >= {row[1:] for row in before}
    assert len(before & after) > 0.8 * len(before)
