"""What a learner sees of their own profile, and all that they can do to it."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from phrasemine_app.conf import options
from phrasemine_app.models import Activity, Interest, Learner
from phrasemine_app.models.learners import INTEREST_LENGTH
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import activity, groups, own_profile, privacy, roster
from phrasemine_app.services.learners.suggestions import suggestions
from phrasemine_app.views.page import (
    chosen_ids,
    course_action,
    course_page,
    redirect_in,
    render_page,
)
from phrasemine_app.views.paging import paged

BOOKMARKS_SHOWN = 10


@course_page
def interests(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    profile = own_profile.profile(viewer)
    bookmarks = paged(request, activity.bookmarks(viewer), BOOKMARKS_SHOWN)
    return render_page(
        request,
        viewer,
        "learners/interests.html",
        section="interests",
        profile=profile,
        suggestions=suggestions(viewer),
        page=bookmarks,
        bookmarks=selectors.resources.with_homes(viewer, bookmarks.items),
        group=groups.own_group(viewer),
        days=options().activity_days,
        longest=INTEREST_LENGTH,
    )


@course_action
def change(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Apply whichever change of interests or of recording the form posted."""
    learner, sent = _own(viewer), request.POST
    if "text" in sent:
        try:
            own_profile.add_interest(viewer, sent["text"])
        except ValidationError as error:
            messages.error(request, error.messages[0])
    for pk in chosen_ids(request, "delete"):
        own_profile.delete_interest(viewer, pk)
    for resource in viewer.resources().filter(pk__in=chosen_ids(request, "unmark")):
        activity.mark(viewer, resource, Activity.Kind.BOOKMARK, on=False)
    for name, kind in (("remove", Interest.Kind.REMOVED), ("clear", None)):
        if sent.get(name, "").isalnum() and (topic := viewer.topic_at(sent[name])):
            own_profile.set_stance(viewer, topic, kind)
    if sent.get("recording") == "off":
        privacy.opt_out(learner)
    elif sent.get("recording") == "on":
        privacy.opt_in(learner)
    return redirect_in(viewer.course, "interests")


@course_action
def pick(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Follow the topics that a learner ticked on the course's first page."""
    _require_learner(viewer)
    ticked = [address for address in request.POST.getlist("topic") if address.isalnum()]
    if topics := list(viewer.topics().filter(address__in=ticked[: own_profile.MOST_TO_PICK])):
        own_profile.follow_all(viewer, topics)
        messages.success(request, _("You now follow them. You can change that under My interests."))
    else:
        messages.error(request, _("Tick at least one topic."))
    return redirect_in(viewer.course, "course")


@course_page
def data(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Download all that is stored about the learner, as JSON."""
    _require_learner(viewer)
    style: dict[str, Any] = {"indent": 2, "ensure_ascii": False}
    headers = {"Content-Disposition": f'attachment; filename="{viewer.course.slug}-my-data.json"'}
    return JsonResponse(privacy.own_data(viewer), json_dumps_params=style, headers=headers)


@course_page
def erase(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    _require_learner(viewer)
    if request.method == "POST":
        privacy.erase(_own(viewer))
        messages.success(request, _("Your activity and interests in this course are erased."))
        return redirect_in(viewer.course, "interests")
    return render_page(request, viewer, "learners/erase.html", section="interests")


@course_action
def follow(request: HttpRequest, viewer: Viewer, address: str) -> HttpResponse:
    topic = get_object_or_404(viewer.topics(), address=address)
    _require_learner(viewer)
    own_profile.set_stance(viewer, topic, None if "off" in request.POST else Interest.Kind.FOLLOWED)
    return redirect_in(viewer.course, "topic", address)


@course_action
def mark(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    resource = get_object_or_404(viewer.resources(), pk=pk)
    _require_learner(viewer)
    for kind in (Activity.Kind.BOOKMARK, Activity.Kind.COMPLETE):
        if kind in request.POST:
            activity.mark(viewer, resource, kind, on=request.POST[kind] == "on")
    return redirect_in(viewer.course, "resource", pk)


def _require_learner(viewer: Viewer) -> None:
    if not viewer.learns:
        raise PermissionDenied


def _own(viewer: Viewer) -> Learner:
    if (learner := roster.own_learner(viewer)) is None:
        raise PermissionDenied
    return learner
