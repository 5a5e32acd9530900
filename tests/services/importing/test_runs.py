import json

from phrasemine_app.models import Activity
from phrasemine_app.services import work
from phrasemine_app.services.importing import import_paths
from phrasemine_app.services.resources import ingest
from phrasemine_app.services.topics import curate
from tests.conftest import SUBJECTS, lesson_text
from tests.services import actions


def catalogue(folder, **texts):
    path = folder / "lessons.jsonl"
    rows = ({"id": key, "title": key, "text": text} for key, text in texts.items())
    path.write_text("\n".join(map(json.dumps, rows)))
    return [path]


def test_importing_again_updates_skips_and_lists_what_has_gone(course, mine, tmp_path):
    import_paths(course, catalogue(tmp_path, a="Tides.", b="Glaciers.", c="Deserts."))
    mine(course)
    assert not course.resources.filter(published=True).exists()
    report = import_paths(course, catalogue(tmp_path, d="Rivers.", a="Tides.", b="Volcanoes."))
    lists = report.added, report.updated, report.unchanged, report.withdrawn
    assert lists == (["d"], ["b"], ["a"], ["c"])
    assert {r.key for r in course.resources.filter(state="pending")} == {"b", "d"}
    assert [r.key for r in course.resources.exclude(key="c").order_by("position")] == list("dab")


def test_files_of_one_name_in_two_folders_are_both_kept(course, tmp_path):
    folders = [tmp_path / "week1", tmp_path / "week2"]
    for folder in folders:
        folder.mkdir()
        (folder / "intro.md").write_text(f"Welcome to {folder.name}.")
        import_paths(course, [folder])
    assert import_paths(course, folders[::-1]).unchanged == ["week2/intro.md", "intro.md"]


def test_a_broken_package_fails_alone_and_is_kept_from_learners(course, mine, tmp_path):
    (tmp_path / "broken.zip").write_text("not a zip")
    (tmp_path / "notes.txt").write_text("Tides.")
    for _ in range(2):
        import_paths(course, sorted(tmp_path.iterdir()), publish=True)
    mine(course)
    broken = course.resources.get(state="failed")
    assert broken.error
    assert not broken.published
    assert broken.file.size == 9
    assert course.resources.get(state="ready").title == "Notes"
    ingest.retry(broken)
    mine(course)
    assert course.resources.get(state="failed").error == broken.error


def test_no_query_is_made_for_each_row(course, mine, tmp_path, django_assert_max_num_queries):
    paths = catalogue(tmp_path, **{f"k{n}": f"Tides and glaciers {n}." for n in range(400)})
    with django_assert_max_num_queries(300):
        with django_assert_max_num_queries(400 // 2):
            import_paths(course, paths, publish=True)
            work.mine(course, quoting=False)
        mine(course)  # the summaries that follow
    assert course.placements.count() == 400


def test_importing_again_keeps_rows_topics_and_corrections(course, mine, pages, home, tmp_path):
    def imported(**edits):
        import_paths(course, catalogue(tmp_path, **lessons | edits), publish=True)
        owed = course.pending.count()
        mine(course)
        return owed

    lessons = {f"{s}{n}": lesson_text(s, n) for s in SUBJECTS for n in range(5)}
    imported()
    curate.rename(home("cells0"), "Life")
    curate.pin(course.resources.get(key="motion0"), home("cells0"))
    mine(course)
    before, rows = pages(course), set(course.resources.values_list("pk", "key"))
    assert imported() == 0
    assert pages(course) == before
    address = home("cells0").address
    assert imported(motion0=lesson_text("motion", 9)) == 1
    assert (home("motion0").title, home("motion0").address) == ("Life", address)
    assert set(course.resources.values_list("pk", "key")) == rows


def test_importing_again_keeps_what_learners_did(course, mine, tmp_path):
    import_paths(course, catalogue(tmp_path, a="Tides.", b="Dunes.", c="Ice."), publish=True)
    mine(course)
    for key in "abc":
        actions.record(course, "learner-1", key)
    import_paths(course, catalogue(tmp_path, a="Tides.", b="Volcanoes."), publish=True)
    mine(course)
    assert sorted(Activity.objects.values_list("resource__key", flat=True)) == list("abc")
