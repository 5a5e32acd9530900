"""A stand-in for Canvas's REST API, after its source and its documentation, with one course.

Its lists come two rows to a page, and its files redirect to a `store` at another address.
"""

import json
import re
from itertools import count
from urllib.parse import urlencode

from testkit.lms import LTI, ROSTER
from testkit.service import Service

CONTEXT = "4dde05e8ca1973bcca9bffc13e1548820eee93a3"
NOT_FOUND = 404, {}, {"errors": [{"message": "The specified resource does not exist."}]}


class Canvas(Service):
    product = "canvas"

    def __init__(self):
        super().__init__()
        self.ids, self.store, self.page_size = count(20), None, 2
        self.course = {"id": 12, "workflow_state": "available", "default_view": "modules"}
        self.settings = {"restrict_student_past_view": False, "restrict_student_future_view": False}
        tabs = ("syllabus", "pages", "discussions", "modules", "files", "announcements")
        self.tabs = [{"id": name} for name in tabs]
        self.folders = [{"id": 1, "full_name": "course files", "locked": False, "hidden": None}]
        self.modules, self.pages, self.assignments, self.files = [], [], [], []
        self.discussion_topics, self.group_categories, self.groups = [], [], []
        self.users, self.done = {}, {}
        """Ids by LTI subjects, and by those ids the module items that are complete."""

    def claims(self):
        return {
            LTI + "context": {"id": CONTEXT, "label": "BIO101", "title": "Biology"},
            LTI + "tool_platform": {"product_family_code": "canvas", "guid": "AbC:canvas-lms"},
            LTI + "custom": {"canvas_course_id": "99"},
            ROSTER: {"context_memberships_url": f"{self.url}/api/lti/courses/12/names_and_roles"},
        }

    def add(self, rows, **fields):
        rows.append({"id": next(self.ids), "published": True, **fields})
        return rows[-1]

    def add_module(self, name, **fields):
        return self.add(self.modules, name=name, items=[], **fields)

    def add_item(self, kind, title, **fields):
        return self.add(self.modules[-1]["items"], type=kind, title=title, **fields)

    def add_page(self, title, body, **fields):
        url = title.lower().replace(" ", "-")
        page = self.add(self.pages, title=title, body=body, url=url, updated_at="1", **fields)
        page["page_id"] = page["id"]
        return page

    def add_file(self, name, content, **fields):
        fields = {"folder_id": 1, "locked": False, "hidden": False, "size": len(content)} | fields
        file = self.add(self.files, display_name=name, modified_at="1", **fields)
        file["url"] = f"{self.url}/files/{file['id']}/download?download_frd=1&verifier=v"
        self.store.bend(f"/stored/{file['id']}?", content)
        return file

    def answer(self, asked):
        if asked.headers["Authorization"] != f"Bearer {self.service_token}":
            challenge = {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
            return 401, challenge, {"errors": [{"message": "Invalid access token."}]}
        if file := re.fullmatch(r"/files/(\d+)/download", asked.path):
            return 302, {"Location": f"{self.store.url}/stored/{file[1]}?signed=1"}, b""
        sent = json.loads(asked.body or "{}")
        found = self._found(asked.path.split("/")[3:], asked.query, sent)
        if not isinstance(found, list):
            return NOT_FOUND if found is None else (200, {}, found)
        number = int(asked.query.get("page", [1])[0])
        onward = urlencode(asked.query | {"page": number + 1}, doseq=True)
        links = [f'<{self.url}{asked.url}>; rel="current"']
        if len(found) > number * self.page_size:
            links.append(f'<{self.url}{asked.path}?{onward}>; rel="next"')
        return (
            200,
            {"Link": ",".join(links)},
            found[(number - 1) * self.page_size :][: self.page_size],
        )

    def _found(self, steps, query, sent):
        match steps:
            case ["users", "self"]:
                return {"id": 1, "name": "Reader"}
            case ["courses", name]:
                return self.course if name == f"lti_context_id:{CONTEXT}" else None
            case ["courses", "12", *rest]:
                return self._in_course(rest, query, sent)
            case ["group_categories", pk, "groups"] if sent:
                return self.add(self.groups, category=pk, members=[], **sent)
            case ["group_categories", pk, "groups"]:
                return [each for each in self.groups if each["category"] == pk]
            case ["groups", pk, "users"]:
                return [{"id": user} for user in _one(self.groups, pk)["members"]]
            case ["groups", pk]:
                _one(self.groups, pk).update(sent)
                return _one(self.groups, pk)
        return None

    def _in_course(self, steps, query, sent):
        match steps:
            case ["modules"]:
                return [self._module(each, query) for each in self.modules]
            case ["modules", pk, "items"]:
                return self._items(_one(self.modules, pk), query)
            case [kind, pk, "date_details"]:
                return {"only_visible_to_overrides": False} | _one(getattr(self, kind), pk).get(
                    "dates", {}
                )
            case ["pages"]:
                return [{k: v for k, v in each.items() if k != "body"} for each in self.pages]
            case ["pages", pk]:
                return _one(self.pages, pk)
            case ["assignments"]:
                return [{"only_visible_to_overrides": False} | each for each in self.assignments]
            case ["users", name]:
                pk = self.users.get(name.removeprefix("lti_1_3_id:"))
                return pk and {"id": pk}
            case ["group_categories"] if sent:
                return self.add(self.group_categories, **sent)
            case [name]:
                return getattr(self, name)
        return None

    def _module(self, module, query):
        items = self._items(module, query)
        listed = {k: v for k, v in module.items() if k != "items"} | {"items_count": len(items)}
        return listed | {"items": items} if len(items) <= self.page_size else listed

    def _items(self, module, query):
        done = self.done.get(int(query.get("student_id", [0])[0]), ())
        met = {"completion_requirement": {"type": "must_view", "completed": True}}
        return [each | met if each in done else each for each in module["items"]]


def _one(rows, name):
    return next(each for each in rows if each["id"] == int(name.removeprefix("page_id:")))
