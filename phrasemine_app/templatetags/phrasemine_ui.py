"""The tags and filters that the app's own templates use."""

from collections.abc import Sequence
from functools import cache
from html import escape
from typing import Any

from django import template
from django.template.base import FilterExpression, Parser, Token
from django.urls import reverse
from django.utils.formats import number_format
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import ngettext

from phrasemine_app.engine.search.snippets import Piece
from phrasemine_app.models import Resource, Topic
from phrasemine_app.services.selectors.outline import section_id
from phrasemine_app.services.selectors.pages import cover
from phrasemine_app.services.selectors.topics import Palette
from phrasemine_app.views.reading.layout import place_name
from phrasemine_app.views.sharing import Shared

register = template.Library()
register.filter(place_name)

_SHEET = "M6 3h8l5 5v12a1 1 0 0 1-1 1H6a1 1 0 0 1-1-1V4a1 1 0 0 1 1-1zM14 3v5h5"

# Outlines on a grid of 24. Each kind of resource has one under its own name.
ICONS = {
    "page": "M5 4h14v16H5zM9 9h6M9 12.5h6M9 16h3",
    "document": _SHEET + "M9 13h6M9 17h4",
    "slides": "M3 4h18M4.5 4v11h15V4M12 15v3M8.5 21l3.5-3 3.5 3",
    "captions": "M3.5 5.5h17v13h-17zM10.5 9.5v5l4-2.5z",
    "notebook": "M8.5 7l-5 5 5 5M15.5 7l5 5-5 5",
    "link": "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
    "code": "M4 6l6 6-6 6M12 18h8",
    "picture": "M3.5 4.5h17v15h-17zM3.5 16l5-5 4 4 3-2.5 5 4M15.5 8.5h.01",
    "video": "M3 6h12v12H3zM15 10.5l6-3.5v10l-6-3.5",
    "audio": "M4 9.5h3.5L12 5v14l-4.5-4.5H4zM15.5 9a4 4 0 0 1 0 6M18 6a8 8 0 0 1 0 12",
    "attachment": "M17 7v9a5 5 0 0 1-10 0V6.5a3.3 3.3 0 0 1 6.6 0V16a1.6 1.6 0 0 1-3.2 0V8",
    "map": "M4 4h16v16H4zM13 4v16M13 13h7M4 15h9",
    "concept": "M5 4v13h7M5 9h7M12 6.5h8v5h-8zM12 14.5h8v5h-8z",
    "course": "M12 6.5c-2-1.5-5-2-8.5-2v13.5c3.5 0 6.5.5 8.5 2 2-1.5 5-2 8.5-2V4.5"
    "c-3.5 0-6.5.5-8.5 2zV20",
    "people": "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20c1-3.5 4-5 7.5-5s6.5 1.5 7.5 5",
    "search": "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.2 15.2L20 20",
    "play": "M9 5.5v13l10-6.5z",
    "add": "M12 5v14M5 12h14",
    "folder": "M3.5 5.5h6l2 2.5h9v11h-17z",
    "upload": "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
    "download": "M12 4v12M7 11l5 5 5-5M4 16v4h16v-4",
    "edit": "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
    "eye": "M2.5 12c2.5-4.5 5.5-6.5 9.5-6.5s7 2 9.5 6.5c-2.5 4.5-5.5 6.5-9.5 6.5"
    "s-7-2-9.5-6.5zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
    "bookmark": "M6.5 4h11v16.5L12 16.5l-5.5 4z",
    "check": "M5 12.5l4.5 4.5L19 7.5",
    "up": "M6 14.5l6-6 6 6",
    "down": "M6 9.5l6 6 6-6",
    "undo": "M8 5L4 9l4 4M4 9h10.5a5 5 0 0 1 0 10H10",
}


class _SharedNode(template.Node):
    def __init__(self, source: FilterExpression, nodelist: template.NodeList) -> None:
        self.source, self.nodelist = source, nodelist

    def render(self, context: template.Context) -> str:
        source: Shared = self.source.resolve(context)

        def render() -> str:
            # Staff's pages are never cached, so theirs may hold forms.
            known = ["viewer", "course", "palette", *["csrf_token"] * source.viewer.is_staff]
            inner: Any = context.new({name: context[name] for name in known} | source.context)
            inner.request = source.bare_request
            return self.nodelist.render(inner)

        assert self.token
        return source.html(f"{self.origin.name} {self.token.lineno} {self.token.contents}", render)


@register.tag
def shared(parser: Parser, token: Token) -> template.Node:
    """`{% shared SOURCE %}` to `{% endshared %}` is rendered once for all who may see the same.

    `SOURCE` is a `Shared`. The block sees its context, `viewer`, `course` and `palette`, and
    nothing else of the page's. No two blocks may start on one line.
    """
    nodelist = parser.parse(["endshared"])
    parser.delete_first_token()
    return _SharedNode(parser.compile_filter(token.split_contents()[1]), nodelist)


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    """A decorative icon. A name without one gets the document's."""
    return format_html(
        '<svg class="pm-icon" viewBox="0 0 24 24" aria-hidden="true"><path d="{}"/></svg>',
        ICONS.get(name, ICONS["document"]),
    )


@register.simple_tag(takes_context=True)
def tab(context: template.Context, name: str, label: str) -> SafeString:
    """A link in the course's navigation, marked as current on pages whose `section` is `name`."""
    url = reverse(f"phrasemine:{name}", args=[context["course"].slug])
    current = SafeString(' aria-current="true"' if context.get("section") == name else "")
    return format_html('<li><a href="{}"{}>{}</a></li>', url, current, label)


@register.simple_tag(takes_context=True)
def resource_url(context: template.Context, resource: Resource) -> str:
    """Return a resource's URL, which is the host's own page if it has one."""
    resource.course = context["course"]
    return resource.get_absolute_url()


@register.simple_tag(takes_context=True)
def section_url(context: template.Context, names: Sequence[str]) -> str:
    outline = reverse("phrasemine:outline", args=[context["course"].slug])
    return f"{outline}?section={section_id(names)}"


@register.filter
def hue(topic: Topic | None, palette: Palette) -> str:
    """The CSS class that gives an element its topic's colour."""
    return f"pm-hue-{palette.hue(topic)}" if topic else ""


@register.filter
def has_drawn_cover(resource: Resource) -> bool:
    return cover(resource) is not None


@register.filter
def highlighted(pieces: list[Piece]) -> SafeString:
    """A title or snippet from a search, with its matches in `mark` elements."""
    shown = (f"<mark>{escape(text)}</mark>" if hit else escape(text) for text, hit in pieces)
    return SafeString("".join(shown))


@register.filter
def options(choices: list[tuple[str, str]], chosen: str) -> SafeString:
    """A menu's values and labels as `option` elements, which a template's loop is slow to make."""
    return SafeString(
        "".join(
            f'<option value="{escape(value)}"{" selected" * (value == chosen)}>'
            f"{escape(label)}</option>"
            for value, label in choices
        )
    )


@register.filter
def resource_count(count: int) -> str:
    text = ngettext("%(count)s resource", "%(count)s resources", count)
    return text % {"count": number_format(count, force_grouping=True)}


@register.filter
def is_web_address(url: str) -> bool:
    """Say whether a URL is safe to link to. A save through the ORM skips the field's check."""
    return url.lower().startswith(("http://", "https://"))
