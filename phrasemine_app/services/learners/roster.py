"""Match people, with accounts or without, to a course's learners."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from phrasemine_app.formats.activity.events import MOODLE_USER, Person
from phrasemine_app.models import (
    Activity,
    Course,
    CourseLink,
    Group,
    Interest,
    Learner,
    Membership,
    Role,
    SearchTally,
)
from phrasemine_app.models.bulk import chunks, filter_in
from phrasemine_app.models.fields import storable
from phrasemine_app.models.learners import NAME_LENGTH
from phrasemine_app.services import access
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.learners import accounts, schedule

_DETAILS = ("name", "username", "email")


def own_learner(viewer: Viewer) -> Learner | None:
    """Get or create the viewer's `Learner`. Staff have none."""
    if not viewer.learns:
        return None
    if found := viewer.own_learner().first():
        return found
    return _of_accounts(viewer.course, [viewer.user])[getattr(viewer.user, "pk", None)]


def own_rows(viewer: Viewer) -> list[Learner]:
    """List the viewer's `Learner`, then any that `gather` would merge into it. It only reads."""
    if not viewer.learns:
        return []
    unlinked_rows = _unlinked(viewer.course, [viewer.user])
    return [*viewer.own_learner(), *unlinked_rows[getattr(viewer.user, "pk", None)]]


def gather(learner: Learner) -> None:
    """Merge into a learner the rows that came under their account's other names."""
    if learner.user:
        _of_accounts(learner.course, [learner.user])


def learners_of_account(user: Any) -> list[Learner]:
    """List an account's learners in every course, merged with what came under its names."""
    # Keys are indexed by course, so naming every course spares a scan of every learner.
    name = str(user.get_username())
    named = Learner.objects.filter(course__in=Course.objects.all(), key__in=[name, name.lower()])
    courses = {
        *named.filter(course__in=access.courses_for(user)).values_list("course", flat=True),
        *user.phrasemine_learners.values_list("course", flat=True),
        *user.phrasemine_memberships.filter(role=Role.LEARNER).values_list("course", flat=True),
    }
    return [_of_accounts(c, [user])[user.pk] for c in Course.objects.filter(pk__in=courses)]


def find(course: Course, keys: list[str]) -> dict[str, Learner]:
    """Find the learners that these keys stand for, as they would in activity."""
    ids = {key: account.user.pk for key, account in accounts.find(course, keys).items()}
    linked = _by_account(course, ids.values())
    return _by_key(course, keys) | {key: linked[pk] for key, pk in ids.items() if pk in linked}


def recording_learner(viewer: Viewer) -> Learner | None:
    """Lock and return the viewer's `Learner`, unless they are staff or have opted out."""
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
    """Copy the details that an account's LMS now gives to its learner in each course."""
    for learner in user.phrasemine_learners.filter(opted_out=False).select_related("course"):
        told = access.person(user, learner.course)
        for detail in _DETAILS:
            setattr(learner, detail, getattr(told, detail) or getattr(learner, detail))
        learner.save(update_fields=_DETAILS)
        _of_accounts(learner.course, [user])


def add_enrolled(memberships: Iterable[Membership]) -> None:
    """Give each new member a `Learner`, so that they are listed before they do anything.

    Staff and observers get none, and lose any that a log has made of them.
    """
    by_course = defaultdict(list)
    for membership in memberships:
        by_course[membership.course_id].append(membership.user_id)
    for course in Course.objects.in_bulk(by_course).values():
        for some in chunks(by_course[course.pk]):
            members = course.memberships.filter(user__in=some)
            others = accounts.users().filter(
                pk__in=members.exclude(role=Role.LEARNER).values("user")
            )
            for rows in _unlinked(course, list(others)).values():
                for row in rows:
                    delete(row)
            learning = members.filter(role=Role.LEARNER).values("user")
            if users := list(accounts.users().filter(pk__in=learning)):
                _of_accounts(course, users)
                # Whoever comes back was left out of any regrouping while they were away.
                idle = course.learners.filter(user__in=learning, active=False)
                back = idle.filter(_has(Activity) | _has(Interest))
                schedule.changed(course.pk, list(back.values_list("pk", flat=True)))


def leave_out_strangers(course: Course) -> None:
    """Stop counting those whom Moodle's log names and the roster does not, such as its admins."""
    strangers = course.learners.filter(user=None, enrolled=False, key__startswith=MOODLE_USER)
    if strangers.update(enrolled=True):
        schedule.start_afresh(course.pk)


def forget(learner: Learner) -> None:
    """Clear the sums in which a learner has a part that could be told from others'."""
    Group.objects.filter(pk=learner.group_id or 0).update(favourites=[], evidence=[])
    # No row says whose they are, so all go that too few have asked.
    SearchTally.objects.filter(course=learner.course_id, text="").delete()


def delete(learner: Learner) -> None:
    """Delete a learner, and what the groups have kept of their reading."""
    forget(learner)
    learner.delete()
    schedule.start_afresh(learner.course_id)


def learners_of(
    course: Course, people: Collection[Person], *, simulated: bool = False
) -> dict[str, Learner | None]:
    """Get or create each person's learner, by key. Staff, and those who left, get None."""
    named = {person.key: person for person in people}
    theirs = {} if simulated else accounts.find(course, named)
    learning = {key: user for key, (user, role) in theirs.items() if role == Role.LEARNER}
    mine = _of_accounts(course, list({user.pk: user for user in learning.values()}.values()))
    others = [key for key in named if key not in theirs]
    found = _by_key(course, others)
    new = [Learner(course=course, key=key, simulated=simulated) for key in others]
    _create(_described(each, named[each.key]) for each in new if each.key not in found)
    found |= _by_key(course, [key for key in others if key not in found])
    if new and CourseLink.objects.filter(course=course, synced__isnull=False).exists():
        leave_out_strangers(course)
    found |= {key: mine[user.pk] for key, user in learning.items()}
    for key, learner in found.items():
        before = [getattr(learner, detail) for detail in _DETAILS]
        _described(learner, _without_id(named[key], learning.get(key)))
        if before != [getattr(learner, detail) for detail in _DETAILS]:
            learner.save(update_fields=_DETAILS)
    return {key: found.get(key) for key in named}


def _without_id(person: Person, user: Any) -> Person:
    """Blank a user name that turns out to be the account's id in its LMS."""
    launched = getattr(user, "phrasemine_identity", None)
    return (
        person._replace(username="") if launched and person.username == launched.subject else person
    )


def _described(learner: Learner, person: Person) -> Learner:
    """Fill in a learner's missing details from a person's."""
    for detail in () if learner.opted_out else _DETAILS:
        if not getattr(learner, detail):
            setattr(learner, detail, storable(getattr(person, detail))[:NAME_LENGTH])
    return learner


@transaction.atomic
def _of_accounts(course: Course, users: list[Any]) -> dict[Any, Learner]:
    """Get or create a learner for each account, and merge in what came under its names."""
    people = {user.pk: access.person(user, course) for user in users}
    unlinked_rows, found = _unlinked(course, users), _by_account(course, people)
    taken = _by_key(course, (person.key for pk, person in people.items() if pk not in found))
    new = []
    for user in users:
        pk, person = user.pk, people[user.pk]
        if pk not in found and unlinked_rows[pk]:
            found[pk] = row = unlinked_rows[pk].pop()
            reported = _without_id(Person(row.key, row.name, row.username, row.email), user)
            row.user_id, row.name, row.username, row.email = pk, "", "", ""
            _described(_described(row, person), reported).save(update_fields=["user", *_DETAILS])
        elif pk not in found:
            key = person.key[:NAME_LENGTH]
            key = f"{key[:200]}~{secrets.token_hex(4)}" if key in taken else key
            new.append(_described(Learner(course=course, key=key, user_id=pk), person))
        for duplicate in unlinked_rows[pk]:
            _absorb(found[pk], duplicate)
    _create(new)
    found |= _by_account(course, [learner.user_id for learner in new])
    for some in chunks(pk for pk, learner in found.items() if not learner.enrolled):
        members = course.memberships.filter(user__in=some).values("user")
        course.learners.filter(user__in=members, enrolled=False).update(enrolled=True)
    return found


def _unlinked(course: Course, users: list[Any]) -> defaultdict[Any, list[Learner]]:
    """Find, by account, the learners under these accounts' keys that are not linked to it yet."""
    names = {key for user in users for key in accounts.keys_of(user, course)}
    unlinked = course.learners.filter(user=None, simulated=False).values_list("key", flat=True)
    rows = _by_key(course, [key for key in unlinked if key.lower() in names] if names else ())
    unlinked_rows, ids = defaultdict(list), {user.pk for user in users}
    for key, account in accounts.find(course, rows, known=ids).items():
        if account.user.pk in ids:
            unlinked_rows[account.user.pk].append(rows[key])
    return unlinked_rows


def _has(model: type[Activity | Interest]) -> Exists:
    return Exists(model._default_manager.filter(learner=OuterRef("pk")))


def _absorb(learner: Learner, duplicate: Learner) -> None:
    if duplicate.silences:
        learner.refresh_from_db(from_queryset=Learner.objects.select_for_update())
        if duplicate.opted_out:
            duplicate.silences[-1][1] = timezone.now().timestamp()
        learner.silences = duplicate.silences + learner.silences
        learner.save(update_fields=["silences"])
    if not learner.opted_out:
        heard = duplicate.activity.all()
        for span in learner.silences:
            heard = heard.exclude(day__range=[Activity.day_of(moment) for moment in span])
        events = heard.values("resource_id", "kind", "day", "received")
        moved = [Activity(learner=learner, **event) for event in events]
        Activity.objects.bulk_create(moved, ignore_conflicts=True)
        joined = list(learner.team_memberships.values_list("team_set", flat=True))
        duplicate.team_memberships.exclude(team_set__in=joined).update(learner=learner)
    delete(duplicate)


def _create(learners: Iterable[Learner]) -> None:
    Learner.objects.bulk_create(learners, batch_size=1000, ignore_conflicts=True)


def _by_key(course: Course, keys: Iterable[str]) -> dict[str, Learner]:
    return {row.key: row for row in filter_in(course.learners.defer("shares"), key__in=keys)}


def _by_account(course: Course, ids: Iterable[Any]) -> dict[Any, Learner]:
    return {row.user_id: row for row in filter_in(course.learners.defer("shares"), user__in=ids)}
