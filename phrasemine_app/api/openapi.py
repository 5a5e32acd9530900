"""The OpenAPI 3.1 description, made from the addresses and their handlers' annotations."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from http import HTTPStatus
from inspect import getdoc
from typing import Any

import msgspec
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import FileResponse, HttpRequest, HttpResponseBase, JsonResponse
from django.urls import URLPattern, reverse
from django.views.decorators.http import require_safe

from phrasemine_app.api.codecs import Error
from phrasemine_app.api.endpoint import Operation

Components = dict[str, Any]

METHODS = ("get", "post", "put", "patch", "delete")
BINARY = {"type": "string", "format": "binary"}
CONVERTERS = {
    "int": {"type": "integer", "minimum": 0},
    "slug": {"type": "string", "pattern": "^[-a-zA-Z0-9_]+$"},
    "str": {"type": "string", "pattern": "^[^/]+$"},
    "path": {"type": "string", "minLength": 1},
}
REFUSALS = {
    400: "The request is wrong, and `detail` says how.",
    401: "Sign in, or send a token.",
    403: "Your role does not allow it.",
    404: "It does not exist, or you may not see it.",
    429: "Too many requests. Wait for the seconds in `Retry-After`.",
}
BODY_REFUSALS = {413: "The request is too large.", 415: "The content type is not one listed."}
_ARGUMENT = re.compile(r"<(\w+):(\w+)>")


def view(endpoints: Sequence[URLPattern]) -> Callable[[HttpRequest], JsonResponse]:
    """Make the view that serves the description. It is open to all, and holds no course's data."""
    described = cache(lambda: _document(endpoints))

    @login_not_required
    @require_safe
    def schema(request: HttpRequest) -> JsonResponse:
        root = reverse("phrasemine:api:browser").rstrip("/")
        return JsonResponse({**described(), "servers": [{"url": root}]})

    return schema


def _document(endpoints: Sequence[URLPattern]) -> dict[str, Any]:
    types: Components = {}
    paths: dict[str, dict[str, Any]] = {}
    for route, method, handler in operations(endpoints):
        path = "/" + _ARGUMENT.sub(r"{\2}", str(route.pattern))
        paths.setdefault(path, {})[method] = _described(route, method, handler, types)
    return {
        "openapi": "3.1.0",
        "info": {"title": "PhraseMine", "version": "1"},
        "paths": paths,
        "security": [{"token": []}, {"session": []}],
        "components": {
            "schemas": types,
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer"},
                "session": {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME},
            },
        },
    }


def operations(endpoints: Sequence[URLPattern]) -> Iterator[tuple[URLPattern, str, Any]]:
    """Yield the route, the HTTP method and the handler of each operation."""
    for route in endpoints:
        endpoint = route.callback.view_class  # type: ignore[attr-defined]
        yield from ((route, m, getattr(endpoint, m)) for m in METHODS if hasattr(endpoint, m))


def _schema(of: Any, components: Components) -> dict[str, Any]:
    """Return a type's JSON Schema, and add the named types that it refers to to `components`."""
    (schema,), named = msgspec.json.schema_components(
        [of],
        schema_hook=lambda uploaded_file: dict(BINARY),
        ref_template="#/components/schemas/{name}",
    )
    for name, component in named.items():
        if components.setdefault(name, component) != component:
            raise TypeError(f"Two of the API's types are called {name}.")
    return schema


def _parameters(query: Any) -> list[dict[str, Any]]:
    whole = msgspec.json.schema(query)["$defs"][query.__name__]
    return [
        {"name": name, "in": "query", "required": name in whole["required"], "schema": schema}
        | ({"description": schema["description"]} if "description" in schema else {})
        for name, schema in whole["properties"].items()
    ]


def _described(route: URLPattern, method: str, handler: Any, types: Components) -> dict[str, Any]:
    declared: Operation = handler.operation
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": CONVERTERS[converter]}
        for converter, name in _ARGUMENT.findall(str(route.pattern))
    ]
    described = {
        "operationId": f"{method}_{route.name}",
        "summary": getdoc(handler),
        "tags": [handler.__module__.rpartition(".")[2]],
        "parameters": parameters + (_parameters(declared.query) if declared.query else []),
        "responses": _responses(declared, types),
    }
    if declared.staff:
        described["description"] = "For the course's instructors."
    if declared.body:
        bodies = {"application/json": declared.body} if declared.body is not declared.form else {}
        bodies |= {"multipart/form-data": declared.form} if declared.form else {}
        content = {kind: {"schema": _schema(body, types)} for kind, body in bodies.items()}
        described["requestBody"] = {"required": True, "content": content}
    return described


def _responses(declared: Operation, types: Components) -> dict[str, Any]:
    def json(of: Any) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": _schema(of, types)}}}

    answer: dict[str, Any]
    if declared.returns is FileResponse:
        answer = {"content": {"application/pdf": {}, "application/octet-stream": {}}}
    elif declared.returns is HttpResponseBase:
        answer = {"content": {"image/*": {}}}
    else:
        answer = {} if declared.returns is type(None) else json(declared.returns)
    refusals = REFUSALS | (BODY_REFUSALS if declared.body else {})
    return {
        **{str(s): {"description": HTTPStatus(s).phrase, **answer} for s in declared.statuses},
        **{str(s): {"description": text, **json(Error)} for s, text in sorted(refusals.items())},
    }
