"""Write a Moodle course's outline and activities as the backup that Moodle would make of them."""

from django.utils.translation import gettext as _

from phrasemine_app.formats import xml
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.sync.export import Export, element
from phrasemine_app.sync.moodle.activities import Activities
from phrasemine_app.sync.moodle.answers import Course, Courses, Module, Section
from phrasemine_app.sync.moodle.areas import Area, Areas
from phrasemine_app.sync.moodle.restrictions import Restrictions
from phrasemine_app.sync.moodle.service import CONTENTS, Service

COURSE = "core_course_get_courses_by_field"

_STAND_IN = {"intro": "unread"}


class Backup:
    def __init__(self, service: Service, export: Export) -> None:
        self._service, self._export, course = service, export, service.course_id
        self._sections = service.call(CONTENTS, list[Section], courseid=course)
        if not self._sections:  # every course has a first section
            raise LtiError(_("Moodle sent an empty outline of the course."))
        self._restrictions = Restrictions(service, export, self._sections)
        self._modules = [module for section in self._sections for module in section.modules]
        self._areas = Areas(export, service.url, {module.id for module in self._modules})
        self._activities = Activities(service, export, self._areas, self._modules)

    def write(self) -> None:
        export, course = self._export, self._course()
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

    def _course(self) -> Course:
        found = self._service.try_call(COURSE, Courses, field="id", value=self._service.course_id)
        if found and len(found.courses) != 1:
            raise LtiError(_("Moodle does not show the course to the token's account."))
        return found.courses[0] if found else Course()

    def _section(self, section: Section) -> xml.Element:
        is_orphaned = section.hiddenbynumsections and not section.component
        area = Area(None, "course", "section", str(section.id))
        fields = {
            "number": section.section,
            "name": self._restrictions.name_of(section),
            "summary": self._areas.text(area, section.summary, None),
            "summaryformat": section.summaryformat,
            "visible": not is_orphaned and self._restrictions.opens_section(section),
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
        access: dict[str, object] = {
            "visible": is_open and self._restrictions.opens_activity(module),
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
