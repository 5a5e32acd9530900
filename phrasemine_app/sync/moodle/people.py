"""Read a Moodle course's people and groups, and write teams as groups."""

from collections.abc import Collection
from typing import Any

from phrasemine_app.models.bulk import chunks
from phrasemine_app.sync.connector import Teams, changes, unused_name
from phrasemine_app.sync.moodle.answers import Group, Members, Participant
from phrasemine_app.sync.moodle.service import MoodleError, Service

PARTICIPANTS = "core_enrol_get_enrolled_users"
GROUPS, MEMBERS = "core_group_get_course_groups", "core_group_get_group_members"
CREATE, ADD = "core_group_create_groups", "core_group_add_group_members"
REMOVE, RENAME = "core_group_delete_group_members", "core_group_update_groups"

_TEACHING = {"teacher", "editingteacher", "manager"}
"""The short names of Moodle's own roles that it launches as Instructor."""
_AT_ONCE = 200
"""Records in a request, since PHP drops the fields past its `max_input_vars`."""


def teachers(service: Service) -> set[str]:
    """Return the ids of those who teach, or none if the token may not list people."""
    listed = _participants(service, "roles")
    return {str(each.id) for each in listed if _TEACHING & {r.shortname for r in each.roles}}


def groups(service: Service) -> list[Group] | None:
    """List the course's groups, or else those that have members. None if the token cannot tell."""
    listed = service.try_call(GROUPS, list[Group], courseid=service.course_id)
    if listed is None and (everyone := _participants(service, "groups")):
        return list({group.id: group for each in everyone for group in each.groups}.values())
    return listed


def send_teams(service: Service, teams: Teams) -> set[int]:
    numbers = _team_groups(service, teams)
    joining, leaving = [], []
    for each in _members(service, numbers):
        added, removed = changes(teams, numbers[each.groupid], each.userids)
        joining += [{"groupid": each.groupid, "userid": user} for user in sorted(added)]
        leaving += [{"groupid": each.groupid, "userid": user} for user in sorted(removed)]
    for some in chunks(leaving, _AT_ONCE):
        service.call(REMOVE, object, members=some)
    return {user for some in chunks(joining, _AT_ONCE) for user in _add(service, some)}


def _participants(service: Service, field: str) -> list[Participant]:
    """List the course's people with one field each, so that no names or addresses are sent."""
    asked = {"courseid": service.course_id, "options": [{"name": "userfields", "value": field}]}
    return service.try_call(PARTICIPANTS, list[Participant], **asked) or []


def _team_groups(service: Service, teams: Teams) -> dict[int, int]:
    """Return each team's number by its group's id, making and renaming groups as need be."""
    found = groups(service) or []
    numbers = {f"phrasemine-{teams.id}-{number}": number for number in teams.members}
    keys = {teams.groups.get(number): key for key, number in numbers.items()}
    for group in found:
        if group.idnumber is None:
            group.idnumber = keys.get(group.id)
    others = {group.name for group in found if group.idnumber not in numbers}
    teams.remote = teams.remote or unused_name(
        teams.name, lambda name: any(f"{name} {number}" in others for number in teams.members)
    )
    made, taken = {group.idnumber: group for group in found}, {group.name for group in found}
    new: list[dict[str, Any]] = []
    renamed = []
    for key, number in numbers.items():
        if number not in teams.removed:
            own = made.get(key)
            wanted = teams.names.get(number, f"{teams.remote} {number}")
            name = unused_name(wanted, (taken - {own and own.name}).__contains__)
            taken.add(name)
            if own is None:
                fields = {"name": name, "idnumber": key, "description": ""}
                new.append({"courseid": service.course_id, **fields})
            elif own.name != name:
                renamed.append({"id": own.id, "name": name})
    for some in chunks(renamed, _AT_ONCE):
        service.try_call(RENAME, object, groups=some)
    for some in chunks(new, _AT_ONCE):
        found += service.call(CREATE, list[Group], groups=some)
    ours = {group.id: numbers[key] for group in found if (key := group.idnumber or "") in numbers}
    teams.groups |= {number: pk for pk, number in ours.items()}
    return ours


def _members(service: Service, group_ids: Collection[int]) -> list[Members]:
    if (listed := service.try_call(MEMBERS, list[Members], groupids=[*group_ids])) is not None:
        return listed
    everyone = _participants(service, "groups")
    return [
        Members(pk, [each.id for each in everyone if any(group.id == pk for group in each.groups)])
        for pk in group_ids
    ]


def _add(service: Service, members: list[dict[str, Any]]) -> list[int]:
    """Add members, and return those who have left the course. One of those undoes a request."""
    try:
        service.call(ADD, object, members=members)
    except MoodleError as error:
        if error.code not in ("invalidparameter", "invaliduser", "invalidrecord"):
            raise
        if len(members) == 1:
            return [members[0]["userid"]]
        half = len(members) // 2
        return _add(service, members[:half]) + _add(service, members[half:])
    return []
