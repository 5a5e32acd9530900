"""System checks of the host's set-up. Each says what to change; docs/hosting.md lists them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from celery import current_app
from django.apps import apps
from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.checks import CheckMessage, Error, Warning, register
from django.core.files.storage import FileSystemStorage, Storage, storages
from django.db import DEFAULT_DB_ALIAS, connection, router
from django.shortcuts import resolve_url
from django.template import TemplateDoesNotExist, TemplateSyntaxError, engines
from django.template.backends.django import DjangoTemplates
from django.template.loader import get_template
from django.template.loader_tags import BlockNode, ExtendsNode
from django.urls import NoReverseMatch, Resolver404, get_script_prefix, resolve, reverse
from django.utils.module_loading import import_string

from phrasemine_app.conf import options
from phrasemine_app.engine.contract.methods import Methods
from phrasemine_app.services.access import Policy

APPS = ("django_htmx", "django.contrib.messages", "django.contrib.staticfiles")
MIDDLEWARE = (
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
)
CONTEXT_PROCESSORS = (
    "django.template.context_processors.request",
    "django.contrib.messages.context_processors.messages",
)

Faults = Iterator[CheckMessage]


@register("phrasemine")
def check_host(**_: Any) -> list[CheckMessage]:
    parts = (_apps, _middleware, _templates, _policy, _methods, _urls, _celery, _files, _database)
    return [fault for part in parts for fault in part()]


def _error(number: int, what: str, fix: str) -> CheckMessage:
    return Error(what, hint=fix, id=f"phrasemine.E{number:03}")


def _warning(number: int, what: str, fix: str) -> CheckMessage:
    return Warning(what, hint=fix, id=f"phrasemine.W{number:03}")


def _apps() -> Faults:
    for name in APPS:
        if not apps.is_installed(name):
            yield _error(1, f"PhraseMine needs the app {name}.", f'Add "{name}" to INSTALLED_APPS.')


def _middleware() -> Faults:
    """Warn of missing middleware. It is no error, since a host may have a class of its own."""
    ancestry = {
        f"{base.__module__}.{base.__name__}"
        for path in settings.MIDDLEWARE
        for base in getattr(import_string(path), "__mro__", ())
    }
    for path in MIDDLEWARE:
        if path not in ancestry:
            what = f"PhraseMine's pages need {path.rpartition('.')[2]}."
            yield _warning(1, what, f'Add "{path}" to MIDDLEWARE.')


def _templates() -> Faults:
    backends = [each for each in engines.all() if isinstance(each, DjangoTemplates)]
    for path in CONTEXT_PROCESSORS:
        if not any(path in backend.engine.context_processors for backend in backends):
            fix = f'Add "{path}" to the context_processors of DjangoTemplates in TEMPLATES.'
            yield _error(2, "PhraseMine's pages need a context processor.", fix)
    name = options().base_template
    try:
        if not _has_content_block(name):
            fix = "Add {% block content %}{% endblock %} to it, or to a template that extends it."
            yield _error(4, f"{name} has no `content` block, so pages would be blank.", fix)
    except (TemplateDoesNotExist, TemplateSyntaxError) as error:
        fix = 'Correct PHRASEMINE["BASE_TEMPLATE"], and set APP_DIRS to True in TEMPLATES.'
        yield _error(3, f"The base template cannot be loaded: {error}", fix)


def _has_content_block(name: str) -> bool:
    """Say whether a template has a `content` block. One that only rendering can tell passes."""
    seen = set()
    while name not in seen:
        seen.add(name)
        nodes = getattr(getattr(get_template(name), "template", None), "nodelist", None)
        if nodes is None or any(b.name == "content" for b in nodes.get_nodes_by_type(BlockNode)):
            return True
        if not (extends := nodes.get_nodes_by_type(ExtendsNode)):
            return False
        if not isinstance(name := extends[0].parent_name.var, str):
            break
    return True


def _policy() -> Faults:
    path = options().access_policy
    fix = 'Name a subclass of phrasemine_app.host.Policy in PHRASEMINE["ACCESS_POLICY"].'
    try:
        policy = import_string(path)
    except ImportError as error:
        yield _error(5, f"The access policy cannot be imported: {error}", fix)
        return
    if not (isinstance(policy, type) and issubclass(policy, Policy)):
        yield _error(5, f"{path} is not an access policy.", fix)
    elif (policy.role is Policy.role) != (policy.courses is Policy.courses):
        what = f"{path} would list other courses than those that it lets a user open."
        yield _warning(2, what, "Override both `role` and `courses`, or neither.")


def _methods() -> Faults:
    try:
        msgspec.convert(options().methods, Methods)
    except msgspec.ValidationError as error:
        yield _error(6, f"The choice of methods is wrong: {error}", 'Fix PHRASEMINE["METHODS"].')


def _urls() -> Faults:
    if not getattr(settings, "ROOT_URLCONF", None):
        return
    try:
        reverse("phrasemine:courses")
    except NoReverseMatch:
        fix = 'Add path("topics/", include("phrasemine_app.urls")) to your urlpatterns.'
        yield _warning(3, "PhraseMine's pages have no address.", fix)
    try:
        address = resolve_url(settings.LOGIN_URL)
        if address.startswith("/") and not address.startswith("//"):
            resolve(address.partition("?")[0].removeprefix(settings.FORCE_SCRIPT_NAME or ""))
    except (NoReverseMatch, Resolver404):
        what = f"Visitors are sent to sign in at {settings.LOGIN_URL}, which is no page."
        yield _warning(4, what, 'Set LOGIN_URL to your sign-in page, or to "admin:login".')


def _celery() -> Faults:
    if current_app.main == "default":
        fix = "Create a Celery app, and import it in your project's __init__.py."
        yield _warning(5, "No Celery app is loaded, so saved resources will not be mined.", fix)


def _files() -> Faults:
    storage = settings.STORAGES.get(options().storage, {})
    on_disk = str(storage.get("BACKEND")).endswith(".FileSystemStorage")
    if on_disk and not (settings.MEDIA_ROOT or "location" in storage.get("OPTIONS", {})):
        what = "Uploads would be kept in whichever folder each process is started from."
        yield _warning(6, what, "Set MEDIA_ROOT to a folder that no web server publishes.")
    uploads = storages[options().storage]
    sign = (
        _public_folder(uploads)
        if isinstance(uploads, FileSystemStorage)
        else _public_bucket(uploads)
    )
    if sign:
        what = f"Uploads, drafts among them, can be fetched without signing in: {sign}."
        fix = (
            'Add a private folder or bucket to STORAGES, name it in PHRASEMINE["STORAGE"], '
            "and move the phrasemine/ folder there."
        )
        yield _warning(8, what, fix)


def _public_folder(uploads: FileSystemStorage) -> str:
    """Return the evidence that a web server publishes the folder, or ""."""
    folder = Path(uploads.location, "phrasemine")
    for root, setting in _published_folders():
        # A link may lead into a published folder, or out of one.
        if root and any(
            f(folder).is_relative_to(f(Path(root))) for f in (Path.absolute, Path.resolve)
        ):
            return f"they are in {root}, which is published by {setting}"
    return ""


def _published_folders() -> Iterator[tuple[Any, str]]:
    # Django reads a blank MEDIA_URL as the site's own prefix.
    if settings.MEDIA_URL not in (None, "", get_script_prefix()):
        yield settings.MEDIA_ROOT or ".", "MEDIA_URL"
    for name in ("STATIC_ROOT", "WHITENOISE_ROOT"):
        yield getattr(settings, name, None), name
    for finder in get_finders():
        for static in getattr(finder, "storages", {}).values():
            yield static.location, "the static files"
    for alias, storage in settings.STORAGES.items():
        given = storage.get("OPTIONS", {})
        if given.get("base_url"):
            yield given.get("location", settings.MEDIA_ROOT), f'the base_url of STORAGES["{alias}"]'


def _public_bucket(uploads: Storage) -> str:
    """Return the option of django-storages that makes the bucket public, or ""."""
    given = vars(uploads)
    acl = str(given.get("object_parameters", {}).get("ACL") or given.get("default_acl"))
    if acl.startswith(("public", "authenticated")):
        return f"their storage's ACL is {acl}"
    if given.get("querystring_auth") is False:
        return "their storage's querystring_auth is off"
    signed = given.get("cloudfront_signer") or given.get("expiration_secs")
    if given.get("custom_domain") and not signed:
        return "their storage has a custom_domain, and signs no address"
    return ""


def _database() -> Faults:
    models = apps.get_app_config("phrasemine_app").get_models()
    used = {ask(model) for model in models for ask in (router.db_for_read, router.db_for_write)}
    if others := ", ".join(sorted(used - {DEFAULT_DB_ALIAS})):
        what = f"A router sends PhraseMine's queries to {others}, where its locks do not reach."
        yield _error(7, what, 'Have it choose "default" to read and write phrasemine_app.')
    mode = connection.settings_dict["OPTIONS"].get("transaction_mode") or ""
    if connection.vendor == "sqlite" and mode.upper() not in ("IMMEDIATE", "EXCLUSIVE"):
        what = 'With a worker running, SQLite will refuse some saves as "database is locked".'
        fix = 'Set the database\'s OPTIONS to {"transaction_mode": "IMMEDIATE", "timeout": 60}.'
        yield _warning(7, what, fix)
