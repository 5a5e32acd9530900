"""What staff do about their course's LMS: sync, stop, take last term's corrections, send teams."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh

from phrasemine_app import tasks
from phrasemine_app.models import CourseLink, SentTeams
from phrasemine_app.models.lti import Doubt
from phrasemine_app.services import carrying, selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.sync import following
from phrasemine_app.views.page import redirect_in, render_page, staff_action, staff_page


def notices(viewer: Viewer) -> dict[str, object]:
    """Return the context for `lms/notices.html` and `lms/card.html`. A learner's is empty."""
    found = selectors.lms.standing(viewer)
    return {"lms": found, "earlier": carrying.earlier_course(viewer, found.link)} if found else {}


@staff_action
def change(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    asked, link = request.POST.get("do"), selectors.lms.link_of(viewer.course)
    doubt = request.POST.get("doubt", "")
    if link and asked == "sync":
        tasks.ask_for_sync(link)
    elif link and asked == "stop":
        following.stop(link)
    elif link and asked in ("publish", "hold") and doubt in Doubt.values:
        following.settle(link, Doubt(doubt), publish=asked == "publish")
        tasks.ask_for_sync(link)
    elif link and asked == "unsettle":
        following.unsettle(link)
        tasks.ask_for_sync(link)
    elif link and asked == "afresh":
        CourseLink.objects.filter(pk=link.pk).update(starts_afresh=True)
    elif link and asked == "carry" and (earlier := carrying.earlier_course(viewer, link)):
        carrying.carry_over(earlier, link)
        text = _("This course now has the topics and corrections of “%(course)s”.")
        messages.success(request, text % {"course": earlier})
        return redirect_in(viewer.course, "course")
    return redirect_in(viewer.course, "dashboard")


@staff_page
def progress(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Answer the notice that polls during a sync, and reload its page when that is done."""
    found = selectors.lms.standing(viewer)
    if not (found and found.following and found.following.asked):
        return HttpResponseClientRefresh()
    return render_page(
        request, viewer, "lms/syncing.html", lms=found, idle=not tasks.work_gets_done()
    )


@staff_page
def send_teams(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    """Send a set of teams on a POST. A GET answers the notice that polls while that goes on."""
    team_set = get_object_or_404(viewer.team_sets(), pk=pk)
    if request.method == "POST":
        if team_set.saved and selectors.lms.link_of(viewer.course):
            tasks.ask_to_send(team_set)
        return redirect_in(viewer.course, "team_set", pk)
    if SentTeams.objects.filter(pk=pk, asked__isnull=False).exists():
        return HttpResponse(status=204)
    return HttpResponseClientRefresh()
