"""The bundled site's settings, for a stored site that must open alike on any later day."""

import os

os.environ |= {"DATABASE_URL": "", "CELERY_BROKER_URL": "", "DJANGO_SECRET_KEY": "for tests only"}

from elearning_site.settings import *  # noqa: F403
from elearning_site.settings import DATABASES, PHRASEMINE

CENTURY = 36_500
ALLOWED_HOSTS = ["testserver"]
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
PHRASEMINE["ACTIVITY_DAYS"] = CENTURY
SESSION_COOKIE_AGE = CENTURY * 24 * 60 * 60
WHITENOISE_AUTOREFRESH = True
