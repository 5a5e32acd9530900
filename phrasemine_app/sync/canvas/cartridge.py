"""Write a Canvas course as the Common Cartridge that Canvas would export."""

import json
import re
from html import escape
from urllib.parse import quote, unquote, urljoin

from django.utils.translation import gettext as _

from phrasemine_app.formats import xml
from phrasemine_app.formats.packages.ims.canvas import TABS
from phrasemine_app.formats.packages.source import is_decoration
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.sync.canvas import answers, content
from phrasemine_app.sync.canvas.answers import Module, ModuleItem
from phrasemine_app.sync.canvas.api import Api
from phrasemine_app.sync.canvas.content import Content, Limit, item_key
from phrasemine_app.sync.export import Export, element

_TAB_NAMES = {"discussions": "topic", "announcements": "announcement"}
"""Where the API's name for a tab is not the reader's."""
_LINKED = {"files": "file", "assignments": "assignment", "discussion_topics": "discussion"}
_EMPTY = Content("empty", "imswl_xmlv1p1", "empty.xml", "empty")
"""A cartridge with no item is refused, and a course may have nothing in it."""


class Cartridge:
    def __init__(self, api: Api, export: Export) -> None:
        self._api, self._export = api, export
        self._modules = api.modules()
        if any(len(module.items or ()) != module.items_count for module in self._modules):
            raise LtiError(_("Canvas left items out of a module. It may be being edited."))
        items = [item for module in self._modules for item in module.items or ()]
        pages = api.each(f"{api.home}/pages", answers.Page)
        self._pages = {page.url: page.page_id for page in pages}
        found = (
            *content.syllabus(api),
            *content.pages(api, export, pages),
            *content.assignments(api),
            *content.discussions(api, items),
            *content.links(items),
            *content.files(api),
            _EMPTY,
        )
        self._contents = {each.key: each for each in found}
        self._wanted = {item_key(item, self._pages) for item in items}
        """The keys of what a module or a text leads to."""
        self._limits = [(each.key, limit) for each in found for limit in each.limits]

    def write(self) -> None:
        api, export = self._api, self._export
        export.is_closed = api.course.workflow_state == "unpublished"
        export.lms_url = f"{api.url}/{api.home}"
        export.unread.add(_EMPTY.key)
        export.add("course_settings/course_settings.xml", self._settings())
        export.add(
            "course_settings/module_meta.xml", element("modules", *map(self._rules, self._modules))
        )
        # The reader applies each of these to whatever has its identifier, a file or not.
        limits = (element("file", fields=limit, identifier=key) for key, limit in self._limits)
        export.add("course_settings/files_meta.xml", element("fileMeta", *limits))
        # The files come last, when it is known which pictures are used.
        resources = [
            self._resource(each) for each in self._contents.values() if self._is_used(each)
        ]
        outline = element("organization", *map(self._module, self._modules))
        parts = element("organizations", outline), element("resources", *resources)
        export.add("imsmanifest.xml", element("manifest", *parts))

    def _settings(self) -> xml.Element:
        api, course = self._api, self._api.course
        settings = api.get(f"{api.home}/settings", answers.CourseSettings)
        tabs = api.each(f"{api.home}/tabs", answers.Tab)
        shown = {_TAB_NAMES.get(tab.id, tab.id) for tab in tabs if not tab.hidden}
        hidden = [{"id": number, "hidden": name not in shown} for number, name in TABS.items()]
        fields = {
            "default_view": course.default_view,
            "tab_configuration": json.dumps(hidden),
            "start_at": course.start_at,
            "conclude_at": course.end_at,
            "restrict_enrollments_to_course_dates": course.restrict_enrollments_to_course_dates,
            "restrict_student_future_view": settings.restrict_student_future_view,
            "restrict_student_past_view": settings.restrict_student_past_view,
        }
        return element("course", fields=fields)

    def _module(self, module: Module) -> xml.Element:
        items = (
            element(
                "item",
                fields={"title": item.title},
                identifier=f"item_{item.id}",
                identifierref=self._shown_by(item),
            )
            for item in module.items or ()
        )
        return element(
            "item", *items, fields={"title": module.name}, identifier=f"module_{module.id}"
        )

    def _rules(self, module: Module) -> xml.Element:
        key, items = f"module_{module.id}", module.items or []
        fields: Limit = content.state(module.published) | {
            "unlock_at": module.unlock_at,
            "require_sequential_progress": module.require_sequential_progress,
        }
        if module.published:
            self._limits += [
                (key, each) for each in content.assigned(self._api, f"modules/{module.id}")
            ]
        listed = (
            element(
                "item",
                fields=content.state(item.published)
                | {"identifierref": self._shown_by(item), "indent": item.indent},
                identifier=f"item_{item.id}",
            )
            for item in items
        )
        required = (
            element("completionRequirement", fields={"identifierref": f"item_{item.id}"})
            for item in items
            if item.completion_requirement
        )
        before = (element("prerequisite") for _id in module.prerequisite_module_ids)
        inner = element("items", *listed), element("prerequisites", *before), *required
        return element("module", *inner, fields=fields, identifier=key)

    def _shown_by(self, item: ModuleItem) -> str:
        return "" if item.type == "SubHeader" else item_key(item, self._pages)

    def _is_used(self, each: Content) -> bool:
        return not (each.file and is_decoration(each.path)) or each.key in self._wanted

    def _resource(self, each: Content) -> xml.Element:
        if each.file:
            self._export.add_file(each.path, each.file)
        else:
            self._export.add(each.path, self._document(each))
        file = element("file", href=each.path)
        return element("resource", file, identifier=each.key, type=each.kind)

    def _document(self, each: Content) -> xml.Element | str:
        if each.kind.startswith("imswl"):
            return element("webLink", element("url", href=each.text), fields={"title": each.title})
        course = rf"(?:{re.escape(self._api.url)})?/{self._api.home}"
        link = rf"""(?<=["']){course}/(\w+)/((?:items/)?[^"'/?#]+)[^"'#]*"""
        text = re.sub(link, self._linked, each.text)
        if each.kind != "webcontent":
            return element("described", fields={"title": each.title, "text": text})
        front = '<meta name="front_page" content="true">' if each.is_front_page else ""
        head = f'<meta charset="utf-8"><title>{escape(each.title)}</title>{front}'
        return f"<html><head>{head}</head><body>{text}</body></html>"

    def _linked(self, link: re.Match[str]) -> str:
        """Return a link within the course as an export words it. Any other leads to Canvas."""
        kind, name = link[1], unquote(link[2])
        if kind == "modules":
            own = name.replace("items/", "item_") if "/" in name else f"module_{name}"
            return f"$CANVAS_OBJECT_REFERENCE$/modules/{quote(own)}"
        key = f"page_{self._pages.get(name)}" if kind == "pages" else f"{_LINKED.get(kind)}_{name}"
        if key not in self._contents:
            return urljoin(self._api.url, link[0])
        self._wanted.add(key)
        if kind == "files":
            path = self._contents[key].path.removeprefix("web_resources/")
            return f"$IMS-CC-FILEBASE$/{quote(path)}"
        return f"$CANVAS_OBJECT_REFERENCE$/{kind}/{key}"
