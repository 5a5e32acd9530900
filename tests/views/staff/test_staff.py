"""Running a course from its pages."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from phrasemine_app import tasks
from phrasemine_app.models import Course, Heartbeat, MiningState, Pending, Resource
from tests.views.filled import address, client_of, member

NEW_COURSE = reverse("phrasemine:new_course")
BLANK = {"format": "markdown"}


@pytest.fixture
def as_creator(it):
    return client_of(member(it.course, "cy", "instructor", is_staff=True))


def roles(course):
    return dict(course.memberships.values_list("user__username", "role"))


def test_whoever_creates_a_course_teaches_it(as_creator):
    response = as_creator.post(NEW_COURSE, {"title": "Física 2", "language": "es"}, follow=True)
    assert "Start with your material" in response.text
    assert roles(Course.objects.get(slug="fisica-2", language="es")) == {"cy": "instructor"}


@pytest.mark.parametrize(("title", "reason"), [("Science", "Another course"), ("物理", "Latin")])
def test_a_course_needs_a_short_name_of_its_own(as_creator, title, reason):
    assert reason in as_creator.post(NEW_COURSE, {"title": title}).text
    assert Course.objects.count() == 1


def test_only_those_who_may_create_courses_create_or_copy_one(it, as_staff):
    for url in (NEW_COURSE, address("copy", it.course)):
        assert as_staff.post(url, {"title": "Mine"}).status_code == 403


def test_a_copy_has_the_topics_and_not_the_learners(it, as_creator, as_learner):
    response = as_creator.post(address("copy", it.course), {"title": "Next term"}, follow=True)
    assert response.context["course"].slug == "next-term"
    assert response.context["course"].topics.count() == it.course.topics.count()
    assert roles(response.context["course"]) == {"cy": "instructor"}


def test_a_list_enrols_those_with_accounts_and_hands_back_the_rest(it, as_staff):
    member(it.course, "ann", None)
    member(it.course, "bo", None, email="bo@example.org")
    people = {"people": "ann\nBo@example.org, nobody", "role": "learner"}
    response = as_staff.post(address("people", it.course), people)
    assert roles(it.course) == {"ida": "instructor", "ann": "learner", "bo": "learner"}
    assert "2 people enrolled" in response.text
    assert response.context["form"]["people"].value() == "nobody"


def test_staff_can_remove_anyone_but_themselves(it, as_staff, as_learner):
    everyone = [*it.course.memberships.values_list("pk", flat=True), "junk"]
    as_staff.post(address("unenrol", it.course), {"membership": everyone})
    assert roles(it.course) == {"ida": "instructor"}


def test_a_written_text_starts_as_a_draft_and_is_queued(it, as_staff):
    response = as_staff.post(address("add", it.course), BLANK | {"body": "A\r\nB"}, follow=True)
    resource = response.context["resource"]
    assert (resource.body, resource.published) == ("A\nB", False)
    assert "being read" in response.text


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({}, "Choose a file, write a text"),
        ({"body": "Words", "file": SimpleUploadedFile("a.txt", b"Words")}, "not both"),
        ({"file": SimpleUploadedFile("a.txt", b"")}, "empty"),
        ({"title": "Link", "url": "javascript:alert(1)"}, "valid URL"),
        ({"body": "a\0b"}, "Null characters"),
    ],
)
def test_a_form_that_makes_no_resource_says_why(it, as_staff, given, reason):
    before = Resource.objects.count()
    assert reason in as_staff.post(address("add", it.course), BLANK | given).text
    assert Resource.objects.count() == before


def test_an_edit_keeps_the_file_unless_another_is_given(it, as_staff):
    url = address("edit", it.course, it.book.pk)
    as_staff.post(url, {"title": "Renamed", "published": "on"})
    it.book.refresh_from_db()
    assert (it.book.title, it.book.filename, it.book.published) == ("Renamed", "book.pdf", True)
    as_staff.post(url, {"title": "Renamed", "file": SimpleUploadedFile("new.md", b"New")})
    it.book.refresh_from_db()
    assert (it.book.filename, it.book.state) == ("new.md", "pending")


def test_publishing_unpublishing_and_deleting_reach_learners_at_once(it, as_staff, as_learner):
    page = address("resource", it.course, it.draft.pk)
    for step, status in [("publish", 200), ("unpublish", 404), ("publish", 200), ("delete", 404)]:
        as_staff.post(address(step, it.course, it.draft.pk))
        assert as_learner.get(page).status_code == status, step


def test_a_failure_gives_its_reason_and_can_be_tried_again(it, as_staff):
    assert "has no text" in as_staff.get(address("resource", it.course, it.failed.pk)).text
    progress = address("progress", it.course, it.failed.pk)
    assert "HX-Refresh" in as_staff.get(progress).headers
    as_staff.post(address("retry", it.course, it.failed.pk))
    assert as_staff.get(progress).status_code == 204


def test_the_dashboard_counts_what_needs_attention(it, as_staff):
    response = as_staff.get(address("dashboard", it.course))
    counts = {name: count for name, _, count in response.context["counts"]}
    assert counts == {"queued": 1, "failed": 1, "drafts": 3, "duplicates": 1, "unplaced": 1}
    assert response.context["duplicates"] == [(it.copy, it.work)]
    assert "The file has no text." in response.text


def test_the_dashboard_says_when_no_worker_is_running(it, as_staff):
    def warned():
        return "No worker is running" in as_staff.get(address("dashboard", it.course)).text

    assert warned()
    tasks.sweep()
    assert not warned()
    Heartbeat.objects.update(seen=timezone.now() - timedelta(minutes=2))
    assert warned()
    MiningState.objects.update(leased_until=timezone.now() + timedelta(seconds=10))
    assert not warned()


def test_the_dashboard_says_when_no_worker_takes_the_work(it, as_staff):
    tasks.sweep()
    Pending.objects.create(course=it.course, job="mine")
    assert "no worker" not in as_staff.get(address("dashboard", it.course)).text
    Pending.objects.update(created=timezone.now() - timedelta(hours=1))
    assert "no worker" in as_staff.get(address("dashboard", it.course)).text


def test_staff_can_view_the_course_as_a_learner_and_come_back(it, as_staff):
    draft = address("resource", it.course, it.draft.pk)
    response = as_staff.post(address("view_as", it.course), {"role": "learner"}, follow=True)
    assert "Dashboard" not in response.text
    assert as_staff.get(draft).status_code == 404
    as_staff.post(address("view_as", it.course), {"role": "staff"})
    assert as_staff.get(draft).status_code == 200


def test_an_instructor_renames_the_course_and_deletes_it_by_typing_its_short_name(it):
    client, delete = (
        client_of(member(it.course, "ivy", "instructor")),
        address("course_delete", it.course),
    )
    client.post(address("course_settings", it.course), {"title": "Forces", "language": "en"})
    assert Course.objects.get(slug=it.course.slug).title == "Forces"
    assert "errorlist" in client.post(delete, {"slug": "other"}).text
    mirror = Resource.objects.filter(pk=it.friction.pk)
    mirror.update(origin="school.lesson:1")
    assert "elsewhere on the site" in client.post(delete, {"slug": it.course.slug}).text
    mirror.update(origin="")
    assert "“Forces” is deleted" in client.post(delete, {"slug": it.course.slug}, follow=True).text
    assert not Course.objects.filter(pk=it.course.pk).exists()
