"""Give a course back to its LMS course after the tool was installed again.

Canvas then names a new deployment. LTI makes a context id unique only within one deployment, so
the earlier course is offered to those who taught it, and is never assumed.
"""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from phrasemine_app.lti.admission import enrol_people, lock
from phrasemine_app.lti.claims import Person
from phrasemine_app.models import CourseLink, Resource, Role


def earlier_links(link: CourseLink, user: Any) -> QuerySet[CourseLink]:
    """List the links of the same LMS course under other deployments, where the user teaches."""
    same = CourseLink.objects.filter(deployment__platform=link.platform, context=link.context)
    taught = same.filter(course__memberships__user=user, course__memberships__role=Role.INSTRUCTOR)
    others = taught.exclude(pk=link.pk).filter(
        Exists(Resource.objects.filter(course=OuterRef("course")))
    )
    return others.select_related("course").order_by("-pk")


@transaction.atomic
def take_back(link: CourseLink, earlier: CourseLink) -> None:
    """Lead the launches of `link` to an earlier course. Its own is deleted if empty."""
    lock(link.platform)
    newer, former = link.course, earlier.deployment
    launched = newer.memberships.filter(user__phrasemine_identity__platform=link.platform)
    arrivals = launched.values_list("user__phrasemine_identity__subject", "role")
    enrol_people(earlier, [Person(subject, Role(role), {}) for subject, role in arrivals])
    CourseLink.objects.filter(pk=link.pk).delete()
    earlier.deployment, earlier.roster_url = link.deployment, link.roster_url
    earlier.save(update_fields=["deployment", "roster_url"])
    if newer.resources.exists():  # it is offered in turn, so that the choice can be undone
        former.links.create(context=link.context, course=newer)
    else:
        newer.delete()
