import threading
from types import SimpleNamespace

import pytest
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from phrasemine_app.models import CourseLink, Following
from phrasemine_app.sync import following
from testkit.canvas import Canvas
from testkit.lms import INSTRUCTOR, LEARNER, LTI
from testkit.moodle import Moodle
from testkit.service import Service


@pytest.fixture
def start(db, monkeypatch):
    """Start a server of some kind. No test waits out a pause."""
    servers = []

    def started(kind=Service):
        servers.append(kind())
        threading.Thread(target=servers[-1].serve_forever, args=[0.002]).start()
        return servers[-1]

    cache.clear()
    monkeypatch.setattr("phrasemine_app.sync.connector.PAUSES", (0, 0))
    yield started
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def moodle(start):
    lms = start(Moodle)
    lms.register()
    lms.add_section("Cells")
    return lms


@pytest.fixture
def canvas(start):
    lms = start(Canvas)
    lms.register()
    lms.store = start()
    return lms


def launch(lms, subject="3", role=INSTRUCTOR):
    """Open the tool from the LMS. Returns the visit, whose `get` and `post` go into its course."""
    client = Client()
    claims = lms.claims() | {"sub": subject, "name": f"User {subject}", LTI + "roles": [role]}
    home = lms.launch(client, claims).url
    link = CourseLink.objects.get(course__slug=home.split("/")[-2])
    return SimpleNamespace(
        link=link,
        course=link.course,
        client=client,
        get=lambda path="": client.get(home + path),
        post=lambda path, **data: client.post(home + path, data),
    )


def attend(lms, subject="5"):
    return launch(lms, subject, LEARNER)


def sync(visit):
    """Do the sync that the timer would next call for, and return how the following then stands."""
    rows = Following.objects.filter(pk=visit.link.pk)
    rows.update(due=timezone.now())
    following.sync_if_due(visit.link.pk)
    return rows.get()


def shown(visit):
    """The titles of the published resources, in order."""
    published = visit.course.resources.filter(published=True).order_by("position")
    return list(published.values_list("title", flat=True))
