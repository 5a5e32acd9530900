"""The site's settings, kept away from any real data. DATABASE_URL still picks the database."""

import atexit
import os
import shutil
import tempfile

os.environ["PHRASEMINE_DATA_DIR"] = tempfile.mkdtemp(prefix="phrasemine-tests-")
os.environ["CELERY_BROKER_URL"] = ""
# The tests already use every core, so more threads would only spin.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
atexit.register(shutil.rmtree, os.environ["PHRASEMINE_DATA_DIR"], ignore_errors=True)

from elearning_site.settings import *  # noqa: E402, F403
from elearning_site.settings import DATA_DIR, DATABASES  # noqa: E402

DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that servers and workers in other threads each get a connection of their own.
    DATABASES["default"]["NAME"] = DATA_DIR / "db.sqlite3"
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Look static files up on demand instead of listing them all for every test client.
WHITENOISE_AUTOREFRESH = True
