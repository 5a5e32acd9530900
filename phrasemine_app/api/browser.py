"""Swagger UI over the schema, with nothing fetched from another site and no inline script."""

from importlib.resources import files

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_safe

ASSETS = {"swagger-ui-bundle.js": "text/javascript", "swagger-ui.css": "text/css"}


@require_safe
@never_cache
def page(request: HttpRequest) -> HttpResponse:
    header = settings.CSRF_HEADER_NAME.removeprefix("HTTP_").replace("_", "-")
    return render(request, "phrasemine/api.html", {"csrf_header": header})


@require_safe
@cache_control(max_age=24 * 60 * 60)
def asset(request: HttpRequest, name: str) -> HttpResponse:
    """Serve a Swagger UI file from its package, which spares the host an installed app."""
    if name not in ASSETS:
        raise Http404
    folder = files("drf_spectacular_sidecar") / "static/drf_spectacular_sidecar/swagger-ui-dist"
    return HttpResponse((folder / name).read_bytes(), f"{ASSETS[name]}; charset=utf-8")
