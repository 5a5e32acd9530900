"""A stand-in for Moodle 4.5's web services, with one course that a test can edit.

Its answers have the shapes that a real Moodle gave. With `sees_hidden` it answers as to an
account that views hidden material, and otherwise as to one that sees only what is open.
With `capabilities` it can be a teacher's.
"""

import json
from itertools import count
from types import SimpleNamespace
from urllib.parse import parse_qsl, quote

from phrasemine_app.sync.moodle import activities, connector, people
from testkit.lms import LTI
from testkit.service import Service

SITE_HASH = "0123456789abcdef0123456789abcdef"
SEES_RULES = {"moodle/course:viewhiddensections", "moodle/course:viewhiddenactivities"}
IGNORES_RULES = {"moodle/course:ignoreavailabilityrestrictions"}
UNMET = {"availabilityinfo": "Not available"}
FILES = "/webservice/pluginfile.php"


def error(code, message="Refused."):
    return {"exception": "core\\exception\\moodle_exception", "errorcode": code, "message": message}


class Moodle(Service):
    product = "moodle"

    def __init__(self):
        super().__init__()
        self.course_id, self.visible, self.sees_hidden = 2, True, False
        self.functions = {*connector.RULES, *connector.MATERIAL, *connector.GROUPS}
        self.functions |= {"core_webservice_get_site_info", connector.COMPLETION}
        self.functions |= {"core_course_get_contents", people.PARTICIPANTS}
        self.capabilities, self.roles = None, {3: "editingteacher"}
        self.sections, self.groups, self.done, self.enrolled = [], [], {}, set()
        self.ids, self.clock, self.files = count(1), count(1_700_000_000), {}

    def claims(self):
        return {
            LTI + "context": {"id": str(self.course_id), "label": "BIO101", "title": "Biology"},
            LTI + "tool_platform": {"product_family_code": "moodle", "guid": SITE_HASH},
        }

    def add_section(self, name, summary=""):
        fields = {"visible": True, "holder": None, "modules": []}
        fields |= {"conditions": "", "is_met": True}  # in the words that Moodle shows to staff
        self.sections.append(
            SimpleNamespace(id=next(self.ids), name=name, summary=summary, **fields)
        )
        return self.sections[-1]

    def add(self, kind, name, **fields):
        """Add an activity to the last section. `record` has its own settings."""
        module = SimpleNamespace(id=next(self.ids), kind=kind, name=name, visible=True)
        vars(module).update(availability=None, is_met=True, files={}, inner=[], record={})
        module.key = f"{kind}_{module.id}"
        self.sections[-1].modules.append(module)
        return self.edit(module, **fields)

    def edit(self, module, **fields):
        vars(module).update(fields, modified=next(self.clock))
        return module

    def delete(self, module):
        for section in self.sections:
            section.modules = [each for each in section.modules if each is not module]

    def answer(self, asked):
        form = dict(parse_qsl(asked.body, keep_blank_values=True))
        if self.service_token not in (form.get("wstoken"), form.get("token")):
            return 200, {}, error("invalidtoken", "Invalid token - token not found")
        if asked.path.startswith(FILES):
            if asked.path not in self.files:
                return 404, {}, {"error": "Not found", "errorcode": "filenotfound"}
            return 200, {}, self.files[asked.path]
        function = form["wsfunction"]
        if function not in self.functions:
            return 200, {}, error("accessexception", "Access control exception")
        named = (form.get(name) for name in ("courseid", "courseids[0]", "value"))
        if next(filter(None, named), str(self.course_id)) != str(self.course_id):
            return 200, {}, error("errorcoursecontextnotvalid")
        if {v for name, v in form.items() if name.startswith("capabilities")} - self._held():
            return 200, {}, {"courses": []}
        for kind, plural in activities.MATERIAL.items():
            if function == activities.listing_function(kind):
                listed = {plural: [self._record(each) for each in self._open(kind)]}
                return 200, {}, {"courses": [listed]} if kind == "assign" else listed
        return 200, {}, getattr(self, function)(form)

    def core_webservice_get_site_info(self, form):
        functions = [{"name": name, "version": "2024100700"} for name in sorted(self.functions)]
        return {
            "sitename": "College",
            "fullname": "Reader",
            "downloadfiles": 1,
            "functions": functions,
        }

    def core_course_get_courses_by_field(self, form):
        return {"courses": [{"format": "topics", "lang": "", "visible": int(self.visible)}]}

    def core_course_get_contents(self, form):
        return [
            {
                **{"id": each.id, "name": each.name, "section": number, "uservisible": True},
                **({} if each.is_met or "(hidden" in each.conditions else UNMET),
                **{"visible": int(each.visible), "summary": each.summary, "summaryformat": 1},
                "component": each.holder and "mod_subsection",
                "itemid": each.holder and each.holder.id + 500,
                "modules": [self._module(module) for module in self._listed(each)],
            }
            for number, each in enumerate(self._sections())
        ]

    def core_courseformat_get_state(self, form):
        """Its ids are strings, and all of it is JSON inside a string."""
        sections = [
            {"id": str(each.id), "rawtitle": each.name}
            | {"hasrestrictions": bool(each.conditions) and self._held() >= SEES_RULES}
            | {"cmlist": [str(module.id) for module in self._listed(each)]}
            for each in self._sections()
        ]
        modules = [
            {"id": str(each.id), "accessvisible": each.visible and not each.availability}
            for section in self._sections()
            for each in self._listed(section)
        ]
        return json.dumps({"course": {}, "section": sections, "cm": modules})

    def core_course_edit_section(self, form):
        assert form["action"] == "refresh"
        [section] = [each for each in self.sections if each.id == int(form["id"])]
        notice = f'<div class="availabilityinfo"><i class="icon"></i> {section.conditions}</div>'
        return json.dumps({"content": "<li></li>", "section_availability": notice})

    def core_enrol_get_enrolled_users(self, form):
        return [
            {"id": user, "roles": [{"shortname": role}]}
            | {"groups": [{k: g[k] for k in ("id", "name")} for g in self._groups_of(user)]}
            for user, role in (dict.fromkeys(self.enrolled, "student") | self.roles).items()
        ]

    def mod_glossary_get_entries_by_letter(self, form):
        [glossary] = [each for each in self._open("glossary") if each.id + 500 == int(form["id"])]
        entries = [
            {"id": number, "concept": concept, "definition": text, "definitionformat": 1}
            | {"teacherentry": by_teacher, "approved": True}
            for number, (concept, text, by_teacher) in enumerate(glossary.inner, 1)
        ]
        return {
            "count": len(entries),
            "entries": entries[int(form["from"]) :][: int(form["limit"])],
        }

    def mod_lesson_get_pages(self, form):
        [lesson] = [each for each in self._open("lesson") if each.id + 500 == int(form["lessonid"])]
        pages = [
            {"id": number, "prevpageid": number - 1, "qtype": qtype, "title": title}
            | {"contents": f'<div class="no-overflow">{text}</div>', "contentsformat": 1}
            for number, (title, text, qtype) in enumerate(lesson.inner, 1)
        ]
        return {"pages": [{"page": page} for page in pages]} if pages else error("lessonnotready2")

    def core_completion_get_activities_completion_status(self, form):
        if int(form["userid"]) not in self.enrolled:
            return error("suspended", "Suspended account")
        statuses = [
            {"cmid": module.id, "modname": module.kind, "state": state, "timecompleted": time}
            for module, state, time in self.done.get(int(form["userid"]), ())
        ]
        return {"statuses": statuses}

    def core_group_get_course_groups(self, form):
        return self.groups

    def core_group_create_groups(self, form):
        new = [{"id": next(self.ids), "members": [], **each} for each in _rows(form)]
        if {each["name"] for each in new} & {each["name"] for each in self.groups}:
            return error("invalidparameter")
        self.groups += new
        return new

    def core_group_update_groups(self, form):
        for each in _rows(form):
            if any(group["name"] == each["name"] for group in self.groups):
                return error("invalidparameter")
            self._group(each["id"])["name"] = each["name"]
        return None

    def core_group_get_group_members(self, form):
        wanted = [int(value) for name, value in form.items() if name.startswith("groupids")]
        return [{"groupid": pk, "userids": self._group(pk)["members"]} for pk in wanted]

    def core_group_add_group_members(self, form):
        if {int(each["userid"]) for each in _rows(form)} - self.enrolled:
            return error("invalidparameter", "Invalid parameter value detected")
        for each in _rows(form):
            self._group(each["groupid"])["members"].append(int(each["userid"]))
        return None

    def core_group_delete_group_members(self, form):
        for each in _rows(form):
            self._group(each["groupid"])["members"].remove(int(each["userid"]))

    def file_url(self, path, content):
        """Serve a file, and return its address."""
        self.files[FILES + path] = content
        return self.url + FILES + quote(path)

    def _held(self):
        usual = SEES_RULES if self.sees_hidden else set()
        return usual if self.capabilities is None else self.capabilities

    def _groups_of(self, user):
        return [each for each in self.groups if user in each["members"]]

    def _group(self, pk):
        return next(each for each in self.groups if each["id"] == int(pk))

    def _sections(self):
        return [each for each in self.sections if each.visible or self.sees_hidden]

    def _listed(self, section):
        return [each for each in section.modules if each.visible or self.sees_hidden]

    def _open(self, kind):
        listed = (each for section in self._sections() for each in self._listed(section))
        return [each for each in listed if each.kind == kind and (each.is_met or self.sees_hidden)]

    def _module(self, module):
        is_open = module.is_met or self.sees_hidden
        found = {"id": module.id, "name": module.name, "modname": module.kind}
        found |= {"instance": module.id + 500, "contextid": module.id + 100}
        found |= {"visible": int(module.visible), "visibleoncoursepage": 1, "uservisible": is_open}
        if self.sees_hidden:
            found["availability"] = module.availability and json.dumps(module.availability)
        return found | {"contents": self._contents(module)} if is_open else found

    def _contents(self, module):
        if module.kind == "page":
            return [self._file(module, "content", "index.html", b"")]
        if module.kind != "book":
            return self._files(module)
        structure, files = [], []
        for number, (title, text, hidden) in enumerate(module.inner, 1):
            if self.sees_hidden or not hidden:
                chapter = {"title": title, "href": f"{number}/index.html", "level": 0}
                structure.append(chapter | {"hidden": str(int(hidden)), "subitems": []})
                page = f'<h3>{title}</h3><div class="no-overflow">{text}</div>'.encode()
                files.append(self._file(module, "chapter", f"{number}/index.html", page))
        return [
            {"filename": "structure", "fileurl": None, "content": json.dumps(structure)},
            *files,
        ]

    def _files(self, module):
        return [self._file(module, "content/0", *each) for each in module.files.items()]

    def _file(self, module, area, path, content):
        folder, _, name = f"/{path}".rpartition("/")
        url = self.file_url(f"/{module.id + 100}/mod_{module.kind}/{area}/{path}", content)
        return {"filename": name, "filepath": f"{folder}/", "fileurl": f"{url}?forcedownload=1"} | {
            "filesize": 0 if name == "index.html" else len(content),
            "timemodified": module.modified,
        }

    def _record(self, module):
        record = {"id": module.id + 500, "intro": "", "introformat": 1, **module.record}
        if module.kind == "page":
            own = f"{self.url}{FILES}/{module.id + 100}/mod_page/content/3"
            record["content"] = record["content"].replace("@@PLUGINFILE@@", own)
            record |= {"contentformat": 1, "contentfiles": self._files(module)}
        return record


def _rows(form):
    """Read arguments such as `groups[0][name]` as a list of dictionaries."""
    rows = {}
    for name, value in form.items():
        if len(steps := name.replace("]", "").split("[")) == 3:
            rows.setdefault(steps[1], {})[steps[2]] = value
    return list(rows.values())
