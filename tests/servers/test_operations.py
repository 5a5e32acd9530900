"""What docs/operations.md tells an operator to do."""

import json
import re
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from django.conf import settings
from django.core.files.base import ContentFile
from django.db import connection
from django.urls import reverse
from environ import Env

from phrasemine_app.models import Heartbeat, MiningState, Placement, ResourceText
from phrasemine_app.services import uploads, work
from phrasemine_app.services.access import Viewer
from phrasemine_app.services.audit import integrity
from phrasemine_app.services.export import export_course
from phrasemine_app.services.resources import ingest
from testkit import processes
from testkit.processes import database_url, eventually, run
from tests.conftest import lesson_text
from tests.servers.databases import rows, server
from tests.servers.visitor import Visitor


def manage(*arguments, **environment):
    return run(sys.executable, "manage.py", *arguments, **environment)


def test_the_site_passes_the_deployment_checks(db, environment):
    documented = environment | {"DJANGO_HTTPS": "1", "DJANGO_ALLOWED_HOSTS": "topics.example.edu"}
    assert "no issues" in manage("check", "--deploy", "--fail-level=WARNING", **documented)


def test_gunicorn_serves_pages_static_files_and_health(site, gunicorn):
    visitor = Visitor(gunicorn.port)
    assert "Week 1" in visitor.ask(site.course.get_absolute_url())[1]
    assert visitor.ask("/static/site/site.css")[0] == 200
    status, body = visitor.ask(reverse("phrasemine:health"))
    assert (status, json.loads(body)["working"]) == (200, True)


def test_an_upload_waits_out_a_full_disk_and_health_tells_of_it(site, gunicorn, trap):
    visitor, full = Visitor(gunicorn.port), trap("disk-full")
    file = ContentFile(lesson_text("motion", 20).encode(), "forces.txt")
    uploads.receive(site.course, file, publish=True)
    page = reverse("phrasemine:upload", args=[site.course.slug])
    eventually(lambda: "disk is full" in visitor.ask(page)[1])
    health = json.loads(visitor.ask(reverse("phrasemine:health"))[1])
    full.release()
    site.assert_recovers()
    Heartbeat.objects.update(fault="")
    assert (health["working"], health["fault"]) == (False, "The server's disk is full.")
    assert site.course.uploads.get().resource.state == "ready"


def test_staff_see_how_far_a_worker_has_come(site, gunicorn, trap):
    held = trap("before-commit")
    site.add(10)
    held.caught()
    _, page = Visitor(gunicorn.port).ask(reverse("phrasemine:upload", args=[site.course.slug]))
    held.release()
    assert re.search(r"Finding topics: [1-9]\d% done", page)
    site.assert_recovers()


def test_pages_keep_serving_while_a_rebuild_repairs_them(site, gunicorn, trap):
    visitor, lost = Visitor(gunicorn.port), site.course.resources.latest("pk")
    Placement.objects.filter(resource=lost).delete()
    assert integrity.faults(site.course)
    held = trap("in-commit")
    work.rebuild(site.course)
    held.caught()
    status, page = visitor.ask(site.named.get_absolute_url())
    held.release()
    assert status == 200
    assert "Week 1" in page
    site.assert_recovers()


def test_workers_analyse_again_what_an_older_version_left(site):
    texts = ResourceText.objects.filter(resource__course=site.course)
    [stamp] = set(texts.values_list("stamp", flat=True))
    texts.update(stamp="0 en", analysis=b"in an older format")
    MiningState.objects.filter(course=site.course).update(stamp="older")
    eventually(lambda: not texts.exclude(stamp=stamp).exists())
    site.assert_recovers()


@pytest.fixture
def empty_database(db):
    name = f"{connection.settings_dict['NAME']}_restored"
    rows(f"DROP DATABASE IF EXISTS {name}")
    rows(f"CREATE DATABASE {name}")
    yield name
    rows(f"DROP DATABASE {name}")


def natively(source, target, dump):
    server().copy(*(Env.db_url_config(e["DATABASE_URL"])["NAME"] for e in (source, target)), dump)


def through_django(source, target, dump):
    left_out = ["--exclude=contenttypes", "--exclude=auth.permission", "--exclude=sessions"]
    manage("dumpdata", "--natural-foreign", *left_out, f"--output={dump}.json", **source)
    manage("migrate", **target)
    manage("loaddata", f"{dump}.json", **target)


@pytest.mark.parametrize("copy", [natively, through_django])
def test_a_dump_brings_everything_back(site, workers, environment, empty_database, tmp_path, copy):
    file = ContentFile(lesson_text("cells", 40).encode(), "cells.txt")
    ingest.add_resource(site.course, file=file, published=True)
    site.assert_recovers()
    before = export_course(Viewer(site.course, is_staff=True), text=True)

    restored = environment | {"DATABASE_URL": database_url(empty_database)}
    restored["CELERY_BROKER_URL"] = ""
    restored["PHRASEMINE_DATA_DIR"] = str(tmp_path / "data")
    copy(environment, restored, tmp_path / "dump")
    shutil.copytree(settings.MEDIA_ROOT, tmp_path / "data" / "uploads")

    course = f"--course={site.course.slug}"
    assert json.loads(manage("phrasemine_export", course, "--text", **restored)) == before
    (tmp_path / "new.txt").write_text(lesson_text("cells", 41))
    manage("phrasemine_import", course, "--publish", "--wait", tmp_path / "new.txt", **restored)
    assert manage("phrasemine_check", course, **restored) == f"{site.course.slug}: sound\n"


def test_a_backup_of_a_running_sqlite_site_brings_everything_back(broker, tmp_path):
    def site_in(folder):
        folder.mkdir()
        return {
            "DJANGO_SETTINGS_MODULE": "elearning_site.settings",
            "DATABASE_URL": "",
            "CELERY_BROKER_URL": broker.url.removesuffix("/0") + "/1",
            "PHRASEMINE_DATA_DIR": str(folder),
        }

    def exported(site):
        return json.loads(manage("phrasemine_export", "--course=c", "--text", **site))

    old, new = tmp_path / "old", tmp_path / "new"
    live, restored = site_in(old), site_in(new)
    files = [tmp_path / f"{number}.txt" for number in range(7)]
    for number, file in enumerate(files):
        file.write_text(lesson_text(("cells", "motion")[number % 2], number))
    manage("migrate", **live)
    # While it is open, commits stay in the write-ahead log, which a plain copy would miss.
    with closing(sqlite3.connect(old / "db.sqlite3")) as request:
        request.execute("SELECT * FROM phrasemine_app_course").fetchall()
        manage("phrasemine_import", "--course=c", "--publish", "--wait", *files[1:], **live)
        manage("phrasemine_import", "--course=c", "--publish", files[0], **live)
        before = exported(live)
        request.execute("UPDATE phrasemine_app_resource SET title = 'Not committed'")
        run("sqlite3", old / "db.sqlite3", f".backup '{new / 'db.sqlite3'}'")
    shutil.copytree(old / "uploads", new / "uploads")
    shutil.rmtree(old)

    assert exported(restored) == before
    with processes.worker("elearning_site", 1, tmp_path / "worker.log", restored) as worker:
        worker.start()
        eventually(lambda: manage("phrasemine_check", **restored) == "c: sound\n")
    assert [each["state"] for each in exported(restored)["resources"]] == ["ready"] * 7
