"""A topic's page."""

from dataclasses import replace
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from phrasemine_app.models import Resource, Topic
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import own_profile, progress
from phrasemine_app.services.topics import arranging
from phrasemine_app.services.topics.descriptions import described
from phrasemine_app.views import histogram
from phrasemine_app.views.page import course_page, redirect_in, render_page
from phrasemine_app.views.paging import paged
from phrasemine_app.views.sharing import Shared

LEADS_SHOWN = 6
ALSO_SHOWN = 10
CORRECTIONS_SHOWN = 10
_LIST_PARAMETERS = ("kind", "order", "show", "page")


@course_page
def topic(request: HttpRequest, viewer: Viewer, address: str) -> HttpResponse:
    found = selectors.topics.at(viewer, address)
    # Both redirects are temporary, since undoing a merge brings a topic back.
    if found is None:
        if not viewer.is_retired(address):
            raise Http404
        messages.info(request, _("That topic is no longer part of the course."))
        return redirect_in(viewer.course, "course")
    if found.address != address:
        return redirect_in(viewer.course, "topic", found.address)

    subtopics = selectors.topics.below(viewer, found)
    progress.add_to_topics(viewer, progress.own_history(viewer), [found, *subtopics])
    following = own_profile.follows(viewer, found)
    # What is unread is the learner's own, so that list is not cached.
    lister = replace(viewer, edition="") if request.GET.get("show") == "unread" else viewer
    members = partial(_members, lister, found, following is not None)
    return render_page(
        request,
        viewer,
        "topic.html",
        section="course",
        topic=found,
        subtopics=subtopics,
        following=following,
        members=Shared(request, lister, members, _LIST_PARAMETERS, variant=following is None),
        around=Shared(request, viewer, lambda _request: _around(viewer, found, subtopics)),
        **_for_staff(viewer, found) if viewer.is_staff else {},
    )


def _members(
    viewer: Viewer, topic: Topic, is_recorded: bool, request: HttpRequest
) -> dict[str, Any]:
    kind = request.GET.get("kind", "")
    kind = kind if kind in Resource.Kind else ""
    central_first = request.GET.get("order") == "central"
    unread = request.GET.get("show") == "unread"
    members = viewer.members(topic, central=central_first)
    members = members.filter(resource__kind=kind) if kind else members
    return {
        "page": paged(request, own_profile.unread(viewer, members) if unread else members),
        "is_recorded": is_recorded,
        "unread": unread,
        "kind": kind,
        "kinds": selectors.topics.kinds(viewer, topic),
        "central_first": central_first,
    }


def _around(viewer: Viewer, topic: Topic, subtopics: list[Topic]) -> dict[str, Any]:
    """Gather the topics, resources and concepts that a topic leads to."""
    beside = selectors.topics.either_side(viewer, topic)
    leads = selectors.topics.leads(viewer, subtopics)
    central = selectors.topics.sample(viewer, topic) | {lead.pk: lead.related for lead in leads}
    also = selectors.topics.overlapping(viewer, topic.pk, limit=ALSO_SHOWN)
    return {
        "topic": topic,
        "trail": selectors.topics.above(viewer, topic),
        "leads": selectors.resources.with_homes(
            viewer, (lead.resource for lead in leads[:LEADS_SHOWN])
        ),
        "also": selectors.resources.with_homes(viewer, also),
        "related": selectors.topics.related(viewer, topic),
        "beside": beside if any(beside) else (),
        "concepts": selectors.concepts.concepts_in(viewer, central),
    }


def _for_staff(viewer: Viewer, topic: Topic) -> dict[str, Any]:
    corrections = selectors.staff.corrections(viewer).filter(topic=topic)[:CORRECTIONS_SHOWN]
    return {
        "chart": histogram.chart(topic.histogram),
        "corrections": described(corrections),
        "last_step": arranging.last_step(viewer.course),
        "working": selectors.staff.is_working(viewer),
    }
