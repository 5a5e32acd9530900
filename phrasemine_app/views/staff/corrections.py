"""An instructor's corrections to the topics, and undoing them."""

from collections.abc import Callable

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from phrasemine_app.models import Correction, Topic
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.topics import arranging, curate
from phrasemine_app.services.topics.descriptions import described
from phrasemine_app.views.page import chosen_ids, redirect_in, render_page, staff_action, staff_page
from phrasemine_app.views.paging import paged

CHOICES = 12
SPLIT_SHOWN = 500


@staff_page
def corrections(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    page = paged(request, selectors.staff.corrections(viewer))
    return render_page(
        request,
        viewer,
        "corrections.html",
        section="dashboard",
        page=page,
        corrections=described(page.items),
        working=selectors.staff.is_working(viewer),
        last_step=arranging.last_step(viewer.course),
    )


@staff_action
def rename(request: HttpRequest, viewer: Viewer, address: str) -> HttpResponse:
    name = request.POST.get("text", "")
    make(request, lambda: curate.rename(posted_topic(viewer, address), name, request.user))
    return _back(viewer, address)


@staff_action
def hide(request: HttpRequest, viewer: Viewer, address: str) -> HttpResponse:
    unpublish = "unpublish" in request.POST
    made = make(
        request,
        lambda: curate.hide(posted_topic(viewer, address), request.user, unpublish=unpublish),
    )
    if made and unpublish:
        messages.success(request, _("Its resources are drafts now."))
        return _back(viewer, "")  # with nothing published in it, the topic is about to go
    return _back(viewer, address)


@staff_action
def ban(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    make(request, lambda: curate.ban(viewer.course, request.POST.get("text", ""), request.user))
    return _back(viewer, request.POST.get("topic", ""))


@staff_action
def regrain(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    finer = request.POST.get("grain") == "finer"
    course = viewer.course
    after = next(iter(chosen_ids(request, "after")), None)
    if after is None:
        after = arranging.last_step(course, mined=True)
    make(request, lambda: arranging.regrain(course, finer=finer, author=request.user, after=after))
    return redirect_in(viewer.course, "course")


@staff_action
def undo(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    take_back(request, viewer, [pk])
    return _back(viewer, request.POST.get("topic", ""))


@staff_page
def merge(request: HttpRequest, viewer: Viewer, address: str) -> HttpResponse:
    into = request.POST.get("topic", "")
    if request.method == "POST" and make(
        request,
        lambda: curate.merge(
            posted_topic(viewer, address), posted_topic(viewer, into), request.user
        ),
    ):
        return _back(viewer, into)
    topic = viewer.topics().filter(address=address).first()
    if topic is None:
        return _back(viewer, address)
    near = selectors.topics.neighbours(
        viewer, topic, selectors.topics.sample(viewer, topic), CHOICES
    )
    found = _searched(request, viewer, [*near, *viewer.ancestors(topic)[-1:]])
    return render_page(
        request,
        viewer,
        "merge.html",
        section="course",
        topic=topic,
        choices=[other for other in found if not other.path.startswith(topic.path)],
        only_hidden=topic.concealed,
    )


@staff_page
def split(request: HttpRequest, viewer: Viewer, address: str) -> HttpResponse:
    chosen = viewer.resources().filter(pk__in=chosen_ids(request, "resource"))
    if request.method == "POST" and make(
        request, lambda: curate.split(posted_topic(viewer, address), chosen, request.user)
    ):
        return _back(viewer, address)
    topic = viewer.topics().filter(address=address).first()
    if topic is None:
        return _back(viewer, address)
    members = viewer.members(topic)
    page = paged(request, members, SPLIT_SHOWN)
    return render_page(request, viewer, "split.html", section="course", topic=topic, page=page)


@staff_page
def move(request: HttpRequest, viewer: Viewer, pk: int) -> HttpResponse:
    placement = get_object_or_404(viewer.placements(), pk=pk)
    resource, into = placement.resource, request.POST.get("topic", "")
    if request.method == "POST" and make(
        request, lambda: curate.pin(resource, posted_topic(viewer, into), request.user)
    ):
        return _back(viewer, into)
    home, also = selectors.resources.topics_of(viewer, resource)
    near = selectors.topics.neighbours(viewer, home, {pk: placement.related}, CHOICES)
    return render_page(
        request,
        viewer,
        "move.html",
        section="resources",
        resource=resource,
        home=home,
        only_hidden=home is not None and home.concealed,
        choices=_searched(request, viewer, [*filter(None, [home]), *also, *near]),
    )


def make(
    request: HttpRequest, correct: Callable[[], Correction | list[Correction]]
) -> list[Correction]:
    """Make corrections, and tell the instructor what was done or why it was not.

    The message's extra tags are the ids of the corrections, by which a page offers to undo them.
    """
    asked = timezone.now()
    try:
        result = correct()
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return []
    made = result if isinstance(result, list) else [result]
    sentence = _summed_up(made)
    if made[-1].created < asked:
        sentence = _("Already done: %(correction)s") % {"correction": sentence}
    messages.success(request, sentence, extra_tags=" ".join(str(each.pk) for each in made))
    return made


def take_back(request: HttpRequest, viewer: Viewer, ids: list[int]) -> None:
    """Undo those of these corrections that are not yet undone, and tell the instructor."""
    if found := list(selectors.staff.corrections(viewer).filter(pk__in=ids)):
        messages.success(request, _("Undone: %(correction)s") % {"correction": _summed_up(found)})
    for correction in found:
        curate.undo(correction)


def _summed_up(made: list[Correction]) -> str:
    first, others = described(made[:1])[0].sentence, len(made) - 1
    more = ngettext("%(first)s, and %(count)d other", "%(first)s, and %(count)d others", others)
    return more % {"first": first, "count": others} if others else first


def posted_topic(viewer: Viewer, address: str) -> Topic:
    """Find a topic by address, even a retired one that a repeated request may name."""
    topic = viewer.course.topics.filter(address=address).first() if address.isalnum() else None
    if topic is None:
        raise ValidationError(_("That topic has since been merged or emptied. Choose again."))
    return topic


def _searched(request: HttpRequest, viewer: Viewer, suggested: list[Topic]) -> list[Topic]:
    """Return the topics that `?q=` names or, with no words there, the suggested ones."""
    words = request.GET.get("q", "").strip()
    found = selectors.topics.topics_named(viewer, words)[:CHOICES] if words else suggested
    return selectors.topics.with_keyphrases(found)


def _back(viewer: Viewer, address: str) -> HttpResponse:
    """Redirect to the topic's page or, if the form came from none, to the corrections."""
    if address.isascii() and address.isalnum():
        return redirect_in(viewer.course, "topic", address)
    return redirect_in(viewer.course, "corrections")
