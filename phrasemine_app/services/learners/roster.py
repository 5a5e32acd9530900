"""Match people, with accounts or without, to a course's learners."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.contrib.auth import get_user_model
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower
from django.utils import timezone

from phrasemine_app.formats.events import Person
from phrasemine_app.models import Activity, Course, Identity, Interest, Learner, Membership, Role
from phrasemine_app.models.bulk import chunks
from phrasemine_app.models.learners import NAME_LENGTH
from phrasemine_app.services import access
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.courses import accounts_named
from phrasemine_app.services.keys import storable
from phrasemine_app.services.learners import schedule

_DETAILS = ("name", "username", "email")


def own_learner(viewer: Viewer) -> Learner | None:
    """The viewer as a learner, made if need be. Staff have none."""
    if not viewer.learns:
        return None
    if found := viewer.own_learner().first():
        return found
    return _of_accounts(viewer.course, [viewer.user])[getattr(viewer.user, "pk", None)]


def own_rows(viewer: Viewer) -> list[Learner]:
    """The viewer's row and then any that `gather` would take into it. It writes nothing."""
    if not viewer.learns:
        return []
    person = access.person(viewer.user, viewer.course)
    strays = _strays(viewer.course, [person])
    return [*viewer.own_learner(), *strays[getattr(viewer.user, "pk", None)]]


def gather(learner: Learner) -> None:
    """Take in whatever has come under the other names that their account now has."""
    if learner.user:
        _of_accounts(learner.course, [learner.user])


def learners_of_account(user: Any) -> list[Learner]:
    """In every course, with what came under its names before it was known."""
    # Keys are indexed by course, so naming every course spares a scan of every learner.
    named = Learner.objects.filter(course__in=Course.objects.all(), key=user.get_username())
    courses = {
        *named.values_list("course", flat=True),
        *user.phrasemine_learners.values_list("course", flat=True),
        *user.phrasemine_memberships.filter(role=Role.LEARNER).values_list("course", flat=True),
    }
    return [_of_accounts(c, [user])[user.pk] for c in Course.objects.filter(pk__in=courses)]


def find(course: Course, keys: list[str]) -> dict[str, Learner]:
    """Those of these keys that stand for a learner, as they would in activity."""
    accounts = _accounts(course, keys)
    linked = _by_account(course, [user.pk for user in accounts.values()])
    return _by_key(course, keys) | {k: linked[u.pk] for k, u in accounts.items() if u.pk in linked}


def recording_learner(viewer: Viewer) -> Learner | None:
    """The viewer's row, locked for a change, unless they are staff or have opted out."""
    if learner := own_learner(viewer):
        return Learner.objects.select_for_update().filter(pk=learner.pk, opted_out=False).first()
    return None


def describe_from_account(learner: Learner) -> Learner:
    return (
        _described(learner, access.person(learner.user, learner.course))
        if learner.user
        else learner
    )


def redescribe(user: Any) -> None:
    """Take up what the account's LMS now says of it, in each of its courses."""
    for learner in user.phrasemine_learners.filter(opted_out=False).select_related("course"):
        told = access.person(user, learner.course)
        for detail in _DETAILS:
            setattr(learner, detail, getattr(told, detail) or getattr(learner, detail))
        learner.save(update_fields=_DETAILS)
        _of_accounts(learner.course, [user])


def add_enrolled(memberships: Iterable[Membership]) -> None:
    """Give each a row, so that they are listed before they do anything."""
    by_course = defaultdict(list)
    for membership in memberships:
        by_course[membership.course_id].append(membership.user_id)
    for course in Course.objects.in_bulk(by_course).values():
        for some in chunks(by_course[course.pk]):
            learning = course.memberships.filter(user__in=some, role=Role.LEARNER).values("user")
            if users := list(_users().filter(pk__in=learning)):
                _of_accounts(course, users)
                # Whoever comes back was left out of any regrouping while they were away.
                idle = course.learners.filter(user__in=learning, active=False)
                back = idle.filter(_has(Activity) | _has(Interest))
                schedule.changed(course.pk, list(back.values_list("pk", flat=True)))


def learners_of(
    course: Course, people: Collection[Person], *, simulated: bool = False
) -> dict[str, Learner | None]:
    """Each person's learner by their key, made if need be. Staff get None.

    A key is an account's if it is its user name, or the e-mail address of one member of the course.
    """
    named = {person.key: person for person in people}
    accounts = {} if simulated else _accounts(course, list(named))
    staff = access.teaching(course, accounts.values())
    learning = {key: user for key, user in accounts.items() if user.pk not in staff}
    mine = _of_accounts(course, list({user.pk: user for user in learning.values()}.values()))
    others = [key for key in named if key not in accounts]
    found = _by_key(course, others)
    new = [Learner(course=course, key=key, simulated=simulated) for key in others]
    _create(_described(each, named[each.key]) for each in new if each.key not in found)
    found |= _by_key(course, [key for key in others if key not in found])
    found |= {key: mine[user.pk] for key, user in learning.items()}
    for key, learner in found.items():
        before = [getattr(learner, detail) for detail in _DETAILS]
        _described(learner, named[key])
        if before != [getattr(learner, detail) for detail in _DETAILS]:
            learner.save(update_fields=_DETAILS)
    return {key: found.get(key) for key in named}


def _described(learner: Learner, person: Person) -> Learner:
    """Fill in what is not known yet."""
    for detail in () if learner.opted_out else _DETAILS:
        if not getattr(learner, detail):
            setattr(learner, detail, storable(getattr(person, detail))[:NAME_LENGTH])
    return learner


def _accounts(course: Course, keys: list[str]) -> dict[str, Any]:
    members = _users().filter(pk__in=course.memberships.values("user"))
    named = accounts_named(keys, members) | _launched(course, keys)
    ids = {key: pks[0] for key, pks in named.items() if len(pks) == 1}
    users = _users().in_bulk(set(ids.values()))
    return {key: users[pk] for key, pk in ids.items() if pk in users}


def _launched(course: Course, keys: list[str]) -> dict[str, list[Any]]:
    """For each key that has any, the members from LTI whom their LMS knows by it."""
    found = defaultdict(set)
    theirs = Identity.objects.filter(user__phrasemine_memberships__course=course)
    for some in chunks(keys):
        lowered = [key.lower() for key in some]
        either = Q(username__in=some) | Q(lowered__in=lowered)
        rows = theirs.annotate(lowered=Lower("email")).filter(either)
        for username, email, pk in rows.values_list("username", "lowered", "user"):
            found[username].add(pk)
            found[email].add(pk)
    return {key: list(pks) for key in keys if key and (pks := found[key] | found[key.lower()])}


def _users() -> QuerySet[Any]:
    return get_user_model()._default_manager.select_related("phrasemine_identity")


@transaction.atomic
def _of_accounts(course: Course, users: list[Any]) -> dict[Any, Learner]:
    """By account. What arrived under an account's name before it was known becomes its own."""
    people = {user.pk: access.person(user, course) for user in users}
    strays, found = _strays(course, people.values()), _by_account(course, people)
    taken = _by_key(course, (person.key for pk, person in people.items() if pk not in found))
    new = []
    for pk, person in people.items():
        if pk not in found and strays[pk]:
            found[pk] = strays[pk].pop()
            found[pk].user_id = pk
            _described(found[pk], person).save(update_fields=["user", *_DETAILS])
        elif pk not in found:
            key = person.key[:NAME_LENGTH]
            key = f"{key[:200]}~{secrets.token_hex(4)}" if key in taken else key
            new.append(_described(Learner(course=course, key=key, user_id=pk), person))
        for stray in strays[pk]:
            _absorb(found[pk], stray)
    _create(new)
    found |= _by_account(course, [learner.user_id for learner in new])
    for some in chunks(pk for pk, learner in found.items() if not learner.enrolled):
        members = course.memberships.filter(user__in=some).values("user")
        course.learners.filter(user__in=members, enrolled=False).update(enrolled=True)
    return found


def _strays(course: Course, people: Collection[Person]) -> defaultdict[Any, list[Learner]]:
    """By account, the rows under these people's names that are not linked to it yet."""
    unlinked = course.learners.filter(user=None, simulated=False)
    rows: dict[str, Learner] = {}
    for some in chunks(people, 2000) if unlinked.exists() else ():
        names = {name for person in some for name in (person.key, person.username)}
        addresses = [person.email.lower() for person in some if person.email]
        rows |= {row.key: row for row in unlinked.filter(key__in=names)}
        by_address = unlinked.annotate(lowered=Lower("key")).filter(lowered__in=addresses)
        rows |= {row.key: row for row in by_address}
    strays = defaultdict(list)
    for key, user in _accounts(course, list(rows)).items():
        strays[user.pk].append(rows[key])
    return strays


def _has(model: type[Activity | Interest]) -> Exists:
    return Exists(model._default_manager.filter(learner=OuterRef("pk")))


def _absorb(learner: Learner, stray: Learner) -> None:
    if stray.silences:
        learner.refresh_from_db(from_queryset=Learner.objects.select_for_update())
        if stray.opted_out:
            stray.silences[-1][1] = timezone.now().timestamp()
        learner.silences = stray.silences + learner.silences
        learner.save(update_fields=["silences"])
    if not learner.opted_out:
        heard = stray.activity.all()
        for span in learner.silences:
            heard = heard.exclude(day__range=[Activity.day_of(moment) for moment in span])
        events = heard.values("resource_id", "kind", "day", "received")
        moved = [Activity(learner=learner, **event) for event in events]
        Activity.objects.bulk_create(moved, ignore_conflicts=True)
    stray.seats.exclude(team_set__in=list(learner.seats.values_list("team_set", flat=True))).update(
        learner=learner
    )
    stray.delete()
    schedule.start_afresh(learner.course_id)


def _create(learners: Iterable[Learner]) -> None:
    Learner.objects.bulk_create(learners, batch_size=1000, ignore_conflicts=True)


def _by_key(course: Course, keys: Iterable[str]) -> dict[str, Learner]:
    rows = course.learners.defer("shares")
    return {row.key: row for some in chunks(keys) for row in rows.filter(key__in=some)}


def _by_account(course: Course, ids: Iterable[Any]) -> dict[Any, Learner]:
    rows = course.learners.defer("shares")
    return {row.user_id: row for some in chunks(ids) for row in rows.filter(user__in=some)}
