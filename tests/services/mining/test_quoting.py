"""A large batch puts its topics up first, and leaves summaries and definitions for later."""

import io
import json
import threading

import pytest
from django.core.management import call_command
from django.urls import reverse

from phrasemine_app import host
from phrasemine_app.models import Course, Definition, MiningState
from phrasemine_app.services import work
from phrasemine_app.services.jobs import heartbeat, progress, queue
from phrasemine_app.services.mining import batches, mine_batch, quoting

TEXTS = {
    "Cell membranes": "A cell membrane is a thin layer of lipids that surrounds a living cell.",
    "Crossing cell membranes": "Osmosis is the movement of water that crosses a cell membrane.",
    "Market prices": "A market price is the amount that buyers pay for a good in a free market.",
    "Changing market prices": "Inflation is a general rise in the market prices of most goods.",
}


def fill(course):
    for title, text in TEXTS.items():
        course.resources.create(key=title, title=title, body=text, published=True)


def quoted(course):
    return {
        "resources": {p.resource.key: p.summary for p in course.placements.exclude(summary="")},
        "topics": dict(course.topics.exclude(summary="").values_list("label", "summary")),
        "terms": sorted(Definition.objects.filter(course=course).values_list("term", "text")),
    }


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(quoting, "AT_ONCE", 2)


@pytest.fixture
def unquoted(course, small_batches):
    fill(course)
    work.mine(course, quoting=False)
    assert course.topics.exists()
    assert not any(quoted(course).values())
    return course


def test_what_comes_later_is_what_one_batch_would_have_given(unquoted, monkeypatch):
    host.mine(unquoted)
    assert not unquoted.pending.exists()
    monkeypatch.undo()
    fill(other := Course.objects.create(slug="other", title=unquoted.title))
    work.mine(other, quoting=False)
    assert quoted(unquoted) == quoted(other)
    assert all(quoted(other).values())


@pytest.mark.parametrize("change", [{"published": False}, {"body": "Nothing is said here."}])
def test_nothing_is_quoted_that_was_withdrawn_meanwhile(unquoted, monkeypatch, change):
    compute, cells = batches.compute, unquoted.resources.filter(title__icontains="cell")

    def overtaken(*args):
        outcome = compute(*args)
        assert "lipids" in str(outcome.quotations)
        cells.update(**change)
        return outcome

    monkeypatch.setattr(batches, "compute", overtaken)
    mine_batch(unquoted.pk)
    topics = quoted(unquoted)["topics"].values()
    assert topics
    assert "membrane" not in str(topics)
    if "body" in change:
        assert "membrane" not in str([*quoted(unquoted)["resources"].values()])
        assert not quoted(unquoted)["terms"]


def test_a_save_does_not_wait_for_summaries(unquoted):
    new = unquoted.resources.create(key="new", title="Tides", body="Tides rise.", published=True)
    work.mine(unquoted, quoting=False)
    new.refresh_from_db()
    assert new.state == "ready"
    assert queue.holds(unquoted.pk, queue.Job.QUOTE)


def test_a_text_that_cannot_be_quoted_stays_published_and_holds_up_no_other(unquoted, monkeypatch):
    passages = quoting.passages
    bad = unquoted.resources.get(key="Market prices")

    def failing(blocks, *args, **kwargs):
        assert blocks[0].text != bad.body
        return passages(blocks, *args, **kwargs)

    monkeypatch.setattr(quoting, "passages", failing)
    work.mine(unquoted)
    assert quoted(unquoted)["resources"].keys() == TEXTS.keys() - {bad.key}
    assert unquoted.placements.count() == len(TEXTS)
    assert quoted(unquoted)["topics"]


def test_a_lost_engine_is_rebuilt_first(unquoted):
    MiningState.objects.update(stamp="old")
    work.mine(unquoted)
    assert quoted(unquoted)["resources"].keys() == TEXTS.keys()


def test_with_no_worker_the_home_page_sees_to_it(transactional_db, unquoted, client, learner):
    def visit():
        MiningState.objects.update(edition=str(heartbeat.is_beating()))
        client.get(reverse("phrasemine:course", args=[unquoted.slug]))
        for thread in threading.enumerate():
            if thread.name == "phrasemine-quote":
                thread.join()
        return quoted(unquoted)["resources"].keys()

    client.force_login(learner)
    heartbeat.beat()
    assert not visit()
    heartbeat.Heartbeat.objects.all().delete()
    assert visit() == TEXTS.keys()


def test_the_import_command_returns_once_topics_are_up(db, small_batches, tmp_path):
    rows = (json.dumps({"id": title, "title": title, "text": TEXTS[title]}) for title in TEXTS)
    (path := tmp_path / "all.jsonl").write_text("\n".join(rows))
    said = io.StringIO()
    call_command("phrasemine_import", path, course="c", publish=True, wait=True, stdout=said)
    assert said.getvalue().endswith("Topics: 2.\nTheir summaries and the glossary will follow.\n")


def test_staff_are_told_the_stage_and_the_share_done(
    course, small_batches, client, instructor, monkeypatch
):
    def told():
        status = client.get(f"/api/v1/courses/{course.slug}/status/").json()
        return status["stage"], status["share_done"]

    def mining(*args):
        outcome = compute(*args)
        assert told() == ("mining", 0.85)
        page = client.get(reverse("phrasemine:upload", args=[course.slug]))
        assert "Finding topics: 85% done" in page.content.decode()
        return outcome

    client.force_login(instructor)
    heartbeat.beat()
    fill(course)
    assert told() == ("reading", 0)
    compute = batches.compute
    with monkeypatch.context() as patch:
        patch.setattr(progress, "QUIET_SECONDS", 0)
        patch.setattr(batches, "compute", mining)
        work.mine(course, quoting=False)
    assert course.resources.filter(state="ready").count() == len(TEXTS)
    assert told() == ("summarising", 0)
    mine_batch(course.pk)
    assert told() == ("summarising", 0.25)
    work.mine(course)
    assert told() == (None, None)
