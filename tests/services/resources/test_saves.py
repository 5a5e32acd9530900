import pytest
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.db import transaction

from phrasemine_app.models import Pending, Resource
from phrasemine_app.services.resources import ingest, revisions


def test_a_plain_save_lands_in_a_labelled_topic(mined_course, add_lesson, mine, home):
    resource = add_lesson("markets", 7)
    assert resource.state == "pending"
    mine(mined_course)
    resource.refresh_from_db()
    assert resource.state == "ready"
    assert {p.resource.key.split("-")[0] for p in home("markets-7").placements.all()} == {"markets"}
    assert home("markets-7").label
    assert home("markets-7").summary
    assert resource.placement.keyphrases


def test_a_rolled_back_save_leaves_no_work_and_wakes_no_one(
    transactional_db, course, add_lesson, wake_ups
):
    with transaction.atomic():
        add_lesson("cells", 0)
        assert not wake_ups
        transaction.set_rollback(True)
    assert not Pending.objects.exists()
    assert not wake_ups
    add_lesson("cells", 0)
    assert wake_ups == [course.pk]


def test_a_save_that_changes_nothing_costs_no_mining(course, add_lesson, mine):
    stale = add_lesson("cells", 0)
    mine(course)
    stale.save()
    course.resources.update(title=stale.title, published=True)
    course.save()
    assert not Pending.objects.exists()
    assert course.resources.get().state == "ready"


def test_bulk_writes_are_mined(course, mine, add_lesson):
    Resource.objects.bulk_create(
        Resource(course=course, body=f"Tides follow the moon, {n}.", published=True) for n in "ab"
    )
    mine(course)
    assert course.placements.count() == 2
    resources = list(course.resources.all())
    for resource in resources:
        resource.body = "Glaciers carve valleys."
    Resource.objects.bulk_update(resources, ["body"])
    mine(course)
    assert {r.text.blocks[0].text for r in course.resources.all()} == {"Glaciers carve valleys."}


def test_keys_differ_by_case_and_accent(course):
    for key in ("resume", "Resume", "résumé"):
        Resource.objects.create(course=course, key=key, body="A\0 text")
    assert course.resources.get(key="Resume").body == "A text"


def test_a_resource_cannot_change_course(course, add_lesson):
    resource = add_lesson("cells", 0)
    resource.course = type(course).objects.create(slug="other")
    with pytest.raises(ValueError, match="another course"):
        resource.save()
    assert course.resources.exists()


def test_files_go_once_nothing_has_them(transactional_db, course):
    resource = ingest.add_resource(course, file=ContentFile(b"First.", "a.txt"))
    storage, first = resource.file.storage, resource.file.name
    ingest.edit_resource(resource, file=ContentFile(b"Second.", "a.txt"))
    ingest.edit_resource(resource, file=ContentFile(b"Third.", "a.txt"))
    second = resource.revisions.exclude(file=first).get().file.name
    revisions.delete(resource.revisions.filter(file=first))
    assert [storage.exists(name) for name in (first, second, resource.file.name)] == [0, 1, 1]
    course.delete()
    assert not storage.exists(second)
    assert not storage.exists(resource.file.name)


def test_a_damaged_file_replaces_only_one_that_failed(course, mine):
    for key, name in (("sound", "a.txt"), ("failed", "a.pdf")):
        ingest.add_resource(course, key=key, file=ContentFile(b"First.", name))
    mine(course)
    with pytest.raises(ValidationError, match="damaged"):
        ingest.upsert(course, "sound", file=ContentFile(b"%PDF", "b.pdf"))
    ingest.upsert(course, "failed", file=ContentFile(b"%PDF", "b.pdf"))
    assert {r.key: r.file.read() for r in course.resources.all()} == {
        "sound": b"First.",
        "failed": b"%PDF",
    }


def test_a_draft_is_not_mined_but_says_where_it_would_go(mined_course, add_lesson, mine, home):
    draft = add_lesson("motion", 9, published=False)
    mine(mined_course)
    assert not mined_course.placements.filter(resource=draft).exists()
    assert draft.text.likely_topic in {home(f"motion-{n}") for n in range(5)}
    ingest.publish(draft)
    mine(mined_course)
    assert home("motion-9") is not None
