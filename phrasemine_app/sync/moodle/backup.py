"""Write a Moodle course's outline and activities as the backup that Moodle would make of them."""

from django.utils.translation import gettext as _

from phrasemine_app.formats import xml
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.sync.export import Export, element
from phrasemine_app.sync.moodle.activities import Activities
from phrasemine_app.sync.moodle.answers import Courses, Module, Section, SectionState, State
from phrasemine_app.sync.moodle.areas import Area, Areas
from phrasemine_app.sync.moodle.service import Service

COURSE = "core_course_get_courses_by_field"
CONTENTS = "core_course_get_contents"
STATE = "core_courseformat_get_state"

_STAND_IN = {"intro": "unread"}


class Backup:
    def __init__(self, service: Service, export: Export) -> None:
        self._service, self._export, course = service, export, service.course_id
        self._sections = service.call(CONTENTS, list[Section], courseid=course)
        state = service.decoded(service.call(STATE, str, courseid=course), State)
        self._states = {each.id: each for each in state.section}
        self._open_to_all = {each.id: each.accessvisible for each in state.cm}
        self._modules = [module for section in self._sections for module in section.modules]
        self._require_agreement()
        self._areas = Areas(export, service.url, {module.id for module in self._modules})
        self._activities = Activities(service, export, self._areas, self._modules)

    def write(self) -> None:
        export = self._export
        found = self._service.call(COURSE, Courses, field="id", value=self._service.course_id)
        if len(found.courses) != 1:
            raise LtiError(_("Moodle does not show the course to the token's account."))
        [course] = found.courses
        export.is_closed, export.lms_url = not course.visible, self._service.url
        settings = {"format": course.format, "lang": course.lang}
        export.add("course/course.xml", element("course", fields=settings))
        sections = [self._section(section) for section in self._sections]
        activities = [self._activity(m, s) for s in self._sections for m in s.modules]
        # A backup with no item is refused, and a course may have nothing that is open.
        activities.append(self._entry("empty_0", "", "label", 0, {}, None))
        contents = element(
            "contents", element("sections", *sections), element("activities", *activities)
        )
        export.add("moodle_backup.xml", element("moodle_backup", element("information", contents)))
        export.add("files.xml", element("files", *self._areas.records))

    def _require_agreement(self) -> None:
        """Refuse an outline that lacks what the editor's state has, as a partial answer would."""
        sections = {section.id for section in self._sections}
        listed = {module.id for module in self._modules}
        expected = {pk for each in self._states.values() for pk in each.cmlist}
        is_whole = expected <= listed and expected <= self._open_to_all.keys()
        if not (sections and sections == self._states.keys() and is_whole):
            raise LtiError(_("Moodle's two lists of the course differ. It may be being edited."))

    def _section(self, section: Section) -> xml.Element:
        state: SectionState = self._states[section.id]
        # No function gives a section's conditions, so any that it has close it.
        is_open = section.visible and section.uservisible and not state.hasrestrictions
        is_orphaned = section.hiddenbynumsections and not section.component
        area = Area(None, "course", "section", str(section.id))
        fields = {
            "number": section.section,
            "name": state.rawtitle,
            "summary": self._areas.text(area, section.summary, None),
            "summaryformat": section.summaryformat,
            "visible": is_open and not is_orphaned,
        }
        folder = f"sections/section_{section.id}"
        self._export.add(f"{folder}/section.xml", element("section", fields=fields))
        entry = {"sectionid": section.id, "directory": folder}
        if section.component:
            holder = section.component.removeprefix("mod_"), section.itemid
            found = (each.id for each in self._modules if (each.modname, each.instance) == holder)
            entry["parentcmid"] = next(found, -1)
        return element("section", fields=entry)

    def _activity(self, module: Module, section: Section) -> xml.Element:
        written, is_open = None, module.uservisible
        try:
            written = self._activities.written(module) if is_open else None
            is_open = written is not None
        except LtiError as error:
            self._export.faults[module.name] = str(error)
        if module.availability is None:  # it has none, or the account is not told them
            is_open = is_open and self._open_to_all.get(module.id, False)
        access: dict[str, object] = {
            "visible": module.visible and is_open,
            "visibleoncoursepage": module.visibleoncoursepage,
            "availability": module.availability,
        }
        return self._entry(module.key, module.name, module.modname, section.id, access, written)

    def _entry(
        self,
        key: str,
        title: str,
        kind: str,
        section: int,
        access: dict[str, object],
        written: xml.Element | None,
    ) -> xml.Element:
        """Write an activity. With nothing `written`, a label stands in to say if it is open."""
        if written is None:
            kind, written = "label", element("activity", element("label", fields=_STAND_IN))
            self._export.unread.add(key)
        folder = f"activities/{key}"
        self._export.add(f"{folder}/module.xml", element("module", fields=access))
        self._export.add(f"{folder}/{kind}.xml", written)
        fields = {
            "moduleid": key.rpartition("_")[2],
            "sectionid": section,
            "modulename": kind,
            "title": title,
            "directory": folder,
        }
        return element("activity", fields=fields)
