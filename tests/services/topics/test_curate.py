import json
from importlib.resources import files

import pytest
from django.core.exceptions import ValidationError

from phrasemine_app.engine.curation import Curated
from phrasemine_app.models import Course
from phrasemine_app.services import work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.copying import copy_course
from phrasemine_app.services.importing import import_paths
from phrasemine_app.services.mining import batches, mine_batch
from phrasemine_app.services.resources import reading
from phrasemine_app.services.topics import arranging, curate
from tests.services import actions

SAMPLE_COURSE = files("elearning_site") / "sample_course"

pytestmark = pytest.mark.usefixtures("mined_course")


def test_a_name_shows_at_once_and_survives_a_rebuild(course, home, mine, add_lesson):
    correction = curate.rename(home("cells-0"), " Life's  units ")
    assert home("cells-0").title == "Life's units"
    add_lesson("cells", 6)
    work.rebuild(course)
    mine(course)
    assert home("cells-0").title == "Life's units"
    curate.undo(correction)
    assert home("cells-0").name == ""
    mine(course)
    assert home("cells-0").name == ""
    assert not course.corrections.exists()


def test_a_hidden_topic_is_for_staff_only(course, home, mine, pages):
    topic = home("markets-0")
    curate.hide(topic)
    for _ in ("before mining", "after"):
        assert topic.address not in json.dumps(pages(course))
        assert topic.address in json.dumps(pages(course, staff=True))
        mine(course)
    actions.unhide(topic)
    assert Viewer(course).topic_at(topic.address) == topic


def test_a_merged_topic_redirects_at_once_and_stays_merged(course, home, mine, add_lesson, pages):
    merged, into = home("markets-0"), home("motion-0")
    curate.merge(merged, into)
    for number in (7, 8):
        assert Viewer(course).topic_at(merged.address) == into == home("markets-0")
        pages(course)
        add_lesson("markets", number)
        mine(course)


@pytest.mark.parametrize("finer", [True, False], ids=["finer", "broader"])
def test_a_step_that_is_asked_for_while_a_rebuild_is_owed_is_taken(mine, pages, finer):
    course = Course.objects.create(slug="sample")
    import_paths(course, [SAMPLE_COURSE], publish=True)
    mine(course)
    before = [topic["id"] for topic in pages(course)["topics"]]
    arranging.regrain(course, finer=finer)
    work.rebuild(course)
    mine(course)
    count = len(pages(course)["topics"])
    assert count > len(before) if finer else count < len(before)
    assert all(Viewer(course).topic_at(address) for address in before)


CORRECTIONS = {
    "rename": lambda course, home: curate.rename(home("cells-0"), "Life"),
    "hide": lambda course, home: curate.hide(home("cells-0")),
    "merge": lambda course, home: curate.merge(home("cells-0"), home("motion-0")),
    "pin": lambda course, home: curate.pin(course.resources.get(key="cells-0"), home("motion-0")),
    "split": lambda course, home: curate.split(
        home("cells-0"), [p.resource for p in home("cells-0").placements.all()[:2]]
    ),
}


def outline(export):
    return {t["id"]: (t["parent"], set(t["resources"]), bool(t["keyphrases"])) for t in export}


@pytest.mark.parametrize("mined_between", [False, True])
@pytest.mark.parametrize("kind", CORRECTIONS)
def test_an_undone_correction_leaves_no_trace(course, home, mine, pages, kind, mined_between):
    before = pages(course)["topics"]
    correction = CORRECTIONS[kind](course, home)
    if mined_between:
        mine(course)
        assert pages(course)["topics"] != before
    curate.undo(correction)
    mine(course)
    assert outline(pages(course)["topics"]) == outline(before)


def test_a_banned_phrase_goes_at_once_and_returns_on_undo(course, home, mine, pages):
    def shown():
        own = course.placements.values_list("keyphrases", flat=True)
        export = pages(course)
        return json.dumps([export["topics"], export["concepts"], list(own)]).casefold()

    assert "demand curve" in shown()
    correction = curate.ban(course, "Demand Curve")
    assert "demand curve" not in shown()
    mine(course)
    assert "demand curve" not in shown()
    curate.undo(correction)
    mine(course)
    assert "demand curve" in shown()


def test_a_correction_made_while_mining_is_not_overwritten(course, home, add_lesson, monkeypatch):
    commit = batches._commit
    monkeypatch.setattr(
        batches, "_commit", lambda *args: (curate.hide(home("cells-0")), commit(*args))[1]
    )
    add_lesson("cells", 6)
    reading.read_batch(course.pk)
    mine_batch(course.pk)
    assert home("cells-0").hidden


def test_senseless_corrections_are_refused(course, home):
    topic = home("cells-0")
    for refused in (
        lambda: curate.rename(topic, " "),
        lambda: curate.merge(topic, topic),
        lambda: curate.split(topic, course.resources.all()),
        lambda: curate.ban(course, "x" * 300),
    ):
        with pytest.raises(ValidationError):
            refused()
    assert not course.corrections.exists()


def test_a_copy_keeps_topics_and_corrections_but_not_learners(
    course, home, mine, pages, learner, instructor
):
    curate.rename(home("cells-0"), "Life")
    curate.pin(course.resources.get(key="markets-0"), home("motion-0"))
    mine(course)
    copy = copy_course(course, "next", "Next term")
    for _ in ("before mining", "after"):
        assert outline(pages(copy)["topics"]) == outline(pages(course)["topics"])
        assert copy.topics.filter(name="Life").exists()
        mine(copy)
    assert [membership.user for membership in copy.memberships.all()] == [instructor]
    copy.resources.all().delete()
    assert not copy.topics.exclude(label="").exists()
    assert home("cells-0").label


def test_the_engine_has_the_last_word_on_a_merge(course, home, mine, pages, monkeypatch):
    before = outline(pages(course)["topics"])
    curate.merge(home("cells-0"), home("motion-0"))
    monkeypatch.setattr(Curated, "_merge", lambda *_: None)
    mine(course)
    assert outline(pages(course)["topics"]) == before
