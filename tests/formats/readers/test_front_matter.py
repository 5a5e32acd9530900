import json

import pytest

from phrasemine_app.formats.reading import read_file
from testkit.samples import items, texts
from tests.formats.shown import file_html


def is_draft(name, text):
    [item] = items(name, text.encode())
    return item.hidden


@pytest.mark.parametrize(
    ("front", "draft"),
    [
        ("---\n# Not before the exam\ntitle: Roots\ndraft: true\n---", True),
        ('---\n\n"Draft": "Yes"\n---', True),
        ("---\nstatus: Entwurf\n---", True),
        ("---\nveröffentlicht: nein\n---", True),
        ("---\npublicado: no\n---", True),
        ("---\nparams:\n  private: true\n---", True),
        ("---\n{title: Roots, published: false}\n...", True),
        ("+++\n# A remark\ndraft = true\n[extra]\nweek = 1\n+++", True),
        ('{\n  "title": "Roots",\n  "draft": true\n}', True),
        ("Title: Roots\nStatus: draft", True),
        ("---\ntitle: [Roots\n---", True),
        ("+++\ntitle = Roots\n+++", True),
        ("---\ntitle: Roots\nweek: 1", True),
        ("---\n---", False),
        ("---\ntitle: Week 1: Roots\n---", False),
        ("---\ndraft: false # for now\npublished: 2020-01-05\ndate: 2020-13-45\n---", False),
        ("---\nhide: [toc]\nshowDate: false\nshare: false\nsummary: |\n  draft: true\n---", False),
    ],
)
@pytest.mark.parametrize("name", ["a.md", "a.html"])
def test_front_matter_is_never_shown_and_says_whether_it_is_a_draft(name, front, draft):
    page = f"{front}\n\nThey grow."
    assert texts(read_file(name, page.encode())) == ["They grow."]
    assert file_html(name, page.encode()).strip() in ("<p>They grow.</p>", "They grow.")
    assert is_draft(name, page) == draft


@pytest.mark.parametrize("title", ["No", "1984", "Week 1: Roots"])
def test_a_title_is_taken_as_it_is_written(title):
    assert read_file("a.md", f"---\ntitle: {title}\n---\nThey grow.".encode()).title == title


@pytest.mark.parametrize(
    "opening",
    ["---\nRoots are long.\n\n---", "Title: Hamlet\nTheme: Roots", "---\n\n## Roots\n\n---", "---"],
)
def test_an_opening_of_prose_or_rules_is_not_front_matter(opening):
    page = f"{opening}\n\nRoots grow."
    document = read_file("a.md", page.encode())
    assert " ".join([document.title, *texts(document)]).count("Roots") == page.count("Roots")
    assert not is_draft("a.md", page)


@pytest.mark.parametrize(
    ("kind", "first", "metadata", "draft"),
    [
        ("raw", "---\ntitle: Roots\ndraft: true\n---", {}, True),
        ("markdown", "---\ntitle: Roots\n---", {"nikola": {"status": "draft"}}, True),
        ("markdown", "---\ntitle: Roots\n---", {"kernelspec": {"name": "python3"}}, False),
    ],
)
def test_a_notebook_has_front_matter_too(kind, first, metadata, draft):
    cells = [{"cell_type": kind, "source": first}, {"cell_type": "code", "source": "grow()"}]
    notebook = json.dumps({"cells": cells, "metadata": metadata})
    document = read_file("a.ipynb", notebook.encode())
    assert (document.title, texts(document)) == ("Roots", ["grow()"])
    assert is_draft("a.ipynb", notebook) == draft


def test_an_escape_that_is_no_character_does_not_fail_the_page():
    page = '---\ntitle: "\\UFFFFFFFF"\n---\n\nRoots grow.'
    assert "Roots grow." in texts(read_file("a.md", page.encode()))
