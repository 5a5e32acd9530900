"""`phrasemine_export`: a course as JSON, alone on standard output."""

import json
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from phrasemine_app.management.courses import course_named
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.export import export_course


class Command(BaseCommand):
    help = "Write a course's resources, topics, concepts and groups as JSON."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--course", required=True, metavar="SLUG")
        parser.add_argument("--text", action="store_true", help="Include each resource's text.")

    def handle(self, *args: Any, **options: Any) -> None:
        course = course_named(options["course"])
        data = export_course(Viewer(course, is_staff=True), text=options["text"])
        self.stdout.write(json.dumps(data))
