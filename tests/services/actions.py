"""Shorthand for what a learner or an instructor does."""

from django.db.models import Q
from django.utils import timezone

from phrasemine_app.formats.activity.events import Event, Person
from phrasemine_app.services.learners import activity
from phrasemine_app.services.topics import curate


def record(course, learner, resource, kind="view", time=None):
    event = Event(Person.known_as(learner), resource, time or timezone.now(), kind)
    return activity.record_rows(course, [("", event)])


def unhide(topic):
    """Undo the hiding of a topic, and of those that were merged into it."""
    hides = topic.course.corrections.filter(Q(topic=topic) | Q(topic__successor=topic), kind="hide")
    for correction in hides.order_by("-topic__retired"):
        curate.undo(correction)
