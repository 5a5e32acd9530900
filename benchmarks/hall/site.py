"""One checkout, deployed as the docs say on servers of its own, whose CPU time can be read."""

import json
import os
import shutil
import signal
import subprocess
import sys
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

from testkit import processes
from testkit.processes import Server

SLUG = "hall"
# These run inside the checkout, so they use only what every release has.
_MINE = f"from phrasemine_app import host; host.mine(host.ensure_course({SLUG!r}))"
_SEAT = f"""
import json, os
from django.contrib.auth.models import User
from django.test import Client
from phrasemine_app.models import Course, Membership
from phrasemine_app.services.access import Viewer
course, sessions = Course.objects.get(slug={SLUG!r}), []
User.objects.all().delete()
for number in range(int(os.environ["LEARNERS"])):
    user, client = User.objects.create(username=f"learner{{number}}"), Client()
    Membership.objects.create(course=course, user=user, role="learner")
    client.force_login(user)
    sessions.append(client.cookies["sessionid"].value)
print(json.dumps({{
    "sessions": sessions,
    "resources": list(course.resources.order_by("position").values_list("pk", flat=True)),
    "topics": list(Viewer(course).topics().values_list("address", flat=True)),
}}))
"""


class Site(ExitStack):
    """PostgreSQL, Redis, gunicorn and a worker. What they store is in `folder`."""

    def __init__(self, checkout, folder):
        super().__init__()
        self.checkout, self.folder, self.port = checkout.resolve(), folder, processes.free_port()
        self.servers, self.environment = {}, {}

    def open_database(self):
        programs = Path(processes.run("pg_config", "--bindir").strip())
        cluster, port = self.folder / "postgresql", processes.free_port()
        # PostgreSQL refuses to run as root.
        account = {"user": "postgres", "cwd": "/"} if os.geteuid() == 0 else {}
        if not cluster.exists():
            cluster.mkdir(parents=True)
            if account:
                shutil.chown(cluster, account["user"])
            create = [programs / "initdb", "--username=hall", "--auth=trust", "-E", "UTF8", cluster]
            subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **account)
        command = [programs / "postgres", "-D", cluster, "-h", "127.0.0.1", "-p", port, "-k", ""]
        probe = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
        log = self.folder / "postgresql.log"
        server = Server(command, log, None, lambda: not subprocess.call(probe), **account)
        self._start("PostgreSQL", server)
        self.callback(server.process.wait)
        self.callback(server.process.send_signal, signal.SIGINT)
        broker = self._start("Redis", processes.Redis(self.folder))
        self.environment = {
            "PYTHONPATH": os.pathsep.join([str(self.checkout), os.environ.get("PYTHONPATH", "")]),
            "DJANGO_SETTINGS_MODULE": "elearning_site.settings",
            "DATABASE_URL": f"postgres://hall@127.0.0.1:{port}/postgres",
            "CELERY_BROKER_URL": broker.url,
            "PHRASEMINE_DATA_DIR": str(self.folder / "data"),
        }

    def fill(self, catalogue, *, meaning):
        """Import and mine the course. A site that was kept finds it unchanged."""
        self._manage("migrate")
        if meaning and "phrasemine_model" in self._manage("help", "--commands"):
            self._manage("phrasemine_model")
        self._manage("phrasemine_import", "--course", SLUG, "--publish", "--wait", catalogue)
        self._manage("shell", "-c", _MINE)

    def seat(self, learners):
        """Enrol a new class. Returns their sessions, and the course's resources and topics."""
        return json.loads(self._manage("shell", "-v0", "-c", _SEAT, LEARNERS=str(learners)))

    def serve(self):
        web = [sys.executable, "-m", "gunicorn", "elearning_site.wsgi", "--preload"]
        web += [
            f"--bind=127.0.0.1:{self.port}",
            "--workers=2",
            "--threads=4",
            "--no-control-socket",
        ]
        given, here = self.environment, {"cwd": self.checkout}
        log = self.folder / "gunicorn.log"
        self._start(
            "gunicorn", Server(web, log, given, lambda: processes.answers(self.port), **here)
        )
        log = self.folder / "worker.log"
        log.unlink(missing_ok=True)
        self._start("worker", processes.worker("elearning_site", 2, log, given, **here))

    def cpu_seconds(self):
        """Return each server's CPU time so far, with that of its children, living or not."""
        children, ticks = defaultdict(list), {}
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                pid, fields = int(stat.parent.name), stat.read_text().rpartition(")")[2].split()
                children[int(fields[1])].append(pid)
                ticks[pid] = sum(map(int, fields[11:15]))

        def total(pid):
            return ticks[pid] + sum(map(total, children[pid]))

        hertz = os.sysconf("SC_CLK_TCK")
        return {name: total(each.process.pid) / hertz for name, each in self.servers.items()}

    def _start(self, name, server):
        self.servers[name] = self.enter_context(server).start()
        return server

    def _manage(self, *words, **more):
        command = [sys.executable, "manage.py", *map(str, words)]
        environment = os.environ | self.environment | more
        return subprocess.check_output(command, cwd=self.checkout, env=environment, text=True)
