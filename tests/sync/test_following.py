"""Following an LMS, whichever it is: the timer, expired copies, and earlier material."""

from datetime import timedelta
from itertools import product

import pytest
from django.core.files.base import ContentFile
from django.db.models import F
from django.utils import timezone

from phrasemine_app import host, tasks
from phrasemine_app.formats import xml
from phrasemine_app.models import Course, Fetched, Following, Interest, Platform, Topic
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services import uploads
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.topics import curate
from phrasemine_app.sync import following
from phrasemine_app.sync.export import element
from testkit.moodle import SITE_HASH
from testkit.samples import zipped
from testkit.service import TOKEN
from tests.conftest import lesson_text
from tests.sync.conftest import attend, launch, shown, sync
from tests.sync.test_moodle import page
from tests.test_leaks import routes
from tests.views.filled import address, client_of, member


def add_lessons(moodle, extra=""):
    moodle.sections = []
    lessons = []
    for subject in ("cells", "markets"):
        moodle.add_section("")
        for n in range(3):
            lessons.append(
                page(moodle, f"{subject} {n}", f"<p>{lesson_text(subject, n)}{extra}</p>")
            )
    return lessons


def upload_backup(moodle, teacher, mine, site=SITE_HASH):
    """Upload and publish a backup of the course's pages."""
    members, listed = {}, []
    for each in (module for section in moodle.sections for module in section.modules):
        folder = f"activities/{each.key}"
        members[f"{folder}/module.xml"] = element("module")
        members[f"{folder}/page.xml"] = element("activity", element("page", fields=each.record))
        entry = {"modulename": "page", "title": each.name, "directory": folder}
        listed.append(element("activity", fields=entry))
    named = {"original_site_identifier_hash": site, "original_course_id": moodle.course_id}
    contents = element("contents", element("activities", *listed))
    members["moodle_backup.xml"] = element("backup", element("information", contents, fields=named))
    data = zipped({name: xml.serialised(document) for name, document in members.items()})
    uploads.receive(teacher.course, ContentFile(data, "course.mbz"), publish=True)
    mine(teacher.course)


def test_the_sweep_sends_what_is_due_and_a_late_sync_goes_ahead_of_mining(moodle, monkeypatch):
    page(moodle, "First")
    teacher, sent = launch(moodle), []
    monkeypatch.setattr(tasks.sync_course, "apply_async", lambda args, **_: sent.extend(args))
    monkeypatch.setattr(tasks.mine_course, "apply_async", lambda *_, **__: None)
    monkeypatch.setattr(tasks.work, "take_turn", lambda course_id: None)
    tasks.sweep()
    assert sent == [teacher.link.pk]
    tasks.sync_course(*sent)
    stands = Following.objects.get()
    assert stands.due == stands.succeeded + timedelta(minutes=2)
    assert not following.due()

    page(moodle, "Second", "<p>More.</p>")
    Following.objects.update(due=timezone.now() - timedelta(minutes=1))
    tasks.mine_course(teacher.course.pk)
    assert shown(teacher) == ["First", "Second"]


def test_a_course_that_no_one_opens_rests_with_no_copy_shown_until_someone_does(moodle):
    page(moodle, "Osmosis")
    teacher = launch(moodle)
    Following.objects.update(launched=timezone.now() - timedelta(days=30, minutes=-1))
    last = sync(teacher)
    assert Course.objects.get().copies_expire == last.launched + timedelta(days=30)
    Following.objects.update(launched=timezone.now() - timedelta(days=31), due=timezone.now())
    assert not following.due()
    attend(moodle)
    assert following.due()


def test_a_program_can_ask_for_a_sync_and_see_how_it_went(moodle):
    page(moodle, "Osmosis")
    sync(teacher := launch(moodle))
    staff, learner = (member(teacher.course, role, role) for role in ("instructor", "learner"))
    client, url = client_of(staff), f"/api/v1/courses/{teacher.course.slug}/lms-sync/"
    good = client.get(url).json()
    assert (good["lms"], good["following"], good["syncing"]) == ("moodle", True, False)
    moodle.service_token = "renewed"
    assert client.post(url).json()["syncing"]
    following.sync_if_due(teacher.link.pk)
    failed = client.get(url).json()
    assert "does not accept the token" in failed["error"]
    assert failed["last_good_sync"] == good["last_good_sync"]

    assert host.lms_status(teacher.course, learner) is None
    assert not host.sync_with_lms(teacher.course, learner)
    assert host.sync_with_lms(teacher.course, staff)
    assert host.lms_status(teacher.course, staff).syncing
    teacher.post("lms/", do="stop")
    assert not client.post(url).json()["following"]


def test_a_fetched_file_is_stored_once(
    moodle, settings, tmp_path, django_capture_on_commit_callbacks
):
    settings.MEDIA_ROOT = tmp_path
    for name in "AB":
        notes = moodle.add("resource", name, files={"a.txt": name.encode()})
    with django_capture_on_commit_callbacks(execute=True):
        first = sync(teacher := launch(moodle))
    stored = set(teacher.course.resources.values_list("file", flat=True))
    assert set(Fetched.objects.values_list("file", flat=True)) == stored
    assert upload_storage().listdir(f"phrasemine/{teacher.course.pk}/lms") == ([], [])
    assert sync(teacher).fingerprint == first.fingerprint
    with django_capture_on_commit_callbacks(execute=True):
        moodle.edit(notes, files={"a.txt": b"New"})
        sync(teacher)
        teacher.post("lms/", do="stop")
    assert {each.file.read() for each in teacher.course.resources.all()} == {b"A", b"New"}


def test_after_a_day_with_no_good_sync_learners_get_links_and_none_of_the_words(moodle, mine):
    lessons = add_lessons(moodle, " A zebrafish quagga is a striped animal." * 3)
    file = moodle.add("resource", "Notes", files={"a.txt": b"The zebrafish quagga."})
    hidden = page(moodle, "Answers", visible=False)
    moodle.sees_hidden = True
    sync(teacher := launch(moodle))
    course = teacher.course
    own = course.resources.create(title="Added here", body="Our own words.", published=True)
    mine(course)
    client = client_of(member(course, "ada", "learner"))
    copies = course.resources.filter(key__in=[lessons[0].key, file.key])

    course.topics.update(name="Zebrafish")
    client.post(address("follow", course, copies[0].placement.topic.address), {"on": "1"})

    def telling():
        urls = addresses(course, copies)
        answers = {url: client.get(url) for url in urls}
        return {url for url, each in answers.items() if b"zebrafish" in each.getvalue().lower()}

    assert len(telling()) > 10  # which also fills the cache
    moodle.service_token = "renewed"
    Course.objects.update(copies_expire=F("copies_expire") - timedelta(days=1))
    sync(teacher)
    assert telling() == set()

    link = f"{moodle.url}/mod/page/view.php?id={lessons[0].id}"
    home = client.get(course.get_absolute_url()).text
    assert link in home
    assert hidden.name not in home
    assert link in client.get(copies.get(key=lessons[0].key).get_absolute_url()).text
    listed = client.get(f"/api/v1/courses/{course.slug}/lms-links/").json()["results"]
    assert (len(listed), listed[0]["lms_url"]) == (7, link)
    assert "Our own words." in client.get(own.get_absolute_url()).text
    assert "learners get links to Moodle" in teacher.get("dashboard/").text
    assert "zebrafish" in teacher.get(f"resources/{copies[0].pk}/").text

    moodle.service_token = TOKEN
    sync(teacher)
    assert "zebrafish" in client.get(copies[0].get_absolute_url()).text


def addresses(course, resources):
    """Every address in the course, as a page and in the API, with these resources in its gaps."""
    topic, concept = course.topics.filter(retired=False).first(), course.concepts.first()
    numbers = [*(each.pk for each in resources), concept.number if concept else 1]
    values = {"slug": [course.slug], "address": [topic.address], "name": ["zebrafish-quagga"]}
    for template, gaps in routes():
        if "slug" in gaps and not template.startswith("lti/"):
            for chosen in product(*(values.get(gap, [*numbers, topic.address]) for gap in gaps)):
                url = "/" + template % dict(zip(gaps, chosen, strict=True))
                yield f"{url}?q=quagga" if "search" in url else url


def test_a_course_that_moodle_hides_is_organised_for_its_staff_alone(moodle):
    page(moodle, "Osmosis")
    moodle.visible = False
    sync(teacher := launch(moodle))
    assert "Osmosis" in teacher.get("resources/").text
    assert "Moodle hides this course" in teacher.get().text
    learner = attend(moodle)
    assert "Osmosis" not in learner.get().text + learner.get("resources/").text
    moodle.visible = True
    sync(teacher)
    assert "Osmosis" in learner.get("resources/").text


@pytest.mark.parametrize("deleted", [False, True])
def test_what_was_kept_for_syncing_goes_when_following_ends(
    moodle, deleted, django_capture_on_commit_callbacks
):
    notes = moodle.add("resource", "Notes", files={"a.zip": zipped({"Notes.md": "# Notes"})})
    sync(teacher := launch(moodle))
    kept = Fetched.objects.get().file
    with django_capture_on_commit_callbacks(execute=True):
        Platform.objects.all().delete() if deleted else teacher.post("lms/", do="stop")
    assert not upload_storage().exists(kept)
    assert Course.objects.get().copies_expire is None
    if not deleted:
        notes.visible = False
        sync(launch(moodle))
        assert len(shown(teacher)) == 1
        teacher.post("lms/", do="sync")
        sync(teacher)
        assert shown(teacher) == []


def test_a_namesake_in_another_section_is_not_taken_for_a_hidden_activity(moodle):
    first = page(moodle, "Slides")
    sync(teacher := launch(moodle))
    first.visible = False
    moodle.add_section("Markets")
    page(moodle, "Slides", "<p>Other words.</p>")
    sync(teacher)
    rows = teacher.course.resources.order_by("pk").values_list("section", "published")
    assert list(rows) == [(["Cells"], False), (["Markets"], True)]


def test_with_no_worker_a_launch_does_the_sync(moodle, monkeypatch):
    monkeypatch.setitem(tasks.sync_course.app.conf, "CELERY_TASK_ALWAYS_EAGER", True)
    page(moodle, "Osmosis")
    assert shown(launch(moodle)) == ["Osmosis"]


def test_a_sync_undoes_none_of_staffs_decisions(moodle):
    unpublished, deleted, edited = (page(moodle, name, name) for name in "ABC")
    page(moodle, "D")
    sync(teacher := launch(moodle))
    resources = teacher.course.resources
    resources.filter(key=unpublished.key).unpublish()
    resources.filter(key=deleted.key).delete()
    resources.filter(key=edited.key).update(body="As staff have it.")
    for each in (unpublished, deleted, edited):
        moodle.edit(each, record={"content": f"New words of {each.name}."})
    sync(teacher)
    assert shown(teacher) == ["C", "D"]
    assert resources.get(key=edited.key).body == "As staff have it."


@pytest.mark.parametrize("is_own", [True, False])
def test_an_uploaded_backup_is_taken_over_with_its_topics_and_corrections(moodle, mine, is_own):
    lessons = add_lessons(moodle)
    sealed = Platform.objects.get().sealed_token
    Platform.objects.update(sealed_token="")
    teacher = launch(moodle)
    upload_backup(moodle, teacher, mine, SITE_HASH if is_own else "elsewhere")
    first = teacher.course.resources.get(key=lessons[0].key)
    assert ("Open in Moodle" in teacher.get(f"resources/{first.pk}/").text) == is_own
    curate.rename(first.placement.topic, "Life")
    before = dict(teacher.course.placements.values_list("pk", "topic__address"))

    lessons = lessons if is_own else add_lessons(moodle)  # a restore gives new ids
    moodle.delete(lessons[5])
    Platform.objects.update(sealed_token=sealed)
    sync(launch(moodle))
    mine(teacher.course)
    gone = teacher.course.resources.get(published=False)
    del before[gone.pk]
    assert gone.title == "markets 2"
    assert dict(teacher.course.placements.values_list("pk", "topic__address")) == before
    assert Topic.objects.get(address=before[first.pk]).name == "Life"
    assert f"view.php?id={lessons[0].id}" in teacher.get(f"resources/{first.pk}/").text


def test_an_old_backup_that_is_uploaded_later_reopens_nothing_for_long(moodle, mine):
    page(moodle, "Open")
    closed = page(moodle, "Closed", "<p>Answers.</p>")
    teacher = launch(moodle)
    closed.visible = False
    sync(teacher)
    closed.visible = True
    upload_backup(moodle, teacher, mine)
    closed.visible = False
    assert shown(teacher) == ["Open", "Closed"]
    sync(teacher)
    assert shown(teacher) == ["Open"]


def test_a_copied_course_offers_last_terms_corrections_to_its_teacher(moodle, mine):
    old = add_lessons(moodle)
    sync(last_term := launch(moodle))
    mine(last_term.course)
    cells, moved = (last_term.course.resources.get(key=old[n].key) for n in (0, 5))
    curate.rename(topic := cells.placement.topic, "Life")
    curate.pin(moved, topic)
    mine(last_term.course)

    moodle.course_id, new = 3, add_lessons(moodle)
    new[5].visible = False
    sync(teacher := launch(moodle))
    mine(course := teacher.course)
    attend(moodle).post(f"topics/{course.placements.first().topic.address}/follow/", on="1")
    assert Interest.objects.count() == 1
    colleague = launch(moodle, "4")
    assert "looks like a copy" not in colleague.get().text
    colleague.post("lms/", do="carry")
    assert not course.corrections.exists()

    assert "looks like a copy" in teacher.get().text
    teacher.post("lms/", do="carry")
    mine(course)
    assert integrity.faults(course) == []
    life = course.topics.get(name="Life", address=topic.address)
    assert Interest.objects.get().topic == life
    assert "looks like a copy" not in teacher.get().text
    assert len(shown(teacher)) == 5

    new[5].visible = True
    sync(teacher)
    mine(course)
    assert course.resources.get(key=new[5].key, published=True).placement.topic == life
    assert course.resources.count() == 6
