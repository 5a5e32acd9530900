"""`phrasemine_erase`: erase learners who cannot sign in to do it themselves."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from phrasemine_app.management.courses import course_named
from phrasemine_app.services.learners import privacy, roster


class Command(BaseCommand):
    help = "Delete these learners' activity and interests in a course, and record no more of them."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("keys", nargs="+", metavar="LEARNER", help="As activity names them.")
        parser.add_argument("--course", required=True, metavar="SLUG")

    def handle(self, *args: Any, **options: Any) -> None:
        course = course_named(options["course"])
        found = roster.find(course, options["keys"])
        if unknown := [key for key in options["keys"] if key not in found]:
            raise CommandError(f"No learner has the key {', '.join(unknown)}. No one was erased.")
        # Erasing an account's row takes in those under its other keys, so it comes last.
        for learner in sorted(set(found.values()), key=lambda each: each.user_id is not None):
            privacy.erase(learner)
        if options["verbosity"]:
            self.stdout.write(f"{course.slug}: erased {', '.join(found)}.")
