"""`phrasemine_check --tidy` deletes what interrupted imports left, and no other file."""

import os
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.utils import timezone

from phrasemine_app.models import Course
from phrasemine_app.models.resources import upload_storage
from phrasemine_app.services.resources import files, ingest


def ago(days):
    return timezone.now() - timedelta(days)


def dated(name, days):
    os.utime(upload_storage().path(name), (ago(days).timestamp(),) * 2)
    return name


def stray(course_id, days):
    return dated(files.store(course_id, "a.txt", b"a"), days)


@pytest.fixture
def named(course, settings, tmp_path):
    """The file of a course that was made nine days ago, and last added to just now."""
    settings.MEDIA_ROOT = tmp_path
    Course.objects.update(created=ago(9))
    return dated(ingest.add_resource(course, file=ContentFile(b"Cells.", "a.txt")).file.name, 5)


def test_the_check_counts_strays_and_tidies_those_over_a_day_old(course, named, capsys):
    every = (named, stray(course.pk, 0.5), stray(course.pk, 2))
    for tidy, left in ((False, [True, True, True]), (True, [True, True, False])):
        call_command("phrasemine_check", tidy=tidy)
        assert "".join(capsys.readouterr()).count("Stored files that no row names: 1.") == 2
        assert list(map(upload_storage().exists, every)) == left


def test_an_outdated_or_foreign_database_deletes_nothing(course, named, capsys):
    course.resources.update(created=ago(5))
    since, before, elsewhere = stray(course.pk, 3), stray(course.pk, 10), stray(course.pk + 1, 7)
    call_command("phrasemine_check", tidy=True)
    assert all(map(upload_storage().exists, (named, since, before, elsewhere)))
    assert capsys.readouterr().err.count("--tidy leaves them") == 2
