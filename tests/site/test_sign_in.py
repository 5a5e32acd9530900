from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.core import serializers
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from elearning_site.sign_in import FAILURES_FOR_A_NAME, FAILURES_FOR_AN_ADDRESS, client_address
from phrasemine_app.services import api_tokens

PASSWORD = "right horse"
LOGIN = "/accounts/login/"
STRANGER, OWNER = "192.0.2.7", "198.51.100.9"


@pytest.fixture(autouse=True)
def ada(django_user_model):
    return django_user_model.objects.create_superuser("ada", password=PASSWORD)


@pytest.fixture(params=[0, 1], ids=["no proxy", "proxy"])
def visitor(request, settings):
    """Makes a browser at an address, which claims in each request to be at another."""
    settings.PROXIES = request.param
    claims = (f"203.0.113.{n}" for n in range(256))

    def at(address):
        if request.param:
            return Client(HTTP_X_FORWARDED_FOR=f"{next(claims)}, {address}")
        return Client(HTTP_X_FORWARDED_FOR=next(claims), REMOTE_ADDR=address)

    return at


def attempt(client, name="ada", password="wrong", url=LOGIN):
    return client.post(url, {"username": name, "password": password})


def signs_in(client, name="ada", url=LOGIN):
    return attempt(client, name, PASSWORD, url).status_code == 302


def test_a_few_wrong_passwords_are_forgiven(client):
    for _ in range(5):
        for _ in range(FAILURES_FOR_A_NAME - 1):
            attempt(client)
        assert signs_in(client)


@pytest.mark.parametrize("url", [LOGIN, "/admin/login/"])
def test_guesses_shut_out_the_guesser_and_not_the_owner(visitor, url):
    for _ in range(FAILURES_FOR_A_NAME):
        attempt(visitor(STRANGER), url=url)
    assert signs_in(visitor(OWNER), url=url)
    refused = attempt(visitor(STRANGER), password=PASSWORD, url=url)
    assert (refused.status_code, refused["Retry-After"]) == (429, "600")
    assert "Too many wrong passwords" in refused.text
    assert "sessionid" not in refused.cookies


def test_one_person_s_typing_does_not_shut_out_a_classmate(client):
    for _ in range(FAILURES_FOR_AN_ADDRESS):
        attempt(client, "bo")
    assert signs_in(client)


def test_guesses_at_many_names_are_limited_even_between_real_sign_ins(visitor):
    for number in range(FAILURES_FOR_AN_ADDRESS):
        assert signs_in(visitor(STRANGER))
        attempt(visitor(STRANGER), f"name{number}")
    assert not signs_in(visitor(STRANGER))
    assert signs_in(visitor(OWNER))


@pytest.mark.parametrize("names", [["ada"] * FAILURES_FOR_A_NAME, range(FAILURES_FOR_AN_ADDRESS)])
def test_the_refusal_ends_by_itself_however_often_it_is_met(client, names):
    def wait(minutes):
        AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))

    for name in names:
        attempt(client, name)
    wait(9)
    assert not signs_in(client)
    wait(2)
    assert signs_in(client)


def test_an_operator_can_end_it(client):
    for _ in range(FAILURES_FOR_A_NAME):
        attempt(client)
    call_command("axes_reset_username", "ada")
    assert signs_in(client)


@pytest.mark.parametrize("url", ["/accounts/password/", "/admin/password_change/"])
def test_the_old_password_cannot_be_guessed_from_an_open_session(client, ada, url):
    def change(old, new):
        sent = {"old_password": old, "new_password1": new, "new_password2": new}
        return client.post(url, sent).status_code

    client.force_login(ada)
    assert change(PASSWORD, "second staple") == 302
    answers = [change("wrong", "third staple") for _ in range(FAILURES_FOR_A_NAME)]
    assert (answers[0], change("second staple", "third staple")) == (200, 429)
    ada.refresh_from_db()
    assert ada.check_password("second staple")
    assert "staple" not in serializers.serialize("json", AccessAttempt.objects.all())


def test_a_password_typed_as_a_name_is_neither_stored_nor_logged(client, caplog):
    attempt(client, PASSWORD)
    assert PASSWORD not in serializers.serialize("json", [AccessAttempt.objects.get()])
    assert caplog.text
    assert PASSWORD not in caplog.text


def test_sessions_and_tokens_work_from_an_address_that_is_shut_out(client, ada):
    assert signs_in(client)
    for number in range(FAILURES_FOR_AN_ADDRESS):
        attempt(Client(), number)
    assert not signs_in(Client())
    assert client.get("/admin/").status_code == 200
    program = Client(headers={"Authorization": f"Bearer {api_tokens.issue(ada, 'Script')}"})
    assert program.get("/api/v1/courses/").status_code == 200


@pytest.mark.parametrize(
    ("proxies", "forwarded", "peer", "address"),
    [
        (0, "192.0.2.1", "192.0.2.9", "192.0.2.9"),
        (1, "nonsense, 192.0.2.1,10.0.0.7", "127.0.0.1", "10.0.0.7"),
        (2, "192.0.2.1, 192.0.2.2, 10.0.0.7", "127.0.0.1", "192.0.2.2"),
        (2, "192.0.2.2", "127.0.0.1", "192.0.2.2"),
        (1, "", "127.0.0.1", "127.0.0.1"),
        (1, "192.0.2.1, [unknown", "", None),
        (1, "192.0.2.1:50123", "", "192.0.2.1"),
        (1, "[2001:db8::1]:50123", "", "2001:db8::"),
        (0, "", "2001:db8:0:7:a:b:c:d", "2001:db8:0:7::"),
        (0, "", "::ffff:192.0.2.9", "192.0.2.9"),
    ],
)
def test_the_address_is_one_that_a_visitor_cannot_choose(
    rf, settings, proxies, forwarded, peer, address
):
    settings.PROXIES = proxies
    assert client_address(rf.get("/", HTTP_X_FORWARDED_FOR=forwarded, REMOTE_ADDR=peer)) == address
