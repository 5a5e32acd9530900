"""List, create, copy, rename and delete courses, and enrol people in one."""

from operator import attrgetter

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from phrasemine_app.services import access, selectors
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.copying import copy_course
from phrasemine_app.services.courses import (
    create_course,
    delete_course,
    edit_course,
    enrol,
    unenrol,
)
from phrasemine_app.views.forms import (
    CopyForm,
    CourseForm,
    DeleteCourseForm,
    EnrolForm,
    SettingsForm,
)
from phrasemine_app.views.page import (
    chosen_ids,
    posted,
    redirect_in,
    render_page,
    signed_in,
    staff_action,
    staff_page,
)
from phrasemine_app.views.paging import paged
from phrasemine_app.views.treemap import Size, tiles

COURSES_SHOWN = 24
PEOPLE_SHOWN = 50
COVER = Size(20.4, 8.5)


@signed_in
def courses(request: HttpRequest) -> HttpResponse:
    page = paged(request, access.courses_for(request.user), COURSES_SHOWN)
    subjects = selectors.topics.top_topics(page.items)
    cards = [
        (course, tiles(subjects[course.pk], attrgetter("size"), COVER)) for course in page.items
    ]
    may_create = access.may_create_course(request.user)
    return render_page(request, None, "courses.html", page=page, cards=cards, may_create=may_create)


@signed_in
def new_course(request: HttpRequest) -> HttpResponse:
    if not access.may_create_course(request.user):
        raise PermissionDenied
    form = CourseForm(*posted(request))
    if form.is_valid():
        return redirect_in(create_course(**form.cleaned_data, instructor=request.user), "course")
    return render_page(request, None, "course_new.html", form=form)


@staff_page
def copy(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if not access.may_create_course(request.user):
        raise PermissionDenied
    form = CopyForm(*posted(request))
    form.initial["title"] = viewer.course.title
    if form.is_valid():
        made = copy_course(viewer.course, **form.cleaned_data)
        messages.success(request, _("This is the new copy."))
        return redirect_in(made, "course")
    return render_page(request, viewer, "course_copy.html", section="dashboard", form=form)


@staff_page
def settings(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    course = viewer.course
    form = SettingsForm(*posted(request))
    form.initial = {"title": course.title, "language": course.language}
    if form.is_valid():
        edit_course(course, **form.cleaned_data)
        messages.success(request, _("The settings are saved."))
        return redirect_in(course, "dashboard")
    return render_page(request, viewer, "course_settings.html", section="dashboard", form=form)


@staff_page
def delete(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = DeleteCourseForm(*posted(request), course=viewer.course)
    if form.is_valid():
        try:
            delete_course(viewer.course)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            if hasattr(request, "lti_link"):
                return render_page(request, None, "course_deleted.html")
            messages.success(request, _("“%s” is deleted.") % viewer.course)
            return redirect("phrasemine:courses")
    return render_page(request, viewer, "course_delete.html", section="dashboard", form=form)


@staff_page
def people(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = EnrolForm(*posted(request))
    unknown: list[str] = []
    ambiguous: list[str] = []
    if form.is_valid():
        outcome = enrol(viewer.course, **form.cleaned_data)
        if count := len(outcome.added) + len(outcome.changed):
            text = ngettext("%(count)d person enrolled.", "%(count)d people enrolled.", count)
            messages.success(request, text % {"count": count})
        if count := len(outcome.already):
            text = ngettext(
                "%(count)d person was already enrolled.",
                "%(count)d people were already enrolled.",
                count,
            )
            messages.info(request, text % {"count": count})
        unknown, ambiguous = outcome.unknown, outcome.ambiguous
        if not (unknown or ambiguous):
            return redirect_in(viewer.course, "people")
        form = EnrolForm(initial={**form.cleaned_data, "people": "\n".join(unknown)})
    return render_page(
        request,
        viewer,
        "people.html",
        section="people",
        form=form,
        unknown=unknown,
        ambiguous=ambiguous,
        page=paged(request, selectors.staff.people(viewer), PEOPLE_SHOWN),
    )


@staff_action
def remove_person(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Unenrol the chosen members, except the user, so that no slip leaves a course unstaffed."""
    for membership in selectors.staff.people(viewer).filter(
        pk__in=chosen_ids(request, "membership")
    ):
        if membership.user_id == request.user.pk:
            continue
        unenrol(viewer.course, membership.user)
        name = access.person(membership.user, viewer.course).name or membership.user
        messages.success(request, _("%(name)s is no longer enrolled.") % {"name": name})
    return redirect_in(viewer.course, "people")
