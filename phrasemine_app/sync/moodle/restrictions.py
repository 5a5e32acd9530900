"""Decide what Moodle opens to every learner, where its outline tells only of the token's account.

What cannot be shown to be open is closed. docs/following.md lists what each kind of token is told.
"""

import re
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _
from lxml import html

from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models.lti import Doubt
from phrasemine_app.sync.export import Export
from phrasemine_app.sync.moodle import activities, people
from phrasemine_app.sync.moodle.answers import Group, Module, Section, SectionState, State
from phrasemine_app.sync.moodle.service import LackingError, Service

STATE = "core_courseformat_get_state"
REDRAW = "core_course_edit_section"
"""Despite its name, its action `refresh` only reads. Nothing else gives a section's conditions."""

_SEES_RULES = ("moodle/course:viewhiddensections", "moodle/course:viewhiddenactivities")
_IGNORES_RULES = "moodle/course:ignoreavailabilityrestrictions"
_DATED_BY_GROUP = ("lesson", "assign")
_DATE = re.compile(r"Available (?:from|until(?: end of)?)|It is (?:(?:on or )?after|before)")
_JOINING = re.compile(r"Not available|unless|(?:[Aa]ny|All|end) of|\(hidden(?: otherwise)?\)|[:\s]")
_NO_CONDITIONS = "strong", "button", "a", "*[contains(@class, 'availability-excerpt')]"


class Restrictions:
    def __init__(self, service: Service, export: Export, sections: list[Section]) -> None:
        self._service, self._export = service, export
        self._sections: dict[int, SectionState] = {}
        self._open_to_all: dict[int, bool] | None = None
        if state := service.try_call(STATE, str, courseid=service.course_id):
            self._read_state(service.decoded(state, State), sections)
        sees_rules = self._may(*_SEES_RULES)
        if sees_rules is False and self._ignores_rules:
            text = _(
                "The token's account passes every restriction without being told of it, as a "
                "non-editing teacher does. Moodle's administrator can give it %s."
            )
            raise LtiError(text % ", ".join(_SEES_RULES))
        self._is_told = bool(sees_rules and self._sections)

    def name_of(self, section: Section) -> str | None:
        """Return the name that a teacher gave a section, or else the one that Moodle shows."""
        return self._sections[section.id].rawtitle if self._sections else section.name

    def opens_section(self, section: Section) -> bool:
        if not (section.visible and section.uservisible) or section.availabilityinfo:
            return False
        is_restricted = self._sections and self._sections[section.id].hasrestrictions
        return (not is_restricted or self._is_only_dated(section)) and self._is_trusted

    def opens_activity(self, module: Module) -> bool:
        """Whether nothing closes an activity, apart from the `availability` that it may state."""
        if not module.visible:
            return False
        is_limited = self._open_to_all is not None and not self._open_to_all.get(module.id)
        if module.availability is None and (is_limited or module.availabilityinfo):
            return False
        if module.modname in _DATED_BY_GROUP and self._groups != []:
            return self._export.is_ruled_out(Doubt.GROUP_DATES)
        return True

    def _read_state(self, state: State, sections: list[Section]) -> None:
        """Read the editor's state, and refuse an outline that lacks some of it, as partial."""
        self._sections = {each.id: each for each in state.section}
        self._open_to_all = {each.id: each.accessvisible for each in state.cm}
        listed = {module.id for section in sections for module in section.modules}
        expected = {pk for each in state.section for pk in each.cmlist}
        is_whole = expected <= listed and expected <= self._open_to_all.keys()
        if not (is_whole and {each.id for each in sections} == self._sections.keys()):
            raise LtiError(_("Moodle's two lists of the course differ. It may be being edited."))

    def _is_only_dated(self, section: Section) -> bool:
        """Whether a section's conditions are all dates, which hold for every learner alike."""
        if not section.section:  # Moodle does not redraw the first
            return False
        asked = {"action": "refresh", "id": section.id, "moodlewssettinglang": "en"}
        if not (answer := self._service.try_call(REDRAW, str, **asked)):
            return False
        drawn = self._service.decoded(answer, dict[str, Any]).get("section_availability")
        notice = html.fragment_fromstring(str(drawn or ""), create_parent=True)
        for each in notice.xpath("|".join(f".//{path}" for path in _NO_CONDITIONS)):
            each.drop_tree()
        words = " ".join(notice.text_content().split())
        # An account that passes every condition is not told when it fails one that is hidden.
        if "(hidden" in words and self._ignores_rules is not False:
            return False
        rest, dates = _DATE.subn("", words)
        return bool(dates) and not _JOINING.sub("", rest)

    @cached_property
    def _is_trusted(self) -> bool:
        """Whether what the token finds open can be taken to be open to every learner."""
        if self._is_told:
            # An account with a teacher's role keeps the permissions that students lose.
            return not self._ignores_rules or self._export.is_ruled_out(Doubt.PERMISSIONS)
        groups, teams = self._groups, self._export.team_groups()
        has_none = groups is not None and all(each.id in teams for each in groups)
        return has_none or self._export.is_ruled_out(Doubt.RESTRICTIONS)

    @cached_property
    def _groups(self) -> list[Group] | None:
        return people.groups(self._service)

    @cached_property
    def _ignores_rules(self) -> bool | None:
        return self._may(_IGNORES_RULES)

    def _may(self, *capabilities: str) -> bool | None:
        """Whether the account has capabilities, which only the list of assignments can be asked."""
        try:
            return bool(activities.assignments_by_course(self._service, *capabilities))
        except LackingError:
            return None
