"""A program with a token."""

from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from phrasemine_app.services import api_tokens

ROOT = "/api/v1/courses/science/"


class Caller:
    """Paths are within the course `science`, unless they start with a slash."""

    def __init__(self, user):
        secret = api_tokens.issue(user, "Tests")
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"}
        )

    def send(self, method, path, data=None, form=None):
        path = path if path.startswith(("/", "http")) else ROOT + path
        if form is not None:
            content = encode_multipart(BOUNDARY, form)
            return self.client.generic(method, path, content, MULTIPART_CONTENT)
        return getattr(self.client, method.lower())(path, data, content_type="application/json")

    def get(self, path, **query):
        path = path if path.startswith(("/", "http")) else ROOT + path
        response = self.client.get(path, query or None)
        assert response.status_code == 200, response.text
        return response.json()

    def all(self, path, **query):
        page = self.get(path, **query)
        return page["results"] + (self.all(page["next"]) if page["next"] else [])
