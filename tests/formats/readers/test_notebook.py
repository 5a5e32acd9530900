import json
from base64 import b64encode

import pytest

from phrasemine_app.formats.document import Notice
from phrasemine_app.formats.reading import read_file
from testkit.samples import texts

PNG = {"image/png": b64encode(b"\x89PNG\r\n\x1a\n").decode()}
PRINTED = {"output_type": "stream", "name": "stdout", "text": ["1%\r\x1b[32m<Printed>\x1b[0m\n"]}


def code(source, *outputs, **metadata):
    return {"cell_type": "code", "source": source, "outputs": outputs, "metadata": metadata}


def read(*cells):
    return read_file("a.ipynb", json.dumps({"cells": [code("start"), *cells]}).encode())


def test_outputs_are_shown_in_their_richest_form_and_are_not_mined():
    table = {"text/html": "<table><tr><td>Cell</table><script>x()</script>", "text/plain": "Plain"}
    widget = {"application/vnd.jupyter.widget-view+json": {}, "text/plain": "Plain"}
    document = read(code("run", PRINTED, *({"data": data} for data in (table, PNG, widget))))
    assert "<pre>&lt;Printed&gt;</pre><table><tbody><tr><td>Cell" in document.html
    assert "Plain" not in document.html
    assert texts(document) == ["start", "run"]
    assert (len(document.assets), document.notices) == (1, (Notice("interactive"),))


def test_a_cell_shows_its_attachment_and_uses_an_earlier_cells_macro():
    first = {"cell_type": "markdown", "source": r"$\newcommand{\R}{y}$"}
    second = first | {"source": r"![](attachment:a%20b) $\R$", "attachments": {"a b": PNG}}
    document = read(first, second)
    assert (len(document.assets), texts(document)) == (1, ["start", "y"])


@pytest.mark.parametrize(
    "cells",
    [
        [code("a = 1 # SOLUTION"), code("a", PRINTED, {"data": PNG})],
        [code("a", PRINTED, {"data": PNG}, tags=["remove-cell", "remove-input"])],
        [code("a", PRINTED, {"data": PNG}, tags=["remove-output"])],
        [code("a", PRINTED, tags=["remove-stdout"])],
        [code("#| echo: false\n#| output: false\na", PRINTED)],
    ],
)
def test_outputs_that_are_removed_or_may_be_answers_are_withheld(cells):
    document = read(*cells)
    assert "Printed" not in document.html
    assert document.withheld
    assert not document.assets


def test_a_cell_that_hides_only_its_code_shows_its_outputs():
    html = read(code("secret", PRINTED, tags=["remove-input"])).html
    assert ("Printed" in html, "secret" in html) == (True, False)


def test_a_very_long_output_is_cut_with_a_notice():
    document = read(code("run", {"text": f"first {'x' * 60_000} last"}))
    assert "first" in document.html
    assert "last" in document.html
    assert document.notices == (Notice("output"),)


@pytest.mark.parametrize(
    "output",
    [
        {"text": "Kept\n### BEGIN SOLUTION\nSecret\n### END SOLUTION\n"},
        {"data": {"text/html": '<p>Kept</p><p class="solution">Secret</p>'}},
    ],
)
def test_a_solution_in_an_output_is_withheld_and_reported(output):
    document = read(code("run", output))
    assert ("Kept" in document.html, "Secret" in document.html) == (True, False)
    assert document.withheld == {"solutions"}
