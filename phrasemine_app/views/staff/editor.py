"""The topic editor: one page on which staff correct the whole tree."""

from urllib.parse import urlencode

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from phrasemine_app.models import Correction, Resource, Topic
from phrasemine_app.services import selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.topics import arranging, curate
from phrasemine_app.services.topics.descriptions import described
from phrasemine_app.views.page import (
    chosen_ids,
    redirect_in,
    render_page,
    staff_action,
    staff_page,
)
from phrasemine_app.views.staff.corrections import make, posted_topic, take_back

RESOURCES_SHOWN, CANDIDATES_SHOWN, DUPLICATES_SHOWN, CORRECTIONS_SHOWN = 200, 20, 10, 8


@staff_page
def editor(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Show the tree, with the tools of the topic that `?topic=` names open."""
    address = request.GET.get("topic", "")
    opened = viewer.topic_at(address) if address.isalnum() else None
    rows = selectors.editor.rows(viewer)
    duplicates = selectors.resources.named_list(viewer, "duplicates")[:DUPLICATES_SHOWN]
    return render_page(
        request,
        viewer,
        "editor/editor.html",
        section="course",
        rows=rows,
        opened=opened,
        **_tools(viewer, opened, rows, request.GET.get("q", "")) if opened else {},
        duplicates=selectors.staff.originals(viewer, list(duplicates)),
        corrections=described(selectors.staff.corrections(viewer)[:CORRECTIONS_SHOWN]),
        last_step=arranging.last_step(viewer.course),
        working=selectors.staff.is_working(viewer),
        # The page shows these at the foot of the window, where they move nothing.
        outcomes=list(messages.get_messages(request)),
        messages=(),
    )


@staff_action
def change(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Do what a button of the editor asks. Its `do` is an action, and perhaps an argument."""
    action, _space, argument = request.POST.get("do", "").partition(" ")
    query = {name: request.GET[name] for name in ("topic", "q") if request.GET.get(name)}
    shown = request.POST.get("topic", "")
    if action == "undo":
        ids = [int(pk) for pk in argument.split() if pk.isdecimal() and len(pk) < 18]
        take_back(request, viewer, ids)
    elif action == "show":
        hides = viewer.corrections().filter(kind=Correction.Kind.HIDE)
        own = hides.filter(topic__address=shown if shown.isalnum() else "")
        take_back(request, viewer, list(own.values_list("pk", flat=True)))
    else:
        made = make(request, lambda: _correct(request, viewer, action, argument))
        if made and made[0].topic and action in ("create", "merge"):
            shown = made[0].topic.address
            query = {"topic": shown}
    response = redirect_in(viewer.course, "editor")
    response["Location"] += f"?{urlencode(query)}" if query else ""
    response["Location"] += f"#t-{shown}" if shown.isascii() and shown.isalnum() else ""
    return response


def _tools(
    viewer: Viewer, topic: Topic, rows: list[selectors.editor.Row], words: str
) -> dict[str, object]:
    allowed = [row for row in rows if row.topic.concealed or not topic.concealed]
    inside_hidden = bool(topic.parent and topic.parent.concealed)
    outside = [row for row in rows if not row.topic.path.startswith(topic.path)]
    return {
        "other_names": selectors.editor.other_names(topic),
        "members": list(viewer.members(topic)[:RESOURCES_SHOWN]),
        "candidates": list(selectors.editor.candidates(viewer, topic, words)[:CANDIDATES_SHOWN]),
        "parents": [row for row in outside if row.topic.concealed or not inside_hidden],
        "inside_hidden": inside_hidden,
        "merge_targets": [row for row in allowed if not row.topic.path.startswith(topic.path)],
        "homes": [row for row in allowed if row.topic != topic],
        "summary_length": curate.SUMMARY_LENGTH,
    }


@transaction.atomic
def _correct(
    request: HttpRequest, viewer: Viewer, action: str, argument: str
) -> Correction | list[Correction]:
    course, author, text = viewer.course, request.user, request.POST.get("text", "")

    def topic(field: str = "topic") -> Topic:
        return posted_topic(viewer, request.POST.get(field, ""))

    def optional(address: str) -> Topic | None:
        return posted_topic(viewer, address) if address else None

    def resources() -> list[Resource]:
        chosen = viewer.placements().filter(
            pk__in=chosen_ids(request, "resource")[:RESOURCES_SHOWN]
        )
        if not chosen:
            raise ValidationError(_("Choose at least one resource."))
        return [placement.resource for placement in chosen]

    match action:
        case "rename":
            return curate.rename(topic(), argument or text, author)
        case "summarise":
            return curate.summarise(topic(), text, author)
        case "reorder":
            return arranging.reorder(topic(), optional(argument), author)
        case "move":
            return arranging.move(topic(), optional(request.POST.get("other", "")), author)
        case "merge":
            return curate.merge(topic(), topic("other"), author)
        case "hide":
            return curate.hide(topic(), author)
        case "create":
            return arranging.create(course, text, optional(request.POST.get("topic", "")), author)
        case "pin":
            return [curate.pin(resource, topic("other"), author) for resource in resources()]
        case "distinct":
            return [curate.distinguish(resource, author) for resource in resources()]
        case "ban":
            return curate.ban(course, text, author)
        case "finer" | "broader":
            after = next(iter(chosen_ids(request, "after")), 0)
            return arranging.regrain(course, finer=action == "finer", author=author, after=after)
    raise ValidationError(_("Nothing was changed. Reload the page and try again."))
