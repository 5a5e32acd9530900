"""Create a course, and enrol people in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth import get_user_model
from django.db import transaction
from django.db.models.functions import Lower

from phrasemine_app.models import Course, Membership, Role
from phrasemine_app.models.bulk import chunks, filter_in
from phrasemine_app.models.fields import storable


@dataclass
class Enrolment:
    """What became of each name in a list."""

    added: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    """Learners who are now instructors."""
    already: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    """E-mail addresses that several accounts share."""


@transaction.atomic
def create_course(slug: str, title: str, language: str = "", instructor: Any = None) -> Course:
    """Create a course. Raises `ValidationError` for a slug that is taken or malformed."""
    course = Course(slug=slug, title=title.strip(), language=language)
    course.full_clean()
    course.save()
    if instructor is not None:
        Membership.objects.create(course=course, user=instructor, role=Role.INSTRUCTOR)
    return course


def edit_course(course: Course, **fields: str) -> Course:
    for name, value in fields.items():
        setattr(course, name, value.strip())
    course.full_clean()
    course.save()
    return course


def ensure_course(slug: str, title: str = "") -> Course:
    """Get or create the course with this slug. A title replaces the one that it has."""
    title = storable(str(title))[:255]
    course = Course.objects.filter(slug=slug).first()
    if course is None:
        Course(slug=slug, title=title or slug).clean_fields()
        return Course.objects.get_or_create(slug=slug, defaults={"title": title or slug})[0]
    if title and title != course.title:
        course.title = title
        course.save(update_fields=["title"])
    return course


@transaction.atomic
def enrol(course: Course, people: str | Iterable[str], role: str = Role.LEARNER) -> Enrolment:
    """Enrol accounts by user name or e-mail address, given as a list or as pasted text.

    No one is demoted: a class list often holds its own instructors.
    """
    names = re.split(r"[\s,;]+", people) if isinstance(people, str) else people
    wanted = list(dict.fromkeys(filter(None, (storable(name).strip("<>\"' ") for name in names))))
    accounts = accounts_named(wanted)
    roles = dict(course.memberships.values_list("user", "role"))
    outcome, new, promoted = Enrolment(), [], []
    for name in wanted:
        match accounts.get(name, []):
            case []:
                outcome.unknown.append(name)
            case [user] if user not in roles:
                roles[user] = role
                new.append(Membership(course=course, user_id=user, role=role))
                outcome.added.append(name)
            case [user] if role == Role.INSTRUCTOR != roles[user]:
                roles[user] = role
                promoted.append(user)
                outcome.changed.append(name)
            case [_]:
                outcome.already.append(name)
            case _:
                outcome.ambiguous.append(name)
    Membership.objects.bulk_create(new, ignore_conflicts=True)
    course.memberships.filter(user__in=promoted).update(role=role)
    return outcome


def unenrol(course: Course, *users: Any) -> None:
    for some in chunks(users):
        course.memberships.filter(user__in=some).delete()


def accounts_named(names: list[str]) -> dict[str, list[Any]]:
    """Find for each name the account with that user name, or else those with that e-mail."""
    model = get_user_model()
    users, username = model._default_manager.all(), model.USERNAME_FIELD
    has_email = any(f.name == model.get_email_field_name() for f in model._meta.fields)
    named = filter_in(users.values_list(username, "pk"), **{f"{username}__in": names})
    by_name = {name: [pk] for name, pk in named}
    by_email: dict[str, list[Any]] = {}
    if has_email:
        emails = users.annotate(lowered=Lower(model.get_email_field_name()))
        wanted = [name.lower() for name in names if "@" in name]
        for email, pk in filter_in(emails.values_list("lowered", "pk"), lowered__in=wanted):
            by_email.setdefault(email, []).append(pk)
    return {name: by_name.get(name) or by_email.get(name.lower(), []) for name in names}
