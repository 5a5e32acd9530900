"""`phrasemine_check`: say where derived state differs from the resources."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from phrasemine_app.management.courses import add_course_choice, chosen_courses
from phrasemine_app.services.audit import integrity, strays
from phrasemine_app.services.resources import files


class Command(BaseCommand):
    help = "Compare what is derived with the resources and the activity."

    def add_arguments(self, parser: CommandParser) -> None:
        add_course_choice(parser, required=False)
        parser.add_argument(
            "--tidy", action="store_true", help="Delete files that nothing has named for a day."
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
            self._strays(course.pk, course.slug, tidy=options["tidy"])
        for pk in () if options["course"] else strays.deleted_courses():
            self._strays(pk, f"deleted course {pk}", tidy=options["tidy"])
        if faulty:
            raise CommandError(
                f"Faults in {', '.join(faulty)}. phrasemine_rebuild repairs all but missing files."
            )

    def _strays(self, course_id: int, label: str, *, tidy: bool) -> None:
        old, recent = strays.find(course_id)
        if old and tidy:
            files.discard(old)
        said = f"{label}: Stored files that no row names"
        if old:
            fate = "They are now deleted." if tidy else "--tidy deletes them."
            self.stdout.write(f"{said}: {len(old)}. {fate}")
        if recent:
            fate = "A running import may yet name them, so --tidy waits a day."
            self.stderr.write(f"{said}: {len(recent)}. {fate}")
