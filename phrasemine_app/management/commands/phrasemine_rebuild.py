"""`phrasemine_rebuild`: make a course's derived state anew, while its pages keep serving."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from phrasemine_app.management.courses import add_course_choice, chosen_courses
from phrasemine_app.models import MiningState
from phrasemine_app.services import work
from phrasemine_app.services.topics import reorganising


class Command(BaseCommand):
    help = "Make a course's topics and groups anew. They keep their addresses and names."

    def add_arguments(self, parser: CommandParser) -> None:
        add_course_choice(parser, required=True)
        parser.add_argument("--wait", action="store_true", help="Return once it is done.")
        parser.add_argument(
            "--afresh",
            action="store_true",
            help="Organise it again, with new topics and labels. Old addresses redirect.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        errors = []
        for course in chosen_courses(options):
            work.rebuild(course)
            if options["afresh"]:
                reorganising.apply(course, previewed=False)
            if not options["wait"]:
                self.stdout.write(f"{course.slug}: rebuild queued.")
                continue
            work.group(course)
            if error := MiningState.objects.get(course=course).error:
                errors.append(f"{course.slug}: {error}")
            elif options["afresh"] and reorganising.current(course):
                errors.append(f"{course.slug}: It could not be organised again. The log says why.")
            else:
                self.stdout.write(f"{course.slug}: rebuilt.")
        if errors:
            raise CommandError("\n".join(errors))
