"""`phrasemine_rebuild`: make a course's derived state anew, while its pages keep serving."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from phrasemine_app.management.courses import add_course_choice, chosen_courses
from phrasemine_app.models import MiningState
from phrasemine_app.services import work


class Command(BaseCommand):
    help = "Make a course's topics and groups anew. They keep their addresses and names."

    def add_arguments(self, parser: CommandParser) -> None:
        add_course_choice(parser, required=True)
        parser.add_argument("--wait", action="store_true", help="Return once it is done.")

    def handle(self, *args: Any, **options: Any) -> None:
        errors = []
        for course in chosen_courses(options):
            work.rebuild(course)
            if not options["wait"]:
                self.stdout.write(f"{course.slug}: rebuild queued.")
                continue
            work.group(course)
            if error := MiningState.objects.get(course=course).error:
                errors.append(f"{course.slug}: {error}")
            else:
                self.stdout.write(f"{course.slug}: rebuilt.")
        if errors:
            raise CommandError("\n".join(errors))
