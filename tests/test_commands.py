import io
import json

import pytest
from django.core.management import CommandError, call_command

pytestmark = pytest.mark.django_db


def run(*words):
    out, errors = io.StringIO(), io.StringIO()
    call_command(*words, stdout=out, stderr=errors)
    return out.getvalue(), errors.getvalue()


@pytest.mark.parametrize("options", [[], ["--one-by-one"]])
def test_a_folder_is_imported_mined_and_exported(tmp_path, options):
    for name, text in {
        "a": "Tides follow the moon.",
        "b": "Tides follow the sun.",
        "c": "",
    }.items():
        (tmp_path / f"{name}.txt").write_text(text)
    out, errors = run("phrasemine_import", "--course=c", "--publish", "--wait", *options, tmp_path)
    assert "3 added" in out
    assert "Failed: c.txt" in errors
    assert "rebuilt" in run("phrasemine_rebuild", "--course=c", "--wait")[0]
    export = json.loads(run("phrasemine_export", "--course=c", "--text")[0])
    assert list(export) == ["resources", "topics", "concepts", "groups"]
    assert export["resources"][0] == {
        "id": "a.txt",
        "title": "A",
        "section": [tmp_path.name],
        "part_of": None,
        "published": True,
        "state": "ready",
        "error": "",
        "text": "A\n\nTides follow the moon.",
    }


def test_mistakes_are_named(tmp_path):
    with pytest.raises(CommandError, match="No such file"):
        run("phrasemine_import", "--course=c", tmp_path / "missing")
    with pytest.raises(CommandError, match="slug"):
        run("phrasemine_import", "--course=not a slug", tmp_path)
    with pytest.raises(CommandError, match="no course"):
        run("phrasemine_export", "--course=c")
