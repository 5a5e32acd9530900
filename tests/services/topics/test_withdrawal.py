import json

import pytest

from phrasemine_app.models import Concept, Keyphrase, Placement, Resource, Term, Topic
from phrasemine_app.models.bulk import chunks
from phrasemine_app.services.mining import batches
from phrasemine_app.services.resources import ingest, reading
from phrasemine_app.services.topics import withdrawal
from tests.conftest import lesson_text

SECRET = "Zorblax quintessence is here. " * 12


def saved(**values):
    def change(rows):
        for resource in rows:
            resource.__dict__.update(values)
            resource.save()

    return change


WITHDRAWALS = {
    "save unpublished": saved(published=False),
    "save restricted": saved(restricted=True),
    "update unpublished": lambda rows: rows.update(published=False),
    "update restricted": lambda rows: rows.update(restricted=True),
    "delete each": lambda rows: [resource.delete() for resource in rows],
    "delete filtered": lambda rows: rows.filter(published=True).delete(),
}


def derived_words():
    rows = [model.objects.values() for model in (Topic, Keyphrase, Concept, Term)]
    return json.dumps([list(values) for values in rows], default=str).casefold()


@pytest.fixture
def secrets(mined_course, add_lesson):
    for number in range(3):
        body = f"{SECRET} {['Amber', 'basalt', 'cobalt'][number]} too."
        add_lesson("cells", number, key=f"secret-{number}", title="Zorblax", body=body)
    return mined_course.resources.filter(key__startswith="secret")


@pytest.mark.parametrize("how", WITHDRAWALS)
def test_words_go_with_their_last_source_before_any_worker_runs(course, secrets, mine, pages, how):
    mine(course)
    assert "zorblax" in derived_words()
    WITHDRAWALS[how](secrets)
    for _ in ("before mining", "after"):
        assert "zorblax" not in derived_words()
        assert "zorblax" not in json.dumps(pages(course)).casefold()
        pages(course, staff=True)
        mine(course)


def test_a_label_passes_to_a_member_that_holds_its_words(course, secrets, mine, home, pages):
    mine(course)
    before = home("secret-0")
    ingest.unpublish(secrets.filter(pk__in=before.label_sources))
    after = Topic.objects.get(pk=before.pk)
    assert after.label == before.label
    assert after.size == 3 - len(before.label_sources)
    assert secrets.filter(pk__in=after.label_sources, published=False).count() == 0
    assert after.label_sources


def test_words_come_back_when_publishing_undoes_an_unmined_withdrawal(course, secrets, mine, home):
    mine(course)
    ingest.unpublish(secrets)
    ingest.publish(secrets)
    mine(course)
    assert "zorblax" in home("secret-0").label.casefold()


@pytest.mark.parametrize("how", ["update unpublished", "update restricted", "delete each"])
def test_a_commit_shows_nothing_that_was_withdrawn_while_it_computed(
    course, secrets, mine, pages, monkeypatch, how
):
    commit, seen = batches._commit, []

    def overtaken(*args):
        if not seen:
            WITHDRAWALS[how](secrets)
        state = commit(*args)
        seen.append(derived_words() + json.dumps(pages(course)).casefold())
        return state

    monkeypatch.setattr(batches, "_commit", overtaken)
    mine(course)
    assert len(seen) == 2
    assert "zorblax" not in "".join(seen)


def test_an_upsert_withdraws_too(course, secrets, mine):
    from django.db import connection

    mine(course)
    unique = (
        ["course", "key"] if connection.features.supports_update_conflicts_with_target else None
    )
    Resource.objects.bulk_create(
        [Resource(course=course, key=resource.key) for resource in secrets],
        update_conflicts=True,
        update_fields=["published"],
        unique_fields=unique,
    )
    assert "zorblax" not in derived_words()


def test_an_edit_takes_the_old_words_away(course, secrets, mine):
    mine(course)
    secrets.update(title="Tides", body="The tides follow the moon across the ocean.")
    mine(course)
    assert "zorblax" not in derived_words()


@pytest.mark.parametrize("closed", [{"published": False}, {"restricted": True}])
@pytest.mark.parametrize("read_first", [False, True])
def test_words_that_were_edited_out_are_not_shown_when_it_is_opened(
    mined_course, add_lesson, mine, closed, read_first
):
    def shown():
        resource = Resource.objects.get(pk=quiz.pk)
        text, placement = getattr(resource, "text", None), getattr(resource, "placement", None)
        return str([text and text.blocks, placement and (placement.keyphrases, placement.summary)])

    quiz = add_lesson("cells", 7, SECRET, **closed)
    mine(mined_course)
    assert "Zorblax" in shown()
    ingest.edit_resource(quiz, body=lesson_text("cells", 7))
    if read_first:
        reading.read_batch(mined_course.pk)
    ingest.edit_resource(quiz, published=True, restricted=False)
    assert "zorblax" not in shown().lower()
    mine(mined_course)
    quiz = Resource.objects.get(pk=quiz.pk)
    assert (quiz.state, bool(quiz.placement.keyphrases and quiz.placement.summary)) == (
        "ready",
        True,
    )


def test_a_resource_opened_with_an_edit_that_changes_no_phrase_gets_its_phrases_back(
    mined_course, add_lesson, mine
):
    quiz = add_lesson("cells", 7, restricted=True)
    mine(mined_course)
    before = Placement.objects.values_list("keyphrases", "summary").get(pk=quiz.pk)
    ingest.edit_resource(quiz, body=quiz.body + " ", restricted=False)
    mine(mined_course)
    after = Placement.objects.values_list("keyphrases", "summary").get(pk=quiz.pk)
    assert set(after[0]) & set(before[0])
    assert after[1]


def test_no_phrase_is_handed_on_to_a_resource_that_is_deleted_with_it(mined_course, monkeypatch):
    withdrawn = []
    monkeypatch.setattr(chunks, "__defaults__", (4,))
    monkeypatch.setattr(withdrawal, "withdraw", withdrawn.append)
    mined_course.resources.all().delete()
    assert [len(ids) for ids in withdrawn] == [15]
