"""`phrasemine_activity`: learners' activity from a CSV or Excel file into a course."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from phrasemine_app.formats.activity.dates import ORDERS
from phrasemine_app.formats.document import ReadError
from phrasemine_app.management.courses import course_named
from phrasemine_app.services import logs, work
from phrasemine_app.services.learners import activity

LINES_SHOWN = 10


class Command(BaseCommand):
    help = "Import activity from CSV with the columns learner,resource,time,kind, or a Moodle log."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("path", type=Path, metavar="PATH")
        add("--course", required=True, metavar="SLUG")
        add("--wait", action="store_true", help="Return once groups are made. Needs no worker.")
        add("--dates", choices=ORDERS, help="The order of day, month and year in 03/04/24.")

    def handle(self, *args: Any, **options: Any) -> None:
        course = course_named(options["course"])
        path = Path(options["path"])
        try:
            receipt = logs.record(course, path, path.name, options["dates"] or "")
        except (OSError, ReadError) as error:
            raise CommandError(f"{path}: {getattr(error, 'strerror', error)}") from None
        self._report_refusals(receipt, everywhere=options["verbosity"] > 1)
        if options["wait"]:
            work.group(course)
        if options["verbosity"]:
            self.stdout.write(
                f"{course.slug}: {receipt.added} events added, {receipt.repeated} known already, "
                f"{receipt.ignored} of staff or of learners who opted out, "
                f"{len(receipt.refused)} not usable."
            )
            groups = course.groups.filter(children=None).count()
            later = "A worker will group the learners. With none running, add --wait."
            self.stdout.write(f"Groups: {groups}." if options["wait"] else later)

    def _report_refusals(self, receipt: activity.Receipt, *, everywhere: bool) -> None:
        lines = defaultdict(list)
        for where, reason in receipt.refused:
            lines[reason].append(where)
        for reason, every in lines.items():
            shown = every if everywhere else every[:LINES_SHOWN]
            more = f" and {len(every) - len(shown)} more (-v 2 lists all)" * (shown != every)
            self.stderr.write(f"Not used: {', '.join(shown)}{more}: {reason}")
