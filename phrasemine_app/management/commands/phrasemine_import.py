"""`phrasemine_import`: files, folders, course exports and catalogues into a course."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, connection
from tqdm import tqdm

from phrasemine_app.models import Course, Resource
from phrasemine_app.services import courses, importing, work
from phrasemine_app.services.jobs import progress, queue
from phrasemine_app.services.resources import ingest

SHARE_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"


class Command(BaseCommand):
    help = "Import files, folders, course exports and catalogues into a course."
    requires_system_checks: list[str] = []  # they load every view, which an import has no use for

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH")
        add("--course", required=True, metavar="SLUG", help="It is created if it does not exist.")
        add("--publish", action="store_true", help="Publish all that the source does not hide.")
        add("--restore-deleted", action="store_true", help="Add again what staff deleted.")
        add("--wait", action="store_true", help="Return once topics are up. Needs no worker.")
        add("--one-by-one", action="store_true", help="Mine after each resource, as saves would.")

    def handle(self, *args: Any, **options: Any) -> None:
        paths = [Path(path) for path in options["paths"]]
        if missing := [str(path) for path in paths if not path.exists()]:
            raise CommandError(f"No such file or folder: {', '.join(missing)}")
        course = self._course(options["course"])
        if options["wait"]:
            work.warm_up()
        # With `disable=None`, a bar shows only on a terminal.
        bar = partial(
            tqdm, unit=" resources", leave=False, disable=not options["verbosity"] or None
        )
        with bar(desc="Importing") as importing_bar:
            try:
                report = importing.import_paths(
                    course,
                    paths,
                    publish=options["publish"],
                    restore_deleted=options["restore_deleted"],
                    after_each=partial(work.mine, course) if options["one_by_one"] else None,
                    progress=importing_bar.update,
                )
            except OSError as error:
                raise CommandError(f"The import stopped: {error}") from error
        if options["wait"]:
            with bar(total=100, bar_format=SHARE_BAR) as mining_bar, _following(course, mining_bar):
                work.mine(course, quoting=False)
        self._report_failures(course, report)
        if options["verbosity"]:
            self._report(course, report)

    def _course(self, slug: str) -> Course:
        try:
            return Course.objects.filter(slug=slug).first() or courses.create_course(slug, slug)
        except ValidationError as error:
            raise CommandError(f"--course {slug}: {error.messages[0]}") from None

    def _report_failures(self, course: Course, report: importing.Report) -> None:
        imported = set(report.keys)
        failed = course.resources.filter(state=Resource.State.FAILED).values_list("key", "error")
        for key, error in failed:
            if key in imported:
                self.stderr.write(f"Failed: {key}: {error}")
        for key, error in report.refused.items():
            self.stderr.write(f"Not replaced: {key}: {error}")

    def _report(self, course: Course, report: importing.Report) -> None:
        write = self.stdout.write
        write(
            f"{course.slug}: {len(report.added)} added, {len(report.updated)} updated, "
            f"{len(report.unchanged)} unchanged."
        )
        for remark in report.remarks(most_named=None):
            write(remark)
        if held := len(report.held) - len(report.doubtful):
            write(f"Hidden in the source, so not published: {held}.")
        if drafts := ingest.publishable(course.resources.all()).count():
            write(f"Drafts: {drafts}. Publish them on the review page, or add --publish.")
        if queue.holds(course.pk, *queue.URGENT):
            write("A worker will mine them. With none running, add --wait.")
            return
        write(f"Topics: {course.topics.filter(retired=False).count()}.")
        if queue.holds(course.pk, queue.Job.QUOTE):
            write("Their summaries and the glossary will follow.")


@contextmanager
def _following(course: Course, bar: Any) -> Iterator[None]:
    """Keep a bar at the stage of the course's work, whichever process is doing it."""
    done = threading.Event()

    def follow() -> None:
        with closing(connection), suppress(DatabaseError):
            while work := progress.of_course(course.pk):
                bar.n = work.percent
                bar.set_description_str(work.label)
                if done.wait(0.5):
                    return

    follower = threading.Thread(target=follow, name="phrasemine-progress")
    if bar.disable:
        yield
        return
    follower.start()
    try:
        yield
    finally:
        done.set()
        follower.join()
