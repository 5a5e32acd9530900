"""The pages after a launch, and how they keep apart from the host's."""

import re
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.test import Client
from django.urls import include, path

from phrasemine_app.models import Membership, Platform
from phrasemine_app.views.lti import embedding
from testkit.lms import INSTRUCTOR, LTI
from tests.views.filled import add_read, filled_course, reading_pages, staff_pages, with_class

TEACHES = {LTI + "roles": [INSTRUCTOR]}


def csrf_token(page):
    return re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)[1]


def test_every_page_works_and_links_only_within_the_frame(lms, it, teacher):
    for name, url in (reading_pages(it) | staff_pages(with_class(it))).items():
        if url.startswith("/courses/"):
            response = teacher.get("/lti" + url)
            links = re.findall(r'(?:href|action|hx-get|hx-post)="(/[^"]*)', response.text)
            assert response.status_code == 200, name
            assert all(link.startswith((it.home, "/static/")) for link in links), name
            assert response["Content-Security-Policy"].endswith(f"frame-ancestors {lms.url}")
            assert "X-Frame-Options" not in response


def test_a_picture_is_served_in_the_frame_and_can_still_run_nothing(lms, it, client):
    photo = add_read(it.course, "Sledge", file=ContentFile(b"PNG", "a.png"), kind="picture")
    source = f"{it.home}resources/{photo.pk}/media/"
    assert client.get(source).status_code == 403
    lms.launch(client)
    page = client.get(f"{it.home}resources/{photo.pk}/")
    assert f'src="{source}"' in page.text
    assert "https://player.vimeo.com" in page["Content-Security-Policy"]
    response = client.get(source)
    assert (response.getvalue(), response["Content-Security-Policy"][:8]) == (b"PNG", "sandbox;")


def test_a_learner_is_kept_from_staff_pages_by_a_page_that_shows_in_the_frame(lms, it, client):
    lms.launch(client)
    for page, status in (("dashboard/", 403), ("people/", 403), ("nothing/", 404)):
        response = client.get(it.home + page)
        assert (response.status_code, "X-Frame-Options" in response) == (status, False)
        assert f'href="{it.home}"' in response.text


def test_a_launch_opens_nothing_outside_its_course(lms, it, teacher, settings):
    other = filled_course("other").course
    lms.deployment.links.create(context="c2", course=other)
    Membership.objects.create(course=other, user=Membership.objects.get().user)
    assert teacher.get("/lti/courses/other/").status_code == 403
    assert teacher.get(it.home + "copy/").status_code == 403
    for url in ("/lti/tokens/", "/lti/api/v1/courses/"):
        assert teacher.get(url).status_code == 404
    assert teacher.get("/api/v1/courses/").status_code in (401, 403)
    teacher.cookies[settings.SESSION_COOKIE_NAME] = teacher.cookies[embedding.COOKIE].value
    for url in ("/", "/admin/", "/courses/other/", f"/courses/{it.course.slug}/"):
        assert "login" in teacher.get(url).url


def test_the_host_s_own_sign_in_is_neither_used_nor_disturbed(lms, it, admin_client):
    assert admin_client.get(it.home).status_code == 403
    answers = [lms.launch(admin_client, TEACHES), admin_client.get(it.home + "dashboard/")]
    answers.append(admin_client.post(it.home + "view-as/", {"role": "learner"}))
    assert all(name.startswith("phrasemine_") for each in answers for name in each.cookies)
    assert "as a learner sees it" in admin_client.get(it.home).text
    own = admin_client.get(f"/courses/{it.course.slug}/")
    assert "as a learner sees it" not in own.text
    assert own["X-Frame-Options"] == "DENY"


def test_the_cookie_is_partitioned_and_goes_to_one_course(lms, it, client):
    cookie = lms.launch(client).cookies[embedding.COOKIE].OutputString().split("; ")
    assert {"HttpOnly", "Secure", "SameSite=None", "Partitioned", f"Path={it.home}"} < set(cookie)


@pytest.mark.parametrize("in_session", [False, True])
@pytest.mark.parametrize("engine", ["db", "signed_cookies"])
def test_forms_need_their_token_and_origin(lms, it, client, refusal, settings, engine, in_session):
    settings.SESSION_ENGINE = f"django.contrib.sessions.backends.{engine}"
    settings.CSRF_USE_SESSIONS = in_session
    lms.launch(client, TEACHES)
    topic = f"{it.home}topics/{it.forces.address}/"
    form = {"text": "Pushes", "csrfmiddlewaretoken": csrf_token(client.get(topic))}
    lms.launch(client, TEACHES)
    assert "did not come from" in refusal(client.post(topic + "rename/", {"text": "Pushes"}))
    foreign = client.post(topic + "rename/", form, headers={"Origin": lms.url})
    assert "did not come from" in refusal(foreign)
    assert client.post(topic + "rename/", form).url == topic
    assert "Pushes" in client.get(topic).text


def test_one_person_s_token_is_no_good_to_another(lms, it, client, teacher):
    lms.launch(client, TEACHES)
    theirs = csrf_token(teacher.get(it.home + "people/"))
    assert client.post(it.home + "view-as/", {"csrfmiddlewaretoken": theirs}).status_code == 403


@pytest.mark.parametrize("engine", ["db", "signed_cookies"])
def test_a_visit_ends(lms, it, client, refusal, monkeypatch, settings, engine):
    settings.SESSION_ENGINE = f"django.contrib.sessions.backends.{engine}"
    monkeypatch.setattr(embedding, "VISIT", timedelta(seconds=-1))
    lms.launch(client)
    assert "visit has ended" in refusal(client.get(it.home))
    assert client.get(it.home, headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_switching_a_platform_off_ends_its_visits_and_logins(lms, it, teacher, refusal):
    Platform.objects.update(active=False)
    assert "switched this LMS off" in refusal(teacher.get(it.home))
    sent = {"iss": lms.url, "login_hint": "7"}
    assert "switched this LMS off" in refusal(teacher.get("/lti/login/", sent))


class Host:
    urlpatterns = [path("lms/topics/", include("phrasemine_app.urls"))]


def test_it_works_under_a_prefix_in_a_host_that_demands_sign_in(lms, it, settings):
    settings.ROOT_URLCONF = Host
    guard = "django.contrib.auth.middleware.LoginRequiredMiddleware"
    settings.MIDDLEWARE = [*settings.MIDDLEWARE, guard]
    client = Client()
    post = client.post
    client.post = lambda url, sent: post("/lms/topics" + url, sent)
    home = lms.launch(client).url
    assert home == "/lms/topics" + it.home
    assert f'href="{home}resources/"' in client.get(home).text
    assert client.get("/lms/topics/lti/keys/").status_code == 200


def test_a_course_that_is_deleted_in_the_frame_says_so_there(it, teacher):
    token = csrf_token(teacher.get(url := f"{it.home}delete/"))
    response = teacher.post(url, {"slug": it.course.slug, "csrfmiddlewaretoken": token})
    assert "The course is deleted" in response.text
