import json

import pytest

from phrasemine_app.formats.reading import read_file
from testkit.samples import items, prose, tarred, xlsx, zipped
from tests.formats.packages.locks import tags
from tests.formats.packages.test_exports import entry, manifest, moodle_backup, resource


def outline(name, data):
    """Each item in order, as its section and then its title or its file's name."""
    found = items(name, data.encode() if isinstance(data, str) else data)
    return [" > ".join([*item.section, item.title or item.filename]) for item in found]


def moodle(*sections, course_format="topics", holder=None):
    """A backup with a page in each section. With `holder`, the last is a subsection of that one."""
    files = {"course/course.xml": tags(course=tags(format=course_format))}
    activities = listed = ""
    for number, fields in enumerate(sections):
        fields = fields if "<" in fields else tags(name=fields)
        files[f"s{number}/section.xml"] = tags(section=tags(number=number) + fields)
        inner = tags(parentcmid=99) if holder is not None and number == len(sections) - 1 else ""
        listed += tags(section=tags(sectionid=f"s{number}", directory=f"s{number}") + inner)
        for kind, module in [("subsection", 99)] * (number == holder) + [("page", number)]:
            files[f"a{module}/module.xml"] = "<module/>"
            files[f"a{module}/{kind}.xml"] = tags(activity=tags(**{kind: tags(content="Text.")}))
            where = tags(moduleid=module, sectionid=f"s{number}", directory=f"a{module}")
            activities += tags(activity=where + tags(modulename=kind, title=f"p{module}"))
    contents = tags(contents=tags(activities=activities, sections=listed))
    files["moodle_backup.xml"] = tags(backup=tags(information=contents))
    return outline("a.mbz", zipped(files))


def test_moodle_sections_nest_by_their_numbers():
    names = ["", "Unit 2: Cells", "2.1: Walls", "2.1.3: Pores", "2.2 Sap", "Unit 2 Quiz", "3.1: X"]
    assert moodle(*names, "") == [
        "General > p0",
        "Unit 2: Cells > p1",
        "Unit 2: Cells > 2.1: Walls > p2",
        "Unit 2: Cells > 2.1: Walls > 2.1.3: Pores > p3",
        "Unit 2: Cells > 2.2 Sap > p4",
        "Unit 2: Cells > Unit 2 Quiz > p5",
        "3.1: X > p6",
        "Topic 7 > p7",
    ]


def test_moodle_sections_nest_by_their_parents_even_in_a_circle():
    def child(name, parent):
        return tags(name=name, course_format_options=tags(name="parent", value=parent))

    found = moodle("", child("A", 0), child("B", 1), child("C", 4), child("D", 3))
    assert found[1:] == ["A > p1", "A > B > p2", "D > C > p3", "C > D > p4"]


def test_a_moodle_subsection_comes_where_its_activity_stands():
    assert moodle("", "", "", "Roots", course_format="weeks", holder=1) == [
        "General > p0",
        "Week 1 > Roots > p3",
        "Week 1 > p1",
        "Week 2 > p2",
    ]


def test_a_hidden_moodle_section_does_not_name_the_open_ones_after_it():
    hidden = tags(name="Unit 1: Secret", visible=0)
    assert moodle(hidden, "1.1: Open") == ["Unit 1: Secret > p0", "1.1: Open > p1"]


def test_a_moodle_summary_opens_its_section_and_a_book_is_a_section():
    found = outline("a.mbz", zipped(moodle_backup()))
    assert (found[0], found[5]) == ("Week 1 > Week 1", "Week 1 > book > book: 1")


def canvas(*rows):
    """A module of rows with an indent, a title and a state. One in capitals is a text header."""
    contents = listed = described = ""
    files = {}
    for indent, title, *state in rows:
        link = "" if title.isupper() else f'identifierref="{title}"'
        contents += f'<item identifier="e{title}" {link}><title>{title}</title></item>'
        fields = tags(indent=indent, workflow_state="".join(state))
        described += f'<item identifier="e{title}">{fields}</item>'
        if link:
            listed += resource(title, f"{title}.txt")
            files[f"{title}.txt"] = "Text."
    module = f'<item identifier="m"><title>Plants</title>{contents}</item>'
    files["imsmanifest.xml"] = manifest(f"<item>{module}</item>", listed)
    files["course_settings/module_meta.xml"] = tags(m=tags(module=tags(items=described)))
    return [line.removeprefix("Plants") for line in outline("a.imscc", zipped(files))]


def test_canvas_headers_and_indents_are_subsections():
    rows = [(0, "a"), (0, "READ"), (1, "b"), (0, "c"), (0, "WATCH"), (0, "d"), (1, "e"), (0, "f")]
    assert canvas(*rows, (0, "DO"), (0, "g")) == [
        " > a",
        " > READ > b",
        " > c",
        " > WATCH > d > d",
        " > WATCH > d > e",
        " > WATCH > f",
        " > DO > g",
    ]


@pytest.mark.parametrize("title", ["SECRET", "secret"])
def test_an_unpublished_canvas_heading_names_nothing_that_is_open(title):
    assert canvas((0, title, "unpublished"), (1, "a"))[-1] == " > a"


def test_scorm_follows_its_organisation():
    lessons = "".join(
        f'<resource identifier="{name}" adlcp:scormtype="sco" href="{name}.html">{more}</resource>'
        for name, more in (("a", ""), ("b", '<file href="c.html"/>'))
    )
    contents = f"<item><title>Plants</title>{entry('Roots', 'a')}{entry('Stems', 'b')}</item>"
    files = {f"{name}.html": f"<p>{prose(30)}</p>" for name in "abc"}
    found = outline("a.zip", zipped(files | {"imsmanifest.xml": manifest(contents, lessons)}))
    assert found == ["Plants > Roots", "Plants > Stems > Stems", "Plants > Stems > c.html"]


def test_open_edx_files_units_transcripts_and_drafts_by_chapter_and_subsection():
    video = '<video display_name="Film"><transcript language="en" src="a.srt"/></video>'
    parent = 'parent_url="block-v1:X+Y+run+type@sequential+block@s"'
    files = {
        "course.xml": '<course url_name="run" org="X"/>',
        "course/run.xml": (
            '<course><chapter display_name="Plants"><sequential url_name="s" display_name="Roots">'
            f'<vertical display_name="Hairs"><html>Text.</html>{video}</vertical>'
            "</sequential></chapter></course>"
        ),
        "static/a.srt": "1\n00:00:01,000 --> 00:00:02,000\nHello.\n",
        "drafts/vertical/d.xml": f'<vertical display_name="New" {parent}><html>A</html></vertical>',
    }
    expected = [f"Plants > Roots > {title}" for title in ("Hairs", "Film", "New")]
    assert outline("a.tar.gz", tarred(files)) == expected


def test_folders_are_sections_in_natural_order_and_archives_are_not():
    files = dict.fromkeys(("week 10/a.txt", "week 2/a.txt", "week 2/README.md"), "Text.")
    files["week 2/more.zip"] = zipped({"lab/b.txt": "Text."})
    assert outline("all.zip", zipped(files)) == [
        "week 2 > README.md",
        "week 2 > a.txt",
        "week 2 > lab > b.txt",
        "week 10 > a.txt",
    ]


@pytest.mark.parametrize(
    "order",
    [
        {"config.yaml": "title: Plants\nepisodes:\n- b.md\n- a.md\n"},
        {"_bookdown.yml": 'rmd_files: ["episodes/b.md", "episodes/a.md"]'},
        {"_toc.yml": "root: episodes/b\nchapters:\n- file: episodes/a.md\n"},
        {"episodes/a.md": "---\nweight: 10\n---\nA", "episodes/b.md": "+++\nweight = 9\n+++\nB"},
    ],
)
def test_a_folder_follows_its_own_list_or_weights(order):
    files = {"episodes/a.md": "A", "episodes/b.md": "B", "x/_toc.yml": "[unclosed"}
    assert outline("a.zip", zipped(files | order))[:2] == ["episodes > b.md", "episodes > a.md"]


@pytest.mark.parametrize(
    "table",
    [
        {
            "docs/_toc.yml": "root: z\nparts:\n- caption: Roots\n  chapters:\n  - file: x/c\n"
            "  - file: a\n- caption: Leaves\n  chapters: [{file: x/b}]\n"
        },
        {
            "docs/_quarto.yml": "format: {html: {css: a.md}}\nbook:\n  chapters:\n  - z.md\n"
            "  - part: Roots\n    chapters: [x/c.md, a.md]\n"
            "  - part: leaves.qmd\n    chapters: [x/b.md]\n"
        },
        {
            "docs/_quarto.yml": "website:\n  sidebar:\n    contents:\n    - href: z.md\n"
            "    - {section: Roots, contents: [x/c.md, a.md]}\n"
            "    - {section: Leaves, contents: [{text: B, href: x/b.md}]}\n"
        },
        {"mkdocs.yml": "x: !ENV [A]\nnav:\n- z.md\n- Roots: [C: x/c.md, a.md]\n- Leaves: [x/b.md]"},
        {
            "docs/SUMMARY.md": "\ufeff# Summary\r\n\r\n[Z](z.md)\r\n- [Roots](x/c.md)\r\n"
            "\t- [A](./a.md#top)\r\n# Leaves\r\n* [B](x/b.md)\r\n"
        },
    ],
)
def test_a_table_of_contents_gives_its_parts_as_sections(table):
    files = dict.fromkeys(["docs/a.md", "docs/x/b.md", "docs/x/c.md", "docs/z.md"], "Text.")
    found = [line.removeprefix("docs > ") for line in outline("a.zip", zipped(files | table))]
    assert found[:4] == ["z.md", "Roots > c.md", "Roots > a.md", "Leaves > b.md"]


def test_a_page_of_a_bookdown_book_may_start_a_part():
    files = {"a.Rmd": "# Sap", "b.Rmd": "# (PART) Roots {-}\n\n# Soil", "c.Rmd": "# Preface"}
    files["_bookdown.yml"] = "rmd_files: [c.Rmd, b.Rmd, a.Rmd]"
    assert outline("a.zip", zipped(files)) == ["c.Rmd", "Roots > b.Rmd", "Roots > a.Rmd"]


def listed_in(table, *names):
    """The section of each of some files, which hold their own names, and then that name."""
    found = items("a.zip", zipped({name: name for name in names} | table))
    return [" > ".join([*item.section, item.path]) for item in found if item.path in names]


@pytest.mark.parametrize("names", [["b/index.md", "b/x.md", "a/index.md"], ["x.md", "index.md"]])
def test_index_pages_keep_the_places_that_a_table_gives_them(names):
    table = {"SUMMARY.md": "# Summary\n# Roots\n" + "".join(f"- [A]({n})\n" for n in names)}
    assert listed_in(table, *names) == [f"Roots > {name}" for name in names]


def test_a_part_that_is_commented_out_names_nothing():
    table = {"SUMMARY.md": "[A](a.md)\n<!--\n# Exam leaks\n-->\n+ [B (new)](b(1).md) <!-- ok -->"}
    assert listed_in(table, "0.md", "a.md", "b(1).md") == ["a.md", "b(1).md", "0.md"]


def test_a_table_places_no_file_outside_its_folder():
    table = {"x/_toc.yml": "parts: [{caption: Roots, chapters: [{file: ../a}, {file: /b}]}]"}
    assert listed_in(table, "a.md", "x/b.md") == ["a.md", "x > Roots > x/b.md"]


def test_a_path_without_an_extension_means_the_page():
    table = {"_toc.yml": "parts: [{caption: Roots, chapters: [{file: a}]}]"}
    assert listed_in(table, "a.md", "a.txt") == ["Roots > a.md", "a.txt"]


@pytest.mark.parametrize(
    "table",
    [
        {"SUMMARY.md": "[" + "](" * 20_000},
        {"_toc.yml": "[" * 50 + "{caption: Roots, file: a}" + "]" * 50},
        {"_toc.yml": r'{caption: "\UFFFFFFFF", file: a}'},
        {"_toc.yml": r'{caption: "\U00110000", file: a}'},
    ],
)
def test_a_damaged_table_of_contents_is_ignored(table):
    assert listed_in(table, "a.md") == ["a.md"]


def test_a_table_of_contents_that_contains_itself_is_read_once():
    table = {"_toc.yml": "parts: &all\n- {caption: Roots, chapters: [{file: a}, *all, *all]}"}
    assert outline("a.zip", zipped({"a.md": "A"} | table)) == ["Roots > a.md"]


@pytest.mark.parametrize(
    ("header", "cells", "section"),
    [
        ("Section", "Unit 2 / TCP/IP", "Unit 2 > TCP/IP > "),
        ("Week,Topic", "3,Cells", "Week 3 > Cells > "),
        ("Week,Topic,Section", "3.0,#N/A,n/a", "Week 3 > "),
        ("Unidad,Capítulo", "Células,", "Células > "),
        ("Module name", "Cells", "Cells > "),
        ("Lesson", "word " * 100, ""),
        ("Author", "Darwin", ""),
    ],
)
def test_a_table_s_columns_give_its_sections(header, cells, section):
    rows = [["title", "text", *header.split(",")], ["A", "Text.", *cells.split(",")]]
    assert outline("a.csv", "\n".join(map(",".join, rows))) == [f"{section}A"]
    assert outline("a.xlsx", xlsx(rows)) == [f"{section}A"]


@pytest.mark.parametrize(
    ("section", "error"),
    [(["a"] * 11, "10 levels"), (["a" * 256], "255 characters"), ({"a": "b"}, "list of names")],
)
def test_a_row_with_a_bad_section_fails_alone(section, error):
    rows = [{"title": "A", "text": "x", "section": s} for s in (section, ["In / Out", " ", "\0b"])]
    bad, good = items("a.jsonl", "\n".join(map(json.dumps, rows)).encode())
    assert bad.error.startswith("Line 1 has a section")
    assert error in bad.error
    assert good.section == ("In / Out", "b")


@pytest.mark.parametrize(
    ("rows", "order"),
    [("a,Y,10 b,X,2 c,X, d,X,1", "dbca"), ("a,Y,2 b,X,2 c,Y,1 d,X,1", "cadb")],
)
def test_a_column_gives_the_order_overall_or_within_sections(rows, order):
    table = "\n".join(["title,unit,order", *rows.split()])
    assert "".join(line[-1] for line in outline("a.csv", table)) == order


def test_a_book_s_parts_know_their_chapter_and_its_volume():
    text = "\n\n".join([prose(100)] * 20)
    chapters = f"## 1 Roots\n\n### Hairs\n\n{text}\n\n### Caps\n\n{text}\n\n## 2 Stems\n\n{text}"
    book = f"# Part I: Plants\n\n{chapters}\n\n# Glossary\n\n" + "\n\n".join([text] * 4)
    found = [part.section for part in read_file("a.md", book.encode()).parts]
    plants = [("Part I: Plants", chapter) for chapter in ("1 Roots", "1 Roots", "2 Stems")]
    assert found == [*plants, *[("Glossary",)] * 3]
