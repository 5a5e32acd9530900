"""The LTI chores that suit a timer."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from phrasemine_app.lti import keys, roster
from phrasemine_app.lti.errors import LtiError
from phrasemine_app.models import CourseLink


class Command(BaseCommand):
    help = "Sync the rosters of LTI courses, or rotate the key that signs LTI messages."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("chore", choices=["sync", "rotate"])
        parser.add_argument("--course", metavar="SLUG", help="sync only this course")

    def handle(self, *args: Any, chore: str, course: str | None, **options: Any) -> None:
        if chore == "rotate":
            self.stdout.write(f"Published the key {keys.rotate()}.")
            return
        links = CourseLink.objects.select_related("course", "deployment__platform")
        if course is None:
            links = links.filter(deployment__platform__active=True).exclude(roster_url="")
        elif not (links := links.filter(course__slug=course)):
            raise CommandError(f"No LMS is linked to a course named {course}.")
        failed = 0
        for link in links:
            try:
                self.stdout.write(f"{link.course.slug}: {roster.sync(link)}")
            except LtiError as refusal:
                self.stderr.write(f"{link.course.slug}: {refusal}")
                failed += 1
        if failed:
            raise CommandError(f"Rosters not synced: {failed}.")
