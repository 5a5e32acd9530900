"""The site as a WSGI application: `gunicorn elearning_site.wsgi`."""

import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "elearning_site.settings")

application = get_wsgi_application()

# The views' modules live as long as the process, so the garbage collector need not go through them.
get_resolver().url_patterns  # noqa: B018 (it loads them)
gc.freeze()
# A request makes thousands of objects and hardly a cycle, so it need not look so often either.
gc.set_threshold(20_000)
