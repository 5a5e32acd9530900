from types import SimpleNamespace

from benchmarks import quality
from phrasemine_app.engine.pipeline import Engine
from tests.engine.lessons import lesson


def test_a_young_course_is_seen_to_move_relabel_and_reparent(monkeypatch):
    monkeypatch.setattr(quality, "SETTLED_FROM", 0)
    texts = SimpleNamespace(entries={key: lesson(7 * key % 60) for key in range(60)})
    per_save = quality.save_each(texts, Engine())
    assert min(per_save[kind] for kind in ("moved", "relabelled", "reparented")) > 0
