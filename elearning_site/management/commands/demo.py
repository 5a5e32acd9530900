"""`demo`: from a fresh clone to a running site, with no server to install."""

import signal
import socket
from pathlib import Path
from typing import Any

import waitress
from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from django.utils.text import slugify

from elearning_site.demo_accounts import FLAGS, demo_accounts
from elearning_site.simulated_class import add_simulated_class
from elearning_site.worker import embedded_worker
from phrasemine_app.conf import options as app_options
from phrasemine_app.models import Course, Role, SentenceModel
from phrasemine_app.services.courses import create_course, enrol

HOST = "127.0.0.1"
SAMPLE = Path(__file__).resolve().parents[2] / "sample_course"


class Command(BaseCommand):
    help = "Run the site on this machine, with the sample course or with the given files."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="*", type=Path, metavar="PATH", help="Files, folders or course exports.")
        add("--port", type=int, default=8000, metavar="N", help="Default 8000. 0 takes a free one.")

    def handle(self, *args: Any, paths: list[Path], port: int, **options: Any) -> None:
        if missing := [str(path) for path in paths if not path.exists()]:
            raise CommandError(f"No such file or folder: {', '.join(missing)}")
        with self._listen(port) as listener:
            call_command("migrate", verbosity=0)
            passwords = demo_accounts()
            self._install_model()
            course = self._load(paths)
            for name, role in (("instructor", Role.INSTRUCTOR), ("learner", Role.LEARNER)):
                enrol(course, [name] if name in passwords else [], role)
            settings.DEMO = True
            server = waitress.create_server(
                get_wsgi_application(),
                sockets=[listener],
                threads=8,
                max_request_body_size=app_options().limits.package_size,
            )
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with embedded_worker():
                self._announce(listener.getsockname()[1], passwords)
                server.run()

    def _listen(self, port: int) -> socket.socket:
        """Open the port. It comes first, so that a port in use is reported before long work."""
        try:
            return socket.create_server((HOST, port))
        except (OSError, OverflowError) as error:
            raise CommandError(f"Cannot use port {port}: {error}. Try --port N.") from None

    def _install_model(self) -> None:
        """Install the default sentence model if the site has none. The demo runs without it too."""
        if SentenceModel.objects.exists():
            return
        self.stdout.write("Downloading the sentence model (23 MB)…")
        self.stdout.flush()
        try:
            call_command("phrasemine_model", stdout=self.stdout)
        except CommandError as error:
            self.stdout.write(f"{error}\nGoing on with words only. The next run tries again.")

    def _load(self, paths: list[Path]) -> Course:
        """Import the given files on every run or, with none, the sample course once."""
        title = paths[0].resolve().name.partition(".")[0] if paths else "Sample course"
        slug = (slugify(title)[:100] or "course") if paths else "sample"
        course = Course.objects.filter(slug=slug).first() or create_course(slug, title or slug)
        if paths or not course.resources.exists():
            self.stdout.write(f"Loading “{course}” and finding its topics…")
            self.stdout.flush()
            # The sample's four folders are its sections, with no section round them.
            sources = paths or sorted(SAMPLE.iterdir())
            call_command("phrasemine_import", *sources, course=slug, publish=True, wait=True)
        if not paths and not course.learners.filter(simulated=True).exists():
            add_simulated_class(course)
        return course

    def _announce(self, port: int, passwords: dict[str, str | None]) -> None:
        home = reverse("phrasemine:courses")
        lines = [
            f"\nPhraseMine is running at http://{HOST}:{port}{home}\n",
            "  Sign in as  Password",
        ]
        for name in FLAGS:
            forgotten = f"(set by someone; to reset it, run manage.py changepassword {name})"
            lines.append(f"  {name:<10}  {passwords.get(name) or forgotten}")
        lines.append("\nThese passwords work in the demo only.")
        lines.append(f"Its data is in {settings.DATA_DIR}. Press Ctrl+C to stop.")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()
