"""The staff's view of how a course stands."""

from django.http import HttpRequest, HttpResponse
from django_htmx.http import HttpResponseClientRefresh

from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer, may_create_course
from phrasemine_app.tasks import work_gets_done
from phrasemine_app.views.page import AS_LEARNER, redirect_in, render_page, staff_action, staff_page
from phrasemine_app.views.resources import LISTS, STAFF_LISTS
from phrasemine_app.views.staff import lms

WATCHED = ("queued", "failed", "drafts", "duplicates", "unplaced")
SHOWN = 5
MOST_COUNTED = 999


@staff_page
def dashboard(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    labels = LISTS | STAFF_LISTS
    lists = {name: selectors.resources.named_list(viewer, name) for name in WATCHED}
    counts = {name: lists[name].order_by()[: MOST_COUNTED + 1].count() for name in WATCHED}
    first = {name: list(lists[name][:SHOWN]) for name in WATCHED}
    duplicates = selectors.staff.originals(viewer, first.pop("duplicates"))
    return render_page(
        request,
        viewer,
        "dashboard.html",
        section="dashboard",
        counts=[(name, labels[name], count) for name, count in counts.items()],
        most=MOST_COUNTED,
        attention=[(labels[name], resources) for name, resources in first.items() if resources],
        duplicates=duplicates,
        changed=selectors.staff.changed_topics(viewer)[: SHOWN + 1],
        work=selectors.staff.work_progress(viewer),
        no_worker=not work_gets_done(),
        stalled=selectors.staff.is_stalled(viewer),
        meaning=selectors.staff.use_of_meaning(viewer),
        embedding=selectors.staff.embedding_progress(viewer),
        may_copy=may_create_course(request.user),
        **lms.notices(viewer),
    )


@staff_page
def progress(request: HttpRequest, viewer: Viewer, pk: int | None = None) -> HttpResponse:
    """Answer a page that polls while it waits for mining, and reload it when mining is done."""
    if selectors.staff.is_working(viewer, pk):
        return HttpResponse(status=204)
    return HttpResponseClientRefresh()


@staff_page
def work(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Answer the notice that polls for the stage that the course's work is at."""
    found = selectors.staff.work_progress(viewer)
    return render_page(request, viewer, "components/work.html", work=found, polls=True)


@staff_page
def embedding(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Answer the notice that polls for how far the passages have been embedded."""
    found = selectors.staff.embedding_progress(viewer)
    return render_page(request, viewer, "components/embedding.html", embedding=found, polls=True)


@staff_action
def view_as(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Switch a member of staff to or from a learner's view of the course."""
    others = [pk for pk in request.session.get(AS_LEARNER, ()) if pk != viewer.course.pk]
    as_learner = request.POST.get("role") == "learner"
    request.session[AS_LEARNER] = [*others, viewer.course.pk] if as_learner else others
    return redirect_in(viewer.course, "course")
