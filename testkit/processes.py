"""Servers that belong to one run: each a process group on loopback, with its log in a folder."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PATIENCE = 90
"""Seconds. Only a failing test waits this long."""


def eventually(condition, what="", pause=0.05):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what or condition}"
        time.sleep(pause)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def answers(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def database_url(name):
    """Another database on the server that DATABASE_URL names."""
    address, mark, options = os.environ["DATABASE_URL"].partition("?")
    return f"{address.rpartition('/')[0]}/{name}{mark}{options}"


def run(*command, **environment):
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Server:
    def __init__(self, command, log, environment=None, ready=lambda: True, **options):
        """`options` are those of `Popen`, such as `cwd`."""
        self.options = {"cwd": ROOT, **options}
        self.command, self.log, self.ready = [str(word) for word in command], log, ready
        self.environment = os.environ | (environment or {})
        self.process = None

    def start(self):
        """Does nothing if it is running."""
        if self.process is None:
            with self.log.open("a") as log:
                self.process = subprocess.Popen(
                    self.command,
                    env=self.environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                    **self.options,
                )
            eventually(lambda: self.process.poll() is not None or self.ready(), self.command)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def send(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        if self.process is not None:
            self.send(signal.SIGKILL)
            self.process.wait()
            self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()


class Redis(Server):
    """It keeps nothing on disk, so a restart loses every message."""

    def __init__(self, folder):
        port = free_port()
        command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
        super().__init__(
            [*command, "--dir", folder], folder / "redis.log", None, lambda: answers(port)
        )
        self.url = f"redis://127.0.0.1:{port}/0"


def worker(app, processes, log, environment, **options):
    command = [sys.executable, "-m", "celery", "-A", app, "worker", "--concurrency", processes]
    return Server(
        [*command, "--hostname", log.stem, "--loglevel=INFO"], log, environment, **options
    )
