"""What is stored in packed form is never misread after its types change."""

import os
import subprocess
import sys
from typing import Literal, NamedTuple

import msgspec
import pytest
import zstandard
from msgspec import defstruct

from phrasemine_app.blocks import Block
from phrasemine_app.engine.contract import codec, corrections
from phrasemine_app.engine.contract.schema import schema_digest
from phrasemine_app.engine.pipeline import Engine
from phrasemine_app.engine.structures.arrays import Floats, Ints
from phrasemine_app.models import (
    Correction,
    GroupingState,
    IndexSegment,
    MiningState,
    Resource,
    ResourceText,
    SnapshotPart,
)
from phrasemine_app.models.bulk import set_rows
from phrasemine_app.services import search, work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.learners import schedule
from phrasemine_app.services.mining import engines
from tests.services import actions

SECRET = "Zorblax quintessence is here. " * 12


def outer(fields, **options):
    """A type that holds one with these fields, deep inside."""
    inner = defstruct("Inner", fields, **options)
    return defstruct("Outer", [("rows", dict[int, list[inner | None]])])


class Pair(NamedTuple):
    left: int
    right: int


class Swapped(NamedTuple):
    right: int
    left: int


def test_every_change_of_a_schema_changes_its_digest():
    a, b = ("a", int), ("b", str, "")
    forms = [
        outer([a, b]),
        outer([("renamed", int), b]),
        outer([a, b], rename="upper"),
        outer([a, b, ("added", int, 0)]),
        outer([a]),
        outer([("b", str), a]),
        outer([a, ("b", str)]),
        outer([a, ("b", str, "x")]),
        outer([a, b], array_like=True),
        outer([a, b], tag=True),
        outer([a, b], tag="other"),
        outer([a, ("b", list[int], [])]),
        outer([a, ("b", list[int], msgspec.field(default_factory=lambda: [1]))]),
        *(
            outer([("a", kind), b])
            for kind in (float, int | None, set[int], list[int], tuple[int, ...], tuple[int, int])
        ),
        *(
            outer([("a", kind), b])
            for kind in (Ints, Floats, list[Ints], Pair, Swapped, Literal["x"], Literal["x", "y"])
        ),
    ]
    assert len({schema_digest(form) for form in forms}) == len(forms)


class Node(msgspec.Struct):
    below: "list[Node]"


def test_a_digest_ignores_what_is_not_stored():
    here = defstruct("Here", [("a", int | str), ("node", Node)], module="one")
    there = defstruct("There", [("a", str | int), ("node", Node)], module="other")
    assert schema_digest(here) == schema_digest(there)


def test_another_process_has_the_same_stamps():
    script = (
        "import django; django.setup();"
        "from phrasemine_app.services.mining import engines;"
        "print(engines.stamp_with(None))"
    )
    env = os.environ | {"PYTHONHASHSEED": "7", "DJANGO_SETTINGS_MODULE": "tests.settings"}
    said = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    assert said.split() == [engines.stamp_with(None)]


def test_stored_blocks_keep_their_form():
    """They are users' data, which no rebuild can make again: a change needs a migration."""
    packed = msgspec.msgpack.encode([["Plain"], ["Cells", "heading", ["ell"], "page=2", 1]])
    assert codec.load(packed, list[Block]) == [
        Block(text="Plain", kind="paragraph", emphasis=(), place="", depth=0),
        Block(text="Cells", kind="heading", emphasis=("ell",), place="page=2", depth=1),
    ]
    kinds = ["paragraph", "heading", "item", "code", "note"]
    packed = msgspec.msgpack.encode([["Text", kind] for kind in kinds])
    assert [block.kind for block in codec.load(packed, list[Block])] == kinds


def test_stored_corrections_keep_their_form():
    one, other = corrections.Subject(number=1, members=(2, 3)), corrections.Subject(-1, (3,))
    topic, part = {"number": 1, "members": [2, 3]}, {"number": -1, "members": [3]}
    forms = {
        corrections.Rename(topic=one, name="Week 1"): {"topic": topic, "name": "Week 1"},
        corrections.Hide(topic=one): {"topic": topic},
        corrections.Merge(topic=one, into=other): {"topic": topic, "into": part},
        corrections.Split(topic=one, part=other): {"topic": topic, "part": part},
        corrections.Pin(resource=5, topic=one): {"resource": 5, "topic": topic},
        corrections.Ban(phrase="cell"): {"phrase": "cell"},
        corrections.Regrain(step=-1): {"step": -1},
    }
    tags = ["Rename", "Hide", "Merge", "Split", "Pin", "Ban", "Regrain"]
    for tag, (instruction, fields) in zip(tags, forms.items(), strict=True):
        data = {"type": tag, **fields}
        assert Correction(data=data).instruction == instruction
        assert msgspec.json.decode(msgspec.json.encode(instruction)) == data


def rename_in_snapshot(*path):
    """Leave the stored engine as a version that had another name for a field would have."""
    part = SnapshotPart.objects.get()
    holder = whole = msgspec.msgpack.decode(zstandard.decompress(part.data))
    for name in path[:-1]:
        holder = holder[name]
    holder["former_name"] = holder.pop(path[-1])
    part.data = zstandard.compress(msgspec.msgpack.encode(whole))
    part.save()
    engines.store.forget_all()


def test_a_renamed_field_makes_the_sweep_rebuild(mined_course, mine, monkeypatch):
    fields = [(f.name, f.type) for f in msgspec.structs.fields(Engine)]
    stamps = []
    for name in ("restricted", "closed"):
        with monkeypatch.context() as patch:
            renamed = defstruct("Engine", fields, rename={"restricted": name})
            patch.setattr(engines, "Engine", renamed)
            stamps.append(engines.current_stamp())
    assert stamps[0] != stamps[1]
    MiningState.objects.update(stamp=stamps[1])
    before = MiningState.objects.get().snapshot
    assert work.courses_owed_work() == [mined_course.pk]
    mine(mined_course)
    assert MiningState.objects.get().snapshot != before


def test_an_engine_that_forgot_who_is_restricted_is_not_used(mined_course, add_lesson, mine, pages):
    add_lesson("cells", 7, SECRET, title="Zorblax", restricted=True)
    work.rebuild(mined_course)
    mine(mined_course)
    rename_in_snapshot("restricted")
    assert integrity.faults(mined_course)
    add_lesson("cells", 8)
    mine(mined_course)
    assert "zorblax" not in str(pages(mined_course)).lower()
    assert integrity.faults(mined_course) == []


def test_the_check_compares_who_is_restricted(mined_course):
    resource = mined_course.resources.get(key="cells-0")
    set_rows(Resource, {"restricted": True}, pk=resource.pk)
    assert f"restricted or as open: {resource.pk}" in str(
        [*map(str, integrity.faults(mined_course))]
    )


@pytest.mark.filterwarnings("ignore:invalid value")
def test_an_engine_that_cannot_take_a_save_is_named_and_blames_no_resource(
    mined_course, add_lesson, mine
):
    before = dict(mined_course.placements.values_list("pk", "topic"))
    rename_in_snapshot("dig", "texts")
    assert [*map(str, integrity.faults(mined_course))] == ["The stored engine cannot take a save"]
    for number in (7, 8):
        add_lesson("cells", number)
    mine(mined_course)
    assert set(mined_course.resources.values_list("state", flat=True)) == {"ready"}
    assert dict(mined_course.placements.values_list("pk", "topic")).items() > before.items()
    assert integrity.faults(mined_course) == []


def test_pages_read_no_older_index_or_analysis(mined_course, mine, client, learner):
    IndexSegment.objects.update(stamp="older", contents=b"another form")
    ResourceText.objects.update(stamp="older en", analysis=b"another form")
    MiningState.objects.update(stamp="older")
    viewer = Viewer(mined_course)
    client.force_login(learner)
    assert client.get(mined_course.resources.first().get_absolute_url()).status_code == 200
    assert (len(search.search(viewer, "tariff")), search.suggest(viewer, "tar")) == (0, ([], []))
    assert integrity.faults(mined_course) == []
    assert work.courses_owed_work() == [mined_course.pk]
    mine(mined_course)
    assert len(search.search(viewer, "tariff")) == 5


@pytest.mark.usefixtures("mined_course")
def test_the_sweep_replaces_a_grouping_of_an_older_form(course):
    for key in ("cells-0", "cells-1", "cells-2"):
        actions.record(course, "ana", key)
    work.group(course)
    GroupingState.objects.update(version=0, rested=course.created)
    assert work.courses_owed_work() == [course.pk]
    work.take_turn(course.pk)
    assert GroupingState.objects.get().version == schedule.VERSION
