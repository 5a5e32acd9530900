import pytest
from django.core.files.base import ContentFile

from phrasemine_app.blocks import Block
from phrasemine_app.formats.document import Document, Part
from phrasemine_app.models import Pending
from phrasemine_app.services import work
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.jobs import queue
from phrasemine_app.services.mining import batches
from phrasemine_app.services.resources import ingest, reading
from phrasemine_app.services.texts import documents


@pytest.mark.parametrize(
    ("data", "reason"),
    [(b"", "empty"), (bytes(range(256)) * 3, "text"), (b"word " * 1000, "larger than")],
)
def test_a_bad_file_fails_alone_and_is_kept(course, add_lesson, mine, settings, data, reason):
    settings.PHRASEMINE = {"LIMITS": {"text_size": 4000}}
    good, bad = add_lesson("cells", 0), add_lesson("cells", 1, file=ContentFile(data, "bad.txt"))
    mine(course)
    good.refresh_from_db()
    bad.refresh_from_db()
    assert (good.state, bad.state) == ("ready", "failed")
    assert reason in bad.error
    with bad.file.open() as file:
        assert file.read() == data


def test_an_empty_text_fails_until_it_is_edited(course, add_lesson, mine):
    resource = add_lesson("cells", 0, body=" ")
    mine(course)
    assert "empty" in course.resources.get(state="failed").error
    assert ingest.retry(resource) == 1
    ingest.edit_resource(resource, body="# Cells\n\nThey **divide**.", format="markdown")
    mine(course)
    resource.refresh_from_db()
    assert (resource.state, resource.error) == ("ready", "")


@pytest.mark.parametrize("body", ["the", "1"])
def test_a_text_with_no_content_is_ready_but_unplaced(mined_course, add_lesson, mine, home, body):
    add_lesson("cells", 9, title="", body=body)
    mine(mined_course)
    assert mined_course.resources.get(key="cells-9").state == "ready"
    assert home("cells-9") is None


def test_a_resource_that_kills_its_worker_ends_as_failed(course, add_lesson, monkeypatch):
    added = [add_lesson("cells", number) for number in range(4)]
    analyse = reading.analyse_resource

    def fatal(title, *rest):
        if title == added[2].title:
            raise SystemExit
        return analyse(title, *rest)

    monkeypatch.setattr(reading, "analyse_resource", fatal)
    for _ in range(5):
        try:
            work.take_turn(course.pk)
        except SystemExit:
            Pending.objects.update(leased_until=None)
    assert list(course.resources.filter(state="failed")) == [added[2]]
    assert course.resources.filter(state="ready").count() == 3


def test_a_reading_that_an_edit_overtakes_is_dropped(course, add_lesson, monkeypatch):
    add_lesson("cells", 0, body="Old words.")
    analyse = reading.analyse_resource

    def overtaken(*args):
        monkeypatch.setattr(reading, "analyse_resource", analyse)
        course.resources.update(body="New words.")
        reading.read_batch(course.pk)
        return analyse(*args)

    monkeypatch.setattr(reading, "analyse_resource", overtaken)
    work.take_turn(course.pk)
    assert course.resources.get(state="ready").text.blocks[0].text == "New words."


def test_a_book_is_mined_as_parts_that_follow_it(course, mine, monkeypatch):
    def read(name, data, limits):
        chapters = data.decode().split()
        parts = [Part(word, word, [Block(f"All about {word}.")], "page=2") for word in chapters]
        return Document("A Book", [Block("Preface.")], parts=parts)

    monkeypatch.setattr(documents, "read_isolated", read)
    file = ContentFile(b"tides glaciers", "book.txt")
    book = ingest.add_resource(course, key="book", file=file, published=True)
    mine(course)
    before = dict(course.placements.values_list("resource__key", "pk"))
    assert before.keys() == {"book#tides", "book#glaciers"}

    ingest.edit_resource(book, file=ContentFile(b"deserts tides", "book.txt"))
    mine(course)
    assert [part.key for part in book.parts.order_by("position")] == ["book#deserts", "book#tides"]
    assert book.parts.get(title="tides").pk == before["book#tides"]
    assert not course.resources.exclude(state="ready").exists()

    ingest.unpublish(book.parts.filter(title="deserts"))
    for published in (False, True):
        ingest.edit_resource(book, title=f"Published: {published}", published=published)
        mine(course)
    assert dict(book.parts.values_list("title", "published")) == {"deserts": False, "tides": True}

    ingest.edit_resource(book, restricted=True)
    assert book.parts.filter(restricted=True).count() == 2

    ingest.edit_resource(book, file=ContentFile(b"tides", "book.txt"), restricted=False)
    assert not book.parts.filter(restricted=False).exists()
    mine(course)
    assert list(book.parts.values_list("title", "restricted", "state")) == [
        ("tides", False, "ready")
    ]
    book.delete()
    assert not course.resources.exists()
    mine(course)
    assert not course.topics.filter(retired=False).exists()


def test_a_links_publisher_names_no_topic(course, add_lesson, mine, pages):
    for subject in ("cells", "markets"):
        for number in range(5):
            credit = "Zebra Academy: " if subject == "cells" else ""
            add_lesson(subject, number, title=f'{credit}"{subject}"', url="https://example.org/")
    mine(course)
    topics = pages(course)["topics"]
    assert topics
    assert "zebra" not in repr(topics).lower()


def test_a_text_whose_file_is_gone_is_kept_when_it_is_read_again(course, add_lesson, mine):
    resource = add_lesson("cells", 0, body="", file=ContentFile(b"Osmosis moves water.", "a.txt"))
    mine(course)
    resource.file.storage.delete(resource.file.name)
    queue.enqueue(course.pk, queue.Job.READ, [resource.pk])
    mine(course)
    resource.refresh_from_db()
    assert (resource.state, resource.published) == ("failed", False)
    assert [block.text for block in resource.text.blocks] == ["Osmosis moves water."]
    assert [fault.what for fault in integrity.faults(course)] == [
        "Resources whose file is missing from storage"
    ]


def test_a_rebuild_indexes_a_book_and_a_draft_that_wait_to_be_read_again(
    course, add_lesson, mine, monkeypatch
):
    parts = [Part(word, word, [Block(f"All about {word}.")], "") for word in ("tides", "glaciers")]
    whole = Document("A Book", [Block("Preface.")], parts=parts)
    monkeypatch.setattr(documents, "read_isolated", lambda *args, **kwargs: whole)
    book = ingest.add_resource(course, file=ContentFile(b"tides", "book.txt"), published=True)
    draft = add_lesson("cells", 0, published=False)
    mine(course)
    queue.enqueue(course.pk, queue.Job.READ, [book.pk, draft.pk])
    work.rebuild(course)
    assert batches.mine_batch(course.pk) is not None
    mine(course)
    assert integrity.faults(course) == []
