import gzip
import json

import pytest

from benchmarks import corpus, papers
from phrasemine_app.engine.text.words import content_stems

SUBJECTS = {"Cell membranes": "cell membrane", "Market prices": "market price"}
OWN = ["otter", "violin", "harbour", "cactus", "lantern", "glacier", "saddle", "pepper"]


def write(path, rows):
    data = "".join(json.dumps(row) + "\n" for row in rows).encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def test_counts_become_words_that_stemming_keeps_apart(tmp_path):
    path = write(tmp_path / "c.jsonl.gz", [{"label": 1, "counts": {"run": 2, "runs": 1}}])
    found = corpus.read(path)
    first, again, second = content_stems(found.documents[0].body, "en")
    assert (found.name, found.counted) == ("c", True)
    assert first == again != second


def test_a_bad_line_is_named(tmp_path):
    path = write(tmp_path / "c.jsonl", [{"label": "a", "text": "Words"}, {"label": "b"}])
    with pytest.raises(ValueError, match="line 2: A document needs"):
        corpus.read(path)


def test_the_command_fills_a_page_with_its_tables(tmp_path, capsys):
    rows = [
        {"label": label, "text": f"The {term} of a {word}.", "key_terms": [term]}
        for word, (label, term) in zip(OWN, [*SUBJECTS.items()] * 4, strict=True)
    ]
    page = tmp_path / "page.md"
    page.write_text("Before\n\n<!-- clustering -->\n| stale |\n\nAfter\n")
    papers.main([str(write(tmp_path / "two.jsonl", rows)), "--page", str(page)])
    assert "| HAC, best cut | 1.00 / 0.00 / 1.00 |" in page.read_text()
    assert "stale" not in page.read_text()
    assert page.read_text().endswith("|\n\nAfter\n")
    assert "| Precision for topics / resources | two |" in capsys.readouterr().out
