"""Run by `test_school.py`, inside the host that it builds."""

import re
import runpy
import threading
from io import BytesIO, StringIO
from itertools import product

import pytest
from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.files.base import ContentFile
from django.core.files.storage import storages
from django.core.management import CommandError, call_command
from django.db import transaction
from django.template import Context, Template
from django.test import Client
from lessons import lesson_text
from lms import Lms
from mysite.celery import app
from school.models import Lesson, LiveLesson, Person, Subject

from phrasemine_app import host, tasks
from phrasemine_app.models import Platform
from phrasemine_app.services import copying, importing
from phrasemine_app.services.learners import activity, visits
from phrasemine_app.services.resources import ingest

pytestmark = pytest.mark.django_db

HOME = "/topics/courses/science/"
API = "/topics/api/v1/courses/science/"


def command(*arguments):
    call_command(*arguments, stdout=(printed := StringIO()))
    return printed.getvalue().strip()


def signed_in(person):
    client = Client()
    client.force_login(person)
    return client


def resource(lesson):
    return host.Resource.objects.get(origin=f"school.lesson:{lesson.pk}")


@pytest.fixture
def science():
    """Ten lessons that were there before the adapter."""
    subject = Subject.objects.create(slug="science", name="Science")
    lessons = []
    for name, n in product(("cells", "markets"), range(5)):
        own = " ".join(f"The {name[:3]}{'bcdfg'[n]}{letter}on." for letter in "bcdfghjk")
        html = f"<p>{lesson_text(name, n)} {own * 3}</p>"
        lessons.append(Lesson(subject=subject, title=f"{name} {n}", html=html, live=True))
    Lesson.objects.bulk_create(lessons)
    assert "10 added" in command("phrasemine_backfill", "--wait")
    return subject


@pytest.fixture
def lesson(science):
    return Lesson.objects.get(title="cells 0")


@pytest.fixture
def pupil(science):
    return science.pupils.create(email="pupil@example.org")


@pytest.fixture
def teacher(science):
    return science.teachers.create(email="teacher@example.org")


def test_the_set_up_is_sound_and_needs_no_migration():
    command("check", "--fail-level", "WARNING")
    command("makemigrations", "--check")


def test_topic_pages_have_the_host_s_look_and_link_to_its_lessons(lesson, pupil):
    page = signed_in(pupil).get(host.topics_of(lesson, pupil)[0].get_absolute_url()).text
    assert "Hill School" in page
    assert f'href="/lessons/{lesson.pk}/"' in page


@pytest.mark.parametrize("role", ["pupil", "teacher"])
def test_every_link_works_and_no_setting_changes(request, role):
    client, waiting, seen = signed_in(request.getfixturevalue(role)), {"/topics/"}, set()
    while waiting:
        seen.add(url := waiting.pop())
        response = client.get(url)
        assert response.status_code == 200, url
        page = response.getvalue().decode(errors="replace")
        waiting |= set(re.findall(r'href="(/(?:topics|lessons)/[^"#?]*)', page)) - seen
    assert len(seen) > 15
    written = runpy.run_path("mysite/settings.py")
    # Django fills the databases' defaults in, and the test runner sets the hosts and DEBUG.
    kept = {name for name in written if name.isupper()}
    kept -= {"DATABASES", "ALLOWED_HOSTS", "DEBUG", "BASE_DIR", "MEDIA_ROOT", "STATIC_URL"}
    assert {name: getattr(settings, name) for name in kept} == {n: written[n] for n in kept}


def test_saves_and_deletes_are_followed(science, lesson, pupil):
    lesson.save()
    assert not resource(lesson).course.pending.exists()
    proxy = LiveLesson.objects.get(pk=lesson.pk)
    proxy.html += " The zebrafish."
    proxy.save()
    host.mine("science")
    [hit] = host.search("science", pupil, "zebrafish")
    assert hit.resource.get_absolute_url() == lesson.get_absolute_url()
    lesson.live = False
    lesson.save(update_fields=["live"])
    assert host.search("science", pupil, "zebrafish") == []
    assert "zebrafish" in resource(lesson).body

    lesson.subject = Subject.objects.create(slug="art", name="Art")
    lesson.save()
    assert resource(lesson).course.title == "Art"
    science.delete()
    assert host.Resource.objects.get() == resource(lesson)


def test_a_save_that_is_rolled_back_leaves_nothing(science):
    with transaction.atomic():
        science.lesson_set.create(title="Never", html="Never")
        transaction.set_rollback(True)
    assert host.Resource.objects.count() == 10


def test_writes_without_a_signal_are_caught_up_with(lesson):
    cells = Lesson.objects.filter(title__startswith="cells")
    cells.update(live=False)
    assert host.sync(cells) == {"updated": 5}
    Lesson.objects.filter(pk=lesson.pk)._raw_delete("default")
    told = command("phrasemine_backfill", "school.Lesson")
    assert told == "school.lesson: 0 added, 0 updated, 9 unchanged, 1 removed."
    with pytest.raises(CommandError, match=r"Try school\.lesson"):
        command("phrasemine_backfill", "school.Subject")


def test_the_host_alone_decides_what_is_published(science, teacher):
    draft = resource(science.lesson_set.create(title="Answers", html="Answers"))
    assert ingest.publish(draft) == ingest.delete(draft) == 0
    assert signed_in(teacher).post(f"{HOME}resources/{draft.pk}/publish/").status_code == 404
    copy = copying.copy_course(draft.course, "next-term", "Next term")
    science.delete()
    assert (draft.course.resources.count(), copy.resources.count()) == (0, 11)


def test_an_import_neither_rewrites_nor_publishes_a_lesson(science):
    draft = science.lesson_set.create(title="Answers", html="All of them.")
    key = resource(draft).key
    catalogue = BytesIO(f"id,title,text\n{key},Other,Other words.\n".encode())
    report = importing.import_upload(
        resource(draft).course, "all.csv", catalogue, importing.Options(publish=True)
    )
    assert "Change it there" in report.refused[key]
    assert (resource(draft).title, resource(draft).published) == ("Answers", False)


def test_a_file_is_copied_to_the_named_storage_and_the_host_keeps_its_own(
    science, pupil, django_capture_on_commit_callbacks
):
    handout = ContentFile(b"# Fish\n\nThe zebrafish.", "fish.md")
    lesson = science.lesson_set.create(handout=handout, live=True)
    host.mine("science")
    lesson.save()
    copy = resource(lesson)
    assert (copy.title, copy.state) == ("Fish", "ready")
    assert storages["private"].exists(copy.file.name)
    with django_capture_on_commit_callbacks(execute=True):
        lesson.delete()
    assert not storages["private"].exists(copy.file.name)
    assert storages["default"].exists(lesson.handout.name)


def test_a_file_that_is_replaced_in_place_is_copied_again(science):
    lesson = science.lesson_set.create(handout=ContentFile(b"The answer is 41.", "a.md"), live=True)
    with lesson.handout.storage.open(lesson.handout.name, "wb") as file:
        file.write(b"The answer is 42.")
    lesson.save()
    assert resource(lesson).file.read() == b"The answer is 42."


def test_a_learner_whom_the_policy_no_longer_admits_is_not_listed(science, pupil, teacher):
    def listed():
        return signed_in(teacher).get(f"{API}learners/").json()["results"]

    host.mine("science")
    seen = {"resource": host.Resource.objects.filter(published=True).first().pk}
    signed_in(pupil).post(f"{API}profile/activity/", seen, content_type="application/json")
    assert len(listed()) == 1
    science.pupils.remove(pupil)
    assert listed() == []


def test_a_lesson_by_invitation_is_listed_and_counted_only_for_the_invited(science, lesson, pupil):
    invited = science.pupils.create(email="invited@example.org")
    lesson.by_invitation, lesson.title = True, "Zebrafish"
    lesson.save()
    lesson.invited.add(invited)
    host.mine("science")
    address = host.topics_of(lesson, invited)[0].get_absolute_url()
    for person, total, sees in ((pupil, 9, False), (invited, 10, True)):
        assert sum(topic.count for topic in host.topics("science", person)) == total
        assert ("Zebrafish" in signed_in(person).get(address).text) == sees
        assert bool(host.related(lesson, person)) == sees


def test_the_tags_show_members_their_own_view_and_others_nothing(lesson, pupil, monkeypatch):
    monkeypatch.setattr(visits, "note", activity.record_view)  # no thread sees this transaction
    page = signed_in(pupil).get(lesson.get_absolute_url()).text
    lists = dict(re.findall(r'(?s)<ul class="phrasemine-(\w+)">(.*?)</ul>', page))
    assert lists["topics"].count(f"{HOME}topics/") == len(host.topics("science", pupil)) > 1
    assert lists["related"].count('href="/lessons/') == 3
    assert "which you opened" in lists["suggestions"]
    outsider = Person.objects.create(email="outsider@example.org")
    assert "<ul" not in signed_in(outsider).get(lesson.get_absolute_url()).text
    assert signed_in(outsider).get(HOME).status_code == 404
    assert host.topics("science", AnonymousUser()) == host.topics("none", pupil) == []


def test_a_tag_that_is_given_nothing_shows_nothing():
    tags = (
        "{% phrasemine_related unset %}{% phrasemine_topics_of None %}{% phrasemine_topics unset %}"
    )
    assert not Template("{% load phrasemine %}" + tags).render(Context()).strip()


def test_signals_follow_the_work(science, mailoutbox, django_capture_on_commit_callbacks):
    heard = []

    def listen(course, resource_ids, **_):
        heard.append((course.slug, resource_ids))
        raise RuntimeError("A receiver's error stops nothing.")

    host.course_mined.connect(listen)
    good = science.lesson_set.create(html="The cell membrane.", live=True)
    science.lesson_set.create(html="", live=True)
    with django_capture_on_commit_callbacks(execute=True):
        host.mine("science")
    assert heard[0][0] == "science"
    assert resource(good).pk in heard[0][1]
    assert ["empty" in mail.body for mail in mailoutbox] == [True]


def test_the_api_ignores_the_host_s_defaults_and_takes_its_users(teacher, pupil):
    client = Client(
        headers={"Authorization": f"Bearer {command('phrasemine_token', teacher.email)}"}
    )
    listed = client.get(f"{API}resources/").json()["results"]
    assert len(listed) == 10
    assert re.match(r"\d{4}-\d\d-\d\dT", listed[0]["created"])
    assert (Client().get(API).status_code, client.get(f"{API}topics/0/").status_code) == (401, 404)
    assert "no such address" in client.get(f"{API}topic/").json()["detail"]

    def post(path, data):
        return client.post(API + path, data, content_type="application/json").json()

    assert post("members/", {"people": [pupil.email]})["added"] == [pupil.email]
    events = [{"learner": name, "resource": listed[0]["key"]} for name in (pupil.email, "guest")]
    assert post("activity/", {"events": events})["added"] == 2
    assert post("team-sets/", {"name": "Pairs", "size": 2})["teams"] == 1
    assert signed_in(pupil).get(f"{API}profile/data/").json()["activity"]
    pupil.delete()


def test_instructors_with_uuid_keys_come_with_a_copied_course(teacher):
    course = host.ensure_course("science")
    host.enrol(course, [teacher.email], "instructor")
    assert copying.copy_course(course, "copy", "Copy").memberships.get().user == teacher


def test_a_copied_course_keeps_its_resources_when_it_gets_a_lesson_of_its_own(science, lesson):
    copy = copying.copy_course(host.Course.objects.get(), "next", "Next term")
    following = Subject.objects.create(slug="next", name="Next term")
    Lesson.objects.create(subject=following, title="Tides", html="The moon pulls the sea.")
    command("phrasemine_backfill")
    assert copy.resources.count() == 11
    lesson.subject = following
    lesson.save()
    assert (copy.resources.count(), resource(lesson).course) == (11, copy)


def test_a_lesson_whose_file_is_lost_can_still_be_withdrawn(lesson):
    lesson.handout.save("lost.txt", ContentFile(b"Water crosses the membrane."))
    lesson.handout.storage.delete(lesson.handout.name)
    lesson.live = False
    lesson.save()
    assert not resource(lesson).published
    assert "10 unchanged" in command("phrasemine_backfill")


def test_an_lms_launches_people_into_a_user_model_keyed_by_email(settings, pupil):
    settings.PHRASEMINE = {"BASE_TEMPLATE": "bridge.html", "STORAGE": "private"}
    with Lms() as lms:
        urls = {f"{name}_url": f"{lms.url}/{name}" for name in ("login", "token", "keys")}
        platform = Platform.objects.create(issuer=lms.url, client_id="tool", **urls)
        platform.deployments.create(key="one").links.create(
            context="c1", course=host.Course.objects.get()
        )
        threading.Thread(target=lms.handle_request, daemon=True).start()
        for subject in ("ada", "bo"):
            client = Client()
            client.post = lambda url, sent, post=client.post: post("/topics" + url, sent)
            home = lms.launch(client, {"sub": subject, "email": pupil.email}).url
            assert "5 resources" in client.get(home).text
    assert Person.objects.filter(email__endswith="@lti.invalid").count() == 2


def test_a_wake_up_from_any_thread_goes_through_the_host_s_celery_app():
    thread = threading.Thread(target=tasks.wake_worker, args=[4242])
    thread.start()
    thread.join()
    with app.connection_for_read() as connection, connection.SimpleQueue("school") as queue:
        while (message := queue.get(timeout=20)).payload[0] != [4242]:
            message.ack()
    assert message.headers["task"] == "phrasemine.mine_course"
