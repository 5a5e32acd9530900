"""Find the account that an activity key stands for, among a course's own people only."""

from collections import defaultdict
from collections.abc import Collection
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from django.contrib.auth import get_user_model
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from phrasemine_app.formats.activity.events import MOODLE_USER
from phrasemine_app.models import Course, CourseLink, Role
from phrasemine_app.models.bulk import chunks, filter_in
from phrasemine_app.services import access

_FEW = 500
_LMS_NAME, _LMS_EMAIL = "phrasemine_identity__username", "phrasemine_identity__email"
_SUBJECT, _PLATFORM = "phrasemine_identity__subject", "phrasemine_identity__platform"


class Account(NamedTuple):
    user: Any
    role: Role | None
    """None for one who has left the course."""


def users() -> QuerySet[Any]:
    return get_user_model()._default_manager.select_related("phrasemine_identity")


def keys_of(user: Any, course: Course) -> set[str]:
    """List in lower case the keys that may stand for an account. `find` says which do."""
    person = access.person(user, course)
    keys = [person.key, person.username, person.email]
    if launched := getattr(user, "phrasemine_identity", None):
        keys += [launched.subject, MOODLE_USER + launched.subject]
    return {key.lower() for key in keys if key}


def find(course: Course, keys: Collection[str], known: Collection[Any] = ()) -> dict[str, Account]:
    """Match each key that is the user name, e-mail address or LMS id of just one member.

    Letter case counts only to tell two members apart. One who has left is found if no member is.
    `known` has the ids of more accounts to consider, since a host's policy cannot list its members.
    """
    if not keys:
        return {}
    indexes: list[dict[str, set[Any]]] = [defaultdict(set) for _ in range(5)]
    launched, exact, caseless, addressed, by_subject = indexes
    # An id means something only in the LMS that the course belongs to.
    own_lms = set(
        CourseLink.objects.filter(course=course).values_list("deployment__platform", flat=True)
    )
    for pk, lms, username, subject, lms_name, lms_email, *email in _names(course, keys, known):
        for index, name in (
            (by_subject, subject if lms in own_lms else ""),
            (launched, lms_name),
            (exact, str(username)),
            (caseless, str(username).lower()),
            (caseless, (lms_name or "").lower()),
            *((addressed, (address or "").lower()) for address in (lms_email, *email)),
        ):
            if name:
                index[name].add(pk)
    matches = {
        key: [
            launched[key],
            exact[key],
            caseless[key.lower()],
            addressed[key.lower()],
            by_subject[key.removeprefix(MOODLE_USER)],
        ]
        for key in keys
    }
    found = users().in_bulk({pk for tiers in matches.values() for tier in tiers for pk in tier})
    roles = access.roles(course, found.values())
    members = {pk for pk, role in roles.items() if role}
    learners = course.learners.values_list("user", flat=True)
    former = set(filter_in(learners, user__in=found.keys() - members))
    accounts = {}
    for key, tiers in matches.items():
        choices = (tier & among for among in (members, former) for tier in tiers)
        best = next(filter(None, choices), set())
        if len(best) == 1:
            [pk] = best
            accounts[key] = Account(found[pk], roles[pk])
    return accounts


def _names(course: Course, keys: Collection[str], known: Collection[Any]) -> set[tuple[Any, ...]]:
    """The id, the platform and the names of each account that may be meant."""
    model = get_user_model()
    emails = [f.name for f in model._meta.fields if f.name == model.get_email_field_name()]
    columns = [model.USERNAME_FIELD, _SUBJECT, _LMS_NAME, _LMS_EMAIL, *emails]
    lowered = {key.removeprefix(MOODLE_USER).lower() for key in keys} | set(map(str.lower, keys))
    candidates = users()
    # SQLite lowers no letter outside ASCII, so other keys are compared with the whole class here.
    if len(keys) <= _FEW and all(map(str.isascii, keys)):
        aliases = {f"lowered_{at}": Lower(column) for at, column in enumerate(columns)}
        either = reduce(or_, (Q((f"{alias}__in", lowered)) for alias in aliases))
        candidates = candidates.alias(**aliases).filter(either)
    queries = [
        candidates.filter(pk__in=course.memberships.values("user")),
        candidates.filter(pk__in=course.learners.values("user")),
    ]
    queries += [users().filter(pk__in=some) for some in chunks(known)]
    queries += [
        users().filter(Q((f"{columns[0]}__in", some))) for some in chunks({*keys, *lowered})
    ]
    return {row for query in queries for row in query.values_list("pk", _PLATFORM, *columns)}
