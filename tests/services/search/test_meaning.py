"""Search by meaning, with a tiny model in which a few words mean the same."""

import pytest
from django.urls import reverse

from phrasemine_app import host
from phrasemine_app.models import Course, PassageVectors, Resource, SentenceModel
from phrasemine_app.services import selectors, work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.copying import copy_course
from phrasemine_app.services.mining import passage_vectors
from phrasemine_app.services.search import search, vectors
from phrasemine_app.services.texts import model, model_files
from testkit.sentence_model import write_model

FILLER = "Nothing of note is said in this line. " * 9
LESSON = f"{FILLER}\n\nA tariff is paid at the border. {FILLER}\n\nFriction slows it. {FILLER}"


@pytest.fixture(autouse=True)
def embedded(db, tmp_path, monkeypatch):
    """Install the model, and list the passages that it is given."""
    meanings = ["cell ribosome", "market tariff", "force friction", "planet"]
    model_files.install(str(write_model(tmp_path, meanings)))
    texts, embed = [], model.Embedder.embed

    def recorded(self, some, tokens=64):
        texts.extend(some if tokens > 64 else ())
        return embed(self, some, tokens)

    monkeypatch.setattr(model.Embedder, "embed", recorded)
    return texts


def test_words_are_searched_meanwhile_and_then_meaning_finds_the_passage(add, found, course):
    add(Trade=LESSON, Biology="A ribosome makes proteins.")
    staff = Viewer(course, is_staff=True)
    assert (found("tariff"), found("market")) == (["Trade"], [])
    assert selectors.staff.embedding_progress(staff) == (0, 2)
    host.mine(course)
    assert selectors.staff.embedding_progress(staff) is None
    [hit] = search(Viewer(course), "market")
    assert hit.snippet.text.startswith("A tariff is paid")
    assert "near=A+tariff+is+paid" in hit.url
    assert found('"market"') == found("planet") == []
    add(Stalls="A market is held weekly.")
    assert found("market") == ["Stalls", "Trade"]


def test_an_edit_embeds_only_what_changed_and_its_old_meaning_goes_at_once(
    add, found, course, embedded
):
    add(Trade=LESSON)
    host.mine(course)
    assert (len(embedded), found("market")) == (3, ["Trade"])
    course.resources.update(body=LESSON.replace("tariff", "ribosome"))
    assert found("market") == []
    host.mine(course)
    assert (found("market"), found("cell"), found("force")) == ([], ["Trade"], ["Trade"])
    assert [text[:17] for text in embedded[3:]] == ["Trade. A ribosome"]


def test_a_text_that_is_deleted_or_lost_to_a_failed_edit_leaves_no_vectors(add, course):
    add(Emptied=LESSON, Deleted=LESSON, Kept=LESSON)
    host.mine(course)
    course.resources.filter(key="Emptied").update(body="")
    course.resources.filter(key="Deleted").delete()
    host.mine(course)
    assert [row.resource.key for row in PassageVectors.objects.all()] == ["Kept"]


def test_half_a_surrogate_pair_in_a_query_is_no_error(add, found, course):
    add(Trade=LESSON)
    host.mine(course)
    assert found("tariff \ud83d") == ["Trade"]


def test_a_copied_course_embeds_nothing_again(add, course, embedded):
    add(Trade=LESSON)
    host.mine(course)
    host.mine(copy := copy_course(course, "next", "Next"))
    assert (len(embedded), len(search(Viewer(copy), "market"))) == (3, 1)


def test_no_result_or_score_by_meaning_tells_of_a_draft(add, course):
    add(Trade=LESSON, Biology="A ribosome is in a market.")
    host.mine(course)
    add(Stalls="A market is held weekly.")
    before = search(Viewer(course), "market").ranked
    add({"published": False}, Exam="Market tariff.")
    course.resources.filter(key="Stalls").update(state="pending")  # so that it is passed over
    host.mine(course)
    assert search(Viewer(course), "market").ranked == before
    assert len(search(Viewer(course, is_staff=True), "market")) == len(before) + 1


def test_a_worker_embeds_in_small_steps_and_gives_way_to_any_save(
    add, found, course, embedded, monkeypatch
):
    monkeypatch.setattr(passage_vectors, "BATCH_CHARACTERS", 1)
    add(Trade=LESSON)
    assert work.courses_owed_work() == [course.pk]
    other = Course.objects.create(slug="other")
    Resource.objects.create(course=other, title="Urgent")
    work.take_turn(course.pk)
    assert (len(embedded), found("market")) == (1, [])
    other.delete()
    work.take_turn(course.pk)
    assert (len(embedded), found("market"), work.courses_owed_work()) == (3, ["Trade"], [])


def test_vectors_of_many_courses_stay_within_the_bound(add, course, settings):
    settings.PHRASEMINE = {**settings.PHRASEMINE, "VECTOR_CACHE_BYTES": 200}
    for each in (course, *(Course.objects.create(slug=slug) for slug in "ab")):
        add({"course": each}, Trade=LESSON)
        host.mine(each)
        assert len(search(Viewer(each), "market")) == 1
    assert (len(vectors._cache(200)), vectors._cache(200).currsize) == (2, 2 * 91)


def test_search_goes_on_by_words_if_the_model_is_lost_or_removed(add, found, course):
    add(Trade=LESSON)
    host.mine(course)
    SentenceModel.objects.update(network="lost.onnx")
    assert (found("tariff"), found("market")) == (["Trade"], [])
    model_files.remove()
    assert not PassageVectors.objects.exists()


def test_staff_see_the_progress(add, course, instructor, client):
    add(Trade=LESSON)
    client.force_login(instructor)
    pages = [
        reverse(f"phrasemine:{name}", args=[course.slug]) for name in ("dashboard", "embedding")
    ]
    assert all("ready for 0 of 1 resources" in client.get(page).text for page in pages)
    host.mine(course)
    assert not any("pm-embedding" in client.get(page).text for page in pages)
