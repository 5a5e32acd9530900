import threading
from html import unescape
from unittest.mock import Mock

import pytest
from django.core.cache import cache
from django.test import Client

from phrasemine_app.models import Platform
from testkit.lms import INSTRUCTOR, LTI, Lms, key
from tests.views.filled import filled_course


@pytest.fixture
def start_lms():
    servers = []

    def start():
        servers.append(Lms())
        threading.Thread(target=servers[-1].serve_forever, args=[0.002]).start()
        return servers[-1]

    cache.clear()
    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def lms(start_lms, db, monkeypatch):
    """A running LMS, registered as its `platform`."""
    rsa = Mock(generate_private_key=lambda **_: key("tool"))  # a new key takes longer than a test
    monkeypatch.setattr("phrasemine_app.lti.keys.rsa", rsa)
    lms = start_lms()
    lms.platform = Platform.objects.create(
        name="College",
        issuer=lms.url,
        client_id="tool",
        login_url=lms.url + "/auth",
        token_url=lms.url + "/token",
        keys_url=lms.url + "/keys",
    )
    lms.deployment = lms.platform.deployments.create(key="one")
    return lms


@pytest.fixture
def client():
    return Client(enforce_csrf_checks=True)


@pytest.fixture
def it(lms):
    """A filled course, which the LMS's launches lead to. Its first page is at `home`."""
    it = filled_course()
    it.link = lms.deployment.links.create(context="c1", course=it.course)
    it.home = f"/lti/courses/{it.course.slug}/"
    return it


@pytest.fixture
def teacher(lms, it):
    client = Client()
    lms.launch(client, {"sub": "ida", "name": "Ida Noddack", LTI + "roles": [INSTRUCTOR]})
    return client


@pytest.fixture
def refusal():
    """The words of a page that refuses."""

    def words(response):
        assert response.status_code == 403
        return unescape(response.text)

    return words
