"""Fetch a Canvas course's pages, assignments, discussions and files, with the limits on each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from django.utils.translation import gettext as _

from phrasemine_app.formats.packages.ims.targets import SYLLABUS
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.sync.canvas import answers
from phrasemine_app.sync.canvas.answers import Dates, Locks, ModuleItem
from phrasemine_app.sync.canvas.api import Api
from phrasemine_app.sync.export import Export, Remote

Limit = dict[str, object]
"""Fields that limit who sees something, by the names that Canvas's exports give them."""

_KEYS = {"Assignment": "assignment", "Discussion": "discussion", "File": "file"}
_OTHERS = {"online_quiz", "discussion_topic", "wiki_page"}
"""The submission types of an assignment that only stands for something else in the gradebook."""


@dataclass
class Content:
    """One resource of the cartridge."""

    key: str
    kind: str
    """Its type in Common Cartridge."""
    path: str
    title: str
    text: str = ""
    limits: list[Limit] = field(default_factory=list)
    is_front_page: bool = False
    file: Remote | None = None


def item_key(item: ModuleItem, pages: dict[str, int]) -> str:
    """Return the key of what a module's item shows, given the pages' ids by their names in URLs."""
    if item.type == "Page":
        return f"page_{pages.get(item.page_url)}"
    return f"{_KEYS[item.type]}_{item.content_id}" if item.type in _KEYS else f"link_{item.id}"


def assigned(api: Api, path: str) -> list[Limit]:
    """Fetch the limits that “Assign to” sets, which no list of pages or modules shows."""
    parts = api.pages(f"{api.home}/{path}/date_details")
    return [limit for part in parts for limit in _dates(api.parsed(part, Dates))]


def state(published: bool | None) -> Limit:
    if published is None:
        raise LtiError(_("Canvas does not tell the token's account which modules are published."))
    return {"workflow_state": "active" if published else "unpublished"}


def syllabus(api: Api) -> Iterator[Content]:
    if text := api.course.syllabus_body:
        yield Content("syllabus", "webcontent", SYLLABUS, "Syllabus", text)


def pages(api: Api, export: Export, listed: list[answers.Page]) -> Iterator[Content]:
    for page in listed:
        path = f"pages/page_id:{page.page_id}"
        text = export.text((path, page.updated_at), partial(_body, api, path))
        limits = [state(page.published) | {"publish_at": page.publish_at}]
        if page.published or page.publish_at:
            limits += assigned(api, path)
        key, member = f"page_{page.page_id}", f"wiki_content/{page.url}.html"
        yield Content(key, "webcontent", member, page.title, text, limits, page.front_page)


def assignments(api: Api) -> Iterator[Content]:
    query = {"include": ["overrides"], "override_assignment_dates": "false"}
    for each in api.each(f"{api.home}/assignments", answers.Assignment, **query):
        if each.description and _OTHERS.isdisjoint(each.submission_types):
            key, limits = f"assignment_{each.id}", [state(each.published), *_dates(each)]
            yield Content(
                key, "assignment_xmlv1p0", f"{key}.xml", each.name, each.description, limits
            )


def discussions(api: Api, items: list[ModuleItem]) -> Iterator[Content]:
    """Yield the opening texts of the discussions in modules. Any other may be a learner's."""
    wanted = {item.content_id for item in items if item.type == "Discussion"}
    for each in api.each(f"{api.home}/discussion_topics", answers.Discussion) if wanted else ():
        if each.id in wanted and each.message:
            own = {"delayed_post_at": each.delayed_post_at, "hidden": each.is_section_specific}
            limits = [state(each.published) | own, *assigned(api, f"discussion_topics/{each.id}")]
            key = f"discussion_{each.id}"
            yield Content(key, "imsdt_xmlv1p1", f"{key}.xml", each.title, each.message, limits)


def links(items: list[ModuleItem]) -> Iterator[Content]:
    for item in items:
        if item.type == "ExternalUrl" and item.external_url:
            key = item_key(item, {})
            yield Content(key, "imswl_xmlv1p1", f"{key}.xml", item.title, item.external_url)


def files(api: Api) -> Iterator[Content]:
    listed = api.each(f"{api.home}/files", answers.File)
    folders = {each.id: each for each in api.each(f"{api.home}/folders", answers.Folder)}
    for file in listed:
        if file.folder_id not in folders:
            raise LtiError(_("Canvas lists a file without its folder. It may be being moved."))
        inside = f"{folders[file.folder_id].full_name}/"
        above = [each for each in folders.values() if inside.startswith(f"{each.full_name}/")]
        name = file.display_name.replace("/", "-")
        remote = Remote(name, file.url, ("file", file.id, file.size, file.modified_at), file.size)
        path = f"web_resources/{inside.partition('/')[2]}{name}"
        limits = [_locks(each) for each in (file, *above)]
        yield Content(f"file_{file.id}", "webcontent", path, name, limits=limits, file=remote)


def _body(api: Api, path: str) -> str:
    return api.get(f"{api.home}/{path}", answers.PageBody).body or ""


def _dates(dates: Dates) -> Iterator[Limit]:
    yield {"only_visible_to_overrides": dates.only_visible_to_overrides}
    yield {"unlock_at": dates.unlock_at, "lock_at": dates.lock_at}
    for each in dates.overrides or ():
        yield {"only_visible_to_overrides": each.unassign_item}
        yield {"unlock_at": each.unlock_at, "lock_at": each.lock_at}


def _locks(locks: Locks) -> Limit:
    return {name: getattr(locks, name) for name in ("locked", "hidden", "unlock_at", "lock_at")}
