"""`phrasemine_check`: say where derived state differs from the resources."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from phrasemine_app.management.courses import add_course_choice, chosen_courses
from phrasemine_app.services.audit import integrity


class Command(BaseCommand):
    help = "Compare what is derived with the resources and the activity. It changes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        add_course_choice(parser, required=False)

    def handle(self, *args: Any, **options: Any) -> None:
        faulty = []
        for course in chosen_courses(options):
            if faults := integrity.faults(course):
                faulty.append(course.slug)
            pending = course.pending.count()
            sound = f"sound, apart from work that is pending ({pending})" if pending else "sound"
            for line in [*map(str, faults)] or [sound]:
                self.stdout.write(f"{course.slug}: {line}")
        if faulty:
            raise CommandError(
                f"Faults in {', '.join(faulty)}. phrasemine_rebuild repairs all but missing files."
            )
