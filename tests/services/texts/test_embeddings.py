"""Resources' embeddings, from reading to the engine."""

import numpy as np
import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.files.base import ContentFile
from django.urls import reverse

from phrasemine_app.blocks import Block
from phrasemine_app.models import Course, MiningState, Pending, Resource, ResourceText
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services import work
from phrasemine_app.services.copying import copy_course
from phrasemine_app.services.mining import batches, engines
from phrasemine_app.services.resources.reading import read_batch
from phrasemine_app.services.texts import embeddings, model
from tests.conftest import lesson_text

SPANISH = "La fuerza neta es igual a la masa por la aceleración de un cuerpo que se mueve."


def in_engine(course):
    return engines.store.restore(MiningState.objects.get(pk=course.pk)).embeddings.packed


def stored(course):
    texts = ResourceText.objects.filter(resource__course=course).exclude(embedding_model="")
    return {pk: bytes(vector) for pk, vector in texts.values_list("pk", "embedding")}


def homes(course):
    return dict(course.placements.values_list("pk", "topic__address"))


def test_the_opening_has_no_credit_code_or_notes():
    blocks = [Block("Tides", "heading"), Block("x = 1", "code"), Block("Say hello.", "note")]
    blocks += [Block("The Moon pulls."), *(Block(letter, "heading") for letter in "ABCDE")]
    blocks.append(Block("Seas rise.", "item"))
    opening = embeddings.opening('Ada Smith\'s "Tides"', blocks, "link")
    assert opening == "Tides. A. B. C. D. The Moon pulls. Seas rise."


def test_reading_embeds_texts_and_parts_in_a_known_language(install, course, add_lesson, mine):
    install()
    lesson = add_lesson("cells", 0, title="Ribosome", body="All of it is in the cytoplasm.")
    add_lesson("motion", 0, title="Fuerza", body=SPANISH)
    chapters = (f"# Part {n}\n\n" + lesson_text("markets", n) * 30 for n in range(6))
    file = ContentFile("\n\n".join(chapters).encode(), "book.md")
    book = Resource.objects.create(course=course, key="book", file=file, published=True)
    read_batch(course.pk)
    parts = set(course.resources.filter(part_of=book).values_list("pk", flat=True))
    assert len(parts) > 1
    assert stored(course).keys() == {lesson.pk, *parts}
    assert np.frombuffer(stored(course)[lesson.pk], "<f2") == pytest.approx([0, 1, 0, 0], abs=0.05)
    mine(course)
    assert in_engine(course) == stored(course)


def test_an_edit_replaces_the_embedding_and_a_delete_drops_it(install, mined_course, mine):
    install()
    mine(mined_course)
    edited, deleted = mined_course.resources.filter(key__startswith="cells")[:2]
    edited.title, edited.body, gone = "Tariff", "A monopoly has the market.", deleted.pk
    edited.save()
    deleted.delete()
    mine(mined_course)
    assert np.frombuffer(in_engine(mined_course)[edited.pk], "<f2").argmax() == 2
    assert gone not in in_engine(mined_course)


def test_a_change_of_model_rebuilds_with_its_vectors_and_keeps_topics(
    install, run, mined_course, mine
):
    before = homes(mined_course)
    for change, size in (install, 8), (lambda: install(meanings=["force"]), 4):
        change()
        mine(mined_course)
        assert [len(vector) for vector in in_engine(mined_course).values()] == [size] * 15
        assert in_engine(mined_course) == stored(mined_course)
        assert homes(mined_course) == before
    run("--remove")
    mine(mined_course)
    assert in_engine(mined_course) == stored(mined_course) == {}
    assert homes(mined_course) == before


def test_installing_the_same_model_again_rebuilds_nothing(install, mined_course):
    install()
    work.finish(mined_course)
    install()
    assert work.courses_owed_work() == []


def test_a_model_that_arrives_during_a_batch_does_not_inherit_its_vectors(
    install, course, add_lesson, mine, monkeypatch
):
    install()
    for number in range(3):
        add_lesson("cells", number)
    compute = batches.compute

    def overtaken(*arguments):
        monkeypatch.setattr(batches, "compute", compute)
        outcome = compute(*arguments)
        install(meanings=["force"])
        return outcome

    monkeypatch.setattr(batches, "compute", overtaken)
    mine(course)
    add_lesson("motion", 0)
    mine(course)
    assert [len(vector) for vector in in_engine(course).values()] == [4] * 4


def test_a_course_that_is_kept_on_words_gets_none(install, mined_course, add_lesson, mine):
    Course.objects.update(words_only=True)
    install()
    add_lesson("cells", 7)
    mine(mined_course)
    assert in_engine(mined_course) == stored(mined_course) == {}


def test_a_copy_keeps_the_embeddings(install, mined_course, mine):
    install()
    mine(mined_course)
    copy = copy_course(mined_course, "next", "Next term")
    assert sorted(stored(copy).values()) == sorted(stored(mined_course).values()) != []


def test_lost_files_hold_up_mining_and_fail_no_resource(install, course, add_lesson, mine):
    install(meanings=["force", "lost"])
    upload_storage().delete(model.current().files[0])
    lesson = add_lesson("cells", 0)
    for _ in range(4):
        with pytest.raises(ImproperlyConfigured, match="Run phrasemine_model again"):
            mine(course)
    assert Pending.objects.get().attempts == 0
    install(meanings=["force", "lost"])
    mine(course)
    assert list(in_engine(course)) == [lesson.pk]


@pytest.mark.parametrize(
    ("installed", "fields", "said"),
    [
        (True, {}, "By meaning as well as by words"),
        (False, {}, "has no sentence model"),
        (True, {"language": "es"}, "does not know this course"),
        (True, {"words_only": True}, "Organise it again"),
    ],
)
def test_the_dashboard_says_whether_meaning_is_used(
    install, course, instructor, client, installed, fields, said
):
    if installed:
        install()
    Course.objects.update(**fields)
    client.force_login(instructor)
    assert said in client.get(reverse("phrasemine:dashboard", args=[course.slug])).text
