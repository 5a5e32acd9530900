"""The review page: publish, accept, unpublish, retry, keep or delete many resources at once."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy

from phrasemine_app.models import Resource
from phrasemine_app.models.fields import storable
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.resources import ingest, revisions
from phrasemine_app.views.page import chosen_ids, render_page, staff_page
from phrasemine_app.views.paging import paged
from phrasemine_app.views.reading.notices import worded

PAGE_SIZE = 50
LISTS = {
    "drafts": _("Drafts"),
    "changed": _("New versions"),
    "hidden": _("Hidden in the source"),
    "unpublished": _("Unpublished"),
    "failed": _("Failed"),
    "gone": _("Gone from the source"),
    "published": _("Published"),
}
ACTIONS: dict[str, tuple[Callable[[QuerySet[Resource]], int], Any]] = {
    "publish": (ingest.publish, ngettext_lazy("%d resource published.", "%d resources published.")),
    "accept": (
        revisions.accept_for,
        ngettext_lazy("%d new version accepted.", "%d new versions accepted."),
    ),
    "turn-down": (
        revisions.turn_down_for,
        ngettext_lazy("%d new version turned down.", "%d new versions turned down."),
    ),
    "unpublish": (
        ingest.unpublish,
        ngettext_lazy("%d resource unpublished.", "%d resources unpublished."),
    ),
    "retry": (
        ingest.retry,
        ngettext_lazy("%d resource will be read again.", "%d resources will be read again."),
    ),
    "keep": (ingest.keep, ngettext_lazy("%d resource kept.", "%d resources kept.")),
    "delete": (ingest.delete, ngettext_lazy("%d resource deleted.", "%d resources deleted.")),
}


@staff_page
def review(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """`?source=` narrows it to one package, and `?show=` names a list."""
    source = storable(request.GET.get("source", ""), strip=False)
    lists = selectors.uploads.review_lists(viewer, source)
    counts = {name: resources.count() for name, resources in lists.items()}
    show = request.GET.get("show", "")
    if show not in lists:
        show = next((name for name, count in counts.items() if count), "drafts")
    if request.method == "POST":
        return _act(request, viewer, lists)
    page = paged(request, lists[show], PAGE_SIZE)
    notices = selectors.renditions.notices_of(viewer, page.items)
    rows = selectors.uploads.progress_of(viewer, page.items)
    return render_page(
        request,
        viewer,
        "review.html",
        section="resources",
        source=source,
        sources=selectors.uploads.sources(viewer),
        tabs=[(name, LISTS[name], counts[name]) for name in LISTS],
        show=show,
        count=counts[show],
        page=page,
        rows=[(row, worded(notices.get(row.resource.pk, ()))) for row in rows],
    )


def _act(
    request: HttpRequest, viewer: Viewer, lists: dict[str, QuerySet[Resource]]
) -> HttpResponse:
    """Do the posted action. Only plain drafts and new versions can be taken without ticking."""
    action = request.POST.get("action", "")
    chosen = viewer.resources().filter(pk__in=chosen_ids(request, "resource"), part_of=None)
    if action == "publish-all":
        action, chosen = "publish", lists["drafts"]
    elif action == "accept-all":
        action, chosen = "accept", lists["changed"]
    if action not in ACTIONS or not chosen.exists():
        messages.error(request, _("Tick one or more resources first."))
    elif action == "delete" and "confirmed" not in request.POST:
        doomed = chosen.order_by("position", "pk")
        return render_page(
            request, viewer, "review_delete.html", section="resources", doomed=doomed
        )
    else:
        act, message = ACTIONS[action]
        messages.success(request, message % act(chosen))
    return HttpResponseRedirect(request.get_full_path())
