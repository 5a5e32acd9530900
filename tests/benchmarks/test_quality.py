from types import SimpleNamespace

from benchmarks import corpus, quality
from phrasemine_app.engine.pipeline import Engine
from tests.engine.lessons import lesson


def test_a_young_course_is_seen_to_move_relabel_and_reparent(monkeypatch):
    monkeypatch.setattr(quality, "SETTLED_FROM", 0)
    texts = SimpleNamespace(entries={key: lesson(7 * key % 60) for key in range(60)})
    per_save = quality.save_each(texts, Engine())
    assert min(per_save[kind] for kind in ("moved", "relabelled", "reparented")) > 0


def test_a_definition_counts_only_in_the_document_that_lists_its_term():
    html = "<p>A <b>gene</b> is a unit of heredity. A <b>cell</b> is a unit of life.</p>"
    documents = [
        corpus.Document("a", html=html, key_terms=["Genes", "zygote"]),
        corpus.Document("a", text="Life is varied.", key_terms=["cell", "ovum"]),
    ]
    figures = quality.measure_glossary(corpus.Corpus("book", documents))
    assert figures == {"key terms": 4, "listed": 0.5, "defined": 0.5, "in place": 0.5}
