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
    assert times("03/04/2024", order="dmy") == [datetime(2024, 4, 3)]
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


def moodle(*rows, header=MOODLE, **options):
    """Read a log of Zoë's, from pairs of a time and a deed."""
    lines = [f"\"{t}\",Zoë,Zoë,Page: Cells,-,-,The user with id '5' {d},web,::1" for t, d in rows]
    return read(header, *lines, **options)


VIEW = "viewed the 'page' activity with course module id '12'."
TICK = "updated the completion state for the course module with id '12' for the user with id '5'."
SPANISH = (
    "Hora,Nombre completo del usuario,Usuario afectado,Contexto del evento,Componente,"
    "Nombre del evento,Descripción,Origen,Dirección IP"
)
BASQUE = (
    "Ordua,Izen osoa,Eragindako erabiltzailea,Testuingurua,Osagaia,Gertaeraren izena,"
    "Deskribapena,Jatorria,IP helbidea"
)
POLISH = (
    "Czas,Pełna nazwa użytkownika,Dotyczy użytkownika,Kontekst zdarzenia,Składnik,"
    "Nazwa zdarzenia,Opis,Źródło,Adres IP"
)
CROATIAN = (
    "Vrijeme,Ime i prezime korisnika,Odnosi se na korisnika,Kontekst događaja,"
    "Komponenta,Naziv događaja,Opis,Izvor,IP adresa"
)
JAPANESE = "時間,氏名,対象のユーザ,場所,部品,出来事の名前,説明,起点,IPアドレス"


@pytest.mark.parametrize(
    ("header", "written", "days"),
    [
        (MOODLE, ["25/03/24, 14:30:05"], ["03-25"]),
        (MOODLE, ["03/4/24, 2:30:05 PM"], ["03-04"]),
        (MOODLE, ["10/11/24, 14:30:05", "10/12/24, 14:30:05"], ["10-11", "10-12"]),
        (MOODLE, ["25/03/24، ١٤:٣٠:٠٥", "٢٦/٠٣/٢٤، 14:30:05"], ["03-25", "03-26"]),
        (MOODLE, ["2024-03-25T14:30:05", "45377.604224537"], ["03-25", "03-26"]),
        (SPANISH, ["23/03/24, 14:30:05"], ["03-23"]),
        (SPANISH, ["25 de marzo de 2024, 2:30:05 p. m."], ["03-25"]),
        (BASQUE, ["24/03/25, 14:30:05", "24/04/14, 14:30:05"], ["03-25", "04-14"]),
        (JAPANESE, ["24/10/2 14:30:05", "2024年 10月 3日 14:30:05"], ["10-02", "10-03"]),
        (POLISH, ["5 listopada 2024, 14:30:05"], ["11-05"]),
        (CROATIAN, ["5. listopada 2024., 14.30.05"], ["10-05"]),
    ],
)
def test_a_moodle_log_gives_the_right_dates_in_any_language(header, written, days):
    events = moodle(*((time, VIEW) for time in written), header=header)
    assert [event.time.isoformat() for event in events] == [f"2024-{d}T14:30:05" for d in days]


@pytest.mark.parametrize(
    ("header", "written", "reason"),
    [
        (BASQUE, "24/03/23, 14:30", "the day or the year may come first"),
        (MOODLE, "10/11/24, 14:30", "the day or the month may come first"),
        (MOODLE, "25/03/69, 14:30", "Set Moodle to English"),
        (MOODLE, "25 Qqq 2024, 14:30", "Set Moodle to English"),
    ],
)
def test_dates_that_cannot_be_told_are_refused(header, written, reason):
    with pytest.raises(ReadError, match=reason):
        moodle((written, VIEW), header=header)


def test_the_uploader_may_say_the_order():
    [event] = moodle(("24/03/23, 14:30", VIEW), header=BASQUE, order="ymd")
    assert event.time == datetime(2024, 3, 23, 14, 30)


@pytest.mark.parametrize(
    ("deed", "key", "kind"),
    [
        ("started the lesson with course module id '7'.", "lesson_7", "view"),
        (
            "has viewed the content page with id '3' in the lesson activity "
            "with course module id '7'.",
            "lesson_7/3",
            "view",
        ),
        (
            "has viewed the submission status page for the assignment with course module id '8'.",
            "assign_8",
            "view",
        ),
        (TICK, "activity_12", "complete"),
    ],
)
def test_lessons_and_completions_count(deed, key, kind):
    [event] = moodle(("4/03/24, 09:05:00", deed))
    assert (event.learner, event.resource, event.kind) == (("moodle:5", "Zoë", "", ""), key, kind)


def test_a_mark_that_was_taken_off_again_is_no_completion():
    by_viewing = moodle(*(("4/03/24, 09:05:00", deed) for deed in (TICK, TICK, VIEW)))
    assert [(e.resource, e.kind) for e in by_viewing[:2]] == [("page_12", "complete")] * 2
    by_hand = moodle(("4/03/24, 09:05:00", TICK), ("4/03/24, 09:05:30", TICK))
    assert all("unmarked" in reason for reason in by_hand)


def test_a_file_with_no_header_says_which_columns_it_needs():
    with pytest.raises(ReadError, match="learner, resource and time"):
        read("ana,cells,2024-03-25")


def test_a_minute_of_forty_digits_is_not_a_time():
    assert times("25/03/24 0:" + "9" * 40) == [None]
