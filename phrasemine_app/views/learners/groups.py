"""An instructor's pages of groups."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse

from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import schedule
from phrasemine_app.services.learners.groups import Groups
from phrasemine_app.tasks import group_if_no_worker
from phrasemine_app.views.page import render_page, staff_page
from phrasemine_app.views.paging import paged


def render_staff(
    request: HttpRequest, viewer: Viewer, template: str, **context: Any
) -> HttpResponse:
    """Render a staff page about learners, which says so if some of them are simulated."""
    simulated = viewer.learners().filter(simulated=True).count()
    context |= {"section": "groups", "simulated": simulated}
    return render_page(request, viewer, f"learners/{template}", **context)


@staff_page
def groups(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    group_if_no_worker(viewer.course)
    found = Groups(viewer)
    return render_staff(
        request,
        viewer,
        "groups.html",
        view="groups",
        broad=found.broad,
        grouped=sum(each.size for each in found.broad),
        unmatched=found.ungrouped(active=True).count(),
        quiet=found.ungrouped(active=False).count(),
        behind=schedule.is_behind(viewer.course),
    )


@staff_page
def group(request: HttpRequest, viewer: Viewer, number: int) -> HttpResponse:
    found = Groups(viewer)
    if (portrait := found.by_number.get(number)) is None:
        raise Http404
    page = paged(request, found.learners(portrait))
    above = [each for each in found.broad if each.group.pk == portrait.group.parent_id]
    members = found.members(page.items, portrait)
    return render_staff(
        request,
        viewer,
        "group.html",
        portrait=portrait,
        most_opens=max((row.members for _, row in portrait.findings), default=1),
        above=above,
        page=page,
        members=members,
    )


@staff_page
def ungrouped(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    found, active = Groups(viewer), request.GET.get("show") == "unmatched"
    page = paged(request, found.ungrouped(active=active))
    members = found.members(page.items)
    return render_staff(
        request, viewer, "ungrouped.html", active=active, page=page, members=members
    )
