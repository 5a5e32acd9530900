import re

import pytest

from phrasemine_app.models import Topic
from testkit.lms import DEEP, INSTRUCTOR, LEARNER, LTI, from_tool


@pytest.fixture
def ask(lms, it, client):
    """Launch a request for a link."""
    client.handler.enforce_csrf_checks = False

    def asked(role=INSTRUCTOR, **changes):
        wish = {"deep_link_return_url": lms.url + "/back", "accept_types": ["ltiResourceLink"]}
        claims = {LTI + "message_type": "LtiDeepLinkingRequest", LTI + "resource_link": None}
        claims |= {LTI + "roles": [role], DEEP + "deep_linking_settings": wish | changes}
        return lms.launch(client, claims)

    return asked


def answer(lms, page):
    assert f'action="{lms.url}/back"' in page.text
    return from_tool(re.search(r'name="JWT" value="([^"]+)"', page.text)[1], lms.url)


def test_an_instructor_embeds_a_topic_and_a_learner_lands_on_it(lms, it, client, ask):
    picker = ask(data="first tab").url
    ask(data="second tab")
    assert it.forces.title in client.get(picker).text
    claims = answer(lms, client.post(picker, {"topic": it.forces.address}))
    [item] = claims[DEEP + "content_items"]
    assert (claims["iss"], claims[DEEP + "data"]) == ("tool", "first tab")
    assert claims[LTI + "deployment_id"] == "one"
    assert (item["title"], item["url"]) == (it.forces.title, "http://testserver/lti/launch/")
    landed = lms.launch(client, {"sub": "lee", LTI + "custom": item["custom"]}).url
    assert landed == f"{it.home}topics/{it.forces.address}/"


def test_the_whole_course_can_be_embedded_or_nothing(lms, it, client, ask):
    [item] = answer(lms, client.post(ask().url, {"topic": ""}))[DEEP + "content_items"]
    assert (item["title"], "custom" in item) == (it.course.title, False)
    assert answer(lms, client.post(ask().url, {"cancel": ""}))[DEEP + "content_items"] == []


def test_a_hidden_topic_is_not_offered_and_its_old_link_opens_the_course(lms, it, client, ask):
    Topic.objects.filter(pk=it.forces.pk).update(hidden=True, concealed=True)
    assert it.forces.address not in client.get(ask().url).text
    assert client.post(ask().url, {"topic": it.forces.address}).status_code == 404
    assert lms.launch(client, {LTI + "custom": {"topic": it.forces.address}}).url == it.home


def test_requests_that_cannot_be_met_are_refused(ask, refusal, teacher):
    assert "Only the course's instructors" in refusal(ask(LEARNER))
    assert "does not accept" in refusal(ask(accept_types=["file"]))
    for url in ("https://other.example/back", "javascript:alert(1)"):
        assert "not among this LMS's addresses" in refusal(ask(deep_link_return_url=url))
    assert "expired" in refusal(teacher.get(ask().url))
