"""What learners' pages share is never stale, and never holds what is one learner's own."""

import re
from types import SimpleNamespace

import pytest
from django.db import connection
from django.template import Context, Template
from django.test.utils import CaptureQueriesContext

from phrasemine_app.models import Activity, Resource
from phrasemine_app.services import caching
from phrasemine_app.services.access import Policy, Viewer
from phrasemine_app.services.learners import activity
from phrasemine_app.services.resources import ingest
from phrasemine_app.services.topics import curate
from phrasemine_app.views.sharing import Shared
from tests.views.filled import address, client_of, member

CHANGES = {
    "add": lambda it: it.topic.course.resources.create(title="New", body="News.", published=True),
    "unpublish": lambda it: ingest.unpublish(it.other),
    "restrict": lambda it: it.other.update(restricted=True),
    "edit": lambda it: it.other.update(title="Quite new", body="Nothing of the old."),
    "delete": lambda it: it.other.delete(),
    "link to the host": lambda it: it.other.update(host_url="/elsewhere/"),
    "rename": lambda it: curate.rename(it.topic, "Living things"),
    "hide": lambda it: curate.hide(it.topic),
}


def shown(client, urls):
    return [re.sub(r'value="\w{64}"', "", client.get(url).text) for url in urls]


@pytest.mark.parametrize("change", CHANGES)
def test_pages_follow_each_change_at_once(distinct_lessons, learner, home, mine, change):
    course, client = distinct_lessons, client_of(learner)
    it = SimpleNamespace(other=course.resources.filter(key="cells-1"), topic=home("cells-0"))
    urls = [
        address("course", course),
        address("topic", course, it.topic.address),
        course.resources.get(key="cells-0").get_absolute_url(),
        address("search", course) + "?q=nuclear+envelope",
    ]
    before = shown(client, urls)
    for step in (lambda: CHANGES[change](it), lambda: mine(course)):
        step()
        after = shown(client, urls)
        caching.clear()
        assert after == shown(client, urls) != before


def test_a_second_learner_costs_few_queries_and_sees_only_their_own_activity(it, as_learner):
    lee = Viewer(it.course, member(it.course, "lee", None))
    activity.mark(lee, it.friction, Activity.Kind.COMPLETE)
    topic, kim = address("topic", it.course, it.forces.address), member(it.course, "kim", "learner")
    urls = [address("course", it.course), topic, it.friction.get_absolute_url()]
    lees, as_kim = shown(as_learner, [*urls, f"{topic}?show=unread"]), client_of(kim)
    with CaptureQueriesContext(connection) as queries:
        kims = shown(as_kim, urls)
    assert len(queries) < 8 * len(urls)
    for own, his, hers in zip(
        ("1 done", "1 done", 'aria-pressed="true"'), lees, kims, strict=False
    ):
        assert own in his
        assert own not in hers
    assert "Friction</a>" not in lees[-1]
    assert "Friction</a>" in as_kim.get(topic, {"show": "unread"}).text


class GrantsToLee(Policy):
    def granted(self, user, course):
        return Resource.objects.filter(title="Inertia" if user.username == "lee" else "")


def test_what_is_granted_to_one_learner_is_not_shown_to_another(it, as_learner, settings):
    settings.PHRASEMINE = {**settings.PHRASEMINE, "ACCESS_POLICY": f"{__name__}.GrantsToLee"}
    Resource.objects.filter(pk=it.inertia.pk).update(restricted=True)
    urls = [address("topic", it.course, it.forces.address), it.friction.get_absolute_url()]
    as_kim = client_of(member(it.course, "kim", "learner"))
    assert all("Inertia" in page for page in shown(as_learner, urls))
    assert not any("Inertia" in page for page in shown(as_kim, urls))


def test_a_shared_block_sees_nothing_personal(course, rf):
    viewer, request = Viewer(course), rf.get("/?page=2&secret=1")
    source = Shared(request, viewer, lambda _request: {"title": "Tides"}, ["page"])
    block = "{{ title }} {{ user }}{{ csrf_token }}{% querystring %}"
    page = Template(f"{{% load phrasemine_ui %}}{{% shared it %}}{block}{{% endshared %}}")
    known = {"it": source, "viewer": viewer, "course": course, "palette": None}
    assert page.render(Context(known | {"user": "lee", "csrf_token": "x"})) == "Tides ?page=2"


def test_the_cache_keeps_to_its_size(course, settings):
    settings.PHRASEMINE = {**settings.PHRASEMINE, "PAGE_CACHE_BYTES": 3000}
    viewer = Viewer(course, edition="first")
    for name, size in (("old", 1500), ("new", 1500), ("huge", 5000)):
        caching.cached(viewer, name, lambda size=size: "x" * size)
    kept = [caching.cached(viewer, name, str) != "" for name in ("new", "old", "huge")]
    assert kept == [True, False, False]
