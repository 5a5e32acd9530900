"""Find the resource that another system means by a key, an address or an alias."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from django.db import transaction
from django.db.models import BigIntegerField
from django.urls import Resolver404, get_script_prefix, resolve

from phrasemine_app.models import Course, Resource
from phrasemine_app.models.bulk import filter_in
from phrasemine_app.models.fields import URL_LENGTH, fitted, storable

_MOST_SITES = 10


def comparable(name: str) -> str:
    """Normalise a URL, so that two for the same page are equal. Any other name stays as it is.

    >>> comparable("https://LMS.example/view/?id=3&utm_source=mail#top")
    '//lms.example/view?id=3'
    """
    with suppress(ValueError):
        scheme, host, path, query, _ = urlsplit(name.strip())
        if scheme in ("http", "https") and host:
            kept = sorted(pair for pair in parse_qsl(query, True) if not pair[0].startswith("utm_"))
            name = f"//{host.lower()}{unquote(path).rstrip('/')}?{urlencode(kept)}".rstrip("?")
    return fitted(name)


@transaction.atomic
def add_aliases(resource: Resource, names: Iterable[str]) -> list[int]:
    """Let activity name this resource, and no other, in these ways. Returns the aliases' ids."""
    aliases = resource.course.aliases
    return [
        aliases.update_or_create(
            defaults={"resource": resource, "name": name[:URL_LENGTH]}, key=comparable(name)
        )[0].pk
        for name in filter(None, map(storable, names))
    ]


def by_name(course: Course, names: Collection[str]) -> dict[str, int]:
    """Find the ids of the resources that these names stand for, by key first and then by alias."""
    keys = dict(filter_in(course.resources.values_list("key", "pk"), key__in=map(fitted, names)))
    found = {name: keys[fitted(name)] for name in names if fitted(name) in keys}
    rest = {name: comparable(name) for name in names if name not in found}
    known: dict[str, int] = {}
    if any(key.startswith("//") for key in rest.values()):
        linked = course.resources.filter(part_of=None).exclude(url="").values_list("url", "pk")
        known = _unique((comparable(url), pk) for url, pk in linked)
        hosted = course.resources.filter(part_of=None).exclude(host_url="")
        # A host's address for its own page may leave the site out.
        sites = {f"https://{key.split('/')[2]}/" for key in rest.values() if key.startswith("//")}
        addresses = hosted.values_list("host_url", "pk")
        known |= _unique(
            {
                (comparable(_on(s, url)), pk)
                for s in sorted(sites)[:_MOST_SITES]
                for url, pk in addresses
            }
        )
    known |= dict(filter_in(course.aliases.values_list("key", "resource"), key__in=rest.values()))
    found |= {name: known[key] for name, key in rest.items() if key in known}
    pages = {name: pk for name in rest if name not in found and (pk := _own_page(course, name))}
    present = set(filter_in(course.resources.values_list("pk", flat=True), pk__in=pages.values()))
    return found | {name: pk for name, pk in pages.items() if pk in present}


def by_title(course: Course, titles: Collection[str]) -> dict[str, int]:
    """Find the ids of resources by title, for the titles that only one resource has."""
    wholes = course.resources.filter(part_of=None).values_list("title", "pk")
    return _unique(filter_in(wholes, title__in=map(storable, titles)))


def _unique(pairs: Iterable[tuple[str, int]]) -> dict[str, int]:
    ids = defaultdict(list)
    for name, pk in pairs:
        ids[name].append(pk)
    return {name: some[0] for name, some in ids.items() if len(some) == 1}


def _on(site: str, address: str) -> str:
    return site + address[1:] if address.startswith("/") and address[:2] != "//" else address


def _own_page(course: Course, address: str) -> int | None:
    if f"/{course.slug}/" in address:
        with suppress(ValueError, Resolver404):
            page = resolve("/" + urlsplit(address).path.removeprefix(get_script_prefix()))
            ours = page.view_name == "phrasemine:resource" and page.kwargs["slug"] == course.slug
            if ours and page.kwargs["pk"] <= BigIntegerField.MAX_BIGINT:
                return int(page.kwargs["pk"])
    return None
