"""What an edit takes out of a text leaves the pages at once, and nothing else does for good."""

import pytest
from django.core.files.base import ContentFile
from django.db.models import Value
from django.db.models.functions import Concat

from phrasemine_app.models import Concept, Keyphrase, Placement, Term, Topic, WithheldLabel
from phrasemine_app.services import search, work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.importing import import_paths
from phrasemine_app.services.mining import batches, mine_batch
from phrasemine_app.services.resources import reading

TIDES = "The spring tide follows the moon, and a neap tide follows the spring tide. " * 3
SECRET = "The zorblax cipher opens the exam, and the zorblax cipher is kept from the class. " * 4


def wording():
    """All that the derived rows say."""
    return [
        list(model.objects.order_by(*fields).values_list(*fields))
        for model, fields in (
            (Topic, ["pk", "label", "summary"]),
            (Keyphrase, ["topic", "rank", "text"]),
            (Concept, ["number", "label"]),
            (Term, ["number", "text"]),
        )
    ] + [list(Placement.objects.order_by("pk").values_list("keyphrases", "summary"))]


def says(word):
    return [word in str(rows).lower() for rows in wording()]


def saved(resource, **values):
    for name, value in values.items():
        setattr(resource, name, value)
    resource.save()


def text_file(text):
    return ContentFile(text.encode(), "notes.txt")


EDITS = {
    "body": ({"body": SECRET + TIDES}, {"body": TIDES}),
    "title": ({"title": "Zorblax cipher", "body": TIDES}, {"title": "Tides"}),
    "file": ({"file": text_file(SECRET + TIDES)}, {"file": text_file(TIDES)}),
    "title of a file": ({"title": "Zorblax cipher", "file": text_file(TIDES)}, {"title": "Tides"}),
    "into a comment": (
        {"body": SECRET + TIDES, "format": "html"},
        {"body": f"<!-- {SECRET} --><p>{TIDES}"},
    ),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_secret_goes_with_no_worker(mined_course, add_lesson, mine, pages, edit):
    first, then = EDITS[edit]
    resource = add_lesson("cells", 7, **{"title": "Notes", "body": ""} | first)
    work.rebuild(mined_course)
    mine(mined_course)
    assert sum(says("zorblax")) >= 2
    saved(resource, **then)
    for _ in ("before mining", "after"):
        assert not any(says("zorblax"))
        assert search.suggest(Viewer(mined_course), "zorb") == ([], [])
        assert integrity.faults(mined_course) == []
        mine(mined_course)
    assert not mined_course.topics.filter(retired=False, label="").exists()
    assert not WithheldLabel.objects.exists()


def test_a_secret_goes_when_an_import_replaces_its_file(course, mine, tmp_path):
    (tmp_path / "notes.txt").write_text(TIDES + SECRET)
    import_paths(course, [tmp_path], publish=True)
    mine(course)
    assert any(says("zorblax"))
    (tmp_path / "notes.txt").write_text(TIDES + SECRET.replace("zorblax", "old"))
    import_paths(course, [tmp_path], publish=True)
    assert not any(says("zorblax"))


def test_a_secret_in_one_part_of_a_book_goes(course, add_lesson, mine, book):
    resource = add_lesson("cells", 0, body="", file=book(SECRET * 3))
    mine(course)
    assert any(says("zorblax"))
    saved(resource, file=book())
    assert not any(says("zorblax"))
    assert not search.search(Viewer(course), "zorblax")
    mine(course)
    assert not any(says("zorblax"))
    assert all(keyphrases and summary for keyphrases, summary in wording()[-1])
    assert not course.topics.filter(retired=False, label="").exists()
    assert not course.terms.filter(text="").exists()


@pytest.mark.parametrize("read_first", [False, True])
def test_a_commit_shows_nothing_that_was_edited_out_while_it_computed(
    mined_course, add_lesson, monkeypatch, read_first
):
    def overtaken(*args):
        saved(resource, body=TIDES)
        if read_first:
            reading.read_batch(mined_course.pk)
        return commit(*args)

    resource, commit = add_lesson("cells", 7, title="Notes", body=SECRET + TIDES), batches._commit
    reading.read_batch(mined_course.pk)
    monkeypatch.setattr(batches, "_commit", overtaken)
    mine_batch(mined_course.pk)
    assert any(says("tide"))
    assert not any(says("zorblax"))


def test_an_edit_that_removes_nothing_changes_nothing_at_once(sample_course):
    before = wording()
    sample_course.resources.update(title=Concat("title", Value(" again")))
    assert wording() == before


def test_a_small_edit_of_a_typed_text_changes_nothing_at_once(mined_course):
    before = wording()
    mined_course.resources.update(body=Concat("body", Value(" That is all.")))
    assert wording() == before


@pytest.mark.parametrize("rebuilt", ["never", "with the edit", "before it is read"])
def test_all_that_a_new_file_still_holds_comes_back(course, add_lesson, mine, book, rebuilt):
    resource = add_lesson("cells", 0, body="", file=book())
    mine(course)
    before = wording()
    saved(resource, file=book())
    assert wording()[0] != before[0]
    if rebuilt != "never":
        work.rebuild(course)
    if rebuilt == "before it is read":
        mine_batch(course.pk)
    mine(course)
    assert wording()[0] == before[0]
    assert wording() == before or rebuilt != "never"
    assert integrity.faults(course) == []


def test_a_rebuild_inherits_the_label_and_not_its_stand_in(course, add_lesson, mine):
    resource = add_lesson("cells", 0, title="Moon", body="", file=text_file(TIDES))
    mine(course)
    Topic.objects.update(label="Neap Tide")
    saved(resource, file=text_file(TIDES + "That is all."))
    assert Topic.objects.get().label != "Neap Tide"
    work.rebuild(course)
    mine(course)
    assert Topic.objects.get().label == "Neap Tide"
