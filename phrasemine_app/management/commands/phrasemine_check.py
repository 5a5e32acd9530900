"""`phrasemine_check`: say where derived state differs from the resources."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from phrasemine_app.management.courses import add_course_choice, chosen_courses
from phrasemine_app.models import Course
from phrasemine_app.services.audit import integrity, strays
from phrasemine_app.services.resources import files

UNNAMED = "Stored files that no row names"


class Command(BaseCommand):
    help = "Compare what is derived with the resources and the activity."

    def add_arguments(self, parser: CommandParser) -> None:
        add_course_choice(parser, required=False)
        parser.add_argument(
            "--tidy", action="store_true", help="Delete the files that interrupted imports left."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        faulty = []
        for course in chosen_courses(options):
            if faults := integrity.faults(course):
                faulty.append(course.slug)
            pending = course.pending.count()
            sound = f"sound, apart from work that is pending ({pending})" if pending else "sound"
            for line in [*map(str, faults)] or [sound]:
                self.stdout.write(f"{course.slug}: {line}")
            self._strays(course, tidy=options["tidy"])
        for folder, count in () if options["course"] else strays.of_unknown_courses().items():
            fate = "--tidy leaves them, since this database has no such course."
            self.stderr.write(f"{folder}: {UNNAMED}: {count}. {fate}")
        if faulty:
            raise CommandError(
                f"Faults in {', '.join(faulty)}. phrasemine_rebuild repairs all but missing files."
            )

    def _strays(self, course: Course, *, tidy: bool) -> None:
        abandoned, doubtful = strays.find(course)
        said = f"{course.slug}: {UNNAMED}"
        if abandoned and tidy:
            try:
                files.delete_unused(abandoned)
            except OSError as error:
                raise CommandError(f"{said} could not be deleted: {error}") from error
        if abandoned:
            fate = "They are now deleted." if tidy else "--tidy deletes them."
            self.stdout.write(f"{said}: {len(abandoned)}. {fate}")
        if doubtful:
            fate = "--tidy leaves them, since a running import or another database may name them."
            self.stderr.write(f"{said}: {len(doubtful)}. {fate}")
