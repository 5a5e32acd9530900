"""Enrol the people whom a platform names in its course."""

import secrets
from collections.abc import Collection, Sequence
from typing import Any

from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _

from phrasemine_app.lti.accounts import identify, may_be_launched
from phrasemine_app.lti.claims import Context, Launch, Person, tidy
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import CourseLink, Deployment, Membership, Platform, Role
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.models.fields import storable
from phrasemine_app.services.access import Viewer, viewer_for
from phrasemine_app.services.courses import create_course


@transaction.atomic
def admit(platform: Platform, launch: Launch) -> Viewer:
    """Create a launch's course, account and membership as needed. A refused one creates none."""
    lock(platform)
    deployment = _deployment(platform, launch.deployment)
    if launch.kind == "LtiResourceLinkRequest" and launch.resource_link is None:
        raise LtiError(_("The launch names no resource link."))
    if launch.context is None:
        raise LtiError(_("The launch names no course. Open this tool from inside one."))
    person = launch.person()
    if person.role is None:
        raise LtiError(_("The LMS gives you no role in this course. Enrol in it first."))
    link = _link(deployment, launch.context)
    if launch.roster and (url := launch.roster.context_memberships_url) != link.roster_url:
        link.roster_url = storable(url)
        link.save(update_fields=["roster_url"])
    [user] = enrol_people(link, [person])
    viewer = viewer_for(user, link.course) if may_be_launched(user) else None
    if viewer is None:
        raise LtiError(
            _(
                "Your account on this site cannot be opened from an LMS: it is switched off, has "
                "staff rights, or is given no role by the site's own rules."
            )
        )
    return viewer


@transaction.atomic
def enrol_people(link: CourseLink, people: Sequence[Person]) -> list[Any]:
    """Give each person the role that the LMS gives them, and return their accounts."""
    lock(link.platform)
    users = [identity.user for identity in identify(link.platform, people)]
    wanted = {user.pk: person.role for user, person in zip(users, people, strict=True)}
    memberships = link.course.memberships
    held = dict(memberships.filter(user__in=wanted).values_list("user", "role"))
    for user, person in zip(users, people, strict=True):
        if person.may_teach and held.get(user.pk) == Role.INSTRUCTOR:
            wanted[user.pk] = Role.INSTRUCTOR
    Membership.objects.bulk_create(
        Membership(course=link.course, user_id=pk, role=str(role))
        for pk, role in wanted.items()
        if pk not in held
    )
    for role in Role:
        if changed := [pk for pk in held if held[pk] != role == wanted[pk]]:
            memberships.filter(user__in=changed).update(role=role)
    return users


def promote(link: CourseLink, subjects: Collection[str]) -> None:
    """Make instructors of the course's learners who have these subjects. It enrols no one."""
    learning = link.platform.identities.filter(
        user__phrasemine_memberships__course=link.course,
        user__phrasemine_memberships__role=Role.LEARNER,
    )
    if found := list(filter_in(learning.values_list("subject", flat=True), subject__in=subjects)):
        enrol_people(link, [Person(subject, Role.INSTRUCTOR, {}) for subject in found])


def lock(platform: Platform) -> None:
    """Lock the platform, so that concurrent launches make one course and one account each."""
    Platform.objects.select_for_update().get(pk=platform.pk)


def _deployment(platform: Platform, key: str) -> Deployment:
    if deployment := platform.deployments.filter(key=key).first():
        return deployment
    if platform.any_deployment:
        return platform.deployments.create(key=key)
    text = _(
        "The deployment “%(key)s” is not registered. An administrator of this site can add it to "
        "the platform “%(platform)s”."
    )
    raise LtiError(text % {"key": key, "platform": platform})


def _link(deployment: Deployment, context: Context) -> CourseLink:
    if link := deployment.links.filter(context=context.id).select_related("course").first():
        return link
    title = tidy(context.title) or tidy(context.label) or tidy(context.id) or _("Course")
    # With its random end, the slug is never one that a later import means for another course.
    slug = f"{slugify(context.label or title)[:60] or 'course'}-{secrets.token_hex(4)}"
    return deployment.links.create(context=context.id, course=create_course(slug, title))
