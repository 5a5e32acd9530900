"""The deployment of docs/operations.md, from its own lines, in a copy of the checkout."""

import json
import re
import shutil
import subprocess
from http.client import HTTPConnection

import pytest

from elearning_site.management.commands.demo import SAMPLE
from elearning_site.sign_in import FAILURES_FOR_A_NAME
from testkit.processes import Redis, Server, answers, eventually, free_port
from tests.hosting.following import ROOT, Site, examples


def copy_checkout(folder):
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)


def health(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET", "/health/", headers={"X-Forwarded-Proto": "https"})
    return json.load(connection.getresponse())


def guess(port, address):
    """The status of a wrong password, sent on as the documented proxy would."""
    headers = {
        "X-Forwarded-Proto": "https",
        "X-Forwarded-For": address,
        "Origin": f"https://127.0.0.1:{port}",
        "Cookie": f"csrftoken={'a' * 32}",
        "X-CSRFToken": "a" * 32,
        "Content-Type": "application/x-www-form-urlencoded",
    }
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("POST", "/accounts/login/", "username=ada&password=wrong", headers)
    return connection.getresponse().status


@pytest.mark.packaging
def test_the_documented_install_serves_and_mines_with_a_worker_on_redis(tmp_path):
    [script] = (text for _, text in examples("operations.md") if "gunicorn" in text)
    *install, web, worker = script.splitlines()
    assert install[0] == "uv sync --no-group dev"
    copy_checkout(checkout := tmp_path / "checkout")
    site, port = Site(checkout, checkout / ".venv/bin"), free_port()
    for name in ("UV_NO_SYNC", "UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV", "DATABASE_URL"):
        site.environment.pop(name, None)

    def serve(name, line, ready=lambda: True):
        server = Server(["env", "-C", checkout, *line.split()], tmp_path / name, ready=ready)
        server.environment = site.environment
        return server

    with Redis(tmp_path) as redis:
        site.environment |= {
            "CELERY_BROKER_URL": redis.start().url,
            "PHRASEMINE_DATA_DIR": str(tmp_path / "data"),
            "DJANGO_HTTPS": "1",
        }
        answered = "createsuperuser --noinput --username ada --email ada@example.org"
        assert "no issues" in site.run("\n".join(install).replace("createsuperuser", answered))
        assert not (checkout / ".venv/bin/pytest").exists()
        site.environment["UV_NO_SYNC"] = "1"
        web = re.sub(r":8000\b", f":{port}", web)
        with serve("web", web, lambda: answers(port)) as gunicorn, serve("worker", worker) as pool:
            gunicorn.start()
            site.run(f"uv run manage.py phrasemine_import --course c --publish '{SAMPLE}/biology'")
            assert health(port)["queue_depth"] > 0
            eventually(lambda: pool.start() and health(port)["queue_depth"] == 0, pause=0.5)
            addresses = [*["192.0.2.1"] * FAILURES_FOR_A_NAME, "192.0.2.2"]
            assert [guess(port, address) for address in addresses][-3:] == [200, 429, 200]
    mined = json.loads(site.run("uv run manage.py phrasemine_export --course c"))
    assert {resource["state"] for resource in mined["resources"]} == {"ready"}
    assert mined["topics"]
