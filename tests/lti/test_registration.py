"""Registering an LMS, by invitation and by hand."""

import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from phrasemine_app.models import Invitation, Platform

TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
ADMIN = "/admin/phrasemine_app/"


@pytest.fixture
def lms(start_lms):
    lms = start_lms()
    lms.serve("/register", {"client_id": "tool", TOOL: {"deployment_id": "one"}}, 201)
    return lms


@pytest.fixture
def register(lms, admin_client, client):
    """An admin invites the LMS. Calling this is the LMS's visit to the address."""
    form = {"name": "College", "sites": lms.url + "/moodle"}
    page = admin_client.post(ADMIN + "invitation/add/", form, follow=True).text
    address = re.search(r"<code>http://testserver(.*?)</code>", page)[1]

    def visit(at=lms, **changes):
        paths = {"authorization_endpoint": "/auth", "token_endpoint": "/token", "issuer": ""}
        paths |= {"jwks_uri": "/keys", "registration_endpoint": "/register"}
        at.serve("/config", {name: lms.url + path for name, path in paths.items()} | changes)
        sent = {"openid_configuration": at.url + "/config", "registration_token": "once"}
        return client.get(address, sent)

    return visit


def test_an_invited_lms_registers_once_and_can_then_launch(lms, register, client, refusal):
    assert register()["Content-Security-Policy"].endswith(f"frame-ancestors {lms.url}")
    sent = json.loads(lms.asked[1].body)
    assert {request.headers["Authorization"] for request in lms.asked} == {"Bearer once"}
    assert sent["redirect_uris"] == ["http://testserver/lti/launch/"]
    assert sent["initiate_login_uri"] == "http://testserver/lti/login/"
    assert sent["jwks_uri"] == "http://testserver/lti/keys/"
    assert "LtiDeepLinkingRequest" in [message["type"] for message in sent[TOOL]["messages"]]
    assert lms.launch(client).status_code == 303
    assert "has been used" in refusal(register())


def test_registering_again_updates_the_platform_but_not_another_site_s(
    lms, register, client, refusal
):
    invitation = Invitation.objects.get()
    register()
    home = lms.launch(client).url
    invitation.save()
    assert register(token_endpoint=lms.url + "/new").status_code == 200
    assert (Platform.objects.get().token_url, lms.launch(client).url) == (lms.url + "/new", home)
    theirs = dict.fromkeys(("login_url", "token_url", "keys_url", "sites"), "https://lms.example")
    Platform.objects.update(**theirs)
    invitation.save()
    assert "not among" in refusal(register())
    assert Platform.objects.filter(**theirs).exists()


def test_canvas_is_told_where_to_put_the_tool(lms, register):
    lms.serve("/register", {"client_id": "tool"})
    product = {TOOL.replace("tool", "platform"): {"product_family_code": "canvas"}}
    assert "named no deployment" in register(**product, authorization_server="canvas").text
    assert json.loads(lms.asked[1].body)[TOOL]["messages"][0]["placements"] == ["course_navigation"]
    assert Platform.objects.get().token_audience == "canvas"


def test_only_the_invited_site_is_contacted_or_believed(register, start_lms, refusal):
    other = start_lms()
    assert "not among" in refusal(register(at=other))
    endpoints = ("registration_endpoint", "authorization_endpoint", "token_endpoint", "jwks_uri")
    for name in ("issuer", *endpoints):
        for url in (other.url, other.url.replace("http:", "https:")):
            assert "not among" in refusal(register(**{name: url}))
    assert other.asked == []
    assert not Platform.objects.exists()


def test_a_failure_leaves_the_invitation_good_until_it_expires(lms, register, refusal):
    lms.serve("/register", lambda: [b"expired_token"], 401)
    assert "status 401. It said: “expired_token”" in refusal(register())
    assert Invitation.objects.update(created=timezone.now() - timedelta(days=8)) == 1
    assert "expired" in refusal(register())


def test_an_admin_registers_an_lms_by_hand(lms, admin_client, client):
    assert "http://testserver/lti/login/" in admin_client.get(ADMIN + "platform/add/").text
    form = {"name": "College", "issuer": lms.url, "client_id": "tool", "active": "on"}
    form |= {f"{name}_url": f"{lms.url}/{name}" for name in ("login", "token", "keys")}
    form |= {"deployments-TOTAL_FORMS": 1, "deployments-INITIAL_FORMS": 0}
    form["deployments-0-key"] = "one"
    for site in ("http://lms.example", "https://*.example", "https://a.example;script-src"):
        page = admin_client.post(ADMIN + "platform/add/", form | {"sites": site}).text
        assert "is not an https:// address" in page
    admin_client.post(ADMIN + "platform/add/", form | {"sites": "https://LMS.example:443/path"})
    assert lms.launch(client)["Content-Security-Policy"].endswith(f"{lms.url} https://lms.example")
    assert "Biology" in admin_client.get(ADMIN + "courselink/").text
