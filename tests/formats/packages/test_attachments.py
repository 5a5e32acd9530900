"""What a folder's files become: pages with their pictures, attachments, or nothing."""

from io import BytesIO

import openpyxl
import pytest

from phrasemine_app.formats import references
from phrasemine_app.formats.document import DEFAULT_LIMITS, ReadError
from phrasemine_app.formats.packages import open_package, spreadsheets
from phrasemine_app.formats.reading import read_file
from testkit.samples import items, xlsx, zipped


def folder(files):
    return {item.key: item for item in items("course.zip", zipped(files))}


@pytest.mark.parametrize(
    ("name", "kind"),
    [("cell_wall.PNG", "picture"), ("cell_wall.mp4", "video"), ("cell_wall.mp3", "audio")],
)
def test_an_attachment_has_a_title_and_no_text(name, kind):
    document = read_file(name, b"\0\1")
    assert (document.title.lower(), document.kind, document.blocks) == ("cell wall", kind, [])


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("./fig/cell%201.png?raw=1#top", "week 1/fig/cell 1.png"),
        ("../../../b.md", "b.md"),
        ("/b.md", "b.md"),
        ("https://example.org/b.md", ""),
        ("//example.org/b.md", ""),
        ("#top", ""),
    ],
)
def test_a_relative_url_means_a_path_in_the_same_folder(url, path):
    assert references.resolve("week 1/a.md", url) == path
    if path:
        assert references.resolve("x/y/a", references.relative("x/y/a", path)) == path


@pytest.mark.parametrize(
    ("page", "text", "reference"),
    [
        ("a.md", '![A cell](../fig/cell%201.png "Title")', "../fig/cell 1.png"),
        ("a.md", "![A cell](<../fig/cell 1.png>)", "../fig/cell 1.png"),
        ("a.md", "![A cell](../fig/cell%201)", "../fig/cell 1"),
        ("a.md", "![A cell](/static/fig/cell%201.png)", "/static/fig/cell 1.png"),
        ("a.html", "<img src='../fig/Cell 1.png'>", "../fig/Cell 1.png"),
        ("a.ipynb", r'{"source": "<img src=\"../fig/cell 1.png\">"}', "../fig/cell 1.png"),
        ("a.rst", ".. figure:: ../fig/cell%201.png", "../fig/cell 1.png"),
    ],
)
def test_a_page_brings_its_pictures_which_are_no_resources(page, text, reference):
    found = folder({f"w/{page}": text, "fig/cell 1.png": "PNG", "fig/cell 1.eps": "EPS"})
    assert list(found) == [f"w/{page}"]
    assert [(each.reference, each.data) for each in found[f"w/{page}"].pictures] == [
        (reference, b"PNG")
    ]


def test_a_picture_that_could_be_either_of_two_is_not_guessed():
    files = {"a.md": "![](x.png) and [a page](cell)", "b/x.png": "1", "c/x.png": "2"}
    found = folder(files | {"cell.png": "3"})
    assert (len(found), found["a.md"].pictures) == (4, ())


def test_tooling_is_passed_over_and_named():
    tooling = ["LICENSE.md", "Makefile", "_layouts/page.html", "_site/a.html", "config.yaml"]
    tooling += ["js/d3.min.js", "node_modules/x/README.md", "package-lock.json", "uv.lock"]
    files = dict.fromkeys([*tooling, "a.md", "citation.md", ".git/HEAD"], "Tides.")
    with open_package(BytesIO(zipped(files)), "course.zip") as package:
        assert [item.path for item in package.items] == ["a.md", "citation.md"]
        assert package.passed_over == tooling


@pytest.mark.parametrize(
    ("name", "hidden"),
    [
        *((name, True) for name in ("hw1_solution.py", "Solutions/1.png", "AnswerKey.csv")),
        *((name, True) for name in ("grades.json", "exam-soln.tex", "deck.key", "old.xls")),
        *((name, False) for name in ("tides.json", "Grades 7-9/map.png", "Solutions.md")),
    ],
)
def test_what_may_be_private_or_cannot_be_checked_stays_a_draft(name, hidden):
    assert folder({name: "1,2"})[name].hidden is hidden


@pytest.mark.parametrize(
    ("table", "is_data"),
    [
        ("country,gdp\nPeru,7.1\n", True),
        ("title,year,gross\nJaws,1975,260\n", True),
        ("name,description,year,latitude,longitude\nPetra,A city,1985,30.3,35.4\n", True),
        ("Best?,Text,Film\nA,b\nC,d,e\nF,g,h,\n", True),
        ("title,description,minutes\nTides,The moon,5\n", False),
        ("title,url,year,minutes\nTides,https://example.org,2020,5\n", False),
    ],
)
def test_a_table_is_a_catalogue_or_else_an_attachment(table, is_data):
    for [item] in (items("t.csv", table.encode()), folder({"t.csv": table}).values()):
        assert bool(item.filename) is is_data


@pytest.mark.parametrize(
    "table",
    [
        "name,email\nAnn,a@example.org\n",
        "Biology 1\nLast name;Quiz 1\nLee;7\n",
        "Student ID,Final\n17,80\n",
        "First name,Surname\nAnn,Lee\n",
        "Ann,a@example.org\nBo,b@example.org\n",
    ],
)
def test_a_table_about_learners_is_refused(table):
    with pytest.raises(ReadError, match="class list"):
        spreadsheets.read("t.csv", table.encode(), DEFAULT_LIMITS)
    assert "class list" in folder({"t.csv": table})["t.csv"].error


def test_a_misnamed_catalogue_keeps_its_drafts_from_learners():
    table = b"heading,words,draft\nExam,The answer is granite.,yes\n"
    assert spreadsheets.read("t.csv", table, DEFAULT_LIMITS).withheld == {"hidden"}


def test_libraries_and_minified_scripts_are_no_programs_of_the_course():
    files = {"lib/soup/__init__.py": "__version__ = '4'", "lib/soup/tree.py": "x = 1"}
    assert list(folder(files | {"d3.js": "a=1;" * 600, "count.py": "x = 1"})) == ["count.py"]


def test_a_workbook_says_what_it_hides():
    rows = [["planet", "mass"], ["Mars", "0.1"]]
    openpyxl.Workbook().save(plain := BytesIO())
    assert not spreadsheets.read("t.xlsx", plain.getvalue(), DEFAULT_LIMITS).withheld
    assert spreadsheets.read("t.xlsx", xlsx(rows, rows), DEFAULT_LIMITS).withheld == {"hidden"}
