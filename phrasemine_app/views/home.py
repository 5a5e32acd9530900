"""A course's home page: the map of its topics, and what is new."""

from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse

from phrasemine_app.models import Resource, Topic
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.caching import cached
from phrasemine_app.services.learners import own_profile, progress
from phrasemine_app.services.learners.suggestions import suggestions
from phrasemine_app.tasks import quote_if_no_worker
from phrasemine_app.views.lti.links import links_page
from phrasemine_app.views.page import course_page, render_page
from phrasemine_app.views.sharing import Shared
from phrasemine_app.views.staff import lms
from phrasemine_app.views.treemap import topic_maps

SHOWN, SUGGESTED = 5, 3


@course_page
def course(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if viewer.lapsed:
        return links_page(request, viewer, viewer.links().filter(part_of=None))
    cached(viewer, "quoting", partial(quote_if_no_worker, viewer.course.pk))  # once an edition
    tops = selectors.topics.below(viewer, None)
    history = progress.own_history(viewer)
    progress.add_to_topics(viewer, history, tops)
    return render_page(
        request,
        viewer,
        "course.html",
        section="course",
        topics=tops,
        has_resources=bool(tops)
        or viewer.resources().exclude(state=Resource.State.FAILED).exists(),
        atlas=Shared(request, viewer, partial(_atlas, viewer, tops), ["zoom"]),
        may_pick=own_profile.may_pick(viewer),
        picks=Shared(request, viewer, partial(_picks, viewer, tops)),
        is_new=history and not history.opened,
        suggestions=suggestions(viewer, SUGGESTED),
        lists=Shared(request, viewer, lambda _request: _lists(viewer)),
        working=viewer.is_staff and selectors.staff.is_working(viewer),
        **lms.notices(viewer),
    )


def _atlas(viewer: Viewer, tops: list[Topic], request: HttpRequest) -> dict[str, Any]:
    address = request.GET.get("zoom", "")
    zoom = viewer.topic_at(address) if address.isalnum() else None
    inside = list(viewer.topics().filter(parent=zoom)) if zoom else []
    if not inside:
        zoom = None
    branches = selectors.topics.branches(viewer, inside or tops)
    return {
        "zoom": zoom,
        "trail": viewer.ancestors(zoom) if zoom else [],
        "branches": branches,
        "maps": topic_maps(branches),
    }


def _picks(viewer: Viewer, tops: list[Topic], _request: HttpRequest) -> dict[str, Any]:
    return {"to_pick": own_profile.topics_to_pick(viewer, tops)}


def _lists(viewer: Viewer) -> dict[str, Any]:
    newest = selectors.resources.named_list(viewer, "newest")[:SHOWN]
    unplaced = list(selectors.resources.named_list(viewer, "unplaced")[: SHOWN + 1])
    return {
        "newest": selectors.resources.with_homes(viewer, newest),
        "unplaced": unplaced[:SHOWN],
        "more_unplaced": len(unplaced) > SHOWN,
    }
