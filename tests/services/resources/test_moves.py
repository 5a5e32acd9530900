import json
import re

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse
from msgspec.structs import replace

from phrasemine_app.host import Content
from phrasemine_app.models import Course, Pending, Resource, Revision, Topic
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.copying import copy_course
from phrasemine_app.services.importing import import_paths
from phrasemine_app.services.mining import batches
from phrasemine_app.services.resources import ingest, mirroring
from phrasemine_app.services.selectors.renditions import shown as shown_text
from testkit.samples import items, zipped
from tests.conftest import lesson_text
from tests.formats.packages.test_exports import moodle_backup

UNITS = {"cells": "Unit 1: Zorblax", "markets": "Unit 2: Quillion", "motion": "Unit 3: Vortigon"}


def filed(course):
    return list(course.resources.order_by("position", "pk").values_list("key", "section"))


@pytest.fixture
def catalogue(course, tmp_path, mine):
    """Import a row for each key, with its section."""

    def imported(name="a.jsonl", **sections):
        rows = (
            {"id": key, "title": key, "text": lesson_text("cells", key), "section": section}
            for key, section in sections.items()
        )
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
        report = import_paths(course, [tmp_path / name], publish=True)
        mine(course)
        return report

    return imported


@pytest.fixture
def unit(course, add_lesson, mine, home):
    """The resources of a section whose name is in no text, and which labels their topic."""
    for subject, name in UNITS.items():
        for number in range(5):
            own = (f"The {subject[:3]}{'bcdfg'[number]}{letter}on." for letter in "bcdfghjk")
            add_lesson(subject, number, " ".join(own) * 3, section=[name])
    mine(course)
    assert home("cells-0").label == "Zorblax"
    assert integrity.faults(course) == []
    return course.resources.filter(key__startswith="cells")


def test_importing_again_moves_resources_with_no_revision(course, catalogue):
    catalogue(a=["One"], b=["One"])
    report = catalogue(b=["Two", "Inner"], a=[])
    assert filed(course) == [("b", ["Two", "Inner"]), ("a", [])]
    assert sorted(report.unchanged) == ["a", "b"]
    assert not Revision.objects.exists()


def test_a_section_set_by_staff_outlasts_imports_and_copies(course, catalogue):
    catalogue(a=["One"], b=["Two"], c=["Three"])
    ingest.edit_resource(course.resources.get(key="a"), section=["Two"])
    expected = [("b", ["Two"]), ("a", ["Two"]), ("c", ["Three"])]
    assert filed(course) == expected
    catalogue(a=["First"], n=["New"], b=["Two"], c=["Three"])
    expected = [("n", ["New"]), *expected]
    assert filed(course) == filed(copy_course(course, "next", "Next")) == expected


def test_a_source_that_grows_stays_before_the_next_one(course, catalogue):
    catalogue(a=["One"], b=["One"])
    catalogue("b.jsonl", x=["Two"], y=["Two"])
    catalogue(a=["One"], b=["One"], c=["One"], d=["One"])
    assert "".join(key for key, _ in filed(course)) == "abcdxy"


def test_a_folder_s_name_is_a_section_and_a_lone_file_stays_in_it(course, tmp_path):
    (tmp_path / "Cells/lab").mkdir(parents=True)
    (tmp_path / "Cells/lab/a.txt").write_text(lesson_text("cells", 1))
    (tmp_path / "Cells.zip").write_bytes(zipped({"b.txt": "Tides."}))
    for name in ("Cells", "Cells.zip", "Cells/lab/a.txt"):
        import_paths(course, [tmp_path / name])
    assert filed(course) == [("lab/a.txt", ["Cells", "lab"]), ("b.txt", [])]


def test_pages_stored_under_a_heading_gain_sections_and_nothing_else(course, tmp_path, mine):
    (path := tmp_path / "a.mbz").write_bytes(zipped(moodle_backup()))
    import_paths(course, [path], publish=True)
    [item] = (item for item in items("a.mbz", path.read_bytes()) if item.key == "page_1")
    headed = replace(item, body="<h2>Week 1</h2><p>Down.</p>")
    page = course.resources.filter(key="page_1")
    page.update(body=headed.body, digest=headed.digest(), section=[], source_section=[])
    Revision.objects.all().delete()
    page.update(edited=False)
    mine(course)
    for _ in range(2):
        report = import_paths(course, [path])
        assert report.keys == report.unchanged
        assert (page.get().body, page.get().section) == (headed.body, ["Week 1"])
    assert shown_text(Viewer(course), page.get()).sheets[0].html == "<p>Down.</p>"


def test_parts_follow_their_book(course, book, mine):
    whole = ingest.add_resource(course, file=book(), title="Book", section=["One"], published=True)
    mine(course)
    assert filed(course)[1][1] == ["One", "Book", "Cells 0"]
    keys = [key for key, _ in filed(course)]
    Resource.objects.filter(pk=whole.pk).update(section=["Two"], position=7000)
    assert [key for key, _ in filed(course)] == keys
    assert filed(course)[1][1] == ["Two", "Book", "Cells 0"]
    assert list(course.pending.values_list("job", "resource_id")) == [(Pending.Job.MINE, None)]


def test_the_form_and_the_admin_take_a_section_on_one_line(course, admin_client):
    add = reverse("phrasemine:add", args=[course.slug])
    form = {"body": "Tides.", "format": "text", "title": "T", "position": 0}
    refused = admin_client.post(add, form | {"section": "a / " * 11})
    assert "at most 10 levels" in refused.content.decode()
    admin_client.post(add, form | {"section": "Unit 2 / <b>Atoms"})
    resource = course.resources.get()
    assert resource.section == ["Unit 2", "<b>Atoms"]
    for page in (
        reverse("phrasemine:edit", args=[course.slug, resource.pk]),
        reverse("admin:phrasemine_app_resource_change", args=[resource.pk]),
    ):
        course.resources.update(section=["In / <Out>"])
        shown = admin_client.get(page)
        assert 'value="In / &lt;Out&gt;"' in shown.content.decode()
        form["shown"] = re.search(r'name="shown" value="(.*?)"', shown.content.decode())[1]
        for typed, kept in (("In / <Out>", ["In / <Out>"]), ("A / B", ["A", "B"]), ("", [])):
            assert admin_client.post(page, form | {"section": typed}).status_code == 302
            assert course.resources.get().section == kept


def test_a_save_refuses_a_section_that_is_no_list_of_names(add_lesson):
    with pytest.raises(ValidationError, match="list of names"):
        add_lesson("cells", 0, section="Unit 2")


LEAVING = {
    "unpublish": ingest.unpublish,
    "restrict": lambda rows: rows.update(restricted=True),
    "delete": ingest.delete,
    "move": lambda rows: rows.update(section=["Elsewhere"]),
}


@pytest.mark.parametrize("how", LEAVING)
def test_a_section_s_name_passes_on_and_goes_with_its_last_member(course, unit, mine, pages, how):
    before = Topic.objects.get(label="Zorblax")
    LEAVING[how](unit.filter(pk__in=before.label_sources))
    after = Topic.objects.get(pk=before.pk)
    assert after.label == "Zorblax"
    assert set(after.label_sources).isdisjoint(before.label_sources)
    LEAVING[how](unit.all())
    for _ in ("before mining", "after"):
        assert "zorblax" not in json.dumps(pages(course)).casefold()
        assert not Topic.objects.filter(label__icontains="zorblax").exists()
        assert integrity.faults(course) == []
        mine(course)


def test_no_page_shows_a_learner_the_name_of_a_hidden_section(course, unit, learner, client, mine):
    client.force_login(learner)
    base = reverse("phrasemine:course", args=[course.slug])
    shown = course.resources.exclude(pk__in=unit).first()
    paths = [base, f"{base}resources/", f"{base}outline/", shown.get_absolute_url()]
    assert b"Zorblax" in client.get(base).content
    ingest.unpublish(unit)
    for _ in ("before mining", "after"):
        assert not any(b"Zorblax" in client.get(path, follow=True).content for path in paths)
        mine(course)


def test_a_renamed_section_renames_its_topic(course, unit, mine, home):
    unit.update(section=["Unit 1: Threnody"])
    mine(course)
    assert home(unit.first().key).label == "Threnody"


def test_a_label_returns_when_a_move_is_undone_before_mining(course, unit, mine, home):
    for name in ("Elsewhere", UNITS["cells"]):
        unit.update(section=[name])
    mine(course)
    assert home("cells-0").label == "Zorblax"


def test_a_move_during_mining_keeps_the_old_name_off_the_pages(course, unit, mine, monkeypatch):
    compute, labels = batches.compute, []

    def overtaken(*args):
        labels.extend(course.topics.values_list("label", flat=True))
        outcome = compute(*args)
        unit.update(section=["Threnody"])
        return outcome

    unit.update(section=["Secretive"])
    monkeypatch.setattr(batches, "compute", overtaken)
    mine(course)
    assert "Secretive" not in labels
    assert course.topics.filter(label="Threnody").exists()


def test_an_adapter_gives_a_section_and_follows_its_changes(course, mine):
    class Courses(mirroring.Adapter):
        def describe(self, row):
            return Content(
                course=row.slug, published=True, body="Tides.", section=row.title.split()
            )

    for title in ("Unit Atoms", "Waves"):
        Course.objects.update(title=title)
        mirroring.sync(Courses(Course), [course.pk])
        assert course.resources.get().section == title.split()
    assert course.resources.get().version == 1
