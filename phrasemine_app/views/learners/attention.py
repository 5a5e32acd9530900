"""The instructor's report: how far the class has come, what it passes over, and what it seeks."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.utils.formats import date_format

from phrasemine_app.models import Topic
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners.groups import Groups
from phrasemine_app.services.reports import trends
from phrasemine_app.services.reports.pace import QUIET_DAYS, Pace, Step
from phrasemine_app.services.reports.report import Report
from phrasemine_app.tasks import group_if_no_worker
from phrasemine_app.views.learners.groups import render_staff
from phrasemine_app.views.page import staff_page
from phrasemine_app.views.treemap import Tile

HEAT_STEPS = (0.02, 0.1, 0.25, 0.5)
SHOWN = 15
"""The most in any list, until `?all` asks for the rest."""
_FEWEST_BARS, _MOST_WEEKS = 8, 16


class StepRow(NamedTuple):
    step: Step
    name: str
    share: float
    """Of the learners with any activity, those who have worked on it."""
    is_current: bool


class Series(NamedTuple):
    topic: Topic
    total: int
    bars: list[Tile[str]]


class Shortened(NamedTuple):
    items: list[Any]
    more: int


@staff_page
def attention(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Show the report. `?zoom=` shows one topic's subtopics in the charts by topic."""
    report, most = Report(viewer), None if "all" in request.GET else SHOWN

    def shortened(items: list[Any]) -> Shortened:
        return Shortened(items[:most], len(items) - len(items[:most]))

    stops, weeks = shortened(report.pace.stops), _week_columns(report.pace)
    by_week = defaultdict(list)
    for each in report.stopped(stops.items):
        by_week[each.week].append(each)
    return render_staff(
        request,
        viewer,
        "attention.html",
        view="attention",
        report=report,
        pace=report.pace,
        quiet_days=QUIET_DAYS,
        steps=_step_rows(report),
        weeks=weeks,
        earlier_weeks=weeks and report.pace.stops[-1].week < weeks[0][0],
        stopped=Shortened(list(by_week.items()), stops.more),
        overlooked=shortened([*report.overlooked_topics, *report.overlooked_resources]),
        unopened=report.unopened,
        unopened_shown=shortened(report.unopened),
        not_found=shortened(list(report.not_found)),
        not_opened=shortened(list(report.not_opened)),
        **_by_topic(request, viewer),
    )


def _step_rows(report: Report) -> list[StepRow]:
    """List the steps. The current one is where most are, if that is a fair part of the class."""
    pace, started = report.pace, max(1, len(report.reading.by_learner))
    busiest = max(pace.steps, key=lambda step: step.here, default=None)
    current = busiest if busiest and 3 * busiest.here > pace.active > 2 else None
    return [StepRow(s, report.name(s), s.worked / started, s is current) for s in pace.steps]


def _week_columns(pace: Pace) -> list[tuple[date, int, float]]:
    """List weeks, with how many stopped in each and a bar's height. The first has all before."""
    if not pace.stops:
        return []
    last = pace.stops[0].week
    first = max(pace.stops[-1].week, last - timedelta(weeks=_MOST_WEEKS - 1))
    counts = Counter(max(stop.week, first) for stop in pace.stops)
    mondays = (first + timedelta(days) for days in range(0, (last - first).days + 1, 7))
    return [(day, counts[day], 100 * counts[day] / max(counts.values())) for day in mondays]


def _by_topic(request: HttpRequest, viewer: Viewer) -> dict[str, Any]:
    group_if_no_worker(viewer.course)
    found = Groups(viewer)
    every = list(found.public.topics.values())
    parents = {topic.parent_id for topic in every}
    asked = request.GET.get("zoom")
    zoom = next((topic for topic in every if topic.address == asked and topic.pk in parents), None)
    topics = [topic for topic in every if topic.parent_id == (zoom and zoom.pk)]
    timeline = trends.timeline(viewer, found.public, topics)
    return {
        "zoom": zoom,
        "topics": topics,
        "parents": parents,
        "heat": [
            (each, [_cell(each.totals.get(topic.pk, 0)) for topic in topics])
            for broad in found.broad
            for each in (broad, *broad.finer)
        ],
        "timeline": timeline,
        "series": [_series(topic, timeline) for topic in topics if timeline.starts],
    }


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
