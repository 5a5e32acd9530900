"""Tags for a host's own pages. Each shows the request's user only what their pages here would."""

from typing import Any

from django import template
from django.contrib.auth.models import AnonymousUser
from django.db.models import Model

from phrasemine_app import host
from phrasemine_app.models import Course
from phrasemine_app.services.access import User

register = template.Library()


@register.inclusion_tag("phrasemine/tags/topics.html", takes_context=True)
def phrasemine_topics(
    context: template.Context, course: Course | str, limit: int | None = None
) -> dict[str, Any]:
    return {"topics": host.topics(course, _user(context))[:limit]}


@register.inclusion_tag("phrasemine/tags/topics.html", takes_context=True)
def phrasemine_topics_of(context: template.Context, item: Model) -> dict[str, Any]:
    return {"topics": host.topics_of(item, _user(context)) if item else []}


@register.inclusion_tag("phrasemine/tags/related.html", takes_context=True)
def phrasemine_related(
    context: template.Context, item: Model, limit: int | None = None
) -> dict[str, Any]:
    return {"relations": host.related(item, _user(context))[:limit] if item else []}


@register.inclusion_tag("phrasemine/tags/suggestions.html", takes_context=True)
def phrasemine_suggestions(
    context: template.Context, course: Course | str, limit: int = 5
) -> dict[str, Any]:
    return {"suggestions": host.suggestions(course, _user(context), limit)}


def _user(context: template.Context) -> User:
    """Return the request's user. The context's `user` may be someone else, as on a profile."""
    return getattr(getattr(context, "request", None), "user", AnonymousUser())
