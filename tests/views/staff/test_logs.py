"""A log that is uploaded becomes activity, on whichever page, and never a resource."""

import csv
import io
import json
import zipfile

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from phrasemine_app.models import Activity, Upload
from phrasemine_app.services import uploads
from tests.views.filled import address

HEADER = (
    "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,IP"
)
DEEDS = [
    "viewed the 'page' activity with course module id '12'.",
    "viewed the 'page' activity with course module id '99'.",
    "viewed the course with id '2'.",
]


def log(name, time="4/03/24, 09:05"):
    rows = [HEADER.split(",")]
    rows += [
        [time, "Zoë", "-", "-", "-", "-", f"The user with id '5' {d}", "web", "::1"] for d in DEEDS
    ]
    text, data = io.StringIO(), io.BytesIO()
    csv.writer(text).writerows(rows)
    if name.endswith(".xlsx"):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(data)
    elif name.endswith(".zip"):
        with zipfile.ZipFile(data, "w") as archive:
            archive.writestr("logs.csv", text.getvalue())
    else:
        data.write((json.dumps(rows) if name.endswith(".json") else text.getvalue()).encode())
    return SimpleUploadedFile(name, data.getvalue())


@pytest.fixture
def send(course, instructor, client):
    """Post a form, let a worker unpack it, and return the page's text."""
    course.resources.create(key="page_12", title="Cells", body="Cells divide.")
    client.force_login(instructor)

    def post(page, **form):
        assert client.post(address(page, course), form).status_code == 302
        uploads.unpack_next(course.pk)
        return client.get(address(page, course)).text

    return post


@pytest.mark.parametrize("name", ["logs.csv", "logs.xlsx"])
@pytest.mark.parametrize(("page", "field"), [("logs", "log"), ("upload", "files")])
def test_a_log_is_recorded_and_its_file_is_not_kept(send, course, page, field, name):
    shown = send(page, **{field: log(name)})
    assert "Events added: 1." in shown
    assert "Neither a view nor a completion: 1." in shown
    assert "“page_99”" in shown
    assert (course.resources.count(), Activity.objects.get().learner.name) == (1, "Zoë")
    assert not Upload.objects.get().file


def test_the_page_asks_for_the_order_of_dates_that_do_not_show_it(send):
    assert "Choose the order" in send("logs", log=log("logs.csv", "10/11/24, 09:05"))
    assert "Events added: 1." in send("logs", log=log("logs.csv", "10/11/24, 09:05"), dates="mdy")
    assert not Upload.objects.exclude(file="").exists()


def test_a_log_in_another_form_is_refused(send, course):
    assert "as CSV or Excel" in send("upload", files=log("logs.json"))
    assert course.resources.count() == 1


def test_a_log_inside_an_archive_gives_no_drafts(send, course):
    send("upload", files=log("term.zip"))
    [failed] = course.resources.exclude(key="page_12")
    assert (failed.state, "Logs page" in failed.error) == ("failed", True)
