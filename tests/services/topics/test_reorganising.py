"""Organising a course again: its preview, and what applying it keeps."""

import pytest
from django.core.management import call_command

from phrasemine_app.models import Course, Reorganisation, Topic
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer, viewer_for
from phrasemine_app.services.learners import own_profile
from phrasemine_app.services.mining import inheriting
from phrasemine_app.services.topics import curate, reorganising
from tests.conftest import SUBJECTS
from tests.views.filled import address, client_of
from tests.views.test_reading import texts

UNITS = {"cells": "Living Things", "markets": "Buying and Selling", "motion": "Moving Bodies"}


@pytest.fixture
def kept(course, add_lesson, mine, home):
    """A course that keeps to words, whose lessons on motion are in two topics."""
    Course.objects.update(words_only=True)
    for at, subject in enumerate(SUBJECTS):
        for n in range(8):
            own = " ".join(f"The {subject[:3]}{'bcdfghjk'[n]}{c}on." for c in "bcdfghjk") * 3
            section = [f"Unit {at + 1}: {UNITS[subject]}"]
            add_lesson(subject, n, own, section=section, position=10 * at + n)
    mine(course)
    stray = Topic.objects.create(course=course, number=90, label="Leftovers")
    course.placements.filter(resource__key__in=["motion-0", "motion-1"]).update(topic=stray)
    call_command("phrasemine_rebuild", "--all", "--wait")
    assert home("motion-0") == stray
    course.refresh_from_db()
    return course


def preview(course, mine):
    reorganising.request_preview(course)
    mine(course)
    return selectors.previews.compare(Viewer(course, is_staff=True), reorganising.current(course))


def organise(course, mine):
    shown = preview(course, mine)
    reorganising.apply(course)
    mine(course)
    call_command("phrasemine_check")
    return shown


def test_a_preview_changes_nothing_and_applying_it_gives_what_it_showed(
    kept, mine, pages, instructor
):
    staff, url, before = client_of(instructor), address("organise", kept), pages(kept)
    assert texts(staff.get(address("dashboard", kept)), "#pm-kept a") == ["Organise again"]
    for choice in ("discard", "apply"):
        staff.post(url, {"action": "preview"})
        mine(kept)
        page = staff.get(url)
        assert texts(page, "#pm-proposed bdi") == list(UNITS.values())
        assert "Will lead to “Moving Bodies”" in texts(page, "#pm-present .pm-meta")
        assert pages(kept) == before
        assert Course.objects.get().words_only
        staff.post(url, {"action": choice})
        mine(kept)
        assert not Reorganisation.objects.exists()
    assert [topic["label"] for topic in pages(kept)["topics"]] == list(UNITS.values())
    assert texts(staff.get(address("dashboard", kept)), "#pm-kept") == []


def test_addresses_stay_or_redirect_and_follows_carry_over(kept, mine, home, learner):
    cells, stray, own = home("cells-0"), home("motion-0"), viewer_for(learner, kept)
    for topic in (cells, stray):
        own_profile.set_stance(own, topic, "followed")
    organise(kept, mine)
    assert home("cells-0").address == cells.address
    moved = client_of(learner).get(address("topic", kept, stray.address))
    assert moved.url == address("topic", kept, home("motion-0").address)
    assert own_profile.profile(own).followed == [cells, home("motion-0")]


def test_corrections_still_apply_and_the_preview_says_how(kept, mine, home, instructor):
    curate.rename(home("cells-0"), "Biology")
    curate.rename(stray := home("motion-0"), "Warm-up")
    curate.pin(kept.resources.get(key="markets-0"), home("cells-0"))
    preview(kept, mine)
    fates = texts(client_of(instructor).get(address("organise", kept)), "#pm-fates .pm-meta")
    assert fates[0] == "It applies to “Biology”, with 9 resources."
    assert "would not be found again" in fates[1]
    organise(kept, mine)
    assert (home("markets-0").name, home("motion-1").name) == ("Biology", "Warm-up")
    assert home("motion-0") == stray != home("motion-2")


@pytest.mark.parametrize("key", ["cells-0", "motion-0"])
def test_a_hidden_topic_stays_hidden_at_its_address(kept, mine, home, key):
    curate.hide(hidden := home(key))
    concealed = kept.placements.filter(topic__concealed=True).values_list("pk", flat=True)
    before = set(concealed.all())
    organise(kept, mine)
    assert (home(key), set(concealed.all())) == (hidden, before)


@pytest.mark.parametrize("midway", [False, True])
@pytest.mark.parametrize(
    "withdraw",
    [
        lambda rows: rows.delete(),
        lambda rows: rows.unpublish(),
        lambda rows: rows.update(restricted=True),
        lambda rows: rows.update(body="Other words altogether."),
    ],
)
def test_a_preview_does_not_outlive_withdrawn_words(
    kept, mine, monkeypatch, instructor, withdraw, midway
):
    rows, describe = kept.resources.filter(key__startswith="cells"), inheriting.Succession.preview
    if midway:
        monkeypatch.setattr(
            inheriting.Succession, "preview", lambda self: (describe(self), withdraw(rows))[0]
        )
    reorganising.request_preview(kept)
    mine(kept)
    if not midway:
        withdraw(rows)
    assert list(Reorganisation.objects.values_list("state", "preview")) == [("outdated", None)]
    page = client_of(instructor).post(address("organise", kept), {"action": "apply"}, follow=True)
    assert "out of date" in page.text
    assert not kept.pending.filter(job="reorganise").exists()


def test_a_preview_waits_for_new_resources_and_says_when_it_is_behind(kept, mine, add_lesson):
    reorganising.request_preview(kept)
    add_lesson("cells", 20)
    assert sum(node.proposed.size for node in preview(kept, mine).proposed) == 25
    staff = Viewer(kept, is_staff=True)
    assert not selectors.previews.compare(staff, reorganising.current(kept)).is_behind
    add_lesson("cells", 21)
    mine(kept)
    assert selectors.previews.compare(staff, reorganising.current(kept)).is_behind


def test_a_failure_leaves_the_course_as_it_was(kept, mine, pages, monkeypatch):
    before = pages(kept)
    monkeypatch.setattr(inheriting.Succession, "add_retired", lambda *_: 1 / 0)
    reorganising.apply(kept, previewed=False)
    mine(kept)
    assert reorganising.current(kept).state == "failed"
    assert (pages(kept), Course.objects.get().words_only) == (before, True)


def test_staff_are_advised_to_upload_again_while_there_are_no_sections(kept, instructor):
    staff, url = client_of(instructor), address("organise", kept)
    assert "no sections yet" not in staff.get(url).text
    kept.resources.update(section=[])
    assert "no sections yet" in staff.get(url).text


def test_an_old_address_leads_to_what_learners_could_see_of_its_topic(kept, mine, home, learner):
    old = Topic.objects.create(course=kept, number=91, label="Odds and Ends")
    kept.topics.filter(pk__in=[home("cells-0").pk, home("motion-0").pk]).update(parent=old)
    kept.placements.filter(resource__key="markets-0").update(topic=old)
    call_command("phrasemine_rebuild", "--all", "--wait")
    curate.hide(home("cells-0"))
    organise(kept, mine)
    assert home("cells-0").concealed
    assert Viewer(kept).topic_at(old.address) == home("motion-0")


def test_a_unit_keeps_the_teachers_name_when_a_corrected_topic_stands_for_it(kept, mine, home):
    parent = Topic.objects.create(course=kept, number=91, label="Odds and Ends")
    kept.topics.filter(pk__in=[home("motion-0").pk, home("motion-2").pk]).update(parent=parent)
    call_command("phrasemine_rebuild", "--all", "--wait")
    curate.pin(kept.resources.get(key="markets-0"), corrected := home("motion-2"))
    organise(kept, mine)
    assert home("markets-0") == home("motion-0") == corrected
    assert home("motion-0").title == UNITS["motion"]
