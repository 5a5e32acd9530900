"""Create, change and delete a course, and enrol people in it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth import get_user_model
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models.functions import Lower
from django.utils.translation import gettext as _

from phrasemine_app.models import Course, Membership, Role
from phrasemine_app.models.bulk import chunks, filter_in
from phrasemine_app.models.fields import storable
from phrasemine_app.models.resources import MIRRORS

_ADDRESS = re.compile(r"<([^\s<>@]+@[^\s<>]+)>")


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


def delete_course(course: Course) -> None:
    """Delete a course with all that is in it. One that mirrors a host's rows would come back."""
    if course.resources.filter(MIRRORS).exists():
        raise ValidationError(
            _("This course's material comes from elsewhere on the site. Delete it there first.")
        )
    Course.objects.filter(pk=course.pk).delete()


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
    names = _pasted(people) if isinstance(people, str) else map(_address, people)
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
            case [user] if roles[user] != role and (
                role == Role.INSTRUCTOR or roles[user] == Role.OBSERVER
            ):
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


def _pasted(text: str) -> Iterator[str]:
    """Yield the user names and addresses in a list, without the names that mail programs add.

    Those are written `Ann Lee <ann@example.org>`, `"Lee, Ann" <…>`, or between semicolons or on a
    line of its own `Lee, Ann <…>`.
    """
    for line in re.split(r"[\n;]", re.sub(r'"[^"\n<>@]*"(?=\s*<)', "", text)):
        entries = line.split(",")
        if len(entries) == 2 and "@" not in entries[0] and _ADDRESS.search(entries[1]):
            # "Ann Lee" is a whole name, so what comes before it is another person.
            entries = entries[len(entries[1].partition("<")[0].split()) == 1 :]
        for entry in entries:
            *named, rest = entry.split(">") if _ADDRESS.search(entry) else [entry]
            for each in named:
                before, _bracket, address = each.rpartition("<")
                yield from (word for word in before.split() if "@" in word)
                yield address.removeprefix("mailto:")
            yield from rest.split()


def _address(name: str) -> str:
    found = _ADDRESS.search(name)
    return found[1] if found else name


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
