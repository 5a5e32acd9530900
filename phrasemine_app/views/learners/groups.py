"""An instructor's pages of groups, and of where the class's attention goes."""

from typing import Any, NamedTuple

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.formats import date_format

from phrasemine_app.models import Topic
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import schedule, trends
from phrasemine_app.services.learners.groups import Groups
from phrasemine_app.views.page import render_page, staff_page
from phrasemine_app.views.paging import paged
from phrasemine_app.views.treemap import Tile

HEAT_STEPS = (0.02, 0.1, 0.25, 0.5)
UNOPENED_SHOWN = 30
_FEWEST_BARS = 8


class Series(NamedTuple):
    topic: Topic
    total: int
    bars: list[Tile[str]]


def render_staff(
    request: HttpRequest, viewer: Viewer, template: str, **context: Any
) -> HttpResponse:
    """Render a staff page about learners, which says so if some of them are simulated."""
    simulated = viewer.learners().filter(simulated=True).count()
    context |= {"section": "groups", "simulated": simulated}
    return render_page(request, viewer, f"learners/{template}", **context)


@staff_page
def groups(request: HttpRequest, viewer: Viewer) -> HttpResponse:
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
        behind=viewer.course.learners.filter(progress__in=schedule.OWED).exists(),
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
        request, viewer, "group.html", portrait=portrait, above=above, page=page, members=members
    )


@staff_page
def ungrouped(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    found, active = Groups(viewer), request.GET.get("show") == "unmatched"
    page = paged(request, found.ungrouped(active=active))
    members = found.members(page.items)
    return render_staff(
        request, viewer, "ungrouped.html", active=active, page=page, members=members
    )


@staff_page
def attention(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Show which groups read which topics, and when. `?zoom=` shows one topic's subtopics."""
    found = Groups(viewer)
    every = list(found.public.topics.values())
    parents = {topic.parent_id for topic in every}
    asked = request.GET.get("zoom")
    zoom = next((topic for topic in every if topic.address == asked and topic.pk in parents), None)
    topics = [topic for topic in every if topic.parent_id == (zoom and zoom.pk)]
    heat = [
        (each, [_cell(each.totals.get(topic.pk, 0)) for topic in topics])
        for broad in found.broad
        for each in (broad, *broad.finer)
    ]
    use = trends.Trends(viewer, found.public)
    timeline, unopened = use.timeline(topics), use.unopened()
    return render_staff(
        request,
        viewer,
        "attention.html",
        view="attention",
        zoom=zoom,
        topics=topics,
        parents=parents,
        heat=heat,
        timeline=timeline,
        series=[_series(topic, timeline) for topic in topics if timeline.starts],
        unopened=unopened[:UNOPENED_SHOWN],
        more_unopened=max(0, len(unopened) - UNOPENED_SHOWN),
    )


def _cell(share: float) -> tuple[int, int]:
    """Convert a share to per cent, and to a step of the colour scale."""
    return round(100 * share), sum(share >= step for step in HEAT_STEPS)


def _series(topic: Topic, timeline: trends.Timeline) -> Series:
    """Draw a topic's bars over time. All topics share one scale, so that heights compare."""
    counts, highest = timeline.counts[topic.pk], max(map(max, timeline.counts.values()))
    width = 100 / max(len(counts), _FEWEST_BARS)
    bars = [
        Tile(f"{date_format(start)}: {count}", at * width, 100 - height, 0.85 * width, height)
        for at, (start, count) in enumerate(zip(timeline.starts, counts, strict=True))
        if count
        for height in [max(4, 100 * count / highest)]
    ]
    return Series(topic, sum(counts), bars)
