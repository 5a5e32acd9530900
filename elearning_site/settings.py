"""Settings of the bundled site. The defaults need no server; the environment swaps in real ones."""

from datetime import timedelta
from pathlib import Path
from typing import Any

import environ

from elearning_site.secret_key import stored_secret_key

env = environ.Env()

BASE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = Path(env.str("PHRASEMINE_DATA_DIR", "") or BASE_DIR / ".data").expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

DEBUG = env.bool("DJANGO_DEBUG", False)
SECRET_KEY = env.str("DJANGO_SECRET_KEY", "") or stored_secret_key(DATA_DIR / "secret_key")
ALLOWED_HOSTS = env.list("DJANGO_ALLOWED_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])

HTTPS = env.bool("DJANGO_HTTPS", False)
# How many proxies add to X-Forwarded-For. With none, the header is a visitor's own word.
PROXIES = env.int("DJANGO_PROXIES", 1 if HTTPS else 0)
# Only `manage.py demo` turns this on, for its own process. It lets the demo's accounts in.
DEMO = False

if HTTPS:
    # The site then stands behind a proxy that ends TLS and sets this header itself.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "elearning_site",
    "phrasemine_app",
    "axes",
    "django_htmx",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "elearning_site.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "elearning_site.urls"
WSGI_APPLICATION = "elearning_site.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

database: dict[str, Any] = (
    env.db("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "db.sqlite3"}
)
if database["ENGINE"] == "django.db.backends.sqlite3":
    # Readers never wait for the one writer, and writers queue for the lock instead of failing.
    database["OPTIONS"] = {
        # Large pages suit stored texts and engines. Only a new database takes the size.
        "init_command": "PRAGMA page_size=16384; PRAGMA cache_size=1000; PRAGMA journal_mode=WAL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    }
elif database["ENGINE"] == "django.db.backends.mysql":
    # A driver in pure Python, so that installing the site needs no compiler.
    import pymysql

    pymysql.install_as_MySQLdb()
DATABASES = {"default": {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, **database}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

SESSION_ENGINE = "elearning_site.sessions"
AUTHENTICATION_BACKENDS = ["elearning_site.sign_in.ThrottledBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}"}
    for name in (
        "UserAttributeSimilarityValidator",
        "MinimumLengthValidator",
        "CommonPasswordValidator",
        "NumericPasswordValidator",
    )
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"

# A name is counted for each address apart, so that no one else can lock its owner out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = "elearning_site.sign_in.failure_limit"
AXES_USERNAME_CALLABLE = "elearning_site.sign_in.counted_name"
AXES_CLIENT_IP_CALLABLE = "elearning_site.sign_in.client_address"
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "429.html"
AXES_ENABLE_RETRY_AFTER_HEADER = True
# Axes would keep every sign-in for ever, and these fields of each form that fails.
AXES_DISABLE_ACCESS_LOG = True
AXES_SENSITIVE_PARAMETERS = [
    "username",
    "old_password",
    "new_password1",
    "new_password2",
    "csrfmiddlewaretoken",
]

LANGUAGE_CODE = "en"
TIME_ZONE = env.str("DJANGO_TIME_ZONE", "UTC")

STATIC_URL = "/static/"
# Static files are served from where they are installed, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
# Uploads have no public address: the app serves each one after its permission check.
MEDIA_ROOT = DATA_DIR / "uploads"

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or "memory://localhost"
CELERY_TASK_IGNORE_RESULT = True
# A message is only a wake-up, and the sweep makes up for a lost one. So when the broker is down
# or frozen, a send fails at once rather than holding up the save that made it.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_TIMEOUT = 1
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"polling_interval": 0.1}
    if CELERY_BROKER_URL.startswith("memory://")
    else {
        "max_retries": 0,
        "socket_connect_timeout": 1,
        "socket_timeout": 2,
        # No wake-up needs delivering twice, and Celery 5.7 exits if Redis stops during an ack.
        "ack_emulation": False,
    }
)
# A worker, unlike a sender, waits for the broker for as long as it takes.
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # It warns that the embedded broker has no host name.
        "kombu.connection": {"level": "ERROR"},
        "django": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}

PHRASEMINE: dict[str, Any] = {"BASE_TEMPLATE": "base.html"}
