"""The pages that a course has only inside an LMS."""

from django.http import Http404, HttpResponse
from django_htmx.http import HttpResponseClientRefresh

from phrasemine_app import tasks
from phrasemine_app.lti import deep_linking, reinstalling
from phrasemine_app.lti.registration import ToolUrls
from phrasemine_app.models.fields import storable
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.views.courses import PEOPLE_SHOWN
from phrasemine_app.views.lti.embedding import LaunchedRequest, begin_visit
from phrasemine_app.views.lti.framing import notice
from phrasemine_app.views.page import chosen_ids, redirect_in, render_page, staff_page
from phrasemine_app.views.paging import paged

CHOICES_SHOWN = 30


@staff_page
def choose(request: LaunchedRequest, viewer: Viewer, ticket: str) -> HttpResponse:
    """Let an instructor embed the course, or one of the topics that learners can open."""
    asked = deep_linking.request_in(ticket, viewer)
    link, shown = request.lti_link, Viewer(viewer.course)
    if request.method != "POST":
        named = selectors.topics.topics_named(shown, request.GET.get("q", ""))
        page = paged(request, named, CHOICES_SHOWN)
        choices = selectors.topics.with_keyphrases(page.items)
        return render_page(request, viewer, "lti/choose.html", page=page, choices=choices)
    items = []
    if "cancel" not in request.POST:
        wanted = storable(request.POST.get("topic", ""))
        topic = shown.topic_at(wanted) if wanted else None
        if wanted and topic is None:
            raise Http404
        items.append(deep_linking.item(link, topic, ToolUrls.at(request).launch))
    token = deep_linking.answer(link, asked, items)
    return notice(request, "return.html", action=asked.deep_link_return_url, token=token)


@staff_page
def earlier(request: LaunchedRequest, viewer: Viewer) -> HttpResponse:
    """Offer the course that the LMS's course had before the tool was installed again."""
    assert viewer.user is not None
    links = reinstalling.earlier_links(request.lti_link, viewer.user)
    if request.method != "POST" and links:
        return render_page(request, viewer, "lti/earlier.html", earlier=links)
    if (chosen := links.filter(pk__in=chosen_ids(request, "link")).first()) is None:
        return redirect_in(viewer.course, "course")
    reinstalling.take_back(request.lti_link, chosen)
    response = redirect_in(chosen.course, "course")
    begin_visit(response, Viewer(chosen.course, viewer.user))
    return response


@staff_page
def people(request: LaunchedRequest, viewer: Viewer) -> HttpResponse:
    """Show and sync the roster. The usual page would reveal the site's own accounts."""
    link = request.lti_link
    if request.method == "POST":
        tasks.ask_for_roster(link, viewer.user)
        return redirect_in(viewer.course, "people")
    if "HX-Request" in request.headers and "waiting" in request.GET:
        return HttpResponse(status=204) if link.sync_due else HttpResponseClientRefresh()
    members = selectors.staff.people(viewer).select_related("user__phrasemine_identity")
    by_name = members.order_by("role", "user__phrasemine_identity__name", "pk")
    page = paged(request, by_name, PEOPLE_SHOWN)
    stalled = link.sync_due and not tasks.work_gets_done()
    return render_page(
        request,
        viewer,
        "lti/people.html",
        section="people",
        page=page,
        link=link,
        stalled=stalled,
        has_earlier=reinstalling.earlier_links(link, viewer.user).exists(),
    )
