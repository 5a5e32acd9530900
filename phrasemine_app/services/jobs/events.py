"""The signals that a host may listen to. A receiver's error is logged, and stops no work."""

from collections.abc import Collection
from functools import partial

from django.db import transaction
from django.dispatch import Signal

from phrasemine_app.models import Course, Resource

course_mined = Signal()
"""Sent with `course` and `resource_ids` once a batch's topics and concepts are on the pages."""
resource_failed = Signal()
"""Sent with `resource`, whose `error` says why it could not be read or mined."""


def mined(course: Course, resource_ids: Collection[int]) -> None:
    transaction.on_commit(
        partial(course_mined.send_robust, Course, course=course, resource_ids=sorted(resource_ids))
    )


def failed(resource_ids: Collection[int]) -> None:
    def send() -> None:
        for resource in Resource.objects.filter(pk__in=resource_ids).defer("body"):
            resource_failed.send_robust(Resource, resource=resource)

    if resource_ids and resource_failed.has_listeners(Resource):
        transaction.on_commit(send)
