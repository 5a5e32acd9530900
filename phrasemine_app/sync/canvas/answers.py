"""The parts of Canvas's answers that the connector reads.

A field that says whether learners may see something has no default. Canvas leaves some of those
out for an account with too few rights, and that must stop a sync, not open or close anything.
"""

from msgspec import Struct


class User(Struct):
    id: int
    name: str = ""


class Course(Struct):
    id: int
    workflow_state: str
    default_view: str | None = None
    syllabus_body: str | None = None
    start_at: str | None = None
    end_at: str | None = None
    restrict_enrollments_to_course_dates: bool = False


class CourseSettings(Struct):
    restrict_student_past_view: bool
    restrict_student_future_view: bool


class Tab(Struct):
    id: str
    hidden: bool = False


class Override(Struct):
    """The dates that some learners have in place of the usual ones."""

    unlock_at: str | None = None
    lock_at: str | None = None
    unassign_item: bool = False


class Dates(Struct, kw_only=True):
    """Who something is assigned to, and when."""

    only_visible_to_overrides: bool
    unlock_at: str | None = None
    lock_at: str | None = None
    overrides: list[Override] | None = None


class Requirement(Struct):
    completed: bool = False


class ModuleItem(Struct):
    id: int
    type: str
    title: str = ""
    indent: int = 0
    content_id: int | None = None
    page_url: str = ""
    external_url: str | None = None
    completion_requirement: Requirement | None = None
    published: bool | None = None


class Module(Struct):
    id: int
    name: str
    items_count: int
    items: list[ModuleItem] | None = None
    """Canvas leaves them out of a long module."""
    unlock_at: str | None = None
    require_sequential_progress: bool = False
    prerequisite_module_ids: list[int] = []
    published: bool | None = None


class Page(Struct):
    page_id: int
    url: str
    title: str
    updated_at: str
    published: bool
    front_page: bool = False
    publish_at: str | None = None


class PageBody(Struct):
    body: str | None


class Assignment(Dates, kw_only=True):
    id: int
    name: str
    published: bool
    description: str | None = None
    submission_types: list[str] = []


class Discussion(Struct):
    id: int
    title: str
    published: bool
    message: str | None = None
    delayed_post_at: str | None = None
    is_section_specific: bool = False
    assignment_id: int | None = None


class Locks(Struct, kw_only=True):
    id: int
    locked: bool
    hidden: bool | None = None
    unlock_at: str | None = None
    lock_at: str | None = None


class Folder(Locks, kw_only=True):
    full_name: str


class File(Locks, kw_only=True):
    folder_id: int
    display_name: str
    url: str
    size: int
    modified_at: str | None = None


class Named(Struct):
    """A group, or a set of groups."""

    id: int
    name: str
