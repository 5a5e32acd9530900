"""Each check can fail, and a rebuild mends what it finds."""

import io

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import F

from phrasemine_app.models import (
    Citation,
    Concept,
    IndexLeaf,
    IndexSegment,
    MiningState,
    Overlap,
    Pending,
    Placement,
    Resource,
    ResourceText,
    SnapshotPart,
    Term,
    Topic,
)
from phrasemine_app.services.audit.faults import Fault
from phrasemine_app.services.resources import ingest
from phrasemine_app.services.topics import curate


def one(model, **conditions):
    return model.objects.filter(pk=model.objects.filter(**conditions).earliest("pk").pk)


def leaf():
    return one(Topic, own_size__gt=0)


def retired():
    return Topic.objects.create(course=leaf().get().course, number=999, retired=True)


def unpublish_by_sql():
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {Resource._meta.db_table} SET published = false")


def unqueued(change):
    change()
    Pending.objects.all().delete()


def add_unseen():
    unqueued(lambda: ingest.add_resource(leaf().get().course, body="Tides follow the moon."))


DAMAGE = [
    ("stored text", lambda: one(ResourceText).delete()),
    ("stored text", lambda: one(ResourceText).update(analysis=b"x")),
    ("stored text", lambda: one(ResourceText).update(packed_blocks=b"")),
    ("stored text", lambda: unqueued(lambda: one(Resource).update(title="The cell"))),
    ("pending with no work", add_unseen),
    ("pending with no work", lambda: one(Resource).update(state="pending")),
    ("not placed", lambda: one(Placement).delete()),
    ("placed but withdrawn", unpublish_by_sql),
    ("home is a retired", lambda: one(Placement).update(topic=retired())),
    ("below a retired", lambda: leaf().update(parent=retired())),
    ("wrong count or path", lambda: Topic.objects.update(own_size=F("own_size") + 1)),
    ("wrong count or path", lambda: leaf().update(path="0/")),
    ("Topics with words from no", lambda: leaf().update(label="Answers", label_sources=[0])),
    ("Terms from no resource", lambda: one(Term).update(text="answers", sources=[])),
    ("Topics that do not cite", lambda: Citation.objects.filter(term=None).delete()),
    ("Terms that do not cite", lambda: Citation.objects.filter(topic=None).delete()),
    ("label is not made of", lambda: one(Concept).update(label="Answers")),
    ("search index", lambda: one(IndexLeaf).delete()),
    ("search index", lambda: IndexSegment.objects.update(contents=b"x")),
    ("could not be rebuilt", lambda: MiningState.objects.update(error="It could not be rebuilt.")),
    ("Corrections with no", lambda: unqueued(lambda: curate.rename(leaf().get(), "Week 1"))),
    ("engine is damaged", lambda: SnapshotPart.objects.all().delete()),
    ("not where the engine", lambda: one(Placement).update(topic=None)),
    (
        "not where the engine",
        lambda: Overlap.objects.create(resource=one(Resource).get(), topic=retired()),
    ),
    ("Topics that are not as", lambda: leaf().update(hidden=True)),
    ("Concepts that are not as", lambda: one(Concept, children=None).delete()),
]


def checked(*arguments):
    """What the command prints, and whether it succeeds."""
    out = io.StringIO()
    try:
        call_command("phrasemine_check", *arguments, stdout=out)
    except CommandError:
        return out.getvalue(), False
    return out.getvalue(), True


@pytest.mark.parametrize(("message", "damage"), DAMAGE, ids=[row[0] for row in DAMAGE])
def test_damage_is_named_and_a_rebuild_mends_it(mined_course, message, damage):
    damage()
    said, passed = checked()
    assert message in said
    assert not passed
    call_command("phrasemine_rebuild", "--all", "--wait", stdout=io.StringIO())
    assert checked("--course=science") == ("science: sound\n", True)


def test_a_missing_file_is_named(course, mine):
    resource = ingest.add_resource(course, file=ContentFile(b"Tides follow the moon.", "a.txt"))
    mine(course)
    assert checked()[1]
    resource.file.storage.delete(resource.file.name)
    assert checked() == (
        f"science: Resources whose file is missing from storage: {resource.pk}\n",
        False,
    )


def test_pending_work_is_no_fault(mined_course, add_lesson):
    add_lesson("cells", 9)
    ingest.unpublish(one(Resource))
    assert checked() == ("science: sound, apart from work that is pending (2)\n", True)


def test_a_long_list_is_cut_short():
    assert str(Fault("Lost", tuple(range(8)))) == "Lost: 0, 1, 2, 3, 4 and 3 more"
