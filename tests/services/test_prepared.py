"""A prepared query gives the rows that its queryset would, whatever the values and the viewer."""

import re

import pytest
from django.db.models import Q

from phrasemine_app.models import Resource
from phrasemine_app.services import prepared as preparing
from phrasemine_app.services.access import Policy, prepared_for_viewer, viewer_for
from phrasemine_app.services.prepared import prepared
from tests.views.filled import client_of, filled_course, member, reading_pages


@pytest.fixture
def it(db):
    return filled_course()


def titled(start, ids, titles, *, published=True):
    wanted = Q(title__startswith=start) | Q(pk__in=ids) | Q(title__in=titles)
    return Resource.objects.filter(wanted, published=published).order_by("pk")


def test_any_values_give_the_rows_of_the_queryset_which_is_built_once(it):
    built = []
    fetch = prepared(lambda *values, **fixed: built.append(1) or titled(*values, **fixed))
    cases = [
        ("Wo", [it.friction.pk], ["Motion"]),
        ("%", {it.work.pk, it.draft.pk}, ["%s", "it's", "Inertia"]),
        ("_ork", [*range(-40_000, 0), it.friction.pk], ["100%"]),
    ]
    for start, ids, titles in cases:
        assert fetch(start, ids, titles) == list(titled(start, [*ids][-2:], titles)) != []
    assert len(built) == 1
    assert fetch("Answer", [0], [""], published=False) == [it.draft]
    assert fetch("Syl", [], []) == [it.stray]


def test_a_number_that_no_column_holds_finds_nothing(it):
    fetch = prepared(lambda pk: Resource.objects.filter(pk=pk))
    assert (fetch(it.work.pk), fetch(2**40), fetch(10**30)) == ([it.work], [], [])


class GrantsToLee(Policy):
    def granted(self, user, course):
        return Resource.objects.filter(title="Inertia") if user.username == "lee" else None


def test_each_viewer_gets_their_own_rows(it, settings):
    settings.PHRASEMINE = {**settings.PHRASEMINE, "ACCESS_POLICY": f"{__name__}.GrantsToLee"}
    Resource.objects.filter(pk=it.inertia.pk).update(restricted=True)
    roles = {"ida": "instructor", "kim": "learner", "lee": "learner"}
    viewers = [viewer_for(member(it.course, *each), it.course) for each in roles.items()]
    other = filled_course("other").course
    viewers.append(viewer_for(member(other, "kim", "learner"), other))
    fetch = prepared_for_viewer(lambda viewer: viewer.resources().order_by("pk"))
    found = [fetch(viewer) for viewer in viewers]
    assert found == [list(viewer.resources().order_by("pk")) for viewer in viewers]
    assert len(set(map(tuple, found))) == len(viewers)


@pytest.mark.parametrize("role", ["learner", "instructor"])
def test_pages_are_the_same_with_nothing_prepared(it, role, settings, monkeypatch):
    settings.PHRASEMINE = {**settings.PHRASEMINE, "PAGE_CACHE_BYTES": 0}
    client = client_of(member(it.course, "sam", role))

    def pages():
        urls = reading_pages(it).values()
        return [re.sub(r'value="\w{64}"', "", client.get(url).text) for url in urls]

    quickly = pages()
    monkeypatch.setattr(preparing, "_fits_a_slot", lambda value: False)
    assert pages() == quickly
