"""An upload updates what it is a version of, and is added beside what only shares its name."""

import pytest
from django.core.files.base import ContentFile

from phrasemine_app.services.importing.likeness import ALIKE, overlap
from phrasemine_app.services.resources import ingest
from tests.services.importing.material import (
    ANSWERS,
    DUNES,
    ICE,
    RIVERS,
    TIDES,
    TIDES_2,
    moodle,
    table,
    zipped,
)


def test_a_different_file_of_one_name_is_a_draft_beside_the_first(course, send, seen):
    send("notes.txt", TIDES, publish=True)
    second = send("notes.txt", DUNES)
    assert seen() == {"notes.txt": TIDES}
    assert course.resources.get(key="notes.txt").file.read() == TIDES.encode()
    assert (second.resource.key, second.resource.published) == ("notes.txt (2)", False)
    assert second.remarks == [
        "Added beside different material with the same name or id: notes.txt (2)."
    ]
    assert course.uploads.count() == 2


def test_a_correction_finds_the_right_one_of_two_namesakes(send, seen):
    for text in (DUNES, TIDES, TIDES_2):
        send("notes.txt", text, publish=True)
    assert seen() == {"notes.txt": DUNES, "notes.txt (2)": TIDES_2}


@pytest.mark.parametrize("name", ["my notes.md", "My Notes.MD"])
def test_a_corrected_file_alone_finds_its_namesake_in_a_subfolder(course, send, seen, name):
    folder = {"week1/my notes.md": TIDES, "week2/my notes.md": DUNES}
    send("course", folder, publish=True)
    assert send(name, TIDES_2, publish=True).updated == 1
    corrected = {"week1/my notes.md": TIDES_2, "week2/my notes.md": DUNES}
    assert seen() == corrected
    assert "Kept as staff chose" in send("course", folder, publish=True).remarks[0]
    assert send("course", corrected, publish=True).remarks == []
    assert seen() == corrected
    assert course.resources.get(key="week1/my notes.md").revisions.count() == 1


def test_a_file_that_was_added_by_the_form_is_a_namesake_too(course, send):
    ingest.add_resource(course, file=ContentFile(TIDES.encode(), "notes.txt"))
    assert send("notes.txt", TIDES_2).updated == 1


@pytest.mark.parametrize("second", ["week1.csv", "week2.csv"])
def test_catalogues_that_share_only_ids_stand_side_by_side(course, send, seen, second):
    first = table((1, "Tides", TIDES), (2, "Dunes", DUNES))
    send("week1.csv", first, publish=True)
    sent = send(second, table((1, "Ice", ICE), (2, "Rivers", RIVERS)), publish=True)
    assert (sent.added, "Added beside" in sent.remarks[0]) == (2, True)
    assert sorted(seen().values()) == sorted([TIDES, DUNES, ICE, RIVERS])
    assert send("week1.csv", first.replace(TIDES, TIDES_2), publish=True).updated == 1
    assert send(second, table((1, "Ice", ICE), (2, "Rivers", RIVERS))).unchanged == 2
    assert (seen()["1"], len(seen())) == (TIDES_2, 4)


def test_weekly_catalogues_with_the_same_titles_are_different_material(send, seen):
    send("week1.csv", table((1, "Lecture", TIDES), (2, "Reading", DUNES)), publish=True)
    send("week2.csv", table((1, "Lecture", ICE), (2, "Reading", RIVERS)), publish=True)
    assert len(seen()) == 4


def test_links_to_different_things_are_different_however_they_are_described(course, send):
    for week in (1, 2):
        row = (1, f"Lecture {week}", "Watch this lecture.", f"https://example.org/{week}")
        send("links.csv", table(row, columns="id,title,text,url"))
    assert course.resources.count() == 2


def test_a_catalogue_that_joins_a_folder_takes_no_others_rows(send, seen):
    week1 = {"week1.csv": table((1, "Tides", TIDES), (2, "Dunes", DUNES))}
    send("term", week1, publish=True)
    send("term", {"week0.csv": table((1, "Ice", ICE)), **week1}, publish=True)
    assert seen() == {"1": TIDES, "2": DUNES, "term/1": ICE}


def test_a_rewritten_row_of_a_recognised_catalogue_is_its_next_version(send, seen):
    send("may.csv", table((1, "A", TIDES), (2, "B", DUNES), (3, "C", ICE)), publish=True)
    send("june.csv", table((1, "A", TIDES), (2, "B", DUNES), (3, "D", RIVERS)), publish=True)
    assert seen() == {"1": TIDES, "2": DUNES, "3": RIVERS}


def test_a_second_folder_of_one_name_is_another_source(course, send, seen):
    first, second = {"1.md": TIDES, "2.md": DUNES}, {"1.md": ICE, "3.md": RIVERS}
    send("slides", first, publish=True)
    assert send("slides", second, publish=True).source == "slides (2)"
    assert seen() == {"1.md": TIDES, "2.md": DUNES, "slides (2)/1.md": ICE, "3.md": RIVERS}
    assert course.uploads.exclude(file="").count() == 2
    again = [send("slides", folder) for folder in (first, second)]
    assert [(each.source, each.unchanged) for each in again] == [("slides", 2), ("slides (2)", 2)]
    assert not course.resources.filter(gone=True).exists()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"tides.md": TIDES, "dunes.md": DUNES}, {"ice.md": ICE}),
        ({"licence.md": RIVERS, "lecture.md": TIDES}, {"licence.md": RIVERS, "lecture.md": ICE}),
        ({"licence.md": RIVERS, "a.md": TIDES, "b.md": DUNES}, {"licence.md": RIVERS, "c.md": ICE}),
    ],
)
def test_a_name_and_a_licence_do_not_make_two_folders_one(course, send, seen, first, second):
    for folder in (first, second):
        send("slides", folder, publish=True)
    assert sorted(seen().values()) == sorted({*first.values(), *second.values()})
    assert not course.resources.filter(gone=True).exists()
    assert course.uploads.exclude(file="").count() == 2


def test_files_that_share_only_their_instructions_or_their_damage_are_different(course, send):
    for text in (TIDES + DUNES, ICE + ANSWERS):
        send("homework.txt", f"{RIVERS} {RIVERS[::-1]} {text}")
        send("scan.pdf", f"%PDF {text}")
    assert course.resources.count() == 4


def test_one_shared_title_does_not_make_two_catalogues_one(send, seen):
    send("export.csv", table((1, "Start", TIDES), (2, "A", DUNES), (3, "B", ANSWERS)), publish=True)
    send("export.csv", table((1, "Start", ICE), (2, "C", RIVERS)), publish=True)
    assert len(seen()) == 5


def test_an_export_takes_the_place_of_one_whose_course_was_not_recorded(course, send, seen):
    send("may.mbz", moodle({1: TIDES, 2: DUNES, 3: ICE, 4: ANSWERS}), publish=True)
    course.resources.update(source_course="")
    send("june.mbz", moodle({1: TIDES_2}), publish=True)
    assert seen() == {"page_1": TIDES_2}


def test_a_rewritten_file_of_a_recognised_folder_is_its_next_version(send, seen):
    folder = {"a.md": TIDES, "b.md": DUNES, "c.md": RIVERS}
    for sent in (folder, folder | {"b.md": ICE}):
        send("notes", sent, publish=True)
        assert seen() == sent


def test_a_folder_is_recognised_under_another_name_or_inside_its_parent(course, send, seen):
    folder = {"a.md": TIDES, "b.md": DUNES, "c.md": ICE}
    send("may.zip", zipped(folder), publish=True)
    assert send("all", {f"may/{path}": text for path, text in folder.items()}).unchanged == 3
    assert send("june.zip", zipped(folder | {"a.md": TIDES_2}), publish=True).updated == 1
    assert seen() == folder | {"a.md": TIDES_2}


def test_exports_of_two_courses_share_nothing_but_their_ids(course, send, seen):
    send("backup.mbz", moodle({1: TIDES, 2: DUNES}), publish=True)
    send("backup.mbz", moodle({1: ICE}, course_id=8), publish=True)
    assert sorted(seen().values()) == sorted([TIDES, DUNES, ICE])


def test_an_export_of_the_same_course_updates_by_id_however_much_has_changed(send, seen):
    send("may.mbz", moodle({1: TIDES}), publish=True)
    send("june.mbz", moodle({1: ICE}), publish=True)
    assert seen() == {"page_1": ICE}


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [(TIDES, TIDES_2, True), (TIDES, f"{TIDES} {DUNES} {ICE}", True), (TIDES, DUNES, False)],
)
def test_a_text_that_was_corrected_or_has_grown_is_alike(first, second, alike):
    assert (overlap(first.split(), second.split()) >= ALIKE) == alike
