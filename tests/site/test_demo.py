"""`manage.py demo`, as a process of its own."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from testkit.processes import Server, answers, free_port
from testkit.sentence_model import write_model

SERVE_PAGES = """
import sys
import django
django.setup()
from django.conf import settings
settings.DEMO = True
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from phrasemine_app.models import Course

course, client = Course.objects.get(), Client(SERVER_NAME="localhost")
client.force_login(User.objects.get(username="instructor"))
topic, resource = course.topics.first(), course.placements.order_by("pk").first()
for name, *args in [
    ["course"], ["topic", topic.address], ["concepts"], ["dashboard"], ["resource", resource.pk]
]:
    page = client.get(reverse(f"phrasemine:{name}", args=[course.slug, *args]))
    assert page.status_code == 200
    if name == "course":
        client.post(reverse("phrasemine:unpublish", args=[course.slug, course.resources.last().pk]))
    print(name, *sys.modules.keys() & {"numpy", "scipy", "nltk"})
assert "Both mention" in page.text
for name in ("suggestions", "search"):
    page = client.get(reverse(f"phrasemine:{name}", args=[course.slug]), {"q": "kinetic energy"})
    assert "kinetic energy" in page.text.lower()
print("search", *sys.modules.keys() & {"numpy", "scipy", "nltk"})
assert "<mark>" in page.text
"""


def environment(data):
    own = {"PHRASEMINE_DATA_DIR": str(data), "DATABASE_URL": "", "CELERY_BROKER_URL": ""}
    own |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(data / "hub")}
    return {**os.environ, **own, "DJANGO_SETTINGS_MODULE": "elearning_site.settings"}


@contextmanager
def demo(data, *paths):
    """Gives what the command has printed by the time that it serves."""
    command = [sys.executable, settings.BASE_DIR / "manage.py", "demo", "--port", "0", *paths]
    with subprocess.Popen(command, env=environment(data), stdout=subprocess.PIPE, text=True) as run:
        try:
            said = ""
            while "Ctrl+C" not in said and (line := run.stdout.readline()):
                said += line
            yield said
        finally:
            run.terminate()
    assert run.returncode == 0


def passwords(said):
    return dict(re.findall(r"^  (admin|instructor|learner) +(\w+)$", said, re.MULTILINE))


def first_page(said, name):
    """What someone sees on signing in as the command says."""
    browser = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
    with browser.open(re.search(r"http://127\.0\.0\.1:\d+/", said)[0]) as form:
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.read().decode())[1]
    fields = {"username": name, "password": passwords(said)[name], "csrfmiddlewaretoken": token}
    with browser.open(form.url, urlencode(fields).encode()) as page:
        return page.read().decode()


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    data = tmp_path_factory.mktemp("demo")
    with demo(data) as said:
        return data, said, first_page(said, "learner")


def test_the_first_run_serves_the_sample_course_with_its_topics(first_run):
    _, said, page = first_run
    assert len(set(passwords(said).values())) == 3
    assert "Sample course" in page
    assert "No topics yet" not in page
    assert "sample_course" not in page


def test_with_no_network_it_says_so_and_goes_on_with_words(first_run):
    assert "could not be downloaded" in first_run[1]
    assert "Going on with words only" in first_run[1]


@pytest.fixture(scope="module")
def libraries_loaded(first_run):
    """For each page, the numeric libraries that a new process holds once it has served it."""
    command, env = [sys.executable, "-c", SERVE_PAGES], environment(first_run[0])
    lines = subprocess.check_output(command, env=env, cwd=settings.BASE_DIR, text=True).splitlines()
    return {page: libraries for page, *libraries in map(str.split, lines)}


@pytest.mark.parametrize("page", ["course", "topic", "concepts", "dashboard", "resource", "search"])
def test_serving_pages_loads_no_numeric_library(libraries_loaded, page):
    assert libraries_loaded[page] == []


def test_a_later_run_keeps_the_data_and_the_passwords_and_loads_given_files(first_run, tmp_path):
    data, first_said, _ = first_run
    (tmp_path / "My notes.md").write_text("# Tides\n\nThe Moon pulls on the sea.")
    data = shutil.copytree(data, tmp_path / "data")
    install = [settings.BASE_DIR / "manage.py", "phrasemine_model", write_model(tmp_path / "model")]
    subprocess.run([sys.executable, *install], env=environment(data), check=True)
    with demo(data, tmp_path / "My notes.md") as said:
        page = first_page(said, "instructor")
    assert "Downloading" not in said
    assert passwords(said) == passwords(first_said)
    assert "Sample course" in page
    assert "My notes" in page


def test_a_production_start_on_the_same_data_refuses_the_printed_passwords(first_run, tmp_path):
    data, said, _ = first_run
    port = free_port()
    command = [sys.executable, "-m", "gunicorn", "elearning_site.wsgi", f"--bind=127.0.0.1:{port}"]
    command.append("--no-control-socket")
    with Server(command, tmp_path / "log", environment(data), lambda: answers(port)) as server:
        server.start()
        page = first_page(re.sub(r"127\.0\.0\.1:\d+", f"127.0.0.1:{port}", said), "admin")
    assert "Please enter a correct username and password" in page


def test_a_missing_path_or_a_port_in_use_is_named():
    with pytest.raises(CommandError, match="No such file or folder: nowhere"):
        call_command("demo", "nowhere")
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CommandError, match="port"):
        call_command("demo", port=taken.getsockname()[1])
