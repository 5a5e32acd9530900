import pytest
from django.test import Client

from elearning_site.demo_accounts import demo_accounts
from phrasemine_app.services import api_tokens


@pytest.fixture
def admin(django_user_model, settings):
    """The demo's `admin`, with the session and the token that it got while the demo ran."""
    password = demo_accounts()["admin"]
    user = django_user_model.objects.get(username="admin")
    user.printed, user.browser, user.token = password, Client(), api_tokens.issue(user, "Script")
    settings.DEMO = True
    user.browser.force_login(user)
    assert ways_in(user) == {"password", "session", "token"}
    settings.DEMO = False
    return user


def ways_in(user, password=None):
    typing = Client()
    typing.post("/admin/login/", {"username": user.username, "password": password or user.printed})
    program = Client(headers={"Authorization": f"Bearer {user.token}"})
    clients = {"password": typing, "session": user.browser, "token": program}
    return {way for way, each in clients.items() if each.get("/api/v1/courses/").status_code == 200}


def test_outside_the_demo_nothing_of_theirs_gets_in(admin):
    assert ways_in(admin) == set()


def test_a_new_name_or_a_new_hash_of_the_same_password_changes_nothing(admin):
    admin.username = "root"
    admin.set_password(admin.printed)
    admin.save()
    assert ways_in(admin) == set()


def test_a_changed_password_makes_the_account_real(admin):
    admin.set_password("their own")
    admin.save()
    assert ways_in(admin, "their own") == {"password", "token"}
    assert demo_accounts()["admin"] is None


def test_an_account_that_someone_else_made_is_left_alone(django_user_model, client):
    django_user_model.objects.create_user("admin", password="their own")
    assert demo_accounts().keys() == {"instructor", "learner"}
    assert client.login(username="admin", password="their own")
