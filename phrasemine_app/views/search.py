"""The search page, and the suggestions under the search box."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from phrasemine_app.engine.search.query import MOST_CHARACTERS
from phrasemine_app.models import Resource, Topic
from phrasemine_app.models.fields import storable
from phrasemine_app.services import search as searching
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import searches
from phrasemine_app.services.selectors.outline import section_id
from phrasemine_app.views.page import course_page, render_page
from phrasemine_app.views.paging import paged
from phrasemine_app.views.reading.layout import place_name

PAGE_SIZE = 20
TOPICS_SHOWN = 12
INDENT = "\N{EM SPACE}"


class Result(NamedTuple):
    hit: searching.Hit
    place: str


class Menu(NamedTuple):
    """One way to narrow the results."""

    name: str
    label: str
    chosen: str
    options: list[tuple[str, str]]
    """Values and labels."""


@course_page
def search(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    asked, within = _asked(request), _narrowing(request, viewer)
    results = searching.search(viewer, asked, within, as_typed="as_typed" in request.GET)
    page = paged(request, results, PAGE_SIZE)
    definition = (
        selectors.glossary.definition_of(viewer, results.searched) if page.number == 1 else None
    )
    if page.number == 1:
        searches.note(asked, results, on_page=True, answered=bool(definition))
    subjects = [] if results else viewer.topics().filter(parent=None)[:TOPICS_SHOWN]
    return render_page(
        request,
        viewer,
        "search.html",
        asked=asked,
        searched=results.searched,
        definition=definition,
        count=len(results),
        capped=results.capped,
        narrowed=any(within),
        menus=_menus(results),
        page=page,
        groups=_by_topic(page.items),
        subjects=subjects,
        embedding=selectors.staff.embedding_progress(viewer) if viewer.is_staff else None,
    )


@course_page
def suggestions(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    phrases, resources = searching.suggest(viewer, _asked(request))
    return render_page(request, viewer, "suggestions.html", phrases=phrases, resources=resources)


def _asked(request: HttpRequest) -> str:
    return " ".join(storable(request.GET.get("q", "")[:MOST_CHARACTERS]).split())


def _narrowing(request: HttpRequest, viewer: Viewer) -> searching.Narrowing:
    """Read what to narrow by. A topic or a kind that does not exist narrows nothing."""
    topic, section, kind = (storable(request.GET.get(n, "")) for n in searching.Narrowing._fields)
    return searching.Narrowing(
        viewer.topic_at(topic) if topic else None,
        section,
        kind if kind in Resource.Kind.values else "",
    )


def _menus(results: searching.Results) -> list[Menu]:
    """Offer each way to narrow that is in use, or that has more than one choice."""
    (topics, sections, kinds), (topic, section, kind) = results.choices(), results.within
    if topic and topic not in topics:
        topics.append(topic)
    if kind and kind not in kinds:
        kinds.append(Resource.Kind(kind))
    by_topic = [(each.address, INDENT * len(each.ancestor_ids) + each.title) for each in topics]
    by_section = [(section_id(names), INDENT * len(names[1:]) + names[-1]) for names in sections]
    menus = [
        Menu("topic", _("Topic"), topic.address if topic else "", by_topic),
        Menu("section", _("Section"), section, by_section),
        Menu("kind", _("Kind"), kind, [(each.value, str(each.label)) for each in kinds]),
    ]
    return [menu for menu in menus if menu.chosen or len(menu.options) > 1]


def _by_topic(hits: Iterable[searching.Hit]) -> list[tuple[Topic | None, list[Result]]]:
    """Group the hits in a row that share a home topic, so that none is moved from its rank."""
    return [
        (home, [Result(hit, place_name(hit.snippet.place)) for hit in run])
        for home, run in groupby(hits, lambda hit: hit.home)
    ]
