"""Sites as earlier releases stored them, opened by this code. Each folder's `make.py` wrote one."""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.conf import settings
from django.core.management import call_command

SITES = sorted(Path(__file__).parent.glob("v*/site.tar.xz"))


@pytest.fixture(scope="module", params=SITES, ids=lambda path: path.parent.name)
def site(request, tmp_path_factory):
    """What its release wrote in `notes` and found `then`, and what this code finds `now`."""
    data = tmp_path_factory.mktemp("stored")
    with tarfile.open(request.param) as archive:
        archive.extractall(data, filter="data")
    own = {"PHRASEMINE_DATA_DIR": str(data), "DJANGO_SETTINGS_MODULE": "tests.upgrade.settings"}
    command = [sys.executable, "-m", "tests.upgrade.visit"]
    printed = subprocess.check_output(command, cwd=settings.BASE_DIR, env=os.environ | own)
    notes = json.loads((data / "notes.json").read_text())
    return SimpleNamespace(notes=notes, then=notes["found"], now=json.loads(printed))


@pytest.mark.parametrize("stage", ["migrated", "used", "rebuilt"])
def test_all_that_people_gave_or_decided_is_found(site, stage):
    """Before any worker has run, after the pending work and a new resource, and after a rebuild."""
    assert site.now[stage] == site.then["lasting"]


def test_the_stored_topics_and_concepts_are_served_until_a_worker_runs(site):
    assert site.now["mined"] == site.then["mined"]


def test_organising_it_again_keeps_all_that_people_decided_and_every_address(site):
    assert site.now["organised"] == {
        "words only": [True, False],
        "old addresses": [200],
        "check": "science: sound",
        "lasting": site.then["lasting"],
    }


def test_pending_work_and_new_work_get_done(site):
    assert site.now["new"] == [site.notes["queued"]["key"], "new"]
    assert site.now["not ready"] == [site.notes["failed"]]
    assert site.now["check"] == "science: sound"


def test_the_lms_reaches_the_same_course_and_accounts_and_gets_the_same_key(site):
    [key] = site.then["lasting"]["published keys"]["keys"]
    assert site.now["lms"] == {
        "launches": ["/lti/courses/science/"] * 2,
        "sync": "science: On the roster: 2. Added: 0. Removed: 0.",
        "signed by": ["tool", key["kid"]],
    }


def test_an_alias_still_names_its_resource_and_an_erased_learner_stays_erased(site):
    assert site.now["activity"] == {"added": 1, "repeated": 0, "ignored": 1, "refused": []}


def test_the_accounts_that_its_demo_made_work_in_the_demo_alone(site):
    assert site.now["demo accounts"] == {
        "in production": {"admin": [], "learner": []},
        "in the demo": {name: ["password", "session", "token"] for name in ("admin", "learner")},
    }


def test_no_migration_is_missing(db):
    call_command("makemigrations", "--check", "--dry-run")
