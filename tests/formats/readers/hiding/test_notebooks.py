import json

import pytest

from phrasemine_app.formats.reading import read_file
from testkit.samples import shapes, texts


def cell(source, kind="code", **metadata):
    return {"cell_type": kind, "source": source.splitlines(keepends=True), "metadata": metadata}


def raw(source):
    return cell(source, "raw")


def prose(source, **metadata):
    return cell(source, "markdown", **metadata)


def read(*cells):
    notebook = {"cells": [prose("Before."), *cells, prose("After.")]}
    return read_file("a.ipynb", json.dumps(notebook).encode())


SOLUTIONS = [
    [raw("# BEGIN SOLUTION"), cell("Secret"), prose("Secret"), raw("# END SOLUTION")],
    [raw("# BEGIN TESTS"), cell("x == 'Secret'"), raw("# END TESTS"), cell("Ask")],
    [
        raw("# begin solution"),
        cell("# BEGIN SOLUTION\nSecret\n# END SOLUTION\nSecret"),
        raw("# END SOLUTION"),
    ],
    [prose("Ask\n```otter\n# BEGIN SOLUTION\n```\nSecret"), prose("```otter\n# END SOLUTION\n```")],
    [cell("Ask\nx = Secret # SOLUTION\nSecret # SOLUTION NO PROMPT")],
    [prose("Ask\n```\nBEGIN QUESTION\nname: Secret\n```"), prose("**SOLUTION:** Secret")],
    [prose("```\nBEGIN QUESTION\n```"), cell("## Test ##\nSecret")],
    [cell("## Hidden Test ##\nSecret")],
    [cell("Ask\n### BEGIN SOLUTION\nSecret\n### END SOLUTION", nbgrader={"solution": True})],
    [prose("Secret", nbgrader={"solution": True})],
    [cell("Ask\n### BEGIN HIDDEN TESTS\nSecret\n### END HIDDEN TESTS")],
    [prose("Ask\n=== BEGIN MARK SCHEME ===\nSecret\n=== END MARK SCHEME ===")],
    [cell("Ask\n# BEGIN SOLUTION\nSecret")],
    [cell("Ask\n# BEGIN SOLUTION\nSecret"), cell("Secret\n# END SOLUTION")],
    [prose("Ask", solution2="hidden", solution2_first=True), cell("Secret", solution2="shown")],
    [cell("#@title Solution (double click to see)\nSecret")],
    [cell("#@title Solution { display-mode: 'form' }\nSecret")],
    *([cell("Secret", tags=[tag])] for tag in ("Solution", "answer", "instructor-only")),
]
HIDDEN = [
    *([cell("Secret", tags=[tag])] for tag in ("remove-cell", "remove_input", "removeCell")),
    [cell("Ask", tags=["remove-output"])],
    [cell("#| include: false\nSecret")],
    [cell("Secret", tags=["hide-cell"])],
    [prose("Secret", slideshow={"slide_type": "skip"})],
    [cell("## Ignore ##\nSecret")],
]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [(cells, "solutions") for cells in SOLUTIONS] + [(cells, "hidden") for cells in HIDDEN],
)
def test_solutions_and_removed_cells_are_left_out_and_reported(cells, kind):
    document = read(*cells)
    assert texts(document) == ["Before.", *["Ask"] * ("Ask" in str(cells)), "After."]
    assert document.withheld == {kind}


@pytest.mark.parametrize(
    "kept",
    [
        prose("**Solution:** Lesson"),
        cell("# Solution\nLesson"),
        cell("Lesson", tags=["hide-input"]),
    ],
)
def test_a_worked_example_and_a_folded_cell_stay(kept):
    document = read(kept)
    assert "Lesson" in texts(document)[1]
    assert not document.withheld


def test_the_copy_made_for_learners_withholds_nothing():
    stub = cell("# YOUR CODE HERE\nraise NotImplementedError()", nbgrader={"solution": True})
    assert not read(prose("<!-- BEGIN QUESTION -->\n\nAsk"), stub).withheld


def test_a_slide_shows_notes_are_notes():
    document = read(prose("# Say this", slideshow={"slide_type": "notes"}))
    assert (shapes(document)[1], document.withheld) == (("note", "Say this"), {"notes"})
