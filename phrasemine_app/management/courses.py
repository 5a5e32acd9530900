"""The options by which a command is told to work on one course or on all."""

from typing import Any

from django.core.management.base import CommandError, CommandParser

from phrasemine_app.models import Course


def add_course_choice(parser: CommandParser, *, required: bool) -> None:
    choice = parser.add_mutually_exclusive_group(required=required)
    choice.add_argument("--course", metavar="SLUG")
    choice.add_argument("--all", action="store_true", help="Every course.")


def chosen_courses(options: dict[str, Any]) -> list[Course]:
    if options["course"] is None:
        return list(Course.objects.order_by("slug"))
    return [course_named(options["course"])]


def course_named(slug: str) -> Course:
    if (course := Course.objects.filter(slug=slug).first()) is None:
        raise CommandError(f"There is no course {slug}.")
    return course
