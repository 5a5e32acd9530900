"""A host that differs from the bundled site in every way, made of the docs' own examples.

A user model cannot be swapped in a running process, so `school_cases.py` is run inside the host.
"""

import shutil
from pathlib import Path

from tests.hosting.following import Site, examples

USER = """
import uuid
from django.contrib.auth.models import AbstractBaseUser, BaseUserManager, PermissionsMixin


class Person(AbstractBaseUser, PermissionsMixin):
    uid = models.UUIDField(primary_key=True, default=uuid.uuid4)
    email = models.EmailField(unique=True)
    handle = models.SlugField(unique=True, max_length=30)
    USERNAME_FIELD = "email"
    objects = BaseUserManager()

    def save(self, **kwargs):
        if not self.email.endswith(".invalid"):
            self.handle = self.email.partition("@")[0]
        super().save(**kwargs)


class LiveLesson(Lesson):
    class Meta:
        proxy = True
"""
SETTINGS = """
import django

INSTALLED_APPS += ["school"]
AUTH_USER_MODEL = "school.Person"
MIDDLEWARE += ["django.contrib.auth.middleware.LoginRequiredMiddleware"]
DATABASES["default"]["ATOMIC_REQUESTS"] = True
MANAGERS = ["office@example.org" if django.VERSION >= (6,) else ("Office", "office@example.org")]
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.InMemoryStorage"},
    "private": {"BACKEND": "django.core.files.storage.InMemoryStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
CELERY_TASK_DEFAULT_QUEUE = "school"
PHRASEMINE |= {"BASE_TEMPLATE": "bridge.html", "STORAGE": "private"}
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.AdminRenderer"],
    "DEFAULT_PARSER_CLASSES": [],
    "DEFAULT_THROTTLE_CLASSES": ["rest_framework.throttling.UserRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": "1/day"},
    "DEFAULT_VERSIONING_CLASS": "rest_framework.versioning.NamespaceVersioning",
    "ALLOWED_VERSIONS": ["v9"],
    "EXCEPTION_HANDLER": "builtins.print",
    "UNAUTHENTICATED_USER": None,
    "DATETIME_FORMAT": "%d.%m.",
    "PAGE_SIZE": 1,
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.CursorPagination",
}
"""
URLS = """
from school import views

urlpatterns += [path("lessons/<int:pk>/", views.lesson)]
"""


def test_the_docs_examples_work_in_a_host_with_its_own_everything(tmp_path):
    site = Site(tmp_path)
    site.run("django-admin startproject mysite . && mkdir school && touch school/__init__.py")
    for page in ("hosting.md", "adapters.md", "python-api.md"):
        site.write_examples(page)
    site.append("school/models.py", USER)
    site.append("mysite/settings.py", SETTINGS)
    site.append("mysite/urls.py", URLS)
    site.append("school/templates/site.html", "<h1>Hill School</h1>{% block body %}{% endblock %}")
    site.append("school/templates/bridge.html", dict(examples("hosting.md"))["django"])
    shutil.copy(Path(__file__).with_name("school_cases.py"), tmp_path)
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tmp_path / "lessons.py")
    shutil.copy(Path(__file__).parents[2] / "testkit/lms.py", tmp_path)
    site.run("""
        python manage.py makemigrations school
        python -m pytest -p no:schemathesis --ds mysite.settings --tb short school_cases.py
    """)
