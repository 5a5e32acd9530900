from pathlib import Path

import pytest
from django.core.checks import run_checks
from django.core.files.storage import Storage
from django.middleware.csrf import CsrfViewMiddleware

from phrasemine_app import checks
from phrasemine_app.host import Policy

CSRF = "django.middleware.csrf.CsrfViewMiddleware"
PAGES = {
    "bare.html": "<main>{% block body %}{% endblock %}</main>",
    "child.html": '{% extends "bare.html" %}',
    "bridge.html": '{% extends "bare.html" %}{% block body %}{% block content %}{% endblock %}'
    "{% endblock %}",
    "heir.html": '{% extends "bridge.html" %}',
}


class HalfDone(Policy):
    def role(self, user, course):
        return None


class OwnCsrf(CsrfViewMiddleware):
    pass


class ReadsReplica:
    def db_for_read(self, model, **hints):
        return "replica"


class MovesAnotherApp:
    def db_for_write(self, model, **hints):
        return "other" if model._meta.app_label == "school" else None


class Bucket(Storage):
    """Keeps its options as attributes, as the backends of django-storages do."""

    def __init__(self, **options):
        vars(self).update({"default_acl": None, "querystring_auth": True} | options)


class NoPages:
    urlpatterns = []


def found():
    faults = run_checks(tags=["phrasemine"])
    assert all(fault.hint for fault in faults)
    return {fault.id.removeprefix("phrasemine.") for fault in faults}


def keep_uploads_in(settings, backend, options):
    settings.STORAGES = {**settings.STORAGES, "uploads": {"BACKEND": backend, "OPTIONS": options}}
    settings.PHRASEMINE = {"STORAGE": "uploads"}


def test_the_bundled_site_is_sound():
    assert found() == set()


@pytest.mark.parametrize(
    ("name", "value", "ids"),
    [
        ("PHRASEMINE", {"BASE_TEMPLATE": "missing.html"}, "E003"),
        ("PHRASEMINE", {"ACCESS_POLICY": "missing.Policy"}, "E005"),
        ("PHRASEMINE", {"ACCESS_POLICY": "pathlib.Path"}, "E005"),
        ("PHRASEMINE", {"METHODS": {"unheard_of": 1}}, "E006"),
        ("PHRASEMINE", {"ACCESS_POLICY": f"{__name__}.HalfDone"}, "W002"),
        ("DATABASE_ROUTERS", [ReadsReplica()], "E007"),
        ("DATABASE_ROUTERS", [MovesAnotherApp()], ""),
        ("TEMPLATES", [], "E002 E003"),
        ("MIDDLEWARE", [], "W001"),
        ("ROOT_URLCONF", NoPages, "W003 W004"),
        ("LOGIN_URL", "/nowhere/", "W004"),
        ("LOGIN_URL", "https://sso.example.org/", ""),
        ("MEDIA_ROOT", "", "W006"),
    ],
)
def test_a_wrong_setting_is_explained(settings, name, value, ids):
    setattr(settings, name, value)
    assert found() == set(ids.split())


@pytest.mark.parametrize(
    ("served", "options", "public"),
    [
        ({"MEDIA_URL": "/media/"}, {}, True),
        ({"MEDIA_URL": "https://cdn.example.org/"}, {"location": "media/private"}, True),
        ({"MEDIA_URL": "/media/"}, {"location": "link-to-media"}, True),
        ({"MEDIA_URL": "/media/"}, {"location": "media/link-to-private"}, True),
        ({"MEDIA_URL": "/media/"}, {"location": "media-private"}, False),
        ({}, {"location": "private", "base_url": "/files/"}, True),
        ({"STATIC_ROOT": "static"}, {"location": "static/uploads"}, True),
        ({"STATIC_ROOT": "static"}, {}, False),
        ({"STATICFILES_DIRS": [("prefix", "media")]}, {}, True),
        ({"WHITENOISE_ROOT": "."}, {}, True),
        ({}, {"location": Path(checks.__file__).with_name("static")}, True),
    ],
)
def test_uploads_in_a_published_folder(settings, tmp_path, monkeypatch, served, options, public):
    monkeypatch.chdir(tmp_path)
    Path("media").mkdir()
    Path("link-to-media").symlink_to("media")
    Path("media/link-to-private").symlink_to(tmp_path / "private")
    for name, value in {"MEDIA_ROOT": "media", **served}.items():
        setattr(settings, name, value)
    keep_uploads_in(settings, "django.core.files.storage.FileSystemStorage", options)
    assert found() == ({"W008"} if public else set())


@pytest.mark.parametrize(
    ("options", "public"),
    [
        ({}, False),
        ({"default_acl": "private"}, False),
        ({"default_acl": "public-read"}, True),
        ({"default_acl": "publicRead"}, True),
        ({"object_parameters": {"ACL": "public-read"}}, True),
        ({"querystring_auth": False}, True),
        ({"custom_domain": "cdn.example.org"}, True),
        ({"custom_domain": "cdn.example.org", "cloudfront_signer": object()}, False),
    ],
)
def test_uploads_in_a_public_bucket(settings, options, public):
    settings.MEDIA_URL = "/media/"
    keep_uploads_in(settings, f"{__name__}.Bucket", options)
    assert found() == ({"W008"} if public else set())


def test_a_missing_app_is_named(settings):
    settings.INSTALLED_APPS = [app for app in settings.INSTALLED_APPS if app != "django_htmx"]
    assert "E001" in found()


def test_a_subclass_of_a_middleware_will_do(settings):
    settings.MIDDLEWARE = [f"{__name__}.OwnCsrf" if m == CSRF else m for m in settings.MIDDLEWARE]
    assert found() == set()


@pytest.mark.parametrize(("name", "ids"), [("child.html", {"E004"}), ("heir.html", set())])
def test_the_content_block_may_be_inherited(settings, tmp_path, name, ids):
    for page, text in PAGES.items():
        (tmp_path / page).write_text(text)
    settings.TEMPLATES = [{**settings.TEMPLATES[0], "DIRS": [tmp_path]}]
    settings.PHRASEMINE = {"BASE_TEMPLATE": name}
    assert found() == ids
