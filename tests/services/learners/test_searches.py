"""What a class searched for is counted, and no row says who asked."""

import pytest
from django.urls import reverse

from phrasemine_app import host, tasks
from phrasemine_app.models import SearchTally
from phrasemine_app.services.access import viewer_for
from phrasemine_app.services.learners import activity, privacy, roster, searches
from tests.views.filled import address, client_of, member


@pytest.fixture
def visit(mined_course, django_capture_on_commit_callbacks):
    def get(name, url, role="learner", **options):
        user = mined_course.memberships.filter(user__username=name).first()
        client = client_of(user.user if user else member(mined_course, name, role))
        with django_capture_on_commit_callbacks(execute=True):
            return client.get(url, **options)

    return get


@pytest.fixture
def asks(mined_course, visit):
    page = address("search", mined_course)
    return lambda name, text, **more: visit(name, page, data={"q": text}, **more)


def texts(rows):
    return [row.text for row in rows]


def test_a_query_is_stored_and_shown_only_once_three_learners_have_asked(asks, visit, staff, me):
    for name in ("ana", "ana", "ana", "bo"):
        asks(name, "<b>Quasars")
    asks("ida", "<b>quasars", role="instructor")
    assert "quasar" not in str(list(SearchTally.objects.values())).lower()
    assert not searches.not_found(staff)
    asks("cy", " <b>QUASARS? ")
    [row] = searches.not_found(staff)
    assert (row.text, row.searches, row.marks) == ("<b>quasars", 5, [])
    assert "&lt;b&gt;quasars" in visit("ida", address("attention", staff.course)).text
    assert not searches.not_found(me)


def test_results_that_go_unopened_are_told_from_those_that_help(asks, visit, staff):
    for name in ("ana", "bo", "cy"):
        asks(name, "tariff")
        [(_, [(hit, _), *_]), *_] = (page := asks(name, "friction")).context["groups"]
    assert texts(searches.not_opened(staff)) == ["friction", "tariff"]
    visit("cy", hit.url, headers={"Referer": page.wsgi_request.build_absolute_uri()})
    assert (texts(searches.not_opened(staff)), texts(searches.not_found(staff))) == (["tariff"], [])


def test_the_api_and_a_host_count_only_what_they_can_know(
    visit, staff, django_capture_on_commit_callbacks
):
    course = staff.course
    for text in ("quasars", "tariff"):
        for name in ("ana", "bo"):
            visit(name, reverse("phrasemine:api:search", args=[course.slug]), data={"q": text})
        with django_capture_on_commit_callbacks(execute=True):
            host.search(course, member(course, f"cy-{text}", "learner"), text)
    report = host.report(course, staff.user)
    assert (texts(report.not_found), texts(report.not_opened)) == (["quasars"], [])


def test_opting_out_covers_searches_before_and_after(asks, staff, me):
    asks("learner", "quasars")
    privacy.opt_out(roster.own_learner(me))
    for name in ("learner", "ana", "bo"):
        asks(name, "quasars")
    assert not searches.not_found(staff)
    assert SearchTally.objects.get().searches == 2


def test_after_its_day_a_mark_fits_a_quarter_of_the_class_and_counts_no_one_twice(course):
    def ask(text, asker):
        searches.count(course, text, asker, found=False, listed=False)

    for asker in (0, 1):
        ask("quasars", asker)
    searches.expire()
    assert [*map(len, SearchTally.objects.get().marks)] == [16, 16]
    SearchTally.objects.update(marked=activity.today() - 1)
    tasks.sweep()
    for asker in (0, 1):
        ask("quasars", asker)
    row = SearchTally.objects.get()
    assert (row.text, [*map(len, row.marks)], row.marked) == ("", [2, 2], None)
    for asker in range(2, 40):
        ask("quasars", asker)
    assert SearchTally.objects.values_list("text", "marks").get() == ("quasars", [])


def test_a_query_leaves_the_list_when_it_finds_something_and_expires(course, instructor):
    staff = viewer_for(instructor, course)
    for asker in range(3):
        searches.count(course, "quasars", asker, found=False, listed=False)
    assert searches.not_found(staff)
    searches.count(course, "quasars", 0, found=True, listed=True)
    assert not searches.not_found(staff)
    SearchTally.objects.update(since=activity.today() - 365)
    searches.expire()
    assert not SearchTally.objects.exists()
