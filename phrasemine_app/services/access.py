"""Who may see what. Every caller starts from these querysets."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, wraps
from hashlib import sha256
from typing import Any, Concatenate, ParamSpec, TypeVar

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import (
    Case,
    Count,
    Exists,
    F,
    OuterRef,
    PositiveIntegerField,
    Prefetch,
    Q,
    QuerySet,
    When,
)
from django.utils import timezone
from django.utils.module_loading import import_string

from phrasemine_app.conf import options
from phrasemine_app.formats.activity.events import Person
from phrasemine_app.models import (
    Concept,
    Correction,
    Course,
    CourseLink,
    Definition,
    Group,
    Illustration,
    Learner,
    Membership,
    Mention,
    Overlap,
    Placement,
    Resource,
    Revision,
    Role,
    SearchTally,
    TeamSet,
    Term,
    Topic,
    Upload,
)
from phrasemine_app.models.bulk import chunks
from phrasemine_app.services.prepared import prepared, unprepared

P = ParamSpec("P")
T = TypeVar("T")
User = AbstractBaseUser | AnonymousUser

TOPIC_ORDER = ("position", "number")
"""The order of topics wherever they are listed, which is the order taught."""


class Policy:
    """Decides roles from memberships. A host may name its own subclass in `ACCESS_POLICY`.

    It is asked only about active, signed-in users, and superusers are staff whatever it says.
    """

    _expected: Mapping[tuple[int, Any], str | None] = {}
    """Roles by course and user."""

    def courses(self, user: Any) -> QuerySet[Course]:
        """The courses in which `role` gives the user one."""
        return Course.objects.filter(memberships__user=user)

    def role(self, user: Any, course: Course) -> Role | None:
        if (course.pk, user.pk) not in self._expected:
            self.expect([user], course)
        role = self._expected[course.pk, user.pk]
        return Role(role) if role else None

    def expect(self, users: Collection[Any], course: Course) -> None:
        """Look up these users' roles in one go, since `role` is about to be asked of each."""
        ids = chunks(user.pk for user in users)
        roles = dict(row for some in ids for row in _memberships(course.pk, some))
        self._expected = {(course.pk, user.pk): roles.get(user.pk) for user in users}

    def granted(self, user: Any, course: Course) -> QuerySet[Resource] | None:
        """The restricted resources that this learner may see, if any."""
        return None

    def may_create_course(self, user: Any) -> bool:
        return bool(getattr(user, "is_staff", False))

    def lms_username(self, user: Any, course: Course) -> str:
        """What the LMS's group files call this learner, or "" if that is not known."""
        launched = getattr(user, "phrasemine_identity", None)
        return str(launched.username if launched else user.get_username())


def courses_for(user: User) -> QuerySet[Course]:
    if not _signed_in(user):
        return Course.objects.none()
    return Course.objects.all() if _is_superuser(user) else _policy().courses(user)


def may_create_course(user: User) -> bool:
    return _signed_in(user) and (_is_superuser(user) or _policy().may_create_course(user))


def viewer_for(user: User, course: Course, *, as_learner: bool = False) -> "Viewer | None":
    """Return the user's view of a course, or None for an outsider. Staff may take a learner's."""
    if not _signed_in(user):
        return None
    role = Role.INSTRUCTOR if _is_superuser(user) else _policy().role(user, course)
    if role is None:
        return None
    teaches = role == Role.INSTRUCTOR
    return Viewer(course, user, teaches and not as_learner, teaches, role == Role.OBSERVER)


def roles(course: Course, users: Collection[Any]) -> dict[Any, Role | None]:
    """Each account's role in the course, by its id. An outsider has None."""
    policy = _policy()
    policy.expect(users, course)
    return {u.pk: Role.INSTRUCTOR if _is_superuser(u) else policy.role(u, course) for u in users}


def person(user: Any, course: Course) -> Person:
    """Describe an account as instructors and their LMS know it."""
    name = user.get_full_name() if hasattr(user, "get_full_name") else ""
    email = getattr(user, user.get_email_field_name(), None) or ""
    if launched := getattr(user, "phrasemine_identity", None):
        name, email = launched.name, launched.email
    return Person(str(user.get_username()), name, _policy().lms_username(user, course), email)


@dataclass(frozen=True)
class Viewer:
    """One course as one person may see it. `Viewer(course)` is what every learner sees."""

    course: Course
    user: User | None = None
    is_staff: bool = False
    """Sees drafts, restricted resources and hidden topics, and may change the course."""
    teaches: bool = False
    """Is staff, even while viewing as a learner."""
    observes: bool = False
    edition: str = ""
    """The course's, as a request that only reads found it. With none, `caching` keeps nothing."""

    @cached_property
    def audience(self) -> tuple[int, bytes]:
        """What is equal for learners who may see the same resources, and for no others."""
        return self.audience_now()

    def audience_now(self) -> tuple[int, bytes]:
        granted = () if self._granted is None else self._granted.values_list("pk", flat=True)
        seen = sorted(granted), self.lapsed is None
        return self.course.pk, sha256(repr(seen).encode()).digest()

    def resources(self) -> QuerySet[Resource]:
        """The resources that the viewer may see, with their typed bodies deferred."""
        resources = Resource.objects.filter(course=self.course).defer("body")
        return resources.filter(self._visible())

    def mined(self) -> QuerySet[Resource]:
        """The `resources` that have a placement, to be found by the indexes of placements.

        The course is named only once. Until PostgreSQL has analysed a new course it expects a
        single row of it in each table, and would compare every row of one with all of the other.
        """
        resources = Resource.objects.filter(placement__course=self.course).defer("body")
        return resources.filter(self._visible())

    def withheld_ids(self) -> list[int]:
        """List the resources that `resources` leaves out, without reading those that it has."""
        if self.is_staff:
            return []
        # Spelled with `in`, which lets SQLite go straight to them by the index on state.
        rows = Resource.objects.filter(course=self.course, state__in=Resource.State.values)
        drafts = rows.filter(published__in=[False])
        restricted = rows.filter(published__in=[True], restricted__in=[True])
        if self._granted is not None:
            restricted = restricted.exclude(pk__in=self._granted.values("pk"))
        others = [restricted.values("pk"), *([self._copies().values("pk")] if self.lapsed else [])]
        return list(drafts.values_list("pk", flat=True).union(*others, all=True))

    @cached_property
    def lapsed(self) -> CourseLink | None:
        """The course's LMS, if this learner is not to be shown what was copied from there.

        That is so after a day with no good sync, and while the LMS hides the whole course. They
        then get `links` in place of the copies, and no topic or term, since those quote the copies.
        """
        if self.is_staff or self.user is None or not self.course.copies_have_expired:
            return None
        links = CourseLink.objects.filter(course=self.course, following__stopped=False)
        return links.select_related("following").first()

    def links(self) -> QuerySet[Resource]:
        """The copies that have `lapsed`, in order. Only their titles and sections may be shown."""
        if not self.lapsed or self.lapsed.following.closed:
            return Resource.objects.none()
        return self._copies().filter(self._allowed()).defer("body").order_by("position", "pk")

    def illustrations(self) -> QuerySet[Illustration]:
        """The pictures of the visible resources, less those that their source locks."""
        rows = Illustration.objects.filter(resource__course=self.course, waiting=False)
        if self.is_staff:
            return rows
        now = timezone.now()
        opened = rows.filter(Q(held=False) | Q(opens__lte=now)).exclude(closes__lte=now)
        # A book's chapter may be published while the book is not.
        parts = self.resources().filter(part_of=OuterRef("resource"))
        return opened.filter(self._visible("resource__") | Exists(parts))

    def placements(self) -> QuerySet[Placement]:
        """The placements of visible, published resources, each with its resource."""
        # An unpublished resource keeps its placement until a worker has seen the change.
        mined = Placement.objects.filter(course=self.course, resource__published=True)
        placements = mined.filter(self._visible("resource__"))
        return placements.select_related("resource").defer("resource__body")

    def topics(self) -> QuerySet[Topic]:
        """The visible topics in the order taught, with this viewer's `count` and `own_count`."""
        topics = Topic.objects.filter(course=self.course, retired=False).order_by(*TOPIC_ORDER)
        if self.is_staff:
            return topics.annotate(count=F("staff_size"), own_count=F("staff_own_size"))
        topics = topics.none() if self.lapsed else topics
        if any(extra := self._granted_counts):
            below, own = extra
            shown = topics.filter(Q(size__gt=0) | Q(pk__in=list(below)), concealed=False)
            return shown.annotate(count=_plus("size", below), own_count=_plus("own_size", own))
        shown = topics.filter(concealed=False, size__gt=0)
        return shown.annotate(count=F("size"), own_count=F("own_size"))

    def topic_at(self, address: str) -> Topic | None:
        """The topic at an address or, if that one has retired, its successor."""
        for topic in _topic_at(self, address):
            return topic
        retired = Topic.objects.filter(course=self.course, address=address, retired=True)
        return self.topics().filter(pk__in=retired.values("successor")).first()

    def is_retired(self, address: str) -> bool:
        """Whether the address once led to a topic, so that it can redirect to the course."""
        return Topic.objects.filter(course=self.course, address=address, retired=True).exists()

    def ancestors(self, topic: Topic) -> list[Topic]:
        """The visible topics above a topic, from the top down."""
        return sorted(self.topics().filter(pk__in=topic.ancestor_ids), key=lambda t: len(t.path))

    def members(self, topic: Topic | int, *, central: bool = False) -> QuerySet[Placement]:
        """The placements whose home is this topic, as taught or else the most central first."""
        first = "-centrality" if central else "resource__position"
        return self.placements().filter(topic=topic).order_by(first, "pk")

    def overlapping(self, topic: Topic | int) -> QuerySet[Resource]:
        """The resources that belong in this topic too, though their home is another."""
        also = self.overlaps().filter(topic=topic).values("resource")
        return self._published().filter(pk__in=also).order_by("position", "pk")

    def overlaps(self) -> QuerySet[Overlap]:
        """The overlaps in the course. Learners see none for a resource whose home is hidden."""
        rows = Overlap.objects.filter(topic__course=self.course)
        return rows if self.is_staff else rows.exclude(resource__placement__topic__concealed=True)

    def unplaced(self) -> QuerySet[Placement]:
        return self.placements().filter(topic=None).order_by("pk")

    def related(self, placement: Placement) -> list[Resource]:
        """The visible resources that are most like a placed one, nearest first."""
        found = {each.pk: each for each in _published_among(self, placement.related)}
        return [found[pk] for pk in placement.related if pk in found]

    def concepts(self) -> QuerySet[Concept]:
        rows = Concept.objects.filter(course=self.course).select_related("topic").order_by("number")
        return rows.none() if self.lapsed else rows

    def terms(self) -> QuerySet[Term]:
        rows = Term.objects.filter(course=self.course).exclude(text="").order_by("number")
        return rows.none() if self.lapsed else rows

    def mentions(self) -> QuerySet[Mention]:
        """The uses of `terms`, and of other courses' too: filter them by resource or by concept."""
        rows = Mention.objects.exclude(term__text="")
        return rows.none() if self.lapsed else rows

    def definitions(self) -> QuerySet[Definition]:
        """The definitions in the visible, published resources."""
        rows = Definition.objects.filter(course=self.course, resource__published=True)
        return rows.filter(self._visible("resource__"))

    def concepts_with_terms(self) -> QuerySet[Concept]:
        """The concepts, each with `terms.all()` holding only the terms that may be shown."""
        return self.concepts().prefetch_related(Prefetch("terms", self.terms()))

    def corrections(self) -> QuerySet[Correction]:
        in_force = Correction.objects.filter(course=self.course, undone=False)
        return in_force if self.is_staff else in_force.none()

    def revisions(self) -> QuerySet[Revision]:
        """The revisions, for staff only: those that wait for review, then the latest first."""
        rows = Revision.objects.filter(resource__course=self.course).defer("body")
        return rows.order_by("-waiting", "-created", "-pk") if self.is_staff else rows.none()

    def uploads(self) -> QuerySet[Upload]:
        sent = Upload.objects.filter(course=self.course)
        return sent if self.is_staff else sent.none()

    @property
    def learns(self) -> bool:
        """Whether the viewer's activity is recorded, unlike that of staff and observers."""
        return self.user is not None and not (self.teaches or self.is_staff or self.observes)

    def own_learner(self) -> QuerySet[Learner]:
        """The viewer's own row, which is the only one that a learner may see."""
        rows = Learner.objects.filter(course=self.course)
        return rows.filter(user=self._user_id) if self.learns else rows.none()

    def learners(self) -> QuerySet[Learner]:
        """The learners by name, for staff only, less those who opted out, left or now teach."""
        member = Membership.objects.filter(course=self.course, user=OuterRef("user"))
        present = Q(enrolled=False) | Exists(member.filter(role=Role.LEARNER))
        rows = Learner.objects.filter(present, course=self.course, opted_out=False)
        rows = rows.exclude(Exists(member.filter(role=Role.INSTRUCTOR)))
        if not self.is_staff:
            return rows.none()
        return rows.exclude(user__in=self._departed).order_by("name", "key")

    def groups(self) -> QuerySet[Group]:
        rows = Group.objects.filter(course=self.course).order_by("number")
        return rows if self.is_staff else rows.none()

    def searches(self) -> QuerySet[SearchTally]:
        """The queries that enough learners have asked, for staff only, the commonest first."""
        rows = SearchTally.objects.filter(course=self.course).exclude(text="")
        return rows.order_by("-searches", "text") if self.is_staff else rows.none()

    def team_sets(self) -> QuerySet[TeamSet]:
        """The sets of teams and their previews, for staff only, newest first."""
        rows = TeamSet.objects.filter(course=self.course).order_by("-created", "-pk")
        return rows if self.is_staff else rows.none()

    @property
    def _user_id(self) -> Any:
        return getattr(self.user, "pk", None)

    def _published(self) -> QuerySet[Resource]:
        return self.resources().filter(published=True)

    def _copies(self) -> QuerySet[Resource]:
        source = self.lapsed.source_course if self.lapsed else None
        theirs = Q(source_course=source) | Q(part_of__source_course=source)
        return Resource.objects.filter(theirs, course=self.course)

    def _visible(self, through: str = "") -> Q:
        if self.lapsed:
            return self._allowed(through) & ~Q((f"{through}pk__in", self._copies().values("pk")))
        return self._allowed(through)

    def _allowed(self, through: str = "") -> Q:
        if self.is_staff:
            return Q()
        allowed = Q((f"{through}restricted", False))
        if self._granted is not None:
            allowed |= Q((f"{through}pk__in", self._granted.values("pk")))
        return Q((f"{through}published", True)) & allowed

    @cached_property
    def _departed(self) -> list[Any]:
        """The accounts that a host's policy made learners of the course, and no longer does."""
        policy = _policy()
        if type(policy).role is Policy.role:
            return []  # memberships say it all
        unenrolled = Learner.objects.filter(course=self.course, enrolled=False).exclude(user=None)
        users = [learner.user for learner in unenrolled.select_related("user").defer("shares")]
        policy.expect(users, self.course)
        return [
            user.pk for user in users if user and policy.role(user, self.course) != Role.LEARNER
        ]

    @cached_property
    def _granted(self) -> QuerySet[Resource] | None:
        if self.user is None or self.teaches:
            return None
        return _policy().granted(self.user, self.course)

    @cached_property
    def _granted_counts(self) -> tuple[Counter[int], Counter[int]]:
        """Count by topic what grants add to the stored sizes: at or below it, and in it."""
        below: Counter[int] = Counter()
        own: Counter[int] = Counter()
        if self._granted is not None:
            granted = self.placements().filter(pk__in=self._granted.values("pk"))
            extra = granted.filter(resource__restricted=True, topic__concealed=False)
            for home, path, count in extra.values_list("topic", "topic__path").annotate(
                count=Count("pk")
            ):
                own[home] = count
                below.update(dict.fromkeys(map(int, path.split("/")[:-1]), count))
        return below, own


class _AnyViewer(Viewer):
    """Stands for every viewer of one role who has no grants, and for whom nothing has lapsed.

    Its `course` and its `user` stand for ids, so they can only be filtered by.
    """

    lapsed = None
    _granted = None

    @property
    def _user_id(self) -> Any:
        return self.user

    def illustrations(self) -> QuerySet[Illustration]:
        raise TypeError("Pictures open and close with the time, so their query cannot be prepared.")


def prepared_for_viewer(
    build: Callable[Concatenate[Viewer, P], "QuerySet[Any, T]"],
) -> Callable[Concatenate[Viewer, P], list[T]]:
    """Do as `prepared` does, for a function that starts from a viewer's querysets.

    Those of a viewer with grants or with lapsed copies are unlike anyone else's, so they are built
    each time.
    """
    builder: Callable[..., QuerySet[Any, T]] = build

    @prepared
    def for_any(
        course: Any, user: Any, *values: Any, is_staff: bool, learns: bool, **fixed: Any
    ) -> QuerySet[Any, T]:
        return builder(_AnyViewer(course, user if learns else None, is_staff), *values, **fixed)

    @wraps(build)
    def fetch(viewer: Viewer, /, *values: P.args, **fixed: P.kwargs) -> list[T]:
        if viewer.lapsed or viewer._granted is not None:
            return unprepared(builder, viewer, *values, **fixed)
        ids = viewer.course.pk, viewer._user_id if viewer.learns else 0
        return for_any(*ids, *values, is_staff=viewer.is_staff, learns=viewer.learns, **fixed)

    return fetch


@prepared_for_viewer
def _topic_at(viewer: Viewer, address: str) -> QuerySet[Topic]:
    return viewer.topics().filter(address=address)


@prepared_for_viewer
def _published_among(viewer: Viewer, ids: Collection[int]) -> QuerySet[Resource]:
    return viewer._published().filter(pk__in=ids)


@prepared
def _memberships(course: int, users: Collection[Any]) -> QuerySet[Membership, tuple[Any, str]]:
    return Membership.objects.filter(course=course, user__in=users).values_list("user", "role")


def _plus(field: str, extra: Counter[int]) -> Any:
    by_amount = defaultdict(list)
    for pk, amount in extra.items():
        by_amount[amount].append(pk)
    cases = (When(pk__in=pks, then=amount) for amount, pks in by_amount.items())
    return F(field) + Case(*cases, default=0, output_field=PositiveIntegerField())


def _policy() -> Policy:
    policy: Policy = import_string(options().access_policy)()
    return policy


def _signed_in(user: User) -> bool:
    return user.is_authenticated and user.is_active


def _is_superuser(user: User) -> bool:
    return bool(getattr(user, "is_superuser", False))
