"""The Outline page: the teacher's sections in order, with the learner's progress in each."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import progress
from phrasemine_app.services.selectors.outline import Outline, Section
from phrasemine_app.services.selectors.resources import Row
from phrasemine_app.views.page import course_page, render_page
from phrasemine_app.views.paging import paged

PAGE_SIZE = 100
MOST_UNFOLDED = 500
"""With more resources than this in a page's sections, each section links to a page of its own."""
FEW = 30
"""Sections start open within a section, or on a page, that holds no more resources than this."""


@dataclass(frozen=True)
class Heading:
    """A section as the page shows it."""

    section: Section
    size: int
    progress: progress.Progress | None
    is_open: bool
    entries: "list[Heading | Row]"
    """Empty if they are on a page of their own."""


@course_page
def outline(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Show the whole outline, or the section that `?section=` names."""
    found, asked = Outline(viewer), request.GET.get("section")
    section = found.find(asked) if asked else found.root
    if section is None:
        messages.info(request, _("That section is not in the course. Here is the whole outline."))
        section = found.root
    history = progress.own_history(viewer)
    own = progress.OutlineProgress(found, history) if history else None
    onward = own.next_in(section) if own else None

    page = paged(request, section.entries, PAGE_SIZE)
    below = Section((), page.items).resource_ids()
    unfolded = len(below) <= MOST_UNFOLDED
    ids = below if unfolded else [entry for entry in page.items if isinstance(entry, int)]
    resources = selectors.resources.listed(viewer).in_bulk([*ids, onward] if onward else ids)
    rows = {row[0].pk: row for row in selectors.resources.with_homes(viewer, resources.values())}

    def heading(inner: Section, among: int) -> Heading:
        held = inner.resource_ids()
        is_open = among <= FEW or len(page.items) == 1 or onward in held
        entries = shown(inner.entries, len(held)) if unfolded else []
        return Heading(inner, len(held), own.of(inner) if own else None, is_open, entries)

    def shown(entries: Sequence[Section | int], among: int) -> list[Heading | Row]:
        # A resource may have been withdrawn since the outline was read.
        kept = (entry for entry in entries if isinstance(entry, Section) or entry in rows)
        return [heading(each, among) if isinstance(each, Section) else rows[each] for each in kept]

    topics = [] if section.names else list(viewer.topics().filter(parent=None))
    progress.add_to_topics(viewer, history, topics)
    return render_page(
        request,
        viewer,
        "outline.html",
        section="outline",
        names=section.names,
        page=page,
        entries=shown(page.items, len(below)),
        books=set(found.upload_of.values()),
        own=own,
        progress=own.of(section) if own else None,
        onward=resources.get(onward),
        topics=topics,
    )
