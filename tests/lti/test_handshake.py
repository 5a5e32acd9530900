"""Which launches are believed."""

import time

import jwt
import pytest
from django.test import Client

from phrasemine_app.lti import handshake
from phrasemine_app.models import Course, Identity, Platform
from testkit.lms import LTI, key_set, query


def test_a_login_asks_the_lms_to_identify_the_user(lms, client):
    sent = {"iss": lms.url, "login_hint": "7", "lti_message_hint": '{"a": 1}'}
    url = client.get("/lti/login/", sent).url
    asked = query(url)
    assert url.startswith(lms.url + "/auth?")
    assert asked.pop("state") != asked.pop("nonce") != lms.login(client)["nonce"]
    assert asked == {
        **{"scope": "openid", "response_type": "id_token", "response_mode": "form_post"},
        **{"prompt": "none", "client_id": "tool", "redirect_uri": "http://testserver/lti/launch/"},
        **{"login_hint": "7", "lti_message_hint": '{"a": 1}'},
    }


def test_registrations_that_share_an_issuer_are_told_apart_by_client_id(lms, client, refusal):
    Platform.objects.create(issuer=lms.url, client_id="other", login_url=lms.url + "/auth")
    assert lms.login(client, client_id="other")["client_id"] == "other"
    sent = {"iss": lms.url, "login_hint": "7"}
    assert "several registrations" in refusal(client.get("/lti/login/", sent))


def test_a_frame_that_keeps_no_cookie_is_offered_a_window(lms, client):
    sent = {"iss": lms.url, "login_hint": "7"}
    check = client.get("/lti/login/", sent, headers={"Sec-Fetch-Dest": "iframe"}).url
    assert client.get(check).url.startswith(lms.url + "/auth?")
    assert "Open in a new window" in Client().get(check).text


@pytest.mark.parametrize(("issued", "expires"), [(2, 62), (-90, -30)])
def test_clocks_may_differ_a_little(lms, client, issued, expires):
    now = int(time.time())
    assert lms.launch(client, {"iat": now + issued, "exp": now + expires}).status_code == 303


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"iss": "https://other.example"}, "another issuer"),
        ({"aud": "other"}, "another tool"),
        ({"aud": ["tool", "other"]}, "another tool"),
        ({"azp": "other"}, "another tool"),
        ({"exp": int(time.time()) - 120}, "has expired"),
        ({"iat": int(time.time()) + 36000}, "in the future"),
        ({"exp": None}, '"exp"'),
        ({"nonce": "other"}, "nonce is not"),
        ({"sub": None}, "who you are"),
        ({"sub": "a" * 256}, "$.sub"),
        ({LTI + "deployment_id": "two"}, "“two” is not registered"),
        ({LTI + "version": "1.1"}, "claim/version"),
        ({LTI + "message_type": "LtiStartProctoring"}, "LtiStartProctoring"),
        ({LTI + "resource_link": None}, "no resource link"),
        ({LTI + "context": None}, "no course"),
        ({LTI + "roles": []}, "no role"),
    ],
)
def test_a_wrong_launch_is_told_why_and_leaves_nothing(lms, client, refusal, changes, reason):
    response = lms.launch(client, changes)
    assert reason in refusal(response)
    assert response["Content-Security-Policy"].endswith(f"frame-ancestors {lms.url}")
    assert not any([Course.objects.exists(), Identity.objects.exists(), response.cookies])


def test_several_audiences_will_do_if_the_tool_is_the_authorised_one(lms, client):
    assert lms.launch(client, {"aud": ["other", "tool"], "azp": "tool"}).status_code == 303


def test_only_the_lms_s_own_signature_will_do(lms, client, refusal):
    assert "signature" in refusal(lms.launch(client, signer="second"))
    asked = lms.login(client)
    claims = jwt.decode(lms.token(asked), options={"verify_signature": False})
    unsigned = jwt.encode(claims, None, "none", {"kid": "first"})
    for token in (unsigned, jwt.encode(claims, "s" * 32, "HS256", {"kid": "first"}), "", "a.b.c"):
        sent = {"state": asked["state"], "id_token": token}
        assert "not valid" in refusal(client.post("/lti/launch/", sent))


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(lms, client, refusal):
    asked = lms.login(client)
    sent = {"state": asked["state"], "id_token": lms.token(asked)}
    twin = Client()
    twin.cookies.load({name: cookie.value for name, cookie in client.cookies.items()})
    assert "did not start in this browser" in refusal(Client().post("/lti/launch/", sent))
    assert client.post("/lti/launch/", sent).status_code == 303
    for again in (client, twin):
        assert "used already" in refusal(again.post("/lti/launch/", sent))


def test_two_logins_may_be_under_way_but_not_swap_their_tokens(lms, client, refusal):
    first, second = lms.login(client), lms.login(client)
    swapped = {"state": first["state"], "id_token": lms.token(second)}
    assert "nonce" in refusal(client.post("/lti/launch/", swapped))
    for asked in (second, first):
        sent = {"state": asked["state"], "id_token": lms.token(asked)}
        assert client.post("/lti/launch/", sent).status_code == 303


def test_a_state_that_is_altered_or_old_is_refused(lms, client, refusal, monkeypatch):
    asked = lms.login(client)
    sent = {"state": asked["state"], "id_token": lms.token(asked)}
    assert "state" in refusal(client.post("/lti/launch/", sent | {"state": "x" + sent["state"]}))
    monkeypatch.setattr(handshake, "LOGIN_SECONDS", -1)
    assert "expired" in refusal(client.post("/lti/launch/", sent))


def test_the_lms_s_own_error_is_shown_as_text(lms, client):
    sent = {"state": lms.login(client)["state"], "error": "<b>login_required"}
    assert "&lt;b&gt;login_required" in client.post("/lti/launch/", sent).text


@pytest.mark.parametrize("path", ["login", "login/check", "launch", "register/x", "courses/x"])
@pytest.mark.parametrize("value", ["", "\0é"])
def test_only_a_registered_site_may_frame_even_a_refusal(lms, client, path, value):
    sent = dict.fromkeys(("iss", "login_hint", "client_id", "state"), value)
    for sender, allowed in ((lms.url, lms.url), ("https://other.example", "'none'")):
        response = client.post(f"/lti/{path}/", sent, headers={"Origin": sender})
        assert response.status_code == 403
        assert response["Content-Security-Policy"].endswith(f"frame-ancestors {allowed}")


def test_the_lms_s_keys_are_kept_and_fetched_again_when_it_rotates(lms, client, refusal):
    assert lms.launch(client).status_code == lms.launch(client).status_code == 303
    lms.serve("/keys", key_set("first", "second"))
    assert lms.launch(client, kid="second").status_code == 303
    assert "does not publish" in refusal(lms.launch(client, kid="third", signer="first"))
    assert [request.path for request in lms.asked] == ["/keys", "/keys"]
