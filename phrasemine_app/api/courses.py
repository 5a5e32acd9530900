"""Courses, their members, and the state of their mining."""

from datetime import datetime
from typing import Annotated, Literal

from django.core.exceptions import PermissionDenied, ValidationError
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from msgspec import UNSET, Meta, Struct, UnsetType

from phrasemine_app import tasks
from phrasemine_app.api.codecs import Body, Name, Page, Paging, from_row, given
from phrasemine_app.api.endpoint import CourseEndpoint, Endpoint, operation
from phrasemine_app.engine.text.languages import LANGUAGES
from phrasemine_app.models import Course, Membership, MiningState
from phrasemine_app.services import access, courses, selectors
from phrasemine_app.services.jobs.progress import Stage

Role = Literal["learner", "instructor", "observer"]
Slug = Annotated[str, Meta(pattern="^[-a-zA-Z0-9_]+$", max_length=100)]
Language = Annotated[
    str,
    Meta(
        pattern=f"^({'|'.join(sorted(LANGUAGES))}|)$",
        description="An ISO 639-1 code. If blank, it is found from the resources.",
    ),
]


class CourseOut(Struct):
    slug: str
    title: str
    language: str
    created: datetime
    url: str


class CourseWithRole(CourseOut):
    role: Role


class NewCourse(Body):
    slug: Slug
    title: Name
    language: Language = ""


class CourseChanges(Body):
    title: Name | UnsetType = UNSET
    language: Language | UnsetType = UNSET


class Status(Struct):
    """The state of a course's mining. The pages are up to date once `working` is false.

    Until then `stage` names the work in hand, and `share_done` is from 0 to 1, or null if there is
    no telling. Topics and search are up to date from the stage "summarising" on.
    `unembedded` counts the resources that search finds by their words but not yet by meaning.
    """

    working: bool
    stage: Stage | None
    share_done: float | None
    worker_running: bool
    mined: datetime | None
    error: str
    unembedded: int


class Member(Struct):
    id: int
    username: str
    role: str


class NewMembers(Body):
    people: Annotated[list[Name], Meta(max_length=10_000, description="User names or e-mails.")]
    role: Role = "learner"


class Courses(Endpoint):
    @operation()
    def get(self, query: Paging) -> Page[CourseOut]:
        """List your courses."""
        found = access.courses_for(self.request.user)
        return self.page(query, found, lambda some: [_course_out(self, c) for c in some])

    @operation(201)
    def post(self, body: NewCourse) -> CourseOut:
        """Create a course, with you as its instructor."""
        if not access.may_create_course(self.request.user):
            raise PermissionDenied
        course = courses.create_course(**given(body), instructor=self.request.user)
        return _course_out(self, course)


class OneCourse(CourseEndpoint):
    @operation()
    def get(self) -> CourseWithRole:
        """Get a course, and your role in it."""
        role = (
            "instructor"
            if self.viewer.is_staff
            else "learner"
            if self.viewer.learns
            else "observer"
        )
        return from_row(CourseWithRole, _course_out(self, self.viewer.course), role=role)

    @operation(staff=True)
    def patch(self, body: CourseChanges) -> CourseOut:
        """Change a course's title or language."""
        return _course_out(self, courses.edit_course(self.viewer.course, **given(body)))

    @operation(204, staff=True)
    def delete(self) -> None:
        """Delete a course, with its resources and its learners' activity."""
        courses.delete_course(self.viewer.course)


class CourseStatus(CourseEndpoint):
    @operation(staff=True)
    def get(self) -> Status:
        """Ask whether mining is done."""
        work = selectors.staff.work_progress(self.viewer)
        tasks.quote_if_no_worker(self.viewer.course.pk)
        stage, share = work or (None, None)
        state = MiningState.objects.filter(course=self.viewer.course).first() or MiningState()
        embedding = selectors.staff.embedding_progress(self.viewer)
        left = embedding.left if embedding else 0
        return Status(
            bool(work), stage, share, tasks.work_gets_done(), state.mined, state.error, left
        )


class Members(CourseEndpoint):
    @operation(staff=True)
    def get(self, query: Paging) -> Page[Member]:
        """List a course's members, instructors first."""
        return self.page(query, selectors.staff.people(self.viewer), _members)

    @operation(staff=True)
    def post(self, body: NewMembers) -> courses.Enrolment:
        """Enrol existing accounts. No one is demoted."""
        return courses.enrol(self.viewer.course, body.people, body.role)


class OneMember(CourseEndpoint):
    @operation(204, staff=True)
    def delete(self, id: int) -> None:
        """Remove a member other than yourself."""
        user = get_object_or_404(selectors.staff.people(self.viewer), pk=id).user
        if user == self.request.user:
            raise ValidationError(_("Ask another instructor to remove you."))
        courses.unenrol(self.viewer.course, user)


def _course_out(endpoint: Endpoint, course: Course) -> CourseOut:
    return from_row(CourseOut, course, url=endpoint.absolute(course.get_absolute_url()))


def _members(memberships: list[Membership]) -> list[Member]:
    return [Member(each.pk, str(each.user.get_username()), each.role) for each in memberships]
