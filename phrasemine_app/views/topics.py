"""A topic's page."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from phrasemine_app.models import Resource
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import own_profile, progress
from phrasemine_app.services.topics import arranging
from phrasemine_app.services.topics.descriptions import described
from phrasemine_app.views import histogram
from phrasemine_app.views.page import course_page, redirect_in, render_page
from phrasemine_app.views.paging import paged

LEADS_SHOWN = 6
ALSO_SHOWN = 10
CORRECTIONS_SHOWN = 10


@course_page
def topic(request: HttpRequest, viewer: Viewer, address: str) -> HttpResponse:
    found = viewer.topic_at(address)
    # Both redirects are temporary, since undoing a merge brings a topic back.
    if found is None:
        if not viewer.is_retired(address):
            raise Http404
        messages.info(request, _("That topic is no longer part of the course."))
        return redirect_in(viewer.course, "course")
    if found.address != address:
        return redirect_in(viewer.course, "topic", found.address)

    kind = request.GET.get("kind", "")
    kind = kind if kind in Resource.Kind else ""
    central_first = request.GET.get("order") == "central"
    unread = request.GET.get("show") == "unread"
    members = viewer.members(found, central=central_first)
    members = members.filter(resource__kind=kind) if kind else members
    subtopics = selectors.topics.with_keyphrases([found, *viewer.topics().filter(parent=found)])[1:]
    progress.add_to_topics(viewer, progress.own_history(viewer), [found, *subtopics])
    beside = selectors.topics.either_side(viewer, found)
    leads = selectors.topics.leads(viewer, subtopics)
    central = selectors.topics.sample(viewer, found) | {lead.pk: lead.related for lead in leads}
    also = viewer.overlapping(found).select_related("placement")[:ALSO_SHOWN]
    corrections = selectors.staff.corrections(viewer).filter(topic=found)[:CORRECTIONS_SHOWN]
    return render_page(
        request,
        viewer,
        "topic.html",
        section="course",
        topic=found,
        trail=viewer.ancestors(found),
        subtopics=subtopics,
        leads=selectors.resources.with_homes(
            viewer, (lead.resource for lead in leads[:LEADS_SHOWN])
        ),
        page=paged(request, own_profile.unread(viewer, members) if unread else members),
        unread=unread,
        following=own_profile.follows(viewer, found),
        kind=kind,
        kinds=selectors.topics.kinds(viewer, found),
        central_first=central_first,
        also=selectors.resources.with_homes(viewer, also),
        related=selectors.topics.related(viewer, found),
        beside=beside if any(beside) else (),
        concepts=selectors.concepts.concepts_in(viewer, central),
        chart=histogram.chart(found.histogram),
        corrections=described(corrections),
        last_step=viewer.is_staff and arranging.last_step(viewer.course),
        working=viewer.is_staff and selectors.staff.is_working(viewer),
    )
