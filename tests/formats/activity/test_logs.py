from datetime import UTC, datetime

import pytest

from phrasemine_app.formats.activity import logs
from phrasemine_app.formats.document import Limits, ReadError

MOODLE = (
    "Time,User full name,Affected user,Event context,Component,Event name,Description,Origin,"
    "IP address"
)


def read(*lines, encoding="utf-8", **options):
    data = "\r\n".join(lines).encode(encoding)
    return [event for _, event in logs.read(data, Limits(), **options)]


def times(*texts, **options):
    rows = read("learner;resource;time", *(f"ana;cells;{text}" for text in texts), **options)
    return [getattr(row, "time", None) for row in rows]


def test_columns_come_in_any_order_under_a_title_and_in_any_encoding():
    lines = "Term 1", "Kind\tTime\tResource\tLearner", "", "Completed\t2024-03-25\tcells\t José "
    [event] = read(*lines, encoding="utf-16")
    assert (event.learner.key, event.resource, event.kind) == ("José", "cells", "complete")


@pytest.mark.parametrize(
    "text",
    ["2024-03-25 12:00", "25.03.2024 12:00", "3/25/24 12:00 PM", "25 March 2024, 12:00", "45376.5"],
)
def test_times_are_read_as_people_write_them(text):
    assert times(text) == [datetime(2024, 3, 25, 12)]


@pytest.mark.parametrize("text", ["2024-03-25T13:00+01:00", "1711368000", "1711368000000"])
def test_times_keep_their_zone(text):
    assert times(text) == [datetime(2024, 3, 25, 12, tzinfo=UTC)]


@pytest.mark.parametrize("text", ["", "soon", "12:30", "March", "31.02.2024", "9" * 40])
def test_a_bad_time_costs_only_its_row(text):
    assert times(text, "2024-03-25") == [None, datetime(2024, 3, 25)]


def test_the_order_of_day_and_month_is_shown_by_the_file_or_asked_for():
    assert times("03/04/2024", "03/25/2024")[0] == datetime(2024, 3, 4)
    assert times("03/04/2024", day_first=True) == [datetime(2024, 4, 3)]
    with pytest.raises(ReadError, match=r"03/04/2024.*--dates"):
        times("03/04/2024")


def test_a_moodle_log_gives_views_under_the_keys_of_its_backup():
    def line(context, deed):
        return f"\"4/03/24, 09:05\",Zoë,-,{context},-,-,The user with id '5' {deed},web,192.0.2.1"

    page, chapter, other = read(
        MOODLE,
        line("Page: Cells: parts", "viewed the 'page' activity with course module id '12'."),
        line(
            "Book: Trade", "viewed the chapter with id '3' for the book with course module id '14'."
        ),
        line("Course: Science", "viewed the course with id '2'."),
    )
    assert page == (
        ("moodle:5", "Zoë", "", ""),
        "page_12",
        datetime(2024, 3, 4, 9, 5),
        "view",
        "Cells: parts",
    )
    assert chapter.resource == "book_14/3"
    assert "not a view" in other


@pytest.mark.parametrize(
    "deed",
    [
        "viewed the log report for the course with id '2'.",
        "updated section number '1' for the course with id '2'",
        "has graded the submission '9' for the user with id '5'",
    ],
)
def test_a_moodle_log_leaves_out_those_whom_it_shows_teaching(deed):
    view = "viewed the 'page' activity with course module id '12'."
    lines = [
        f"\"4/03/24, 09:05\",Zoë,-,Page: Cells,-,-,The user with id '{user}' {done},web,192.0.2.1"
        for user, done in ((3, view), (5, view), (3, deed))
    ]
    teachers, learners, _ = read(MOODLE, *lines)
    assert "teacher" in teachers
    assert learners.learner.key == "moodle:5"


def test_a_file_with_no_header_says_which_columns_it_needs():
    with pytest.raises(ReadError, match="learner, resource and time"):
        read("ana,cells,2024-03-25")


def test_a_minute_of_forty_digits_is_not_a_time():
    assert times("25/03/24 0:" + "9" * 40) == [None]
